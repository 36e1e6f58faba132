"""`atomic` for Django."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, overload

from asgiref.sync import async_to_sync, sync_to_async
from django import db
from django.db import transaction

from sagadsl.barrier.atomic import AtomicFunction, Transaction
from sagadsl.barrier.connections import DjangoConnection
from sagadsl.core.concurrency.runtime import drive
from sagadsl.core.errors import DefinitionError, UsageError
from sagadsl.dsl.declarations import is_async_function

F = TypeVar("F", bound=Callable[..., Any])


class _AtomicBlock(Transaction):
    _block: Any = None  # while it is open
    _has_begun_hooks = False

    def __init__(self, alias: str) -> None:
        self._connection = db.connections[alias]

    async def begin(self) -> DjangoConnection:
        connection = self._connection
        if not connection.in_atomic_block and not connection.get_autocommit():
            raise UsageError(
                f"The database {connection.alias!r} has AUTOCOMMIT off, so Django would not commit an atomic "
                "step. Give the step an alias that has it on."
            )
        block = transaction.atomic(connection.alias, durable=True)
        block.__enter__()
        self._block = block
        return DjangoConnection(connection)

    async def flush(self) -> bool:
        return not self._connection.needs_rollback

    async def commit(self) -> None:
        block, self._block = self._block, None
        hooks = self._connection.run_on_commit  # Django takes each off this list as it calls it.
        count = len(hooks)
        try:
            block.__exit__(None, None, None)
        finally:
            self._has_begun_hooks = len(hooks) < count

    def is_from_the_database(self, error: Exception) -> bool:
        return isinstance(error, db.Error) and not self._has_begun_hooks

    async def close(self) -> None:
        if self._block is not None:
            block, self._block = self._block, None
            block.__exit__(Exception, None, None)


def _decorate(alias: str, function: Any) -> Any:
    guarded = AtomicFunction(function, alias, partial(_AtomicBlock, alias))
    if not is_async_function(function):
        return guarded.blocking_wrapper()

    # Django's transactions are blocking, and belong to a thread. So the ORM's thread holds this one open,
    # and serves the queries of the function, which runs on the event loop.
    async def on_the_loop(args: Any, kwargs: Any) -> Any:
        return await function(*args, **kwargs)

    @wraps(function)
    def blocking(*args: Any, **kwargs: Any) -> Any:
        return async_to_sync(on_the_loop)(args, kwargs)

    in_thread = AtomicFunction(blocking, alias, guarded.new_transaction)

    async def wrapper(*args: Any, **kwargs: Any) -> Any:
        return await sync_to_async(lambda: drive(in_thread.run(args, kwargs)))()

    return in_thread.dress(wrapper)


@overload
def atomic(using: F) -> F: ...
@overload
def atomic(using: str | None = None) -> Callable[[F], F]: ...
def atomic(using: Any = None) -> Any:
    """Run a step, a compensation or a confirm exactly once, in one transaction of a database.

    Write `@atomic` for the default database, and `@atomic(using="other")` for another.
    """
    if callable(using):
        return _decorate(db.DEFAULT_DB_ALIAS, using)
    if using is not None and not isinstance(using, str):
        raise DefinitionError(f"atomic(using=) takes the alias of a database in DATABASES, not {using!r}.")
    return partial(_decorate, using or db.DEFAULT_DB_ALIAS)
