"""The queries that SQLite and PostgreSQL share.

Each change is one statement, so a process that is frozen halfway holds no lock.
"""

import json
import math
import os
import socket
from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from enum import Enum
from typing import Any

from sagadsl.core import attention, events
from sagadsl.core.errors import OldFormat, StoreUnavailable
from sagadsl.core.events import Event
from sagadsl.core.status import ACTIVE, COMPLETED, FAILED, FINISHED, UNDECIDED, UNFINISHED, Status
from sagadsl.core.text import printable, to_json
from sagadsl.store import sealing
from sagadsl.store.base import Store
from sagadsl.store.journal import Journal, new_token
from sagadsl.store.records import (
    FORMAT,
    Cause,
    Header,
    Query,
    Stored,
    StoredEvent,
    Write,
    to_lines,
)
from sagadsl.values import encryption
from sagadsl.values.encryption import Keys

ORPHAN_PAGE = 500
COPIED = "The store is a copy, so this may have finished in the original."
# An owner's commits leave the header alone, so its last change may be later than the header says.
_LAST_CHANGE = """CASE WHEN owner IS NULL THEN updated
                  ELSE (SELECT at FROM saga_log l WHERE l.uid = t.uid ORDER BY seq DESC LIMIT 1) END"""


class Life(Enum):
    """What is known about the process that owns a transaction."""

    ALIVE = "alive"
    DEAD = "dead"
    UNSURE = "unsure"


def has_status(statuses: Collection[Status]) -> str:
    """A condition on the status, in the form that lets a planner use the index of the uncompleted."""
    listed = ", ".join(f"'{Status(status)}'" for status in sorted(statuses))
    return f"status IN ({listed})" + ("" if COMPLETED in statuses else " AND status <> 'completed'")


HOLD = f"UPDATE saga_transactions SET held = ? WHERE held IS NULL AND {has_status(UNFINISHED)}"
# Without statistics, PostgreSQL would expect nearly every row to be held, and read them all.
_IS_HELD = f"held IS NOT NULL AND {has_status(UNFINISHED)}"

# This is the condition of the index saga_owed.
_IS_OWED = "status <> 'queued' AND status <> 'suspended'"
# No index on the status can serve this, so the planner keeps to the one that is ordered by time.
_IS_SUBMITTED = f"(CASE WHEN {_IS_OWED} THEN 0 ELSE 1 END) <> 0"


def marks(values: Collection[Any]) -> str:
    return "(" + (", ".join("?" * len(values)) or "NULL") + ")"


def obstacle_query(in_the_way: str) -> str:
    """Its parameters are a key, a uid and the time. It gives one row, with an id or NULL."""
    found = in_the_way.format(key="asked.key", uid="asked.uid", due="coalesce(mine.due, asked.now)")
    return f"""SELECT {found}
               FROM (SELECT CAST(? AS text) AS key, CAST(? AS text) AS uid,
                            CAST(? AS double precision) AS now) asked
               LEFT JOIN saga_keys mine ON mine.uid = asked.uid AND mine.key = asked.key"""


def _text(detail: str) -> str:
    """A flag's detail is stored as JSON, which any database encoding can hold."""
    try:
        return str(json.loads(detail))
    except ValueError:
        return detail


def _causes(keys: Keys | None, rows: Iterable[Sequence[Any]]) -> list[Cause]:
    return [
        Cause(uid, cause, step, _text(sealing.shown(keys, str(detail), sealing.flag_name(uid))))
        for uid, cause, step, detail in rows
    ]


class SqlStore(Store):
    # Where the dialects differ.
    _uid_among = "uid IN ({})"  # must look each one up, rather than scan the table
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

    @abstractmethod
    def _hold_if_copied(self) -> None:
        """Hold what is unfinished if this store is a copy, in which it may have finished long ago."""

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

    def _headers(self, condition: str, *parameters: Any, order: str = "", limit: int = 1) -> list[Header]:
        rows = self._read(
            f"""SELECT uid, id, saga, status, owner, due, held, created, since, messages,
                       coalesce(seq, 0), coalesce(writer, ''), coalesce(at, updated)
                FROM (SELECT * FROM saga_transactions t WHERE {condition} {order} LIMIT ?) page
                LEFT JOIN (SELECT uid AS log, seq, writer, at FROM saga_log) l ON log = uid
                 AND seq = (SELECT max(seq) FROM saga_log m WHERE m.uid = page.uid AND m.seq > 0)
                {order}""",
            *parameters,
            limit,
        )
        return [
            Header._make((*row[:3], Status(row[3]), *row[4:9], row[9] is not None, *row[10:])) for row in rows
        ]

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

    # Work for recovery.

    def _owners(self, *lives: Life) -> list[str]:
        """The other processes that own a transaction and of which this is known."""
        sql = f"SELECT DISTINCT owner FROM saga_transactions WHERE {has_status(ACTIVE)}"
        owners = [owner for (owner,) in self._read(sql) if owner not in (None, self.owner)]
        return [owner for owner, life in self._lives(owners).items() if life in lives] if owners else []

    def release_orphans(self) -> None:
        self._hold_if_copied()
        for owner in self._owners(Life.DEAD):
            orphans = f"{has_status(ACTIVE)} AND owner = ? AND held IS NULL"
            # An owner that was only frozen may come back at any moment.
            while (page := self._headers(orphans, owner, limit=ORPHAN_PAGE)) and self._is_dead(owner):
                journals, now = [Journal.taking(self, header) for header in page], self.now()
                for journal, header in zip(journals, page, strict=True):
                    # It is due from when it was last heard of, so that what was overdue stays so.
                    facts = {"dead": owner, "due_in": min(0.0, header.updated - now)}
                    journal.add(events.RELEASED, facts=facts)
                self.apply([journal.next_write() for journal in journals], False)
                if len(page) < ORPHAN_PAGE:
                    break

    def _is_dead(self, owner: str) -> bool:
        return self._lives([owner])[owner] is Life.DEAD

    def due(self, until: float, after: Header | None, limit: int, *, submitted: bool = False) -> list[Header]:
        start = (after.due, after.uid) if after else (-1.0, "")
        kind, values = _IS_OWED, []
        if submitted:
            obstacle = self._in_the_way.format(key="mine.key", uid="mine.uid", due="mine.due")
            # The OFFSET keeps PostgreSQL from making this a join, which would look at every row in line.
            kind = f"""{_IS_SUBMITTED} AND NOT EXISTS (
                           SELECT 1 FROM saga_keys mine
                           WHERE mine.uid = t.uid AND mine.due IS NOT NULL
                             AND (mine.expires IS NULL OR mine.expires > ?) AND {obstacle} IS NOT NULL
                           LIMIT 1 OFFSET 0)"""
            values = [until]
        condition = f"due <= ? AND (due, uid) > (?, ?) AND held IS NULL AND {kind}"
        return self._headers(condition, until, *start, *values, order="ORDER BY due, uid", limit=limit)

    def next_due(self, after: float) -> float:
        [(due,)] = self._read("SELECT min(due) FROM saga_transactions WHERE due > ? AND held IS NULL", after)
        return math.inf if due is None else float(due)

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

    # Finding transactions.

    def _attention(self, overdue_after: float) -> tuple[str, list[Any]]:
        """A subquery with one row for each cause for attention, and its parameters."""
        limit, absent = self.now() - overdue_after, self._owners(Life.DEAD, Life.UNSURE)
        none = attention.NO_STEP
        sql = f"""(
            SELECT uid, cause, step, detail FROM saga_flags f
            WHERE cause <> '{attention.UNRECEIVED}' OR (
                SELECT NOT ({has_status(UNDECIDED)}) FROM saga_transactions t WHERE t.uid = f.uid)
            UNION ALL
            SELECT uid, '{attention.FAILED}', {none}, '' FROM saga_transactions WHERE {has_status(FAILED)}
            UNION ALL
            SELECT uid, '{attention.HELD}', {none}, held FROM saga_transactions WHERE {_IS_HELD}
            UNION ALL
            SELECT uid, '{attention.OVERDUE}', {none}, '' FROM saga_transactions
            WHERE due < ? AND held IS NULL
            UNION ALL
            SELECT uid, '{attention.OVERDUE}', {none}, '' FROM saga_transactions t
            WHERE {has_status(ACTIVE)} AND held IS NULL AND (
                (status <> 'running' AND since < ?) OR (owner IN {marks(absent)} AND {_LAST_CHANGE} < ?))
        ) a"""
        return sql, [limit, limit, *absent, limit]

    def _sagas_called(self, name: str) -> list[str]:
        """The stored names that equal this one, or end in it after their module, in any letter case."""
        # Each round jumps to the next name in the index, so this costs the names and not the transactions.
        names = self._read(
            """WITH RECURSIVE found (name) AS (
                   SELECT min(saga) FROM saga_transactions
                   UNION ALL
                   SELECT (SELECT min(saga) FROM saga_transactions WHERE saga > name)
                   FROM found WHERE name IS NOT NULL)
               SELECT name FROM found WHERE name IS NOT NULL"""
        )
        ending = f".{name.replace(':', '.').lower()}"
        return [stored for (stored,) in names if stored == name or f".{stored.lower()}".endswith(ending)]

    def find(self, query: Query, overdue_after: float) -> list[Header]:
        conditions = ["1 = 1"]
        parameters: list[Any] = []

        def where(condition: str, *values: Any) -> None:
            conditions.append(condition)
            parameters.extend(values)

        if query.statuses:
            where(has_status(query.statuses))
        if query.held:
            where(_IS_HELD)
        if query.saga is not None:
            # One saga may have nearly every row, so `|| ''` keeps the planner on a narrower filter's index.
            is_narrowed = query.attention or (query.statuses and COMPLETED not in query.statuses)
            names = self._sagas_called(query.saga)
            where(f"""saga {"|| ''" if is_narrowed else ""} IN {marks(names)}""", *names)
        for label in query.labels:
            where(self._uid_among.format("SELECT uid FROM saga_labels WHERE name = ? AND value = ?"), *label)
        if query.attention is not None:
            causes, values = self._attention(overdue_after)
            among = self._uid_among if query.attention else "uid NOT IN ({})"
            where(among.format(f"SELECT uid FROM {causes}"), *values)
        if query.changed_since is not None:
            where(f"{_LAST_CHANGE} >= ?", query.changed_since)
        if query.before is not None:
            where("uid < ?", query.before)
        condition = " AND ".join(conditions)
        return self._headers(condition, *parameters, order="ORDER BY uid DESC", limit=query.limit)

    def causes(self, uids: Collection[str], overdue_after: float) -> list[Cause]:
        causes, values = self._attention(overdue_after)
        sql = f"SELECT DISTINCT * FROM {causes} WHERE uid IN {marks(uids)} ORDER BY step, cause"
        return _causes(self.keys, self._read(sql, *values, *uids))

    def counts(self, statuses: Collection[Status]) -> dict[Status, int]:
        uncompleted = has_status(set(Status) - {COMPLETED} if COMPLETED in statuses else statuses)
        sql = f"SELECT status, count(*) FROM saga_transactions WHERE {uncompleted} GROUP BY 1"
        if COMPLETED in statuses:  # No index has the completed ones, so they are counted as the rest.
            sql += " UNION ALL SELECT 'all', count(*) FROM saga_transactions"
        found = dict(self._read(sql))
        found[COMPLETED] = found.pop("all", 0) - sum(found.values())
        return {status: found.get(status, 0) for status in Status if status in statuses}

    def pressure(self, overdue_after: float) -> tuple[int, float]:
        causes, values = self._attention(overdue_after)
        [(needing, oldest)] = self._read(
            f"""SELECT (SELECT count(DISTINCT uid) FROM {causes}),
                       (SELECT min(since) FROM saga_transactions
                        WHERE {has_status([Status.COMPENSATING])})""",
            *values,
        )
        return needing, 0.0 if oldest is None else max(0.0, self.now() - oldest)

    # Alerts.

    def unannounced(self, overdue_after: float, limit: int) -> list[tuple[Header, Cause]]:
        causes, values = self._attention(overdue_after)
        sql = f"""SELECT * FROM {causes} WHERE NOT EXISTS (
                      SELECT 1 FROM saga_alerts s WHERE s.uid = a.uid AND s.cause = a.cause
                         AND (expires IS NULL OR expires > ?)) LIMIT ?"""
        found = _causes(self.keys, self._read(sql, *values, self.now(), limit))
        headers = {header.uid: header for header in self.headers({cause.uid for cause in found})}
        return [(headers[cause.uid], cause) for cause in found if cause.uid in headers]

    def claim_alert(self, uid: str, cause: str, hold: float | None = None) -> bool:
        sql = """INSERT INTO saga_alerts AS s (uid, cause, expires) VALUES (?, ?, ?)
                 ON CONFLICT (uid, cause) DO UPDATE SET expires = excluded.expires WHERE s.expires <= ?"""
        now = self.now()
        return self._change(sql, uid, cause, None if hold is None else now + hold, now) > 0

    def alert_sent(self, uid: str, cause: str) -> None:
        self._change("UPDATE saga_alerts SET expires = NULL WHERE uid = ? AND cause = ?", uid, cause)

    # The dashboard's sessions.

    def sign_out(self, session: str, until: float) -> None:
        sql = "INSERT INTO saga_sign_outs (session, expires) VALUES (?, ?) ON CONFLICT (session) DO NOTHING"
        self._change(sql, session, float(until))
        self._change("DELETE FROM saga_sign_outs WHERE expires < ?", self.now())

    def has_signed_out(self, session: str) -> bool:
        return bool(self._read("SELECT 1 FROM saga_sign_outs WHERE session = ?", session))

    # Retention.

    def prune(self, before: float, after: str, limit: int) -> tuple[int, str | None]:
        prunable = f"""{has_status(FINISHED)} AND updated <= ? AND uid > ?
            AND NOT EXISTS (SELECT 1 FROM saga_flags f WHERE f.uid = t.uid)
            AND NOT EXISTS (SELECT 1 FROM saga_log l WHERE l.uid = t.uid AND seq < 0 AND at > ?)"""
        values = before, after, before  # A note, such as a closed doubt, leaves `updated` alone.
        page = self._read(
            f"SELECT uid FROM saga_transactions t WHERE {prunable} ORDER BY uid LIMIT ?", *values, limit
        )
        if not page:
            return 0, None
        (last,) = page[-1]
        return self._delete(f"{prunable} AND uid <= ?", *values, last), last
