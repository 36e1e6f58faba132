"""Accepting a message. PostgreSQL's twin of this is the function saga_send."""

import sqlite3

from sagadsl.core.attention import UNRECEIVED
from sagadsl.core.status import UNDECIDED, Status
from sagadsl.core.text import to_json
from sagadsl.store.records import Delivery, Envelope
from sagadsl.store.rewriting import ANY_KEY


def send(connection: sqlite3.Connection, envelope: Envelope, now: float) -> tuple[Delivery, Status | None]:
    connection.execute("BEGIN IMMEDIATE")
    if envelope.sealed_for is None and connection.execute(f"SELECT {ANY_KEY}").fetchall() != [(None,)]:
        return Delivery.CLEAR, None
    sql = "SELECT uid, status, messages FROM saga_transactions WHERE id = ? AND uid = coalesce(?, uid)"
    headers = connection.execute(sql, (envelope.id, envelope.sealed_for)).fetchall()
    if not headers:
        return Delivery.UNKNOWN, None
    [(uid, status, count)] = headers
    sql = "SELECT 1 FROM saga_messages WHERE uid = ? AND key = ?"
    if connection.execute(sql, (uid, envelope.key)).fetchall():
        return Delivery.REPEAT, Status(status)
    if count is None or status not in UNDECIDED:
        return Delivery.REFUSED, Status(status)
    connection.execute(
        "INSERT INTO saga_messages (uid, number, name, key, token, value, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (uid, count + 1, envelope.name, envelope.key, envelope.token, envelope.value, now),
    )
    connection.execute(
        "INSERT INTO saga_flags (uid, cause, step, detail) VALUES (?, ?, ?, ?)",
        (uid, UNRECEIVED, count + 1, to_json(envelope.name)),
    )
    connection.execute(
        """UPDATE saga_transactions
           SET messages = messages + 1,
               due = CASE WHEN status = 'suspended' AND (due IS NULL OR due > ?) THEN ? ELSE due END
           WHERE uid = ?""",
        (now, now, uid),
    )
    connection.execute("COMMIT")
    return Delivery.ACCEPTED, Status(status)
