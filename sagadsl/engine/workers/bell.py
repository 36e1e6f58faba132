"""Waking threads or tasks that have nothing to do."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.concurrency.runtime import Runtime


class Bell:
    def __init__(self) -> None:
        self._sleepers: deque[Latch] = deque()

    async def wait(self, runtime: Runtime, seconds: float, unless: Callable[[], object]) -> None:
        """Sleep until the bell rings or the time is up, unless the condition holds already.

        Whoever makes `unless` true must ring afterwards, so that no sleeper misses it.
        """
        self._sleepers.append(latch := Latch())
        try:
            if not unless():
                await runtime.wait(latch, seconds)
        finally:
            with suppress(ValueError):
                self._sleepers.remove(latch)

    def ring(self, count: int = 1) -> None:
        """Wake this many sleepers. It may be called from any thread."""
        with suppress(IndexError):
            for _ in range(count):
                self._sleepers.popleft().open()
