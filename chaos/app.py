"""The application under chaos: one producer or worker process, which runs until SIGTERM."""

import asyncio
import itertools
import os
import random
import signal
import sys
import threading
import time
from dataclasses import dataclass

import sagadsl
from chaos.ledger import STEPS, Ledger
from sagadsl import Backoff, Rejected, Saga, current, saga, step
from sagadsl.store.location import shared_store
from tests.support.modes import Mode

BACKOFF = Backoff(base=0.05, cap=0.5)
KINDS = {
    "plain": {},
    "held": {},  # try, confirm, cancel
    "forward": {"resume_within": 600},
    "pivot": {},
    "endless": {"max_compensation_attempts": None, "hand_off_after": 0.05},
}
AT_ONCE = 6  # transactions in one producer

ledger = Ledger(os.environ["CHAOS_LEDGER"])
stopping = threading.Event()


class Declined(Rejected):
    pass


class Outage(Exception):
    pass


def travel():
    """The way to a service and back, which gives faults time to strike on either side of an effect."""
    time.sleep(random.uniform(0, 0.004))


def define(kind, mode):
    @saga(name=f"{kind}-{'async' if mode.is_async else 'blocking'}", backoff=BACKOFF, **KINDS[kind])
    @dataclass
    class Order(Saga):
        failing: str | None  # the step that fails
        how: str  # rejected, before its effect, or after
        bad_undos: int  # how many attempts of each compensation fail

        def do(self, role="plain"):
            now = current()
            how = self.how if now.step == self.failing else None
            if how in ("rejected", "before"):
                raise Declined if how == "rejected" else Outage
            travel()
            ledger.add("do", now.id, now.step, now.key, role)
            travel()
            if how == "after":
                raise Outage
            return now.key

        def undo(self, verb, name, key):
            if current().attempt <= self.bad_undos:
                raise Outage
            travel()
            ledger.add(verb, current().id, name, key)
            travel()

        @step
        @mode.function
        def reserve(self):
            return self.do("held" if kind == "held" else "plain")

        @reserve.compensate(tolerant=True)
        @mode.function
        def release(self):
            self.undo("undo_if_done", "reserve", current().step_key)

        if kind == "held":

            @reserve.confirm
            @mode.function
            def keep(self, receipt):
                travel()
                ledger.add("confirm", current().id, "reserve", receipt)

        @step(pivot=kind == "pivot")
        @mode.function
        def charge(self):
            return self.do("pivot" if kind == "pivot" else "plain")

        if kind != "pivot":

            @charge.compensate
            @mode.function
            def refund(self, receipt):
                self.undo("undo", "charge", receipt)

        @step
        @mode.function
        def ship(self):
            return self.do()

        @ship.compensate(tolerant=True)
        @mode.function
        def recall(self):
            self.undo("undo_if_done", "ship", current().step_key)

    return Order


MODES = [Mode(is_async=False), Mode(is_async=True)]
SAGAS = {(kind, mode): define(kind, mode) for kind in KINDS for mode in MODES}


async def as_script(mode, order, id):
    return (await mode.run(order, id=id)).status


async def as_block(mode, order, id):
    async with mode.block(order.transaction(id=id)) as tx:
        for name in STEPS:
            await mode.result(getattr(order, name)())
    return tx.status


async def left_paused(mode, order, id):
    async with mode.block(order.transaction(id=id)) as tx:
        await mode.result(order.reserve())
        tx.pause(timeout=1)
    return tx.status


async def paused_and_resumed(mode, order, id):
    await left_paused(mode, order, id)
    async with mode.block(saga.resume(id)) as tx:
        for name in STEPS[1:]:
            await mode.result(getattr(tx.saga, name)())
    return tx.status


async def place_order(mode, id):
    plan = random.Random(f"{os.environ['CHAOS_SEED']}/{id}")
    kind = plan.choice(list(KINDS))
    order = SAGAS[kind, mode](
        failing=plan.choice(STEPS) if plan.random() < 0.3 else None,
        how=plan.choices(["rejected", "before", "after"], [8, 1, 1])[0],
        bad_undos=plan.choices([0, 2, 6], [85, 14, 1])[0],
    )
    ways = [as_script, as_block, paused_and_resumed, left_paused]
    way = as_script if kind in ("forward", "pivot") else plan.choices(ways, [4, 4, 2, 1])[0]
    try:
        told = await way(mode, order, id)
    except (Declined, Outage):
        told = "compensated"
    except sagadsl.CompensationExhausted:
        told = "compensation_failed"
    except sagadsl.CompletionFailed:
        told = "completion_failed"
    except sagadsl.Unloadable:
        told = "damaged"  # which is no status, so the judge objects
    except (sagadsl.CompensationPending, sagadsl.NotPaused, sagadsl.OwnershipLost, sagadsl.StoreUnavailable):
        return  # these promise no outcome
    if told not in ("paused", "completing"):
        sure = order.failing is None or order.how == "rejected"
        ledger.add("told", id, told, "-", "sure" if sure else "unsure")


def wait_for_sigterm():
    while not stopping.wait(0.1):  # a signal that lands on another thread would not end an endless wait
        pass


async def produce(mode, name):
    numbers = itertools.count()

    async def keep_ordering():
        while not stopping.is_set():
            await place_order(mode, f"{name}-{next(numbers)}")

    if mode.is_async:
        await asyncio.gather(*(keep_ordering() for _ in range(AT_ONCE)))
        return
    threads = [threading.Thread(target=mode.drive, args=(keep_ordering(),)) for _ in range(AT_ONCE)]
    for thread in threads:
        thread.start()
    wait_for_sigterm()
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
    threading.excepthook = lambda failure: (sys.excepthook(*failure[:3]), os._exit(1))
    store = shared_store(os.environ["SAGADSL_STORE"])
    if os.environ["CHAOS_FENCING"] == "off":
        remove_fencing(store)
    sagadsl.configure(store=store, lease=float(os.environ["CHAOS_LEASE"]))
    mode = MODES[style == "async"]
    ledger.add("ready", name)
    mode.drive({"producer": produce, "worker": work}[role](mode, name))
    for thread in threading.enumerate():
        if thread.name == "sagadsl-release":  # it may hold a late outcome that waits for the store
            thread.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
