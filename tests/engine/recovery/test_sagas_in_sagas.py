"""Where one saga holds another, undos see the same in every kind of rollback."""

import asyncio
import contextvars
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from sagadsl import CompensationExhausted, ops, recover, recover_async, register_type, saga, step
from sagadsl.engine.configuration import settings as engine_settings
from sagadsl.values.growth import LONG
from tests.support.servers import eventually
from tests.support.trips import Crashed, crash

seen = []


@dataclass
class Envelope:
    content: Any


class Sleeve:
    def __init__(self, content):
        self.content = content


register_type(Sleeve, dump=lambda sleeve: [sleeve.content], load=lambda parts: Sleeve(*parts))

# How to put a saga into each kind of container, and how to get it out.
WRAPPINGS = {
    "attribute": (lambda inner: inner, lambda kept: kept),
    "list": (lambda inner: [0, inner], lambda kept: kept[1]),
    "tuple in a dict": (lambda inner: {1: (inner,)}, lambda kept: kept[1][0]),
    "set": (lambda inner: {inner, 0}, lambda kept: next(part for part in kept if part != 0)),
    "key": (lambda inner: {inner: 0}, lambda kept: next(iter(kept))),
    "data class": (Envelope, lambda kept: kept.content),
    "registered type": (Sleeve, lambda kept: kept.content),
}


@saga
@dataclass(eq=False)
class Account:
    wrapping: str
    kept: Any
    balance: int = 0

    @classmethod
    def around(cls, inner, wrapping):
        return cls(wrapping, WRAPPINGS[wrapping][0](inner))

    @property
    def inner(self):
        return WRAPPINGS[self.wrapping][1](self.kept)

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
            successor = Account.around(account.inner.inner, account.wrapping)
            account.kept = Account.around(successor, account.wrapping).kept
            account.pay(0, 1)
            account.inner.pay(0, 1)


def undos_after(ending, moves, has_root, wrapping):
    seen.clear()
    root, id = None, uuid4().hex
    for _ in range(3):
        root = Account.around(root, wrapping)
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
@given(
    st.lists(st.tuples(st.integers(0, 2), st.none() | st.integers(0, 2)), max_size=6),
    st.booleans(),
    st.sampled_from(list(WRAPPINGS)),
)
@example([(0, 2), (1, None), (2, 0)], True, "attribute")
def test_undos_see_what_those_of_a_live_rollback_see(ending, moves, has_root, wrapping):
    live = undos_after("abort", moves, has_root, wrapping)
    assert len(live) >= 3
    assert undos_after(ending, moves, has_root, wrapping) == live


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_it_is_one_object_in_every_kind_of_container(wrapping):
    moves = [(0, 2), (1, None), (2, 0)]
    assert undos_after("crash", moves, True, wrapping) == undos_after("abort", moves, True, wrapping)


@saga
@dataclass
class Line:
    name: str
    is_reserved: bool = False

    @step
    def reserve(self):
        self.is_reserved = True

    @reserve.compensate
    def release(self):
        self.is_reserved = False

    @step(effect=False)
    def look(self): ...

    @step
    def note(self): ...

    @note.compensate
    def strike(self):
        self.name = "struck"


@saga(max_compensation_attempts=1)
@dataclass
class Basket:
    lines: Any = field(default_factory=list)

    @step
    def open(self): ...

    @open.compensate
    def close(self):
        lines = self.lines.values() if isinstance(self.lines, dict) else self.lines
        seen.append([(line.name, line.is_reserved) for line in lines])

    @step
    def drop_first(self):
        del self.lines[0]


def test_those_that_move_up_in_a_list_are_not_taken_for_each_other():
    seen.clear()
    with suppress(Crashed), (basket := Basket([Line("a"), Line("b"), Line("c")])).transaction():
        basket.open()
        for line in basket.lines[:2]:
            line.reserve()
        basket.drop_first()
        basket.open()
        crash()
    recover()
    assert seen == [[("b", True), ("c", False)], [("b", False), ("c", False)]]


@pytest.mark.parametrize("key", [None, str, int])
def test_it_is_found_among_equal_ones_in_a_long_collection_that_has_grown(key):
    def add():
        line = Line("same")
        basket.lines.append(line) if key is None else basket.lines.setdefault(key(len(basket.lines)), line)
        return line

    seen.clear()
    basket = Basket([] if key is None else {})
    lines = [add() for _ in range(LONG)]
    with suppress(Crashed), basket.transaction():
        basket.open()
        lines.append(add())
        basket.open()
        lines[1].note()
        lines[LONG].note()
        crash()
    recover()
    assert [n for n, (name, _) in enumerate(seen[0]) if name == "struck"] == [1, LONG]


def test_each_place_is_recorded_once_and_without_its_key():
    basket = Basket({f"secret {n}": Line("a") for n in range(50)})
    with basket.transaction() as tx:
        for line in basket.lines.values():
            basket.open()
            line.reserve()
    facts = [event.facts() for event in engine_settings.active().open_store().load(tx.id).events]
    assert sum(len(each.get("places", ())) for each in facts) == 50
    assert "secret" not in repr(facts)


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


@pytest.mark.parametrize("cut_off", ["undo", "step"])
async def test_nor_is_what_that_has_half_changed_in_a_saga_that_it_holds(cut_off):
    @saga
    @dataclass
    class Order:
        line: Line

        @step
        async def charge(self):
            if cut_off == "step":
                await self.take_name_and_crash()

        @charge.compensate(tolerant=True)
        async def refund(self):
            if not is_half_done.is_set():
                await self.take_name_and_crash()
            refunds.append(self.line.name)

        async def take_name_and_crash(self):
            self.line.name = None
            is_half_done.set()
            await beside
            crash()

    @saga
    @dataclass
    class Batch:
        order: Order

        @step
        async def note(self):
            await is_half_done.wait()

    refunds, is_half_done, batch = [], asyncio.Event(), Batch(Order(Line("mine")))
    with suppress(Crashed):
        async with batch.transaction():
            batch.order.line.look()
            beside = asyncio.create_task(batch.note())
            await asyncio.sleep(0)
            async with saga.transaction() as savepoint:
                await batch.order.charge()
                savepoint.abort()
    await recover_async()
    assert refunds == ["mine"]


def test_a_registered_type_that_refuses_the_saga_as_it_is_now_keeps_its_copy():
    class Offer:
        def __init__(self, line):
            assert not line.is_reserved
            self.line = line

    register_type(Offer, dump=lambda offer: offer.line, load=Offer)
    with suppress(Crashed), (shop := Shop(Gateway("mine"))).transaction() as tx:
        shop.offer = Offer(Line("a"))
        shop.open("mine")
        shop.offer.line.reserve()
        crash()
    recover()
    assert ops.get(tx.id).status == "compensated"


def test_a_long_chain_of_holders_is_loaded():
    seen.clear()
    with suppress(Crashed), (leg := Leg()).transaction():
        for _ in range(400):
            leg = leg.go_on() or leg.later[0]
        crash()
    recover()
    assert len(seen) == 400


@saga
@dataclass
class Leg:
    later: list = field(default_factory=list)

    @step
    def go_on(self):
        self.later.append(Leg())

    @go_on.compensate
    def go_back(self):
        seen.append(self.later.pop())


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

    @step(effect=False)
    def check(self): ...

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


async def test_it_stays_one_object_if_its_holder_was_saved_beside_a_step_that_is_cut_off():
    @saga
    @dataclass
    class Payment:
        charge_id: str | None = "mine"

        @step
        async def wait(self):
            await is_open.wait()
            crash()

        @wait.compensate(tolerant=True)
        def refund(self):
            seen.append(self.charge_id)
            self.charge_id = None

    @step
    async def note(): ...

    seen.clear()
    shop, is_open = Shop(Payment()), asyncio.Event()
    with suppress(Crashed):
        async with shop.transaction():
            shop.open("mine")
            waiting = asyncio.create_task(shop.gateway.wait())
            await asyncio.sleep(0)
            shop.check()
            await note()
            is_open.set()
            await waiting
    await recover_async()
    assert seen == ["mine", None]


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


@pytest.mark.parametrize("ending", ["abort", "abort without a store", "crash"])
def test_nor_does_one_run_if_that_saga_is_in_a_collection(ending):
    def serve_a_stranger():
        with line.transaction(durable=durable):
            line.reserve()

    seen.clear()
    line, durable = Line("shared"), ending != "abort without a store"
    basket = Basket([line])
    with suppress(Crashed, CompensationExhausted), basket.transaction(durable=durable) as tx:
        basket.open()
        line.look()
        contextvars.Context().run(serve_a_stranger)
        line.look()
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
