"""What encryption costs, and how long `rekey` and `forget` take in a large store.

Keys are switched on and off in turns inside one process, each way with a store of its own, so that a slow
moment of the machine falls on both alike.
"""

import argparse
import asyncio
import os
from statistics import median
from time import perf_counter, process_time

import sagadsl
from benchmarks.__main__ import LOADS, STORES, empty_store, table, title
from benchmarks.measure import Case, with_tasks, with_threads
from benchmarks.ours import prepare
from sagadsl import ops
from sagadsl.store.location import close_stores, new_store
from sagadsl.values.encryption import new_key
from tests.support.servers import Postgres

TURN = 0.25  # seconds


def load(case, saga, seconds):
    """Return the seconds and the CPU seconds for one saga."""
    began, cpu = perf_counter(), process_time()
    if case.asyncio:
        count = len(asyncio.run(with_tasks(saga, case.callers, seconds)))
    else:
        count = len(with_threads(saga, case.callers, seconds))
    return (perf_counter() - began) / count, (process_time() - cpu) / count


def one_round(case, postgres, turns):
    """Return the medians of the rates without a key and with one, and of its cost in time and in CPU."""
    with empty_store(case.store, postgres) as one, empty_store(case.store, postgres) as other:
        ways = [(new_store(one), None), (new_store(other), new_key())]

        def turn(store, keys):
            sagadsl.configure(keys=keys)
            return load(case, prepare(case, store), TURN)

        def pair(number):
            """Each way goes first half of the time, since a turn may pay for the writes of the one before."""
            direction = 1 if number % 2 else -1
            return [turn(*way) for way in ways[::direction]][::direction]

        pairs = [pair(number) for number in range(turns + 1)][1:]  # The first is a warm-up.
        for store, _ in ways:
            store.close()
    rates = (1 / median(pair[way][0] for pair in pairs) for way in (0, 1))
    costs = (median(sealed[kind] / clear[kind] for clear, sealed in pairs) - 1 for kind in (0, 1))
    return *rates, *costs


def compare(case, postgres, turns, rounds):
    """One pair of stores differs from the next by more than its turns do, so each round has new ones."""
    clear, sealed, *costs = zip(*(one_round(case, postgres, turns) for _ in range(rounds)), strict=True)
    name = f"{title(case.store, case.callers)}, {'asyncio' if case.asyncio else 'threads'}"
    spreads = (f"{median(cost):+.1%} ({min(cost):+.1%} to {max(cost):+.1%})" for cost in costs)
    return name, f"{median(clear):,.0f}", f"{median(sealed):,.0f}", *spreads


def timed(work):
    began = perf_counter()
    work()
    return f"{perf_counter() - began:.2f}"


def rewrite(kind, postgres, size):
    with empty_store(kind, postgres) as store:
        sagadsl.configure(keys=None)
        saga = prepare(Case("run", kind, asyncio=True), store)

        async def fill():
            for _ in range(size // 100):
                await asyncio.gather(*(saga() for _ in range(100)))

        asyncio.run(fill())
        sagadsl.configure(keys=new_key())
        times = timed(ops.rekey), timed(lambda: ops.forget(ops.find(limit=1)[0].id, reason="benchmark"))
        megabytes = f"{os.path.getsize(store) / 1e6:,.0f}" if kind == "sqlite" else ""
        close_stores()
    return STORES[kind], *times, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=16, help="in each round, with keys and without")
    parser.add_argument("--rounds", type=int, default=7, help="for each load")
    parser.add_argument("--size", type=int, default=100_000, help="transactions in the large store")
    options = parser.parse_args()
    postgres = Postgres()
    try:
        cases = [Case("with", *each, asyncio=is_async) for each in LOADS for is_async in (False, True)]
        rows = (compare(case, postgres, options.turns, options.rounds) for case in cases)
        table("A `with` block, sagas a second", ["No key", "A key", "Time", "CPU"], rows)
        rows = (rewrite(kind, postgres, options.size) for kind in STORES)
        table(f"Seconds, among {options.size:,} transactions", ["`rekey`", "`forget`", "MB"], rows)
    finally:
        postgres.stop()


if __name__ == "__main__":
    main()
