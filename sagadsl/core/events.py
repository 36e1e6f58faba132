"""The vocabulary of a transaction's history. These words are stored, so they never change."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import Any, Final
from uuid import UUID, uuid5

from sagadsl.core.text import to_json


class Direction(StrEnum):
    FORWARD = "forward"
    COMPENSATE = "compensate"
    CONFIRM = "confirm"


FORWARD: Final = Direction.FORWARD
COMPENSATE: Final = Direction.COMPENSATE
CONFIRM: Final = Direction.CONFIRM

# An event is its kind, the index of its step call, its direction, its facts and its value. The facts are the
# library's own. The value is the user's: arguments, a result or attributes.
Event = tuple[str, int | None, Direction | None, Mapping[str, Any], Any]
NO_FACTS: Final[Mapping[str, Any]] = MappingProxyType({})


class FixedFacts(dict[str, Any]):
    """Facts that many events share, and that are therefore turned into text only once."""

    @cached_property
    def text(self) -> str:
        return to_json(self)


# About the transaction.
BEGAN: Final = "began"
STATUS: Final = "status"
CLAIMED: Final = "claimed"  # by recovery or by a resumed block
RELEASED: Final = "released"  # left to recovery: by its owner, or with the fact `dead` on its behalf
RESTORED: Final = "restored"  # a snapshot that stands for all events before it; only Temporal has it

# About a saga instance.
STATE: Final = "state"  # all its attributes
STATE_EDITED: Final = "state_edited"  # a change to their text
STATE_MIXED: Final = "state_mixed"  # they changed while another transaction used the instance too
STATE_KINDS: Final = frozenset({STATE, STATE_EDITED, STATE_MIXED})

# About one attempt, in any direction.
STARTED: Final = "started"
RETURNED: Final = "returned"
REJECTED: Final = "rejected"
FAILED: Final = "failed"
WITHDRAWN: Final = "withdrawn"  # its intent was recorded, but the call was never made
ATTEMPT_ENDINGS: Final = frozenset({RETURNED, REJECTED, FAILED, WITHDRAWN})

# About a step call.
GAVE_UP: Final = "gave_up"
NOT_UNDONE: Final = "not_undone"  # it returned, and has no compensation
IN_DOUBT: Final = "in_doubt"
DOUBT_CLOSED: Final = "doubt_closed"
RESULT_LOST: Final = "result_lost"  # a result that could not be stored is gone with its process
REVISED: Final = "revised"  # its intent, its arguments or its being a pivot, as newer code has them
LATE_OUTCOME: Final = "late_outcome"  # it ended after another process took the transaction over

# About a flow.
WAITING: Final = "waiting"  # for a time, or for a message with one of some names
WOKE: Final = "woke"  # with a message's number, or because the time was up
PATCHED: Final = "patched"
BRANCH_FAILED: Final = "branch_failed"
MARKS: Final = frozenset({WAITING, PATCHED, BRANCH_FAILED})  # Replay meets these between the steps.
OUTCOME: Final = "outcome"  # a flow's result, or the error of one or of a submitted run()
MESSAGE_UNUSED: Final = "message_unused"  # The flow was stopped just after taking it, so it is unreceived.
MESSAGE_CLOSED: Final = "message_closed"  # An operator has dealt with a message that was never received.

# By an operator.
RETRIED: Final = "retried"
SKIPPED: Final = "skipped"
RESOLVED: Final = "resolved"
UNDO_REQUESTED: Final = "undo_requested"
HOLD_LIFTED: Final = "hold_lifted"
FORGOTTEN: Final = "forgotten"  # the last of its log, whose values are then erased
SEND_REQUESTED: Final = "send_requested"

# A power cut may lose these, because no outside action waits for them to be flushed. Recovery then finds an
# attempt of unknown outcome, which is safe. Every other event is on disk before anyone acts on it.
MAY_BE_LOST: Final = frozenset({BEGAN, CLAIMED, STATE, STATE_EDITED, NOT_UNDONE, *ATTEMPT_ENDINGS})


def idempotency_key(uid: str, index: int, direction: Direction, generation: int) -> str:
    """`uid` is random, so a business id that is used again never repeats a key."""
    return str(uuid5(UUID(uid), f"{index}:{direction}:{generation}"))
