"""Group commit: transactions that write at the same time share one flush.

A lone blocking caller writes on its own thread, which saves two thread switches. Everyone else queues
for a writer thread, so that no commit ever waits for somebody's event loop.
"""

from __future__ import annotations

import asyncio
import queue
import threading
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from sagadsl.core.errors import StoreUnavailable

if TYPE_CHECKING:
    from sagadsl.store.base import Store
    from sagadsl.store.journal import Journal

MAX_BATCH = 512
RETRY_PAUSE = 0.1
NUDGE = 0.05


class _Ticket:
    __slots__ = ("error", "flush", "journal", "since", "waiter")

    def __init__(
        self, journal: Journal, flush: bool, waiter: threading.Lock | asyncio.Future[None] | None
    ) -> None:
        self.journal = journal
        self.flush = flush
        self.waiter = waiter
        self.since = time.monotonic()
        self.error: BaseException | None = None


class GroupCommit:
    def __init__(self, store: Store) -> None:
        self._store = store
        # The class is looked up only now, because gevent may have replaced it since the import.
        self._queue: queue.SimpleQueue[_Ticket | None] = queue.SimpleQueue()
        self.turn = threading.RLock()  # held by whoever is writing
        self._starting = threading.Lock()
        self._writer: threading.Thread | None = None
        self._crowded = False
        self._served: deque[_Ticket] = deque()  # threads that have their answer, and are still asleep

    def commit(self, journal: Journal, flush: bool) -> None:
        ticket = _Ticket(journal, flush, None)
        if self._crowded or not self._write_alone(ticket):
            ticket.waiter = waiter = threading.Lock()
            waiter.acquire()
            try:
                self._enqueue(ticket)
                waiter.acquire()
            finally:
                ticket.waiter = None
                self._wake_next()
        if ticket.error is not None:
            raise ticket.error

    def commit_async(self, journal: Journal, flush: bool) -> asyncio.Future[None]:
        future = asyncio.get_running_loop().create_future()
        self._enqueue(_Ticket(journal, flush, future))
        return future

    def stop(self) -> None:
        with self._starting:
            if self._writer is not None:
                # In this order, a ticket that is queued behind the None starts a new writer.
                self._writer = None
                self._queue.put(None)

    def _write_alone(self, ticket: _Ticket) -> bool:
        try:
            if not self.turn.acquire(blocking=False):
                return False
            while self._write([ticket]):
                time.sleep(RETRY_PAUSE)
            return True
        finally:
            # Asking the lock, rather than a flag, leaves no moment for a KeyboardInterrupt to strand it.
            try:  # noqa: SIM105
                self.turn.release()
            except RuntimeError:
                pass

    def _enqueue(self, ticket: _Ticket) -> None:
        self._queue.put(ticket)
        if self._writer is None:
            with self._starting:
                if self._writer is None:
                    writer = threading.Thread(target=self._serve, name="sagadsl-writer", daemon=True)
                    writer.start()
                    self._writer = writer

    def _serve(self) -> None:
        again: list[_Ticket] = []
        serving = True
        while serving or again:
            arrivals = [] if again else [self._next_arrival()]
            with self.turn:
                with suppress(queue.Empty):  # A writer that is about to stop may have taken some.
                    for _ in range(min(self._queue.qsize(), MAX_BATCH) if serving else 0):
                        arrivals.append(self._queue.get_nowait())
                serving = serving and None not in arrivals
                batch = again + [ticket for ticket in arrivals if ticket is not None]
                self._crowded = len(batch) > 1 or (self._crowded and not self._queue.empty())
                try:
                    again = self._write(batch) if batch else []
                except BaseException as error:
                    again = []
                    for ticket in batch:
                        ticket.error = error
            self._wake([ticket for ticket in batch if ticket not in again] if again else batch)
            del batch, arrivals
            if again:
                time.sleep(RETRY_PAUSE)
        while self._served:
            self._wake_next()

    def _next_arrival(self) -> _Ticket | None:
        while self._served:
            try:
                return self._queue.get(timeout=NUDGE)
            except queue.Empty:  # a thread may have been interrupted before it could wake the next
                self._wake_next()
        return self._queue.get()

    def _wake(self, tickets: list[_Ticket]) -> None:
        by_loop: dict[asyncio.AbstractEventLoop, list[tuple[asyncio.Future[None], BaseException | None]]] = {}
        for ticket in tickets:
            if isinstance(future := ticket.waiter, asyncio.Future):
                by_loop.setdefault(future.get_loop(), []).append((future, ticket.error))
            else:
                self._served.append(ticket)
        self._wake_next()
        for loop, waiters in by_loop.items():
            with suppress(RuntimeError):  # the loop is closed, so nobody waits
                loop.call_soon_threadsafe(_resolve, waiters)

    def _wake_next(self) -> None:
        """Each thread wakes the next. All woken at once, they would only fight over the GIL."""
        try:
            while (waiter := self._served.popleft().waiter) is None:
                pass  # it has stopped waiting
        except IndexError:
            return
        cast("threading.Lock", waiter).release()

    def _write(self, batch: list[_Ticket]) -> list[_Ticket]:
        """Commit the batch once. Return the tickets that should be tried again."""
        # A journal says what to write only now, so its writes reach the store in order.
        writes = {}
        flush = False
        for ticket in batch:
            flush = flush or ticket.flush
            if ticket.journal not in writes:
                writes[ticket.journal] = write = ticket.journal.prepare()
                flush = flush or write.status != ticket.journal.status  # a status is never seen unflushed
        try:
            refusals = self._store.apply(list(writes.values()), flush)
        except Exception as error:
            return self._failed(batch, error)
        refused = {}
        for (journal, write), refusal in zip(writes.items(), refusals, strict=True):
            if refusal is not None:
                refused[journal] = refusal
                self._store.remove_user(journal)
            else:
                journal.written(write, flush)
        if refused:
            for ticket in batch:
                ticket.error = refused.get(ticket.journal)
        return []

    def _failed(self, batch: list[_Ticket], error: Exception) -> list[_Ticket]:
        transient = isinstance(error, StoreUnavailable) and error.transient
        if not transient and len(batch) > 1:
            # One bad write must fail its own transaction only.
            return [again for ticket in batch for again in self._write([ticket])]
        for ticket in batch:
            if not transient or time.monotonic() - ticket.since > self._store.lease:
                id = ticket.journal.id
                ticket.error = StoreUnavailable(
                    f"{error} The outcome of transaction {id!r} is unknown: "
                    "look it up once the store is back.",
                    saga_id=id,
                    transient=transient,
                )
                ticket.error.__cause__ = error
        return [ticket for ticket in batch if ticket.error is None]


def _resolve(waiters: list[tuple[asyncio.Future[None], BaseException | None]]) -> None:
    for future, error in waiters:
        if future.done():
            continue
        if error is None:
            future.set_result(None)
        else:
            future.set_exception(error)
