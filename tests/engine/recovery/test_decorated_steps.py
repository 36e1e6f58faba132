"""Recovery takes a step of `run()` again, and with it the decorators above that step."""

import contextvars
import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from sagadsl import ActionRefused, CompletionFailed, Rejected, current, ops, recover, saga, step
from tests.support.trips import Crashed, crash

CALLS = []


@pytest.fixture(autouse=True)
def no_calls_yet():
    CALLS.clear()


@step
def fee():
    CALLS.append(("fee", current().key))


@saga
@dataclass
class Party:
    name: str

    @step
    def credit(self):
        CALLS.append((self.name, current().key))


def crash_and_recover(around, dies_for=None):
    """Return what was called, with the keys numbered in the order of their first use."""

    def decorate(function):
        return functools.wraps(function)(lambda self: around(functools.partial(function, self)))

    @saga
    class Order:
        @step(pivot=True)
        def ship(self): ...

        @decorate
        @step
        def pay(self, who=None):
            CALLS.append((who or "pay", current().key))
            if who == "declined":
                raise Rejected
            if who == dies_for and current().attempt == 1:
                crash()

    with pytest.raises(Crashed):
        Order().run("a")
    recover()
    keys = list(dict.fromkeys(key for _, key in CALLS))
    return [f"{name} {keys.index(key)}" for name, key in CALLS]


def in_a_savepoint(pay):
    with saga.transaction():
        pay()


def after_a_fee(pay):
    fee()
    pay()


def between_fees_in_a_savepoint(pay):
    with saga.transaction():
        after_a_fee(pay)
        fee()


@pytest.mark.parametrize(
    ("around", "calls"),
    [
        (in_a_savepoint, ["pay 0", "pay 0"]),
        (after_a_fee, ["fee 0", "pay 1", "pay 1"]),
        (between_fees_in_a_savepoint, ["fee 0", "pay 1", "pay 1", "fee 2"]),
    ],
)
def test_the_step_keeps_its_key_and_what_came_before_it_is_not_repeated(store, around, calls):
    assert crash_and_recover(around) == calls
    assert (ops.get("a").status, ops.get("a").attention) == ("completed", [])


def test_of_several_calls_of_the_step_only_the_interrupted_one_is_repeated():
    calls = crash_and_recover(lambda pay: [pay(who) for who in ("ann", "bob", "cy")], dies_for="bob")
    assert calls == ["ann 0", "bob 1", "bob 1", "cy 2"]


def test_the_interrupted_calls_key_does_not_go_to_one_that_had_failed_before_it():
    def card_or_wallet(pay):
        try:
            pay("declined")
        except Rejected:
            pay("wallet")

    assert crash_and_recover(card_or_wallet, "wallet") == ["declined 0", "wallet 1", "declined 2", "wallet 1"]


def test_a_saga_that_a_decorator_makes_again_has_what_its_earlier_step_set():
    @saga
    @dataclass
    class Lease:
        token: str | None = None

        @step
        def take(self):
            self.token = "the token"

        @step
        def renew(self):
            CALLS.append(("renew", current().key))

        @step
        def give_back(self):
            CALLS.append((self.token, current().key))

    def under_a_lease(pay):
        (lease := Lease()).take()
        lease.renew()
        pay()
        lease.give_back()

    assert crash_and_recover(under_a_lease) == ["renew 0", "pay 1", "pay 1", "the token 2"]


def test_a_call_on_another_instance_is_no_repeat():
    def credit_first(pay):
        for name in ["bob", "ann"] if CALLS else ["ann"]:
            Party(name).credit()
        pay()

    assert crash_and_recover(credit_first) == ["ann 0", "pay 1", "bob 2", "pay 1"]


@pytest.mark.parametrize("once_per", [None, "order"])
def test_a_decorators_own_step_that_was_cut_off_keeps_its_key(once_per):
    @step(once_per=once_per)
    def toll(order):
        CALLS.append(("toll", current().key))
        if len(CALLS) == 2:
            crash()

    calls = crash_and_recover(lambda pay: (fee(), toll(1), pay("ann")))
    assert calls == ["fee 0", "toll 1", "toll 1", "ann 2"]
    assert (ops.get("a").status, ops.get("a").attention) == ("completed", [])


def test_nobody_may_undo_it_by_hand_while_it_is_repeated():
    @step
    def toll():
        CALLS.append(("toll", current().key))
        if len(CALLS) == 1:
            crash()
        with pytest.raises(ActionRefused, match="under its key"):
            ops.resolve("a", 1, outcome="undone", reason="It was refunded.")

    assert crash_and_recover(lambda pay: (toll(), pay("ann"))) == ["toll 0", "toll 0", "ann 1"]


def test_what_a_decorator_had_done_before_its_step_began_is_not_repeated():
    def dies_after_a_fee(pay):
        is_first_time = not CALLS
        fee()
        if is_first_time:
            crash()
        pay("ann")
        fee()

    assert crash_and_recover(dies_after_a_fee) == ["fee 0", "ann 1", "fee 2"]


def test_a_call_after_the_previous_step_is_not_taken_for_one_before_the_next():
    def with_fees(function):
        @functools.wraps(function)
        def wrapper(self):
            if function.__name__ == "pay" and not has_crashed:
                has_crashed.append(True)
                crash()
            fee()
            function(self)
            fee()

        return wrapper

    @saga
    class Order:
        @step(pivot=True)
        def ship(self): ...

        @with_fees
        @step
        def pack(self): ...

        @with_fees
        @step
        def pay(self): ...

    has_crashed = []
    with pytest.raises(Crashed):
        Order().run("a")
    recover()
    assert (ops.get("a").status, len(set(CALLS))) == ("completed", 4)


def test_decorators_that_had_not_come_to_their_step_begin_afresh_on_an_operators_retry():
    @step
    def act(name):
        CALLS.append(name)
        if CALLS == ["hold", "check"]:
            raise Rejected

    def while_held(function):
        @functools.wraps(function)
        def wrapper(self):
            act("hold")
            try:
                act("check")
                function(self)
            finally:
                act("release")

        return wrapper

    @saga
    class Order:
        @step(pivot=True)
        def ship(self): ...

        @while_held
        @step
        def pay(self):
            CALLS.append("pay")

    with pytest.raises(CompletionFailed):
        Order().run("a")
    ops.retry("a", reason="The limit was raised.")
    recover()
    assert CALLS == ["hold", "check", "release", "hold", "check", "pay", "release"]


def test_each_recorded_call_answers_only_one_of_several_threads():
    def with_four_fees(pay):
        if not CALLS:
            fee()
            crash()
        with ThreadPoolExecutor(4) as pool:
            for future in [pool.submit(contextvars.copy_context().run, fee) for _ in range(4)]:
                future.result()
        pay("ann")

    assert sorted(crash_and_recover(with_four_fees)) == ["ann 4", "fee 0", "fee 1", "fee 2", "fee 3"]


def test_an_interrupted_step_that_its_decorator_then_leaves_out_is_in_doubt():
    def unless_called(function):
        return functools.wraps(function)(lambda self: CALLS or function(self))

    @saga(resume_within="1h")
    class Order:
        @unless_called
        @step
        def pay(self):
            CALLS.append("pay")
            crash()

    with pytest.raises(Crashed):
        Order().run("a")
    recover()
    assert (ops.get("a").status, ops.get("a").in_doubt) == ("completed", ["pay"])
