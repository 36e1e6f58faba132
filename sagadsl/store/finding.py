"""Finding a page of transactions by a search, or in the order of their last change.

No index serves either, since every transaction would pay for its upkeep. Instead each page costs at most
one plain pass over the headers and one over the labels, and usually much less.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from sagadsl.store.records import Header, Query
from sagadsl.store.searching import Matcher

# An owner's commits leave the header alone, so its last change may be later than the header says.
LAST_CHANGE = """CASE WHEN owner IS NULL THEN updated
                 ELSE (SELECT at FROM saga_log l WHERE l.uid = t.uid ORDER BY seq DESC LIMIT 1) END"""
_LABEL = "(name || '=' || value)"


class Where(NamedTuple):
    """A condition on the transactions `t`, and its parameters."""

    sql: str = "1 = 1"
    values: tuple[Any, ...] = ()

    def also(self, sql: str, *values: Any) -> "Where":
        return Where(f"{self.sql} AND {sql}", (*self.values, *values))


class Finder(NamedTuple):
    """One query, and what its store lends to it."""

    query: Query
    where: Where  # for its filters, less the search
    headers: Callable[..., list[Header]]
    read: Callable[..., list[Any]]
    matches: Matcher
    uid_among: str

    def page(self) -> list[Header]:
        query, where = self.query, self.where
        if not query.by_change:
            return self._newest(where if query.before is None else where.also("uid < ?", query.before))
        if query.before is not None:
            where = where.also(f"({LAST_CHANGE}, uid) < (?, ?)", query.changed_before, query.before)
        # Few that began before the newest have changed after them, so the rest is only filtered, not sorted.
        found = self._newest(where)
        if len(found) == query.limit:
            rest = where.also(f"uid < ? AND {LAST_CHANGE} > ?", found[-1].uid, min(h.updated for h in found))
            sql, values = self._row_by_row(rest)
            found += self.headers(
                sql, *values, choose=f"ORDER BY {LAST_CHANGE} DESC, uid DESC", limit=query.limit
            )
        return sorted(found, key=lambda header: (header.updated, header.uid), reverse=True)[: query.limit]

    def _first(self, where: Where) -> list[Header]:
        return self.headers(where.sql, *where.values, order="ORDER BY uid DESC", limit=self.query.limit)

    def _newest(self, where: Where) -> list[Header]:
        search, limit = self.query.search, self.query.limit
        if search is None or self.query.is_narrow:
            return self._first(self._row_by_row(where))
        by_id = self._first(where.also(*self.matches("id", search)))
        has_text, *texts = self.matches(_LABEL, search)
        # The OFFSET keeps PostgreSQL from making this a join, which would look at every header.
        labelled = f"""SELECT DISTINCT uid FROM saga_labels b WHERE uid > ? AND {has_text} AND EXISTS (
                           SELECT 1 FROM saga_transactions t WHERE t.uid = b.uid AND {where.sql}
                           LIMIT 1 OFFSET 0)
                       ORDER BY uid DESC LIMIT ?"""
        floor = by_id[-1].uid if len(by_id) == limit else ""
        by_label = self._first(Where(self.uid_among.format(labelled), (floor, *texts, *where.values, limit)))
        found = {header.uid: header for header in (*by_id, *by_label)}
        return [found[uid] for uid in sorted(found, reverse=True)[:limit]]

    def _row_by_row(self, where: Where) -> Where:
        """Add the search to a condition that few transactions meet."""
        if self.query.search is None:
            return where
        in_id, *for_id = self.matches("id", self.query.search)
        in_label, *for_label = self.matches(_LABEL, self.query.search)
        labelled = f"SELECT 1 FROM saga_labels b WHERE b.uid = t.uid AND {in_label} LIMIT 1 OFFSET 0"
        return where.also(f"({in_id} OR EXISTS ({labelled}))", *for_id, *for_label)

    def counts(self) -> Counter[str]:
        """How many match, by status."""
        if self.query.search is None or self.query.is_narrow:
            parts = [self._row_by_row(self.where)]
        else:
            in_id, *for_id = self.matches("id", self.query.search)
            in_label, *for_label = self.matches(_LABEL, self.query.search)
            only_labelled = f"uid IN (SELECT uid FROM saga_labels WHERE {in_label}) AND NOT {in_id}"
            parts = [self.where.also(in_id, *for_id), self.where.also(only_labelled, *for_label, *for_id)]
        found: Counter[str] = Counter()
        for sql, values in parts:
            found.update(
                dict(
                    self.read(
                        f"SELECT status, count(*) FROM saga_transactions t WHERE {sql} GROUP BY 1", *values
                    )
                )
            )
        return found
