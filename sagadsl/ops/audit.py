"""A transaction's audit trail: its events and notes in order of time, as every display shows them."""

import heapq
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from sagadsl.core import events
from sagadsl.core.status import ACTIVE, Status
from sagadsl.store.records import Stored, StoredEvent

_EPOCH = datetime.fromtimestamp(0, UTC)  # On Windows, that method stops at the year 3000.
_LAST_SECOND = datetime.max.replace(microsecond=0, tzinfo=UTC).timestamp()


def as_datetime(seconds: float) -> datetime:
    """A Unix time as a datetime, cut to the range that one can hold. A flow may wait for longer."""
    return _EPOCH + timedelta(seconds=min(max(seconds, 0), _LAST_SECOND))


def time_in_words(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M:%S}Z"


def wait_in_words(names: object, until: object) -> str:
    """The words that follow "waits". A damaged record may hold anything in a wait's facts."""
    end = f"until {time_in_words(until)}" if isinstance(until, datetime) else "with no time limit"
    return f"for {' or '.join(map(repr, names))} {end}" if names and isinstance(names, list) else end


@dataclass(frozen=True)
class Entry:
    """One line of the audit trail."""

    at: datetime
    kind: str
    step: str | None
    step_index: int | None
    direction: str | None
    attempt: int | None
    details: dict[str, Any]  # such as error, to, trigger, actor and reason
    value: str | None = field(repr=False)  # arguments, a result or an error, as tagged JSON

    @property
    def actor(self) -> str | None:
        return self.details.get("actor")

    @property
    def reason(self) -> str | None:
        return self.details.get("reason")

    @property
    def took_over(self) -> bool:
        """Whether this is a claim on a transaction whose owner had not let go of it."""
        return "took_over" in self.details

    @property
    def remark(self) -> str:
        """What the details in `EXPLAINED` mean, in words."""
        details = self.details
        if self.took_over:
            return "another process took over"
        if "dead" in details:
            return f"its owner {details['dead']} died or stopped answering"
        if "answered_by" in details:
            return f"call #{details['answered_by']} repeated it under the same key, and returned"
        if "repeats" in details:
            return f"repeats call #{details['repeats']}, under the same key"
        if "same_value_as" in details:
            return f"has the same value as call #{details['same_value_as']}, and a new key"
        if "for_step" in details:
            return f"called by a decorator above {details['for_step']}"
        if self.actor and (said := self._about_action()):
            return said
        if self.kind in _OF_A_FLOW:
            return self._about_flow()
        if details.get("to") == Status.SUSPENDED:  # The wait before it has said until when.
            return ""
        if wait := _length(details.get("due_in")):
            return f"to {'start' if details.get('to') == Status.QUEUED else 'be tried again'} in {wait}"
        if timeout := _length(details.get("timeout")):
            return f"times out after {timeout}"
        return "its result was only in a process that is gone" if self.kind == events.RESULT_LOST else ""

    def _about_action(self) -> str:
        details = self.details
        if self.kind == events.SEND_REQUESTED:
            return f"the message {details.get('name')!r}" + (", which was refused" * ("refused" in details))
        outcomes = _OF_THE_REST if self.kind == events.RESOLVED else _OF_A_DOUBT
        said = [outcomes.get(str(details.get("outcome")), "")]
        said += ["this stopped its attempts"] if details.get("stopped_attempts") else []
        said += [f"it was held: {details['held']}"] if details.get("held") else []
        return "; ".join(filter(None, said))

    def _about_flow(self) -> str:
        details = self.details
        if self.kind == events.WAITING:
            return wait_in_words(details.get("names"), details.get("until"))
        if self.kind == events.OUTCOME:
            return "an error" if "failed" in details else "the flow returned"
        if self.kind == events.BRANCH_FAILED:
            failed = details.get("failed")
            return f"branch {failed + 1 if isinstance(failed, int) else '?'} of a flow.parallel"
        if self.kind == events.PATCHED:
            return repr(details.get("name"))
        if "message" in details:
            return f"message #{details['message']}, {details.get('name')!r}"
        return "the time was up"


_OF_A_FLOW = {*events.MARKS, events.WOKE, events.OUTCOME, events.MESSAGE_UNUSED, events.MESSAGE_CLOSED}
_OF_A_DOUBT = {"no_effect": "it never took effect", "undone": "it is undone by hand", "stands": "it stands"}
_OF_THE_REST = {"undone": "what was left is undone by hand", "stands": "what was in effect is left so"}
EXPLAINED = (
    *("outcome", "held", "refused", "stopped_attempts"),
    *("took_over", "dead", "due_in", "timeout", "repeats", "generation", "same_value_as", "answered_by"),
    *("name", "names", "until", "message", "failed", "parallel", "for_step"),
)


def _length(seconds: object) -> str:
    """A length of time in words, or "" if a damaged record holds something else."""
    if not isinstance(seconds, int | float) or not 0 < seconds < timedelta.max.total_seconds():
        return ""
    return f"{seconds:.3g} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


def details_of(event: StoredEvent) -> dict[str, Any]:
    try:
        details = dict(event.facts())
        return details | {"until": as_datetime(details["until"])} if "until" in details else details
    except (ValueError, TypeError, RecursionError):
        return {"error": "This entry is damaged."}


def _lets_go(kind: str, details: dict[str, Any]) -> bool:
    """Whether the owner leaves the transaction of its own accord with this event."""
    if kind == events.STATUS:
        return details.get("to") in [status for status in Status if status not in ACTIVE]
    return kind == events.RELEASED and "dead" not in details


def entries(stored: Stored) -> list[Entry]:
    names: dict[int | None, str] = {}
    attempts: dict[tuple[int | None, str | None], int] = {}
    was_let_go = False
    returned = None  # the call whose result the last events were about
    found = []
    for event in heapq.merge(stored.events, stored.notes, key=lambda event: event.at):
        if event.kind in events.STATE_KINDS:
            continue
        kind, index, details = event.kind, event.step, details_of(event)
        if kind == events.CLAIMED and not was_let_go:
            details["took_over"] = True
        was_let_go = kind != events.CLAIMED and (was_let_go or _lets_go(kind, details))
        if kind != events.DOUBT_CLOSED:
            returned = index if kind == events.RETURNED else None
        elif event.seq > 0 and returned not in (None, index):
            # A repeat's return has closed this doubt. An operator's closing is a note, or follows a skip.
            details["answered_by"] = returned
        if index is not None:
            names.setdefault(index, str(details.get("name", "?")))
        series = index, event.direction
        attempts[series] = attempts.get(series, 0) + (kind == events.STARTED)
        attempt = attempts[series] or None
        attempts[series] -= kind == events.WITHDRAWN
        at = as_datetime(event.at)
        found.append(Entry(at, kind, names.get(index), index, event.direction, attempt, details, event.value))
    return found
