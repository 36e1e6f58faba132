"""The queries that SQLite and PostgreSQL share.

Each change is one statement, so a process that is frozen halfway holds no lock. The triggers in the
schemas keep `saga_flags` in step with the events, and delete a pruned transaction's other rows.
"""

import os
import re
import socket
from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sagadsl.core.errors import DuplicateTransaction, OwnershipLost, SagaError, StoreUnavailable
from sagadsl.core.status import ACTIVE, FAILED, FINISHED, Status
from sagadsl.core.text import printable
from sagadsl.store.base import SCHEMA_VERSION, Cause, Event, Header, Query, Row, Store, Stored, Write
from sagadsl.store.journal import new_token

_HEADERS = f"SELECT {', '.join(Header._fields)} FROM saga_transactions"


def literals(statuses: Iterable[Status]) -> str:
    return "(" + ", ".join(f"'{Status(status)}'" for status in sorted(statuses)) + ")"


def _marks(values: Collection[Any]) -> str:
    return "(" + (", ".join("?" * len(values)) or "NULL") + ")"


def _header(row: Sequence[Any]) -> Header:
    return Header._make((*row[:3], Status(row[3]), *row[4:]))


class SqlStore(Store):
    # Where the dialects differ.
    _like = "LIKE"  # must ignore letter case
    _uid_among = "uid IN ({})"  # must look each one up, rather than scan the table
    _still_dead = ""  # a further condition, where an owner that was taken for dead can come back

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
    def _write(self, writes: Sequence[Write], flush: bool) -> Collection[int]:
        """Commit the writes that pass the fence, and return the positions of the others."""

    @abstractmethod
    def _alive(self, owners: list[str]) -> Collection[str]: ...

    def _unavailable(self, cause: str, transient: bool = False) -> StoreUnavailable:
        message = f"The store {printable(self.name)} cannot be used: {cause.rstrip('.')}."
        return StoreUnavailable(message, transient=transient)

    def _check_version(self, version: int) -> None:
        if version != SCHEMA_VERSION:
            raise self._unavailable(
                f"it has schema version {version}, from a newer release, and this release reads version "
                f"{SCHEMA_VERSION}. Upgrade sagadsl; the store was not changed"
            )

    def apply(self, writes: Sequence[Write], flush: bool) -> list[SagaError | None]:
        refusals: list[SagaError | None] = [None] * len(writes)
        for position in self._write(writes, flush):
            refusals[position] = self._explain(writes[position])
        return refusals

    def _explain(self, write: Write) -> SagaError | None:
        header = self.header(write.id)
        if header and header.uid != write.uid and write.create:
            return DuplicateTransaction(
                f"The store already holds the transaction {write.id!r} ({header.status}), so nothing ran. "
                "Use a new id for new work; for a repeated request, go by this error's .status.",
                saga_id=write.id,
                status=header.status,
            )
        if header is None or header.uid != write.uid:
            return OwnershipLost(
                f"Transaction {write.id!r} is no longer in the store {printable(self.name)}. If the store "
                "was deleted or replaced, nothing will undo the steps that ran: settle them by hand. "
                "Otherwise another process took it over and finished it, and it was pruned.",
                saga_id=write.id,
            )
        if write.owner is None and write.events:
            # A last write may have landed, its reply been lost, and someone else have moved on from it.
            stored = self._events(write.uid, "AND seq BETWEEN ? AND ?", write.events[0][0], write.version)
            if [event[:-1] for event in stored] == list(write.events):
                return None
        return OwnershipLost(
            f"Transaction {write.id!r} was taken over by another process, which finishes it. "
            "This process was taken for dead: if it was only slow, raise configure(lease=).",
            saga_id=write.id,
        )

    def note(self, uid: str, event: Row) -> bool:
        sql = """INSERT INTO saga_events (uid, seq, kind, step, direction, data, value, at)
                 SELECT uid, ?, ?, ?, ?, ?, ?, ? FROM saga_transactions WHERE uid = ?
                 ON CONFLICT DO NOTHING"""
        return self._change(sql, *event, self.now(), uid) > 0

    def header(self, id: str) -> Header | None:
        rows = self._read(f"{_HEADERS} WHERE id = ?", id)
        return _header(rows[0]) if rows else None

    def _events(self, uid: str, condition: str, *parameters: Any) -> list[Event]:
        sql = f"SELECT {', '.join(Event._fields)} FROM saga_events WHERE uid = ? {condition} ORDER BY seq"
        return [Event._make(row) for row in self._read(sql, uid, *parameters)]

    def load(self, id: str) -> Stored | None:
        # Events only grow, and a write based on a stale header is refused, so no snapshot is needed.
        while header := self.header(id):
            rows = self._events(header.uid, "AND seq <= ?", header.version)
            states = self._read("SELECT slot, saga, attributes FROM saga_states WHERE uid = ?", header.uid)
            events = [event for event in rows if event.seq > 0]
            if len(events) == header.version or self.header(id) == header:
                notes = [event for event in reversed(rows) if event.seq < 0]
                return Stored(header, events, notes, {slot: (saga, text) for slot, saga, text in states})
        return None

    def _dead_owners(self) -> list[str]:
        sql = f"SELECT DISTINCT owner FROM saga_transactions WHERE status IN {literals(ACTIVE)}"
        owners = [owner for (owner,) in self._read(sql) if owner not in (None, self.owner)]
        alive = self._alive(owners) if owners else ()
        return [owner for owner in owners if owner not in alive]

    def release_orphans(self) -> None:
        for owner in self._dead_owners():
            self._change(
                f"""UPDATE saga_transactions AS t SET owner = NULL, token = ?, due = ?
                    WHERE status IN {literals(ACTIVE)} AND owner = ? {self._still_dead}""",
                new_token(),
                self.now(),
                owner,
            )

    def due(self, until: float, after: Header | None, limit: int) -> list[Header]:
        start = (after.due, after.uid) if after else (-1.0, "")
        sql = f"{_HEADERS} WHERE due <= ? AND (due, uid) > (?, ?) ORDER BY due, uid LIMIT ?"
        return [_header(row) for row in self._read(sql, until, *start, limit)]

    def waiting(self) -> int:
        dead = self._dead_owners()
        [(count,)] = self._read(
            f"""SELECT (SELECT count(*) FROM saga_transactions WHERE due <= ?)
                     + (SELECT count(*) FROM saga_transactions
                        WHERE status IN {literals(ACTIVE)} AND owner IN {_marks(dead)})""",
            self.now(),
            *dead,
        )
        return int(count)

    def flag_unloadable(self, header: Header, why: str) -> None:
        self._change(
            """INSERT INTO saga_flags (uid, cause, step, detail)
               SELECT uid, 'unloadable', -1, ? FROM saga_transactions WHERE uid = ? AND token = ?
               ON CONFLICT (uid, cause, step) DO UPDATE SET detail = excluded.detail""",
            why,
            header.uid,
            header.token,
        )

    def _attention(self, overdue_after: float) -> tuple[str, list[Any]]:
        """A subquery with one row for each cause for attention, and its parameters."""
        limit, dead = self.now() - overdue_after, self._dead_owners()
        sql = f"""(
            SELECT uid, cause, step, detail FROM saga_flags
            UNION ALL
            SELECT uid, 'failed', -1, '' FROM saga_transactions WHERE status IN {literals(FAILED)}
            UNION ALL
            SELECT uid, 'overdue', -1, '' FROM saga_transactions WHERE due < ?
            UNION ALL
            SELECT uid, 'overdue', -1, '' FROM saga_transactions WHERE status IN {literals(ACTIVE)}
               AND ((status <> 'running' AND since < ?) OR (owner IN {_marks(dead)} AND updated < ?))
        ) a"""
        return sql, [limit, limit, *dead, limit]

    def find(self, query: Query, overdue_after: float) -> list[Header]:
        conditions = ["1 = 1"]
        parameters: list[Any] = []

        def where(condition: str, *values: Any) -> None:
            conditions.append(condition)
            parameters.extend(values)

        if query.statuses:
            where(f"status IN {literals(query.statuses)}")
        if query.saga is not None:  # the whole name, or the class without its module
            name = re.sub("[!%_]", r"!\g<0>", query.saga.replace(":", "."))
            like = f"saga {self._like} ? ESCAPE '!'"  # on the bare column, of which a planner has statistics
            where(f"(saga = ? OR {like} OR {like})", query.saga, name, f"%.{name}")
        if query.attention is not None:
            causes, values = self._attention(overdue_after)
            among = self._uid_among if query.attention else "uid NOT IN ({})"
            where(among.format(f"SELECT uid FROM {causes}"), *values)
        if query.changed_since is not None:
            where("updated >= ?", query.changed_since)
        if query.before is not None:
            where("uid < ?", query.before)
        sql = f"{_HEADERS} WHERE {' AND '.join(conditions)} ORDER BY uid DESC LIMIT ?"
        return [_header(row) for row in self._read(sql, *parameters, query.limit)]

    def causes(self, uids: Collection[str], overdue_after: float) -> list[Cause]:
        causes, values = self._attention(overdue_after)
        sql = f"SELECT DISTINCT * FROM {causes} WHERE uid IN {_marks(uids)} ORDER BY step, cause"
        return [Cause._make(row) for row in self._read(sql, *values, *uids)]

    def unannounced(self, overdue_after: float, limit: int) -> list[tuple[Header, Cause]]:
        causes, values = self._attention(overdue_after)
        sql = f"""SELECT * FROM {causes} WHERE NOT EXISTS (
                      SELECT 1 FROM saga_alerts s WHERE s.uid = a.uid AND s.cause = a.cause
                         AND (expires IS NULL OR expires > ?)) LIMIT ?"""
        found = [Cause._make(row) for row in self._read(sql, *values, self.now(), limit)]
        uids = {cause.uid for cause in found}
        rows = self._read(f"{_HEADERS} WHERE uid IN {_marks(uids)}", *uids) if uids else []
        headers = {row[0]: _header(row) for row in rows}
        return [(headers[cause.uid], cause) for cause in found if cause.uid in headers]

    def claim_alert(self, uid: str, cause: str, hold: float | None = None) -> bool:
        sql = """INSERT INTO saga_alerts AS s (uid, cause, expires) VALUES (?, ?, ?)
                 ON CONFLICT (uid, cause) DO UPDATE SET expires = excluded.expires WHERE s.expires <= ?"""
        now = self.now()
        return self._change(sql, uid, cause, None if hold is None else now + hold, now) > 0

    def alert_sent(self, uid: str, cause: str) -> None:
        self._change("UPDATE saga_alerts SET expires = NULL WHERE uid = ? AND cause = ?", uid, cause)

    def counts(self, statuses: Collection[Status]) -> dict[Status, int]:
        sql = (
            f"SELECT status, count(*) FROM saga_transactions WHERE status IN {literals(statuses)} GROUP BY 1"
        )
        found = dict(self._read(sql))
        return {status: found.get(status, 0) for status in Status if status in statuses}

    def pressure(self, overdue_after: float) -> tuple[int, float]:
        causes, values = self._attention(overdue_after)
        [(attention, oldest)] = self._read(
            f"""SELECT (SELECT count(DISTINCT uid) FROM {causes}),
                       (SELECT min(since) FROM saga_transactions WHERE status = 'compensating')""",
            *values,
        )
        return attention, 0.0 if oldest is None else max(0.0, self.now() - oldest)

    def prune(self, before: float, after: str, limit: int) -> tuple[int, str | None]:
        # `|| ''` keeps the planner on the primary key, so that a page costs its own size.
        prunable = f"""status || '' IN {literals(FINISHED)} AND updated <= ? AND uid > ?
            AND NOT EXISTS (SELECT 1 FROM saga_flags f WHERE f.uid = t.uid)
            AND NOT EXISTS (SELECT 1 FROM saga_events e WHERE e.uid = t.uid AND seq < 0 AND at > ?)"""
        values = before, after, before  # a note, such as a closed doubt, leaves `updated` alone
        page = self._read(
            f"SELECT uid FROM saga_transactions t WHERE {prunable} ORDER BY uid LIMIT ?", *values, limit
        )
        if not page:
            return 0, None
        (last,) = page[-1]
        sql = f"DELETE FROM saga_transactions AS t WHERE {prunable} AND uid <= ?"
        return self._change(sql, *values, last), last
