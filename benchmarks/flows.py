"""Measure what waiting and replay cost: run `python -m benchmarks.flows`. It takes a few minutes."""

import argparse
import logging
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass

import sagadsl
from benchmarks.bulk import connection, copy
from benchmarks.scale import FRESH, peak_memory, poll
from sagadsl import Saga, Status, Worker, flow, ops, saga, step
from sagadsl.store.location import close_stores, shared_store
from tests.support.servers import Postgres, eventually

POLL = 0.5  # a worker's default


@saga
@dataclass
class Waiter(Saga):
    calls: int = 1
    timeout: float | None = None

    @step
    def act(self, number):
        return {"id": number, "state": "reserved"}

    @act.compensate
    def undo(self, result): ...

    @step(effect=False)
    def clock(self):
        return time.time()

    @flow
    def main(self):
        for number in range(self.calls):
            self.act(number)
        flow.receive("go", timeout=self.timeout, default=None)
        return self.clock()


@saga
@dataclass
class Poller(Saga):
    rounds: int

    @step(effect=False)
    def is_ready(self, number):
        return number == self.rounds

    @flow
    def main(self):
        number = 0
        while not self.is_ready(number):
            flow.sleep("2ms")
            number += 1


def suspended(location, **attributes):
    handle = Waiter(**attributes).submit(store=location)
    sagadsl.recover(store=location)
    assert handle.status is Status.SUSPENDED
    return handle


def in_new_process(function, *args):
    with FRESH.Pool(1, logging.disable) as pool:
        return pool.apply(function, args)


def idle_memory(location):
    with Worker(store=location):
        time.sleep(3)
    return peak_memory()


def waiting(empty, full, count):
    copy(full, suspended(full, timeout=86400).id, count)
    if "://" in full:
        with connection(full) as database:
            database.execute("VACUUM ANALYZE")
    times = {shared_store(empty): [], shared_store(full): []}
    for _ in range(500):  # in turns, so that both meet the same load
        for store, taken in times.items():
            began = time.perf_counter()
            poll(store)
            taken.append(time.perf_counter() - began)
    few, many = (statistics.median(taken) * 1000 for taken in times.values())
    print(f"  a poll: {few:.2f} ms empty, {many:.2f} ms beside {count:,} suspended ({many / few:.2f}x)")
    few, many = (in_new_process(idle_memory, location) for location in (empty, full))
    print(f"  an idle worker's peak memory: {few:.0f} MiB empty, {many:.0f} MiB beside them")


def drain(location):
    began = time.monotonic()
    with Worker(store=location):
        while ops.find(status=["suspended", "running"], limit=1, store=location):
            time.sleep(0.2)
    return f"{time.monotonic() - began:.1f} s, peak memory {peak_memory():.0f} MiB"


def timers(location, count):
    copy(location, suspended(location, timeout=1).id, count - 1)
    time.sleep(1)
    print(f"  {count:,} timers that are due together: {in_new_process(drain, location)}")
    assert ops.stats(store=location).counts[Status.COMPLETED] == count


def replay_time(location, calls):
    """A message that the flow does not wait for makes a worker replay it, and suspend it again."""
    handle, times = suspended(location, calls=calls), []
    for _ in range(5):
        saga.send(handle.id, "other", store=location)
        began = time.process_time()
        sagadsl.recover(store=location)
        times.append(time.process_time() - began)
    return min(times) * 1000


def replays(location):
    few, many = replay_time(location, 999), replay_time(location, 9_999)
    print(f"  one replay: {few:.0f} ms of CPU for 1,000 calls, {many:.0f} ms for 10,000 ({many / few:.1f}x)")


def polling(location, rounds):
    with Worker(store=location):
        began, handle = time.process_time(), Poller(rounds).submit(store=location)
        while handle.status is not Status.COMPLETED:
            time.sleep(0.2)
        took = time.process_time() - began
    print(f"  {rounds:,} rounds of polling: {took / rounds * 1000:.1f} ms of CPU a round")


def serve(location, stop):
    logging.disable()
    with Worker(store=location, poll=POLL):
        stop.wait()


def delays(location, count):
    """The milliseconds from the return of `send` to the flow's next step."""
    found, pauses = [], random.Random(1)
    for _ in range(count):
        handle = Waiter().submit(store=location)
        eventually(lambda handle=handle: handle.status is Status.SUSPENDED)
        time.sleep(pauses.uniform(0, POLL))
        saga.send(handle.id, "go", store=location)
        sent = time.time()
        found.append((handle.result() - sent) * 1000)
    return f"median {statistics.median(found):.0f} ms, at most {max(found):.0f} ms"


def waking(location):
    with Worker(store=location, poll=POLL):
        print(f"  a message to a worker in this process: {delays(location, 10)}")
    stop = FRESH.Event()
    (worker := FRESH.Process(target=serve, args=(location, stop))).start()
    try:
        print(f"  a message to a worker in another, with poll={POLL}: {delays(location, 20)}")
    finally:
        stop.set()
        worker.join()


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.flows", description=__doc__)
    parser.add_argument("--suspended", type=int, default=100_000)
    parser.add_argument("--timers", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=1_000)
    options = parser.parse_args()
    logging.disable()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="sagadsl-flows-"))
        stack.callback((postgres := Postgres()).stop)
        stack.callback(close_stores)
        kinds = {
            "SQLite": lambda: f"{tempfile.mkdtemp(dir=folder)}/store.db",
            "PostgreSQL": lambda: postgres.url(postgres.new_database()),
        }
        for kind, new in kinds.items():
            print(kind, flush=True)
            waiting(new(), new(), options.suspended)
            for count in options.timers // 10, options.timers:
                timers(new(), count)
            replays(new())
            polling(new(), options.rounds)
            waking(new())


if __name__ == "__main__":
    from benchmarks import flows  # Under this name, other processes find the sagas too.

    flows.main()
