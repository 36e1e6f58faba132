"""Recovery without end."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Self

from sagadsl.core.errors import SagaError, StoreUnavailable, UsageError
from sagadsl.core.runtime import Runtime, drive
from sagadsl.core.status import FINISHED, Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine import alerts, settings
from sagadsl.engine.recovery import LANES, NAP, Sweep
from sagadsl.engine.takeover import Takeover
from sagadsl.store.location import Location
from sagadsl.store.records import Header
from sagadsl.telemetry import Gauges, log

SURVEY = 1.0  # seconds between looks at gauges and alerts, stretched if a look is slow
LONGEST_SKIP = 60.0
MOST_REMEMBERED = 50_000
_FROM_THE_LOOP = (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit)


class _EndlessSweep(Sweep):
    def __init__(self, store: Location | None, poll: float) -> None:
        super().__init__(store)
        self._poll = poll
        self._skips: dict[str, tuple[float, float, str]] = {}  # uid: when to look again, the interval, why
        self._troubled: set[str] = set()

    def wants(self, header: Header) -> bool:
        skip = self._skips.get(header.uid)
        return super().wants(header) and (skip is None or skip[0] <= time.monotonic())

    def ended(self, id: str, well: bool) -> None:
        """Its span and its log event have said so."""

    def postponed(self, takeover: Takeover) -> None:
        # A later pass finds the others.
        if takeover.patience.due_in < self._poll and len(self._later) < MOST_REMEMBERED:
            self.come_back(takeover)

    async def skipped(self, runtime: Runtime, header: Header, cause: str, unloadable: bool) -> None:
        _, interval, known = self._skips.get(header.uid, (0.0, 0.5, None))
        if cause != known:
            await self.flag(runtime, header, cause, unloadable)
        interval = min(interval * 2, LONGEST_SKIP)
        if known is not None or len(self._skips) < MOST_REMEMBERED:
            self._skips[header.uid] = time.monotonic() + interval, interval, cause

    def loops(self, runtime: Runtime, lanes: int) -> list[Coroutine[Any, Any, None]]:
        async def poll() -> float:
            await runtime.offload(self.begin_pass)
            return self._poll

        async def work() -> float:
            await self.lane(runtime)
            return 0.0

        async def survey() -> float:
            began = time.monotonic()
            gauges = None  # no reading is better than a stale one, which would say that all is well
            try:
                gauges = await runtime.offload(self._gauges)
            finally:
                self.settings.telemetry.publish(self.store.name, None if self.stopping else gauges)
            took = time.monotonic() - began
            await alerts.announce_missed(runtime, self.settings, self.store)
            for uid, (look, _, _) in list(self._skips.items()):
                if look < began - 10 * LONGEST_SKIP:  # another process has finished it
                    self._skips.pop(uid, None)
            return max(SURVEY, 20 * took)

        return [self._repeat(runtime, duty) for duty in (poll, survey, *[work] * lanes)]

    def _gauges(self) -> Gauges:
        unfinished = sum(self.store.counts(set(Status) - FINISHED).values())
        return Gauges(unfinished, *self.store.pressure(self.settings.alert_after))

    async def _repeat(self, runtime: Runtime, duty: Callable[[], Awaitable[float]]) -> None:
        while not self.stopping:
            pause = self._poll
            try:
                pause = await duty()
                self._troubled.discard(duty.__name__)
            except BaseException as error:  # a worker outlives outages, and whatever user code raises
                if not runtime.blocks and isinstance(error, _FROM_THE_LOOP):
                    raise
                if not self._troubled and not self.stopping:
                    why = {"summary": str(error)} if isinstance(error, SagaError) else {}
                    fields = self.settings.telemetry.error_fields(error) | why
                    log(logging.ERROR, "saga.worker.trouble", fields)
                self._troubled.add(duty.__name__)
            resume = time.monotonic() + pause
            await runtime.sleep(min(pause or NAP, NAP))
            while not self.stopping and (time.monotonic() < resume or (not pause and self.idle)):
                await runtime.sleep(NAP if not pause else max(0.0, min(NAP, resume - time.monotonic())))

    @property
    def idle(self) -> bool:
        return self._until is None and not (self._page or self._later or self._postponed)


class Worker:
    """Recovers continuously, for as long as its `with` or `async with` block lasts.

    At most `concurrency` transactions are worked on at once; one that waits in backoff is not among them.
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
        sweep = _EndlessSweep(self._store, self._poll)
        try:
            sweep.store.open()
        except StoreUnavailable as error:
            if not error.transient:  # an outage passes; a wrong path or password does not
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
        sweep = self._start()
        self._threads = [
            threading.Thread(target=drive, args=(loop,), name="sagadsl-worker", daemon=True)
            for loop in sweep.loops(sweep.settings.blocking, self._concurrency)
        ]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        sweep, deadline = self._stop(), time.monotonic() + self._grace
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))
        self._stopped(sweep)

    async def __aenter__(self) -> Self:
        sweep = await settings.active().awaiting.offload(self._start)
        loops = sweep.loops(sweep.settings.awaiting, self._concurrency)
        self._tasks = [asyncio.create_task(loop, name="sagadsl-worker") for loop in loops]
        return self

    async def __aexit__(self, *exception: object) -> None:
        sweep = self._stop()

        async def drain() -> None:
            _, slow = await asyncio.wait(self._tasks, timeout=self._grace)
            for task in slow:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=1)  # long enough to release; a thread cannot be cut off
            self._stopped(sweep)

        await sweep.settings.awaiting.shield(drain())
