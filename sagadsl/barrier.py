"""For the service that a saga calls: do each piece of work once, and never after its undo.

    with connection:  # the service's own transaction
        if barrier.enter(connection, step_key, "forward"):
            connection.execute("UPDATE stock SET free = free - 1")

The barrier keeps one row for each step key, and writes it in the caller's transaction. The row and the work
therefore commit or vanish together, and only work inside that transaction is guarded.
"""

from __future__ import annotations

import sqlite3
import sys
from contextlib import AsyncExitStack
from inspect import isawaitable
from typing import TYPE_CHECKING, Any

from sagadsl.core.errors import UsageError
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.options import label
from sagadsl.core.runtime import drive
from sagadsl.core.times import Duration, seconds

if TYPE_CHECKING:
    import psycopg

__all__ = ["SCHEMA", "enter", "enter_async", "prune", "prune_async"]

SCHEMA = """CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL
)"""

# The first call for a key inserts its row. A rival waits at the unique index until that transaction ends.
_ARRIVE = "INSERT INTO sagadsl_barrier (direction, step_key, at) VALUES (?, ?, {now}) ON CONFLICT DO NOTHING"
_SETTLE = "UPDATE sagadsl_barrier SET direction = ?, at = {now} WHERE step_key = ? AND direction = 'forward'"
_PRUNE = "DELETE FROM sagadsl_barrier WHERE at <= {now} - ?"

_CREATION_LOCK = int.from_bytes(b"sagabarr")


class _Sqlite:
    is_async = False

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    async def commits_each_statement(self) -> bool:
        connection = self._connection
        autocommit = connection.isolation_level is None or getattr(connection, "autocommit", None) is True
        return autocommit and not connection.in_transaction

    async def change(self, sql: str, *values: object) -> int:
        # Nothing is read first, not even by IF NOT EXISTS: SQLite lets a transaction wait for the write
        # lock only if it has read nothing.
        sql = sql.format(now="(julianday('now') - julianday('1970-01-01')) * 86400")
        if (changed := self._unless("no such table", sql, *values)) is not None:
            return changed
        self._unless("already exists", SCHEMA)
        return self._connection.execute(sql, values).rowcount

    def _unless(self, excuse: str, sql: str, *values: object) -> int | None:
        try:
            return self._connection.execute(sql, values).rowcount
        except sqlite3.OperationalError as error:
            if excuse not in str(error):
                raise
            return None


class _Postgres:
    _has_table = False  # known for one call only, since a rollback takes a new table away again

    def __init__(self, connection: Any) -> None:
        from psycopg import AsyncConnection, AsyncCursor, Cursor
        from psycopg.rows import scalar_row

        self.is_async = isinstance(connection, AsyncConnection)
        self._connection = connection
        cursor: Any = AsyncCursor if self.is_async else Cursor
        self._cursor = cursor(connection, row_factory=scalar_row)  # whatever factories the service has set

    async def commits_each_statement(self) -> bool:
        connection = self._connection
        if connection.autocommit and connection.info.pipeline_status:
            # A pipeline hides the transaction's status until it is synced, which a nested one does.
            async with AsyncExitStack() as stack:
                nested = connection.pipeline()
                await _done((stack.enter_async_context if self.is_async else stack.enter_context)(nested))
        return bool(connection.autocommit and connection.info.transaction_status.name == "IDLE")

    async def change(self, sql: str, *values: object) -> int:
        # Looking first spares the caller's transaction an error, and its role the CREATE privilege.
        if not self._has_table and await self._ask("SELECT to_regclass('sagadsl_barrier') IS NULL"):
            await self._ask("SELECT pg_advisory_xact_lock(%s)", _CREATION_LOCK)
            await _done(self._cursor.execute(SCHEMA.replace("TABLE", "TABLE IF NOT EXISTS"), prepare=False))
        self._has_table = True
        sql = sql.format(now="date_part('epoch', clock_timestamp())").replace("?", "%s")
        # Counted in SQL, because in pipeline mode `rowcount` is not known yet.
        counted = f"WITH changed AS ({sql} RETURNING 1) SELECT count(*) FROM changed"
        return int(await self._ask(counted, *values))

    async def _ask(self, sql: str, *values: object) -> Any:
        await _done(self._cursor.execute(sql, values, prepare=False))  # a pooler may forget what is prepared
        return await _done(self._cursor.fetchone())


async def _done(value: Any) -> Any:
    return await value if isawaitable(value) else value


def _database(connection: object, awaited: bool) -> _Sqlite | _Postgres:
    driver = sys.modules.get("psycopg")
    database: _Sqlite | _Postgres
    if isinstance(connection, sqlite3.Connection):
        database = _Sqlite(connection)
    elif driver and isinstance(connection, driver.Connection | driver.AsyncConnection):
        database = _Postgres(connection)
    else:
        kind = type(connection)
        raise UsageError(
            f"The barrier needs a sqlite3 or psycopg 3 connection, not a {kind.__module__}.{kind.__name__}. "
            "Django has one at connection.connection, and SQLAlchemy at "
            "session.connection().connection.driver_connection."
        )
    if database.is_async and not awaited:
        raise UsageError("This connection is async, so await enter_async() or prune_async().")
    if awaited and not database.is_async:
        raise UsageError("This connection is blocking, so call enter() or prune().")
    return database


async def _enter(database: _Sqlite | _Postgres, step_key: str, direction: str) -> bool:
    key = label(step_key, "step_key")
    try:
        way = Direction(str(direction).strip().lower())
    except ValueError:
        raise UsageError(
            f"The direction must be 'forward', 'compensate' or 'confirm', not {direction!r}."
        ) from None
    if await database.commits_each_statement():
        raise UsageError(
            "The connection is in autocommit mode with no transaction open, so the barrier would count the "
            "work as done even if it then failed. Open a transaction around barrier.enter() and the work: "
            "execute BEGIN, or with psycopg use `with connection.transaction():`."
        )
    if await database.change(_ARRIVE, way.value, key):
        # An undo that comes first has nothing to undo, and its row shuts the forward call out. A confirm is
        # sent only for a step that returned, so it holds good even if that step's row has been pruned.
        return way is not COMPENSATE
    return way is not FORWARD and bool(await database.change(_SETTLE, way.value, key))


def enter(connection: sqlite3.Connection | psycopg.Connection[Any], step_key: str, direction: str) -> bool:
    """Return whether to do the work. Call it first in the transaction that does it.

    `step_key` is the saga's `current().step_key`, and `direction` is "forward", "compensate" or "confirm".
    The answer is False for a repeat, for an undo of what never happened, and for anything after an undo or a
    confirm. Commit either way. To refuse the work, roll back.
    """
    return drive(_enter(_database(connection, False), step_key, direction))


async def enter_async(connection: psycopg.AsyncConnection[Any], step_key: str, direction: str) -> bool:
    """Like `enter`, on an async psycopg connection."""
    return await _enter(_database(connection, True), step_key, direction)


def prune(connection: sqlite3.Connection | psycopg.Connection[Any], older_than: Duration) -> int:
    """Forget the keys that have not changed for `older_than`, and return how many. The caller commits.

    An undo of a forgotten key looks like an undo of what never happened, so keep keys for longer than any
    transaction can still be undone.
    """
    return drive(_database(connection, False).change(_PRUNE, seconds(older_than, "older_than", zero=True)))


async def prune_async(connection: psycopg.AsyncConnection[Any], older_than: Duration) -> int:
    """Like `prune`, on an async psycopg connection."""
    return await _database(connection, True).change(_PRUNE, seconds(older_than, "older_than", zero=True))
