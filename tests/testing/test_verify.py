"""`verify` passes sagas that are right, however their tests are written."""

import asyncio
import itertools
import os
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import sagadsl
from sagadsl import Rejected, UsageError, current, ops, resource, saga, step
from sagadsl.engine.configuration import settings
from sagadsl.testing import verify
from tests.testing.shop import Order, Shop, as_block, as_script, observe


class Small(Order):
    ship = None


def outcomes(report):
    return {case.name: case.outcome for case in report.cases}


def test_every_fault_is_tried_at_every_step():
    tried = outcomes(verify(Shop, as_script(Order), observe))
    assert tried.pop("clean") == "completed"
    assert tried.pop("completed-before") == "did not start"  # its id is taken
    assert set(tried.values()) == {"compensated"}
    for name in Order.steps:
        for fault in ("rejected", "fails-before", "fails-after", "dies-before", "dies-after", "dies-between"):
            assert f"Order.{name} {fault}" in tried
        for fault in ("fails-once", "runs-twice", "dies-before", "dies-after"):
            assert f"Order.{name} fails-after, Order.{name} compensate {fault}" in tried


async def test_an_async_saga_is_verified_from_an_async_test_on_one_loop_a_case():
    @saga
    @dataclass
    class Hold:
        shop: Shop

        @step
        async def reserve(self, item):
            assert asyncio.get_running_loop() is self.shop.loop
            await asyncio.sleep(0)
            self.shop.holds[current().key] = item

        @reserve.compensate(tolerant=True)
        async def release(self):
            assert asyncio.get_running_loop() is self.shop.loop
            self.shop.holds.pop(current().step_key, None)

    async def setup():
        shop = Shop()
        shop.loop = asyncio.get_running_loop()
        return shop

    async def run(shop):
        hold = Hold(shop)
        async with hold.transaction(), asyncio.TaskGroup() as group:
            group.create_task(hold.reserve(1))
            group.create_task(hold.reserve(2))

    async def look(shop):
        return shop.holds

    assert "Hold.reserve#2 dies-after" in outcomes(await verify(setup, run, look))


def test_steps_in_threads_are_verified():
    def run(shop):
        order = Small(shop)
        with order.transaction() as tx, ThreadPoolExecutor(2) as pool:
            for future in [pool.submit(tx.bind(order.reserve)), pool.submit(tx.bind(order.charge))]:
                future.result()

    assert outcomes(verify(Shop, run, observe))["Small.charge dies-after"] == "compensated"


@dataclass
class Books:
    stock: Counter = field(default_factory=Counter)
    held: dict = field(default_factory=dict)


BOOKS = Books()
SEEN = set()


def hold_in_books(key):
    if key not in SEEN:
        SEEN.add(key)
        BOOKS.stock["tea"] -= 1


def release_in_books(key):
    if key in SEEN:
        SEEN.remove(key)
        BOOKS.stock["tea"] += 1


@step(max_attempts=2)
def hold_tea():
    hold_in_books(current().key)


@hold_tea.compensate(tolerant=True)
def release_tea():
    release_in_books(current().step_key)


def test_a_world_in_globals_survives_the_crashes():
    def setup():
        BOOKS.stock.clear()
        SEEN.clear()

    def run(_):
        with saga.transaction():
            hold_tea()

    assert outcomes(verify(setup, run, lambda _: BOOKS))["hold_tea repeated"] == "completed"


@saga
@dataclass
class Keep:
    books: Books

    @step(max_attempts=2)
    def hold(self):
        self.books.held[current().key] = current().id

    @hold.compensate(tolerant=True)
    def release(self):
        self.books.held.pop(current().step_key, None)


@pytest.mark.parametrize(
    ("setup", "books"),
    [
        (Books, lambda world: world),
        (lambda: {"books": Books()}, lambda world: world["books"]),
        (lambda: SimpleNamespace(books=Books()), lambda world: world.books),
        (lambda: SimpleNamespace(fakes=[Books()]), lambda world: world.fakes[0]),
        (lambda: resource("books", Books()), lambda world: world),
    ],
    ids=["itself", "item", "attribute", "nested", "resource"],
)
def test_recovery_reaches_the_world_and_not_a_copy_and_keys_may_be_observed(setup, books):
    assert len(verify(setup, lambda world: Keep(books(world)).run(), books).cases) > 10


def test_an_observed_object_is_compared_by_its_attributes():
    class Till:
        def __init__(self):
            self.lock, self.numbers, self.held = threading.Lock(), itertools.count(), {}
            self.owner = self

    class Sticky(Keep):
        def release(self):
            pass

    with pytest.raises(
        AssertionError, match=r"held\['<forward key of Sticky.hold>'\] is '<id>', expected no"
    ):
        verify(Till, lambda till: Sticky(till).run(), lambda till: till, only="Sticky.hold then-fails")


@pytest.mark.parametrize("decorate", [dataclass, lambda cls: cls])
def test_an_observed_object_is_compared_by_its_class_too(decorate):
    Open, Held = (decorate(type(name, (), {})) for name in ("Open", "Held"))

    class Sticky(Keep):
        def release(self):
            pass

    def look(books):
        return {"state": Held() if books.held else Open(), "mean": float("nan")}

    verify(Books, lambda books: Keep(books).run(), look, only="Keep.hold then-fails")
    with pytest.raises(AssertionError, match=r"difference: state\.__class__ is 'Held', expected 'Open'\n"):
        verify(Books, lambda books: Sticky(books).run(), look, only="Sticky.hold then-fails")


def test_mock_clients_and_their_results_are_let_through():
    @saga
    @dataclass
    class Trip:
        airline: Mock

        @step
        def flight(self):
            return self.airline.book(current().key)

        @flight.compensate(tolerant=True)
        def cancel(self, booking):
            self.airline.cancel(current().step_key)

    def seats(airline):
        return {c.args for c in airline.book.mock_calls} - {c.args for c in airline.cancel.mock_calls}

    assert len(verify(Mock, lambda airline: Trip(airline).run(), seats).cases) > 10


def test_past_a_pivot_a_case_for_a_person_is_reported_and_not_failed():
    class Final(Order):
        reserve = None

        @step(pivot=True)
        def ship(self):
            super().ship()

        @step
        def notify(self):
            self.shop.parcels.add("note")

    report = verify(Shop, as_script(Final), observe)
    assert "Final.ship fails-after" in [case.name for case in report.for_a_person]
    assert outcomes(report)["Final.ship rejected"] == "compensated"
    assert outcomes(report)["Final.notify dies-after"] == "completed"
    assert "left to a person: Final.ship takes effect and then fails" in str(report)


def test_confirms_and_pauses_are_followed():
    class Held(Small):
        @Order.reserve.confirm
        def take(self):
            self.shop.parcels.add(current().key)

    def run(shop):
        order = Held(shop)
        with order.transaction(id="order-1") as tx:
            order.reserve()
            tx.pause(60)
        with saga.resume("order-1") as tx:
            tx.saga.charge()

    tried = outcomes(verify(Shop, run, observe))
    assert tried["Held.reserve confirm dies-after"] == "completed"
    assert tried["Held.charge dies-after"] == "compensated"


def forgiving(cls):
    def run(shop):
        order = cls(shop)
        with order.transaction():
            order.reserve()
            with suppress(Rejected, ConnectionError), saga.transaction():
                order.charge()
                order.ship()

    return run


def test_a_block_that_catches_a_failure_is_judged_by_what_then_stands():
    tried = outcomes(verify(Shop, forgiving(Order), observe))
    assert tried["Order.charge rejected"] == "took another path"
    assert tried["Order.ship fails-after"] == "completed"

    class Generous(Order):
        def refund(self, receipt):
            self.shop.bank.credit(100 * bool(self.shop.bank.charges), current().key)

    with pytest.raises(AssertionError, match=r"Generous\.charge: does not undo"):
        verify(Shop, forgiving(Generous), observe, only="Generous.ship rejected")


def test_a_saga_without_a_store_is_tried_without_crashes():
    @saga(durable=False)
    class Light(Small):
        pass

    class Careless(Light):
        def refund(self, receipt):
            self.shop.bank.refund(current().step_key, None)

    assert not [name for name in outcomes(verify(Shop, as_block(Light), observe)) if "dies" in name]
    with pytest.raises(AssertionError, match=r"1 cause\.\n\nCareless\.charge: not idempotent"):
        verify(Shop, as_block(Careless), observe)


@pytest.mark.parametrize("how", [as_block, as_script])
def test_without_a_store_the_last_compensation_is_still_tried_with_a_result(how):
    @saga(durable=False)
    class Generous(Small):
        def refund(self, receipt):
            if receipt is None:
                return super().refund(receipt)
            self.shop.bank.credit(self.price, current().key)

    with pytest.raises(AssertionError, match=r"Generous\.charge: does not undo what the step did"):
        verify(Shop, how(Generous), observe)


def test_the_applications_store_alerts_logs_and_settings_are_left_alone(tmp_path, caplog):
    class Doubtful(Small):
        @step
        def look(self):
            pass

    alerts, named = [], tmp_path / "production.db"
    sagadsl.configure(on_alert=alerts.append)
    before = settings.active()

    def setup():
        sagadsl.configure(store=named)
        return Shop()

    verify(setup, lambda shop: Doubtful(shop).run(store=named), observe)
    assert settings.active() is before
    assert (alerts, caplog.records, ops.find()) == ([], [], [])
    assert not os.path.exists(named)


def test_one_case_runs_alone_after_the_clean_run():
    setup = Mock(side_effect=Shop)
    report = verify(setup, as_script(Order), observe, only="order.charge  DIES-AFTER")
    assert outcomes(report) == {"Order.charge dies-after": "compensated"}
    assert setup.call_count == 2


def twice(shop):
    Order(shop).run()
    Order(shop).run()


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"setup": Shop()}, UsageError, "must be a function"),
        ({"run": lambda shop: None}, AssertionError, "called no step"),
        ({"run": lambda shop: Order(shop, price="free").run()}, AssertionError, "no fault at all.*TypeError"),
        ({"run": twice}, UsageError, "2 transactions"),
        ({"only": "Order.pay rejected"}, UsageError, "no case .* Order.charge"),
    ],
)
def test_a_test_that_could_prove_nothing_is_refused(changes, error, message):
    with pytest.raises(error, match=message):
        verify(**{"setup": Shop, "run": as_script(Order), "observe": observe} | changes)


def test_an_observation_that_never_changes_gets_a_warning():
    with pytest.warns(UserWarning, match="same before and after") as caught:
        verify(Shop, as_script(Order), lambda shop: 0, only="clean")
    assert caught[0].filename == __file__


def test_a_world_that_is_not_fresh_is_told_from_a_wrong_saga():
    books = Books()
    with pytest.raises(AssertionError, match="Two clean runs end differently"):
        verify(lambda: books, lambda world: Keep(world).run(), lambda world: len(world.held))
