"""The kinds of connection that the barrier can write through, behind one face.

Statements have `?` for each value. Every method is a coroutine, which suspends only if the connection is
async.
"""

import itertools
import re
import sqlite3
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AsyncExitStack
from inspect import isawaitable
from typing import Any

from sagadsl.core.errors import UsageError
from sagadsl.core.text import type_name
from sagadsl.engine.frameworks.sqlalchemy.statements import waits_for_commit


async def done(value: Any) -> Any:
    """The value of a call that may or may not be async."""
    return await value if isawaitable(value) else value


class Connection(ABC):
    dialect: str  # "sqlite" or "postgresql", if it is one that the barrier knows
    driver: Any  # the connection at the bottom, by which two faces of one connection are known

    @abstractmethod
    async def commits_each_statement(self) -> bool: ...

    @abstractmethod
    async def execute(self, sql: str, *values: object) -> int:
        """Return the number of rows that it changed."""

    @abstractmethod
    async def fetch(self, sql: str, *values: object) -> Sequence[Any]:
        """Return its one row."""


def _sqlite_autocommits(driver: Any) -> bool:
    autocommit = driver.isolation_level is None or getattr(driver, "autocommit", None) is True
    return autocommit and not driver.in_transaction


class _Sqlite3(Connection):
    dialect = "sqlite"

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.driver: sqlite3.Connection = connection

    async def commits_each_statement(self) -> bool:
        return _sqlite_autocommits(self.driver)

    async def execute(self, sql: str, *values: object) -> int:
        return self.driver.execute(sql, values).rowcount

    async def fetch(self, sql: str, *values: object) -> Sequence[Any]:
        return tuple(self.driver.execute(sql, values).fetchone())


class _Psycopg(Connection):
    dialect = "postgresql"

    def __init__(self, connection: Any) -> None:
        from psycopg import AsyncConnection, AsyncCursor, Cursor
        from psycopg.rows import tuple_row

        self.driver = connection
        self._is_async = isinstance(connection, AsyncConnection)
        cursor: Any = AsyncCursor if self._is_async else Cursor
        self._cursor = cursor(connection, row_factory=tuple_row)  # whatever factories the service has set

    async def commits_each_statement(self) -> bool:
        connection = self.driver
        if connection.autocommit and connection.info.pipeline_status:
            # A pipeline hides the transaction's status until it is synced, which a nested one does.
            async with AsyncExitStack() as stack:
                nested = connection.pipeline()
                await done((stack.enter_async_context if self._is_async else stack.enter_context)(nested))
        return bool(connection.autocommit and connection.info.transaction_status.name == "IDLE")

    async def execute(self, sql: str, *values: object) -> int:
        # A pooler may forget what is prepared.
        await done(self._cursor.execute(sql.replace("?", "%s"), values, prepare=False))
        return int(self._cursor.rowcount)

    async def fetch(self, sql: str, *values: object) -> Sequence[Any]:
        await self.execute(sql, *values)
        return tuple(await done(self._cursor.fetchone()))


class DjangoConnection(Connection):
    def __init__(self, connection: Any) -> None:
        connection.ensure_connection()
        self._connection = connection
        self.dialect, self.driver = connection.vendor, connection.connection

    async def commits_each_statement(self) -> bool:
        return not self._connection.in_atomic_block and self._connection.get_autocommit()

    async def execute(self, sql: str, *values: object) -> int:
        with self._connection.cursor() as cursor:
            cursor.execute(sql.replace("?", "%s"), values)
            return int(cursor.rowcount)

    async def fetch(self, sql: str, *values: object) -> Sequence[Any]:
        with self._connection.cursor() as cursor:
            cursor.execute(sql.replace("?", "%s"), values)
            return tuple(cursor.fetchone())


class SqlalchemyConnection(Connection):
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self.blocking = getattr(connection, "sync_connection", connection)
        self.dialect, self.driver = connection.dialect.name, self.blocking.connection.driver_connection

    async def commits_each_statement(self) -> bool:
        if self.dialect == "sqlite":
            return _sqlite_autocommits(self.driver)
        return not waits_for_commit(self.blocking)

    async def _send(self, sql: str, values: tuple[object, ...]) -> Any:
        numbers = itertools.count()
        statement = sys.modules["sqlalchemy"].text(re.sub(r"\?", lambda _: f":value{next(numbers)}", sql))
        named = {f"value{number}": value for number, value in enumerate(values)}
        return await done(self._connection.execute(statement, named))

    async def execute(self, sql: str, *values: object) -> int:
        return int((await self._send(sql, values)).rowcount)

    async def fetch(self, sql: str, *values: object) -> Sequence[Any]:
        return tuple((await self._send(sql, values)).one())


def _is_a(value: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in classes))


async def connection_of(given: Any, awaited: bool) -> Connection:
    """Make sense of what was passed to one of the barrier's functions."""
    is_async_session = _is_a(given, "sqlalchemy.ext.asyncio", "AsyncSession", "async_scoped_session")
    is_async_connection = _is_a(given, "sqlalchemy.ext.asyncio", "AsyncConnection")
    is_async = is_async_session or is_async_connection or _is_a(given, "psycopg", "AsyncConnection")
    if is_async and not awaited:
        raise UsageError("This connection is async, so await enter_async() or prune_async().")
    connection: Connection
    if isinstance(given, sqlite3.Connection):
        connection = _Sqlite3(given)
    elif _is_a(given, "psycopg", "Connection", "AsyncConnection"):
        connection = _Psycopg(given)
    elif is_async_session or _is_a(given, "sqlalchemy.orm", "Session", "scoped_session"):
        connection = SqlalchemyConnection(await done(given.connection()))
    elif is_async_connection or _is_a(given, "sqlalchemy", "Connection"):
        connection = SqlalchemyConnection(given)
    elif hasattr(given, "in_atomic_block"):  # Django's `connection` is a proxy, of no telling class.
        connection = DjangoConnection(given)
    else:
        raise UsageError(
            f"The barrier cannot write through this, which is not a connection but a {type_name(given)}. It "
            "takes a connection of sqlite3, psycopg 3 or Django, or a connection or a session of SQLAlchemy."
        )
    if awaited and not is_async:
        raise UsageError("This connection is blocking, so call enter() or prune().")
    return connection
