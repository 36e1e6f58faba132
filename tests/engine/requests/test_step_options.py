"""`ignore=`, `once_per=` and a function as `backoff=`."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from email.utils import formatdate
from functools import wraps

import pytest

from sagadsl import (
    Backoff,
    Cancelled,
    DeadlineExceeded,
    DefinitionError,
    NoTransaction,
    Rejected,
    Saga,
    StillRunning,
    UsageError,
    flow,
    ops,
    recover,
    saga,
    step,
)
from sagadsl.core.backoff import ByError
from sagadsl.core.concurrency.runtime import Blocking
from tests.engine.flows.kit import deploy, refuse, work, world
from tests.support.trips import PATIENCE


@saga
class Tools(Saga):
    @step(once_per="call_id", ignore="context")
    def book(self, call_id, hotel="inn", context=None):
        return world.act(f"book {call_id}")

    @book.compensate
    def cancel(self, call_id):
        world.act(f"cancel {call_id}")

    @flow
    def main(self):
        return world.body(self)


@pytest.mark.parametrize("durable", [True, False])
def test_a_repeat_gets_the_first_result_and_is_undone_once(durable):
    with suppress(Rejected), (tools := Tools()).transaction(durable=durable):
        results = [tools.book(1, context=threading.Lock()), tools.book(2), tools.book(call_id=1, hotel="inn")]
        with pytest.raises(UsageError, match="'hotel'"):
            tools.book(1, "palace")
        refuse()
    assert results == ["BOOK 1", "BOOK 2", "BOOK 1"]
    assert world.ledger == ["book 1", "book 2", "cancel 2", "cancel 1"]


def test_without_a_store_a_value_that_cannot_be_compared_is_refused_and_not_booked_twice():
    class Array:
        def __eq__(self, other):
            raise ValueError("The truth value of an array is ambiguous.")

    with (tools := Tools()).transaction(durable=False):
        tools.book(Array())
        with pytest.raises(UsageError, match=r"comparing a .*Array raised ValueError"):
            tools.book(Array())
    assert len(world.ledger) == 1


def test_a_repeat_after_a_pause_books_once(store):
    with (tools := Tools()).transaction("job") as tx:
        tools.book(1)
        tx.pause("1h")
    with saga.resume("job") as tx:
        assert tx.saga.book(1) == "BOOK 1"
    assert world.ledger == ["book 1"]


def test_so_does_one_whose_value_comes_from_a_read_that_is_repeated(store):
    @step(effect=False, once_per="call_id")
    def quote(call_id):
        return f"{world.act('quote')} {len(world.ledger)}"

    with (tools := Tools()).transaction("job") as tx:
        tools.book(quote("call"))
        tx.pause("1h")
    with saga.resume("job") as tx:
        tx.saga.book(quote("call"))
    assert world.ledger == ["quote", "book QUOTE 1"]


@saga
@dataclass
class Payout(Saga):
    order: int

    @step(effect=False)
    def invoice(self):
        return f"invoice {self.order}"

    @step(once_per="invoice")
    def pay(self, invoice):
        return world.act(f"pay {invoice}")

    @pay.compensate
    def take_back(self, invoice):
        world.act(f"take back {invoice}")

    @step
    def tell(self, pay):
        world.act(pay)


@pytest.mark.parametrize("durable", [True, False])
async def test_a_nested_run_repeats_too_and_passes_the_first_result_on(mode, durable):
    with suppress(Rejected):
        async with mode.block(saga.transaction(durable=durable)):
            await mode.run(Payout(1))
            await mode.run(Payout(1))
            refuse()
    assert world.ledger == ["pay invoice 1", "PAY INVOICE 1", "PAY INVOICE 1", "take back invoice 1"]


def test_a_flow_replays_the_repeat_of_a_nested_run():
    @deploy
    def body(tools):
        Payout(1).run()
        Payout(1).run()
        flow.receive("go", timeout=None)

    Tools().submit("job")
    assert work().status == "suspended"
    saga.send("job", "go")
    assert (work().status, world.ledger) == ("completed", ["pay invoice 1", "PAY INVOICE 1", "PAY INVOICE 1"])


def test_a_decorator_of_runs_own_step_may_repeat_it_and_a_repeat_in_its_savepoint_is_passed_on():
    def twice(function):
        return wraps(function)(lambda *args, **kwargs: [function(*args, **kwargs) for _ in range(2)])

    def in_a_savepoint(function):
        @wraps(function)
        def call(*args, **kwargs):
            with saga.transaction():
                return function(*args, **kwargs)

        return call

    def pay_through(decorator):
        @saga
        class Order:
            @decorator
            @step(once_per="invoice")
            def pay(self, invoice=1):
                return world.act("pay")

            @step
            def tell(self, pay):
                world.act(pay)

        return Order()

    pay_through(twice).run()
    with (order := pay_through(in_a_savepoint)).transaction():
        order.run()
        order.run()
    assert world.ledger == ["pay", "PAY", "pay", "PAY", "PAY"]


def test_a_reservation_that_was_rolled_back_is_made_anew_and_confirmed():
    @step(once_per="seat")
    def hold(seat):
        world.act("hold")

    @hold.confirm
    def sell():
        world.act("sell")

    with saga.transaction():
        with saga.transaction() as savepoint:
            hold("1A")
            savepoint.abort()
        hold("1A")
    assert world.ledger == ["hold", "hold", "sell"]


def test_a_repeat_after_the_block_has_ended_is_refused():
    with (tools := Tools()).transaction() as tx:
        (book := tx.bind(tools.book))(1)
        tx.pause("1h")
    with pytest.raises(NoTransaction, match="has ended"):
        book(1)


def test_a_repeat_that_is_bound_inside_its_savepoint_gets_the_result_at_once():
    tools = Tools()
    with ThreadPoolExecutor(1) as pool, tools.transaction("job") as tx, tools.transaction():
        assert tools.book(1) == pool.submit(tx.bind(tools.book), 1).result(PATIENCE)
    assert [step.name for step in ops.get("job").steps] == ["book"]


@pytest.mark.parametrize(("timeout", "error"), [(0.5, DeadlineExceeded), (None, Cancelled)])
def test_a_repeat_that_its_own_savepoint_waits_for_is_freed_by_a_timeout_or_an_undo(timeout, error):
    tools = Tools()
    with pytest.raises(error), ThreadPoolExecutor(1) as pool, tools.transaction("job", timeout=timeout) as tx:
        book_outside = tx.bind(tools.book)
        with tools.transaction():
            tools.book(1)
            repeat = pool.submit(book_outside, 1)
            if timeout is None:
                ops.undo("job", reason="it hangs")
            repeat.result(PATIENCE)
    assert ops.get("job").status == "compensated"


def test_repeats_at_the_same_time_wait_for_the_one_in_flight():
    with (tools := Tools()).transaction() as tx, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tx.bind(tools.book), [1] * 8)) == ["BOOK 1"] * 8
    assert world.ledger == ["book 1"]


def test_a_call_in_doubt_is_retried_under_its_key_and_its_doubt_closed(store):
    world.faults["book 1"] = [TimeoutError(), TimeoutError()]
    with suppress(Rejected), (tools := Tools()).transaction("job") as tx:
        for _ in range(4):
            with suppress(TimeoutError):
                tools.book(1)
        refuse()
    assert (len(set(world.keys[:3])), world.ledger) == (1, ["book 1", "cancel 1"])
    assert (tx.in_doubt, list(ops.get("job").attention)) == ([], [])


def test_after_a_rejection_or_an_undo_a_repeat_has_a_new_key():
    world.faults["book 1"] = [Rejected()]
    with (tools := Tools()).transaction():
        for _ in range(2):
            with suppress(Rejected), tools.transaction():
                tools.book(1)
                refuse()
        tools.book(1, "palace")
    assert (len(set(world.keys)), world.ledger) == (4, ["book 1", "cancel 1", "book 1"])


def test_a_flow_replays_its_repeats_as_they_were(store):
    @deploy
    def body(tools):
        with suppress(TimeoutError):
            tools.book(1)
        with suppress(Rejected), tools.transaction():
            tools.book(2, context=object()), tools.book(1), tools.book(2)
            flow.receive("go", timeout=None)
            refuse()
        tools.book(2)
        flow.receive("go", timeout=None)
        return tools.book(2)

    world.faults["book 1"] = [TimeoutError()]
    handle = Tools().submit("job")
    for _ in range(2):
        assert work().status == "suspended"
        saga.send("job", "go")
    recover()
    assert handle.result(timeout=0) == "BOOK 2"
    assert world.ledger == ["book 2", "book 1", "cancel 1", "cancel 2", "book 2"]


def test_an_ignored_argument_reaches_every_attempt_and_no_store(sqlite_store):
    seen = []

    @step(ignore=["token"], max_attempts=2, backoff=Backoff(0))
    def call(items, token):
        seen.append((list(items), token))
        items.append("changed")
        world.act("call")

    world.faults["call"] = [OSError()]
    with saga.transaction("job"):
        call(["a"], "secret")
    assert seen == [(["a"], "secret")] * 2
    assert "secret" not in str(ops.get("job")._stored.events)


@pytest.mark.parametrize(
    "options", [{"ignore": ["nothing"]}, {"once_per": "nothing"}, {"ignore": "a", "once_per": "a"}]
)
def test_these_options_must_name_parameters(options):
    with pytest.raises(DefinitionError, match=r"ignore|once_per"):
        step(name="one", **options)(lambda a: None)


def test_a_compensation_cannot_ask_for_what_is_ignored():
    @step(ignore=["context"])
    def book(context): ...

    with pytest.raises(DefinitionError, match="ignores"):

        @book.compensate
        def cancel(context): ...


class Throttled(Exception):
    pass


def test_a_function_as_backoff_says_how_long_to_wait_or_leaves_it_to_the_usual(monkeypatch):
    waits = []

    def delay(runtime, backoff, n):
        waits.append(backoff.delay(n))
        return 0

    @saga(backoff=Backoff(7, 7, jitter=False), max_compensation_attempts=9)
    class Order:
        @step(max_attempts=2, backoff=lambda error: 3)
        def charge(self):
            world.act("charge")

        @charge.compensate(backoff=lambda error: error.args[0])
        def refund(self):
            world.act("refund")

    monkeypatch.setattr(Blocking, "delay", delay)
    answers = [(1.5,), ("120",), ("2m",), (None,), (), (-1,), (1e8,), ("0.5",)]
    world.faults = {"charge": [Throttled()], "refund": [Throttled(*args) for args in answers]}
    with suppress(Rejected), (order := Order()).transaction():
        order.charge()
        refuse()
    assert (waits, world.ledger) == ([3, 1.5, 120, 120, 7, 7, 7, 86400, 0.5], ["charge", "refund"])


@pytest.mark.parametrize(("offset", "least", "most"), [(3600, 3400, 3600), (-60, 0, 0)])
def test_retry_after_may_be_a_date(offset, least, most):
    backoff = ByError(lambda error: formatdate(time.time() + offset, usegmt=True))
    assert least <= backoff.after(Throttled()).delay(0) <= most


@pytest.mark.parametrize("durable", [True, False])
def test_a_call_on_another_instance_or_with_no_value_does_not_pass_for_a_repeat(durable):
    @saga
    @dataclass
    class Account(Saga):
        name: str

        @step(once_per="request")
        def post(self, request=None):
            return world.act(self.name)

    with saga.transaction(durable=durable):
        assert Account("a").post(1) == Account("a").post(1)
        with pytest.raises(UsageError, match="on an instance with another 'name'"):
            Account("b").post(1)
        with pytest.raises(UsageError, match="that argument is None"):
            Account("b").post()
    assert world.ledger == ["a"]


def test_a_handle_says_that_its_transaction_is_delayed():
    with pytest.raises(StillRunning, match=r"not due for 3,\d\d\d s"):
        Tools().submit(delay="1h").result(timeout=0)
