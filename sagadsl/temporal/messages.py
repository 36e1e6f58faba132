"""What passes between the caller, the workflow and its activities. Histories hold these, so they only grow.

All of it is plain JSON, which every data converter carries. The user's values are inside as the codec's
text, so the workflow needs none of the user's code, and editing a saga never breaks a replay.
"""

from contextlib import suppress
from inspect import Signature
from typing import Any, NoReturn, NotRequired, TypedDict

from sagadsl.core import events
from sagadsl.core.backoff import Backoff
from sagadsl.core.definitions import Handler, Policy, SagaDefinition, StepDefinition
from sagadsl.core.errors import UnstorableValue
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction
from sagadsl.core.operators import actions, verbs
from sagadsl.core.standing import parse_outcome
from sagadsl.core.text import to_json
from sagadsl.values import codec
from sagadsl.values.refusals import Role

# One payload may have to carry everything recorded. Temporal takes 2 MB, and encryption needs its share.
MAX_RECORDED = 1024 * 1024
MAX_DEFAULTS = 10_000  # bytes of a step's defaults in its rules. Larger ones come only with its reply.

Rules = dict[str, Any]  # what the procedure needs to know about one step


class Order(TypedDict):
    """A workflow's input."""

    saga: list[str]  # its reference
    name: str
    uid: str
    steps: list[str]
    rules: list[Rules]
    state: str
    lease: float
    timeout: float | None
    hand_off_after: float | None
    resume_within: float | None
    actor: str | None  # for whoever reads the history
    trace: str | None
    alert_after: NotRequired[float]  # the caller's, which holds until a worker has told its own
    progress: NotRequired[dict[str, Any]]  # from the run that this one continues


class Request(TypedDict):
    """An activity's input. Times are the server's."""

    saga: list[str]
    name: str
    uid: str
    trace: str | None
    rules: Rules
    call: dict[str, Any]  # its snapshot
    direction: str
    trigger: str | None
    state: str
    results: dict[str, str | None]  # of the earlier steps
    left_out: NotRequired[list[str]]  # those of them that a decorator left out
    room: int  # for this call's arguments and result, and the state
    deadline: float | None
    start_by: float | None
    past_pivot: NotRequired[bool]
    ticket: NotRequired[str]  # see `heartbeats`


class Reply(TypedDict, total=False):
    """An activity's result, or the detail of its failure."""

    ending: str  # returned, rejected, failed, or withdrawn if the user's function was not called
    error: str  # "Type: text"; with `returned`, why the transaction cannot go on all the same
    traceback: str  # for whoever reads the history
    retryable: bool
    lost: bool  # it was cut off by the end of its worker
    result: str
    live: bool  # the result cannot be stored, and the worker holds it for the compensation
    arguments: str  # if they are not simply the earlier results
    state: str  # if it changed
    patience: list[float]  # the worker's alert_after_attempts and alert_after
    rules: Rules  # the worker's, if they differ. A step is withdrawn for that, and a handler is not.
    # Why else it was withdrawn, if not for an error:
    unloadable: str
    elsewhere: bool  # another worker held the live result
    late: bool  # it came after `start_by`
    unclaimed: bool  # the worker that got it died, stalled or shut down first


class Values(TypedDict):
    """A workflow's result."""

    saga: list[str]
    results: list[list[str]]  # name and text, in order
    state: str
    result: NotRequired[str]  # of its flow


class Action(TypedDict):
    """An operator's decision about the transaction as it was at `status` and `revision`."""

    kind: str  # of an event that records its verb
    status: str
    revision: int
    step: str | None  # as the operator typed it
    new_key: bool
    actor: str
    reason: str
    outcome: NotRequired[str | None]
    force: NotRequired[bool]
    kept: NotRequired[list[str]]  # the steps that the workflow of doubts has for this transaction


VERBS = {  # for each kind of action
    events.RETRIED: verbs.RETRY,
    events.SKIPPED: verbs.SKIP,
    events.RESOLVED: verbs.RESOLVE,
    events.DOUBT_CLOSED: verbs.RESOLVE,
    events.UNDO_REQUESTED: verbs.UNDO,
}
KINDS = {verb: kind for kind, verb in VERBS.items()}
# The update that takes an action as it was typed. A worker of 0.1.0 lacks it, and would not check the action.
CHECK_AND_ACT = "sagadsl.check_and_act"


def action_in(message: Action) -> actions.Action:
    """Under 0.1.0 the operator's own process asked for force, so its messages do not mention that."""
    return actions.Action(
        VERBS[message["kind"]],
        {"actor": message["actor"], "reason": message["reason"]},
        message["step"],
        message["new_key"],
        force=message.get("force", True),
        outcome=parse_outcome(message.get("outcome")),
    )


class Report(TypedDict):
    """Something to tell people."""

    saga: str  # with its module
    name: str
    status: str
    alerts: list[list[Any]]  # cause, step, detail
    doubts: list[str]  # to keep on a list after the workflow has closed


def size(*texts: str | None) -> int:
    return sum(len(to_json(text)) for text in texts if text)


def within(room: int, text: str, what: str) -> str:
    if size(text) > room:
        raise UnstorableValue(
            f"{what} does not fit: on Temporal, a transaction's state and results may take 1 MiB together. "
            "Keep the data elsewhere and pass a reference to it."
        )
    return text


def rules_of(step: StepDefinition) -> Rules:
    assert step.saga is not None
    rules: Rules = {
        "pivot": step.pivot,
        "retry_any": step.retries_interruptions,
        "own": Policy(step.max_attempts, step.backoff).stored,
        "saga": step.saga.policy.stored,
    }
    if not step.effect:  # Otherwise it is left out, so that the rules equal those in older histories.
        rules["reads_only"] = True
    if defaults := step.defaults_to_record():  # The workflow needs them before a worker can die in the step.
        with suppress(UnstorableValue):
            text = codec.encode_fields(defaults, step.argument_prefix, Role.ARGUMENT)
            rules["defaults"] = within(MAX_DEFAULTS, text, "A default")
    for direction in (COMPENSATE, CONFIRM):
        if handler := step.handler(direction):
            rules[str(direction)] = [handler.name, handler.tolerant, handler.policy.stored]
    return rules


def rules_for(step: StepDefinition, request: Request) -> Rules:
    """The rules as this worker has them. Once a step has run, only its handlers' budgets can change."""
    own, asked, direction = rules_of(step), request["rules"], request["direction"]
    if direction != FORWARD:
        return asked | {direction: own[direction], "saga": own["saga"]}
    if asked["pivot"] and _comes_after_the_pivot(step):
        own["pivot"] = True  # The transaction may have missed this worker's pivot, and would then pass none.
    if keeps_defaults(request):
        own.pop("defaults", None)
        own |= {key: asked[key] for key in ("defaults", "has_workers_defaults") if key in asked}
    elif "defaults" in own and own["defaults"] != asked.get("defaults"):
        own["has_workers_defaults"] = True
    return own


def keeps_defaults(request: Request) -> bool:
    """Whether the step is to be called with the defaults in the request's rules.

    A retry has the defaults of the first attempt. The first attempt has those of the first worker that was
    asked. A value's text may differ each time it is encoded, so workers could otherwise disagree for ever.
    """
    return request["call"]["attempts"][FORWARD] > 1 or "has_workers_defaults" in request["rules"]


def _comes_after_the_pivot(step: StepDefinition) -> bool:
    assert step.saga is not None
    steps = list(step.saga.script)
    return any(earlier.pivot for earlier in steps[: steps.index(step)])


def _remote() -> NoReturn:
    raise AssertionError("the user's code runs in activities only")


def stand_in(saga: SagaDefinition, name: str, rules: Rules) -> StepDefinition:
    """A step with no code, for the procedure to reason about."""
    step = StepDefinition(name, _remote, Signature(), False, saga=saga, attribute=name)
    follow(step, rules)
    return step


def follow(step: StepDefinition, rules: Rules) -> None:
    def handler(direction: Direction) -> Handler | None:
        if direction not in rules:
            return None
        _, tolerant, policy = rules[direction]
        return Handler(_remote, Signature(), False, tolerant, Policy.load(policy), None)

    assert step.saga is not None
    own = rules["own"]
    step.pivot, step.max_attempts = rules["pivot"], own["max_attempts"]
    step.effect = "reads_only" not in rules
    step.backoff = Backoff(**own["backoff"]) if "backoff" in own else None
    step.compensation, step.confirm = handler(COMPENSATE), handler(CONFIRM)
    step.saga.policy = Policy.load(rules["saga"])
