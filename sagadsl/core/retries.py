"""How many attempts a call may have, and whether a step whose process has gone is tried again."""

from sagadsl.core import events
from sagadsl.core.backoff import DEFAULT_BACKOFF
from sagadsl.core.definitions import Policy
from sagadsl.core.errors import Interrupted
from sagadsl.core.events import FORWARD, Direction
from sagadsl.core.history import Call, History
from sagadsl.core.loop import DEFAULT_MAX_COMPENSATION_ATTEMPTS, Budget
from sagadsl.core.options import UNSET
from sagadsl.core.undo import only_a_retry_can_tell, predates_its_barrier

# A step or a handler that kills its process would otherwise kill every worker in turn.
MOST_DEATHS = 5
# Providers forget idempotency keys. A saga that does not say how soon is taken to have this many seconds.
USUAL_KEY_LIFE = 3600.0


def budget(call: Call, direction: Direction) -> Budget:
    """The most attempts that a call may have after the decision, and the backoff between them.

    The narrowest setting wins: the function's, the transaction's, the saga's, and then the default.
    """
    step = call.definition
    handler = None if direction is FORWARD else step.handler(direction)
    policy = (
        (handler.policy if handler else Policy(backoff=step.backoff))
        .over(Policy.load(call.intent.get("policy")))
        .over(step.usual_policy)
    )
    limit = DEFAULT_MAX_COMPENSATION_ATTEMPTS if policy.max_attempts is UNSET else policy.max_attempts
    return limit, policy.backoff or DEFAULT_BACKOFF


def is_deadly(history: History) -> bool:
    """Whether so many processes have died at this point that no further attempt is made."""
    return history.deaths >= MOST_DEATHS


def may_try_again(call: Call, history: History, age: float, resume_within: float | None) -> bool:
    """Whether recovery makes another attempt of the step that a transaction was left at.

    This is for a flow, a submitted `run()`, and a pivot that an operator has retried. `age` counts from the
    step's first attempt.
    """
    step, insists = call.definition, history.pivot_returned
    limit = budget(call, FORWARD)[0] if insists else step.max_attempts
    has_attempts_left = limit is None or call.spent(FORWARD) < limit
    if call.is_retry_requested or not call.attempts[FORWARD]:
        return True
    if call.ending == events.REJECTED or is_deadly(history):
        return False
    if predates_its_barrier(call) and not insists:
        return False
    if call.ending == events.WITHDRAWN:  # That attempt was due, and was never made.
        return True
    if call.failure is not None:  # Otherwise its last attempt was interrupted.
        return has_attempts_left and (insists or call.is_retryable)
    if insists or call.reads_only or only_a_retry_can_tell(call):
        return True
    return may_repeat_interrupted(has_attempts_left and step.retries_interruptions, age, resume_within)


def may_repeat_interrupted(has_own_retry: bool, age: float, resume_within: float | None) -> bool:
    """The step's own options or `resume_within` must grant the attempt, and its key must still be known."""
    return (has_own_retry or resume_within is not None) and age <= key_life(resume_within)


def key_life(resume_within: float | None) -> float:
    """For how long after a step's first attempt its provider is taken to know its key."""
    return USUAL_KEY_LIFE if resume_within is None else resume_within


def interrupted(call: Call) -> Interrupted:
    return Interrupted(
        f"The process died during {call.definition.title}, so its outcome is unknown. To have it tried again "
        "with the same key, give the saga resume_within= or the step max_attempts=.",
        step_name=call.name,
    )
