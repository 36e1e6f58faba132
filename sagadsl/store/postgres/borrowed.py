"""Writing a submitted transaction on the application's own connection, inside its database transaction.

Its driver may have any style of placeholders, so the statements have none: values are spelled in hex.
"""

import json
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from sagadsl.core.concurrency.runtime import Runtime, is_awaitable
from sagadsl.core.errors import UsageError
from sagadsl.core.status import Status
from sagadsl.core.text import printable, type_name
from sagadsl.store.postgres.arguments import arguments, locking_argument
from sagadsl.store.postgres.schema import FINGERPRINT, identifier
from sagadsl.store.postgres.store import PostgresStore
from sagadsl.store.records import StoredEvent, Write, from_lines
from sagadsl.store.sealing import open_row


class Namesake(NamedTuple):
    status: Status
    saga: str
    first_events: list[StoredEvent]


def _is_a(value: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in classes))


def _literal(value: bytes | None, kind: str) -> str:
    return (
        "NULL" if value is None else f"CAST(convert_from(decode('{value.hex()}', 'hex'), 'UTF8') AS {kind})"
    )


class Borrowed:
    """A connection of psycopg's or Django's, or a connection or a session of SQLAlchemy's."""

    def __init__(self, runtime: Runtime, connection: Any) -> None:
        self._connection = connection
        self._execute: Callable[[str], Any]
        self._value: Callable[[Any], Any]
        is_async = _is_a(connection, "psycopg", "AsyncConnection") or _is_a(
            connection, "sqlalchemy.ext.asyncio", "AsyncConnection", "AsyncSession", "async_scoped_session"
        )
        if is_async and runtime.blocks:
            raise UsageError("connection= is async, so use `await submit_async()`.")
        if _is_a(connection, "psycopg", "Connection", "AsyncConnection"):
            self._dialect, self._execute = "postgresql", connection.execute
            self._value = lambda cursor: (cell := cursor.pgresult.get_value(0, 0)) and bytes(cell).decode()
        elif is_async or _is_a(connection, "sqlalchemy.orm", "Session", "scoped_session"):
            self._use_sqlalchemy(connection.get_bind() if hasattr(connection, "get_bind") else connection)
        elif _is_a(connection, "sqlalchemy", "Connection"):
            self._use_sqlalchemy(connection)
        elif hasattr(connection, "in_atomic_block"):  # Django's `connection` is a proxy, of no telling class.
            self._dialect, self._execute = connection.vendor, self._ask_django
            self._value = lambda value: value
        else:
            raise UsageError(
                "connection= takes a connection of psycopg 3 or Django, or a connection or a session of "
                f"SQLAlchemy, not a {type_name(connection)}."
            )

    def _use_sqlalchemy(self, bind: Any) -> None:
        text = sys.modules["sqlalchemy"].text
        self._dialect = bind.dialect.name
        self._execute = lambda sql: self._connection.execute(text(sql))
        self._value = lambda result: result.scalar()

    def _ask_django(self, sql: str) -> Any:
        with self._connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchone()[0]

    async def _ask(self, sql: str) -> Any:
        answer = self._execute(sql)
        return self._value(await answer if is_awaitable(answer) else answer)

    async def _holds(self, runtime: Runtime, store: PostgresStore) -> bool:
        """Whether the connection leads to this very store.

        None of these statements can fail, since that would end the application's transaction.
        """
        expected = await runtime.offload(store.fingerprint)
        schema = _literal(store.schema.encode(), "text")
        exists = f"""SELECT CAST(count(*) AS text) FROM pg_catalog.pg_tables
                     WHERE schemaname = {schema} AND tablename = 'saga_schema'"""
        if self._dialect != "postgresql" or await self._ask(exists) == "0":
            return False
        return bool(await self._ask(FINGERPRINT.format(schema=identifier(store.schema))) == expected)

    async def write(self, runtime: Runtime, store: PostgresStore, write: Write) -> Namesake | None:
        """Return None, or the transaction that has this id already."""
        if not await self._holds(runtime, store):
            raise UsageError(
                f"connection= leads to a database that does not hold the store {printable(store.name)}, "
                "so the two could not commit together. Keep the store there, or submit after the commit."
            )
        if write.is_sealed:
            await runtime.offload(store.prepare_to_seal)
        given = arguments([write])
        values = (given.rows, given.begun, given.labels, locking_argument(write))
        listed = ", ".join(_literal(value, "json") for value in values)
        answer = await self._ask(f"SELECT {identifier(store.schema)}.saga_write_submitted({listed})")
        if answer is None:
            return None
        if not (first := json.loads(answer)):
            raise store.no_key("nothing was submitted")
        uid, status, saga, rows = first
        await runtime.offload(store.wait_for_standby, uid, 1)
        texts = [open_row(store.keys, uid, seq, text)[0] for seq, text in enumerate(rows, 1)]
        return Namesake(Status(status), saga, list(from_lines(1, "\n".join(texts), 0.0)))
