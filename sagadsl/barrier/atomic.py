"""The rule of an atomic step, for every framework.

The function runs in one database transaction, between two statements on its key's row in the barrier. The
first decides whether it runs. The second keeps a step's result, and proves that the row is still there. So
the work, the row and the result commit together or not at all.

| The key's row | The step | Its compensation or confirm |
|---|---|---|
| None | Runs | Has nothing to do, and leaves a row that shuts the step out |
| Forward | Returns the result in the row | Runs, with the result in the row if the store lacks it |
| Compensate or confirm | Is rejected: it is too late | Has run already |

A call from before the decorator left no row, so for it the barrier only keeps a handler from running twice.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Mapping
from functools import wraps
from typing import Any, NamedTuple

from sagadsl.barrier.connections import Connection, done
from sagadsl.barrier.table import Row, Table
from sagadsl.core.atomic import MARK, AtomicMark, Receipt
from sagadsl.core.concurrency.runtime import drive
from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import atomic_mark
from sagadsl.core.errors import DefinitionError, NoTransaction, Rejected, SagaError, UsageError
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE
from sagadsl.dsl.declarations import PAIRING, signature_of
from sagadsl.dsl.steps import declared_step
from sagadsl.engine.configuration import settings
from sagadsl.values import codec, encryption
from sagadsl.values.refusals import Role


class Transaction(ABC):
    """One transaction of the user's database, as a framework provides it."""

    arguments: Mapping[str, Any] = {}  # what the function gets beside its caller's arguments

    @abstractmethod
    async def begin(self) -> Connection: ...

    @abstractmethod
    async def flush(self) -> bool:
        """Send what the function has left unsent. Return False if it has ended or doomed the transaction."""

    @abstractmethod
    async def commit(self) -> None: ...

    @abstractmethod
    def is_from_the_database(self, error: Exception) -> bool:
        """Whether this error of `commit` is the commit's own, and not that of a hook of the user's."""

    @abstractmethod
    async def close(self) -> None:
        """Roll back what is not committed, however far `begin` got."""


class _Open(NamedTuple):
    """The transaction that an attempt's function is running in."""

    mark: AtomicMark
    transaction: Transaction
    connection: Connection
    answer: bool  # what `barrier.enter` would have said
    result: Mapping[str, Any]  # for the compensation's parameter that takes it, if the store lacks it


def answer_given(connection: Connection, key: str, direction: Direction) -> bool | None:
    """Answer a `barrier.enter` inside an atomic function. The table has the row, and would say "repeat"."""
    attempt = inside.get()
    if not isinstance(attempt, Attempt) or attempt.receipt is None or attempt.receipt.transaction is None:
        return None
    current: _Open = attempt.receipt.transaction
    is_the_same = (key, direction) == (attempt.step_key, attempt.direction)
    if not is_the_same or connection.driver is not current.connection.driver:
        return None
    attempt.receipt.note_barrier_asked()
    return current.answer


class AtomicFunction:
    """A decorated function. `provided` names the parameters that its transaction fills."""

    def __init__(
        self,
        function: Callable[..., Any],
        database: object,
        new_transaction: Callable[[], Transaction],
        provided: tuple[str, ...] = (),
    ) -> None:
        if not callable(function) or not hasattr(function, "__qualname__") or isinstance(function, type):
            raise DefinitionError(f"atomic decorates a function, not {function!r}.")
        self.name = function.__qualname__
        if declared_step(function) or hasattr(function, PAIRING):
            raise DefinitionError(f"{self.name} has atomic above the decorator of its step. Put it below.")
        if atomic_mark(function):
            raise DefinitionError(
                f"{self.name} has atomic twice, and two transactions cannot commit as one. Keep one, and "
                "give each database a step of its own."
            )
        self.mark, self.new_transaction = AtomicMark(database), new_transaction
        self._function, self._signature = function, signature_of(function)
        parameters = self._signature.parameters
        if lacking := [name for name in provided if name not in parameters]:
            raise DefinitionError(
                f"{self.name} is atomic, so it needs a parameter {lacking[0]!r} to work with."
            )
        self._callers_signature = self._signature.replace(
            parameters=[parameter for name, parameter in parameters.items() if name not in provided]
        )

    def dress(self, wrapper: Callable[..., Any]) -> Any:
        """Make a wrapper look like the function, without the parameters that callers do not pass."""
        wrapper = wraps(self._function)(wrapper)
        vars(wrapper).update({MARK: self.mark, "__signature__": self._callers_signature})
        return wrapper

    def blocking_wrapper(self) -> Any:
        return self.dress(lambda *args, **kwargs: drive(self.run(args, kwargs)))

    def async_wrapper(self) -> Any:
        async def wrapper(*args: Any, **kwargs: Any) -> Any:
            return await self.run(args, kwargs)

        return self.dress(wrapper)

    async def run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        attempt = inside.get()
        if not isinstance(attempt, Attempt):
            raise NoTransaction(
                f"{self.name} is atomic, so it runs only as a step, a compensation or a confirm in a "
                "transaction. Put @step, or the step's .compensate or .confirm, above atomic."
            )
        if getattr(attempt, "on_temporal", False):
            raise DefinitionError(f"{self.name} is atomic, which does not work on Temporal.")
        arguments = self._callers_signature.bind(*args, **kwargs).arguments
        step, receipt = attempt.call.definition, attempt.receipt
        if receipt is not None and receipt.transaction is not None:
            # It is reached through super(), or as a helper, and so is part of the function that is running.
            if receipt.transaction.mark.database != self.mark.database:
                raise UsageError(
                    f"{self.name} is atomic on another database than {step.title}, which called it. Two "
                    "transactions cannot commit as one, so give each a step of its own."
                )
            return await self.call(attempt, arguments, receipt.transaction)
        owner = step if attempt.direction is FORWARD else step.handler(attempt.direction)
        if owner is None or owner.atomic is not self.mark:
            raise UsageError(
                f"{self.name} is atomic, and was called from {step.title} outside an atomic function. Put "
                "atomic on the step itself, and functools.wraps in any decorator between the two."
            )
        return await _Passage(self, attempt, arguments).run()

    def call(self, attempt: Attempt, arguments: dict[str, Any], current: _Open) -> Coroutine[Any, Any, Any]:
        handler = attempt.call.definition.compensation
        # This function may be the step's compensation, or the base method that the compensation overrides.
        if handler and handler.name == self._function.__name__:
            blank = {name for name, value in arguments.items() if value is None}
            arguments = arguments | {name: current.result[name] for name in blank & current.result.keys()}
        bound = inspect.BoundArguments(self._signature, arguments | dict(current.transaction.arguments))
        return done(self._function(*bound.args, **bound.kwargs))


class _Passage:
    """One attempt's way through the barrier."""

    _is_in_the_work = False  # from the start of the step's function until its result is in the row

    def __init__(self, function: AtomicFunction, attempt: Attempt, arguments: dict[str, Any]) -> None:
        self._function, self._attempt, self._arguments = function, attempt, arguments
        self._call, self._step = attempt.call, attempt.call.definition
        self._key = attempt.barrier_key
        self._receipt: Receipt = attempt.open_receipt()

    async def run(self) -> Any:
        self._receipt.set_running(True)
        try:
            return await (self._take_step() if self._attempt.direction is FORWARD else self._handle())
        finally:
            self._receipt.set_running(False)

    async def _begin(self, transaction: Transaction) -> Table:
        table = Table(await transaction.begin(), with_results=True)
        if await table.connection.commits_each_statement():
            raise UsageError(
                f"{self._function.name} is atomic, and its connection is in autocommit mode, where nothing "
                "can be rolled back. Give it an engine without isolation_level='AUTOCOMMIT'."
            )
        return table

    async def _work(
        self, transaction: Transaction, table: Table, answer: bool, result: Mapping[str, Any]
    ) -> Any:
        current = _Open(self._function.mark, transaction, table.connection, answer, result)
        self._receipt.set_transaction(current)
        try:
            value = await self._function.call(self._attempt, self._arguments, current)
        finally:
            self._receipt.set_transaction(None)
        if not await transaction.flush():
            raise self._broken()
        return value

    async def _keep(self, table: Table, result: str) -> None:
        """In a failed PostgreSQL transaction this write raises, where a commit would silently roll back."""
        if not await table.keep(self._key, self._attempt.direction, result):
            raise self._broken()

    def _broken(self) -> UsageError:
        return UsageError(
            f"{self._function.name} is atomic, and ended or broke its database transaction itself. To give "
            "up, raise. To go on after a database error, put that statement in a savepoint."
        )

    # The step.

    async def _take_step(self) -> Any:
        try:
            return await self._take_step_once()
        except Exception as error:
            # Nothing can keep a function from committing on the driver's own connection.
            if self._is_in_the_work and not self._step.is_rejection(error) and await self._has_committed():
                self._receipt.set_may_have_committed(True)
            raise

    async def _take_step_once(self) -> Any:
        transaction = self._function.new_transaction()
        try:
            table = await self._begin(transaction)
            if not await table.arrive(self._key, FORWARD):
                return self._repeat(await table.read(self._key))
            self._is_in_the_work = True
            value = await self._work(transaction, table, True, {})
            recorded = self._step.projected(value)
            await self._keep(table, self._pack(recorded))
            self._is_in_the_work = False
            self._receipt.note_result(value, recorded)
            self._receipt.set_may_have_committed(True)
            try:
                await transaction.commit()
                return value
            except Exception as error:
                pass_on(error)
                failure = error
        finally:
            await transaction.close()
        has_only_lost_the_reply = await self._has_committed() and transaction.is_from_the_database(failure)
        if has_only_lost_the_reply and self._step.is_final:
            return value  # No compensation could ask later, and a failure would be left to a person.
        raise failure

    def _repeat(self, row: Row) -> Any:
        if row.direction is not FORWARD:
            raise Rejected(f"{self._step.title} comes too late: its transaction has gone on without it.")
        self._receipt.set_may_have_committed(True)
        result = self._unpack(row)
        self._receipt.note_result(result, result)
        return result

    async def _has_committed(self) -> bool | None:
        """Whether an attempt that raised has committed all the same, or None if the database cannot be asked.

        The barrier's insert blocks until that transaction has ended.
        """
        transaction = self._function.new_transaction()
        try:
            try:
                table = await self._begin(transaction)
                if await table.arrive(self._key, FORWARD):
                    self._receipt.set_may_have_committed(False)
                    return False
                return (await table.read(self._key)).direction is FORWARD
            finally:
                await transaction.close()
        except Exception as error:
            pass_on(error)
            return None

    # Its compensation and its confirm.

    async def _handle(self) -> None:
        transaction = self._function.new_transaction()
        try:
            table = await self._begin(transaction)
            await self._handle_once(transaction, table)
            await transaction.commit()
        finally:
            await transaction.close()

    async def _handle_once(self, transaction: Transaction, table: Table) -> None:
        call, direction = self._call, self._attempt.direction
        is_first = await table.arrive(self._key, direction)
        if is_first and call.is_atomic:
            if call.effect is DONE:
                raise SagaError(
                    f"{self._step.title} returned, yet the barrier has no row {self._key}. It was pruned, or "
                    "this database has lost the step. Look it up, do by hand what is needed, and skip this."
                )
        elif is_first or await table.settle(self._key, direction):
            result = {} if is_first or call.effect is DONE else self._lost_result(await table.read(self._key))
            await self._work(transaction, table, not (is_first and direction is COMPENSATE), result)
            if is_first and call.effect is not DONE:
                await self._require_own_tolerance(table)
        else:
            return
        await self._keep(table, "")  # Nobody will ask for the result again.

    async def _require_own_tolerance(self, table: Table) -> None:
        """Refuse an undo whose `tolerant=True` may have relied on a `barrier.enter` that is now gone."""
        if not self._receipt.has_asked_the_barrier and await table.is_entered_by_hand(self._key):
            raise SagaError(
                f"{self._step.title} was not atomic when it ran, and the barrier has no row {self._key}. If "
                "it called barrier.enter(), it never took effect: skip this. If not, undo it by hand first."
            )

    def _lost_result(self, row: Row) -> dict[str, Any]:
        if row.result is None and not self._call.is_atomic:  # The step called `barrier.enter` itself.
            return {}
        assert self._step.compensation is not None
        result, taker = self._unpack(row), self._step.compensation.result_parameter(self._step)
        self._receipt.note_step_found()
        return {} if taker is None else {taker: result}

    # The result in the row.

    def _pack(self, recorded: Any) -> str:
        text = codec.encode(recorded, self._step.result_name, Role.RESULT)
        return encryption.seal(settings.active().keyring(), text, f"barrier {self._key}")

    def _unpack(self, row: Row) -> Any:
        if row.result is None:
            raise SagaError(
                f"{self._step.title} has committed without its result: it committed by itself, or before it "
                "was atomic. Look up what it did."
            )
        return codec.decode(
            encryption.unseal(settings.active().keyring(), row.result, f"barrier {self._key}")
        )
