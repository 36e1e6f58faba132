"""Group commit: transactions that write at the same time share one flush.

Whoever holds `turn` writes. A lone blocking caller takes it and writes its own row, which saves two thread
switches. Everyone else queues a ticket for the writer thread. So no commit ever waits for somebody's event
loop, and a signal handler, which runs only on the main thread, cannot interrupt another thread's write.

Threads that run at the same time only fight over the GIL. So the writer thread wakes only the first of those
that it has served, and each wakes the next. SQLite releases the GIL at every statement, so running callers
would slow the writer down. If another batch is waiting there, they are woken only just before its commit, and
run during its flush.
"""

from __future__ import annotations

import asyncio
import queue
import threading
import time
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Protocol

from sagadsl.core.concurrency.mutex import guarded
from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import OldFormat, SagaError, StoreUnavailable
from sagadsl.store.records import Write

MAX_BATCH = 512
MAX_BATCH_BYTES = 8 * 1024 * 1024  # A batch is closed once it has this much text.
RETRY_PAUSE = 0.1
TURN_POLL = 0.001  # seconds between tries for the turn, where no writer thread can be started
WAKE_CHECK_INTERVAL = 0.05  # seconds after which a thread that nobody has woken looks for its answer


class Log(Protocol):
    """What this module needs of a store."""

    lease: float
    wakes_before_flush: bool  # whether it calls `GroupCommit.wake_callers` before it flushes a batch

    def apply(self, writes: Sequence[Write], flush: bool) -> Collection[str]: ...


class Writer(Protocol):
    """What this module needs of a journal, which is the writer of one transaction's log."""

    id: str

    @property
    def written(self) -> int: ...

    def next_write(self) -> Write: ...

    def landed(self, write: Write) -> None: ...

    def went_unanswered(self) -> None: ...

    def catch_up(self) -> None: ...


class _Ticket:
    """A request to write a journal's events up to `target`."""

    __slots__ = ("error", "future", "is_answered", "journal", "lock", "since", "target")

    def __init__(
        self,
        journal: Writer,
        target: int,
        lock: threading.Lock | None = None,
        future: asyncio.Future[None] | None = None,
    ) -> None:
        """A thread waits for its `lock`, and a task for its `future`."""
        self.journal = journal
        self.target = target
        self.lock = lock
        self.future = future
        self.since = time.monotonic()
        self.is_answered = False
        self.error: BaseException | None = None


class GroupCommit:
    """Writes the rows of all the journals of one store."""

    def __init__(self, log: Log) -> None:
        self._log = log
        # The class is looked up only now, because gevent may have replaced it since the import.
        self._queue: queue.SimpleQueue[_Ticket | None] = queue.SimpleQueue()
        self.turn = guarded(threading.RLock())
        self._starting = guarded(threading.Lock())
        self._writer: threading.Thread | None = None
        self._crowded = False  # whether the last batch had several tickets, as the next probably has too
        self._is_down = False  # whether the last write met an outage
        self._to_wake_later: deque[list[_Ticket]] = deque()  # answered threads, until `wake_callers`
        self._to_wake: deque[_Ticket] = deque()  # those that are waking one another now

    def commit(self, journal: Writer, target: int) -> None:
        ticket = _Ticket(journal, target)
        if self._crowded or not self._write_alone(ticket):
            if self._has_writer():
                self._wait_for_writer(ticket)
            else:
                while not self._write_alone(ticket):
                    time.sleep(TURN_POLL)
        if ticket.error is not None:
            raise ticket.error

    def commit_async(self, journal: Writer, target: int) -> asyncio.Future[None]:
        future = asyncio.get_running_loop().create_future()
        if self._has_writer():
            self._enqueue(_Ticket(journal, target, None, future))
        else:  # Holding up the loop is better than leaving an effect unrecorded.
            self.commit(journal, target)
            future.set_result(None)
        return future

    def stop(self) -> None:
        with self._starting:
            if self._writer is not None:
                # In this order, a ticket that is queued behind the None starts a new writer.
                self._writer = None
                self._queue.put(None)

    def _write_alone(self, ticket: _Ticket) -> bool:
        """Write on the caller's own thread. Return False if another thread has the turn."""
        try:
            if not self.turn.acquire(blocking=False):
                return False
            while self._write([ticket]):
                self._pause_if_down()
            return True
        finally:
            # A flag that said whether we hold the lock could be left wrong by a signal handler's exception.
            # So this always releases it, which raises if this thread does not hold it.
            try:  # noqa: SIM105
                self.turn.release()
            except RuntimeError:
                pass

    def _pause_if_down(self) -> None:
        if self._is_down:
            time.sleep(RETRY_PAUSE)

    # The writer thread.

    def _wait_for_writer(self, ticket: _Ticket) -> None:
        ticket.lock = lock = threading.Lock()
        lock.acquire()
        try:
            self._enqueue(ticket)
            while not ticket.is_answered:
                lock.acquire(timeout=WAKE_CHECK_INTERVAL)
        finally:
            ticket.lock = None
            self._wake_next()

    def _has_writer(self) -> bool:
        """Start the thread if need be. Return False if the process can start no more."""
        try:
            if self._writer is None:
                self._start_writer()
        except RuntimeError as error:
            pass_on(error)
            return False
        return True

    def _enqueue(self, ticket: _Ticket) -> None:
        self._queue.put(ticket)
        if self._writer is None:  # It has just been stopped.
            self._start_writer()

    def _start_writer(self) -> None:
        with self._starting:
            if self._writer is None:
                writer = threading.Thread(target=self._serve, name="sagadsl-writer", daemon=True)
                writer.start()
                self._writer = writer

    def _serve(self) -> None:
        unfinished: list[_Ticket] = []
        serving = True
        while serving or unfinished:
            arrivals = [] if unfinished else [self._queue.get()]
            with self.turn:
                with suppress(queue.Empty):  # A writer that is about to stop may have taken some.
                    for _ in range(min(self._queue.qsize(), MAX_BATCH - len(unfinished)) if serving else 0):
                        arrivals.append(self._queue.get_nowait())
                serving = serving and None not in arrivals
                batch = unfinished + [ticket for ticket in arrivals if ticket is not None]
                self._crowded = len(batch) > 1 or (self._crowded and not self._queue.empty())
                try:
                    unfinished = self._write(batch)
                except BaseException as error:
                    unfinished = []
                    for ticket in batch:
                        ticket.error = error
            self._answer([ticket for ticket in batch if ticket not in unfinished] if unfinished else batch)
            del batch, arrivals  # They would keep finished transactions alive while this thread sleeps.
            # SQLite commits a lone row in one statement, without calling `wake_callers` before it.
            is_a_batch_waiting = self._queue.qsize() > 1
            if not (is_a_batch_waiting and self._log.wakes_before_flush):
                self.wake_callers()
            if unfinished:
                self._pause_if_down()

    def _answer(self, tickets: list[_Ticket]) -> None:
        of_threads = []
        by_loop: dict[asyncio.AbstractEventLoop, list[_Ticket]] = {}
        for ticket in tickets:
            ticket.is_answered = True
            if ticket.future is None:
                of_threads.append(ticket)
            else:
                by_loop.setdefault(ticket.future.get_loop(), []).append(ticket)
        self._to_wake_later.append(of_threads)
        for loop, waiting in by_loop.items():
            with suppress(RuntimeError):  # The loop is closed, so nobody waits.
                loop.call_soon_threadsafe(_resolve, waiting)

    def wake_callers(self) -> None:
        """Begin to wake the threads that have their answer."""
        if self._to_wake_later:
            with suppress(IndexError):  # Another thread may be taking them too.
                while self._to_wake_later:
                    self._to_wake.extend(self._to_wake_later.popleft())
            self._wake_next()

    def _wake_next(self) -> None:
        try:
            while (lock := self._to_wake.popleft().lock) is None:
                pass  # That thread has stopped waiting.
        except IndexError:
            return
        lock.release()

    # One commit.

    def _write(self, batch: list[_Ticket]) -> list[_Ticket]:
        """Commit at most one row of each journal. Return the tickets that need more."""
        writes: dict[Writer, Write] = {}
        size, flush = 0, False
        for ticket in batch:
            journal = ticket.journal
            if journal.written < ticket.target and size < MAX_BATCH_BYTES and journal not in writes:
                writes[journal] = write = journal.next_write()
                size += len(write.text)
                flush = flush or write.flush
        try:
            refused = self._log.apply(list(writes.values()), flush) if writes else ()
        except Exception as error:
            pass_on(error)
            return self._failed(batch, error)
        self._is_down = False
        for journal, write in writes.items():
            if write.writer in refused:
                self._catch_up(journal, [ticket for ticket in batch if ticket.journal is journal])
            else:
                journal.landed(write)
        return [ticket for ticket in batch if ticket.journal.written < ticket.target and not ticket.error]

    def _catch_up(self, journal: Writer, tickets: list[_Ticket]) -> None:
        """The fence has refused this journal's row.

        Find out why, and fail its tickets if it may not go on.
        """
        try:
            journal.catch_up()
        except StoreUnavailable as error:
            self._give_up_in_time(tickets, error)
        except SagaError as refusal:
            for ticket in tickets:
                ticket.error = refusal

    def _failed(self, batch: list[_Ticket], error: Exception) -> list[_Ticket]:
        """The whole commit has failed. Return the tickets that are to be tried again."""
        if len(batch) > 1 and not _is_transient(error):
            # One bad write must fail its own transaction only.
            return [unfinished for ticket in batch for unfinished in self._write([ticket])]
        if _is_transient(error):
            for ticket in batch:
                ticket.journal.went_unanswered()
        self._give_up_in_time(batch, error)
        return [ticket for ticket in batch if ticket.error is None]

    def _give_up_in_time(self, tickets: list[_Ticket], error: Exception) -> None:
        """A caller waits out an outage for as long as the lease."""
        self._is_down = transient = _is_transient(error)
        for ticket in tickets:
            if not transient or time.monotonic() - ticket.since > self._log.lease:
                id = ticket.journal.id
                doubt = f" The outcome of transaction {id!r} is unknown: look it up once the store is back."
                # A store of an old format is refused before anything is sent to it.
                message = str(error) if isinstance(error, OldFormat) else f"{error}{doubt}"
                ticket.error = StoreUnavailable(message, saga_id=id, transient=transient)
                ticket.error.__cause__ = error


def _is_transient(error: Exception) -> bool:
    return isinstance(error, StoreUnavailable) and error.transient


def _resolve(tickets: list[_Ticket]) -> None:
    for ticket in tickets:
        future = ticket.future
        if future is None or future.done():
            continue
        if ticket.error is None:
            future.set_result(None)
        else:
            future.set_exception(ticket.error)
