"""The threads on which the runtimes run what cannot run on the caller's.

Threads do not survive a fork, and some servers fork without running Python's hooks, so everything here is
looked up by process id. No lock is made at import: gevent may patch `threading` later, and a lock from
before that would stop every greenlet at once.
"""

import _thread
import asyncio
import decimal
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from functools import cache
from typing import TypeVar

from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.concurrency.signals import pass_on

T = TypeVar("T")

_loops: dict[int, "_BackgroundLoop"] = {}


def is_ours() -> bool:
    """Whether the library started the running thread. It names every thread that it starts after itself."""
    return threading.current_thread().name.startswith("sagadsl")


@cache
def _pool(pid: int) -> futures.Executor:
    """A pool of our own, since a handful of slow steps would fill the loop's default executor."""
    return futures.ThreadPoolExecutor(256, "sagadsl")


def submit(function: Callable[[], T]) -> futures.Future[T]:
    """Call a function that never raises, once, in another thread."""
    result: futures.Future[T] = futures.Future()
    result.set_running_or_notify_cancel()
    unclaimed = threading.Lock()  # A pool that cannot start a thread raises, yet keeps the call queued.

    def call() -> None:
        if unclaimed.acquire(blocking=False):
            result.set_result(function())

    try:
        _pool(os.getpid()).submit(call)
    except RuntimeError:
        # Python shuts every pool down when the main thread returns, though other threads may run for days.
        try:
            threading.Thread(target=call, name="sagadsl-call", daemon=False).start()
        except RuntimeError:
            # No thread can be started. Holding up the loop is better than leaving an undo out.
            call()
    return result


def start(function: Callable[[], object], name: str) -> None:
    """Call a function in a thread of its own.

    In a pool, it could wait for ever for the thread that is waiting for it.

    A signal handler that raises within `Thread.start` can leave the new thread stuck, or have its exception
    replaced. So the main thread leaves that to a bare thread, which it starts with a single call.
    """
    thread = threading.Thread(target=function, name=name, daemon=True)

    def start_or_stand_in() -> None:
        try:
            thread.start()
        except RuntimeError:  # No further thread can be started.
            function()

    if threading.current_thread() is threading.main_thread():
        _thread.start_new_thread(start_or_stand_in, ())
    else:
        thread.start()


def try_to_start(function: Callable[[], object], name: str) -> bool:
    """Like `start`, but return False if the process can start no more threads."""
    try:
        start(function, name)
    except RuntimeError as error:
        pass_on(error)
        return False
    return True


def start_if_possible(function: Callable[[], object], name: str) -> Latch:
    """Start work that its caller can do without. The latch opens once that has ended, or cannot begin."""
    ended = Latch()

    def work() -> None:
        try:
            function()
        finally:
            ended.open()

    if not try_to_start(work, name):
        ended.open()
    return ended


def rounding_as_here(function: Callable[..., T]) -> Callable[..., T]:
    """For a thread that runs the user's code. A new one would round money by the default rule."""
    context = decimal.getcontext().copy()

    def call(*args: object) -> T:
        with decimal.localcontext(context):
            return function(*args)

    return call


def join(thread: threading.Thread, deadline: float = math.inf) -> None:
    """Wait for a thread in short spells, since on Windows Ctrl-C cannot interrupt a wait."""
    while thread.is_alive() and (left := deadline - time.monotonic()) > 0:
        thread.join(min(left, 0.25))


def background_loop() -> asyncio.AbstractEventLoop:
    """One loop for the life of a process, since async clients stay bound to the loop they first met."""
    pid = os.getpid()
    return (_loops.get(pid) or _loops.setdefault(pid, _BackgroundLoop())).get()


class _BackgroundLoop:
    """Whoever finds no loop starts a thread for one. So an interrupted caller leaves nobody waiting."""

    _loop: asyncio.AbstractEventLoop | None = None

    def __init__(self) -> None:
        self._making = threading.Lock()  # The main thread never takes it.

    def get(self) -> asyncio.AbstractEventLoop:
        if self._loop is None:
            tried = Latch()
            errors: list[Exception] = []
            _start_system_thread(lambda: self._run(tried, errors))
            tried.wait()
            if errors:
                raise errors[0]
        assert self._loop is not None
        return self._loop

    def _run(self, tried: Latch, errors: list[Exception]) -> None:
        try:
            with self._making:
                if self._loop is not None:
                    return
                self._loop = loop = asyncio.new_event_loop()
        except Exception as error:
            errors.append(error)
            return
        finally:
            tried.open()
        while not loop.is_closed():
            with suppress(SystemExit, KeyboardInterrupt):  # A task that raises one of these stops its loop.
                loop.run_forever()


def _start_system_thread(target: Callable[[], None]) -> None:
    monkey = sys.modules.get("gevent.monkey")
    if monkey is not None and monkey.is_module_patched("threading"):
        # A patched thread is a greenlet. All other greenlets would take its loop for their own, and both
        # asyncio.run() and Django's ORM would refuse to work in them.
        monkey.get_original("_thread", "start_new_thread")(target, ())
    else:
        start(target, "sagadsl-loop")
