"""When a transaction needs a person, and when that person is told.

Some causes follow from a transaction's status and age, and a store finds those with a query: see `FAILED`
and `OVERDUE`. The others are flags, which events raise and lower. An alert is sent once for each
transaction and cause, and again after an operator has acted.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from sagadsl.core import events, status
from sagadsl.core.events import Direction, Event
from sagadsl.core.history import Call, History
from sagadsl.core.status import Status
from sagadsl.core.text import printable

FAILED: Final = "failed"  # Its status is a failed one.
OVERDUE: Final = "overdue"  # It has been ownerless, compensating or completing for longer than alert_after.
HELD: Final = "held"  # The store may be a copy, so recovery leaves it alone.
IN_DOUBT: Final = events.IN_DOUBT
LATE_OUTCOME: Final = events.LATE_OUTCOME
UNLOADABLE: Final = "unloadable"
# Every message has this flag until it is received, with its number in place of a step's. The flag counts only
# once the flow can no longer receive it.
UNRECEIVED: Final = "unreceived"
# An operator has left this step standing, and no rollback can undo it. It is a doubt again once one begins.
KEPT: Final = "kept"
# These two are only ever alerts.
RETRYING: Final = "retrying"
UNRECORDED: Final = "unrecorded"

DOUBTS: Final = (IN_DOUBT, LATE_OUTCOME)
NO_STEP: Final = -1
# These flags lie dormant, except in these statuses.
COUNTS_ONLY_IN: Final = {UNRECEIVED: frozenset(Status) - status.UNDECIDED, KEPT: status.ROLLED_BACK}

_MESSAGES = {
    FAILED: "It has given up and waits for an operator.",
    IN_DOUBT: "A step may or may not have taken effect, and was not undone.",
    LATE_OUTCOME: "A step ended after another process had taken over, so its effect may stand.",
    UNRECORDED: (
        "A step ended while the store was out of reach. If another process took over meanwhile, its effect "
        "may stand with no record."
    ),
    UNRECEIVED: "A message was accepted, and its flow has ended without receiving it.",
    UNLOADABLE: "Recovery cannot load it.",
    HELD: "Recovery leaves it alone until an operator releases it.",
    OVERDUE: "It has been without an owner, or on its way to an end, for longer than alert_after.",
    RETRYING: "More than alert_after_attempts attempts have failed, and it is still trying.",
}


@dataclass(frozen=True)
class Alert:
    id: str
    saga: str
    status: Status
    cause: str  # one of the causes above
    step: str | None = None
    detail: str = ""

    @property
    def message(self) -> str:
        where = f", step {self.step}" if self.step else ""
        return printable(
            f"{self.saga} {self.id!r} ({self.status}{where}): {_MESSAGES[self.cause]} {self.detail}".rstrip()
        )

    def __str__(self) -> str:
        return self.message


# Which alerts are due.


def alerts_for(history: History, new_doubts: Sequence[Call]) -> list[tuple[str, Call | None]]:
    """The cause and the step of each alert that a transaction's recorded state calls for."""
    # A repeat under the same key may have answered a doubt before anyone was told of it.
    unanswered = [call for call in new_doubts if call.settled != events.DOUBT_CLOSED]
    due: list[tuple[str, Call | None]] = [(IN_DOUBT, unanswered[0])] if unanswered else []
    if history.status in status.FAILED:
        due.append((FAILED, history.stuck[0] if history.stuck else None))
    return due


def overdue_at(present: Status, since: float, alert_after: float) -> float | None:
    """When a transaction is overdue by its status alone, which it has had `since`."""
    return since + alert_after if present in status.ENDING else None


def alerts_before_backoff(
    call: Call, direction: Direction, ending_for: float | None, after_attempts: float, after: float
) -> list[str]:
    """The causes that a call which keeps failing calls for.

    `ending_for` is the time since the transaction's decision, if that has been taken.
    """
    due = [RETRYING] if call.spent(direction) > after_attempts else []
    return [*due, OVERDUE] if ending_for is not None and ending_for > after else due


# Once an operator has acted, trouble of these kinds is news again.
REPEATED_AFTER_AN_ACTION: Final = (FAILED, OVERDUE, RETRYING, UNLOADABLE, HELD, UNRECEIVED)
ACTIONS: Final = frozenset({events.RETRIED, events.SKIPPED, events.UNDO_REQUESTED, events.HOLD_LIFTED})


def is_left_to_a_person(history: History, late: Call, direction: Direction) -> bool:
    """Whether a replaced owner's attempt of this handler may have come on top of work by hand.

    Otherwise the new owner has repeated it under the same key, or will, and the two count as one.
    """
    own = [
        (kind, facts)
        for kind, index, way, facts, _ in history.events
        if (index, way) == (late.index, direction)
    ]
    kinds, new_keys = {kind for kind, _ in own}, sum("new_key" in facts for _, facts in own)
    if events.SKIPPED in kinds or new_keys > late.key_generation[direction]:
        return True
    return events.RETURNED not in kinds and history.status not in status.ACTIVE


def unused_messages(history: History) -> list[Event]:
    """The events to record if a flow is stopped from outside just after it has taken a message.

    No step has been given that message, so no compensation will give back what it stands for.
    """
    taken: dict[int, Mapping[str, Any]] = {}
    listed, attempts = set(), 0
    # An owner learns of an undo only as it commits. A wait that it began after the request does not count.
    is_after_request = history.undo_request is not None
    for kind, _, direction, facts, _ in reversed(history.events):
        if direction is events.FORWARD:
            attempts += (kind == events.STARTED) - (kind == events.WITHDRAWN)
        if attempts > 0 or (kind == events.WAITING and not is_after_request):
            break
        if kind == events.UNDO_REQUESTED:
            is_after_request = False
        elif kind == events.MESSAGE_UNUSED:
            listed.add(facts["message"])
        elif kind == events.WOKE and "message" in facts:
            taken[facts["message"]] = facts
    return [
        (events.MESSAGE_UNUSED, None, None, taken[number], None) for number in sorted(taken.keys() - listed)
    ]


# Which flags the events raise and lower.


class Flag(NamedTuple):
    cause: str
    step: int  # the index of a call, or NO_STEP
    detail: str  # the step's name, or why the transaction cannot be loaded


@dataclass
class Changes:
    """What some events do to a transaction's flags and alerts. A store lowers first, and then raises."""

    lowered: list[tuple[str, int | None]] = field(default_factory=list)  # a cause, for one step or for all
    raised: list[Flag] = field(default_factory=list)
    alerts_to_repeat: set[str] = field(default_factory=set)

    def lower(self, cause: str, step: int | None = None) -> None:
        self.lowered.append((cause, step))
        self.raised = [flag for flag in self.raised if flag.cause != cause or step not in (None, flag.step)]


KINDS_WITH_CHANGES: Final = frozenset(
    {
        *DOUBTS,
        *ACTIONS,
        events.DOUBT_CLOSED,
        events.RESOLVED,
        events.CLAIMED,
        events.WOKE,
        events.MESSAGE_UNUSED,
        events.MESSAGE_CLOSED,
    }
)


def changes(new: Iterable[Event], *, are_notes: bool = False) -> Changes:
    """What these events do to the flags. A note is added beside the owner's events, without the fence."""
    found = Changes()
    for kind, step, _, facts, _ in new:
        if kind in DOUBTS:
            assert step is not None
            found.raised.append(Flag(kind, step, facts["name"]))
            if kind == LATE_OUTCOME:  # An operator may have closed an earlier one.
                found.alerts_to_repeat.add(LATE_OUTCOME)
        elif kind == events.DOUBT_CLOSED:
            found.lower(IN_DOUBT, step)
            found.lower(KEPT, step)
            # A late outcome passes the fence, so only a later note can show that somebody has seen it.
            if are_notes:
                found.lower(LATE_OUTCOME, step)
            if step is not None and KEPT in facts:
                found.raised.append(Flag(KEPT, step, facts[KEPT]))
            found.alerts_to_repeat.add(IN_DOUBT)  # The alert named one step, and the next doubt is news.
        elif kind == events.RESOLVED:
            found.lower(IN_DOUBT)
            found.lower(KEPT)
            found.lower(UNLOADABLE)
        elif kind == events.CLAIMED:
            found.lower(UNLOADABLE)
        elif kind in (events.WOKE, events.MESSAGE_CLOSED) and "message" in facts:
            found.lower(UNRECEIVED, facts["message"])
        elif kind == events.MESSAGE_UNUSED:
            found.raised.append(Flag(UNRECEIVED, facts["message"], facts["name"]))
        elif kind in ACTIONS:
            found.alerts_to_repeat.update(REPEATED_AFTER_AN_ACTION)
            if kind == events.UNDO_REQUESTED:  # A rollback needs no replay, so it may well be loadable.
                found.lower(UNLOADABLE)
    return found
