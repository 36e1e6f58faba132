"""The queries that look over all transactions: finding, counting, attention, alerts and retention."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sagadsl.core import attention
from sagadsl.core.status import (
    ACTIVE,
    COMPLETED,
    ENDING,
    FAILED,
    FINISHED,
    UNFINISHED,
    Status,
)
from sagadsl.store import sealing
from sagadsl.store.finding import LAST_CHANGE, Finder, Where, each_once
from sagadsl.store.records import Cause, Header, Pressure, Query
from sagadsl.store.searching import Matcher
from sagadsl.store.sql import IS_SUBMITTED, Life, SqlStore, has_status, marks
from sagadsl.values.encryption import Keys

# Without statistics, PostgreSQL would expect nearly every row to be held, and read them all.
_IS_HELD = f"held IS NOT NULL AND {has_status(UNFINISHED)}"

_DORMANT_CASES = " ".join(
    f"WHEN '{cause}' THEN (SELECT {has_status(statuses)} FROM saga_transactions o WHERE o.uid = f.uid)"
    for cause, statuses in attention.COUNTS_ONLY_IN.items()
)
_FLAG_COUNTS = f"CASE f.cause {_DORMANT_CASES} ELSE 1 = 1 END"  # of a flag `f`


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


class SurveyingStore(SqlStore):
    _matches: Matcher

    # Finding transactions.

    def _attention(self, overdue_after: float) -> tuple[str, list[Any]]:
        """A subquery with one row for each cause for attention, and its parameters."""
        limit, absent = self.now() - overdue_after, self._owners(Life.DEAD, Life.UNSURE)
        none = attention.NO_STEP
        sql = f"""(
            SELECT uid, CASE cause WHEN '{attention.KEPT}' THEN '{attention.IN_DOUBT}' ELSE cause END
                   AS cause, step, detail
            FROM saga_flags f WHERE {_FLAG_COUNTS}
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
                ({has_status(ENDING)} AND since < ?) OR (owner IN {marks(absent)} AND {LAST_CHANGE} < ?))
        ) a"""
        return sql, [limit, limit, *absent, limit]

    def sagas(self) -> list[str]:
        return [name for (name,) in self._read(each_once("saga", "saga_transactions"))]

    def _where(self, query: Query, overdue_after: float) -> Where:
        """All its filters but the search."""
        where = Where()
        if query.statuses:
            where = where.also(has_status(query.statuses))
        if query.held:
            where = where.also(_IS_HELD)
        if query.sagas is not None:
            # One saga may have nearly every row, so `|| ''` keeps the planner on a narrower filter's index.
            column = "saga || ''" if query.is_narrow else "saga"
            where = where.also(f"{column} IN {marks(query.sagas)}", *query.sagas)
        for label in query.labels:
            labelled = "SELECT uid FROM saga_labels WHERE name = ? AND value = ?"
            where = where.also(self._uid_among.format(labelled), *label)
        if query.attention is not None:
            causes, values = self._attention(overdue_after)
            among = self._uid_among if query.attention else "uid NOT IN ({})"
            where = where.also(among.format(f"SELECT uid FROM {causes}"), *values)
        if query.changed_since is not None:
            where = where.also(f"{LAST_CHANGE} >= ?", query.changed_since)
        return where

    def find(self, query: Query, overdue_after: float) -> list[Header]:
        where = self._where(query, overdue_after)
        return Finder(query, where, self._headers, self._read, self._matches, self._uid_among).page()

    def count(self, query: Query, overdue_after: float) -> Counter[str]:
        condition, values = self._where(query, overdue_after)
        sql = f"SELECT status, count(*) FROM saga_transactions t WHERE {condition} GROUP BY 1"
        return Counter(dict(self._read(sql, *values)))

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

    def pressure(self, overdue_after: float) -> Pressure:
        causes, values = self._attention(overdue_after)
        now, rolling_back = self.now(), has_status([Status.COMPENSATING])
        [(needing, unreceived, *times)] = self._read(
            f"""SELECT count(DISTINCT uid), count(CASE cause WHEN '{attention.UNRECEIVED}' THEN 1 END),
                       (SELECT min(since) FROM saga_transactions WHERE {rolling_back}),
                       (SELECT due FROM saga_transactions
                        WHERE due <= ? AND held IS NULL AND {IS_SUBMITTED} ORDER BY due LIMIT 1)
                FROM {causes}""",
            now,
            *values,
        )
        rollback_age, queue_age = (0.0 if time is None else max(0.0, now - time) for time in times)
        return Pressure(needing, rollback_age, queue_age, unreceived)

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
        still_holds = Where()
        if cause == attention.FAILED:  # A claim after an operator's retry would silence the next failure.
            failed = f"SELECT 1 FROM saga_transactions WHERE uid = ? AND {has_status(FAILED)}"
            still_holds = still_holds.also(f"EXISTS ({failed} {self._unchanged_meanwhile})", uid)
        condition, values = still_holds
        sql = f"""INSERT INTO saga_alerts AS s (uid, cause, expires)
                  SELECT ?, ?, CAST(? AS double precision) WHERE {condition}
                  ON CONFLICT (uid, cause) DO UPDATE SET expires = excluded.expires WHERE s.expires <= ?"""
        now = self.now()
        return self._change(sql, uid, cause, None if hold is None else now + hold, *values, now) > 0

    def alert_sent(self, uid: str, cause: str) -> None:
        self._change("UPDATE saga_alerts SET expires = NULL WHERE uid = ? AND cause = ?", uid, cause)

    # Retention.

    def prune(self, before: float, after: str, limit: int) -> tuple[int, str | None]:
        prunable = f"""{has_status(FINISHED)} AND updated <= ? AND uid > ?
            AND NOT EXISTS (SELECT 1 FROM saga_flags f WHERE f.uid = t.uid AND {_FLAG_COUNTS})
            AND NOT EXISTS (SELECT 1 FROM saga_log l WHERE l.uid = t.uid AND seq < 0 AND at > ?)"""
        values = before, after, before  # A note, such as a closed doubt, leaves `updated` alone.
        page = self._read(
            f"SELECT uid FROM saga_transactions t WHERE {prunable} ORDER BY uid LIMIT ?", *values, limit
        )
        if not page:
            return 0, None
        (last,) = page[-1]
        return self._delete(f"{prunable} AND uid <= ?", *values, last), last
