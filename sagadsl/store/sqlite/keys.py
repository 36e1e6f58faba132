"""Taking the keys of `lock=`, and waiting in line for them. `core.locks` has the rule.

PostgreSQL's twins of these are the functions saga_in_the_way and saga_write_locking.
"""

import sqlite3

from sagadsl.core.locks import Locking, Move
from sagadsl.store.sql import STILL_HOLDS, obstacle_query

# The line is not in the way of the holder itself. An id is never empty, so that stands for the holder.
IN_THE_WAY = f"""nullif(coalesce(
    (SELECT CASE WHEN k.uid = {{uid}} THEN '' ELSE o.id END
     FROM saga_keys k JOIN saga_transactions o ON o.uid = k.uid
     WHERE k.key = {{key}} AND k.due IS NULL AND ({STILL_HOLDS.format(flags="saga_flags")})),
    (SELECT o.id FROM saga_keys k CROSS JOIN saga_transactions o ON o.uid = k.uid
     WHERE k.key = {{key}} AND k.due IS NOT NULL AND (k.due, k.uid) < ({{due}}, {{uid}})
       AND o.status = 'queued'
     ORDER BY k.due, k.uid LIMIT 1)), '')"""
_OBSTACLE = obstacle_query(IN_THE_WAY)


def allow(connection: sqlite3.Connection, uid: str, locking: Locking, now: float) -> bool:
    wanted = locking.keys if locking.move is Move.TAKE else ()
    return all(connection.execute(_OBSTACLE, (key, uid, now)).fetchall() == [(None,)] for key in wanted)


def move(connection: sqlite3.Connection, uid: str, locking: Locking) -> None:
    connection.execute("DELETE FROM saga_keys WHERE uid = ?", (uid,))
    for key in locking.keys:
        if locking.move is Move.TAKE:  # This replaces the row of the transaction that took the key last.
            connection.execute("INSERT OR REPLACE INTO saga_keys (uid, key) VALUES (?, ?)", (uid, key))
        elif locking.move is Move.WAIT:
            connection.execute(
                """INSERT INTO saga_keys (uid, key, due, expires)
                   SELECT uid, ?, due, created + ? FROM saga_transactions WHERE uid = ?""",
                (key, locking.gives_up_in, uid),
            )
