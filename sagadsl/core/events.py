"""The vocabulary of a transaction's history. These words are stored, so they never change."""

from enum import StrEnum
from typing import Final
from uuid import UUID, uuid5


class Direction(StrEnum):
    FORWARD = "forward"
    COMPENSATE = "compensate"
    CONFIRM = "confirm"


FORWARD: Final = Direction.FORWARD
COMPENSATE: Final = Direction.COMPENSATE
CONFIRM: Final = Direction.CONFIRM

# About the transaction.
BEGAN: Final = "began"
STATUS: Final = "status"
CLAIMED: Final = "claimed"  # by recovery or by a resumed block
RELEASED: Final = "released"  # unfinished, for recovery to carry on

# About one attempt, in any direction.
STARTED: Final = "started"
RETURNED: Final = "returned"
REJECTED: Final = "rejected"
FAILED: Final = "failed"
WITHDRAWN: Final = "withdrawn"  # its intent was recorded, but the call was never made

# About a step call.
GAVE_UP: Final = "gave_up"
NOT_UNDONE: Final = "not_undone"  # it returned, and has no compensation
IN_DOUBT: Final = "in_doubt"
DOUBT_CLOSED: Final = "doubt_closed"
LATE_OUTCOME: Final = "late_outcome"  # it ended after another process took the transaction over

# By an operator.
RETRIED: Final = "retried"
SKIPPED: Final = "skipped"
RESOLVED: Final = "resolved"
UNDO_REQUESTED: Final = "undo_requested"


def idempotency_key(uid: str, index: int, direction: Direction, generation: int) -> str:
    """`uid` is random, so a business id that is used again never repeats a key."""
    return str(uuid5(UUID(uid), f"{index}:{direction}:{generation}"))
