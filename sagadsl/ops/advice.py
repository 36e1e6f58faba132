"""What an operator should look up, and when to take which action. Every display shows these words.

Work by hand is advised only on the strength of a look-up, unless the record knows the answer. And while a
process may still do that same work, the action that stops the process comes first.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sagadsl.core import attention
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD
from sagadsl.core.operators import verbs
from sagadsl.core.standing import Answer, Standing
from sagadsl.core.status import ACTIVE, FAILED, SUBMITTED, Status
from sagadsl.ops import wording
from sagadsl.ops.flows import MessageRecord, MessageState
from sagadsl.ops.records import Record
from sagadsl.ops.steps import Key, StepRecord

LOOK_UP_FIRST = "Before any work by hand, ask the other side what these keys did"
CHECK_HELD = (
    "This record may be out of date. Look the transaction up in the original store, or its steps at their "
    "providers. Look for later steps too, whose keys this record lacks."
)


@dataclass(frozen=True)
class LookUp:
    step: StepRecord
    keys: list[Key]
    text: str  # why the record cannot tell


@dataclass(frozen=True)
class Advice:
    verb: str  # an action, or "send", "recover" or "show", which is of the transaction in its way
    when: str  # a sentence without its full stop
    step: StepRecord | None = None
    outcome: Answer | None = None
    message: MessageRecord | None = None
    force: bool = False
    new_key: bool = False


def look_ups(record: Record) -> list[LookUp]:
    """What to ask the other side about."""
    found = _unknown_outcomes(record)
    # Whoever skips between attempts does the work by hand afterwards, and needs the keys then.
    skipped = {entry.step_index for entry in record.history if entry.details.get("stopped_attempts")}
    skipped -= {look_up.step.index for look_up in found}
    why = "An operator stopped its attempts, and was to finish by hand. The record cannot show that they did."
    return found + [LookUp(step, step.keys, why) for step in record.steps if step.index in skipped]


def _unknown_outcomes(record: Record) -> list[LookUp]:
    """A step that is simply in flight needs no look-up."""
    if not (record.attention or record.retried_step or record.status is Status.RESOLVED):
        return []
    found = [LookUp(s, s.keys, s.why) for s in record.steps if s.standing is Standing.MAY_STAND]
    step = record.failed_step or record.retried_step
    is_confirming = (record.failed_direction or record.retried_direction) is CONFIRM
    if step and is_confirming and step.standing is not Standing.MAY_STAND:
        found.append(LookUp(step, step.keys, "Its confirm may have gone through though it never returned."))
    return found


def advice(record: Record) -> list[Advice]:
    """The choices that fit the transaction as it is now, the most usual first."""
    return [*_moving_on(record), *_doubts(record), *_messages(record), *_endings(record)]


def _lacks_a_worker(record: Record) -> bool:
    if record.status in SUBMITTED:
        return attention.OVERDUE in record.attention and not record.blocked_by
    return record.status in ACTIVE and record.is_abandoned


def _moving_on(record: Record) -> Iterator[Advice]:
    fitting = record.actions
    if record.blocked_by:
        yield Advice("show", "To see what is in its way")
    if verbs.RELEASE in fitting:
        when = "If no later step, confirm or undo ran, and nobody was told that it completed"
        yield Advice(verbs.RELEASE, f"{when}. Recovery may then undo it")
    elif record.unloadable:
        yield Advice("recover", "Once the code can be loaded")
    elif _lacks_a_worker(record):
        yield Advice("recover", "Unless a worker is running")
    warning = _what_runs_again(record)
    if verbs.RETRY in fitting:
        yield from (replace(retry, when=retry.when + warning) for retry in _retries(record))
    if verbs.SKIP in fitting:
        yield Advice(verbs.SKIP, _when_to_skip(record) + warning, record.failed_step or record.retried_step)


def _what_runs_again(record: Record) -> str:
    names = wording.titles([record.steps[call.index] for call in record._situation.run_again])
    return names and f". The flow has since called {names}. If it does so again, that acts again"


def _retries(record: Record) -> Iterator[Advice]:
    step = record.failed_step if record.failed_direction is FORWARD else None
    if step and step.standing is Standing.BY_HAND and not record.needs_new_key:
        # Its doubt was closed with no outcome. The old key would not redo what was undone by hand.
        yield Advice(verbs.RETRY, f"Once the cause is fixed, unless you undid {step.title} by hand")
        yield Advice(verbs.RETRY, f"Once the cause is fixed, if you undid {step.title} by hand", new_key=True)
    else:
        yield Advice(verbs.RETRY, "Once the cause is fixed", new_key=record.needs_new_key)


def _when_to_skip(record: Record) -> str:
    step = record.failed_step or record.retried_step
    if step is None:
        return "Once you have finished the block's work by hand"
    direction, name = record.failed_direction or record.retried_direction, step.title
    if record.failed_step is None:
        work = f"undo {name} by hand if it is in effect"
        if direction is not COMPENSATE:
            work = f"do {wording.failed_function(record)} by hand if it has not gone through"
        return f"To stop these attempts. Only afterwards look it up, and {work}"
    if direction is CONFIRM:
        return f"If {wording.failed_function(record)} went through, or once you have done it by hand"
    if direction is COMPENSATE and step.standing is Standing.STANDS:
        return f"Once you have undone {name} by hand"
    if direction is COMPENSATE:
        return f"If {name} is not in effect, or once you have undone it by hand"
    account, call = record._situation.account, record._situation.history.calls[step.index]
    if later := record._situation.overtaking_call:
        name = record.steps[later.index].title
    standing = account.verdict(later or account.answering_for(call)).standing
    if standing is Standing.STANDS:
        return f"To go on without the result of {name}, which stands"
    if standing is Standing.MAY_STAND:
        return f"If {name} is in effect, or once you have done it by hand. Its result will be None"
    return f"Once you have done {name} by hand. Its result will be None"


def _doubts(record: Record) -> Iterator[Advice]:
    for step in (record.steps[index] for index in record.doubts if index < len(record.steps)):
        name = step.title
        if step.standing is Standing.REPEATED:
            yield Advice(
                verbs.RESOLVE, f"To close {name}, for which a later call under its key answers", step
            )
            continue
        call = record._situation.history.calls[step.index]
        if record._situation.is_being_undone(call):
            continue
        handler = record._situation.account.late_handler(call)
        first = f". First see whether {handler} has acted twice, and put that right" if handler else ""
        if step.counted_on:
            when = f"Once you have checked that {name} did not act twice. Do not undo it yourself"
            yield Advice(verbs.RESOLVE, f"{when}, except the extra one if it did{first}", step)
            continue
        for outcome, when in _answers(record, step).items():
            yield Advice(verbs.RESOLVE, when + first, step, outcome)


def _answers(record: Record, step: StepRecord) -> dict[Answer, str]:
    """When to give which outcome. A key that may be used again would not redo what was undone by hand."""
    name, situation = step.title, record._situation
    call = situation.history.calls[step.index]
    if situation.is_being_retried_under_a_new_key(call):
        return {}
    if situation.is_being_retried(call):
        return {Answer.STANDS: f"If {name} is in effect. Do not undo it yourself: it is being tried again"}
    answers = {
        Answer.NO_EFFECT: f"If {name} never took effect",
        Answer.UNDONE: f"If {name} is no longer in effect, or once you have undone it by hand",
        Answer.STANDS: f"If {name} is in effect, and is to stay",
    }
    if step.standing is Standing.STANDS:
        answers = {
            Answer.UNDONE: f"Once you have undone {name} by hand",
            Answer.STANDS: f"If {name} is to stay",
        }
    if situation.may_be_repeated(call):
        del answers[Answer.UNDONE]
        answers[Answer.STANDS] = f"If {name} is in effect. Do not undo it yourself: it may be repeated"
    return answers


def _messages(record: Record) -> Iterator[Advice]:
    originals: dict[str, MessageRecord] = {}  # for each name, the last that was received, or else the first
    for message in record.messages if record.unreceived else ():
        if message.state is MessageState.RECEIVED or message.name not in originals:
            originals[message.name] = message
    for message in record.closable_messages:
        name, original, how = message.name, originals[message.name], ", such as by a refund"
        if original is not message:  # A sender may repeat itself without a key, or follow an operator's copy.
            how = f". Refund nothing if it only repeats {name}#{original.number}"
            how += ", which was received" if original.state is MessageState.RECEIVED else ""
        when = f"Once you have dealt with the message {name}#{message.number}{how}"
        yield Advice(verbs.RESOLVE, when, message=message)
    if record.can_receive and record.wait and record.wait.names and not record.awaited_message:
        when = "If the message that it waits for will not come by itself. Give the key that its sender would"
        yield Advice("send", when)


def _endings(record: Record) -> Iterator[Advice]:
    if record.closable:
        yield from (
            Advice(verbs.RESOLVE, when, None, outcome, force=True) for outcome, when in _closings(record)
        )
    if verbs.UNDO in record.actions:
        yield Advice(verbs.UNDO, "If it must be taken back")


def _closings(record: Record) -> Iterator[tuple[Answer | None, str]]:
    left = wording.titles([step for step in record.steps if step.stands])
    if record.damage:
        yield None, "Once you have looked up all of its steps, and settled them by hand"
    elif record.held:
        yield None, "If it has finished in the original store"
        yield Answer.UNDONE, "Once you have undone by hand all that is in effect, later steps included"
    elif not left:
        yield None, "To close it for good"
    elif record.status not in FAILED:
        yield (
            None,
            f"To stop it for good. Only afterwards look up {left}, and settle by hand what is in effect",
        )
    else:
        yield Answer.UNDONE, f"Once you have undone by hand what is in effect of {left}"
        yield Answer.STANDS, "To close it for good, and leave what is in effect"
