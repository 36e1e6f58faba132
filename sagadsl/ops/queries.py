"""Reading the store."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial

from sagadsl.core.errors import UsageError
from sagadsl.core.operators import spelling
from sagadsl.core.options import checked_name, label_pairs, require_bool
from sagadsl.core.status import Status
from sagadsl.core.times import Duration, moment
from sagadsl.engine.configuration import settings
from sagadsl.engine.requests.handle import unknown_transaction
from sagadsl.ops.parsing import parse_statuses
from sagadsl.ops.records import Record
from sagadsl.store.base import Store
from sagadsl.store.location import Location
from sagadsl.store.records import Cause, Header, Query, Stored

PAGE = 1000
ORDERS = ("began", "changed")
LARGEST_PAGE = 32 * PAGE  # in the order of change, where each page costs a pass over the store
LOADED_TOGETHER = 50  # histories, which are read when the first of them is needed


def open_store(location: Location | None) -> Store:
    """The configured store is made on first use, as for a transaction. One named here must exist."""
    store = settings.active().open_store(location)
    store.open(create=location is None)
    return store


def _records(store: Store, query: Query, headers: list[Header]) -> list[Record]:
    causes: dict[str, list[Cause]] = {header.uid: [] for header in headers}
    for cause in store.causes(list(causes), settings.active().alert_after) if headers else ():
        causes[cause.uid].append(cause)
    records = []
    for start in range(0, len(headers), LOADED_TOGETHER):
        batch = headers[start : start + LOADED_TOGETHER]
        load = cache(partial(store.load_many, batch))
        records += [
            Record(store, header, causes[header.uid], partial(_nth, load, n), _cursor(query, header))
            for n, header in enumerate(batch)
        ]
    return records


def _nth(load: Callable[[], list[Stored]], position: int) -> Stored:
    return load()[position]


def get(id: str, *, store: Location | None = None) -> Record:
    """Return one transaction, or raise UnknownTransaction."""
    id, opened = checked_name(id, "A transaction's id"), open_store(store)
    stored = opened.load(id)
    if stored is None:
        raise unknown_transaction(opened, id)
    causes = opened.causes([stored.header.uid], settings.active().alert_after)
    return Record(opened, stored.header, causes, lambda: stored, stored.header.uid)


def find(
    *,
    status: str | Iterable[str] | None = None,
    saga: str | type | None = None,
    attention: bool | None = None,
    held: bool = False,
    labels: Mapping[str, object] | None = None,
    search: str | None = None,
    since: date | Duration | None = None,
    order: str = "began",
    limit: int | None = None,
    before: str | None = None,
    store: Location | None = None,
) -> list[Record]:
    """Return the transactions that match every filter, newest first.

    `saga` is a class or its name, with or without the module. `search` is any part of an id or of a label,
    in any letter case. `since` is a moment, or how long ago, of the last change. `held=True` keeps only
    those that are held, and `labels` those that have all of these. `order` is by when they "began" or last
    "changed", and `before` is the `cursor` of the last record of the previous page in that order.
    """
    return list(scan(**locals()))


def scan(
    *,
    status: str | Iterable[str] | None = None,
    saga: str | type | None = None,
    attention: bool | None = None,
    held: bool = False,
    labels: Mapping[str, object] | None = None,
    search: str | None = None,
    since: date | Duration | None = None,
    order: str = "began",
    limit: int | None = None,
    before: str | None = None,
    store: Location | None = None,
) -> Iterator[Record]:
    """Like `find`, reading a page at a time."""
    if limit is not None and (type(limit) is not int or limit < 0):
        raise UsageError(f"limit must be a whole number, or None for all, not {limit!r}.")
    if attention is not None:
        require_bool(attention, "attention")
    if order not in ORDERS:
        raise UsageError(f"order is {' or '.join(map(repr, ORDERS))}, not {order!r}.")
    statuses, opened = parse_statuses(status), open_store(store)
    query = replace(
        _query(opened, saga, labels, since),
        search=None if search is None else checked_name(checked_name(search, "search").strip(), "search"),
        statuses=statuses,
        attention=attention,
        held=require_bool(held, "held"),
        by_change=order == "changed",
    )
    return _pages(
        opened, query if before is None else _after_cursor(query, checked_name(before, "before")), limit
    )


def _query(
    store: Store,
    saga: str | type | None,
    labels: Mapping[str, object] | None,
    since: date | Duration | None,
) -> Query:
    names = None
    if hasattr(saga, "__saga__"):
        names = saga.__saga__.stored_names  # type: ignore[union-attr]
    elif saga is not None:
        names = spelling.sagas_meant(checked_name(saga, "saga").strip(), store.sagas())
    return Query(
        sagas=names,
        labels=() if labels is None else label_pairs(labels).items(),
        changed_since=None if since is None else moment(since, "since", store.now()),
    )


def _cursor(query: Query, header: Header) -> str:
    """Where a record is in the query's order.

    In the order of change it holds the time too, so that it marks the same place after the record changes.
    """
    return f"{header.updated!r}_{header.uid}" if query.by_change else header.uid


def _after_cursor(query: Query, cursor: str) -> Query:
    if not query.by_change:
        return replace(query, before=cursor)
    if not (parts := re.fullmatch(r"([0-9]{1,12}\.[0-9]+)_(\w+)", cursor)):
        raise UsageError("before takes the cursor of a record that was found in the same order.")
    return replace(query, changed_before=float(parts[1]), before=parts[2])


def _pages(store: Store, query: Query, limit: int | None) -> Iterator[Record]:
    largest = PAGE
    while size := largest if limit is None else min(largest, limit):
        page = store.find(replace(query, limit=size), settings.active().alert_after)
        for start in range(0, len(page), PAGE):
            yield from _records(store, query, page[start : start + PAGE])
        if len(page) < size:
            return
        query = _after_cursor(query, _cursor(query, page[-1]))
        limit = None if limit is None else limit - size
        largest = min(2 * largest, LARGEST_PAGE) if query.by_change else PAGE


def sagas(*, store: Location | None = None) -> dict[str, str]:
    """The full name of each saga that has a transaction, and the shortest that tells it from the rest."""
    return spelling.short_saga_names(open_store(store).sagas())


@dataclass(frozen=True)
class Stats:
    store: str
    counts: dict[Status, int]
    attention: int
    waiting: int  # for a recovery to take them
    compensating_age: float  # of the oldest rollback in progress, in seconds
    queue_age: float  # for which the oldest queued or suspended transaction has been due, in seconds
    unreceived: int  # messages that their flows have ended without


def stats(
    *,
    saga: str | type | None = None,
    labels: Mapping[str, object] | None = None,
    since: date | Duration | None = None,
    store: Location | None = None,
) -> Stats:
    """`counts` and `attention` obey these filters of `find`. The rest is of the whole store."""
    opened, overdue_after = open_store(store), settings.active().alert_after
    query, pressure = _query(opened, saga, labels or None, since), opened.pressure(overdue_after)
    if query == Query():
        counts = opened.counts(list(Status))
    else:
        found = opened.count(query, overdue_after)
        counts = {status: found[status] for status in Status}
        pressure = pressure._replace(
            attention=opened.count(replace(query, attention=True), overdue_after).total()
        )
    return Stats(opened.name, counts, waiting=opened.waiting(), **pressure._asdict())
