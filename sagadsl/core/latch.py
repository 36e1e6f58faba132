"""Waiting for another thread or task in a way that a signal handler's exception cannot wreck.

Python's own events and futures guard themselves with a lock that they release in Python code. A handler that
raises there leaves it held, and the thread that comes to wake the waiter then hangs.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Latch:
    """Opens once, from any thread, and stays open."""

    is_open = False

    def __init__(self) -> None:
        self._wakers: list[Callable[[], object]] = []

    def open(self) -> None:
        self.is_open = True
        while self._wakers:
            # Another thread may have taken the last one, and a waiter's loop may have been closed.
            with suppress(IndexError, RuntimeError):
                self._wakers.pop()()

    def wait(self, timeout: float | None = None) -> None:
        lock = threading.Lock()
        lock.acquire()
        with self._waking(lock.release):
            lock.acquire(timeout=-1 if timeout is None else min(max(timeout, 0), threading.TIMEOUT_MAX))

    async def wait_async(self, timeout: float | None = None) -> None:
        loop = asyncio.get_running_loop()
        opened = loop.create_future()
        with self._waking(lambda: loop.call_soon_threadsafe(opened.set_result, None)):
            await asyncio.wait([opened], timeout=timeout)

    @contextmanager
    def _waking(self, wake: Callable[[], object]) -> Iterator[None]:
        self._wakers.append(wake)
        try:
            if self.is_open:
                self.open()
            yield
        finally:
            with suppress(ValueError):
                self._wakers.remove(wake)
