"""Finding the transactions whose owner is dead or whose time has come, and sharing them out."""

import asyncio
import heapq
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from sagadsl.core.concurrency import signals, threads
from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.concurrency.mutex import guarded
from sagadsl.core.concurrency.runtime import Runtime, drive, in_own_task
from sagadsl.core.errors import SagaError, StoreUnavailable, Unloadable
from sagadsl.core.quoting import without_quotations
from sagadsl.core.status import FAILED, FINISHED, SUBMITTED, Status
from sagadsl.core.text import bounded, type_name
from sagadsl.engine import frameworks
from sagadsl.engine.configuration import settings
from sagadsl.engine.live import alerts
from sagadsl.engine.live.hand_off import retry_releases
from sagadsl.engine.recovery.takeover import Takeover
from sagadsl.engine.workers.piles import Found, Pile
from sagadsl.engine.workers.spare_lanes import SpareLanes
from sagadsl.store.base import Store
from sagadsl.store.location import Location
from sagadsl.store.records import Header
from sagadsl.telemetry import log

T = TypeVar("T")
LANES = 8
NAP = 0.1  # the longest that an idle lane sleeps before it looks again
STALL = 1.0  # how long one transaction may keep a blocking recover() before another thread helps
ENDLESS_PATIENCE = 10.0  # how long recover() stays with a budget that has no end
QUARANTINE_PATIENCE = 60.0  # how long the quarantine's occupant may hang before the next is let in


@dataclass
class RecoveryReport:
    recovered: list[str] = field(default_factory=list)  # brought to a good end
    failed: list[str] = field(default_factory=list)  # now waiting for an operator
    skipped: dict[str, str] = field(default_factory=dict)  # left as they were, and why


class Quarantine:
    """Lets in one at a time of the transactions that a recovering process has died with.

    One of them may have killed it. Taken together again, the others would lose an attempt with each death,
    until all had given up.
    """

    def __init__(self) -> None:
        self._lock = guarded(threading.Lock())
        self._occupant: str | None = None
        self._since = 0.0

    def enter(self, id: str) -> bool:
        with self._lock:
            if self._occupant is not None and time.monotonic() - self._since < QUARANTINE_PATIENCE:
                return False
            self._occupant, self._since = id, time.monotonic()
            return True

    def leave(self, id: str) -> None:
        with self._lock:
            if self._occupant == id:
                self._occupant = None


class Sweep:
    """One pass over what is due.

    The work is done by *lanes*, which are threads or tasks. Each takes one transaction at a time, so that a
    slow one holds up no other. What recovery owes, such as a rollback, comes before submitted work, however
    much of that there is.

    The worker, the command line and the test kit override the methods that hear what became of each.
    """

    stopping = False
    _due_by = 0.0  # the time of the latest look, by the store's clock
    _has_freed_keys = False  # whether a transaction with a lock has ended since then

    def __init__(self, store: Location | None, quarantine: Quarantine | None = None) -> None:
        self.settings = settings.active()
        self.store = self.settings.open_store(store)
        self.report = RecoveryReport()
        self.last_look = self._began = time.monotonic()
        self._lock = guarded(threading.Lock())
        self._owed = Pile(self.store, submitted=False)
        self._submitted = Pile(self.store, submitted=True)
        self._later: list[tuple[float, str]] = []
        self._postponed: deque[tuple[float, str]] = deque()  # waiting to be moved to `_later`, under the lock
        self._in_hand: dict[str, Pile] = {}
        # The times at which to come back to a transaction wait here until its lane has put it down.
        self._wanted_again: dict[str, list[float]] = {}
        self._quarantine = quarantine or Quarantine()
        alerts.first_use(self.store)
        self.store.add_user(self)

    def stop(self, cause: object = None) -> None:
        self.stopping = True

    def has_attempt_in_progress(self) -> bool:
        """The journals of the transactions in hand answer for themselves."""
        return False

    def close(self) -> None:
        self.store.remove_user(self)

    def patiently(self, work: Callable[..., T], *args: Any) -> T:
        return self.store.patiently(work, *args, unless=lambda: self.stopping)

    def begin_pass(self) -> None:
        retry_releases(self.store)
        self.patiently(self.store.announce_key)
        self.patiently(self.store.look_for_encryption)
        self.patiently(self.store.release_orphans)
        self._look_again(self._owed, self._submitted)

    def _look_again(self, *piles: Pile) -> None:
        until = self.patiently(self.store.now)
        with self._lock:
            self._due_by = until
            for pile in piles:
                pile.look_again(until)

    def wants(self, header: Header) -> bool:
        """Whether a lane should take this transaction."""
        return header.id not in self._in_hand and header.id not in self.report.skipped

    def has_room_for(self, pile: Pile) -> bool:
        return True

    def _next(self) -> Found | float | None:
        """A transaction to take, the time to wait for one, or None if there will be none."""
        with self._lock:
            self.last_look = now = time.monotonic()
            while self._postponed:
                heapq.heappush(self._later, self._postponed.popleft())
            if self._has_freed_keys:  # Those that were in line for them have been passed over.
                self._has_freed_keys = False
                self._submitted.look_again(self._due_by)
            while (found := self._candidate(now)) is not None:
                header = found.header
                pile = self._pile_of(header)
                if self.wants(header) and self.has_room_for(pile):
                    self._in_hand[header.id] = pile
                    return found
            if not self._later:
                return None
            return self._later[0][0] - now if self._later[0][0] > now else NAP

    def _pile_of(self, header: Header) -> Pile:
        return self._submitted if header.status in SUBMITTED else self._owed

    def _candidate(self, now: float) -> Found | None:
        found: Found | None = None
        if self.has_room_for(self._owed):
            found = self.patiently(self._owed.take)
            while found is None and self._later and self._later[0][0] <= now:
                header = self._due_again(heapq.heappop(self._later)[1])
                found = None if header is None else Found(header)
        if found is None and self.has_room_for(self._submitted):
            found = self.patiently(self._submitted.take)
        return found

    def _due_again(self, id: str) -> Header | None:
        header = self.patiently(self.store.header, id)
        if header is None or header.due is None or header.held or header.status is Status.PAUSED:
            return None  # Someone else has carried on with it.
        if (early := header.due - self.patiently(self.store.now)) <= 0:
            return header
        if header.status not in SUBMITTED or early < NAP:  # A later pass finds a flow that waits on.
            heapq.heappush(self._later, (time.monotonic() + early, id))
        return None

    async def lane(self, runtime: Runtime) -> None:
        while not self.stopping and (found := await runtime.offload(self._next)) is not None:
            if isinstance(found, float):
                await self.rest(runtime, min(found, NAP))
                continue
            self.took_one()
            async with SpareLanes(runtime, self._spare_lane):
                await self._work_on(runtime, found)

    async def _spare_lane(self, runtime: Runtime, store: Store, header: Header) -> None:
        with suppress(StoreUnavailable):  # The step that waits for it asks again.
            if store is self.store and await runtime.offload(self._pick_up_out_of_turn, header):
                async with SpareLanes(runtime, self._spare_lane):
                    await self._work_on(runtime, Found(header))

    def _pick_up_out_of_turn(self, header: Header) -> bool:
        if self.stopping or header.held or header.due is None or header.due > self.store.now():
            return False
        with self._lock:
            if is_wanted := self.wants(header):
                self._in_hand[header.id] = self._pile_of(header)
            return is_wanted

    async def _work_on(self, runtime: Runtime, found: Found) -> None:
        header = found.header
        try:
            await self._take(runtime, found)
        except Exception as error:
            signals.pass_on(error)
            cause = str(error) if isinstance(error, SagaError) else f"Recovery met a {type_name(error)}."
            # What is queued may be meant for another worker. It needs attention only once it is overdue.
            is_stranded = isinstance(error, Unloadable) and header.status is not Status.QUEUED
            await self.skipped(runtime, header, cause, is_stranded)
        finally:
            self._put_down(header.id)

    def _put_down(self, id: str) -> None:
        times = self._wanted_again.pop(id, ())
        del self._in_hand[id]
        # This may run on an event loop, which must not wait for a lock that is held through an outage.
        self._postponed.extend([(when, id) for when in times])

    async def rest(self, runtime: Runtime, seconds: float) -> None:
        await runtime.sleep(seconds)

    def took_one(self) -> None:
        """A lane has taken a transaction, so there may be more for one that is asleep."""

    def _load(self, found: Found) -> Takeover | None:
        header, stored, now = found
        if stored is None:
            stored, now = self.patiently(self.store.load, header.id), self.patiently(self.store.now)
        # A message may have made it due earlier still.
        if stored is None or stored.header._replace(due=header.due) != header:
            return None
        return Takeover(self.settings, self.store, stored, now, lambda: self.stopping)

    async def _take(self, runtime: Runtime, found: Found) -> None:
        header = found.header
        if (takeover := await runtime.offload(self._load, found)) is None:
            return
        if takeover.may_kill_its_process and not self._quarantine.enter(header.id):
            self._come_back(header.id, NAP)
            return
        try:
            work = takeover.run(runtime)
            status = await (work if runtime.blocks else in_own_task(work))
        except Unloadable as error:  # A flow may turn out not to fit only after it was claimed.
            await self.skipped(runtime, takeover.header, str(error), True)
            return
        finally:
            self._quarantine.leave(header.id)
        if status in FINISHED and takeover.has_keys:
            self._has_freed_keys = True
        if status in FINISHED or status in FAILED:
            self.ended(header.id, status in FINISHED)
        elif status is Status.SUSPENDED:
            self.suspended(takeover)
        elif status is not None:
            self.postponed(takeover)

    def ended(self, id: str, well: bool) -> None:
        (self.report.recovered if well else self.report.failed).append(id)

    def suspended(self, takeover: Takeover) -> None:
        """One pass does not wait for a flow's timer."""

    def postponed(self, takeover: Takeover) -> None:
        """It was left in the store during a backoff. Come back to it, unless that could go on for ever."""
        if (
            takeover.patience.endless
            and time.monotonic() + takeover.patience.due_in > self._began + ENDLESS_PATIENCE
        ):
            self.report.skipped[takeover.id] = (
                "It keeps failing and retries without end. Run a worker to carry on."
            )
        else:
            self.come_back(takeover)

    def come_back(self, takeover: Takeover) -> None:
        self._come_back(takeover.id, takeover.due_in)

    def _come_back(self, id: str, seconds: float) -> None:
        self._wanted_again.setdefault(id, []).append(time.monotonic() + seconds)

    async def skipped(self, runtime: Runtime, header: Header, cause: str, unloadable: bool) -> None:
        self.report.skipped[header.id] = cause
        await self.flag(runtime, header, cause, unloadable)

    async def flag(self, runtime: Runtime, header: Header, cause: str, unloadable: bool) -> None:
        """Log why it was skipped. If it is unloadable, also put it on the list for a person."""
        summary = cause if self.settings.error_messages else without_quotations(cause)
        fields = {"saga.name": header.saga, "saga.id": header.id, "summary": summary}
        log(logging.WARNING, "saga.recovery.skipped", fields)
        if unloadable:
            await runtime.offload(self.patiently, self.store.flag_unloadable, header, bounded(cause))

    async def announce(self, runtime: Runtime) -> None:
        # The report must not be lost for this. The next recovery sends the alerts.
        with suppress(StoreUnavailable):
            await alerts.announce_missed(runtime, self.settings, self.store)


def _relieve(sweep: Sweep, runtime: Runtime, done: Latch, errors: list[BaseException]) -> None:
    """Watch a blocking `recover()`, and start another lane whenever all are held up by slow work."""

    def help_out() -> None:
        try:
            drive(sweep.lane(runtime))
        except BaseException as error:
            errors.append(error)

    helpers: list[Latch] = []  # Each opens when its thread has ended.
    while not done.opens_within(STALL / 4):
        helpers = [helper for helper in helpers if not helper.is_open]
        if time.monotonic() - sweep.last_look > STALL and len(helpers) < LANES - 1:
            helpers.append(threads.start_if_possible(threads.rounding_as_here(help_out), "sagadsl-relief"))
    for helper in helpers:
        helper.wait()


def recover(*, store: Location | None = None) -> RecoveryReport:
    """Finish every transaction whose owner is dead or whose time has come.

    The work is done in the calling thread. Others join in only if one transaction is slow.
    """
    # The rollback of a database transaction around this would take the compensations' work with it.
    frameworks.refuse_open_database_transaction("recover()")
    signals.refuse_handler_above_the_library("recover()")
    with closing(Sweep(store)) as sweep:
        return run_sweep(sweep)


def run_sweep(sweep: Sweep) -> RecoveryReport:
    runtime, done = sweep.settings.blocking, Latch()
    errors: list[BaseException] = []
    sweep.begin_pass()
    try:
        relieve = threads.rounding_as_here(partial(_relieve, sweep, runtime, done, errors))
        relief = threads.start_if_possible(relieve, "sagadsl-relief")
        drive(sweep.lane(runtime))
        done.open()
        relief.wait()
    finally:
        sweep.stop()
        done.open()
    if errors:
        raise errors[0]
    drive(sweep.announce(runtime))
    return sweep.report


async def recover_async(*, store: Location | None = None) -> RecoveryReport:
    """Like `recover`, with async functions on this loop and sync ones in threads."""
    sweep = Sweep(store)
    runtime = sweep.settings.awaiting

    async def lanes() -> None:
        running = [sweep.lane(runtime) for _ in range(LANES)]
        for error in await asyncio.gather(*running, return_exceptions=True):
            if error is not None:
                raise error

    with closing(sweep):
        await runtime.offload(sweep.begin_pass)
        await runtime.shield(lanes(), sweep.stop)
        await sweep.announce(runtime)
    return sweep.report
