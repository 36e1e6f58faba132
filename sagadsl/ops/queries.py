"""Reading the store."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from typing import Any

from sagadsl.core.errors import UnknownTransaction, UsageError
from sagadsl.core.options import label, label_pairs, require_bool
from sagadsl.core.status import Status
from sagadsl.core.times import Duration, moment
from sagadsl.engine import settings
from sagadsl.ops.records import Record
from sagadsl.store.base import Store
from sagadsl.store.location import Location
from sagadsl.store.records import Cause, Header, Query, Stored

PAGE = 1000
LOADED_TOGETHER = 50  # histories, which are read when the first of them is needed


def open_store(location: Location | None) -> Store:
    """The configured store is made on first use, as for a transaction. One named here must exist."""
    store = settings.active().open_store(location)
    store.open(create=location is None)
    return store


def _records(store: Store, headers: list[Header]) -> list[Record]:
    causes: dict[str, list[Cause]] = {header.uid: [] for header in headers}
    for cause in store.causes(list(causes), settings.active().alert_after) if headers else ():
        causes[cause.uid].append(cause)
    records = []
    for start in range(0, len(headers), LOADED_TOGETHER):
        batch = headers[start : start + LOADED_TOGETHER]
        load = cache(partial(store.load_many, batch))
        records += [
            Record(store, header, causes[header.uid], partial(_nth, load, n))
            for n, header in enumerate(batch)
        ]
    return records


def _nth(load: Callable[[], list[Stored]], position: int) -> Stored:
    return load()[position]


def get(id: str, *, store: Location | None = None) -> Record:
    """Return one transaction, or raise UnknownTransaction."""
    id, opened = label(id, "A transaction's id"), open_store(store)
    stored = opened.load(id)
    if stored is None:
        raise UnknownTransaction(f"There is no transaction {id!r} in {opened.name}. It may have been pruned.")
    causes = opened.causes([stored.header.uid], settings.active().alert_after)
    return Record(opened, stored.header, causes, lambda: stored)


def parse_statuses(given: str | Iterable[str] | None) -> set[Status]:
    found = set()
    for text in [given] if isinstance(given, str) else given or ():
        for word in str(text).split(","):
            name = re.sub(r"[\s-]+", "_", word.strip().lower())
            if name == "failed":
                found |= {Status.COMPENSATION_FAILED, Status.COMPLETION_FAILED}
            elif name in list(Status):
                found.add(Status(name))
            else:
                raise UsageError(f"There is no status {word!r}. Choose from: {', '.join(Status)}, or failed.")
    return found


def parse_labels(typed: Iterable[str]) -> dict[str, str]:
    """Read `name=value` pairs as an operator types them. A value may hold any text, "=" included."""
    found: dict[str, str] = {}
    for text in typed:
        name, _, value = text.partition("=")
        if not (name and value):
            raise UsageError(f"Give a label as name=value, such as customer=c-17, not {text!r}.")
        if found.setdefault(name, value) != value:
            raise UsageError(f"The label {name!r} is given twice, and a transaction has one value for it.")
    return label_pairs(found)


def parse_value(typed: str) -> Any:
    """Read a message's value as an operator types it. A bare word is refused: as text, "no" would be true."""
    words = {"": None, "none": None, "null": None, "true": True, "false": False}
    if (word := typed.strip().lower()) in words:
        return words[word]
    try:
        value = json.loads(typed)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        raise UsageError(
            'A message\'s value is JSON, such as true, 42, {"amount": 5} or "text" with its double quotes.'
        ) from None
    return value


def find(
    *,
    status: str | Iterable[str] | None = None,
    saga: str | type | None = None,
    attention: bool | None = None,
    held: bool = False,
    labels: Mapping[str, object] | None = None,
    since: date | Duration | None = None,
    limit: int | None = None,
    before: str | None = None,
    store: Location | None = None,
) -> list[Record]:
    """Return the transactions that match every filter, newest first.

    `saga` is a class or its name, with or without the module. `since` is a moment, or how long ago, of
    the last change. `before` is the `cursor` of the last record of the previous page. `held=True` keeps
    only those that are held, and `labels` those that have all of these.
    """
    return list(scan(**locals()))


def scan(
    *,
    status: str | Iterable[str] | None = None,
    saga: str | type | None = None,
    attention: bool | None = None,
    held: bool = False,
    labels: Mapping[str, object] | None = None,
    since: date | Duration | None = None,
    limit: int | None = None,
    before: str | None = None,
    store: Location | None = None,
) -> Iterator[Record]:
    """Like `find`, reading a page at a time."""
    if limit is not None and (type(limit) is not int or limit < 0):
        raise UsageError(f"limit must be a whole number, or None for all, not {limit!r}.")
    if attention is not None:
        require_bool(attention, "attention")
    statuses, opened = parse_statuses(status), open_store(store)
    if saga is not None:
        saga = saga.__saga__.reference[0] if hasattr(saga, "__saga__") else label(saga, "saga").strip()
    changed_since = None if since is None else moment(since, "since", opened.now())
    before = None if before is None else label(before, "before")
    query = Query(statuses, saga, attention, changed_since, before, held=require_bool(held, "held"))
    query = query if labels is None else replace(query, labels=label_pairs(labels).items())
    return _pages(opened, query, limit)


def _pages(store: Store, query: Query, limit: int | None) -> Iterator[Record]:
    while size := PAGE if limit is None else min(PAGE, limit):
        page = store.find(replace(query, limit=size), settings.active().alert_after)
        yield from _records(store, page)
        if len(page) < size:
            return
        query, limit = replace(query, before=page[-1].uid), None if limit is None else limit - size


@dataclass(frozen=True)
class Stats:
    store: str
    counts: dict[Status, int]
    attention: int
    waiting: int  # for a recovery to take them
    compensating_age: float  # of the oldest rollback in progress, in seconds


def stats(*, store: Location | None = None) -> Stats:
    opened = open_store(store)
    attention, age = opened.pressure(settings.active().alert_after)
    return Stats(opened.name, opened.counts(list(Status)), attention, opened.waiting(), age)
