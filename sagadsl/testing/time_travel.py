"""Tests need no worker and no patience: whoever waits does the work that is due, and moves the clock on.

The clock moves only when nothing else can happen, and only as far as the next timer. Something else can
happen while a transaction is due, while its owner is at work in another thread or task, such as a real
worker's, and while a flow that waits in its caller has a message to look at.
"""

import math
import sys
import threading
from contextlib import closing
from contextvars import ContextVar
from dataclasses import dataclass

from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.context import Attempt, inside
from sagadsl.core.errors import StillRunning
from sagadsl.core.status import OVER, Status
from sagadsl.engine.blocks.scope import open_scope
from sagadsl.engine.configuration.waiting import Waiting
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.engine.recovery.takeover import Takeover
from sagadsl.engine.workers.passes import Sweep
from sagadsl.store.base import Store
from sagadsl.store.records import Header, Query
from sagadsl.store.sqlite.store import SqliteStore

NAP = 0.002  # seconds for which a waiter leaves others to their work
_NOT_OVER = Query(frozenset(Status) - OVER, limit=sys.maxsize)


class WorkerPass(Sweep):
    """One pass of a worker. It waits for nothing, since the next pass finds what has become due."""

    has_advanced = False  # whether a transaction has reached its end or a wait

    def ended(self, id: str, well: bool) -> None:
        self.has_advanced = True

    def suspended(self, takeover: Takeover) -> None:
        self.has_advanced = True

    def lose_its_worker(self, *, is_replaced: bool) -> None:
        """What a dead process has skipped means nothing. If another takes its place, that has work to do."""
        self.report.skipped.clear()
        self.has_advanced = is_replaced

    def postponed(self, takeover: Takeover) -> None:
        pass

    async def flag(self, runtime: Runtime, header: Header, cause: str, unloadable: bool) -> None:
        """A test has no other worker to leave a queued transaction to, so its handle should say why."""
        await super().flag(runtime, header._replace(status=Status.RUNNING), cause, unloadable)

    async def run(self, runtime: Runtime) -> None:
        with closing(self):
            await runtime.offload(self.begin_pass)
            await self.lane(runtime)
            await self.announce(runtime)


@dataclass(eq=False)
class _Waiter:
    store: Store
    until: float  # by the store's clock
    id: str | None  # of the transaction that it waits in
    flow: FlowScope | None  # if this is a flow's own wait

    @classmethod
    def here(cls, store: Store, longest: float) -> "_Waiter":
        place, scope = inside.get(), open_scope()
        id = place.id if isinstance(place, Attempt) else None if scope is None else scope.runner.id
        return cls(store, store.now() + longest, id, scope if isinstance(scope, FlowScope) else None)

    def has_new_message(self) -> bool:
        if self.flow is None or "names" not in (self.flow.runner.history.wait or ()):
            return False
        return bool(self.store.messages(self.flow.runner.uid, self.flow.replay.inbox.count))


# The waiters whose work this code is part of. None of them can go on before it returns.
_beneath: ContextVar[tuple[_Waiter, ...]] = ContextVar("sagadsl-waiters", default=())


class TimeTravel(Waiting):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiters: list[_Waiter] = []
        self._skipped = 0.0
        self._last_seen: dict[Store, list[Header]] = {}

    async def pass_time(self, runtime: Runtime, store: Store | None, longest: float) -> float | None:
        if store is None:
            return longest
        if not isinstance(store, SqliteStore):
            return None
        waiter, skipped_before = _Waiter.here(store, longest), self._skipped
        self._waiters.append(waiter)
        try:
            sweep = await self._work_for(waiter, runtime)
            if longest <= 0:  # Its caller will not ask again, and work can make more work due.
                while sweep.has_advanced:
                    sweep = await self._work_for(waiter, runtime)
            elif not sweep.has_advanced and not await self._move_on(runtime, store, sweep.report.skipped):
                if waiter.flow is not None:
                    self.waits_for_ever(store, sweep.report.skipped)
                return math.inf
        finally:
            self._waiters.remove(waiter)
        return self._skipped - skipped_before

    async def work(self, runtime: Runtime, store: Store) -> WorkerPass:
        await (sweep := WorkerPass(store)).run(runtime)
        return sweep

    def waits_for_ever(self, store: Store, stranded: dict[str, str]) -> None:
        """A flow waits in its caller for a message, which only another thread or process could still send."""
        for id, why in stranded.items():
            if header := store.header(id):
                raise StillRunning(
                    f"The flow waits for a message without end, and transaction {id!r} cannot go on. {why}",
                    saga_id=id,
                    status=header.status,
                )

    async def _work_for(self, waiter: _Waiter, runtime: Runtime) -> WorkerPass:
        place, beneath = inside.set(None), _beneath.set((*_beneath.get(), waiter))
        try:
            return await self.work(runtime, waiter.store)
        finally:
            _beneath.reset(beneath)
            inside.reset(place)

    async def _move_on(self, runtime: Runtime, store: SqliteStore, stranded: dict[str, str]) -> bool:
        """Jump to the next timer, or let others work. Return whether anything more can happen."""
        with self._lock:
            # One reading shows them all at one moment, whatever a worker is doing.
            found = store.find(_NOT_OVER, math.inf)
            headers = [header for header in found if header.id not in stranded and not header.held]
            if headers != self._last_seen.get(store):
                # What the caller waits for may have ended since it looked, so it looks once more.
                self._last_seen[store] = headers
                return True
            jump = self._next_event(store, headers) - store.now()
            if jump == math.inf:
                return False
            if jump > 0:
                store.skip(jump)
                self._skipped += jump
                return True
        await runtime.sleep(NAP)
        return True

    def _next_event(self, store: Store, headers: list[Header]) -> float:
        waiters = [waiter for waiter in self._waiters[:] if waiter.store is store]
        free = [waiter for waiter in waiters if waiter not in _beneath.get()]
        waiting = {waiter.id for waiter in waiters}
        is_at_work = any(header.owner and header.id not in waiting for header in headers)
        if is_at_work or any(waiter.has_new_message() for waiter in free):
            return -math.inf
        timers = [header.due for header in headers if header.due is not None and not header.owner]
        return min([*timers, *(waiter.until for waiter in free)])
