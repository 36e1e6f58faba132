"""`hand_off_after`: a caller stops waiting for a rollback, and a worker carries it on."""

import asyncio

import pytest

from sagadsl import (
    Backoff,
    CompensationPending,
    Rejected,
    Saga,
    StoreUnavailable,
    Worker,
    current,
    ops,
    saga,
    step,
)
from sagadsl.store.location import close_stores
from tests.engine.workers.shop import Order, call, fail, orphans, status, until


def refuse():
    raise Rejected


@saga(max_compensation_attempts=None, hand_off_after=0.05, backoff=Backoff(base=0.01, cap=0.01))
class Endless(Order):
    pass


async def test_the_caller_gets_compensation_pending_and_a_worker_finishes(mode, store, world):
    attempts = []
    world.on |= {"ship": refuse, "release": lambda: (attempts.append(current().attempt), fail())}
    with pytest.raises(CompensationPending) as raised:
        await mode.run(Endless(), id="a")

    pending, record, made = raised.value, ops.get("a"), len(attempts)
    assert (pending.saga_id, pending.saga_name, type(pending.trigger)) == ("a", "Endless", Rejected)
    assert (record.status, record.owner) == ("compensating", None)
    async with mode.block(Worker(poll=0.02)):
        await until(mode, lambda: len(attempts) > max(made, 6))
        world.on.clear()
        await until(mode, lambda: status("a") == "compensated")
    assert attempts == list(range(1, len(attempts) + 1))


async def test_a_rollback_that_ends_in_time_gives_the_caller_its_own_error(mode, world):
    world.on["release"] = lambda: current().attempt < 3 and fail()
    options = {"max_compensation_attempts": None, "hand_off_after": 1000, "backoff": Backoff(base=0)}
    with pytest.raises(KeyError):
        async with mode.block(saga.transaction(id="a", **options)):
            Order().reserve()
            raise KeyError
    assert status("a") == "compensated"


async def test_a_wait_that_outlasts_the_hand_off_still_holds(mode, store, world):
    world.on["release"] = fail
    slow = Backoff(base=1000, cap=1000, jitter=False)
    with pytest.raises(CompensationPending):
        async with mode.block(saga.transaction(id="a", hand_off_after=0.1, backoff=slow)):
            Order().reserve()
            raise KeyError
    async with mode.block(Worker(poll=0.02)):
        [other] = orphans(1, prefix="other")
        await until(mode, lambda: f"release {other}" in world.calls and "release a" in world.calls)
    assert (status("a"), world.calls.count("release a")) == ("compensating", 1)


async def test_a_savepoint_that_is_handed_off_takes_the_whole_transaction_with_it(mode, world):
    world.on["release"] = fail
    with pytest.raises(CompensationPending):
        async with mode.block((order := Endless()).transaction(id="a")):
            order.reserve()
            with pytest.raises(CompensationPending):
                async with mode.block(saga.transaction()):
                    order.reserve()
                    raise KeyError
            order.ship()
    world.on.clear()
    async with mode.block(Worker(poll=0.02)):
        await until(mode, lambda: status("a") == "compensated")
    assert "ship a" not in world.calls
    assert [step.state for step in ops.get("a").steps] == ["compensated"] * 2


@saga(max_compensation_attempts=None, hand_off_after=0.05, backoff=Backoff(base=0.01, cap=0.01))
class Booking(Saga):
    @step
    def hold(self):
        call("hold")

    @hold.confirm
    def keep(self):
        call("keep")


async def test_a_confirm_that_is_handed_off_lets_the_caller_return(mode, world):
    world.on["keep"] = fail
    assert (await mode.run(Booking(), id="a")).status == "completing"
    world.on.clear()
    async with mode.block(Worker(poll=0.02)):
        await until(mode, lambda: status("a") == "completed")


async def test_a_cancelled_caller_is_still_cancelled_after_a_hand_off(world):
    async def order():
        async with (endless := Endless()).transaction(id="a"):
            endless.reserve()
            asyncio.current_task().cancel()
            await asyncio.sleep(1000)

    world.on["release"] = fail
    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(order())
    assert (status("a"), ops.get("a").owner) == ("compensating", None)


def test_a_caller_is_not_told_of_a_success_that_the_store_lacks(sqlite_store):
    @saga(hand_off_after=1e-6)
    class Payment:
        @step
        def authorise(self): ...

        @authorise.confirm
        def capture(self): ...

    with pytest.raises(StoreUnavailable), (payment := Payment()).transaction():
        payment.authorise()
        close_stores()
