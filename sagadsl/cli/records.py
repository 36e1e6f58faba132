"""A record as text and as JSON. Stored values appear only when they are asked for."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

from sagadsl.cli.output import moment, quote, say, table
from sagadsl.core import events
from sagadsl.core.status import ACTIVE, SUBMITTED, Status
from sagadsl.ops import Entry, MessageRecord, Record, StepRecord, folding
from sagadsl.ops.locks import lock_in_words
from sagadsl.ops.trail import EXPLAINED, wait_in_words

T = TypeVar("T")
_FIELDS = (
    *("id", "saga", "status", "in_doubt", "not_undone", "attention", "trigger", "actor", "trace_id", "owner"),
    *("created_at", "updated_at", "due_at", "held", "unloadable", "damage", "revision", "actions"),
    *("is_flow", "patches", "labels", "lock", "lock_state", "undo_pending"),
)
_VALUES = ("arguments", "result", "value")
# What the history keeps for recovery's sake, or says again in another place.
_UNSHOWN = (
    *("mark", "name", "code", "slot", "policy", "trace", "run", "compensation", "confirm", "pivot"),
    *("flow", "submitted", "reads_only", "messages_seen", "labels", "lock"),
)
_NAMED_BY_THE_USER = (events.WOKE, events.MESSAGE_CLOSED, events.PATCHED)
_DOING = {events.COMPENSATE: "undo ", events.CONFIRM: "confirm "}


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
        "wait": record.wait and vars(record.wait),
        "messages": [_fields(message, values) for message in record.messages],
        "steps": [_fields(step, values) for step in record.steps],
        "history": [
            _fields(entry, values)
            | {"details": _details(entry), "actor": entry.actor, "reason": entry.reason}
            for entry in record.history
        ],
    }
    if values:
        found["state"] = [{"saga": saga, "attributes": _parsed(text)} for saga, text in record.state]
        found["result"] = _parsed(record.result)
    return found


def _first_few(names: list[str]) -> str:
    return ", ".join(names[:10]) + ", ..." * (len(names) > 10)


def trouble(record: Record) -> str:
    """Why it needs attention, in a few words."""
    words = []
    if "failed" in record.attention:
        step = record.failed_step
        words.append(f"failed at {step.name}" if step else "failed")
    if record.in_doubt:
        words.append(f"in doubt: {_first_few(record.in_doubt)}")
    if record.unreceived:
        names = [f"{name}#{number}" for number, name in record.unreceived.items()]
        words.append(f"unreceived: {_first_few(names)}")
    words += [cause for cause in record.attention if cause in ("late_outcome", "unloadable", "overdue")]
    if record.held:
        words.append(f"held ({record.held})")
    return "; ".join(words)


def waiting(record: Record) -> str:
    """What it waits for and until when, to go after "waits"."""
    if record.undo_pending:
        return "for its owner to stop and undo it" if record.owner else "for recovery to undo it"
    if blocker := record.blocked_by:
        return f"for the lock {blocker.key!r}, behind {blocker.id!r}"
    if record.status is Status.QUEUED and record.due_at:
        return f"for a worker, due {moment(record.due_at)}"
    return wait_in_words(wait.names, wait.until) if (wait := record.wait) else ""


def status(record: Record) -> str:
    return f"{record.status} (in doubt: {', '.join(record.in_doubt)})" if record.in_doubt else record.status


def outcome(record: Record) -> str:
    """The line for a transaction that a command has worked on."""
    waits = waiting(record)
    return f"{record.id}: {status(record)}" + (f", waits {waits}" if waits else "")


def _lacks_a_worker(record: Record) -> bool:
    if record.status in SUBMITTED:
        return "overdue" in record.attention and not record.blocked_by
    return record.status in ACTIVE and (not record.owner or bool(record.attention))


def next_commands(record: Record, where: Sequence[str]) -> list[tuple[str, str]]:
    """When to run what. `where` are the options that lead to the same store."""

    def about(id: str, verb: str, *options: str) -> str:
        words = (*options, *where, "--", id) if id.startswith("-") else (id, *options, *where)
        return " ".join(["sagadsl", verb, *map(quote, words)])

    def command(verb: str, *options: str) -> str:
        return about(record.id, verb, *options, "--reason", "WHY")

    def suggestions() -> Iterator[tuple[str, str]]:
        actions, failed = record.actions, record.failed_step or record.retried_step
        if record.blocked_by:
            yield "To see what is in its way", about(record.blocked_by.id, "show")
        if "release" in actions:
            yield (
                "If the providers show that it got no further than this (look up each KEY)",
                command("release"),
            )
        elif record.unloadable or _lacks_a_worker(record):
            app = () if "--app" in where else ("--app", "MODULE")
            when = "Once the code can be loaded" if record.unloadable else "Unless a worker is running"
            yield when, " ".join(map(quote, ["sagadsl", "recover", *app, *where]))
        if "retry" in actions:
            yield "Once the cause is fixed", command("retry")
        if "skip" in actions and failed:
            step = record.name_for(failed.index, failed.name)
            yield f"If you have dealt with {failed.name} by hand", command("skip", "--step", step)
        elif "skip" in actions:
            yield "If you have finished its work by hand", command("skip")
        for index, name in list(record.doubts.items())[:10]:
            step = record.name_for(index, name)
            yield f"Once you have checked {name}, and put it right", command("resolve", "--step", step)
        for message in record.closable_messages[:10]:
            when = f"Once you have dealt with the message {message.name}, such as by a refund"
            yield when, command("resolve", "--message", str(message.number))
        if record.closable:
            when = "If you have settled all that stands by hand"
            when += ", or it has finished in the original" if record.held else ""
            yield when, command("resolve", "--force")
        if "undo" in actions:
            yield "If it must be taken back", command("undo")

    return list(suggestions())


def _standing(record: Record) -> str:
    names = [step.name for step in record.steps if step.stands]
    if record.is_flow:
        names = [
            name if calls == 1 else f"{name} ({calls:,} calls)" for name, calls in Counter(names).items()
        ]
    return ", ".join(names)


def _summary(record: Record) -> Iterator[tuple[str, object]]:
    yield "id", record.id
    yield "saga", record.saga
    yield "labels", ", ".join(f"{name}={value}" for name, value in record.labels.items())
    yield "status", status(record)
    yield "lock", lock_in_words(record.lock, record.lock_state)
    yield "waits", waiting(record)
    yield "attention", trouble(record)
    yield "unloadable", record.unloadable
    yield "damage", record.damage
    yield "trigger", record.trigger
    yield "stands", _standing(record)
    yield "patches", ", ".join(record.patches)
    yield "began", moment(record.created_at) + (f" by {record.actor}" if record.actor else "")
    yield "changed", moment(record.updated_at)
    yield "expires" if record.status is Status.PAUSED else "due", record.due_at and moment(record.due_at)
    yield "owner", record.owner
    yield "trace id", record.trace_id


def _attempts(step: StepRecord) -> str:
    others = (("undo", step.compensation_attempts), ("confirm", step.confirm_attempts))
    return ", ".join([str(step.attempts), *(f"{name} {number}" for name, number in others if number)])


def _event(entry: Entry) -> tuple[str, str, str]:
    details = {name: value for name, value in _details(entry).items() if name not in EXPLAINED}
    what = entry.kind
    if entry.kind == events.STATUS:
        what = f"status {details.pop('to', '?')}"
    elif entry.kind in (events.STARTED, events.RETURNED, events.FAILED, events.REJECTED, events.WITHDRAWN):
        doing = next((word for direction, word in _DOING.items() if direction == entry.direction), "")
        what = f"{doing}{entry.step} {entry.kind} (attempt {entry.attempt})"
    elif entry.step is not None:
        what = f"{entry.step} {entry.kind}"
    actor = f"by {details.pop('actor')}" if "actor" in details else ""
    text = next((str(details.pop(name)) for name in ("reason", "error", "trigger") if name in details), "")
    rest = " ".join(f"{name}={value}" for name, value in details.items())
    said = ": ".join(filter(None, [actor, text]))
    return moment(entry.at), what, "  ".join(filter(None, [said, entry.remark, rest]))


def _section(title: str) -> None:
    say()
    say(title, bold=True)


def _step(step: StepRecord) -> tuple[object, ...]:
    undo = step.compensation or ("-" if step.effect else "(no effect)")
    return step.index, step.name, undo, step.state, _attempts(step), step.key, step.error or ""


def _message(message: MessageRecord) -> tuple[object, ...]:
    return message.number, message.name, message.state, moment(message.sent_at), message.key or "-"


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


def show(record: Record, values: bool, whole: bool, where: Sequence[str]) -> None:
    def fold(items: Sequence[T], likeness: Callable[[T], Hashable]) -> Sequence[T | int]:
        return folding.folded(items, likeness) if record.is_flow and not whole else items

    table(pair for pair in _summary(record) if pair[1])
    if steps := fold(record.steps, folding.step_likeness):
        _section("Steps")
        table(_rows(steps, _step), ("#", "STEP", "UNDO", "STATE", "ATTEMPTS", "KEY", "LAST ERROR"), "  ")
    if messages := fold(record.messages, folding.message_likeness):
        _section("Messages")
        table(_rows(messages, _message), ("#", "MESSAGE", "STATE", "SENT", "KEY"), "  ")
    if values:
        _section("Values")
        table((row for row in _values(record, steps, messages) if row[2] is not None), indent="  ")
    _section("Audit trail")
    table(_rows(fold(record.history, folding.entry_likeness), _event), indent="  ")
    if commands := next_commands(record, where):
        _section("Next")
        for when, command in commands:
            say(f"  # {when}:")
            say(f"  {command}")
