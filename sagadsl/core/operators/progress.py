"""What an operator's action has to know about a transaction that is still moving.

Its owner writes all the time, and most of what it writes changes nothing about what an action means.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sagadsl.core import events
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction, Event
from sagadsl.core.history import Call, History
from sagadsl.core.status import ENDING, SUBMITTED, UNDECIDED

_CHANGES_OF_OWNER = frozenset({events.CLAIMED, events.RELEASED})
_FRUITLESS = frozenset({events.STARTED, events.FAILED, events.REJECTED, events.WITHDRAWN})
_ORDINARY_WORK = frozenset(
    {*_FRUITLESS, *events.STATE_KINDS, *events.MARKS, events.RETURNED, events.WOKE, events.NOT_UNDONE}
)


class Struggle(NamedTuple):
    """A call that has been attempted on the way to a transaction's end, and has not yet succeeded."""

    call: Call
    direction: Direction
    is_unanswered: bool  # whether its latest attempt has no ending: it is in progress, or was cut off


def struggle(history: History, was_cut_off: bool = False) -> Struggle | None:
    """The call that a decided transaction is still trying, if there is one.

    With `was_cut_off`, its latest attempt is unanswered whatever ending the history gives it.
    """
    if history.status not in ENDING or history.stuck:
        return None
    is_since_decision = True
    for kind, index, direction, _, _ in reversed(history.events):
        is_since_decision = is_since_decision and kind != events.STATUS
        if index is not None and direction is not None:
            call = history.calls[index]
            # A savepoint's rollback goes on across the decision, but a step that failed before it is over.
            is_current = is_since_decision or direction is COMPENSATE
            if is_current and call.spent(direction) and not _is_over(call, direction):
                return Struggle(call, direction, was_cut_off or _is_unanswered(history, call, direction))
            break
    return None


def _is_over(call: Call, direction: Direction) -> bool:
    if direction is FORWARD:
        return call.has_succeeded
    return call.confirmed if direction is CONFIRM else not call.stands


def _is_unanswered(history: History, call: Call, direction: Direction) -> bool:
    """Whether the call's last attempt in this direction has no recorded end."""
    kinds = [kind for kind, index, way, _, _ in history.events if index == call.index and way is direction]
    while kinds[-2:] == [events.STARTED, events.WITHDRAWN]:  # Such an attempt was never made.
        del kinds[-2:]
    return kinds[-1:] == [events.STARTED]


def only_struggled(current: Struggle, news: Iterable[Event]) -> bool:
    """Whether these events are no more than further attempts of that call."""
    own = current.call.index, current.direction
    return all(
        kind in _CHANGES_OF_OWNER or (kind in _FRUITLESS and (index, direction) == own)
        for kind, index, direction, _, _ in news
    )


def stayed_undecided(past: list[Event], seen: int) -> bool:
    """Whether it was queued, running or suspended after the first `seen` events, and has been ever since."""
    moves = [(n, facts["to"]) for n, (kind, _, _, facts, _) in enumerate(past) if kind == events.STATUS]
    then = [to for n, to in moves if n < seen][-1:]
    return all(to in UNDECIDED for to in (*then, *(to for n, to in moves if n >= seen)))


def has_woken_to_news(history: History, seen: int) -> bool:
    """Whether it was waiting after the first `seen` events, and has since done what nobody could foresee.

    That is to receive a message, or to begin a step without a compensation that it had not taken before.
    """
    before, news = History.of(history.events[:seen]), history.events[seen:]
    if before.status not in SUBMITTED and before.wait is None:
        return False
    if any(kind == events.WOKE and "message" in facts for kind, _, _, facts, _ in news):
        return True
    known = {call.name for call in before.calls}
    final = (call for call in history.calls if not (call.reads_only or "compensation" in call.intent))
    return any(call.name not in known for call in final)


def is_ordinary_work(history: History, kind: str, index: int | None, facts: Iterable[str]) -> bool:
    """Whether an event that follows this history leaves its undo as it was: allowed, and up to the owner."""
    is_pivot = "pivot" in facts or any(pivot.index == index for pivot in history.pivots)
    ends_a_wait_that_was_seen = kind == events.WOKE and history.wait is not None
    return kind in _ORDINARY_WORK and not (is_pivot or ends_a_wait_that_was_seen)
