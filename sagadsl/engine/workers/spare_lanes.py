"""A lane for the transaction that a step is waiting for, by its handle or as a repeat that joins it.

Such a step keeps its own lane. If all lanes had one, none would be left for what they wait for.
"""

import asyncio
import contextvars
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any

from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.concurrency.runtime import Runtime, drive
from sagadsl.engine.requests.handle import spare_lane
from sagadsl.store.base import Store
from sagadsl.store.records import Header

Work = Callable[[Runtime, Store, Header], Coroutine[Any, Any, None]]


class SpareLanes:
    """Inside `async with`, a lane's steps can start others of its kind. Leaving it waits for those."""

    _is_open = True

    def __init__(self, runtime: Runtime, work: Work) -> None:
        self._runtime = runtime
        self._work = work
        self._loop = None if runtime.blocks else asyncio.get_running_loop()
        self._context = contextvars.copy_context()  # The lane's own, in which no step is running.
        self._endings: list[Latch] = []
        self._tasks: list[Future[None]] = []

    async def __aenter__(self) -> None:
        spare_lane.set(self._start)

    async def __aexit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._is_open = False
        spare_lane.set(self._context.get(spare_lane))
        try:
            for ending in self._endings if kind is None else ():
                while not ending.is_open:
                    await self._runtime.wait(ending, 1.0)
        finally:  # Any that is left shares this lane's interruption.
            for task in self._tasks:
                task.cancel()

    def _start(self, store: Store, header: Header) -> None:
        if not self._is_open:  # A thread or a task has outlived its step.
            return
        context, work = self._context.copy(), self._work(self._runtime, store, header)
        if self._loop is None:
            ending = threads.start_if_possible(lambda: context.run(drive, work), "sagadsl-spare")
        else:
            ending, task = Latch(), context.run(asyncio.run_coroutine_threadsafe, work, self._loop)
            task.add_done_callback(lambda task: ending.open())
            self._tasks.append(task)
        self._endings.append(ending)
