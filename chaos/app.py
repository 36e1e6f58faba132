"""The application under chaos: one producer or worker process, which runs until SIGTERM."""

import asyncio
import itertools
import os
import signal
import sys
import threading
import time

import sagadsl
from chaos.orders import AT_ONCE, Purchase
from chaos.sagas import KINDS, MODES, ledger
from sagadsl.engine.live.hand_off import retry_releases
from sagadsl.store.location import close_stores, shared_store

stopping = threading.Event()


class TimeLimit(Exception):
    """What SIGUSR1 raises in the main thread of a blocking producer, once for each job at most."""

    job = None  # the id of the transaction that it would strike

    @classmethod
    def strike(cls, number, frame):
        job, cls.job = cls.job, None
        if job is not None:
            ledger.add("interrupted", job)
            raise cls

    @classmethod
    def run(cls, purchase):
        try:
            cls.job = purchase.id
            purchase.place_under_a_time_limit()
            cls.job = None
        except cls:
            pass


def wait_for_sigterm():
    while not stopping.wait(0.1):  # a signal that lands on another thread would not end an endless wait
        pass


async def produce(mode, name):
    numbers = itertools.count()

    async def keep_ordering():
        while not stopping.is_set():
            await Purchase(mode, f"{name}-{next(numbers)}").place()

    if mode.is_async:
        await asyncio.gather(*(keep_ordering() for _ in range(AT_ONCE)))
        return
    threads = [threading.Thread(target=mode.drive, args=(keep_ordering(),)) for _ in range(AT_ONCE - 1)]
    for thread in threads:
        thread.start()
    kinds = [kind for kind in KINDS if kind != "flow"]  # Most signals would find a flow asleep.
    while not stopping.is_set():
        TimeLimit.run(Purchase(mode, f"{name}-{next(numbers)}", kinds))
    for thread in threads:
        thread.join()


async def work(mode, name):
    async with mode.block(sagadsl.Worker(poll=0.2)):
        await asyncio.to_thread(stopping.wait) if mode.is_async else wait_for_sigterm()


def remove_fencing(store):
    """Have an owner's write replace the rows of whoever took over, as it would without a fence."""
    fenced = store.apply

    def apply(writes, flush):
        for write in writes:
            if write.seq > 1 and write.follows == write.writer:
                rivals = "DELETE FROM saga_log WHERE uid = ? AND seq >= ? AND writer <> ?"
                store._change(rivals, write.uid, write.seq, write.writer)
        return fenced(writes, flush)

    store.apply = apply


def main(name, role, style):
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    signal.signal(signal.SIGUSR1, TimeLimit.strike)
    threading.excepthook = lambda failure: (sys.excepthook(*failure[:3]), os._exit(1))
    store = shared_store(os.environ["SAGADSL_STORE"])
    if os.environ["CHAOS_FENCING"] == "off":
        remove_fencing(store)
    sagadsl.configure(store=store, lease=float(os.environ["CHAOS_LEASE"]))
    mode = MODES[style == "async"]
    ledger.add("ready", name)
    mode.drive((produce if role == "producer" else work)(mode, name))
    while not retry_releases(store):  # A late outcome may be waiting for the store.
        time.sleep(0.1)
    close_stores()  # A child of `multiprocessing` runs no exit handlers.
