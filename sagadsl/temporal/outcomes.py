"""What a caller is told of how a transaction has ended."""

from functools import cached_property
from typing import Any, Generic, TypeVar

from sagadsl.core.definitions import SAGAS
from sagadsl.core.errors import CompensationPending, RecordedError, SagaError
from sagadsl.core.status import Status
from sagadsl.temporal.messages import Values
from sagadsl.temporal.records import Record
from sagadsl.values import codec, errors, objects

S = TypeVar("S")


class RolledBack(SagaError):
    """The transaction failed and was undone. For a flow, `__cause__` is its error, rebuilt."""

    saga_id: str
    saga_name: str
    status: Status
    in_doubt: list[str]
    not_undone: list[str]
    trigger: str  # "Type: text"
    trigger_type: str
    trigger_text: str


class Stopped(SagaError):
    """A person ended the transaction, by resolving it or terminating its workflow. Steps may stand."""

    saga_id: str
    saga_name: str
    status: Status
    standing: list[str]


class Outcome(Generic[S]):
    """A transaction that succeeded. Values are decoded when used, so reading them cannot hide that."""

    def __init__(self, record: Record, values: Values) -> None:
        self.id = record.id
        self.status = record.status
        self.in_doubt = record.in_doubt
        self.not_undone = record.not_undone
        self._name = record.saga
        self._values = values

    @cached_property
    def results(self) -> dict[str, Any]:
        """Each step's result as it was recorded, by name."""
        return {name: codec.decode(text) for name, text in self._values["results"]}

    @cached_property
    def result(self) -> Any:
        """What its flow returned. Without a flow it is `results`."""
        return codec.decode(self._values["result"]) if "result" in self._values else self.results

    @cached_property
    def saga(self) -> S:
        """A copy of the instance, with the attributes that the steps left it."""
        cls = SAGAS.find(self._values["saga"]).cls
        return objects.rebuild(cls, codec.decode(self._values["state"]))  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<Outcome {self.id!r} of {self._name}: {self.status}>"


def error_for(record: Record, cause: BaseException | None = None) -> SagaError:
    """For one that was stopped, or is being undone, or has been."""
    title, trigger = f"{record.saga} {record.id!r}", record.trigger or ""
    facts: dict[str, Any] = {"saga_id": record.id, "saga_name": record.saga, "status": record.status}
    if record.terminated or record.status is Status.RESOLVED:
        how = f"terminated while {record.status}" if record.terminated else "resolved by an operator"
        return Stopped(
            f"{title} was {how}, so it is neither completed nor undone. "
            f"Steps that stand, or may: {', '.join(record.standing) or 'none'}.",
            standing=record.standing,
            **facts,
        )
    if record.status is Status.COMPENSATING:
        message = f"{title} is still being undone after hand_off_after. Its workflow carries on."
        return CompensationPending(message, trigger=RecordedError(trigger), **facts)
    kind, _, text = trigger.partition(": ")
    doubts = f" (in doubt: {', '.join(record.in_doubt)})" if record.in_doubt else ""
    error = RolledBack(
        f"{title} was rolled back{doubts} after {trigger}",
        in_doubt=record.in_doubt,
        not_undone=record.not_undone,
        trigger=trigger,
        trigger_type=kind,
        trigger_text=text,
        **facts,
    )
    error.__cause__ = cause
    return error


def as_its_cause(ending: RolledBack) -> Exception:
    """A store's handle raises the error itself, and `run` raises `RolledBack`. This is both."""
    cause = ending.__cause__
    if not isinstance(cause, Exception) or isinstance(cause, RecordedError):
        return ending
    error = errors.decode(errors.encode(cause), also=RolledBack)
    vars(error).update({name: fact for name, fact in vars(ending).items() if not hasattr(error, name)})
    return error
