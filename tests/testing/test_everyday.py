"""`inject`, `alone`, and the fixtures of the pytest plugin."""

import os
import subprocess
import sys
from dataclasses import dataclass
from unittest.mock import Mock

import pytest

from sagadsl import (
    Backoff,
    CompensationExhausted,
    Rejected,
    UnstorableValue,
    UsageError,
    configure,
    current,
    ops,
    resource,
    saga,
    step,
)
from sagadsl.engine.configuration import settings
from sagadsl.testing import alone, inject, isolated
from tests.testing.shop import Order, Shop, observe


class SoldOut(Rejected):
    def __init__(self, *, item):
        super().__init__(item)


@pytest.fixture
def shop():
    return resource("shop", Shop())


@pytest.mark.parametrize("error", [SoldOut, SoldOut(item="tea")], ids=["class", "instance"])
async def test_an_error_injected_before_replaces_the_step(mode, shop, error):
    with inject(Order.charge, error, when="before") as injected, pytest.raises(SoldOut):
        await mode.run(Order(shop))
    assert (shop.bank.charges, shop.holds, injected.count) == ({}, {}, 1)
    assert (await mode.run(Order(shop))).status == "completed"


async def test_an_error_injected_after_follows_the_effect(mode, shop):
    with inject(Order.charge, TimeoutError, when="after"), pytest.raises(TimeoutError):
        await mode.run(Order(shop))
    assert len(shop.bank.charges) == 1
    assert observe(shop) == observe(Shop())


def test_a_compensation_fails_as_often_as_asked(saga_store, shop):
    with inject(Order.ship, SoldOut):
        with inject(Order.refund, OSError, times=2), pytest.raises(SoldOut):
            Order(shop).run(id="twice")
        with inject(Order.refund, OSError), pytest.raises(CompensationExhausted):
            Order(shop).run(id="always")
    assert [ops.get(id).steps[1].compensation_attempts for id in ("twice", "always")] == [3, 5]


def test_an_injection_reaches_overrides_or_one_instance(shop):
    class Express(Order):
        def ship(self):
            super().ship()

    with inject(Order.ship, SoldOut), pytest.raises(SoldOut):
        Express(shop).run()
    unlucky = Order(shop)
    with inject(unlucky.ship, SoldOut):
        Order(shop).run()
        with pytest.raises(SoldOut):
            unlucky.run()


def test_with_the_fixture_an_injection_needs_no_block_and_reaches_an_open_transaction(saga_store, shop):
    order = Order(shop)
    with pytest.raises(SoldOut), order.transaction():
        order.reserve()
        inject(Order.charge, SoldOut)
        order.charge()
    assert shop.holds == {}


def test_what_is_configured_inside_an_injection_outlasts_it():
    before = settings.active()
    with inject(Order.charge, SoldOut):
        configure(lease=77)
    assert (settings.active().lease, settings.active().blocking) == (77, before.blocking)


def test_an_injection_strikes_in_an_isolation_inside_it(shop):
    with inject(Order.charge, SoldOut), isolated(), pytest.raises(SoldOut):
        Order(shop).run()


def test_an_injection_that_could_not_strike_is_refused(shop):
    for arguments in [
        ("charge", OSError),
        (observe, OSError),
        (Order.ship, "boom"),
        (Order.ship, OSError, "in"),
    ]:
        with pytest.raises(UsageError):
            inject(*arguments)
    with Order(shop).transaction(), pytest.raises(UsageError, match="open already"), inject(Order.ship):
        pass


def test_a_step_and_its_compensation_alone_share_the_steps_key(shop):
    order = Order(shop)
    receipt = alone(order.charge)()
    assert shop.bank.balance == 910
    alone(order.refund)(receipt)
    assert shop.bank.balance == 1000
    assert alone(order.charge, id="another")()["id"] != receipt["id"]
    assert ops.find() == []
    with pytest.raises(UsageError, match="instance"):
        alone(Order.charge)


async def test_a_function_alone_sees_the_attempt_that_the_test_describes(mode):
    @step
    @mode.function
    def book(seat):
        return seat, current()

    @book.compensate(tolerant=True)
    @mode.function
    def cancel():
        return current()

    seat, forward = await mode.result(alone(book)("1A"))
    undo = await mode.result(alone(cancel, attempt=3, outcome_known=False, reason="no car")())
    assert (seat, forward.step, forward.attempt) == ("1A", "book", 1)
    assert (undo.attempt, undo.outcome_known, undo.reason) == (3, False, "no car")
    assert undo.step_key == forward.key != undo.key


@saga(backoff=Backoff(base=3600, cap=3600, jitter=False))
@dataclass
class Trip:
    airline: object

    @step
    def flight(self):
        return self.airline.book()

    @flight.compensate
    def cancel_flight(self, booking):
        self.airline.cancel(booking)

    @step
    def seat(self, flight):
        self.airline.choose_seat(flight.number)


def test_the_fixture_lets_mocks_through_and_waits_for_no_backoff(saga_store):
    airline = Mock(**{"choose_seat.side_effect": SoldOut(item="1A"), "cancel.side_effect": [OSError, None]})
    with pytest.raises(SoldOut):
        Trip(airline).run(id="trip")
    airline.cancel.assert_called_with(airline.book.return_value)
    assert ops.get("trip", store=saga_store).status == "compensated"


def test_spans_are_collected(saga_spans):
    Trip(Mock()).run()
    assert saga_spans.names == ["step flight", "step seat", "saga Trip"]
    assert saga_spans[0].attributes["saga.attempt"] == 1


def test_isolation_restores_everything(sqlite_store):
    before = settings.active()
    with isolated() as path:
        settings.configure(lease=1)
        inject(Trip.seat)
        assert os.environ["SAGADSL_STORE"] == path != sqlite_store
        airline = Mock()
    assert settings.active() is before
    assert os.environ["SAGADSL_STORE"] == sqlite_store
    assert not os.path.exists(path)
    with pytest.raises(UnstorableValue):
        Trip(airline).run()


PROJECT = """
import sys

def test_that_does_not_ask():
    assert [name for name in sys.modules if name.startswith("sagadsl.testing.")] == ["sagadsl.testing.plugin"]

def test_that_asks(saga_store):
    import sagadsl
    with sagadsl.saga.transaction(id="one"):
        pass
    assert len(sagadsl.ops.find(store=saga_store)) == 1
"""


@pytest.mark.slow
def test_the_plugin_serves_another_project_and_leaves_its_other_tests_alone(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "test_it.py").write_text(PROJECT)
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=project, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout
    assert not (project / ".sagadsl").exists()
