"""A transaction's history as rows: the attempts of one function, or a turning point between them.

The dashboard draws these as bars, and `sagadsl diagram` as a chart. A position is an index into
`record.history`.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import StrEnum

from sagadsl.core import events
from sagadsl.core.status import Status
from sagadsl.core.trail import MAIN
from sagadsl.ops import wording
from sagadsl.ops.audit import Entry
from sagadsl.ops.flows import Wait
from sagadsl.ops.records import Record
from sagadsl.ops.steps import StepRecord


class Ending(StrEnum):
    """How an attempt ended. What is left of its effect is the step's `standing`."""

    DONE = "Done"
    UNDONE = "Undone"
    CONFIRMED = "Confirmed"
    REJECTED = "Rejected"
    FAILED = "Failed"
    NOT_CALLED = "Not called"
    RUNNING = "Running"
    CUT_OFF = "No outcome"
    INTERRUPTED = "Interrupted"  # for a step with no effect, which leaves nothing to doubt
    NOT_ATTEMPTED = "Not attempted"


_ENDINGS = {
    events.REJECTED: Ending.REJECTED,
    events.FAILED: Ending.FAILED,
    events.WITHDRAWN: Ending.NOT_CALLED,
}
_RETURNS: dict[str | None, Ending] = {
    events.FORWARD: Ending.DONE,
    events.COMPENSATE: Ending.UNDONE,
    events.CONFIRM: Ending.CONFIRMED,
}
_TURNING_POINTS = {
    Status.COMPENSATING: "Rollback began",
    Status.COMPLETING: "Decided to complete",
    Status.PAUSED: "Paused",
    Status.QUEUED: "Submitted",
}
DEEDS = {
    events.RETRIED: "retried",
    events.SKIPPED: "skipped",
    events.RESOLVED: "resolved",
    events.UNDO_REQUESTED: "asked to undo",
    events.DOUBT_CLOSED: "closed the doubt about",
    events.HOLD_LIFTED: "released",
    events.MESSAGE_CLOSED: "closed",
    events.SEND_REQUESTED: "sent",
    events.FORGOTTEN: "erased the values of",
}


@dataclass
class Attempt:
    number: int | None
    first: int
    ending: Ending
    last: int | None = None  # None if no ending was recorded
    cut_off_after: int | None = None  # the last position at which its process had the transaction
    seconds: float | None = None
    error: str | None = None


@dataclass
class Row:
    """A row with no step is a turning point."""

    name: str
    first: int
    step: StepRecord | None = None
    direction: str | None = None
    branch: str = MAIN  # as `core.trail` names it
    attempts: list[Attempt] = field(default_factory=list)
    by_operator: bool = False

    @property
    def ending(self) -> Ending:
        return self.attempts[-1].ending if self.attempts else Ending.NOT_ATTEMPTED


def likeness(row: Row) -> Hashable:
    """For `folding.folded`."""
    standing = row.step and row.step.standing
    return None if row.by_operator else (row.name, row.direction, row.ending, standing)


def is_deed(entry: Entry) -> bool:
    """Whether an operator did it."""
    return entry.kind in DEEDS and entry.actor is not None


def call_number(step: StepRecord) -> str:
    """What goes after the name of a step or of its handlers, if the transaction has called it repeatedly."""
    return step.title.removeprefix(step.name)


def subject(record: Record, entry: Entry) -> str | None:
    """The function or the message that an entry is about. A damaged record has no steps to look it up in."""
    if entry.kind in (events.MESSAGE_CLOSED, events.SEND_REQUESTED):
        return entry.remark
    if entry.step_index is None or entry.step_index >= len(record.steps):
        return entry.step
    step = record.steps[entry.step_index]
    return wording.function(step, entry.direction) + call_number(step)


def _turning_point(record: Record, entry: Entry, previous: Entry | None) -> str | None:
    if is_deed(entry):
        return f"{entry.actor} {DEEDS[entry.kind]} {subject(record, entry) or 'it'}"
    if entry.took_over:
        return "Another process took over"
    if entry.kind == events.LATE_OUTCOME:
        return f"{subject(record, entry)} ended late"
    if entry.kind == events.WAITING:
        names = Wait.of(entry.details).names
        return f"Waited for {' or '.join(names)}" if names else "Slept"
    if entry.kind == events.WOKE and "message" in entry.details:
        return f"Received {entry.details.get('name')}"
    if entry.kind == events.STATUS and not (previous and is_deed(previous)):
        to = str(entry.details.get("to"))
        if to == Status.RUNNING and not record.is_flow:  # A flow's waits have rows of their own.
            was_queued = any(earlier.details.get("to") == Status.QUEUED for earlier in record.history)
            return "Taken by a worker" if was_queued else "Resumed"
        return next((text for status, text in _TURNING_POINTS.items() if status == to), None)
    return None


def rows(record: Record) -> list[Row]:
    if record.damage:
        return []
    found: list[Row] = []
    latest: dict[tuple[int, str | None], Row] = {}
    branches: dict[int, str] = {}
    unanswered: list[Attempt] = []  # since the present owner took over
    last_turning_point, awaits_message = -1, False
    for position, entry in enumerate(record.history):
        name = _turning_point(record, entry, record.history[position - 1] if position else None)
        if entry.kind == events.WAITING:
            awaits_message = bool(entry.details.get("names"))
        elif entry.kind == events.WOKE and awaits_message:
            name = name or "No message came in time"
        if name:
            found.append(Row(name, position, by_operator=is_deed(entry)))
            last_turning_point = position
        if entry.kind in (events.CLAIMED, events.RELEASED):
            for attempt in unanswered:
                attempt.cut_off_after = position - 1
            unanswered.clear()
        if entry.step_index is None:
            continue
        step, series = record.steps[entry.step_index], (entry.step_index, entry.direction)
        branch = branches.setdefault(step.index, entry.details.get("branch", MAIN))
        if entry.kind == events.STARTED:
            # Attempts after a turning point start a new row, so that the rows read in order.
            if series not in latest or latest[series].first < last_turning_point:
                where = branch if entry.direction == events.FORWARD else MAIN
                function = wording.function(step, entry.direction)
                latest[series] = Row(function, position, step, entry.direction, where)
                found.append(latest[series])
            attempt = Attempt(entry.attempt, position, Ending.CUT_OFF if step.effect else Ending.INTERRUPTED)
            latest[series].attempts.append(attempt)
            unanswered.append(attempt)
        elif series in latest and entry.kind in events.ATTEMPT_ENDINGS:
            attempt = latest[series].attempts[-1]
            attempt.ending = _ENDINGS.get(entry.kind) or _RETURNS[entry.direction]
            attempt.last, attempt.error = position, entry.details.get("error")
            attempt.seconds = (entry.at - record.history[attempt.first].at).total_seconds()
    for attempt in unanswered:
        if attempt.last is None and record.owner and not record.is_abandoned:
            attempt.ending = Ending.RUNNING
    return found


def still_to_undo(record: Record) -> list[Row]:
    """The compensations that a rollback has before it."""
    if record.status not in (Status.COMPENSATING, Status.COMPENSATION_FAILED):
        return []
    return [
        Row(wording.function(step, events.COMPENSATE), len(record.history), step, events.COMPENSATE)
        for step in record.to_compensate
        if not step.compensation_attempts
    ]
