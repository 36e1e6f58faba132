"""Records in an operator's words.

A tone is a colour with one meaning everywhere: good (stands as intended), undone, busy, doubt, bad
(stopped, and needs a person) and quiet.
"""

from typing import NamedTuple

from sagadsl.core import events
from sagadsl.core.standing import Standing
from sagadsl.core.status import FAILED, SUBMITTED, Status
from sagadsl.ops import Entry, MessageRecord, Record, StepRecord
from sagadsl.ops.flows import MessageState
from sagadsl.ops.locks import lock_in_words
from sagadsl.ops.trail import wait_in_words


class Label(NamedTuple):
    text: str
    tone: str


STATUS_TONES = {  # in the order of the navigation
    Status.COMPENSATION_FAILED: "bad",
    Status.COMPLETION_FAILED: "bad",
    Status.RUNNING: "busy",
    Status.COMPLETING: "busy",
    Status.COMPENSATING: "busy",
    Status.QUEUED: "quiet",
    Status.SUSPENDED: "quiet",
    Status.PAUSED: "quiet",
    Status.COMPLETED: "good",
    Status.COMPENSATED: "undone",
    Status.RESOLVED: "quiet",
}
CAUSES = {  # "failed" is left out, since the status says it
    "in_doubt": "In doubt",
    "late_outcome": "Late outcome",
    "unreceived": "Unreceived message",
    "unloadable": "Not loadable",
    "overdue": "Overdue",
    "held": "Held",
}
_STATES = {
    "running": Label("Running", "busy"),
    "unknown": Label("Outcome unknown", "doubt"),
    "in_doubt": Label("In doubt", "doubt"),
    "done": Label("Done", "good"),
    "confirmed": Label("Confirmed", "good"),
    "compensated": Label("Undone", "undone"),
    "not_undone": Label("No compensation", "doubt"),
    "skipped": Label("Dealt with by hand", "quiet"),
    "repeated": Label("Answered by a repeat", "quiet"),
    "failed": Label("Failed", "bad"),
    "compensation_failed": Label("Undo failed", "bad"),
    "confirm_failed": Label("Confirm failed", "bad"),
}
_MESSAGE_STATES = {
    MessageState.PENDING: Label("Not yet received", "quiet"),
    MessageState.RECEIVED: Label("Received", "good"),
    MessageState.UNRECEIVED: Label("Never received", "doubt"),
    MessageState.CLOSED: Label("Dealt with by hand", "quiet"),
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
_EVENTS = {
    events.BEGAN: Label("Transaction began", "quiet"),
    events.CLAIMED: Label("Taken up", "quiet"),
    events.RELEASED: Label("Left for recovery", "quiet"),
    events.STARTED: Label("started", "quiet"),
    events.RETURNED: Label("returned", "good"),
    events.REJECTED: Label("was rejected", "quiet"),
    events.FAILED: Label("failed", "bad"),
    events.WITHDRAWN: Label("was not called", "quiet"),
    events.GAVE_UP: Label("gave up", "bad"),
    events.NOT_UNDONE: Label("has no compensation, and stands", "doubt"),
    events.IN_DOUBT: Label("is in doubt", "doubt"),
    events.DOUBT_CLOSED: Label("is no longer in doubt", "quiet"),
    events.RESULT_LOST: Label("lost its result", "doubt"),
    events.LATE_OUTCOME: Label("ended after the takeover", "doubt"),
    events.WAITING: Label("Began to wait", "quiet"),
    events.WOKE: Label("The wait ended", "quiet"),
    events.PATCHED: Label("Took a patch", "quiet"),
    events.BRANCH_FAILED: Label("A branch failed", "bad"),
}
DEEDS = {
    events.RETRIED: "retried",
    events.SKIPPED: "skipped",
    events.RESOLVED: "resolved",
    events.UNDO_REQUESTED: "asked to undo",
    events.DOUBT_CLOSED: "closed the doubt about",
    events.HOLD_LIFTED: "released",
    events.MESSAGE_CLOSED: "closed",
}
BY_RECOVERY = "A worker or `sagadsl recover` carries it out."
BY_OWNER = "The process that runs it rolls it back, or a worker if that process has died."


def _plain(name: str) -> str:
    return name.replace("_", " ").capitalize()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, size, least in (("d", 86400, 2), ("h", 3600, 1.5), ("min", 60, 1.5), ("s", 1, 5)):
        if seconds >= size * least:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds, 0) * 1000:.0f} ms"


def status(value: Status) -> Label:
    return Label(_plain(value), STATUS_TONES[value])


def state(step: StepRecord) -> Label:
    return _STATES.get(step.state) or Label(_plain(step.state), "quiet")


def message_state(message: MessageRecord) -> Label:
    return _MESSAGE_STATES[message.state]


def waiting(record: Record) -> str:
    """What its flow waits for and until when, to go after "waits"."""
    return wait_in_words(wait.names, wait.until) if (wait := record.wait) else ""


def lock(record: Record) -> str:
    return lock_in_words(record.lock, record.lock_state)


def function(step: StepRecord, direction: str | None) -> str:
    """The name of the code that runs for a step in a direction."""
    names: dict[str | None, str | None] = {events.COMPENSATE: step.compensation, events.CONFIRM: step.confirm}
    return names.get(direction) or step.name


def subject(record: Record, entry: Entry) -> str | None:
    """The function or the message that an entry is about. A damaged record has no steps to look it up in."""
    if entry.kind == events.MESSAGE_CLOSED:
        return entry.remark
    if entry.step_index is None or entry.step_index >= len(record.steps):
        return entry.step
    return function(record.steps[entry.step_index], entry.direction)


def failed_function(record: Record) -> str | None:
    """The code that gave up, or that is still being tried."""
    step = record.failed_step or record.retried_step
    return function(step, record.failed_direction or record.retried_direction) if step else None


def headline(record: Record) -> str:
    failed = record.failed_step
    if record.damage:
        return "Its record is damaged."
    if record.held:
        return "It is held, so recovery leaves it alone."
    if failed and record.status in FAILED:
        by_direction = {
            events.COMPENSATE: failed.compensation_attempts,
            events.CONFIRM: failed.confirm_attempts,
        }
        attempts = count(
            by_direction.get(record.failed_direction or events.FORWARD, failed.attempts), "attempt"
        )
        stopped = (
            "The rollback stopped" if record.status is Status.COMPENSATION_FAILED else "It cannot finish"
        )
        return f"{stopped}: {failed_function(record)} gave up after {attempts}."
    if record.status is Status.COMPENSATED and (record.in_doubt or record.not_undone):
        return "It was rolled back, but not every step was undone."
    if record.unloadable:
        return "It is waiting for a process that can load it."
    if record.undo_pending:
        return "Its undo has been asked for, and begins once the step in flight has ended."
    if record.blocked_by:
        return "It is waiting for a lock."
    if record.status in SUBMITTED and "overdue" in record.attention:
        return "It is due, and no worker has taken it."
    if record.status is Status.RUNNING and record.owner and record.wait and not record.attention:
        return "Its flow is waiting, in the process that called it."
    # One that is running is overdue only if its owner has died.
    abandoned = record.owner is None or (record.status is Status.RUNNING and "overdue" in record.attention)
    if abandoned and record.status in (Status.RUNNING, Status.COMPLETING, Status.COMPENSATING):
        work = "roll it back" if record.status is Status.COMPENSATING else "take it over"
        return f"It is waiting for recovery to {work}."
    return _HEADLINES[record.status]


def gist(record: Record) -> tuple[str, str]:
    """Two short lines for a list. A plain transaction's history is not read for them."""
    if record.held:
        return "Held until an operator releases it", record.held
    if record.unloadable:
        return "No process can load it", record.unloadable
    if record.status in FAILED:
        if failed := record.failed_step:
            standing = sum(step.stands for step in record.steps)
            verb = "may stand" if record.in_doubt else "stands" if standing == 1 else "stand"
            return f"{failed_function(record)} gave up · {count(standing, 'step')} {verb}", failed.error or ""
        return (
            ("Damaged record", record.damage)
            if record.damage
            else ("Failed past its pivot", record.trigger or "")
        )
    if record.undo_pending:
        return "Undo asked for", "Its owner has yet to stop"
    if record.in_doubt:
        return f"{', '.join(record.in_doubt[:5])} may have taken effect", record.trigger or ""
    if record.unreceived:
        names = ", ".join(list(record.unreceived.values())[:5])
        return f"{count(len(record.unreceived), 'message')} never received", names
    if record.status in (Status.COMPENSATING, Status.COMPENSATED):
        is_left = record.status is Status.COMPENSATING and record.owner is None
        doing = "Rolling back" if record.status is Status.COMPENSATING else "Rolled back"
        return "Waiting for recovery" if is_left else doing, record.trigger or ""
    if record.status is Status.COMPLETED:
        return f"Took {duration((record.updated_at - record.created_at).total_seconds())}", ""
    if blocker := record.blocked_by:
        return "Waiting for a lock", f"{blocker.key}, behind {blocker.id}"
    if "overdue" in record.attention:
        return "No worker has taken it" if record.status in SUBMITTED else "It should have ended by now", ""
    if record.status is Status.QUEUED:
        return "Waiting for a worker", f"Due {record.due_at:%Y-%m-%d %H:%M:%S}Z" if record.due_at else ""
    if (wait := record.wait) and (record.owner or record.status is Status.SUSPENDED):
        return "Waiting for a message" if wait.names else "Sleeping", waiting(record)
    quiet = {Status.PAUSED: "Waiting to be resumed", Status.RESOLVED: "Closed by an operator"}
    return quiet.get(record.status, "In progress" if record.owner else "Waiting for recovery"), ""


def balance(record: Record) -> dict[Label, list[StepRecord]]:
    """The steps by what became of their effects. The first two groups are shown even when empty."""
    tones = {Status.COMPENSATION_FAILED: "bad", Status.COMPENSATING: "busy"}
    tones |= dict.fromkeys((Status.COMPENSATED, Status.RESOLVED), "doubt")
    title = "Left standing" if record.status is Status.RESOLVED else "Still stands"
    stands, undone = Label(title, tones.get(record.status, "good")), Label("Undone", "undone")
    groups: dict[Label, list[StepRecord]] = {stands: [], undone: []}
    label_of = {
        Standing.STANDS: stands,
        Standing.MAY_STAND: Label("May stand", "doubt"),
        Standing.UNDONE: undone,
        Standing.BY_HAND: Label("Dealt with by hand", "quiet"),
        Standing.REPEATED: _STATES["repeated"],
        Standing.NO_EFFECT: Label("Had no effect", "quiet"),
    }
    for step in record.steps:
        groups.setdefault(label_of[step.standing], []).append(step)
    return groups


def event(entry: Entry) -> Label:
    """What an entry of the audit trail says, after the name of its step if it has one."""
    if entry.kind == events.STATUS and entry.details.get("to") in list(Status):
        to = status(Status(entry.details["to"]))
        return Label(f"Status: {to.text.lower()}", to.tone)
    if entry.kind == events.RETURNED and entry.direction == events.COMPENSATE:
        return Label("returned", "undone")
    return _EVENTS.get(entry.kind) or Label(_plain(entry.kind), "quiet")


def is_deed(entry: Entry) -> bool:
    """Whether an operator did it."""
    return entry.kind in DEEDS and entry.actor is not None
