"""Replacing text in a SQLite store, and getting the old bytes out of its file and its WAL.

SQLite's `secure_delete` is not enough for that. When a page splits or merges, copies of the rows that moved
stay in its unused part, where nothing ever overwrites them. Only a VACUUM, which writes the file anew, does.
"""

import sqlite3
from collections.abc import Sequence

from sagadsl.store.rewriting import Change, Column

READER_PATIENCE = 100  # milliseconds for which writers are held up while a checkpoint waits for readers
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


def vacuum(connection: sqlite3.Connection) -> int | None:
    """Return how many erasures that has covered, or None if there has been none since the last time."""
    [(erased, scrubbed)] = connection.execute("SELECT erased, scrubbed FROM saga_identity").fetchall()
    if erased == scrubbed:
        return None
    connection.execute("PRAGMA temp_store = FILE")  # The new file is built there, and may not fit in memory.
    try:
        connection.execute("VACUUM")
    finally:
        connection.execute("PRAGMA temp_store = MEMORY")
    return int(erased)


def empty_wal(connection: sqlite3.Connection, erased: int) -> bool:
    """Until this succeeds, the file has its old pages. Return False if a reader is still using them."""
    [(patience,)] = connection.execute("PRAGMA busy_timeout").fetchall()
    connection.execute(f"PRAGMA busy_timeout = {READER_PATIENCE}")
    try:
        [(is_busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    finally:
        connection.execute(f"PRAGMA busy_timeout = {patience}")
    if not is_busy:
        connection.execute("UPDATE saga_identity SET scrubbed = ?", (erased,))
    return not is_busy
