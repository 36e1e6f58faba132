"""The queries that SQLite and PostgreSQL share.

Each change is one statement, so a process that is frozen halfway holds no lock.
"""

import os
import socket
from abc import abstractmethod
from collections.abc import Collection, Sequence
from enum import Enum
from typing import Any

from sagadsl.core import attention, events
from sagadsl.core.attention import COUNTS_ONLY_IN, DOUBTS, KEPT
from sagadsl.core.errors import OldFormat, StoreUnavailable
from sagadsl.core.events import Event
from sagadsl.core.status import ACTIVE, COMPLETED, FINISHED, OVER, UNFINISHED, Status
from sagadsl.core.text import printable, to_json
from sagadsl.store import sealing
from sagadsl.store.base import Store
from sagadsl.store.journal import Journal, new_token
from sagadsl.store.records import FORMAT, Header, Stored, StoredEvent, Write, to_lines
from sagadsl.values import encryption

ORPHAN_PAGE = 500
COPIED = "The store is a copy, so this may have finished in the original."
_OF_A_HEADER = "uid, id, saga, status, owner, due, held, created, since, messages"


class Life(Enum):
    """What is known about the process that owns a transaction."""

    ALIVE = "alive"
    DEAD = "dead"
    UNSURE = "unsure"


def _listed(words: Collection[str]) -> str:
    return "(" + ", ".join(f"'{word}'" for word in sorted(words)) + ")"


def has_status(statuses: Collection[Status]) -> str:
    """A condition on the status, in the form that lets a planner use the index of the uncompleted."""
    listed = _listed([Status(status) for status in statuses])
    return f"status IN {listed}" + ("" if COMPLETED in statuses else " AND status <> 'completed'")


HOLD = f"UPDATE saga_transactions SET held = ? WHERE held IS NULL AND {has_status(UNFINISHED)}"

# This is `core.locks.still_holds`, of a transaction `o`. In place of {flags} goes the name of that table.
STILL_HOLDS = f"""o.status NOT IN {_listed(FINISHED)}
        OR EXISTS (SELECT 1 FROM {{flags}} f WHERE f.uid = o.uid AND (
            f.cause IN {_listed(DOUBTS)}
            OR (f.cause = '{KEPT}' AND o.status IN {_listed(COUNTS_ONLY_IN[KEPT])})))"""

# This is the condition of the index saga_owed.
_IS_OWED = "status <> 'queued' AND status <> 'suspended'"
# No index on the status can serve this, so the planner keeps to the one that is ordered by time.
IS_SUBMITTED = f"(CASE WHEN {_IS_OWED} THEN 0 ELSE 1 END) <> 0"


def marks(values: Collection[Any]) -> str:
    """A list of placeholders for `IN`, with one for each value."""
    return "(" + (", ".join("?" * len(values)) or "NULL") + ")"


def obstacle_query(in_the_way: str) -> str:
    """Its parameters are a key, a uid and the time. It gives one row, with an id or NULL."""
    found = in_the_way.format(key="asked.key", uid="asked.uid", due="coalesce(mine.due, asked.now)")
    return f"""SELECT {found}
               FROM (SELECT CAST(? AS text) AS key, CAST(? AS text) AS uid,
                            CAST(? AS double precision) AS now) asked
               LEFT JOIN saga_keys mine ON mine.uid = asked.uid AND mine.key = asked.key"""


def _header(row: Sequence[Any]) -> Header:
    """The row has the columns of `_OF_A_HEADER`, and then the three that describe the end of the log."""
    return Header._make((*row[:3], Status(row[3]), *row[4:9], row[9] is not None, *row[10:]))


class SqlStore(Store):
    # Where the dialects differ.
    _uid_among = "uid IN ({})"  # must look each one up, rather than scan the table
    _unchanged_meanwhile = ""  # ends a SELECT whose rows nobody may change until its statement commits
    _in_the_way: str  # the id of whoever keeps {uid}, in line since {due}, from {key}, or else NULL

    def __init__(self) -> None:
        super().__init__()
        host = "".join(c for c in socket.gethostname() if c.isascii() and c.isalnum())[:16]
        self.owner = f"{host}-{os.getpid()}-{os.urandom(4).hex()}"

    @abstractmethod
    def _read(self, sql: str, *parameters: Any) -> list[Any]: ...

    @abstractmethod
    def _change(self, sql: str, *parameters: Any) -> int:
        """Commit one statement, and return how many rows it changed."""

    @abstractmethod
    def _delete(self, condition: str, *parameters: Any) -> int:
        """Delete the transactions `t` that meet a condition, with all their rows in other tables."""

    @abstractmethod
    def _make_durable(self, uid: str, seq: int) -> None:
        """Make sure of a row that can be read, but whose commit was never acknowledged."""

    @abstractmethod
    def _lives(self, owners: list[str]) -> dict[str, Life]: ...

    def _unavailable(self, cause: str, transient: bool = False) -> StoreUnavailable:
        message = f"The store {printable(self.name)} cannot be used: {cause.rstrip('.')}."
        return StoreUnavailable(message, transient=transient)

    def _check_format(self, found: int) -> None:
        if found == 1:
            raise OldFormat(
                f"The store {printable(self.name)} has format 1, from sagadsl 0.1.0. Stop the processes that "
                "run that release, then convert it with `sagadsl migrate`. The store was not changed."
            )
        if found != FORMAT:
            raise self._unavailable(
                f"it has schema version {found}, from a newer release, and this release reads version "
                f"{FORMAT}. Upgrade sagadsl; the store was not changed"
            )

    # One transaction.

    def last_row_by(self, uid: str, writer: str) -> int:
        [(seq,)] = self._read("SELECT max(seq) FROM saga_log WHERE uid = ? AND writer = ?", uid, writer)
        if seq:
            self._make_durable(uid, seq)
        return int(seq or 0)

    def note(self, uid: str, number: int, event: Event) -> bool:
        changes = attention.changes([event], are_notes=True)
        text = to_lines([event])
        text = text if self.keys is None else sealing.seal_row(self.keys, uid, -number, text, 0)
        note = Write(uid, -number, new_token(), "", text, flush=True, changes=changes)
        return not self.apply([note], True)

    def _headers(
        self, condition: str, *parameters: Any, order: str = "", choose: str = "", limit: int = 1
    ) -> list[Header]:
        """`choose` is an order that only decides which come within the limit."""
        rows = self._read(
            f"""SELECT {_OF_A_HEADER}, coalesce(seq, 0), coalesce(writer, ''),
                       CASE WHEN owner IS NULL THEN updated ELSE coalesce(at, updated) END
                FROM (SELECT * FROM saga_transactions t WHERE {condition} {choose or order} LIMIT ?) page
                LEFT JOIN (SELECT uid AS log, seq, writer, at FROM saga_log) l ON log = uid
                 AND seq = (SELECT max(seq) FROM saga_log m WHERE m.uid = page.uid AND m.seq > 0)
                {order}""",
            *parameters,
            limit,
        )
        return [_header(row) for row in rows]

    def header(self, id: str) -> Header | None:
        return next(iter(self._headers("id = ?", id)), None)

    def headers(self, uids: Collection[str]) -> list[Header]:
        return self._headers(f"uid IN {marks(uids)}", *uids, limit=len(uids)) if uids else []

    def _rows(self, uids: Collection[str]) -> dict[str, list[sealing.Row]]:
        found: dict[str, list[sealing.Row]] = {uid: [] for uid in uids}
        sql = f"SELECT uid, seq, events, at FROM saga_log WHERE uid IN {marks(found)} ORDER BY uid, seq"
        for uid, seq, text, at in self._read(sql, *found):
            found[uid].append((seq, str(text), at))  # In SQLite, a damaged cell can have any type.
        return found

    def load_many(self, headers: Sequence[Header]) -> list[Stored]:
        # A log only grows, so the events up to a header are the same whenever they are read.
        rows = self._rows([header.uid for header in headers])
        return [
            sealing.read_log(self.keys, header, [row for row in rows[header.uid] if row[0] <= header.version])
            for header in headers
        ]

    def _log_if_over(self, id: str) -> list[Any]:
        return self._read(
            f"""SELECT {_OF_A_HEADER}, seq, writer, updated, events, at
                FROM saga_transactions JOIN saga_log USING (uid)
                WHERE id = ? AND {has_status(OVER)} ORDER BY seq""",
            id,
        )

    def load_if_over(self, id: str) -> Stored | None:
        if not (rows := self._log_if_over(id)):
            return None
        log = [(seq, str(text), at) for *_, seq, _, _, text, at in rows]
        return sealing.read_log(self.keys, _header(rows[-1][:-2]), log)

    def rows_after(self, header: Header) -> tuple[Header, list[StoredEvent]]:
        sql = "SELECT seq, writer, events, at FROM saga_log WHERE uid = ? AND seq > ? ORDER BY seq"
        found: list[StoredEvent] = []
        for seq, writer, text, at in self._read(sql, header.uid, header.version):
            found.extend(sealing.public_events(seq, str(text), at))
            header = header._replace(version=seq, writer=writer, updated=at)
        return header, found

    def obstacle(self, uid: str, wanted: Collection[str]) -> tuple[str, str] | None:
        now = self.now()
        for key in wanted:
            [(holder,)] = self._read(obstacle_query(self._in_the_way), key, uid, now)
            if holder is not None:
                return key, holder
        return None

    def in_line(self, keys: Collection[str], limit: int) -> list[tuple[str, str]]:
        sql = f"""SELECT key, (SELECT id FROM saga_transactions t WHERE t.uid = k.uid) FROM saga_keys k
                  WHERE key IN {marks(keys)} AND due IS NOT NULL ORDER BY due, uid, key LIMIT ?"""
        return [(key, id) for key, id in self._read(sql, *keys, limit)]

    # Work for recovery.

    def _owners(self, *lives: Life) -> list[str]:
        """The other processes that own a transaction and of which this is known."""
        sql = f"SELECT DISTINCT owner FROM saga_transactions WHERE {has_status(ACTIVE)}"
        owners = [owner for (owner,) in self._read(sql) if owner not in (None, self.owner)]
        return [owner for owner, life in self._lives(owners).items() if life in lives] if owners else []

    def release_orphans(self) -> None:
        self.hold_if_copied()
        for owner in self._owners(Life.DEAD):
            orphans = f"{has_status(ACTIVE)} AND owner = ? AND held IS NULL"
            # An owner that was only frozen may come back at any moment.
            while (page := self._headers(orphans, owner, limit=ORPHAN_PAGE)) and self.is_dead(owner):
                journals, now = [Journal.taking(self, header) for header in page], self.now()
                for journal, header in zip(journals, page, strict=True):
                    # It is due from when it was last heard of, so that what was overdue stays so.
                    facts = {"dead": owner, "due_in": min(0.0, header.updated - now)}
                    journal.add(events.RELEASED, facts=facts)
                self.apply([journal.next_write() for journal in journals], False)
                if len(page) < ORPHAN_PAGE:
                    break

    def is_dead(self, owner: str) -> bool:
        return owner != self.owner and self._lives([owner])[owner] is Life.DEAD

    def due(self, until: float, after: Header | None, limit: int, *, submitted: bool = False) -> list[Header]:
        start = (after.due, after.uid) if after else (-1.0, "")
        kind, values = _IS_OWED, []
        if submitted:
            obstacle = self._in_the_way.format(key="mine.key", uid="mine.uid", due="mine.due")
            # The OFFSET keeps PostgreSQL from making this a join, which would look at every row in line.
            kind = f"""{IS_SUBMITTED} AND NOT EXISTS (
                           SELECT 1 FROM saga_keys mine
                           WHERE mine.uid = t.uid AND mine.due IS NOT NULL
                             AND (mine.expires IS NULL OR mine.expires > ?) AND {obstacle} IS NOT NULL
                           LIMIT 1 OFFSET 0)"""
            values = [until]
        condition = f"due <= ? AND (due, uid) > (?, ?) AND held IS NULL AND {kind}"
        return self._headers(condition, until, *start, *values, order="ORDER BY due, uid", limit=limit)

    def waiting(self) -> int:
        dead = self._owners(Life.DEAD)
        [(count,)] = self._read(
            f"""SELECT (SELECT count(*) FROM saga_transactions WHERE due <= ? AND held IS NULL AND {_IS_OWED})
                     + (SELECT count(*) FROM saga_transactions
                        WHERE {has_status(ACTIVE)} AND owner IN {marks(dead)} AND held IS NULL)""",
            self.now(),
            *dead,
        )
        return int(count)

    def flag_unloadable(self, header: Header, why: str) -> None:
        # The reason may quote an error. But if it is a missing key, everyone must be able to read it.
        keys = None if self.keys is None or self.load_many([header])[0].unopened else self.keys
        if keys is not None:
            self.prepare_to_seal()
        self._change(
            f"""INSERT INTO saga_flags (uid, cause, step, detail)
                SELECT uid, '{attention.UNLOADABLE}', {attention.NO_STEP}, ? FROM saga_transactions t
                WHERE uid = ? AND NOT EXISTS (SELECT 1 FROM saga_log l WHERE l.uid = t.uid AND seq > ?)
                ON CONFLICT (uid, cause, step) DO UPDATE SET detail = excluded.detail""",
            encryption.seal(keys, to_json(why), sealing.flag_name(header.uid)),
            header.uid,
            header.version,
        )

    def hold(self, why: str) -> int:
        return self._change(HOLD, why)

    def lift_hold(self, uid: str) -> bool:
        lifted = self._change("UPDATE saga_transactions SET held = NULL WHERE uid = ? AND held <> ''", uid)
        # The hold may have been announced again since the operator's note, and the next one must be news.
        self._change("DELETE FROM saga_alerts WHERE uid = ? AND cause = ?", uid, attention.HELD)
        return lifted > 0

    # The dashboard's sessions.

    def sign_out(self, session: str, until: float) -> None:
        sql = "INSERT INTO saga_sign_outs (session, expires) VALUES (?, ?) ON CONFLICT (session) DO NOTHING"
        self._change(sql, session, float(until))
        self._change("DELETE FROM saga_sign_outs WHERE expires < ?", self.now())

    def has_signed_out(self, session: str) -> bool:
        return bool(self._read("SELECT 1 FROM saga_sign_outs WHERE session = ?", session))
