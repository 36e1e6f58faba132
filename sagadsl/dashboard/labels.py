"""The short labels and the colours of a page. Its sentences come from `ops.wording` and `ops.advice`.

A tone is a colour with one meaning everywhere: good (stands as intended), undone, busy, doubt, bad
(stopped, and needs a person) and quiet.
"""

from typing import NamedTuple

from sagadsl.core import events
from sagadsl.core.standing import Standing
from sagadsl.core.status import Status
from sagadsl.ops import Entry, MessageRecord, Record, StepRecord, wording
from sagadsl.ops.flows import MessageState
from sagadsl.ops.locks import lock_in_words
from sagadsl.ops.timeline import Ending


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
    "skipped": Label("Skipped", "quiet"),
    "confirm_skipped": Label("Confirm skipped", "quiet"),
    "resolved": Label("Doubt closed", "quiet"),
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
ENDING_TONES = dict.fromkeys(Ending, "quiet") | {
    Ending.DONE: "good",
    Ending.CONFIRMED: "good",
    Ending.UNDONE: "undone",
    Ending.FAILED: "bad",
    Ending.RUNNING: "busy",
    Ending.CUT_OFF: "doubt",
}
# A step that stands is shown as good, except in these statuses, where the transaction is not to keep it.
_TONES_OF_WHAT_STANDS = {
    Status.COMPENSATION_FAILED: "bad",
    Status.COMPENSATING: "busy",
    Status.COMPENSATED: "bad",
    Status.RESOLVED: "quiet",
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
    events.NOT_UNDONE: Label("has no compensation", "doubt"),
    events.IN_DOUBT: Label("is in doubt", "doubt"),
    events.DOUBT_CLOSED: Label("is no longer in doubt", "quiet"),
    events.REVISED: Label("was changed by a deploy", "quiet"),
    events.RESULT_LOST: Label("lost its result", "doubt"),
    events.LATE_OUTCOME: Label("ended after the takeover", "doubt"),
    events.WAITING: Label("Began to wait", "quiet"),
    events.WOKE: Label("The wait ended", "quiet"),
    events.MESSAGE_UNUSED: Label("No step got the message", "doubt"),
    events.PATCHED: Label("Took a patch", "quiet"),
    events.BRANCH_FAILED: Label("A branch failed", "bad"),
}
BY_RECOVERY = "A worker or `sagadsl recover` carries it out."
BY_OWNER = "The process that runs it rolls it back, or a worker if that process has died."


def _plain(name: str) -> str:
    return name.replace("_", " ").capitalize()


def status(value: Status) -> Label:
    return Label(_plain(value), STATUS_TONES[value])


def state(record: Record, step: StepRecord) -> Label:
    word = wording.state(record, step)
    return _STATES.get(word) or Label(_plain(word), "quiet")


def message_state(message: MessageRecord) -> Label:
    return _MESSAGE_STATES[message.state]


def lock(record: Record) -> str:
    return lock_in_words(record.lock, record.lock_state)


def who_acts(record: Record) -> str:
    return BY_OWNER if record.status is Status.RUNNING and not record.is_abandoned else BY_RECOVERY


def balance(record: Record) -> list[tuple[Label, list[StepRecord]]]:
    """The steps by what became of their effects.

    An empty group is shown as "Nothing" only if no step may stand, since otherwise that is not known.
    """
    tones = {
        Standing.STANDS: _TONES_OF_WHAT_STANDS.get(record.status, "good"),
        Standing.MAY_STAND: "doubt",
        Standing.UNDONE: "undone",
    }
    groups = {kind: [s for s in steps if s.effect] for kind, steps in wording.balance(record).items()}
    always = () if groups[Standing.MAY_STAND] else (Standing.STANDS, Standing.UNDONE)
    return [
        (Label(wording.STANDING[standing], tones.get(standing, "quiet")), steps)
        for standing, steps in groups.items()
        if steps or standing in always
    ]


def event(entry: Entry) -> Label:
    """What an entry of the audit trail says, after the name of its step if it has one."""
    if entry.kind == events.STATUS and entry.details.get("to") in list(Status):
        to = status(Status(entry.details["to"]))
        return Label(f"Status: {to.text.lower()}", to.tone)
    if entry.kind == events.RETURNED and entry.direction == events.COMPENSATE:
        return Label("returned", "undone")
    return _EVENTS.get(entry.kind) or Label(_plain(entry.kind), "quiet")
