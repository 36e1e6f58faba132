"""Replacing text in a SQLite store, and getting the old bytes out of its file and its WAL.

SQLite's `secure_delete` is not enough for that. When a page splits or merges, copies of the rows that moved
stay in its unused part, where nothing ever overwrites them. Only a VACUUM, which writes the file anew, does.

A VACUUM builds the new file in SQLite's temporary folder, and then copies it in through the WAL as one
commit. So it needs little memory, and loses nothing if it fails. Two things keep it from failing other
writers: it does not begin where it could fill their disk, and it is a long turn, which they wait out.
"""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager

from sagadsl.core.errors import StoreUnavailable
from sagadsl.store.rewriting import Change, Column
from sagadsl.store.sqlite.connection import WAL_LIMIT, Connection

READER_PATIENCE = 100  # milliseconds for which writers are held up while a checkpoint waits for readers
# Other writers take this process for frozen once it has had a minute, and a second for each megabyte.
LEAST_TIME, SLOWEST_RATE = 60.0, 1e6
NOTE_ERASURE = "UPDATE saga_identity SET erased = erased + 1"


def replace(connection: sqlite3.Connection, column: Column, changes: Sequence[Change]) -> bool:
    row = f"WHERE uid = ? AND {column.numbered_by} = ? AND {column.condition}"
    connection.execute("BEGIN IMMEDIATE")
    for uid, number, old, new in changes:
        # This is compared here, since damaged bytes do not equal the text that they are read as.
        found = connection.execute(
            f"SELECT {column.name} FROM {column.table} {row}", (uid, number)
        ).fetchall()
        if [str(text) for (text,) in found] != [old]:
            return False
        connection.execute(f"UPDATE {column.table} SET {column.name} = ? {row}", (new, uid, number))
    connection.execute(NOTE_ERASURE)
    connection.execute("COMMIT")
    return True


def vacuum(file: Connection, connection: sqlite3.Connection) -> int | None:
    """Return how many erasures that has covered, or None if there has been none since the last time."""
    [(erased, scrubbed)] = connection.execute("SELECT erased, scrubbed FROM saga_identity").fetchall()
    if erased == scrubbed:
        return None
    _require_room(file, connection)
    connection.execute("PRAGMA temp_store = FILE")
    try:
        with _long_turn(file):
            connection.execute("VACUUM")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
            raise
        raise StoreUnavailable(
            "There is no room for a temporary copy of the store. Free some space, or name a folder that has "
            "it in SQLITE_TMPDIR."
        ) from error
    finally:
        connection.execute("PRAGMA temp_store = MEMORY")
    return int(erased)


def _require_room(file: Connection, connection: sqlite3.Connection) -> None:
    """The temporary copy may be on the same disk as the WAL, which must then still have room to grow."""
    [(in_use,)] = connection.execute(
        """SELECT (page_count - freelist_count) * page_size
           FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    ).fetchall()
    needed, free = 2.1 * in_use + WAL_LIMIT, shutil.disk_usage(file.path.parent).free
    if free < needed:
        raise StoreUnavailable(
            f"Writing the store anew takes {needed / 1e6:,.0f} MB of free space, and its disk has "
            f"{free / 1e6:,.0f} MB. Free some."
        )


def _long_turn(file: Connection) -> AbstractContextManager[None]:
    return file.locks.long_turn(LEAST_TIME + file.path.stat().st_size / SLOWEST_RATE)


def empty_wal(file: Connection, erased: int, connection: sqlite3.Connection) -> bool:
    """Until this succeeds, the file has its old pages. Return False if a reader is still using them."""
    [(patience,)] = connection.execute("PRAGMA busy_timeout").fetchall()
    connection.execute(f"PRAGMA busy_timeout = {READER_PATIENCE}")
    try:
        with _long_turn(file):
            [(is_busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    finally:
        connection.execute(f"PRAGMA busy_timeout = {patience}")
    if not is_busy:
        connection.execute("UPDATE saga_identity SET scrubbed = ?", (erased,))
    return not is_busy
