"""Reading what is due, a page at a time."""

import time
from collections import deque
from itertools import islice, takewhile
from typing import NamedTuple

from sagadsl.core.status import Status
from sagadsl.store.base import Store
from sagadsl.store.records import Header, Stored

PAGE = 200
LOADED_TOGETHER = 16  # queued transactions, whose logs are short
FRESH_FOR = 0.25  # seconds, after which a log that was read ahead is read again


class Found(NamedTuple):
    """A transaction that is due."""

    header: Header
    stored: Stored | None = None  # if it was read ahead
    now: float = 0.0  # by the store's clock, when that was


class Pile:
    """A pass over the due transactions of one kind. Any method but `look_again` may block."""

    def __init__(self, store: Store, submitted: bool) -> None:
        self._store = store
        self._submitted = submitted
        self._page: deque[Header] = deque()
        self._until: float | None = None  # while the pass has pages left
        self._after: Header | None = None
        self._next_until: float | None = None  # for the pass after this one
        self._read_ahead: dict[str, Found] = {}  # by uid
        self._read_at = 0.0

    def look_again(self, until: float) -> None:
        """Ask for another pass, over all that is due by this time of the store's."""
        self._next_until = max(until, self._next_until or until)  # An earlier time may be the last to arrive.

    @property
    def is_empty(self) -> bool:
        return not self._page and self._until is None and self._next_until is None

    def take(self) -> Found | None:
        while not self._page and not self.is_empty:
            self._turn_page()
        if not self._page:
            return None
        header = self._page[0]
        if header.uid not in self._read_ahead or time.monotonic() > self._read_at + FRESH_FOR:
            self._load_next_queued()
        self._page.popleft()
        return self._read_ahead.pop(header.uid, None) or Found(header)

    def _turn_page(self) -> None:
        if self._until is None:
            self._until, self._next_until, self._after = self._next_until, None, None
        assert self._until is not None
        self._page.extend(self._store.due(self._until, self._after, PAGE, submitted=self._submitted))
        self._after = self._page[-1] if self._page else None
        self._until = self._until if len(self._page) == PAGE else None

    def _load_next_queued(self) -> None:
        queued = list(takewhile(lambda one: one.status is Status.QUEUED, islice(self._page, LOADED_TOGETHER)))
        self._read_ahead, self._read_at = {}, time.monotonic()
        if len(queued) > 1:
            now = self._store.now()
            loaded = self._store.load_many(self._store.headers([header.uid for header in queued]))
            # Each keeps the header of its page, by which the sweep tells whether it has changed since.
            by_uid = {stored.header.uid: stored for stored in loaded if stored.events}
            self._read_ahead = {one.uid: Found(one, by_uid.get(one.uid), now) for one in queued}
