"""A transaction's history, laid out as rows of attempts.

Steps take milliseconds and operators take hours, so the axis is not linear: each gap between two events
gets a width that grows with its logarithm. Order and overlap are true, and lengths are suggestive.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate, pairwise

from sagadsl.core import events
from sagadsl.core.status import Status
from sagadsl.dashboard import labels
from sagadsl.dashboard.labels import Label
from sagadsl.ops import Entry, Record, StepRecord, Wait

_ENDINGS = {
    events.REJECTED: Label("Rejected", "quiet"),
    events.FAILED: Label("Failed", "bad"),
    events.WITHDRAWN: Label("Not called", "quiet"),
}
_RETURNS: dict[str | None, Label] = {
    events.FORWARD: Label("Done", "good"),
    events.COMPENSATE: Label("Undone", "undone"),
    events.CONFIRM: Label("Confirmed", "good"),
}
_TURNS = {
    Status.COMPENSATING: "Rollback began",
    Status.COMPLETING: "Decided to complete",
    Status.PAUSED: "Paused",
    Status.QUEUED: "Submitted",
}
_RUNNING, _CUT_OFF = Label("Running", "busy"), Label("No outcome", "doubt")
_INTERRUPTED = Label("Interrupted", "quiet")  # for a step with no effect, which leaves nothing to doubt


@dataclass
class Bar:
    """One attempt. `left` and `right` are percentages of the axis."""

    attempt: int | None
    began: datetime
    left: float
    right: float
    outcome: Label = _CUT_OFF
    seconds: float | None = None
    error: str | None = None


@dataclass
class Row:
    """The attempts of one function, or, with no direction, a turning point."""

    name: str
    at: datetime | None = None
    left: float = 0
    direction: str | None = None
    step: StepRecord | None = None
    bars: list[Bar] = field(default_factory=list)
    by_operator: bool = False

    @property
    def outcome(self) -> Label:
        return self.bars[-1].outcome if self.bars else Label("Not attempted", "quiet")


def likeness(row: Row) -> Hashable:
    return None if row.by_operator else (row.name, row.direction, row.outcome)


def _positions(history: list[Entry]) -> list[float]:
    """Where each entry lies, and then where the axis ends. Time in an attempt gets the most room."""
    widths, in_flight = [], set()
    for entry, following in pairwise([*history, *history[-1:]]):
        if entry.kind == events.STARTED:
            in_flight.add(entry.step_index)
        elif entry.kind in (events.CLAIMED, events.RELEASED):
            in_flight.clear()
        else:
            in_flight.discard(entry.step_index)
        pause = min(3, math.log10(1 + max(0.0, (following.at - entry.at).total_seconds()) * 20))
        together = following is not entry and following.kind == events.STARTED
        widths.append((0.1 if together else 1) + pause * 2 if in_flight else 0.2 + pause * 0.6)
    total = sum(widths) or 1
    return [1 + 98 * distance / total for distance in accumulate(widths, initial=0.0)]


def _turning_point(record: Record, entry: Entry, previous: Entry | None) -> str | None:
    if labels.is_deed(entry):
        return f"{entry.actor} {labels.DEEDS[entry.kind]} {labels.subject(record, entry) or 'it'}"
    if entry.took_over:
        return "Another process took over"
    if entry.kind == events.LATE_OUTCOME:
        return f"{entry.step} ended late"
    if entry.kind == events.WAITING:
        names = Wait.of(entry.details).names
        return f"Waited for {' or '.join(names)}" if names else "Slept"
    if entry.kind == events.WOKE and "message" in entry.details:
        return f"Received {entry.details.get('name')}"
    if entry.kind == events.STATUS and not (previous and labels.is_deed(previous)):
        to = str(entry.details.get("to"))
        if to == Status.RUNNING and not record.is_flow:  # A flow's waits have rows of their own.
            was_queued = any(earlier.details.get("to") == Status.QUEUED for earlier in record.history)
            return "Taken by a worker" if was_queued else "Resumed"
        return next((text for status, text in _TURNS.items() if status == to), None)
    return None


def rows(record: Record) -> list[Row]:
    if record.damage:
        return []
    found: list[Row] = []
    latest: dict[tuple[int, str | None], Row] = {}
    unanswered: list[Bar] = []  # since the present owner took over
    previous = None
    for entry, (x, next_x) in zip(record.history, pairwise(_positions(record.history)), strict=True):
        if name := _turning_point(record, entry, previous):
            found.append(Row(name, entry.at, x, by_operator=labels.is_deed(entry)))
        previous = entry
        if entry.kind in (events.CLAIMED, events.RELEASED):
            unanswered.clear()
        if entry.step_index is None:
            continue
        series = entry.step_index, entry.direction
        if entry.kind == events.STARTED:
            # Attempts after a turning point start a new row, so that the rows read in order.
            if series not in latest or found[-1].direction is None:
                step = record.steps[entry.step_index]
                latest[series] = Row(
                    labels.function(step, entry.direction), entry.at, x, entry.direction, step
                )
                found.append(latest[series])
            latest[series].bars.append(bar := Bar(entry.attempt, entry.at, x, next_x))
            if not record.steps[entry.step_index].effect:
                bar.outcome = _INTERRUPTED
            unanswered.append(bar)
        elif series in latest and (entry.kind == events.RETURNED or entry.kind in _ENDINGS):
            bar = latest[series].bars[-1]
            bar.outcome = _ENDINGS.get(entry.kind) or _RETURNS[entry.direction]
            bar.right, bar.error = x, entry.details.get("error")
            bar.seconds = (entry.at - bar.began).total_seconds()
    for bar in unanswered:
        if bar.seconds is None and record.owner:
            bar.outcome, bar.right = _RUNNING, 99
    return found + _still_to_undo(record)


def _still_to_undo(record: Record) -> list[Row]:
    if record.status not in (Status.COMPENSATING, Status.COMPENSATION_FAILED):
        return []
    return [
        Row(labels.function(step, events.COMPENSATE), direction=events.COMPENSATE, step=step)
        for step in record.to_compensate
        if not step.compensation_attempts
    ]
