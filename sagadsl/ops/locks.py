"""How displays speak of the keys of `lock=`."""

from typing import NamedTuple

from sagadsl.core.locks import LockState


class Blocker(NamedTuple):
    key: str
    id: str  # of the transaction that holds the key, or is in line for it


def lock_in_words(keys: list[str], state: LockState | None) -> str:
    verbs = {LockState.WAITING: "waits for", LockState.HOLDING: "holds", LockState.FREE: "does not hold"}
    return "" if state is None else f"{verbs[state]} {', '.join(map(repr, keys))}"


def line_in_words(line: list[Blocker]) -> str:
    keys = dict.fromkeys(key for key, _ in line)
    return "; ".join(f"{', '.join(repr(id) for own, id in line if own == key)} for {key!r}" for key in keys)
