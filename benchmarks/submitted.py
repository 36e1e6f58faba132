"""Measure submitted work on PostgreSQL, beside a DBOS queue: run `python -m benchmarks.submitted`."""

import argparse
import logging
import os
import signal
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import sagadsl
from benchmarks.bulk import connection, copy
from benchmarks.flows import in_new_process
from benchmarks.scale import FRESH
from sagadsl import Saga, Status, Worker, saga, step
from sagadsl.store.location import close_stores
from tests.support.servers import Postgres

CALLERS = 8
LEASE = 3


@saga
class Order(Saga):
    @step
    def reserve(self):
        return time.time()

    @reserve.compensate
    def release(self): ...

    @step
    def charge(self):
        return {"id": 2, "state": "reserved"}

    @step
    def ship(self):
        return {"id": 3, "state": "reserved"}


def rate(submit, wait, count):
    """From the first submission to the last result."""
    wait(submit(None))
    began = time.perf_counter()
    with ThreadPoolExecutor(CALLERS) as pool:
        for handle in list(pool.map(submit, range(count))):
            wait(handle)
    return count / (time.perf_counter() - began)


def our_rate(location, count, **options):
    sagadsl.configure(store=location)
    with Worker(**options):
        return rate(lambda _: Order().submit(), sagadsl.Handle.result, count)


def dbos_rate(location, count):
    from dbos import DBOS

    DBOS(config={"name": "benchmark", "system_database_url": location, "log_level": "CRITICAL"})
    act = DBOS.step(name="act")(lambda number: {"id": number, "state": "reserved"})
    order = DBOS.workflow(name="order")(lambda: [act(number) for number in (1, 2, 3)])
    DBOS.launch()
    queue = DBOS.register_queue("orders", polling_interval_sec=0.1)
    try:
        return rate(
            lambda _: queue.enqueue(order), lambda one: one.get_result(polling_interval_sec=0.05), count
        )
    finally:
        DBOS.destroy()


def start_delay(location):
    delays = []
    with Worker(store=location):
        for _ in range(100):
            began = time.time()
            delays.append(Order().submit(store=location).result()["reserve"] - began)
            time.sleep(0.01)
    return statistics.median(delays) * 1000


def be_killed(location):
    sagadsl.configure(store=location, lease=LEASE)
    with (order := Order()).transaction(id="crashed"):
        order.reserve()
        os.kill(os.getpid(), signal.SIGKILL)


def behind_a_backlog(location, count, lock=None):
    """Return the seconds to the end of a crashed transaction's rollback, and of a run with another key."""
    if lock:
        with saga.transaction(lock=lock, store=location) as holder:
            holder.pause("1h")
    copy(location, Order().submit(store=location, lock=lock).id, count)
    with connection(location) as database:
        database.execute("VACUUM ANALYZE")
    with Worker(store=location):
        (owner := FRESH.Process(target=be_killed, args=(location,))).start()
        owner.join()
        died, crashed = time.monotonic(), saga.handle("crashed", store=location)
        while crashed.status is not Status.COMPENSATED:
            time.sleep(0.05)
        undone = time.monotonic()
        other = Order().submit if lock else Order().run  # A submission would wait its turn in a backlog.
        saga.handle(other(store=location, lock="another").id, store=location).result()
        return undone - died, time.monotonic() - undone


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.submitted", description=__doc__)
    parser.add_argument("--sagas", type=int, default=3_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--backlog", type=int, default=100_000)
    options = parser.parse_args()
    logging.disable()
    with ExitStack() as stack:
        stack.callback((postgres := Postgres()).stop)
        stack.callback(close_stores)

        def new():
            return postgres.url(postgres.new_database())

        contenders = our_rate, partial(our_rate, concurrency=32), dbos_rate
        rounds = [
            [in_new_process(contender, new(), options.sagas) for contender in contenders]
            for _ in range(options.rounds)
        ]
        usual, wide, dbos = map(statistics.median, zip(*rounds, strict=True))
        print(f"Submitted and finished a second, by a DBOS queue with no limit on concurrency: {dbos:,.0f}")
        print(f"  by a default worker: {usual:,.0f} ({usual / dbos:.1f}x)")
        print(f"  with concurrency=32: {wide:,.0f} ({wide / dbos:.1f}x)")
        print(f"From submit() to the first step, with an idle worker: {start_delay(new()):.1f} ms")
        for count, lock in (options.backlog, None), (options.backlog // 10, "one key"):
            undone, other = behind_a_backlog(new(), count, lock)
            print(
                f"Behind {count:,} that wait for {lock or 'a worker'}: a crash is undone after "
                f"{undone:.1f} s with a lease of {LEASE} s, and another key takes {other * 1000:.0f} ms"
            )


if __name__ == "__main__":
    from benchmarks import submitted  # Under this name, other processes find the saga too.

    submitted.main()
