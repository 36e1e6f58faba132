"""A record as text and as JSON. Stored values appear only when they are asked for."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from sagadsl.cli.output import Lines, say, table
from sagadsl.cli.suggestions import next_commands
from sagadsl.core import events
from sagadsl.core.standing import Standing
from sagadsl.core.status import Status
from sagadsl.core.text import printable
from sagadsl.ops import Entry, MessageRecord, Record, StepRecord, folding, wording
from sagadsl.ops.advice import CHECK_HELD, LOOK_UP_FIRST, look_ups
from sagadsl.ops.audit import EXPLAINED, time_in_words
from sagadsl.ops.locks import line_in_words, lock_in_words

T = TypeVar("T")
_FIELDS = (
    *("id", "saga", "status", "in_doubt", "not_undone", "attention", "trigger", "actor", "trace_id", "owner"),
    *("created_at", "updated_at", "due_at", "held", "unloadable", "damage", "revision", "actions"),
    *("is_flow", "patches", "labels", "lock", "lock_state", "undo_pending", "is_abandoned", "pause"),
    *("unopened", "forgotten"),
)
_VALUES = ("arguments", "result", "value")
# What the history keeps for recovery's sake, or says again in another place.
_UNSHOWN = (
    *("mark", "name", "code", "slot", "policy", "trace", "run", "compensation", "confirm", "pivot"),
    *("flow", "submitted", "reads_only", "messages_seen", "labels", "lock", "seen", "kept", "counted_on"),
    "once_per",
)
_NAMED_BY_THE_USER = (
    events.WOKE,
    events.MESSAGE_UNUSED,
    events.MESSAGE_CLOSED,
    events.PATCHED,
    events.SEND_REQUESTED,
)
_DOING = {events.COMPENSATE: "undo ", events.CONFIRM: "confirm "}
_STANDING = {standing: words.lower() for standing, words in wording.STANDING.items()} | {
    Standing.STANDS: "stands",
    Standing.REPEATED: "repeated",
    Standing.NO_EFFECT: "no effect",
}
MOST_LOOK_UPS = 20


def _parsed(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):  # damaged
        return text


def _fields(part: StepRecord | Entry | MessageRecord, values: bool) -> dict[str, Any]:
    return {
        name: _parsed(value) if name in _VALUES else value
        for name, value in vars(part).items()
        if values or name not in _VALUES
    }


def _details(entry: Entry) -> dict[str, Any]:
    kept = ("name",) if entry.kind in _NAMED_BY_THE_USER else ()
    return {name: value for name, value in entry.details.items() if name in kept or name not in _UNSHOWN}


def as_dict(record: Record, values: bool = False) -> dict[str, Any]:
    failed = record.failed_step
    found = {name: getattr(record, name) for name in _FIELDS} | {
        "failed_step": failed and failed.name,
        "retried_step": record.retried_step and record.retried_step.name,
        "blocked_by": record.blocked_by and record.blocked_by._asdict(),
        "blocking": [blocker._asdict() for blocker in record.blocking],
        "wait": record.wait and vars(record.wait),
        "messages": [_fields(message, values) for message in record.messages],
        "steps": [
            _fields(step, values)
            | {"keys": [key._asdict() for key in step.keys]}
            | ({"values": step.values} if values else {})
            for step in record.steps
        ],
        "history": [
            _fields(entry, values)
            | {"details": _details(entry), "actor": entry.actor, "reason": entry.reason}
            for entry in record.history
        ],
    }
    if values:
        found["state"] = [{"saga": saga, "attributes": _parsed(text)} for saga, text in record.state]
        found["result"] = _parsed(record.result)
        found["values"] = record.values
    return found


def trouble(record: Record) -> str:
    """Why it needs attention, in a few words."""
    words = []
    if "failed" in record.attention:
        step = record.failed_step
        words.append(f"failed at {step.title}" if step else "failed")
    if record.in_doubt:
        words.append(f"in doubt: {wording.doubts(record)}")
    if record.unreceived:
        names = [f"{name}#{number}" for number, name in record.unreceived.items()]
        words.append(f"unreceived: {wording.first_few(names)}")
    words += [cause for cause in record.attention if cause in ("late_outcome", "unloadable", "overdue")]
    if record.held:
        words.append(f"held ({record.held})")
    return "; ".join(words)


def status(record: Record) -> str:
    words = f"{record.status}, forgotten" if record.forgotten else record.status
    return f"{words} (in doubt: {wording.doubts(record)})" if record.in_doubt else words


def outcome(record: Record) -> str:
    """The line for a transaction that a command has worked on."""
    waits = "" if record.is_abandoned and not record.undo_pending else wording.waiting(record)
    return f"{record.id}: {status(record)}" + (f", waits {waits}" if waits else "")


def left_behind(record: Record) -> list[str]:
    """What stands and what may, in a line for each."""
    groups = wording.balance(record).items()
    return [
        f"{wording.STANDING[one]}: {wording.titles(steps)}"
        for one, steps in groups
        if steps and one.may_be_there
    ]


def _summary(record: Record) -> Iterator[tuple[str, object]]:
    yield "id", record.id
    yield "saga", record.saga
    yield "labels", ", ".join(f"{name}={value}" for name, value in record.labels.items())
    yield "status", status(record)
    yield "meaning", wording.headline(record)
    yield "lock", lock_in_words(record.lock, record.lock_state)
    yield "in line", line_in_words(record.blocking)
    yield "waits", wording.waiting(record)
    yield "attention", trouble(record)
    yield "check first", record.held and CHECK_HELD
    yield "unloadable", Lines(record.unloadable or "")
    yield "damage", record.damage
    yield "encrypted", record.unopened != record.unloadable and record.unopened
    yield "trigger", Lines(record.trigger or "")
    for standing, steps in wording.balance(record).items():
        yield _STANDING[standing], wording.titles([step for step in steps if step.effect])
    yield "patches", ", ".join(record.patches)
    yield "began", time_in_words(record.created_at) + (f" by {record.actor}" if record.actor else "")
    yield "changed", time_in_words(record.updated_at)
    yield (
        "expires" if record.status is Status.PAUSED else "due",
        record.due_at and time_in_words(record.due_at),
    )
    yield "owner", record.owner
    yield "trace id", record.trace_id


def _attempts(step: StepRecord) -> str:
    others = (("undo", step.compensation_attempts), ("confirm", step.confirm_attempts))
    return ", ".join([str(step.attempts), *(f"{name} {number}" for name, number in others if number)])


def _event(record: Record, entry: Entry) -> tuple[str, str, str]:
    step = entry.step_index is not None and wording.title(record, entry.step_index, str(entry.step))
    details = {name: value for name, value in _details(entry).items() if name not in EXPLAINED}
    what = entry.kind
    if entry.kind == events.STATUS:
        what = f"status {details.pop('to', '?')}"
    elif entry.kind in (events.STARTED, events.RETURNED, events.FAILED, events.REJECTED, events.WITHDRAWN):
        doing = next((word for direction, word in _DOING.items() if direction == entry.direction), "")
        what = f"{doing}{step} {entry.kind} (attempt {entry.attempt})"
    elif entry.step is not None:
        what = f"{step} {entry.kind}"
    actor = f"by {details.pop('actor')}" if "actor" in details else ""
    text = next((str(details.pop(name)) for name in ("reason", "error", "trigger") if name in details), "")
    details.pop("branch", None)  # The table of steps has it.
    rest = " ".join(f"{name}={value}" for name, value in details.items())
    said = ": ".join(filter(None, [actor, text]))
    return (
        time_in_words(entry.at),
        what,
        Lines("  ".join(filter(None, [said, printable(entry.remark), printable(rest)]))),
    )


def _section(title: str) -> None:
    say()
    say(title, bold=True)


def _step(record: Record, has_branches: bool, step: StepRecord) -> tuple[object, ...]:
    undo = step.compensation or ("-" if step.effect else "(no effect)")
    place = (step.index, step.branch or "-") if has_branches else (step.index,)
    return (
        *place,
        step.name,
        undo,
        wording.state(record, step),
        _attempts(step),
        step.key,
        Lines(step.error or ""),
    )


def _message(message: MessageRecord) -> tuple[object, ...]:
    return message.number, message.name, message.state, time_in_words(message.sent_at), message.key or "-"


def _values(
    record: Record, steps: Sequence[StepRecord | int], messages: Sequence[MessageRecord | int]
) -> Iterator[tuple[str, str, str | None]]:
    yield from ((saga, "state", text) for saga, text in record.state)
    for step in steps:
        if isinstance(step, StepRecord):
            yield f"{step.name}#{step.index}", "arguments", step.arguments
            yield f"{step.name}#{step.index}", "result", step.result
    for message in messages:
        if isinstance(message, MessageRecord):
            yield f"{message.name}#{message.number}", "message", message.value
    yield record.saga, "result", record.result


def _rows(items: Sequence[T | int], row: Callable[[T], Sequence[object]]) -> Iterator[Sequence[object] | str]:
    for item in items:
        yield f"... {item:,} more like these (--all shows them)" if isinstance(item, int) else row(item)


def _show_look_ups(record: Record, whole: bool) -> None:
    found = look_ups(record)
    if found:
        _section(LOOK_UP_FIRST)
    for look_up in found if whole else found[:MOST_LOOK_UPS]:
        say(f"  {look_up.step.title}: {look_up.text}")
        table(look_up.keys, indent="    ")
    if not whole and len(found) > MOST_LOOK_UPS:
        say(f"  ... {len(found) - MOST_LOOK_UPS:,} more (--all shows them)")


def show(record: Record, values: bool, whole: bool, where: Sequence[str]) -> None:
    def fold(items: Sequence[T], likeness: Callable[[T], Hashable]) -> Sequence[T | int]:
        return folding.folded(items, likeness) if record.is_flow and not whole else items

    table(pair for pair in _summary(record) if pair[1])
    if steps := fold(record.steps, folding.step_likeness):
        _section("Steps")
        has_branches = any(step.branch for step in record.steps)
        heading = ("#", *["BRANCH"] * has_branches, "STEP", "UNDO", "STATE", "ATTEMPTS", "KEY", "LAST ERROR")
        table(_rows(steps, partial(_step, record, has_branches)), heading, "  ")
    if messages := fold(record.messages, folding.message_likeness):
        _section("Messages")
        table(_rows(messages, _message), ("#", "MESSAGE", "STATE", "SENT", "KEY"), "  ")
    if values:
        _section("Values")
        table((row for row in _values(record, steps, messages) if row[2] is not None), indent="  ")
    _section("Audit trail")
    table(_rows(fold(record.history, folding.entry_likeness), partial(_event, record)), indent="  ")
    _show_look_ups(record, whole)
    if commands := next_commands(record, where):
        _section("Next")
        for when, command in commands:
            say(f"  # {when}:")
            say(f"  {command}")
