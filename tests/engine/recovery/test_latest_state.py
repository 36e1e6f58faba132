"""An undo in another process reads the attributes that a live one would have read."""

import asyncio
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

import pytest

from sagadsl import UnstorableValue, recover, saga, step
from sagadsl.engine.configuration import settings
from sagadsl.engine.instances.bystanders import MOST_WATCHED
from sagadsl.values import codec
from sagadsl.values.resources import Holder
from sagadsl.values.state import State, latest
from tests.support.trips import Crashed, crash


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def order(refunds):
    @saga
    class Order:
        paid = 0

        @step
        def open(self): ...

        @open.compensate
        def close(self):
            refunds.append(self.paid)

        @step
        def capture(self):
            self.response, self.paid = object(), 100

    return Order()


def test_one_that_cannot_be_stored_does_not_keep_the_others_out(store, order, refunds):
    with pytest.raises(Crashed), order.transaction():
        order.open()
        with suppress(UnstorableValue):
            order.capture()
        crash()
    recover()
    assert refunds == [100]


@pytest.fixture(params=["its own", "another's"])
def transaction(request, order):
    return order.transaction if request.param == "its own" else saga.transaction


def test_one_that_the_block_sets_is_saved_before_a_step_that_is_not_its_own(
    store, order, transaction, refunds
):
    @step
    def notify():
        crash()

    with pytest.raises(Crashed), transaction():
        order.open()
        order.paid = 100
        notify()
    recover()
    assert refunds == [100]


def test_and_before_the_undo_of_such_a_step(store, order, transaction, refunds):
    @step
    def notify(): ...

    @notify.compensate
    def take_back():
        if not crashes:
            crashes.append(True)
            crash()

    crashes = []
    with pytest.raises(Crashed), transaction() as tx:
        order.open()
        notify()
        order.paid = 100
        tx.abort()
    recover()
    assert refunds == [100]


def test_and_on_each_of_many_sagas_right_after_its_step(order, refunds):
    with pytest.raises(Crashed), saga.transaction():
        for paid in range(1, 3 * MOST_WATCHED):
            (each := type(order)()).open()
            each.paid = paid
        order.open()
        crash()
    recover()
    assert refunds == [0, *reversed(range(1, 3 * MOST_WATCHED))]


def test_so_is_what_a_step_changes_in_a_saga_that_it_holds(store, refunds):
    @saga
    @dataclass
    class Payment:
        paid: int = 0

        @step
        def charge(self):
            self.paid = 100

    @saga
    class Order:
        def __init__(self):
            self.payment = Payment()

        @step
        def open(self): ...

        @open.compensate
        def close(self):
            refunds.append(self.payment.paid)

    with pytest.raises(Crashed), (order := Order()).transaction():
        order.open()
        order.payment.charge()
        crash()
    recover()
    assert refunds == [100]


@pytest.mark.parametrize("slot", [0, 1])
async def test_but_not_what_a_step_of_its_own_has_half_done(slot):
    @step
    async def notify():
        await is_half_done.wait()

    @saga
    class Order:
        account = "customer"

        @step
        def open(self): ...

        @step
        async def pay_fee(self):
            self.account = "platform"
            is_half_done.set()
            await notified
            stored.append(codec.decode(settings.active().open_store().load(tx.id).states[slot].text))
            del self.account

    is_half_done, stored, order = asyncio.Event(), [], Order()
    async with (saga if slot else order).transaction() as tx:
        order.open()
        notified = asyncio.create_task(notify())
        await order.pay_fee()
    assert stored == [{}]


def test_a_dict_that_another_thread_fills_can_be_saved():
    class Table:
        def __init__(self):
            self.rows = {number: {"transfer": None} for number in range(1000)}

    def fill():
        while not is_over.is_set():
            table.rows.pop("new", None) or table.rows.update(new={"transfer": "made"})

    table, is_over, interval = Table(), threading.Event(), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    (filler := threading.Thread(target=fill)).start()
    try:
        texts = [State("Table", Holder()).save(table, lambda *record: None)["rows"] for _ in range(10)]
    finally:
        is_over.set()
        filler.join()
        sys.setswitchinterval(interval)
    assert {len(codec.decode(text)) for text in texts} <= {1000, 1001}


def test_a_step_whose_end_cannot_be_recorded_is_in_doubt_and_not_forgotten(monkeypatch):
    def change_under_the_codec(*args):
        raise RuntimeError("dictionary changed size during iteration")

    @saga
    class Payment:
        @step
        def pay(self):
            self.receipts = {}
            monkeypatch.setattr(State, "save", change_under_the_codec)

    with pytest.raises(RuntimeError), (payment := Payment()).transaction() as tx:
        payment.pay()
    assert tx.in_doubt == ["pay"]


def test_a_change_by_another_thread_during_a_save_is_in_the_next_one(monkeypatch):
    class Table:
        def __init__(self):
            self.rows = [{"transfer": None} for _ in range(100)]

    def encode_and_change(*args):
        text = encode(*args)
        table.rows[0]["transfer"] = "made"
        return text

    table, state, encode, records = Table(), State("Table", Holder()), codec.encode, []
    monkeypatch.setattr(codec, "encode", encode_and_change)
    for _ in range(2):
        state.save(table, lambda *record: records.append(record))
    assert codec.decode(latest(records))["rows"][0] == {"transfer": "made"}
