"""Measure what size costs: run `python -m benchmarks.scale`. It needs a few GB of disk for some minutes."""

import argparse
import logging
import multiprocessing
import os
import resource
import shutil
import signal
import statistics
import tempfile
import time
from contextlib import ExitStack
from itertools import count

import sagadsl
from benchmarks.bulk import connection, fill
from sagadsl import Status, Worker, ops
from sagadsl.core.concurrency.runtime import BLOCKING, drive
from sagadsl.core.status import FINISHED
from sagadsl.engine.workers.passes import Sweep
from sagadsl.store.location import close_stores, shared_store
from tests.engine.workers.shop import WORLD, Order, orphans
from tests.support.servers import Postgres, eventually

FRESH = multiprocessing.get_context("spawn")  # so that a child's memory is its own


def transaction(store):
    Order().run(id=os.urandom(16).hex(), store=store)


def poll(store):
    sweep = Sweep(store)
    sweep.begin_pass()
    drive(sweep.lane(BLOCKING))


def survey(store):
    store.counts(set(Status) - FINISHED), store.pressure(600), store.unannounced(600, 200)


def compare(empty, full, finished):
    fill(full, finished)
    if "://" in full:
        with connection(full) as database:  # as a server that has grown to this size has long since done
            database.execute("VACUUM ANALYZE")
            database.execute("CHECKPOINT")
            [(size,)] = database.execute("SELECT pg_database_size(current_database())")
    else:
        size = os.path.getsize(full)
    print(f"  on disk: {size / finished:,.0f} bytes a transaction")
    for action in (transaction, poll, survey):
        times = {shared_store(empty): [], shared_store(full): []}
        for _ in range(500):  # in turns, so that both meet the same load
            for store, taken in times.items():
                began = time.perf_counter()
                action(store)
                taken.append(time.perf_counter() - began)
        few, many = (statistics.median(taken) * 1000 for taken in times.values())
        print(f"  {action.__name__}: {few:.2f} ms empty, {many:.2f} ms at {finished:,} ({many / few:.2f}x)")


def peak_memory():
    """In MiB. VmHWM starts afresh in a new program, whereas ru_maxrss inherits the parent's."""
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def work_off(location, backlog):
    logging.disable()
    undone = count(1)
    WORLD.on["release"] = lambda: (WORLD.calls.clear(), WORLD.on.update(undone=next(undone)))
    began = time.monotonic()
    with Worker(store=location):
        eventually(lambda: WORLD.on.get("undone", 0) >= backlog - 8, timeout=1000)
        eventually(lambda: ops.stats(store=location).counts[Status.COMPENSATED] == backlog)
    cpu = resource.getrusage(resource.RUSAGE_SELF).ru_utime
    return f"{time.monotonic() - began:.1f} s ({cpu:.1f} s of CPU), peak memory {peak_memory():.0f} MiB"


def drain(location, backlog, unloadable):
    sagadsl.configure(store=location)
    orphans(unloadable, prefix="strange", reference="next_release.Order")
    orphans(backlog)
    with FRESH.Pool(1) as pool:
        print(f"  {backlog:,} orphans behind {unloadable:,}: {pool.apply(work_off, (location, backlog))}")


def be_killed(location, id):
    """Die right after renewing the lease, which is the worst case."""
    with (order := Order()).transaction(id=id, store=location):
        order.reserve()
        os.kill(os.getpid(), signal.SIGKILL)


def takeover(location):
    delays = []
    with Worker(store=location):
        for id in "abc":
            (owner := FRESH.Process(target=be_killed, args=(location, id))).start()
            owner.join()
            died = time.monotonic()
            eventually(lambda id=id: f"release {id}" in WORLD.calls, timeout=60)
            delays.append(time.monotonic() - died)
    WORLD.calls.clear()
    print(f"  from SIGKILL to the first compensation: {', '.join(f'{delay:.1f}' for delay in delays)} s")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--finished", type=int, default=1_000_000)
    parser.add_argument("--orphans", type=int, default=10_000)
    options = parser.parse_args()
    logging.disable()
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder := tempfile.mkdtemp(prefix="sagadsl-scale-"))
        stack.callback((postgres := Postgres()).stop)
        stack.callback(close_stores)
        kinds = {
            "SQLite": lambda: f"{tempfile.mkdtemp(dir=folder)}/store.db",
            "PostgreSQL": lambda: postgres.url(postgres.new_database()),
        }
        for kind, new in kinds.items():
            print(kind, flush=True)
            takeover(new())
            tenth = options.orphans // 10
            for backlog, unloadable in (tenth, 0), (options.orphans, 0), (options.orphans, tenth):
                drain(new(), backlog, unloadable)
            compare(new(), new(), options.finished)


if __name__ == "__main__":
    main()
