"""Committing a batch of writes.

Python lets other threads run during every statement, so a batch takes as few as it can. Nearly always the
fence lets all of it through. If not, the batch is rolled back and its writes are made one at a time.
"""

import sqlite3
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sagadsl.core.attention import Changes
from sagadsl.core.locks import Locking
from sagadsl.core.status import FINISHED
from sagadsl.core.text import to_json
from sagadsl.store.records import Position, Write
from sagadsl.store.rewriting import ANY_KEY
from sagadsl.store.sql import marks
from sagadsl.store.sqlite import keys

ROWS_AT_ONCE = 96  # SQLite before 3.32 takes 999 parameters in a statement.

# What `_insert_rows` does for one row that is not a log's first. A refused row has no writer, and is ignored.
_APPEND_ROW = """INSERT OR IGNORE INTO saga_log (uid, seq, writer, events, at)
    VALUES (?1, ?2, (SELECT ?3 FROM saga_log WHERE uid = ?1 AND seq = ?2 - 1 AND writer = ?4), ?5, ?6)"""


def _values(rows: int, columns: int) -> str:
    return ", ".join([marks(range(columns))] * rows)


@cache
def _insert_headers(count: int, are_sealed: bool) -> str:
    is_allowed = "true" if are_sealed else f"{ANY_KEY} IS NULL"
    return f"""INSERT INTO saga_transactions
                   (uid, id, saga, messages, status, owner, due, created, updated, since)
               SELECT * FROM (VALUES {_values(count, 10)}) WHERE {is_allowed} ON CONFLICT DO NOTHING"""


@cache
def _insert_rows(count: int) -> str:
    return f"""WITH new (uid, seq, writer, follows, at, events) AS (VALUES {_values(count, 6)})
               INSERT INTO saga_log (uid, seq, writer, at, events)
               SELECT uid, seq, writer, at, events FROM new
               WHERE CASE WHEN seq > 1
                   THEN follows = (SELECT writer FROM saga_log l
                                   WHERE l.uid = new.uid AND l.seq = new.seq - 1)
                   ELSE EXISTS (SELECT 1 FROM saga_transactions t WHERE t.uid = new.uid) END
               ON CONFLICT DO NOTHING"""


@cache
def _move_headers(count: int) -> str:
    return f"""UPDATE saga_transactions
               SET since = CASE WHEN status = ? THEN since ELSE ? END,
                   due = CASE WHEN messages > ? THEN ? ELSE ? END,
                   status = ?, owner = ?, updated = ?, held = CASE WHEN ? THEN NULL ELSE held END
               WHERE uid IN {marks(range(count))}"""


def commit(
    connection: sqlite3.Connection,
    writes: Sequence[Write],
    now: float,
    before_flush: Callable[[], None] = lambda: None,
) -> list[str]:
    """Commit the writes that pass the fence, and return the writers of the others."""
    if len(writes) == 1 and (write := writes[0]).only_appends:  # One statement commits itself.
        return [] if _append_row(connection, write, now) else [write.writer]
    refused = []
    connection.execute("BEGIN IMMEDIATE")
    plain = [write for write in writes if write.locking is None]
    for start in range(0, len(plain), ROWS_AT_ONCE):
        if not _write(connection, plain[start : start + ROWS_AT_ONCE], now):
            connection.execute("ROLLBACK")
            connection.execute("BEGIN IMMEDIATE")
            refused = [write.writer for write in plain if not _write(connection, [write], now)]
            break
    for write in writes if len(plain) < len(writes) else ():
        if write.locking is not None and not _write_locking(connection, write, write.locking, now):
            refused.append(write.writer)
    before_flush()
    connection.execute("COMMIT")
    return refused


def _write_locking(connection: sqlite3.Connection, write: Write, locking: Locking, now: float) -> bool:
    has_landed = keys.allow(connection, write.uid, locking, now) and _write(connection, [write], now)
    if has_landed:
        keys.move(connection, write.uid, locking)
    return has_landed


def _write(connection: sqlite3.Connection, writes: Sequence[Write], now: float) -> bool:
    """Return whether all of them passed the fence. A single write that does not has changed nothing."""
    headers: list[Any] = []
    begun = 0
    moved: dict[Position, list[str]] = {}
    are_sealed = True
    for write in writes:
        if write.position is None:
            continue
        if write.begins:
            status, owner, due_in, _ = write.position
            headers += (write.uid, write.begins.id, write.begins.saga, write.begins.messages)
            headers += (str(status), owner, _due(due_in, now), now, now, now)
            begun += 1
            are_sealed = are_sealed and write.is_sealed
        elif write.moves:
            moved.setdefault(write.position, []).append(write.uid)
    if begun and connection.execute(_insert_headers(begun, are_sealed), headers).rowcount != begun:
        return False
    if not _add_rows(connection, writes, now):
        return False
    for (status, owner, due_in, messages_seen), uids in moved.items():
        since, due = (str(status), now), (messages_seen, now, _due(due_in, now))
        values = (*since, *due, str(status), owner, now, status in FINISHED, *uids)
        connection.execute(_move_headers(len(uids)), values)
    for write in writes:
        if write.begins and write.begins.labels:
            rows = [(write.uid, *label) for label in write.begins.labels.items()]
            connection.executemany("INSERT INTO saga_labels (uid, name, value) VALUES (?, ?, ?)", rows)
        if write.changes:
            _change_flags(connection, write.uid, write.changes)
    return True


def _due(due_in: float | None, now: float) -> float | None:
    return None if due_in is None else now + due_in


def _append_row(connection: sqlite3.Connection, write: Write, now: float) -> bool:
    row = write.uid, write.seq, write.writer, write.follows, write.text, now
    return connection.execute(_APPEND_ROW, row).rowcount == 1


def _add_rows(connection: sqlite3.Connection, writes: Sequence[Write], now: float) -> bool:
    if len(writes) == 1 and writes[0].seq > 1:  # This statement is the quicker one.
        return _append_row(connection, writes[0], now)
    values: list[Any] = []
    for write in writes:
        values += (write.uid, write.seq, write.writer, write.follows, now, write.text)
    before = connection.total_changes  # A statement that starts with WITH has no `rowcount`.
    connection.execute(_insert_rows(len(writes)), values)
    return connection.total_changes - before == len(writes)


def _change_flags(connection: sqlite3.Connection, uid: str, changes: Changes) -> None:
    for cause, step in changes.lowered:
        sql = "DELETE FROM saga_flags WHERE uid = ? AND cause = ? AND step = coalesce(?, step)"
        connection.execute(sql, (uid, cause, step))
    for flag in changes.raised:
        sql = "INSERT INTO saga_flags (uid, cause, step, detail) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        connection.execute(sql, (uid, flag.cause, flag.step, to_json(flag.detail)))
    for cause in changes.alerts_to_repeat:
        connection.execute("DELETE FROM saga_alerts WHERE uid = ? AND cause = ?", (uid, cause))
