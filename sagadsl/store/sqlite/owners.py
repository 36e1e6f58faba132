"""Telling a dead owner from a deleted lock file, and a store from its copy.

An owner holds a lock file and has a row in `saga_owners`. The file is made before the row and removed after
it, and only once the process owns no transaction. So a file that nobody holds proves a death, whereas a row
without its file means that something else has happened:

| The folder of locks | The process | What happened | Its transactions |
|---|---|---|---|
| Either | Exists | The file was deleted | Stay its own |
| Is the same one | Is not seen | The store was put back to an earlier state | All unfinished ones are held |
| Is a new one | Is gone | The store was renamed, or the folder cleared | Are recovered |
| Is a new one | Is in another container | Unknown | Are held |

That misses a backup whose owner was killed later, or which had no owner, as during a pause. So a lock file
names the last change of status that its owner flushed, and that of the latest owner to leave is kept. A store
that lacks such a row has gone back in time, and is held. An operator who changes a status gets a file too.

Every function that changes something is called during a turn, and commits what it changes.
"""

import sqlite3
from typing import NamedTuple

from sagadsl.core.status import ACTIVE
from sagadsl.store.sql import COPIED, HOLD, Life, has_status
from sagadsl.store.sqlite.locks import Locks, Process

_RESTORED = "The store seems to have been restored from a backup, so this may have finished since."
_UNSEEN = "Its owner's lock file is missing, and that process may still be running in another container."


class _Owner(NamedTuple):
    owner: str
    folder: str
    process: Process


def _registered(connection: sqlite3.Connection) -> list[_Owner]:
    rows = connection.execute("SELECT owner, folder, boot, namespace, pid FROM saga_owners").fetchall()
    return [_Owner(owner, folder, Process(*process)) for owner, folder, *process in rows]


def lives(connection: sqlite3.Connection, locks: Locks, owners: list[str]) -> dict[str, Life]:
    found = {owner: locks.life(owner) for owner in owners}
    if Life.UNSURE in found.values():
        registered = {row.owner for row in _registered(connection)}
        found |= {owner: Life.DEAD for owner in found.keys() - registered if found[owner] is Life.UNSURE}
    return found


def register(connection: sqlite3.Connection, locks: Locks, owner: str) -> None:
    forget(connection, locks, [other for other in locks.owners() if locks.life(other) is Life.DEAD])
    connection.execute(
        "INSERT OR REPLACE INTO saga_owners (owner, folder, boot, namespace, pid) VALUES (?, ?, ?, ?, ?)",
        (owner, locks.own(owner), *locks.this_process()),
    )


def forget(connection: sqlite3.Connection, locks: Locks, owners: list[str]) -> None:
    """Remove the rows and the files of those among these processes that own no transaction."""
    sql = f"SELECT DISTINCT owner FROM saga_transactions WHERE {has_status(ACTIVE)}"
    at_work = {owner for (owner,) in connection.execute(sql).fetchall()} if owners else set()
    for owner in set(owners) - at_work:
        connection.execute("DELETE FROM saga_owners WHERE owner = ?", (owner,))
        locks.retire(owner)


def _is_copy(connection: sqlite3.Connection, inode: int) -> bool:
    """A file keeps its number when it is renamed or mounted again. Its device's number may change."""
    is_another_file = connection.execute("SELECT inode FROM saga_identity").fetchall() != [(str(inode),)]
    return is_another_file or _is_backup(connection)


def _is_backup(connection: sqlite3.Connection) -> bool:
    """A copy may be given its original's number, once that file is deleted or on another disk.

    But SQLite counts the changes to a schema, and its `.backup` starts that count again.
    """
    [(changes,)] = connection.execute("PRAGMA schema_version").fetchall()
    [(made,)] = connection.execute("SELECT count(sql) FROM sqlite_master").fetchall()
    return bool(changes < made)


def _ahead_of_store(connection: sqlite3.Connection, locks: Locks) -> list[float]:
    """The times of the rows that owners have flushed, and that the store neither has nor has pruned."""
    sql = """SELECT 1 FROM saga_log WHERE uid = ? AND seq = ?
             UNION ALL SELECT 1 FROM saga_identity WHERE pruned >= ?"""
    rows = [row for owner in locks.owners() if (row := locks.witnessed(owner))]
    return [at for uid, seq, at in rows if not connection.execute(sql, (uid, seq, at)).fetchall()]


def _missing(connection: sqlite3.Connection, locks: Locks) -> list[_Owner]:
    """The registered owners that have no lock file and cannot be seen to live."""
    without_file = (row for row in _registered(connection) if locks.life(row.owner) is Life.UNSURE)
    return [row for row in without_file if locks.life_without_file(row.process) is not Life.ALIVE]


def is_in_order(connection: sqlite3.Connection, locks: Locks, inode: int) -> bool:
    """This only reads. Outside a turn, a False may come from a process that is just leaving."""
    if _is_copy(connection, inode):
        return False
    return not (_missing(connection, locks) or _ahead_of_store(connection, locks))


def put_in_order(connection: sqlite3.Connection, locks: Locks, inode: int) -> None:
    """Hold the transactions that the table above says to hold, and drop the owners that are gone."""
    connection.execute("BEGIN IMMEDIATE")
    if _is_copy(connection, inode):
        connection.execute(HOLD, (COPIED,))
        connection.execute("DELETE FROM saga_owners")
        connection.execute("DELETE FROM saga_identity")
        connection.execute("INSERT INTO saga_identity (inode) VALUES (?)", (str(inode),))
        while _is_backup(connection):  # The count can be raised only by changing the schema.
            connection.execute("CREATE VIEW saga_adopted AS SELECT 1")
            connection.execute("DROP VIEW saga_adopted")
    if lost := _ahead_of_store(connection, locks):
        connection.execute(HOLD, (_RESTORED,))
        # The lost rows now count as pruned, so this store is held only once. The lock files still name
        # them, so the same backup is held again if it is put back a second time.
        connection.execute("UPDATE saga_identity SET pruned = ?", (max(lost),))
    for row in _missing(connection, locks):
        if row.folder == locks.folder_id():
            connection.execute(HOLD, (_RESTORED,))
        elif locks.life_without_file(row.process) is Life.UNSURE:
            connection.execute(f"{HOLD} AND owner = ?", (_UNSEEN, row.owner))
        connection.execute("DELETE FROM saga_owners WHERE owner = ?", (row.owner,))
    connection.execute("COMMIT")
