"""Where one saga is another's attribute, undos see the same in every kind of rollback."""

import asyncio
import contextvars
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from sagadsl import CompensationExhausted, ops, recover, recover_async, saga, step
from tests.support.servers import eventually
from tests.support.trips import Crashed, crash

seen = []


@saga
@dataclass
class Account:
    inner: Any = None
    balance: int = 0

    @property
    def chain(self):
        return [self, *(self.inner.chain if self.inner else ())]

    @step
    def pay(self, depth, amount):
        self.chain[depth].balance += amount

    @pay.compensate
    def pay_back(self, depth, amount):
        seen.append([account.balance for account in self.chain])
        self.chain[min(depth, len(self.chain) - 1)].balance -= amount


def play(root, moves):
    """Each move has one account of the chain pay into itself or a later one, or gives it a new successor."""
    for account in root.chain:
        account.pay(0, 1)
    for number, (payer, depth) in enumerate(moves):
        account = root.chain[payer]
        if depth is not None:
            account.pay(depth % len(account.chain), 10 ** (number + 1))
        elif account.inner:
            account.inner = Account(account.inner.inner)
            account.pay(0, 1)
            account.inner.pay(0, 1)


def undos_after(ending, moves, has_root):
    seen.clear()
    root, id = Account(Account(Account())), uuid4().hex
    with suppress(Crashed), (root if has_root else saga).transaction(id) as tx:
        play(root, moves)
        if ending == "abort":
            tx.abort()
        elif ending == "crash":
            crash()
        elif ending == "expired pause":
            tx.pause(0.001)
    if ending == "operator":
        ops.undo(id, reason="The customer has cancelled.")
    eventually(lambda: recover() is not None and ops.get(id).status == "compensated")
    return list(seen)


@pytest.mark.parametrize("ending", ["crash", "operator", "expired pause"])
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 2), st.none() | st.integers(0, 2)), max_size=6), st.booleans())
@example([(0, 2), (1, None), (2, 0)], True)
def test_undos_see_what_those_of_a_live_rollback_see(ending, moves, has_root):
    live = undos_after("abort", moves, has_root)
    assert len(live) >= 3
    assert undos_after(ending, moves, has_root) == live


@pytest.mark.parametrize("is_held", [False, True])
async def test_an_undo_that_is_half_done_is_not_saved_by_a_step_beside_it(is_held):
    @saga
    @dataclass
    class Order:
        payment: Any = None
        paid: int = 0

        @step
        async def charge(self):
            self.paid = 100

        @charge.compensate
        async def refund(self):
            amount, self.paid = self.paid, 0
            if not is_half_done.is_set():
                is_half_done.set()
                await beside
                crash()
            refunds.append(amount)

        @step
        async def note(self):
            await is_half_done.wait()

    @step
    async def notify():
        await is_half_done.wait()

    refunds, is_half_done, order = [], asyncio.Event(), Order(Order())
    with suppress(Crashed):
        async with order.transaction():
            beside = asyncio.create_task(order.note() if is_held else notify())
            await asyncio.sleep(0)  # Once the undo has begun, no step starts.
            async with saga.transaction() as savepoint:
                await (order.payment if is_held else order).charge()
                savepoint.abort()
    await recover_async()
    assert refunds == [100]


@saga
@dataclass
class Gateway:
    charge_id: str | None = None

    @step(effect=False)
    def check(self): ...

    @step
    def charge(self, id):
        self.charge_id = id


@saga(max_compensation_attempts=1)
@dataclass
class Shop:
    gateway: Gateway

    @step
    def open(self, charge_id=None):
        self.gateway.charge_id = charge_id

    @open.compensate
    def close(self):
        seen.append(self.gateway.charge_id)


async def test_what_a_holders_step_sets_beside_one_that_is_cut_off_is_kept():
    @saga
    @dataclass
    class Payment:
        charge_id: str | None = None

        @step
        async def wait(self):
            await is_open.wait()
            crash()

    @step
    async def note(): ...

    seen.clear()
    shop, is_open = Shop(Payment()), asyncio.Event()
    with suppress(Crashed):
        async with shop.transaction():
            waiting = asyncio.create_task(shop.gateway.wait())
            await asyncio.sleep(0)
            shop.open("mine")
            await note()  # This commits the end of the step before it.
            is_open.set()
            await waiting
    await recover_async()
    assert seen == ["mine"]


@pytest.mark.parametrize("ending", ["abort", "abort without a store", "crash"])
def test_no_undo_runs_on_the_holder_of_a_saga_that_has_a_strangers_values(ending):
    def serve_a_stranger():
        with gateway.transaction(durable=durable):
            gateway.charge("a stranger's")

    seen.clear()
    gateway, durable = Gateway(), ending != "abort without a store"
    with suppress(Crashed, CompensationExhausted), (shop := Shop(gateway)).transaction(durable=durable) as tx:
        shop.open()
        gateway.check()
        contextvars.Context().run(serve_a_stranger)
        gateway.check()
        crash() if ending == "crash" else tx.abort()
    recover()
    assert (ops.get(tx.id) if durable else tx).status == "compensation_failed"
    assert seen == []


def test_a_saga_that_an_inner_transaction_has_had_is_one_object_again():
    seen.clear()
    with suppress(Crashed), (shop := Shop(Gateway())).transaction():
        shop.gateway.check()
        with saga.transaction(independent=True):
            shop.gateway.check()
        shop.open()
        shop.gateway.charge("mine")
        crash()
    recover()
    assert seen == ["mine"]


@pytest.mark.parametrize("ending", ["abort", "crash"])
def test_what_an_inner_transaction_changes_in_it_does_not_stop_its_holders_undo(ending):
    seen.clear()
    with suppress(Crashed), (shop := Shop(Gateway())).transaction() as tx:
        shop.open()
        shop.gateway.check()
        with saga.transaction(independent=True):
            shop.gateway.charge("mine")
        shop.gateway.check()
        crash() if ending == "crash" else tx.abort()
    recover()
    assert seen == ["mine"]
