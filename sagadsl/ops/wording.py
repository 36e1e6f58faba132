"""A record in an operator's words. Every display takes them from here, so that all say the same."""

from collections import Counter
from collections.abc import Sequence

from sagadsl.core import attention, events
from sagadsl.core.standing import Answer, Standing
from sagadsl.core.status import FAILED, SUBMITTED, Status
from sagadsl.ops.audit import time_in_words, wait_in_words
from sagadsl.ops.records import Record
from sagadsl.ops.steps import StepRecord

MOST_NAMED = 10
STANDING = {
    Standing.STANDS: "Known to stand",
    Standing.MAY_STAND: "May stand",
    Standing.UNDONE: "Undone",
    Standing.BY_HAND: "Undone by hand",
    Standing.REPEATED: "Answered by a repeat",
    Standing.NO_EFFECT: "Had no effect",
}
OUTCOMES = {
    Answer.NO_EFFECT: "It never took effect",
    Answer.UNDONE: "It is undone by hand",
    Answer.STANDS: "It stands",
}
_HEADLINES = {
    Status.QUEUED: "It is queued for a worker.",
    Status.SUSPENDED: "Its flow is waiting.",
    Status.RUNNING: "It is going forward.",
    Status.PAUSED: "It is paused until the application resumes it.",
    Status.COMPLETING: "It is decided, and is finishing its remaining work.",
    Status.COMPLETED: "It completed.",
    Status.COMPLETION_FAILED: "It failed past its pivot, so it can neither finish nor be undone.",
    Status.COMPENSATING: "It is rolling back.",
    Status.COMPENSATED: "It was rolled back.",
    Status.COMPENSATION_FAILED: "The rollback stopped.",
    Status.RESOLVED: "An operator closed it. Nothing more will run.",
}


def count(number: int, noun: str = "transaction") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, size, least in (("d", 86400, 2), ("h", 3600, 1.5), ("min", 60, 1.5), ("s", 1, 5)):
        if seconds >= size * least:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds, 0) * 1000:.0f} ms"


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + ", ..." * (len(names) > MOST_NAMED)


def titles(steps: Sequence[StepRecord]) -> str:
    """Many calls of one step are counted, rather than listed."""
    calls = Counter(step.name for step in steps)
    names = (
        step.title if calls[step.name] <= MOST_NAMED else f"{step.name} ({calls[step.name]:,} calls)"
        for step in steps
    )
    return ", ".join(dict.fromkeys(names))


def title(record: Record, index: int, name: str) -> str:
    """What a call is called. A damaged record has no steps to look it up in, so then it is `name`."""
    return record.steps[index].title if index < len(record.steps) else name


def state(record: Record, step: StepRecord) -> str:
    """A step's state. Unlike `step.state`, this allows for an owner whose death recovery has not seen."""
    if step.state == "running" and record.is_abandoned:
        return "unknown" if step.effect else "interrupted"
    return step.state


def doubts(record: Record) -> str:
    return first_few([title(record, index, name) for index, name in record.doubts.items()])


def function(step: StepRecord, direction: str | None) -> str:
    """The name of the code that runs for a step in a direction."""
    names: dict[str | None, str | None] = {events.COMPENSATE: step.compensation, events.CONFIRM: step.confirm}
    return names.get(direction) or step.name


def failed_function(record: Record) -> str | None:
    """The code that gave up, or that is still being tried, with its step's number if that has one."""
    if (step := record.failed_step or record.retried_step) is None:
        return None
    number = step.title.removeprefix(step.name)
    return function(step, record.failed_direction or record.retried_direction) + number


def balance(record: Record) -> dict[Standing, list[StepRecord]]:
    """The steps by what is left of their effects."""
    return {standing: [step for step in record.steps if step.standing is standing] for standing in STANDING}


def waiting(record: Record) -> str:
    """What it waits for and until when, to go after "waits"."""
    due = time_in_words(record.due_at) if record.due_at else ""
    if record.undo_pending:
        return "for recovery to undo it" if record.is_abandoned else "for its owner to stop and undo it"
    if blocker := record.blocked_by:
        return f"for the lock {blocker.key!r}, behind {blocker.id!r}"
    if record.status is Status.QUEUED and due:
        return f"for a worker, due {due}"
    if record.status is Status.PAUSED:
        name = f" at {record.pause!r}" if record.pause else ""
        return f"to be resumed{name}" + (f" until {due}" if due else "")
    if record.is_abandoned and not record.held and not record.unloadable:
        return "for recovery" + (f", due {due}" if due else "")
    if (message := record.awaited_message) and not record.owner:
        return f"for a worker to give it the message {message.name!r}, which has come"
    return wait_in_words(wait.names, wait.until) if (wait := record.wait) else ""


def headline(record: Record) -> str:
    """One sentence on where the transaction is."""
    failed = record.failed_step
    if record.damage:
        return "Its record is damaged."
    if record.held:
        return "It is held, so recovery leaves it alone."
    if failed and record.status in FAILED:
        spent = {events.COMPENSATE: failed.compensation_attempts, events.CONFIRM: failed.confirm_attempts}
        attempts = count(spent.get(record.failed_direction or events.FORWARD, failed.attempts), "attempt")
        is_undoing = record.status is Status.COMPENSATION_FAILED
        stopped = "The rollback stopped" if is_undoing else "It cannot finish"
        return f"{stopped}: {failed_function(record)} gave up after {attempts}."
    if record.status is Status.COMPENSATED and balance(record)[Standing.STANDS]:
        return "It was rolled back, but not every step was undone."
    if record.status is Status.COMPENSATED and balance(record)[Standing.MAY_STAND]:
        return f"It was rolled back, but {tally(record)}."
    if record.unloadable:
        return "It is waiting for a process that can load it."
    if record.is_abandoned:
        is_undoing = record.status is Status.COMPENSATING or record.undo_pending
        return f"It is waiting for recovery to {'roll it back' if is_undoing else 'take it over'}."
    if record.undo_pending:
        return "Its undo has been asked for, and begins once the step in flight has ended."
    if record.blocked_by:
        return "It is waiting for a lock."
    if record.status in SUBMITTED and attention.OVERDUE in record.attention:
        return "It is due, and no worker has taken it."
    if record.status is Status.RUNNING and record.wait:
        return "Its flow is waiting, in the process that called it."
    return _HEADLINES[record.status]


def tally(record: Record) -> str:
    """How many steps stand, and how many may."""
    groups = balance(record)
    known, unsure = len(groups[Standing.STANDS]), len(groups[Standing.MAY_STAND])
    parts = [f"{count(known, 'step')} {'stands' if known == 1 else 'stand'}"] if known else []
    parts += [f"{unsure:,} may" if known else f"{count(unsure, 'step')} may stand"] if unsure else []
    return ", ".join(parts) or "nothing stands"


def gist(record: Record) -> tuple[str, str]:
    """Two short lines for a list: what has happened, and why."""
    if record.held:
        return "Held until an operator releases it", record.held
    if record.unloadable:
        return "No process can load it", record.unloadable
    if record.status in FAILED:
        if failed := record.failed_step:
            return f"{failed_function(record)} gave up · {tally(record)}", failed.error or ""
        if record.damage:
            return "Damaged record", record.damage
        return "Failed past its pivot", record.trigger or ""
    if record.undo_pending:
        return (
            "Undo asked for",
            "Waiting for recovery" if record.is_abandoned else "Its owner has yet to stop",
        )
    if record.in_doubt:
        is_sure = record.steps and all(record.steps[n].standing is Standing.STANDS for n in record.doubts)
        return f"{doubts(record)} {'was not undone' if is_sure else 'may stand'}", record.trigger or ""
    if record.unreceived:
        names = first_few(list(record.unreceived.values()))
        return f"{count(len(record.unreceived), 'message')} never received", names
    if record.is_abandoned:
        return "Waiting for recovery", record.trigger or ""
    if record.status is Status.COMPENSATING:
        return "Rolling back", record.trigger or ""
    if record.status is Status.COMPENSATED:
        is_whole = not any(step.stands for step in record.steps)
        return "Rolled back" if is_whole else f"Rolled back · {tally(record)}", record.trigger or ""
    if record.status is Status.COMPLETED:
        return f"Took {duration((record.updated_at - record.created_at).total_seconds())}", ""
    if blocker := record.blocked_by:
        return "Waiting for a lock", f"{blocker.key}, behind {blocker.id}"
    if attention.OVERDUE in record.attention:
        return "No worker has taken it" if record.status in SUBMITTED else "It should have ended by now", ""
    if record.status is Status.QUEUED:
        return "Waiting for a worker", f"Due {time_in_words(record.due_at)}" if record.due_at else ""
    if wait := record.wait:
        return "Waiting for a message" if wait.names else "Sleeping", waiting(record)
    if record.status is Status.PAUSED:
        return "Waiting to be resumed", waiting(record).removeprefix("to be resumed").strip()
    return "Closed by an operator" if record.status is Status.RESOLVED else "In progress", ""
