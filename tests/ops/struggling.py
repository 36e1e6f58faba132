"""Transactions that keep trying, and ways to catch them at it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from sagadsl import Backoff, recover, saga
from tests.ops import shop

AN_HOUR = Backoff("1h", "1h", jitter=False)


@saga(max_compensation_attempts=None, backoff=AN_HOUR, hand_off_after=0.001)
class EndlessOrder(shop.Order): ...


@saga(max_compensation_attempts=None, backoff=AN_HOUR, hand_off_after=0.001)
class EndlessTicket(shop.Ticket): ...


def until(condition):
    deadline = time.monotonic() + 20
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return answer


def run_until_it_rests(instance, id, **faults):
    shop.run(instance, id, **faults)
    for service, fault in faults.items():
        shop.set_fault(service, fault)
    recover()  # Its caller may have handed it off before the attempt that fails.
    shop.mend(*faults)


def leave_retrying(id):
    """An order whose refund has failed, and is due again in an hour."""
    run_until_it_rests(EndlessOrder(), id, ship="refuses", refund="down")


@contextmanager
def in_thread(function, *args, **options):
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(function, *args, **options)


@contextmanager
def running(id, order=None, **options):
    """An order that has reserved. Yields a function that has it charge too, and the future of its end."""
    order, reserved, charge, end = order or shop.Order(), *(threading.Event() for _ in range(3))

    def work():
        with order.transaction(id, **options):
            order.reserve()
            reserved.set()
            charge.wait()
            order.charge()
            end.wait()

    def take_a_step():
        charge.set()
        until(lambda: shop.effects(id) == ["reserve", "charge"])

    with in_thread(work) as ending:
        try:
            assert reserved.wait(20)
            yield take_a_step, ending
        finally:
            charge.set()
            end.set()
