"""The events that carry out an operator's action.

`plan` takes an action and a situation, and returns events or raises `ActionRefused`. It changes nothing.
Its caller writes the events, on condition that the situation still holds.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sagadsl.core import attention, events
from sagadsl.core.events import FORWARD, NO_FACTS, Event
from sagadsl.core.history import Call, History
from sagadsl.core.operators import progress, spelling
from sagadsl.core.operators.situation import Situation
from sagadsl.core.operators.spelling import MOST_NAMED
from sagadsl.core.operators.verbs import FORGET, RELEASE, RESOLVE, RETRY, SKIP, UNDO, UNDOABLE, obstacle
from sagadsl.core.standing import Answer, Standing, count_decisive
from sagadsl.core.status import FAILED, UNDECIDED, Status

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
    outcome: Answer | None = None  # of the step in doubt, or with `force` of all that is left
    is_pinned: bool = False  # whether it names the revision that it is meant for, and so cannot be a repeat
    is_one_of_many: bool = False  # whether it goes to a whole list, perhaps with no look at this one
    was_accepted: bool = False  # by a workflow on Temporal, which must replay it whatever this release says


@dataclass(frozen=True)
class Plan:
    """Either `events`, which only the transaction's next writer may add, or a `note`, which anyone may."""

    events: list[Event] = field(default_factory=list)
    note: Event | None = None
    closes: Collection[int] = ()  # the calls whose doubts end with it, late outcomes included


# Naming a step.


def _choose(action: Action, situation: Situation, candidates: Mapping[int, str], what: str) -> int:
    """The index of the one candidate that the operator has named. `what` describes the candidates."""
    found = spelling.calls_meant(str(action.step).strip(), candidates, situation.history)
    if len(found) == 1:
        return found[0]
    problem = f"more than one call of {action.step!r} is" if found else f"{action.step!r} is not"
    raise situation.refusal(action.verb, f"{problem} {what} (that is: {spelling.listed(candidates)})")


def _refuse_repeat(action: Action, situation: Situation, index: int, name: str, before: str) -> None:
    """Refuse unless the call is named by its index. A command that is run twice must not hit another."""
    is_named_by_index = re.fullmatch(rf"(.*#)?{index}", str(action.step).strip())
    if not (action.is_pinned or action.was_accepted or is_named_by_index):
        raise situation.refusal(action.verb, f"{before} before, so name this one as {name}#{index}")


# What each action does.


def plan(action: Action, situation: Situation) -> Plan:
    if action.message is not None:
        return _close_message(action, situation)
    if why := obstacle(action.verb, situation):
        raise situation.refusal(action.verb, why)
    closes_it = _closes_transaction(action, situation)
    if situation.struggle and (action.verb == SKIP or (closes_it and not situation.is_at_rest)):
        return _give_up_first(action, situation, situation.struggle)
    rules = {RETRY: _retry, SKIP: _skip, RESOLVE: _resolve, UNDO: _undo, RELEASE: _release, FORGET: _forget}
    return rules[action.verb](action, situation)


def _closes_transaction(action: Action, situation: Situation) -> bool:
    is_about_a_doubt = action.step is not None or (action.outcome is not None and not action.force)
    return action.verb == RESOLVE and situation.is_closable and not is_about_a_doubt


def _move(status: Status, **facts: Any) -> Event:
    return events.STATUS, None, None, {"to": status, **facts}, None


def _doubt(call: Call) -> Event:
    return events.IN_DOUBT, call.index, None, {"name": call.name}, None


def _give_up_first(action: Action, situation: Situation, struggle: progress.Struggle) -> Plan:
    """Record what the end of its budget would have, and then act as on any failed transaction."""
    call, [failed] = struggle.call, _WAY_TO_FAILED[situation.status]
    giving_up: list[Event] = [(events.GAVE_UP, call.index, struggle.direction, NO_FACTS, None), _move(failed)]
    history, doubts, doubt = History.of([*situation.history.events, *giving_up]), dict(situation.doubts), []
    if struggle.is_unanswered and not call.reads_only:
        # The attempt may yet land, on top of what was done by hand, so this action cannot vouch for it.
        doubts.pop(call.index, None)
        doubt = [_doubt(call)]
    if action.verb == SKIP:  # Its work by hand comes after it, so the record must go on showing the keys.
        action = replace(action, signature={**action.signature, "stopped_attempts": True})
    then = plan(action, replace(situation, status=failed, history=history, doubts=doubts))
    if action.verb == SKIP:
        return replace(then, events=[*doubt, *giving_up, *then.events])
    return replace(then, events=[*giving_up, *then.events, *doubt])  # A resolve ends the doubts before it.


def _carry_on(situation: Situation) -> Event:
    """The change of status that sets a failed transaction going again."""
    if situation.status is Status.COMPENSATION_FAILED:
        return _move(Status.COMPENSATING)
    return _move(Status.RUNNING if situation.goes_back_into_flow else Status.COMPLETING)


def _retry(action: Action, situation: Situation) -> Plan:
    stuck = situation.history.stuck
    index, direction = (stuck[0].index, stuck[1]) if stuck else (None, None)
    if stuck and situation.needs_new_key and not action.new_key:
        why = f"{stuck[0].name} was undone by hand, and would not act again under its old key. Use a new key"
        raise situation.refusal(RETRY, why)
    if stuck and action.new_key and situation.failed_step_outcome is Answer.STANDS:
        why = f"{stuck[0].name} was found to stand, and would act again under a new key. Skip it instead"
        raise situation.refusal(RETRY, why)
    if action.is_one_of_many and (why_alone := situation.why_retry_alone(action.new_key)):
        raise situation.refusal(RETRY, why_alone)
    facts = {**action.signature, "new_key": True} if action.new_key else action.signature
    retried: Event = events.RETRIED, index, direction, facts, None
    if stuck and direction is FORWARD and _doubt_was_closed(stuck[0], situation):
        # The answer covers only the attempts so far, so the doubt is opened again for the new ones.
        return Plan([retried, _doubt(stuck[0]), _carry_on(situation)])
    return Plan([retried, _carry_on(situation)])


def _doubt_was_closed(failed: Call, situation: Situation) -> bool:
    """Whether the failed step was in doubt, and an operator has closed that without finding it to stand."""
    is_closed = failed.settled == events.IN_DOUBT and failed.index not in situation.doubts
    return is_closed and situation.failed_step_outcome is not Answer.STANDS


def _skip(action: Action, situation: Situation) -> Plan:
    stuck = situation.history.stuck
    index: int | None
    direction: events.Direction | None
    if stuck:
        index, direction = _failed_call(action, situation), stuck[1]
    else:
        index = _end_of_block(action, situation)
        direction = None if index is None else FORWARD
    skipped: Event = events.SKIPPED, index, direction, action.signature, None
    if index is not None and index in situation.doubts and direction is FORWARD:
        closed: Event = events.DOUBT_CLOSED, index, None, NO_FACTS, None
        return Plan([skipped, closed, _carry_on(situation)], closes=[index])
    return Plan([skipped, _carry_on(situation)])


def _failed_call(action: Action, situation: Situation) -> int:
    """The index of the call that gave up.

    The operator must name it, or a command that is run twice would skip the next failure too.
    """
    assert situation.history.stuck is not None
    failed = situation.history.stuck[0]
    if action.step is None:
        raise situation.refusal(SKIP, f"name the step that was dealt with (the failed step is {failed.name})")
    _choose(action, situation, {failed.index: failed.name}, "the failed step")
    if spelling.was_skipped(failed.name, situation.history):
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
    if _closes_transaction(action, situation):
        return _close_transaction(action, situation)
    if action.force and not is_named and doubts and situation.struggle:
        # Force is meant for the transaction. Taken as an answer, it would call the step undone by hand.
        why = f"a step is in doubt ({spelling.listed(doubts)}). Resolve that step by name first"
        raise situation.refusal(RESOLVE, f"{why}. Until then, attempts go on")
    if not doubts and situation.unreceived:
        # It must be named, or a command that closes the transaction would close a message when run twice.
        listed = spelling.listed(situation.unreceived)
        raise situation.refusal(
            RESOLVE, f"no step is in doubt. To close a message, name it with --message or message= ({listed})"
        )
    if not is_named and not doubts:
        raise situation.refusal(RESOLVE, "no step is in doubt. An outcome for all of its steps takes force")
    if not is_named and len(doubts) > 1:
        names = [spelling.name_for(*doubt, situation.history) for doubt in doubts.items()]
        raise situation.refusal(RESOLVE, f"name one of the steps in doubt ({', '.join(names[:MOST_NAMED])})")
    index = _choose(action, situation, doubts, "in doubt") if is_named else next(iter(doubts))
    name, others = doubts[index], set(situation.closed_doubts) - {index}
    if is_named:
        others &= {call.index for call in situation.history.calls if call.name == name}
    if others:
        _refuse_repeat(action, situation, index, name, "another doubt was closed")
    if not is_named and situation.status is Status.RESOLVED:
        _refuse_repeat(action, situation, index, name, "it has a new doubt and was resolved")
    # This is a note, since the transaction may have an owner who is still writing.
    facts = {**action.signature, **_answer(action, situation, index)}
    return Plan(note=(events.DOUBT_CLOSED, index, None, facts, None), closes=[index])


def _answer(action: Action, situation: Situation, index: int) -> dict[str, Any]:
    """What the record keeps of the closing of a doubt."""
    history, outcome = situation.history, action.outcome
    facts: dict[str, Any] = {"seen": count_decisive(event[0] for event in history.events)}
    facts |= {"outcome": outcome} if outcome else {}
    if situation.is_damaged:
        return facts
    call = history.calls[index]
    if situation.is_being_undone(call) and not action.was_accepted:
        why = f"the undo of {call.name} has begun, and may have come before its late effect"
        raise situation.refusal(RESOLVE, f"{why}. Look it up once that undo has returned or been skipped")
    is_counted_on = situation.account.counts_on(call)
    if is_counted_on and (outcome is Answer.UNDONE or (outcome is Answer.NO_EFFECT and call.has_succeeded)):
        raise situation.refusal(
            RESOLVE,
            f"the transaction still counts on {call.name}, and a rollback would undo it once more. Leave "
            "its effect in place, and close the doubt with no outcome",
        )
    if situation.is_being_retried_under_a_new_key(call) and not action.was_accepted:
        why = f"{call.name} is being tried again under a new key, which acts whatever the old one did"
        raise situation.refusal(RESOLVE, f"{why}. If the old key took effect, take that effect back by hand")
    if outcome is not Answer.STANDS and situation.is_being_retried(call) and not action.was_accepted:
        # Its next attempt may act and fail unseen, or find its key used and return without acting.
        why = f"{call.name} is being tried again, so this answer might not hold"
        raise situation.refusal(RESOLVE, f"{why}. Wait until it has succeeded or given up")
    if situation.account.verdict(call).standing is Standing.REPEATED:
        if outcome is Answer.UNDONE and situation.may_be_repeated(call):  # No later retry would heed it.
            last = f"{call.name}#{situation.account.answering_for(call).index}"
            raise situation.refusal(RESOLVE, f"{last} has repeated it under its key, so answer for that call")
    elif outcome in (None, Answer.UNDONE) and situation.may_be_repeated(call):
        raise situation.refusal(
            RESOLVE,
            f"{call.name} may be repeated under its key, and would not act again. Leave any effect in place, "
            "and give the outcome stands or no_effect, or wait until the transaction has ended",
        )
    if is_counted_on:  # This says that nothing was undone by hand, as is otherwise the default.
        facts["counted_on"] = True
    # A pivot that is in flight may yet be rejected.
    may_roll_back = situation.status in UNDOABLE and not history.pivot_returned
    is_kept = outcome is Answer.STANDS and may_roll_back and not call.stands
    return facts | {attention.KEPT: call.name} if is_kept else facts


def _what_is_left(situation: Situation) -> str:
    account, parts = situation.account, []
    for standing, verb in ((Standing.STANDS, "still stand"), (Standing.MAY_STAND, "may stand")):
        calls = [call for call in account.left() if account.verdict(call).standing is standing][:MOST_NAMED]
        if names := ", ".join(spelling.name_for(call.index, call.name, situation.history) for call in calls):
            parts.append(f"these steps {verb}: {names}")
    return "; ".join(parts) or "its steps cannot be checked"


def _close_transaction(action: Action, situation: Situation) -> Plan:
    if situation.needs_force and not action.force:
        advice = "Look up what may stand, deal by hand with what is in effect, then resolve it with force"
        raise situation.refusal(RESOLVE, f"{_what_is_left(situation)}. {advice}")
    if action.outcome is Answer.NO_EFFECT:
        why = "no_effect is the outcome of one step in doubt. Name that step, or say undone or stands"
        raise situation.refusal(RESOLVE, why)
    facts = {**action.signature, "standing": situation.standing[:MOST_RECORDED]}
    facts |= {"outcome": action.outcome} if action.outcome else {}
    facts |= {"held": situation.why_held} if situation.is_held else {}
    moves = map(_move, [*_WAY_TO_FAILED.get(situation.status, []), Status.RESOLVED])
    resolved: Event = events.RESOLVED, None, None, facts, None
    return Plan([*_unused_messages(situation), resolved, *moves], closes=list(situation.doubts))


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
    text, unreceived = str(action.message).strip(), situation.unreceived
    found = spelling.messages_meant(text, unreceived, situation.message_keys)
    if len(found) == 1 and found[0] in unreceived:
        return found[0]
    problem = f"more than one message {text!r} is" if len(found) > 1 else f"the message {text!r} is not"
    raise situation.refusal(RESOLVE, f"{problem} unreceived (that is: {spelling.listed(unreceived)})")


def _undo(action: Action, situation: Situation) -> Plan:
    """If it has a running owner, only ask. That owner alone knows which steps are in flight."""
    requested: Event = events.UNDO_REQUESTED, None, None, action.signature, None
    if situation.status is Status.RUNNING and situation.has_owner:
        return Plan([requested])
    rollback = _move(Status.COMPENSATING, trigger=action.signature["reason"])
    return Plan([requested, *_unused_messages(situation), rollback])


def _unused_messages(situation: Situation) -> list[Event]:
    return attention.unused_messages(situation.history) if situation.status in UNDECIDED else []


def _release(action: Action, situation: Situation) -> Plan:
    """This is a note, so that an owner who is alive after all keeps the transaction."""
    return Plan(note=(events.HOLD_LIFTED, None, None, {**action.signature, "held": situation.why_held}, None))


def _forget(action: Action, situation: Situation) -> Plan:
    return Plan([(events.FORGOTTEN, None, None, action.signature, None)])
