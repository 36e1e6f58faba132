"""Steps on your own database that take effect exactly once, with SQLAlchemy.

@step
@atomic(Session)
def spend(session, account_id, points): ...

spend(7, 30)  # Callers pass no session.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

from sqlalchemy import Engine, event
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.orm import Session

from sagadsl.barrier.atomic import AtomicFunction, Transaction
from sagadsl.barrier.connections import SqlalchemyConnection, done
from sagadsl.core.concurrency.runtime import AWAITING
from sagadsl.core.errors import DefinitionError, UsageError
from sagadsl.core.text import type_name
from sagadsl.dsl.declarations import is_async_function, signature_of
from sagadsl.engine.frameworks.sqlalchemy import statements

if TYPE_CHECKING:  # It needs greenlet, which blocking applications may lack.
    from sqlalchemy.ext.asyncio import AsyncSession

__all__ = ["atomic"]

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
S = TypeVar("S", bound="Session | AsyncSession")
S_co = TypeVar("S_co", covariant=True)
S_contra = TypeVar("S_contra", contravariant=True)


class _Method(Protocol[S_contra, P, R_co]):
    def __call__(_, self: Any, session: S_contra, *args: P.args, **kwargs: P.kwargs) -> R_co: ...  # pyright: ignore


class _Function(Protocol[S_contra, P, R_co]):
    def __call__(self, session: S_contra, *args: P.args, **kwargs: P.kwargs) -> R_co: ...


class _Decorator(Protocol[S_co]):
    """A type checker can take `session` away only from the front. Elsewhere, any arguments pass."""

    @overload
    def __call__(self, function: _Method[S_co, P, R], /) -> Callable[Concatenate[Any, P], R]: ...
    @overload
    def __call__(self, function: _Function[S_co, P, R], /) -> Callable[P, R]: ...
    @overload
    def __call__(self, function: Callable[..., R], /) -> Callable[..., R]: ...


def _require_fit(name: str, is_async: bool, session_class: type) -> None:
    if is_async != hasattr(session_class, "run_sync"):
        kind, maker = ("async", "an async_sessionmaker") if is_async else ("sync", "a sessionmaker")
        raise DefinitionError(f"{name} is {kind}, and its sessions are not. Give its atomic() {maker}.")


class _SessionTransaction(Transaction):
    _session: Any = None
    _has_written_elsewhere = False

    def __init__(self, factory: Any, name: str, is_async: bool) -> None:
        self._factory, self._name, self._is_async = factory, name, is_async
        self._at_the_end: list[Callable[[], object]] = []

    async def begin(self) -> SqlalchemyConnection:
        session = self._new_session()
        self._session, self._blocking = session, getattr(session, "sync_session", session)
        self.arguments = {"session": session}
        self._blocking.expire_on_commit = False  # What the step returns outlives the session.
        connection = SqlalchemyConnection(await done(session.connection()))
        self._began = self._blocking.get_transaction()
        # Code that is shared with the rest of the application commits as it goes. Here that must wait.
        self._replace(self._blocking, "commit", self._blocking.flush)
        self._replace(connection.blocking, "commit", lambda: None)
        if hasattr(self._factory, "registry"):
            self._replace(self._blocking, "close", partial(self._refuse_removal, sys.exception()))
        self._listen(self._blocking, "before_commit", self._refuse_commit)
        self._connections = {connection.blocking}
        self._listen(self._blocking, "after_begin", self._watch_other_connection)
        return connection

    def _replace(self, target: Any, method: str, stand_in: Callable[[], None]) -> None:
        setattr(target, method, stand_in)
        self._at_the_end.append(partial(delattr, target, method))

    def _listen(self, target: Any, name: str, listener: Callable[..., None]) -> None:
        event.listen(target, name, listener)
        self._at_the_end.append(partial(event.remove, target, name, listener))

    def _new_session(self) -> Any:
        registry = getattr(self._factory, "registry", None)
        session = (self._factory if registry is None else self._factory.session_factory)()
        if not isinstance(getattr(session, "sync_session", session), Session) or session.in_transaction():
            raise UsageError(
                f"The factory in the atomic() of {self._name} must return a new session, and returned a "
                f"{type_name(session)} that is not one. Give it a sessionmaker."
            )
        _require_fit(self._name, self._is_async, type(session))
        if registry is not None:  # A scoped session stands for this one, so that no write goes round it.
            self._at_the_end.append(partial(registry.set, registry()) if registry.has() else registry.clear)
            registry.set(session)
        return session

    def _refuse_commit(self, session: Session) -> None:
        if not session.in_nested_transaction():
            raise UsageError(f"{self._name} is atomic, so it may not commit the session's transaction.")

    def _refuse_removal(self, callers_error: BaseException | None) -> None:
        """The scoped session would then stand for a new one, whose commits go round the barrier."""
        if (error := sys.exception()) is not None and error is not callers_error:
            raise error  # The function is tidying up after a failure, which its caller should get.
        raise UsageError(
            f"{self._name} is atomic, so it may not close or remove its scoped session. Leave that out: the "
            "session is closed when the function has ended."
        )

    def _watch_other_connection(self, session: Session, transaction: object, connection: Any) -> None:
        """A session with several binds commits them one by one, and the barrier is only in the first."""
        if connection not in self._connections:
            self._connections.add(connection)
            self._replace(connection, "commit", lambda: None)
            self._listen(connection, "after_cursor_execute", self._note_write)

    def _note_write(self, connection: object, cursor: object, statement: str, *_: object) -> None:
        self._has_written_elsewhere |= statements.writes(statements.keywords_of(statement), cursor)

    async def flush(self) -> bool:
        if self._blocking.get_transaction() is not self._began:
            return False
        if not self._blocking.is_active:  # A flush has failed, and the function has caught the error.
            return False
        await done(self._session.flush())
        if self._has_written_elsewhere:
            raise UsageError(
                f"{self._name} is atomic, and its session wrote through another bind than its default one. "
                "Two transactions cannot commit as one, so give each database a step and a sessionmaker."
            )
        return True

    def _put_back(self) -> None:
        while self._at_the_end:
            self._at_the_end.pop()()

    async def commit(self) -> None:
        self._put_back()
        await done(self._session.commit())

    def is_from_the_database(self, error: Exception) -> bool:
        return isinstance(error, DBAPIError) and error.statement is None

    async def close(self) -> None:
        self._put_back()
        if self._session is not None:
            await (AWAITING.shield(self._end_session()) if self._is_async else self._end_session())

    async def _end_session(self) -> None:
        # Nothing is left to roll back on a dead connection, or once a listener has failed after the commit.
        with suppress(SQLAlchemyError):
            await done(self._session.rollback())
        await done(self._session.close())


def _require_factory(factory: Any) -> None:
    if isinstance(getattr(factory, "sync_engine", factory), Engine) or not callable(factory):
        raise DefinitionError(
            f"atomic() takes a session factory, such as sessionmaker(engine), not a {type_name(factory)}."
        )
    if inspect.isfunction(factory) and "session" in signature_of(factory).parameters:
        raise DefinitionError(f"{factory.__qualname__} has @atomic with no factory. Write @atomic(Session).")


def atomic(sessions: Callable[[], S], /) -> _Decorator[S]:
    """Run a step, a compensation or a confirm exactly once, in one transaction of a new session.

    `sessions` is a `sessionmaker`, an `async_sessionmaker`, a `scoped_session`, or a function that returns a
    new session. The decorated function gets the session as its parameter `session`.
    """
    _require_factory(sessions)

    def decorate(function: Any) -> Any:
        def new_transaction() -> Transaction:
            return _SessionTransaction(sessions, guarded.name, is_async)

        guarded = AtomicFunction(function, sessions, new_transaction, provided=("session",))
        is_async = is_async_function(function)
        if session_class := getattr(getattr(sessions, "session_factory", sessions), "class_", None):
            _require_fit(guarded.name, is_async, session_class)
        return guarded.async_wrapper() if is_async else guarded.blocking_wrapper()

    return decorate
