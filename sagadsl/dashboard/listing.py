"""The list of transactions."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from starlette.responses import Response

from sagadsl import ops
from sagadsl.core import times
from sagadsl.core.errors import UnknownTransaction, UsageError
from sagadsl.core.status import FAILED
from sagadsl.dashboard.context import RequestContext
from sagadsl.ops.parsing import parse_labels, parse_statuses
from sagadsl.ops.queries import open_store

PAGE = 50
PAGES_BACK = 30  # The address holds a cursor for each, and proxies limit its length.


@dataclass(frozen=True)
class Filters:
    """As they were typed. With no status, the list is of what needs attention. "all" lifts that."""

    status: str
    search: str
    saga: str
    since: str
    label: tuple[str, ...]  # each as name=value

    @classmethod
    def of(cls, context: RequestContext) -> "Filters":
        names = "status", "search", "saga", "since"
        status, search, saga, since = (context.query.get(name, "").strip() for name in names)
        typed = (text for text in context.query.getlist("label") if text.strip())
        return cls(status.lower(), search, saga, since, tuple(dict.fromkeys(typed)))

    @property
    def query(self) -> dict[str, object]:
        return vars(self)

    @property
    def are_narrowed(self) -> bool:
        return bool(self.search or self.saga or self.since or self.label)


class Selection:
    """The transactions that some filters stand for. Raises UsageError if one of them cannot be read."""

    def __init__(self, context: RequestContext, filters: Filters) -> None:
        self._needs_attention = not filters.status
        self._statuses = set() if filters.status in ("", "all") else parse_statuses(filters.status)
        self._search = filters.search or None
        self.since = _moment(filters.since, context) if filters.since else None
        self._narrowing: dict[str, Any] = {
            "saga": filters.saga or None,
            "labels": parse_labels(filters.label),
            "since": self.since,
            "store": context.store,
        }

    def stats(self) -> ops.Stats:
        """Counting what a search finds would take a second pass over the store, so its page has no counts."""
        return ops.stats(store=self._narrowing["store"]) if self._search else ops.stats(**self._narrowing)

    def _scan(self, **options: Any) -> Iterator[ops.Record]:
        return ops.scan(order="changed", search=self._search, **self._narrowing, **options)

    def page(self, before: str | None) -> list[ops.Record]:
        """One more than a page, to tell whether another follows."""
        attention = self._needs_attention or None
        return list(self._scan(status=self._statuses, attention=attention, before=before, limit=PAGE + 1))

    def failed(self, limit: int | None = None) -> Iterator[ops.Record]:
        wanted = FAILED & (self._statuses or FAILED)
        return self._scan(status=wanted, limit=limit) if wanted else iter(())

    def held(self, limit: int | None = None) -> Iterator[ops.Record]:
        return self._scan(status=self._statuses, held=True, limit=limit)


def _moment(text: str, context: RequestContext) -> datetime:
    """Pages show UTC, so that is the zone of a time that names none, wherever the server is."""
    seconds = times.moment(text, "“Changed since”", open_store(context.store).now(), zone=UTC)
    try:
        return datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)
    except OverflowError:
        return (datetime.min if seconds < 0 else datetime.max).replace(tzinfo=UTC)


def show(context: RequestContext) -> Response:
    filters = Filters.of(context)
    # The address has the cursor of each page on the way here, for the "Newer" link. The first page's is "".
    cursors = context.query.getlist("before") or [""]
    try:
        selection = Selection(context, filters)
        records = selection.page(cursors[-1] or None)
    except UsageError as mistake:
        stats = ops.stats(store=context.store)
        return context.page("list.html", 400, stats=stats, filters=filters, error=str(mistake))
    return context.page(
        "list.html",
        stats=selection.stats(),
        filters=filters,
        error=None,
        since=selection.since,
        records=records[:PAGE],
        is_newest=not cursors[-1],
        newer=cursors[:-1],
        older=[*cursors[-PAGES_BACK:], records[PAGE - 1].cursor] if len(records) > PAGE else None,
        any_failed=any(selection.failed(1)),
        any_held=any(selection.held(1)),
    )


def search(context: RequestContext) -> Response:
    """A whole id opens its page. Anything less gives a list, even of one, as it may not be the one meant."""
    typed = context.query.get("id", "")
    # A pasted id often brings spaces or quotes along. These are legal in an id, so it is tried as is too.
    bare = typed.strip().strip("'\"`")
    for id in dict.fromkeys([typed, typed.strip(), bare]):
        try:
            return context.redirect(context.url("/transaction", id=ops.get(id, store=context.store).id))
        except (UnknownTransaction, UsageError):
            continue
    return context.redirect(context.url(status="all", search=bare[:300]))
