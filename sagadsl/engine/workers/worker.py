"""Recovery without end."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple, Self

from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.runtime import Runtime, drive
from sagadsl.core.errors import SagaError, StoreUnavailable, UsageError
from sagadsl.core.status import UNFINISHED
from sagadsl.core.times import Duration, seconds
from sagadsl.engine.configuration import settings
from sagadsl.engine.live import alerts
from sagadsl.engine.recovery.takeover import Takeover
from sagadsl.engine.workers.bell import Bell
from sagadsl.engine.workers.passes import LANES, NAP, Sweep
from sagadsl.engine.workers.piles import Found, Pile
from sagadsl.store.location import Location
from sagadsl.store.records import Header
from sagadsl.telemetry import Gauges, log

SURVEY = 1.0  # seconds between looks at gauges and alerts, stretched if a look is slow
FIRST_SKIP, LONGEST_SKIP = 1.0, 60.0
MOST_REMEMBERED = 50_000
_FROM_THE_LOOP = (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit)


class _Skip(NamedTuple):
    """A transaction that this worker could not take."""

    until: float  # when to try again, unless it changes before
    interval: float
    why: str
    version: int


class _EndlessSweep(Sweep):
    def __init__(self, store: Location | None, poll: float, concurrency: int) -> None:
        super().__init__(store)
        self._poll = poll
        self._concurrency = concurrency
        self._skips: dict[str, _Skip] = {}  # by uid
        self._troubled: set[str] = set()
        self._bell = Bell()  # for the lanes
        self._is_called = False  # whether this process has made something due since the last look
        self.store.add_listener(self)

    def look_soon(self) -> None:
        self._is_called = True
        self._bell.ring()

    def took_one(self) -> None:
        if not self.idle:
            self._bell.ring()

    def stop(self, cause: object = None) -> None:
        super().stop(cause)
        self._bell.ring(self._concurrency + 1)

    def _is_time_to_look(self) -> bool:
        return self._is_called and self._submitted.is_empty

    def _next(self) -> Found | float | None:
        if self._is_time_to_look():
            self._is_called = False
            self._look_again(self._submitted)
        return super()._next()

    async def rest(self, runtime: Runtime, seconds: float) -> None:
        await self._bell.wait(runtime, seconds, lambda: self.stopping or self._has_work_for_a_lane())

    def _has_work_for_a_lane(self) -> bool:
        piles = (self._owed, self._submitted)
        return self._is_time_to_look() or any(not pile.is_empty and self.has_room_for(pile) for pile in piles)

    def has_room_for(self, pile: Pile) -> bool:
        """There is one lane more than this allows for, so submitted work cannot keep a rollback waiting."""
        return list(self._in_hand.values()).count(pile) < self._concurrency

    def wants(self, header: Header) -> bool:
        skip = self._skips.get(header.uid)
        is_skipped = skip is not None and skip.version == header.version and skip.until > time.monotonic()
        return super().wants(header) and not is_skipped

    def ended(self, id: str, well: bool) -> None:
        """Its span and its log event have said so."""

    def postponed(self, takeover: Takeover) -> None:
        # A later pass finds the others.
        if takeover.due_in < self._poll and len(self._later) < MOST_REMEMBERED:
            self.come_back(takeover)

    def suspended(self, takeover: Takeover) -> None:
        self.postponed(takeover)
        # A message may have come while a lane still had the flow, so that the look which its sender asked for
        # passed over it.
        if takeover.waits_for_a_message and len(self._later) < MOST_REMEMBERED:
            self._come_back(takeover.id, 0)

    async def skipped(self, runtime: Runtime, header: Header, cause: str, unloadable: bool) -> None:
        known = self._skips.get(header.uid)
        if known is None or (known.why, known.version) != (cause, header.version):
            await self.flag(runtime, header, cause, unloadable)
        interval = min(known.interval * 2, LONGEST_SKIP) if known else FIRST_SKIP
        if known is not None or len(self._skips) < MOST_REMEMBERED:
            self._skips[header.uid] = _Skip(time.monotonic() + interval, interval, cause, header.version)

    def loops(self, runtime: Runtime) -> list[Callable[[], Coroutine[Any, Any, None]]]:
        """The worker's threads or tasks: one polls, one surveys gauges and alerts, and the rest are lanes."""

        async def poll() -> float:
            await runtime.offload(self.begin_pass)
            self._bell.ring()
            return self._poll

        async def work() -> float:
            await self.lane(runtime)
            await self.rest(runtime, self._poll)
            return 0.0

        async def survey() -> float:
            began = time.monotonic()
            gauges = None  # A stale reading would say that all is well, so a failure publishes none.
            try:
                gauges = await runtime.offload(self._gauges)
            finally:
                self.settings.telemetry.publish(self.store.name, None if self.stopping else gauges)
            took = time.monotonic() - began
            await alerts.announce_missed(runtime, self.settings, self.store)
            for uid, skip in list(self._skips.items()):
                if skip.until < began - 10 * LONGEST_SKIP:  # Another process has finished it.
                    self._skips.pop(uid, None)
            return max(SURVEY, 20 * took)

        duties = poll, survey, *[work] * (self._concurrency + 1)
        return [partial(self._repeat, runtime, duty) for duty in duties]

    def _gauges(self) -> Gauges:
        unfinished = sum(self.store.counts(UNFINISHED).values())
        return Gauges(unfinished, *self.store.pressure(self.settings.alert_after))

    async def _repeat(self, runtime: Runtime, duty: Callable[[], Awaitable[float]]) -> None:
        while not self.stopping:
            pause = self._poll
            try:
                pause = await duty()
                self._troubled.discard(duty.__name__)
            except BaseException as error:  # A worker outlives outages, and whatever user code raises.
                if not runtime.blocks and isinstance(error, _FROM_THE_LOOP):
                    raise
                is_news = not self._troubled
                self._troubled.add(duty.__name__)
                if is_news and not self.stopping:
                    why = {"summary": str(error)} if isinstance(error, SagaError) else {}
                    fields = self.settings.telemetry.error_fields(error) | why
                    log(logging.ERROR, "saga.worker.trouble", fields)
            resume = time.monotonic() + pause
            while not self.stopping and (left := resume - time.monotonic()) > 0:
                await runtime.sleep(min(NAP, left))

    @property
    def idle(self) -> bool:
        return self._owed.is_empty and self._submitted.is_empty and not (self._later or self._postponed)


class Worker:
    """Recovers continuously, for as long as its `with` or `async with` block lasts.

    At most `concurrency` transactions are worked on at once; one that waits in backoff is not among them.
    While submitted work takes all those places, one rollback runs beside them.
    On leaving, attempts in progress get `grace` seconds to end, and their transactions are released.
    """

    _sweep: _EndlessSweep | None = None

    def __init__(
        self,
        *,
        store: Location | None = None,
        concurrency: int = LANES,
        poll: Duration = 0.5,
        grace: Duration = 25,
    ) -> None:
        if type(concurrency) is not int or not 1 <= concurrency <= 200:
            raise UsageError(f"concurrency must be a whole number from 1 to 200, not {concurrency!r}.")
        self._store = store
        self._concurrency = concurrency
        self._poll = seconds(poll, "poll")
        self._grace = seconds(grace, "grace", zero=True)

    def _start(self) -> _EndlessSweep:
        if self._sweep is not None:
            raise UsageError("This worker is running already.")
        sweep = _EndlessSweep(self._store, self._poll, self._concurrency)
        try:
            sweep.store.open()
        except StoreUnavailable as error:
            if not error.transient:  # An outage passes, but a wrong path or password does not.
                sweep.close()
                raise
        fields = {"store": sweep.store.name, "concurrency": self._concurrency}
        log(logging.INFO, "saga.worker.started", fields)
        self._sweep = sweep
        return sweep

    def _stop(self) -> _EndlessSweep:
        sweep, self._sweep = self._sweep, None
        assert sweep is not None
        sweep.stop()
        return sweep

    def _stopped(self, sweep: _EndlessSweep) -> None:
        sweep.close()
        sweep.settings.telemetry.publish(sweep.store.name, None)
        log(logging.INFO, "saga.worker.stopped", {"store": sweep.store.name})

    def __enter__(self) -> Self:
        sweep, serve = self._start(), threads.rounding_as_here(lambda loop: drive(loop()))
        self._threads = [
            threading.Thread(target=serve, args=[loop], name="sagadsl-worker", daemon=True)
            for loop in sweep.loops(sweep.settings.blocking)
        ]
        try:
            for thread in self._threads:
                thread.start()
        except BaseException:  # Nobody else would stop the threads that have started.
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        sweep, deadline = self._stop(), time.monotonic() + self._grace
        for thread in self._threads:
            threads.join(thread, deadline)
        self._stopped(sweep)

    async def __aenter__(self) -> Self:
        sweep = await settings.active().awaiting.offload(self._start)
        loops = sweep.loops(sweep.settings.awaiting)
        self._tasks = [asyncio.create_task(loop(), name="sagadsl-worker") for loop in loops]
        return self

    async def __aexit__(self, *exception: object) -> None:
        sweep = self._stop()

        async def drain() -> None:
            _, slow = await asyncio.wait(self._tasks, timeout=self._grace)
            for task in slow:
                task.cancel()
            # This is long enough to release their transactions. A thread cannot be cut off, so it is left.
            await asyncio.wait(self._tasks, timeout=1)
            self._stopped(sweep)

        await sweep.settings.awaiting.shield(drain())
