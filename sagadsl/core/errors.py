"""Everything the library raises, split by whose fault it is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sagadsl.core.status import Status


class Rejected(Exception):
    """Raise a subclass of this from a step to say: refused cleanly, nothing happened."""


class SagaError(Exception):
    """The base of the library's own errors. Keyword arguments become attributes."""

    def __init__(self, message: str = "", **facts: Any) -> None:
        super().__init__(message)
        vars(self).update(facts)


# The program's fault.


class UsageError(SagaError, ValueError):
    """An option or a call that cannot work."""


class DefinitionError(UsageError):
    """A saga, step, compensation or confirm is declared wrongly."""


class NoKey(UsageError):
    """A process with no key has tried to start or send something in a store that holds encrypted values."""


class NoTransaction(SagaError):
    """A step was called where no transaction is open to record it."""


class UnstorableValue(SagaError):
    """An attribute, argument or result cannot be written to the store."""


# How a transaction ended, or why it did not begin.


class DuplicateTransaction(SagaError):
    """The store already holds this id. Nothing ran."""

    saga_id: str
    status: Status


class Busy(SagaError):
    """Another transaction holds a key that was asked for with `lock=`. Nothing ran or was recorded."""

    saga_id: str
    key: str
    holder: str  # the id of the transaction that has it, or that is next in line


class NotPaused(SagaError):
    """There is no pause to resume. `status` is None if the store does not hold the id.

    It is `paused` if the transaction waits at another pause than the one that was named.
    """

    saga_id: str
    status: Status | None


class NotReceiving(SagaError):
    """No flow can receive the message any more. It was not stored."""

    saga_id: str
    status: Status


class NoMessage(SagaError, TimeoutError):
    """A flow's wait for a message ran out, and it had no `default`."""


class Interrupted(SagaError):
    """A step's process died, and the step was not tried again. Its outcome is unknown."""

    step_name: str


class Cancelled(SagaError):
    """An operator has had the transaction undone."""

    saga_id: str

    @classmethod
    def on_request(cls, id: str, reason: str | None) -> Cancelled:
        return cls(f"Transaction {id!r} was undone on request: {reason}", saga_id=id)


class StillRunning(SagaError, TimeoutError):
    """A submitted transaction was not over in time. It goes on."""

    saga_id: str
    status: Status


class DeadlineExceeded(SagaError, TimeoutError):
    """The `timeout=` of an attempt or of a transaction ran out."""


class CompensationExhausted(SagaError):
    """A compensation used up its attempts. Earlier steps stand until an operator acts."""

    saga_id: str
    saga_name: str
    step_name: str
    attempts: int
    trigger: BaseException | None


class CompensationPending(SagaError):
    """The rollback outlasted `hand_off_after`, and a worker carries it on."""

    saga_id: str
    saga_name: str
    trigger: BaseException | None


class CompletionFailed(SagaError):
    """The transaction can neither finish nor be undone, and waits for an operator."""

    saga_id: str
    saga_name: str
    step_name: str | None


class RecordedError(SagaError):
    """Stands in for an exception that was raised in another process."""


# The surroundings' fault.


class StoreUnavailable(SagaError):
    """The store cannot be used. The transaction's outcome is unknown: look up its id."""

    saga_id: str | None = None
    transient: bool = False


class OldFormat(StoreUnavailable):
    """The store was written by an earlier release, and must be migrated first."""


class OwnershipLost(SagaError):
    """Another process took this transaction over, and finishes it."""

    saga_id: str


class Unloadable(SagaError):
    """A stored transaction is damaged, or names code that this process does not have."""


# The operator's fault.


class ActionRefused(SagaError):
    """An operator action does not fit the transaction's state. Nothing changed."""


class UnknownTransaction(ActionRefused, LookupError):
    """The store does not hold this id."""
