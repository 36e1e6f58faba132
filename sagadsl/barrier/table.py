"""The barrier's table, in SQLite's and PostgreSQL's SQL. It is made, or upgraded, when it is first needed.

Version 0.1.0 made it without the column `result`. Only atomic steps need that, so only they add it. They
leave a value or empty text there, so NULL marks a row that `barrier.enter` wrote.
"""

from typing import NamedTuple

from sagadsl.barrier.connections import Connection
from sagadsl.core.errors import UsageError
from sagadsl.core.events import Direction

SCHEMA = """CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
)"""
UPGRADE = "ALTER TABLE sagadsl_barrier ADD COLUMN result TEXT"

_NOW = {
    "sqlite": "(julianday('now') - julianday('1970-01-01')) * 86400",
    "postgresql": "date_part('epoch', clock_timestamp())",
}
DIALECTS = frozenset(_NOW)

_ARRIVE = "INSERT INTO sagadsl_barrier (direction, step_key, at) VALUES (?, ?, {now}) ON CONFLICT DO NOTHING"
_SETTLE = "UPDATE sagadsl_barrier SET direction = ?, at = {now} WHERE step_key = ? AND direction = 'forward'"
_KEEP = "UPDATE sagadsl_barrier SET result = ? WHERE step_key = ? AND direction = ?"
_READ = "SELECT direction, result FROM sagadsl_barrier WHERE step_key = ?"
_BY_HAND = "SELECT EXISTS (SELECT 1 FROM sagadsl_barrier WHERE result IS NULL AND step_key <> ?)"
_PRUNE = "DELETE FROM sagadsl_barrier WHERE at <= {now} - ?"

_SQLITE_HAS_RESULTS = "SELECT count(*) FROM pragma_table_info('sagadsl_barrier') WHERE name = 'result'"
_POSTGRES_HAS = """SELECT to_regclass('sagadsl_barrier') IS NOT NULL, EXISTS (
    SELECT FROM pg_catalog.pg_attribute WHERE attrelid = to_regclass('sagadsl_barrier') AND attname = 'result'
)"""
_CREATION_LOCK = int.from_bytes(b"sagabarr")


class Row(NamedTuple):
    direction: Direction
    result: str | None


class Table:
    """The table as one database transaction sees it. A rollback takes a new table away again."""

    _is_ready = False

    def __init__(self, connection: Connection, *, with_results: bool = False) -> None:
        if connection.dialect not in DIALECTS:
            raise UsageError(
                f"The barrier works on SQLite and PostgreSQL, and this database is {connection.dialect}. "
                "Use a plain step there, and keep current().step_key in a unique column of your own."
            )
        self.connection = connection
        self._with_results = with_results

    async def arrive(self, key: str, direction: Direction) -> bool:
        """Return whether this is the first call for the key. A rival waits until this transaction ends."""
        return bool(await self._change(_ARRIVE, direction.value, key))

    async def settle(self, key: str, direction: Direction) -> bool:
        """Return whether the key's forward call was still waiting for its compensation or confirm."""
        return bool(await self._change(_SETTLE, direction.value, key))

    async def keep(self, key: str, direction: Direction, result: str) -> bool:
        """Return whether the row is as this transaction left it."""
        return bool(await self._change(_KEEP, result, key, direction.value))

    async def read(self, key: str) -> Row:
        direction, result = await self.connection.fetch(_READ, key)
        return Row(Direction(direction), result)

    async def is_entered_by_hand(self, key: str) -> bool:
        """Whether `barrier.enter` has been used here, for any other key."""
        return bool((await self.connection.fetch(_BY_HAND, key))[0])

    async def prune(self, seconds: float) -> int:
        return await self._change(_PRUNE, seconds)

    async def _change(self, sql: str, *values: object) -> int:
        sql = sql.format(now=_NOW[self.connection.dialect])
        change = self._change_sqlite if self.connection.dialect == "sqlite" else self._change_postgres
        changed = await change(sql, *values)
        self._is_ready = True
        return changed

    async def _change_sqlite(self, sql: str, *values: object) -> int:
        # Nothing is read first, not even by IF NOT EXISTS: SQLite lets a transaction wait for the write
        # lock only if it has read nothing.
        changed = await self._unless("no such table", sql, *values)
        if changed is None:
            await self._unless("already exists", SCHEMA)
            changed = await self.connection.execute(sql, *values)
        needs_a_look = self._with_results and not self._is_ready
        if needs_a_look and not (await self.connection.fetch(_SQLITE_HAS_RESULTS))[0]:
            await self.connection.execute(UPGRADE)
        return changed

    async def _unless(self, excuse: str, sql: str, *values: object) -> int | None:
        try:
            return await self.connection.execute(sql, *values)
        except Exception as error:  # Each framework wraps the driver's error in a class of its own.
            if excuse not in str(error):
                raise
            return None

    async def _change_postgres(self, sql: str, *values: object) -> int:
        if not self._is_ready:
            await self._prepare_postgres()
        # Counted in SQL, because in psycopg's pipeline mode `rowcount` is not known yet.
        counted = f"WITH changed AS ({sql} RETURNING 1) SELECT count(*) FROM changed"
        return int((await self.connection.fetch(counted, *values))[0])

    async def _prepare_postgres(self) -> None:
        """Looking first spares the caller's transaction an error, and its role the right to make tables."""
        exists, has_results = await self.connection.fetch(_POSTGRES_HAS)
        changes = [] if exists else [SCHEMA.replace("TABLE", "TABLE IF NOT EXISTS")]
        if self._with_results and not has_results:
            changes.append(UPGRADE.replace("COLUMN", "COLUMN IF NOT EXISTS"))
        try:
            for sql in changes and [f"SELECT pg_advisory_xact_lock({_CREATION_LOCK})", *changes]:
                await self.connection.execute(sql)
        except Exception as error:
            name = "UPGRADE" if exists else "SCHEMA"
            error.add_note(f"If this role may not change tables, put sagadsl.barrier.{name} in a migration.")
            raise
