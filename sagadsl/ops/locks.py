"""Where a transaction stands with the keys of its `lock=`. `core.locks` has the rule."""

from enum import StrEnum
from typing import NamedTuple

from sagadsl.core import events
from sagadsl.core.history import History
from sagadsl.core.status import FINISHED, Status


class LockState(StrEnum):
    WAITING = "waiting"
    HOLDING = "holding"
    FREE = "free"  # It is finished with its keys, or was undone before it had taken them.


class Blocker(NamedTuple):
    key: str
    id: str  # of the transaction that holds the key, or is in line for it


def lock_state(history: History, *, has_doubts: bool) -> LockState | None:
    if "lock" not in history.opening:
        return None
    if history.status is Status.QUEUED:
        return LockState.WAITING
    moves = [facts["to"] for kind, _, _, facts, _ in history.events if kind == events.STATUS]
    has_taken = moves[:2] != [Status.QUEUED, Status.COMPENSATING]
    is_done = history.status in FINISHED and not has_doubts
    return LockState.HOLDING if has_taken and not is_done else LockState.FREE


def lock_in_words(keys: list[str], state: LockState | None) -> str:
    verbs = {LockState.WAITING: "waits for", LockState.HOLDING: "holds", LockState.FREE: "does not hold"}
    return "" if state is None else f"{verbs[state]} {', '.join(map(repr, keys))}"


def line_in_words(line: list[Blocker]) -> str:
    keys = dict.fromkeys(key for key, _ in line)
    return "; ".join(f"{', '.join(repr(id) for own, id in line if own == key)} for {key!r}" for key in keys)
