"""What `run()` does. Every test runs on SQLite, PostgreSQL and Temporal."""

import asyncio
import functools
import threading
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from sagadsl import (
    CompletionFailed,
    DuplicateTransaction,
    NoTransaction,
    Rejected,
    Saga,
    UnstorableValue,
    configure,
    current,
    resource,
    saga,
    step,
)
from tests.temporal.engines import NO_WAIT, soon


class SoldOut(Rejected):
    pass


@dataclass
class Booking:
    price: Decimal
    at: datetime
    seats: dict


BOOKING = Booking(Decimal("9.90"), datetime(2027, 3, 1, 8, tzinfo=ZoneInfo("Europe/Oslo")), {1: ("a", b"\0")})


async def test_steps_run_in_order_and_get_earlier_results_unchanged(engine, kind):
    @saga
    class Trip:
        @step
        @kind
        def zeppelin(self):
            return BOOKING

        @step
        @kind
        def hotel(self, zeppelin, nights=2):
            assert zeppelin == BOOKING
            return zeppelin.price * nights

    async with engine.serving(Trip):
        outcome = await engine.run(Trip())
    assert (outcome.id, outcome.status) == (engine.id, "completed")
    assert list(outcome.results.items()) == [("zeppelin", BOOKING), ("hotel", Decimal("19.80"))]
    assert outcome.in_doubt == outcome.not_undone == []


async def test_a_rejection_undoes_the_earlier_steps_in_reverse(engine, kind):
    undone = []

    @saga
    class Trip:
        @step
        @kind
        def flight(self):
            return BOOKING

        @flight.compensate
        @kind
        def cancel_flight(self, booking):
            undone.append(("flight", booking, current().outcome_known))

        @step
        def email(self):
            pass

        @step
        @kind
        def hotel(self, flight, nights=2):
            flight.seats.clear()
            return "h-1"

        @hotel.compensate
        @kind
        def cancel_hotel(self, flight, nights, reference):
            undone.append(("hotel", flight, nights, reference, current().reason))

        @step(max_attempts=3)
        @kind
        def car(self):
            undone.append("car was tried")
            raise SoldOut("no cars: none at all")

        @car.compensate(tolerant=True)
        def cancel_car(self):
            undone.append("car")

    async with engine.serving(Trip):
        ending = await engine.rolled_back(Trip())
    assert undone == [
        "car was tried",
        ("hotel", BOOKING, 2, "h-1", f"{__name__}.SoldOut: no cars: none at all"),
        ("flight", BOOKING, True),
    ]
    assert (ending.trigger_type, ending.trigger_text) == (f"{__name__}.SoldOut", "no cars: none at all")
    assert (ending.in_doubt, ending.not_undone) == ([], ["email"])


@pytest.mark.parametrize(
    ("tolerant", "errors", "undone", "in_doubt"),
    [
        (True, [OSError()], [(None, False)], []),
        (False, [OSError()], [], ["charge"]),
        (False, [KeyError()], [], []),
        (False, [TimeoutError(), KeyError()], [], ["charge"]),
    ],
    ids=["unknown-tolerant", "unknown", "in-rejects", "rejected-after-unknown"],
)
async def test_the_table_of_which_steps_are_undone(engine, tolerant, errors, undone, in_doubt):
    seen, left = [], list(errors)

    @saga
    class Order:
        @step(rejects=KeyError, max_attempts=5, retry_on=TimeoutError, backoff=NO_WAIT)
        def charge(self):
            raise left.pop(0)

        @charge.compensate(tolerant=tolerant)
        def refund(self, result):
            seen.append((result, current().outcome_known))

    async with engine.serving(Order):
        ending = await engine.rolled_back(Order())
    assert (seen, ending.in_doubt, left) == (undone, in_doubt, [])
    assert ending.trigger_type == type(errors[-1]).__name__


async def test_each_function_has_its_own_budget_and_one_key(engine):
    seen = []

    def note():
        attempt = current()
        assert attempt.id == engine.id
        seen.append((attempt.step, attempt.attempt, attempt.key, attempt.step_key))
        return attempt.attempt

    @saga(backoff=NO_WAIT)
    class Order:
        @step
        def reserve(self):
            note()

        @step(max_attempts=2)
        def charge(self):
            note()
            raise OSError

        @charge.compensate(tolerant=True)
        def refund(self):
            if note() < 5:
                raise OSError

    async with engine.serving(Order):
        await engine.rolled_back(Order())
    reserve, charge, refund = dict.fromkeys(key for _, _, key, _ in seen)
    assert str(UUID(refund)) == refund
    assert seen == [
        ("reserve", 1, reserve, reserve),
        *[("charge", n, charge, charge) for n in (1, 2)],
        *[("charge", n, refund, charge) for n in (1, 2, 3, 4, 5)],
    ]


async def test_state_and_resources_reach_later_steps_and_compensations(engine, kind):
    seen = []
    lock = resource("the lock of the test", threading.Lock())

    @saga(backoff=NO_WAIT)
    @dataclass
    class Order(Saga):
        lock: object
        marks: list = field(default_factory=list)

        @step
        @kind
        def first(self):
            self.marks.append("first")

        @first.compensate
        @kind
        def undo_first(self):
            self.marks.append("undo")
            if current().attempt == 1:
                raise OSError
            seen.append((self.lock, self.marks))

        @step
        @kind
        def second(self):
            self.marks.append("second")
            raise SoldOut

    async with engine.serving(Order):
        await engine.rolled_back(Order(lock))
    assert seen == [(lock, ["first", "second", "undo", "undo"])]


@pytest.mark.parametrize("what", ["result", "state"])
async def test_what_cannot_be_stored_fails_the_transaction_and_is_undone_live(engine, what, caplog):
    seen, live = [], threading.Lock()

    @saga
    class Order:
        @step
        def connect(self):
            if what == "state":
                self.connection = live
                return "connected"
            return live

        @connect.compensate
        def disconnect(self, result):
            seen.append(getattr(self, "connection", result))

        @step
        def later(self):
            seen.append("later")

    async with engine.serving(Order):
        ending = await engine.rolled_back(Order())
    assert (seen, ending.in_doubt) == ([live], [])
    assert ending.trigger_type.endswith("UnstorableValue") and "lock" in ending.trigger_text
    assert ("saga.state.unstored" in caplog.text) == (what == "state")


async def test_record_gives_the_compensation_a_projection_or_if_it_raises_nothing(engine):
    seen = []

    @saga
    class Order:
        @step(record=lambda lock: lock.locked())
        def first(self):
            return threading.Lock()

        @first.compensate
        def undo_first(self, result):
            seen.append(result)

        @step(record=lambda result: result.missing)
        def second(self):
            return 1

        @second.compensate
        def undo_second(self, result):
            seen.append("second")

    async with engine.serving(Order):
        ending = await engine.rolled_back(Order())
    assert (seen, ending.in_doubt) == ([False], ["second"])


async def test_an_attribute_that_cannot_be_stored_is_refused_before_any_step(engine):
    @saga
    class Order:
        @step
        def charge(self):
            raise AssertionError("it ran")

    order = Order()
    order.lock = threading.Lock()
    with pytest.raises(UnstorableValue, match=r"Order\.lock"):
        await engine.run(order)


async def test_a_repeated_id_runs_nothing(engine):
    calls = []

    @saga
    class Order:
        @step
        def charge(self):
            calls.append(1)

    async with engine.serving(Order):
        await engine.run(Order())
        with pytest.raises(DuplicateTransaction) as caught:
            await engine.run(Order())
    assert (caught.value.saga_id, caught.value.status, calls) == (engine.id, "completed", [1])


@pytest.mark.parametrize("whose", ["step", "transaction"])
async def test_a_timeout_cuts_an_async_step_off_and_spares_its_compensation(engine, whose):
    started, undone = [], []

    @saga
    class Order:
        @step(timeout=0.05 if whose == "step" else None, rejects=TimeoutError)
        async def charge(self):
            started.append(True)
            await asyncio.Event().wait()

        @charge.compensate(tolerant=True)
        async def refund(self):
            await asyncio.sleep(0.06)
            undone.append(True)

    async with engine.serving(Order):
        ending = await engine.rolled_back(Order(), timeout=0.4 if whose == "transaction" else None)
    assert ending.trigger_type.endswith("DeadlineExceeded")
    assert undone == started  # on a slow machine, the transaction's time is up before the step starts
    assert started or whose == "transaction"


async def test_decorators_above_a_step_and_overrides_take_part(engine):
    seen = []

    def in_cents(function):
        @functools.wraps(function)
        def wrapper(self, price):
            function(self, price * 100)
            raise ValueError("after the step")

        return wrapper

    @saga
    class Base:
        @step
        def price(self):
            return 2

        @in_cents
        @step
        def charge(self, price):
            return f"charged {price}"

        @charge.compensate
        def refund(self, price, result):
            seen.append((price, result))

    class Order(Base):
        @step
        def price(self):
            with pytest.raises(NoTransaction):
                self.charge(1)
            return super().price() + 1

    async with engine.serving(Order):
        ending = await engine.rolled_back(Order())
    assert (seen, ending.trigger_text, ending.in_doubt) == ([(300, "charged 300")], "after the step", [])


async def test_a_step_that_a_decorator_leaves_out_or_stops_is_not_undone(engine):
    seen = []

    def instead(replacement):
        return lambda function: functools.wraps(function)(lambda self: replacement())

    @saga
    class Order:
        @instead(lambda: None)
        @step
        def gift(self):
            seen.append("gift")

        @gift.compensate(tolerant=True)
        def take_back(self):
            seen.append("take back")

        @instead(lambda: 1 / 0)
        @step
        def charge(self):
            seen.append("charge")

        @charge.compensate(tolerant=True)
        def refund(self):
            seen.append("refund")

    async with engine.serving(Order):
        ending = await engine.rolled_back(Order())
    assert (seen, ending.trigger_type, ending.in_doubt) == ([], "ZeroDivisionError", [])


async def test_an_error_with_hostile_text_still_rolls_back(engine):
    @saga
    class Order:
        @step
        def first(self):
            return "\0 \ud800"

        @first.compensate
        def undo(self, result):
            assert result == "\0 \ud800"

        @step
        def second(self):
            raise SoldOut("\0 \ud800 \x1b[2J" + "x" * 3_000_000)

    async with engine.serving(Order):
        assert (await engine.rolled_back(Order())).trigger_type.endswith("SoldOut")


@pytest.mark.slow
@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize("size", [None, 5_000_000])
async def test_an_attribute_that_cannot_be_stored_does_not_keep_the_others_from_an_undo(engine, fails, size):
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
            self.response, self.paid = "x" * size if size else object(), 100
            if fails:
                raise TimeoutError

    refunds = []
    async with engine.serving(Order):
        await engine.rolled_back(Order())
    assert refunds == [100]


@pytest.mark.slow
async def test_a_doubt_that_comes_back_after_it_was_resolved_alerts_again(engine):
    @saga(max_compensation_attempts=1)
    class Order:
        @step(pivot=True)
        def ship(self): ...

        @step
        def bill(self):
            raise TimeoutError

    causes = []
    configure(on_alert=lambda alert: causes.append(alert.cause))
    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
        await engine.act("resolve", step="bill", outcome="no_effect")
        await engine.act("retry")
        assert await engine.settled() == "completion_failed"
        await soon(lambda: causes.count("failed") == 2)
        await soon(lambda: causes.count("in_doubt") == 2, timeout=10)
