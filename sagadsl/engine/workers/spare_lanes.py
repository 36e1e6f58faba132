"""A lane for the transaction that a step is waiting for, by its handle or as a repeat that joins it.

Such a step keeps its own lane. If all lanes had one, none would be left for what they wait for.
"""

import asyncio
import contextvars
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import partial
from typing import Any

from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.runtime import Runtime, drive
from sagadsl.engine.requests.handle import spare_lane
from sagadsl.store.base import Store
from sagadsl.store.records import Header

Work = Callable[[Runtime, Store, Header], Coroutine[Any, Any, None]]
_tasks: set[Future[None]] = set()  # An event loop does not keep its tasks alive.


class SpareLanes:
    """While a lane is inside this, the steps that it runs can start others of its kind."""

    def __init__(self, runtime: Runtime, work: Work) -> None:
        self._runtime = runtime
        self._work = work
        self._loop = None if runtime.blocks else asyncio.get_running_loop()
        self._around = spare_lane.get()

    def __enter__(self) -> None:
        self._context = contextvars.copy_context()  # The lane's own, in which no step is running.
        spare_lane.set(self._start)

    def __exit__(self, *exception: object) -> None:
        spare_lane.set(self._around)

    def _start(self, store: Store, header: Header) -> None:
        context = self._context.copy()
        context.run(spare_lane.set, self._start)
        work = partial(self._work, self._runtime, store, header)
        if self._loop is None:
            threads.try_to_start(lambda: context.run(drive, work()), "sagadsl-spare")
        elif not self._loop.is_closed():
            task = context.run(asyncio.run_coroutine_threadsafe, work(), self._loop)
            _tasks.add(task)
            task.add_done_callback(_tasks.discard)
