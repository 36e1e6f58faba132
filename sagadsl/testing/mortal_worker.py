"""Time travel under `verify`, where the worker is a simulated process that a fault may kill."""

import math
import time
from typing import Protocol

from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.engine.blocks.scope import open_scope
from sagadsl.engine.configuration import settings
from sagadsl.store.base import Store
from sagadsl.store.sqlite.store import SqliteStore
from sagadsl.testing.faults import Died, Process
from sagadsl.testing.time_travel import TimeTravel, WorkerPass

PATIENCE = 1.0  # seconds for which a flow that waits in its caller hopes for another thread's message


class _Trial(Protocol):
    @property
    def caller(self) -> Process: ...

    @property
    def endless(self) -> object: ...

    def new_process(self) -> Process: ...

    def note_skipped(self, skipped: dict[str, str]) -> None: ...

    async def erase_memory(self) -> None: ...


class MortalWorker(TimeTravel):
    """A worker that dies is replaced, and whoever waits for it notices nothing. All share one clock."""

    def __init__(self, trial: _Trial) -> None:
        super().__init__()
        self._trial = trial
        self._clock: SqliteStore | None = None
        self._worker: Process | None = None
        self._stalled_since: dict[object, float] = {}

    def share_clock(self, store: Store) -> None:
        assert isinstance(store, SqliteStore)
        self._clock = self._clock or store
        store.now, store.skip = self._clock.now, self._clock.skip  # type: ignore[method-assign]

    async def pass_time(self, runtime: Runtime, store: Store | None, longest: float) -> float | None:
        if store is not None and store.closed:
            raise Died
        return math.inf if self._trial.endless else await super().pass_time(runtime, store, longest)

    async def work(self, runtime: Runtime, store: Store) -> WorkerPass:
        if self._worker is None or self._worker.dead:
            self._worker = self._trial.new_process()
        worker = self._worker
        with settings.using(worker.settings):
            sweep = WorkerPass(None)
            try:
                await sweep.run(worker.settings.blocking if runtime.blocks else worker.settings.awaiting)
            except (Died, Exception):
                if not worker.dead:
                    raise
        if worker.dead:
            await self._trial.erase_memory()
            sweep.lose_its_worker(is_replaced=not self._trial.endless)
        self._trial.note_skipped(sweep.report.skipped)
        return sweep

    def waits_for_ever(self, store: Store, stranded: dict[str, str]) -> None:
        """End the caller. A worker then suspends the flow, and the trial sees where it waits."""
        scope = open_scope()
        assert scope is not None
        wait = scope.runner.uid, len(scope.runner.history.events)
        if time.monotonic() - self._stalled_since.setdefault(wait, time.monotonic()) > PATIENCE:
            self._trial.caller.die()
            raise Died
