"""The runtimes under another event loop, after the main thread, after a fork, and under gevent."""

from functools import partial

import anyio
import pytest
import trio

from sagadsl import (
    CompensableStep,
    Saga,
    UsageError,
    Worker,
    ops,
    recover_async,
    run_compensation_async,
    saga,
    step,
)

SHOP = """
from kit import *

@saga
class Order(Saga):
    @step
    def charge(self):
        note("charge")

    @charge.compensate
    def refund(self):
        note("refund")

    @step
    async def hold(self): ...

    @hold.compensate
    async def release(self):
        await asyncio.sleep(0.001)
        note("release")

    @step
    def ship(self):
        raise Rejected

async def order():
    try:
        await Order().run_async()
    except Rejected:
        note("rejected")

async def pause(count):
    for _ in range(count):
        async with Order().transaction() as tx:
            await tx.saga.hold()
            tx.pause(0.001)
    await asyncio.sleep(0.01)
"""
UNDONE = ["charge", "release", "refund", "rejected"]


@pytest.fixture
def shop(scripts):
    scripts.write("shop", SHOP)
    return partial(scripts.run, "from shop import *")


@pytest.mark.parametrize("before", ["", "asyncio.run(order()); os.remove('ledger')", "import django.db"])
def test_a_loop_in_another_thread_goes_on_after_the_main_thread_has_returned(shop, scripts, before):
    shop(
        before,
        "threading.Thread(target=lambda: (threading.main_thread().join(), asyncio.run(order()))).start()",
    )
    assert scripts.ledger == UNDONE, scripts.stderr


def test_a_forked_child_gets_a_loop_and_threads_of_its_own(shop, scripts):
    shop("""
        def work():
            asyncio.run(order())
            asyncio.run(pause(1))
            recover()

        work()
        assert join(fork(work)) == [0]
    """)
    assert scripts.ledger == [*UNDONE, "release"] * 2


@pytest.mark.parametrize("first", ["", "import sagadsl"])
def test_under_gevent_async_compensations_leave_no_loop_running_in_other_greenlets(scripts, first):
    scripts.write("shop", SHOP)
    scripts.run("import shop; asyncio.run(shop.pause(10))")
    scripts.write(
        "patched",
        first,
        """
        from gevent import joinall, monkey, spawn
        monkey.patch_all()
        from shop import *

        joinall([spawn(recover) for _ in range(10)], raise_error=True)
        asyncio.run(order())
        """,
    )
    scripts.run(arguments=["patched.py"])
    assert scripts.ledger == ["release"] * 10 + UNDONE


def test_under_gevent_a_sync_flow_can_be_awaited(scripts):
    scripts.write(
        "patched",
        """
        from gevent import monkey
        monkey.patch_all()
        from kit import *
        from sagadsl import flow

        class Order(Saga):
            @flow
            def main(self):
                self.pay()

            @step
            def pay(self):
                note("pay")

        asyncio.run(Order().run_async())
        """,
    )
    scripts.run(arguments=["patched.py"])
    assert scripts.ledger == ["pay"]


def test_under_gevent_a_wait_for_a_real_thread_is_not_taken_for_a_deadlock(scripts):
    scripts.write(
        "patched",
        """
        from _thread import start_new_thread
        from time import sleep
        from gevent import monkey
        monkey.patch_all()
        from sagadsl.core.concurrency.latch import Latch

        latch = Latch()
        start_new_thread(lambda: (sleep(1.5), latch.open()), ())
        latch.wait()
        assert latch.is_open
        """,
    )
    scripts.run(arguments=["patched.py"])


calls = []


@saga
class Order(Saga):
    @step
    async def charge(self):
        calls.append("charge")


async def open_block():
    async with Order().transaction() as tx:
        await tx.saga.charge()


async def open_block_without_a_store():
    async with saga.transaction(durable=False):
        await Order().charge()


async def run():
    await Order().run_async()


async def resume():
    async with saga.resume("order"):
        calls.append("resumed")


async def work():
    async with Worker():
        calls.append("working")


async def undo():
    await run_compensation_async([CompensableStep(0, "charge", calls.append)])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("start", [trio.run, partial(anyio.run, backend="trio")], ids=["trio", "anyio"])
@pytest.mark.parametrize(
    "entry", [open_block, open_block_without_a_store, run, resume, recover_async, work, undo]
)
def test_trio_is_refused_before_anything_is_done(start, entry):
    calls.clear()
    with pytest.raises(UsageError, match=r"needs asyncio.*trio\.to_thread"):
        start(entry)
    assert (calls, list(ops.find())) == ([], [])


def test_under_trio_a_blocking_transaction_works_in_a_thread():
    @step
    def charge(): ...

    def order():
        with saga.transaction() as tx:
            charge()
        return tx.status

    assert trio.run(trio.to_thread.run_sync, order) == "completed"
