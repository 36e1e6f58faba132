"""Finding a page of transactions by a search, or in the order of their last change.

No index serves either, since every transaction would pay for its upkeep. Instead each page costs at most
one plain pass over the headers and one over the labels, and usually much less.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from sagadsl.core.status import ACTIVE
from sagadsl.store.records import Header, Query
from sagadsl.store.searching import Matcher
from sagadsl.store.sql import has_status, marks

# An owner's commits leave the header alone, so its last change may be later than the header says.
LAST_CHANGE = """CASE WHEN owner IS NULL THEN updated
                 ELSE (SELECT at FROM saga_log l WHERE l.uid = t.uid ORDER BY seq DESC LIMIT 1) END"""
LATEST_PAGES = 10
_IS_OWNED = f"{has_status(ACTIVE)} AND owner IS NOT NULL"


def each_once(column: str, table: str) -> str:
    """A query for a column's values, as `name`. It jumps from one to the next in an index."""
    return f"""WITH RECURSIVE found (name) AS (
                   SELECT min({column}) FROM {table}
                   UNION ALL
                   SELECT (SELECT min({column}) FROM {table} t WHERE t.{column} > found.name)
                   FROM found WHERE name IS NOT NULL)
               SELECT name FROM found WHERE name IS NOT NULL"""


class Where(NamedTuple):
    """A condition on the transactions `t`, and its parameters."""

    sql: str = "1 = 1"
    values: tuple[Any, ...] = ()

    def also(self, sql: str, *values: Any) -> "Where":
        return Where(f"{self.sql} AND {sql}", (*self.values, *values))


@dataclass
class Finder:
    """One query, and what its store lends to it."""

    query: Query
    where: Where  # for its filters, less the search
    headers: Callable[..., list[Header]]
    read: Callable[..., list[Any]]
    matches: Matcher
    uid_among: str

    @cached_property
    def _in_id(self) -> list[str]:
        return self.matches("id", self.query.search or "")

    @cached_property
    def _in_label(self) -> list[str]:
        """A label is searched as NAME=VALUE, but joining the two for every row would be slow."""
        search = self.query.search or ""
        in_value, *for_value = self.matches("value", search.rpartition("=")[2])
        if "=" in search:
            in_both, *for_both = self.matches("(name || '=' || value)", search)
            return [f"({in_value} AND {in_both})", *for_value, *for_both]
        in_name, *for_name = self.matches("name", search)
        matching_names = f"{each_once('name', 'saga_labels')} AND {in_name}"
        names = [name for (name,) in self.read(matching_names, *for_name)]
        return [f"({in_value} OR name IN {marks(names)})" if names else in_value, *for_value, *names]

    def page(self) -> list[Header]:
        query, where = self.query, self.where
        if not query.by_change:
            return self._newest(where if query.before is None else where.also("uid < ?", query.before))
        if query.before is not None:
            where = where.also(f"({LAST_CHANGE}, uid) < (?, ?)", query.changed_before, query.before)
        found = self._newest(where)
        if len(found) == query.limit:
            found += self._changed_late(where, found[-1].uid, min(header.updated for header in found))
        return sorted(found, key=lambda header: (header.updated, header.uid), reverse=True)[: query.limit]

    def _changed_late(self, where: Where, began_before: str, changed_after: float) -> list[Header]:
        """Few transactions are older than a page and have changed after it, so only those are sorted."""
        late = f"""SELECT uid FROM saga_transactions WHERE uid < ? AND updated > ?
                   UNION ALL
                   SELECT uid FROM saga_transactions t WHERE uid < ? AND {_IS_OWNED} AND {LAST_CHANGE} > ?"""
        where = where.also(self.uid_among.format(late), *(began_before, changed_after) * 2)
        (sql, values), latest_first = self._row_by_row(where), f"ORDER BY {LAST_CHANGE} DESC, uid DESC"
        return self.headers(sql, *values, choose=latest_first, limit=self.query.limit)

    def _first(self, where: Where) -> list[Header]:
        return self.headers(where.sql, *where.values, order="ORDER BY uid DESC", limit=self.query.limit)

    def _newest(self, where: Where) -> list[Header]:
        limit = self.query.limit
        if self.query.search is None or self.query.is_narrow:
            return self._first(self._row_by_row(where))
        # A common text fills its page from the latest transactions, which no planner can foresee.
        latest = f"SELECT uid FROM saga_transactions t WHERE {where.sql} ORDER BY uid DESC LIMIT ?"
        among_latest = Where(self.uid_among.format(latest), (*where.values, LATEST_PAGES * limit))
        if len(found := self._first(self._row_by_row(among_latest))) == limit:
            return found
        by_id = self._first(where.also(*self._in_id))
        by_label = self._labelled(where, after=by_id[-1].uid if len(by_id) == limit else "")
        headers = {header.uid: header for header in (*by_id, *by_label)}
        return [headers[uid] for uid in sorted(headers, reverse=True)[:limit]]

    def _labelled(self, where: Where, after: str) -> list[Header]:
        has_text, *texts = self._in_label
        # The inner limits keep PostgreSQL from making a join, and from looking up more headers than it needs.
        labelled = f"""SELECT uid FROM (SELECT DISTINCT uid FROM saga_labels WHERE uid > ? AND {has_text}
                                        ORDER BY uid DESC LIMIT {sys.maxsize}) b
                       WHERE EXISTS (SELECT 1 FROM saga_transactions t WHERE t.uid = b.uid AND {where.sql}
                                     LIMIT 1 OFFSET 0)
                       ORDER BY uid DESC LIMIT ?"""
        values = after, *texts, *where.values, self.query.limit
        return self._first(Where(self.uid_among.format(labelled), values))

    def _row_by_row(self, where: Where) -> Where:
        """Add the search to a condition that few transactions meet."""
        if self.query.search is None:
            return where
        in_id, *for_id = self._in_id
        in_label, *for_label = self._in_label
        labelled = f"SELECT 1 FROM saga_labels b WHERE b.uid = t.uid AND {in_label} LIMIT 1 OFFSET 0"
        return where.also(f"({in_id} OR EXISTS ({labelled}))", *for_id, *for_label)
