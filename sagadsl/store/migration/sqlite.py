"""The migration of a SQLite store, and the one question that is asked of a store that is not migrated."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sagadsl.core.errors import StoreUnavailable
from sagadsl.core.status import ACTIVE, UNFINISHED
from sagadsl.core.text import printable
from sagadsl.store.base import DEFAULT_LEASE
from sagadsl.store.migration.scripts import STILL_AT_WORK, sqlite_statements
from sagadsl.store.records import FORMAT
from sagadsl.store.sql import Life, has_status
from sagadsl.store.sqlite.connection import SCHEMA, Connection

PATIENCE = 600.0  # seconds to wait for the turn to write, which a rival holds for its whole migration


class _File(Connection):
    """A store's file in any format."""

    def hold_if_copied(self, connection: sqlite3.Connection) -> None:
        """Format 1 has nothing by which a copy could be told from its original."""


def _refusal(path: Path, verb: str, cause: str, transient: bool = False) -> StoreUnavailable:
    message = f"The store {printable(str(path))} cannot be {verb}: {cause.rstrip('.')}."
    return StoreUnavailable(message, transient=transient)


@contextmanager
def _opened(path: Path, verb: str) -> Iterator[_File]:
    file = _File(path, partial(_refusal, path, verb), lambda found: None)
    try:
        yield file
    finally:
        file.close(for_good=True)


def _has_format_1(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA user_version").fetchall() == [(1,)]


def is_old(path: Path) -> bool:
    """Whether there is a store of format 1 at this path. Nothing is created."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    with _opened(path, "used") as file:
        return file.read(_has_format_1, DEFAULT_LEASE)


def count_open_work(path: Path, created_before: float) -> int:
    """How many transactions in a store of format 1 are unfinished or need attention."""
    sql = f"""SELECT count(*) FROM saga_transactions
              WHERE ({has_status(UNFINISHED)} OR uid IN (SELECT uid FROM saga_flags)) AND created < ?"""
    with _opened(path, "used") as file:
        [(count,)] = file.read(lambda old: old.execute(sql, (created_before,)).fetchall(), DEFAULT_LEASE)
    return int(count)


def migrate(path: Path) -> int | None:
    if not is_old(path):
        return None
    with _opened(path, "migrated") as file:
        return file.write(partial(_convert, file), True, PATIENCE)


def _convert(file: _File, connection: sqlite3.Connection) -> int | None:
    """This runs during a turn, so no process of either release can begin or take a transaction meanwhile."""
    connection.create_function("is_utf8", 1, _is_utf8)
    connection.execute("PRAGMA temp_store = FILE")  # This keeps memory bounded.
    connection.execute("PRAGMA secure_delete = ON")  # No value may outlive its record in a free page.
    connection.execute("PRAGMA ignore_check_constraints = ON")  # One damaged header must not stop the rest.
    connection.execute("BEGIN IMMEDIATE")
    if not _has_format_1(connection):  # A rival has done it.
        return None
    owners = f"SELECT DISTINCT owner FROM saga_transactions WHERE {has_status(ACTIVE)} AND owner <> ''"
    if any(file.locks.life(str(owner)) is Life.ALIVE for (owner,) in connection.execute(owners).fetchall()):
        raise _refusal(file.path, "migrated", STILL_AT_WORK)
    for statement in sqlite_statements(SCHEMA):
        connection.execute(statement)
    connection.execute("INSERT INTO saga_identity (inode) VALUES (?)", (str(file.path.stat().st_ino),))
    connection.execute(f"PRAGMA user_version = {FORMAT}")
    [(count,)] = connection.execute("SELECT count(*) FROM saga_transactions").fetchall()
    connection.execute("COMMIT")
    # The WAL is now larger than the store. If a reader keeps it from shrinking, a later checkpoint does that.
    connection.execute("PRAGMA busy_timeout = 1000")
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    return int(count)


def _is_utf8(raw: bytes) -> bool:
    return raw.decode(errors="replace").encode() == raw
