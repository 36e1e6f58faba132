"""Waiting for another thread or task in a way that a signal handler's exception cannot wreck.

Python's own events and futures guard themselves with a lock that they release in Python code. A handler that
raises there leaves it held, and the thread that comes to wake the waiter then hangs.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sagadsl.core.concurrency.signals import pass_on

LONGEST_SPELL = 1.0  # seconds


class Latch:
    """Opens once, from any thread, and stays open."""

    is_open = False

    def __init__(self) -> None:
        self._wakers: list[Callable[[], object]] = []

    def open(self) -> None:
        self.is_open = True
        while self._wakers:
            try:
                self._wakers.pop()()
            except (IndexError, RuntimeError) as error:
                # Another thread has taken the last one, or the waiter's loop has been closed.
                pass_on(error)

    def wait(self, timeout: float | None = None) -> None:
        lock = threading.Lock()
        lock.acquire()
        with self._waking(lock.release):
            if timeout is not None:
                lock.acquire(timeout=min(max(timeout, 0), threading.TIMEOUT_MAX))
            # Without a timer, gevent would take a wait for a real thread to be a deadlock.
            while timeout is None and not self.is_open:
                lock.acquire(timeout=LONGEST_SPELL)

    def opens_within(self, timeout: float) -> bool:
        self.wait(timeout)
        return self.is_open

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
