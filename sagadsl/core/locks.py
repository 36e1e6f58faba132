"""When a transaction takes and holds the keys of its `lock=`.

A key is held by the transaction that took it last, until that is finished with no step in doubt. So nothing
ever releases a key, and no crash can leave one behind. A store takes all of a transaction's keys or none,
together with the row that needs them.
"""

from enum import StrEnum
from typing import NamedTuple

from sagadsl.core import events
from sagadsl.core.history import History
from sagadsl.core.status import COMPLETED, FINISHED, RUNNING, Status


class Move(StrEnum):
    WAIT = "wait"  # It gets in line for each key, from the moment at which it is due.
    TAKE = "take"  # This is refused if another holds a key, or has been in line longer for a free one.
    LEAVE = "leave"  # It leaves the lines, having run nothing.


class LockState(StrEnum):
    WAITING = "waiting"
    HOLDING = "holding"
    FREE = "free"  # It is finished with its keys, or was undone before it had taken them.


class Locking(NamedTuple):
    move: Move
    keys: list[str]
    gives_up_in: float | None  # After these seconds in line, a worker takes it only to fail it.


def move_for(before: Status | None, after: Status) -> Move | None:
    """What a change of status means for the keys. `before` is None for a new transaction."""
    if before is None:
        return Move.WAIT if after is Status.QUEUED else Move.TAKE
    if before is Status.QUEUED and after is not before:
        return Move.TAKE if after is RUNNING else Move.LEAVE
    return Move.TAKE if before is COMPLETED and after is not before else None


def still_holds(status: Status, *, has_doubts: bool) -> bool:
    """Whether a transaction has the keys that it took. Both stores ask the same by `STILL_HOLDS`."""
    return has_doubts or status not in FINISHED


def lock_state(history: History, *, has_doubts: bool) -> LockState | None:
    if "lock" not in history.opening:
        return None
    if history.status is Status.QUEUED:
        return LockState.WAITING
    moves = [facts["to"] for kind, _, _, facts, _ in history.events if kind == events.STATUS]
    has_taken = moves[:2] != [Status.QUEUED, Status.COMPENSATING]
    is_holding = has_taken and still_holds(history.status, has_doubts=has_doubts)
    return LockState.HOLDING if is_holding else LockState.FREE
