"""Tests need no worker and no patience: whoever waits does the work that is due, and moves the clock on."""

import math
from contextlib import closing

from sagadsl.core.context import Attempt, inside
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import ACTIVE
from sagadsl.engine.recovery import Sweep
from sagadsl.engine.scope import open_scope
from sagadsl.engine.takeover import Takeover
from sagadsl.engine.waiting import Waiting
from sagadsl.store.base import Store
from sagadsl.store.records import Query
from sagadsl.store.sqlite.store import SqliteStore


class _StandIn(Sweep):
    has_worked = False

    def ended(self, id: str, well: bool) -> None:
        self.has_worked = True

    def suspended(self, takeover: Takeover) -> None:
        self.has_worked = True

    postponed = suspended


def _transaction_here() -> str | None:
    place = inside.get()
    if isinstance(place, Attempt):
        return place.id
    scope = open_scope()
    return None if scope is None else scope.runner.id


class TimeTravel(Waiting):
    def __init__(self) -> None:
        self._waiting: list[str | None] = []  # the transactions that are in `pass_time`

    async def pass_time(self, runtime: Runtime, store: Store | None, longest: float) -> float | None:
        if store is None:
            return longest
        if not isinstance(store, SqliteStore):
            return None
        self._waiting.append(here := _transaction_here())
        token = inside.set(None)
        try:
            if await self._work(runtime, store):
                return 0.0
            if any(h.owner and h.id not in self._waiting for h in store.find(Query(ACTIVE), math.inf)):
                return None  # Another thread is at work, and may yet send a message.
        finally:
            inside.reset(token)
            self._waiting.remove(here)
        now = store.now()
        jump = min(longest, store.next_due(now) - now)
        if jump < math.inf:
            store.skip(jump)
        return jump

    async def _work(self, runtime: Runtime, store: Store) -> bool:
        with closing(_StandIn(store)) as sweep:
            await runtime.offload(sweep.begin_pass)
            await sweep.lane(runtime)
            await sweep.announce(runtime)
        return sweep.has_worked
