"""What an operator may do to a transaction, and the events that do it.

`plan` takes an action and a situation, and returns events or raises `ActionRefused`. It changes nothing.
Its caller writes the events, on condition that the situation still holds.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Final

from sagadsl.core import events, progress
from sagadsl.core.errors import ActionRefused
from sagadsl.core.events import CONFIRM, FORWARD, NO_FACTS, Event
from sagadsl.core.history import History
from sagadsl.core.standing import left_standing
from sagadsl.core.status import FAILED, UNDECIDED, Status

RETRY: Final = "retry"
SKIP: Final = "skip"
RESOLVE: Final = "resolve"
UNDO: Final = "undo"
RELEASE: Final = "release"
VERBS: Final = (RETRY, SKIP, RESOLVE, UNDO, RELEASE)

CHANGED: Final = "it has changed since it was read. Look at it again"
MID_ATTEMPT: Final = (
    "an attempt is in progress. Try again once that has failed, or if it hangs, end its owner's process"
)
MOST_NAMED = 20  # in a refusal
MOST_RECORDED = 1000  # names of steps that a resolve leaves standing

# One that has not failed is closed by way of its failed status, and so is never called compensated.
_WAY_TO_FAILED = {
    Status.RUNNING: [Status.COMPENSATING, Status.COMPENSATION_FAILED],
    Status.QUEUED: [Status.COMPENSATING, Status.COMPENSATION_FAILED],
    Status.SUSPENDED: [Status.COMPENSATING, Status.COMPENSATION_FAILED],
    Status.PAUSED: [Status.COMPENSATING, Status.COMPENSATION_FAILED],
    Status.COMPENSATING: [Status.COMPENSATION_FAILED],
    Status.COMPLETING: [Status.COMPLETION_FAILED],
}


@dataclass(frozen=True)
class Action:
    verb: str
    signature: Mapping[str, Any]  # the actor and the reason
    step: str | int | None = None  # as the operator typed it
    new_key: bool = False
    force: bool = False
    message: str | int | None = None  # as the operator typed it
    is_pinned: bool = False  # whether it names the revision that it is meant for, and so cannot be a repeat


@dataclass(frozen=True)
class Situation:
    """A transaction's history, and what is flagged beside it."""

    id: str
    status: Status
    history: History  # empty if it is damaged
    doubts: Mapping[int, str]  # the name of each call that is flagged, by its index
    closed_doubts: Collection[int] = ()  # the calls whose doubt an operator has closed
    is_damaged: bool = False
    is_held: bool = False
    has_owner: bool = True
    can_fence: bool = False  # whether an action's write stops an owner, which it does not on Temporal
    is_stranded: bool = False  # whether it has no owner, and recovery cannot load it
    unreceived: Mapping[int, str] = field(default_factory=dict)  # the name of each such message, by number
    message_keys: Mapping[int, str | None] = field(default_factory=dict)  # of all, if any is unreceived

    @cached_property
    def struggle(self) -> progress.Struggle | None:
        return progress.struggle(self.history) if self.can_fence else None

    @property
    def is_mid_attempt(self) -> bool:
        return self.struggle is not None and self.has_owner and bool(self.history.in_progress)

    @property
    def is_between_attempts(self) -> bool:
        """Whether an operator may give up in its stead, rather than wait for a budget that may be endless."""
        return self.struggle is not None and not self.is_mid_attempt

    @property
    def is_at_rest(self) -> bool:
        """Whether no recovery would move it on."""
        return self.status in FAILED or self.is_held or self.is_stranded

    @property
    def is_closable(self) -> bool:
        """Whether `resolve` with no step closes the whole transaction, rather than a doubt."""
        return self.is_at_rest or (self.is_between_attempts and not self.doubts)

    @property
    def may_still_receive(self) -> bool:
        """Whether its flow's code can run again. It would receive a message that an operator had closed."""
        if self.status is Status.COMPLETION_FAILED:
            return _goes_back_into_flow(self.history)
        return self.status in UNDECIDED

    @property
    def closable_messages(self) -> Mapping[int, str]:
        return {} if self.may_still_receive else self.unreceived

    @property
    def standing(self) -> list[str]:
        return left_standing(self.history, self.doubts)

    @property
    def needs_force(self) -> bool:
        """Whether closing it takes the operator's word that its steps are dealt with."""
        return self.is_damaged or self.status not in FAILED or bool(self.standing)

    def refusal(self, verb: str, why: str) -> ActionRefused:
        return ActionRefused(f"Cannot {verb} {self.id!r}: {why}.")


@dataclass(frozen=True)
class Plan:
    """Either `events`, which only the transaction's next writer may add, or a `note`, which anyone may."""

    events: list[Event] = field(default_factory=list)
    note: Event | None = None
    closes: Collection[int] = ()  # the calls whose doubts end with it, late outcomes included


# Which actions fit.


def obstacle(verb: str, situation: Situation) -> str | None:
    """Why no action with this verb fits, or None if one does."""
    history, status = situation.history, situation.status
    if verb == RESOLVE:
        fits = situation.is_closable or situation.doubts or situation.closable_messages
        if not fits and situation.is_mid_attempt:
            return MID_ATTEMPT
        return None if fits else f"it is {status}, and no step is in doubt"
    if verb == RELEASE:
        return None if situation.is_held else "it is not held"
    if situation.is_held:
        return "it is held. Check it, and release it first"
    if situation.is_damaged:
        return "its record is damaged, so it can only be resolved"
    if verb == UNDO:
        return _obstacle_to_undo(situation)
    if verb == SKIP and situation.struggle:
        return MID_ATTEMPT if situation.is_mid_attempt else None
    if status not in FAILED:
        return f"it is {status}, not failed"
    if verb == RETRY and history.stuck is None and not history.opening.get("run"):
        return (
            "its `with` block failed past the pivot, and a block cannot be run again. Finish the block's "
            "work by hand and skip, which runs any confirms, or resolve it"
        )
    if verb == SKIP and history.stuck is None and history.opening.get("run"):
        return "no step has given up, so retry it"
    return None


def _obstacle_to_undo(situation: Situation) -> str | None:
    history, status = situation.history, situation.status
    if status not in (Status.COMPLETED, Status.PAUSED, *UNDECIDED):
        return f"it is {status}, so there is nothing to decide"
    if history.undo_request is not None:
        return "its undo has been asked for already"
    if history.past_pivot:
        return "it is past its pivot"
    if any(call.confirmed or call.attempts[CONFIRM] for call in history.calls):
        return "it has confirmed steps"
    return None


# Naming a step.


def name_for(index: int, name: str, situation: Situation) -> str:
    """What to type for a call: with its index if the name alone could mean another, or be a repeat."""
    is_alone = sum(call.name == name for call in situation.history.calls) == 1
    return name if is_alone and not _was_skipped(name, situation.history) else f"{name}#{index}"


def _was_skipped(name: str, history: History) -> bool:
    return any(
        kind == events.SKIPPED and index is not None and history.calls[index].name == name
        for kind, index, *_ in history.events
    )


def _spellings(index: int, name: str, history: History) -> set[str]:
    intent = history.calls[index].intent if index < len(history.calls) else NO_FACTS
    handlers = [intent[role] for role in ("compensation", "confirm") if intent.get(role)]
    # A name that is also a step's means that step.
    taken = {call.name.lower() for call in history.calls if call.name != name}
    return {str(index), *(word.lower() for word in (name, *handlers))} - taken


def _listed(candidates: Mapping[int, str]) -> str:
    return ", ".join([f"{name}#{number}" for number, name in candidates.items()][:MOST_NAMED]) or "none"


def _choose(action: Action, situation: Situation, candidates: Mapping[int, str], what: str) -> int:
    """Find a step given as an index, as "name#index", or by its own name or a handler's."""
    text, history = str(action.step).strip(), situation.history
    found = [i for i, name in candidates.items() if text in (name, f"{name}#{i}", f"#{i}")]
    found = found or [i for i, name in candidates.items() if text.lower() in _spellings(i, name, history)]
    if len(found) == 1:
        return found[0]
    problem = f"more than one call of {action.step!r} is" if found else f"{action.step!r} is not"
    raise situation.refusal(action.verb, f"{problem} {what} (that is: {_listed(candidates)})")


def _refuse_repeat(action: Action, situation: Situation, index: int, name: str, before: str) -> None:
    """A command that is run twice must not land on another call, so that takes the call's index."""
    if not (action.is_pinned or re.fullmatch(rf"(.*#)?{index}", str(action.step).strip())):
        raise situation.refusal(action.verb, f"{before} before, so name this one as {name}#{index}")


# What each action does.


def plan(action: Action, situation: Situation) -> Plan:
    if action.message is not None:
        return _close_message(action, situation)
    if why := obstacle(action.verb, situation):
        raise situation.refusal(action.verb, why)
    closes_it = action.verb == RESOLVE and action.step is None and situation.is_closable
    if situation.struggle and (action.verb == SKIP or (closes_it and not situation.is_at_rest)):
        return _give_up_first(action, situation, situation.struggle)
    rules = {RETRY: _retry, SKIP: _skip, RESOLVE: _resolve, UNDO: _undo, RELEASE: _release}
    return rules[action.verb](action, situation)


def _move(status: Status, **facts: Any) -> Event:
    return events.STATUS, None, None, {"to": status, **facts}, None


def _give_up_first(action: Action, situation: Situation, struggle: progress.Struggle) -> Plan:
    """Record what the end of its budget would have, and then act as on any failed transaction."""
    call, [failed] = struggle.call, _WAY_TO_FAILED[situation.status]
    giving_up: list[Event] = [(events.GAVE_UP, call.index, struggle.direction, NO_FACTS, None), _move(failed)]
    history, doubts, doubt = History.of([*situation.history.events, *giving_up]), dict(situation.doubts), []
    if struggle.is_unanswered and not call.reads_only:
        # The attempt may yet land, on top of what was done by hand, so this action cannot vouch for it.
        doubts.pop(call.index, None)
        doubt = [(events.IN_DOUBT, call.index, None, {"name": call.name}, None)]
    then = plan(action, replace(situation, status=failed, history=history, doubts=doubts))
    if action.verb == SKIP:
        return replace(then, events=[*doubt, *giving_up, *then.events])
    return replace(then, events=[*giving_up, *then.events, *doubt])  # A resolve ends the doubts before it.


def _goes_back_into_flow(history: History) -> bool:
    is_confirming = history.stuck is not None and history.stuck[1] is CONFIRM
    return bool(history.opening.get("flow")) and not is_confirming


def _carry_on(situation: Situation) -> Event:
    if situation.status is Status.COMPENSATION_FAILED:
        return _move(Status.COMPENSATING)
    return _move(Status.RUNNING if _goes_back_into_flow(situation.history) else Status.COMPLETING)


def _retry(action: Action, situation: Situation) -> Plan:
    stuck = situation.history.stuck
    index, direction = (stuck[0].index, stuck[1]) if stuck else (None, None)
    facts = {**action.signature, "new_key": True} if action.new_key else action.signature
    return Plan([(events.RETRIED, index, direction, facts, None), _carry_on(situation)])


def _skip(action: Action, situation: Situation) -> Plan:
    stuck = situation.history.stuck
    index = _failed_call(action, situation) if stuck else _end_of_block(action, situation)
    direction = None if index is None else stuck[1] if stuck else FORWARD
    skipped: Event = events.SKIPPED, index, direction, action.signature, None
    if index is not None and index in situation.doubts and direction is FORWARD:
        closed: Event = events.DOUBT_CLOSED, index, None, NO_FACTS, None
        return Plan([skipped, closed, _carry_on(situation)], closes=[index])
    return Plan([skipped, _carry_on(situation)])


def _failed_call(action: Action, situation: Situation) -> int:
    """The operator must name it, or a command that is run twice would skip the next failure too."""
    assert situation.history.stuck is not None
    failed = situation.history.stuck[0]
    if action.step is None:
        raise situation.refusal(SKIP, f"name the step that was dealt with (the failed step is {failed.name})")
    _choose(action, situation, {failed.index: failed.name}, "the failed step")
    if _was_skipped(failed.name, situation.history):
        _refuse_repeat(action, situation, failed.index, failed.name, f"a call of {failed.name} was skipped")
    return failed.index


def _end_of_block(action: Action, situation: Situation) -> int | None:
    """A block has failed past its pivot. What is skipped is the rest of the block, so no step is needed."""
    if action.step is None:
        return None
    calls = situation.history.calls
    candidates = {
        call.index: call.name
        for call in calls
        if "pivot" in call.intent or call.index in situation.doubts or call is calls[-1]
    }
    return _choose(action, situation, candidates, "where it stopped")


def _resolve(action: Action, situation: Situation) -> Plan:
    doubts, is_named = situation.doubts, action.step is not None
    if not is_named and situation.is_closable:
        return _close_transaction(action, situation)
    if not doubts and situation.unreceived:
        # It must be named, or a command that closes the transaction would close a message when run twice.
        listed = _listed(situation.unreceived)
        raise situation.refusal(
            RESOLVE, f"no step is in doubt. To close a message, name it with --message or message= ({listed})"
        )
    if not is_named and len(doubts) > 1:
        names = ", ".join(list(doubts.values())[:MOST_NAMED])
        raise situation.refusal(RESOLVE, f"name one of the steps in doubt ({names})")
    index = _choose(action, situation, doubts, "in doubt") if is_named else next(iter(doubts))
    name, others = doubts[index], set(situation.closed_doubts) - {index}
    if is_named:
        others &= {call.index for call in situation.history.calls if call.name == name}
    if others:
        _refuse_repeat(action, situation, index, name, "another doubt was closed")
    if not is_named and situation.status is Status.RESOLVED:
        _refuse_repeat(action, situation, index, name, "it has a new doubt and was resolved")
    # This is a note, since the transaction may have an owner who is still writing.
    return Plan(note=(events.DOUBT_CLOSED, index, None, action.signature, None), closes=[index])


def _close_transaction(action: Action, situation: Situation) -> Plan:
    standing = situation.standing
    if situation.needs_force and not action.force:
        what = "its steps cannot be checked"
        if standing:
            what = f"these steps still stand: {', '.join(standing[:MOST_NAMED])}"
        raise situation.refusal(RESOLVE, f"{what}. Deal with them by hand, then resolve it with force")
    facts = {**action.signature, "standing": standing[:MOST_RECORDED]}
    moves = map(_move, [*_WAY_TO_FAILED.get(situation.status, []), Status.RESOLVED])
    return Plan([(events.RESOLVED, None, None, facts, None), *moves], closes=list(situation.doubts))


def _close_message(action: Action, situation: Situation) -> Plan:
    if situation.may_still_receive:
        advice = ". Retry, skip or resolve the transaction first" if situation.status in FAILED else ""
        why = f"it is {situation.status}, so a flow may still receive its messages{advice}"
        raise situation.refusal(RESOLVE, why)
    number = _choose_message(action, situation)
    facts = {**action.signature, "message": number, "name": situation.unreceived[number]}
    # This is a note, since a rollback may still be writing.
    return Plan(note=(events.MESSAGE_CLOSED, None, None, facts, None))


def _choose_message(action: Action, situation: Situation) -> int:
    """Find a message given as its number, its name, "name#number" or its key."""
    text, unreceived = str(action.message).strip(), situation.unreceived
    # A number is looked for among them all, so that a command that is run twice cannot land on another.
    found = [number for number in situation.message_keys if text in (str(number), f"#{number}")] or [
        number
        for number, name in unreceived.items()
        if text.lower() in (name.lower(), f"{name.lower()}#{number}")
        or text == situation.message_keys.get(number)
    ]
    if len(found) == 1 and found[0] in unreceived:
        return found[0]
    problem = f"more than one message {text!r} is" if len(found) > 1 else f"the message {text!r} is not"
    raise situation.refusal(RESOLVE, f"{problem} unreceived (that is: {_listed(unreceived)})")


def _undo(action: Action, situation: Situation) -> Plan:
    requested: Event = events.UNDO_REQUESTED, None, None, action.signature, None
    if situation.status is Status.RUNNING and situation.has_owner:  # Only the owner knows what is in flight.
        return Plan([requested])
    return Plan([requested, _move(Status.COMPENSATING, trigger=action.signature["reason"])])


def _release(action: Action, situation: Situation) -> Plan:
    """This is a note, so that an owner who is alive after all keeps the transaction."""
    return Plan(note=(events.HOLD_LIFTED, None, None, action.signature, None))
