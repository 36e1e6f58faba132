import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sagadsl.core.concurrency.mutex import guarded
from tests.sweep.signals import no_collections


class TimeLimit(Exception):
    pass


@pytest.fixture
def alarm():
    def on_alarm(number, frame):
        raise TimeLimit

    earlier, timer = signal.signal(signal.SIGALRM, on_alarm), signal.setitimer(signal.ITIMER_REAL, 0)
    with no_collections():
        yield lambda: signal.setitimer(signal.ITIMER_REAL, 0.0001)
    signal.signal(signal.SIGALRM, earlier)
    signal.setitimer(signal.ITIMER_REAL, *timer)


@pytest.mark.parametrize("kind", [threading.Lock, threading.RLock])
def test_no_signal_leaves_a_lock_held(alarm, kind):
    lock = guarded(kind())

    def take_for_ever():
        alarm()
        while True:
            with lock:
                pass

    for _ in range(500):
        with suppress(TimeLimit):
            take_for_ever()
        assert lock.acquire(blocking=False)
        lock.release()
    with ThreadPoolExecutor(1) as other:
        assert other.submit(lock.acquire, blocking=False).result()
