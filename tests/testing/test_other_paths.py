"""`verify` follows a saga that catches a failure and goes on another way."""

import re
import uuid
from contextlib import suppress

import pytest

from sagadsl import Rejected, current, flow, step
from sagadsl.testing import verify
from tests.testing.shop import Order, Shop, observe


class Fallbacks(Order):
    @step
    def bill(self):
        return self.shop.bank.charge(50, current().key)

    @bill.compensate(tolerant=True)
    def void(self, receipt):
        self.shop.bank.refund(current().step_key, current().key)

    @step
    def lend(self):
        self.shop.holds[current().key] = 1

    @lend.compensate(tolerant=True)
    def take_back(self):
        self.shop.holds.pop(current().step_key, None)

    @flow
    def main(self):
        self.pay()

    def pay(self):
        for way in (self.charge, self.bill):
            with suppress(Rejected):
                return way()
        return self.lend()


class VoidsTooMuch(Fallbacks):
    def void(self, receipt):
        if receipt is None:
            return super().void(receipt)
        self.shop.bank.credit(50, current().key)


class VoidsTwice(Fallbacks):
    def void(self, receipt):
        self.shop.bank.refund(current().step_key, key=None)


class KeepsTheLoan(Fallbacks):
    def take_back(self):
        pass


def in_a_block(cls):
    def run(shop):
        with (order := cls(shop)).transaction():
            order.pay()

    return run


def in_a_flow(cls):
    return lambda shop: cls(shop).run()


both_ways = pytest.mark.parametrize("how", [in_a_block, pytest.param(in_a_flow, marks=pytest.mark.slow)])


@both_ways
def test_each_fallback_gets_the_faults(how):
    tried = {case.name for case in verify(Shop, how(Fallbacks), observe)}
    assert "Fallbacks.charge rejected, Fallbacks.bill dies-after" in tried
    assert "Fallbacks.charge rejected, Fallbacks.bill rejected, Fallbacks.lend fails-after" in tried


@both_ways
@pytest.mark.parametrize(
    ("cls", "diagnosis"),
    [
        (VoidsTooMuch, "bill: does not undo what the step did"),
        pytest.param(VoidsTwice, "bill: not idempotent", marks=pytest.mark.slow),
        pytest.param(KeepsTheLoan, "lend: does not undo what the step did", marks=pytest.mark.slow),
    ],
)
def test_a_mistake_in_a_fallback_is_diagnosed_and_can_be_rerun(how, cls, diagnosis):
    def causes(**options):
        with pytest.raises(AssertionError) as caught:
            verify(Shop, how(cls), observe, **options)
        return str(caught.value).split("\n\n")[1:]

    [cause] = causes()
    assert cause.startswith(f"{cls.__name__}.{diagnosis}")
    assert causes(only=re.findall(r"only='(.*)'", cause)[0]) == [cause]


def test_a_case_on_a_path_that_shares_a_step_with_another_can_be_rerun():
    def run(shop):
        with (order := Fallbacks(shop)).transaction():
            try:
                order.reserve()
            except Rejected:
                order.lend()
            try:
                order.charge()
            except Rejected:
                order.bill()
                order.lend()

    name = "Fallbacks.charge rejected, Fallbacks.bill then-fails"
    assert [case.outcome for case in verify(Shop, run, observe, only=name)] == ["compensated"]


class Quoted(Order):
    @step(effect=False)
    def quote(self):
        return 80

    @step
    def pay(self, amount):
        self.shop.bank.charge(amount, current().key)

    @pay.compensate(tolerant=True)
    def pay_back(self):
        self.shop.bank.refund(current().step_key, current().key)

    @step
    def note(self, reference):
        pass


@pytest.mark.parametrize("durable", [True, False])
def test_the_same_steps_with_other_arguments_are_another_path(durable):
    def run(shop):
        with (order := Quoted(shop)).transaction(durable=durable):
            amount = 100
            with suppress(Rejected, ConnectionError):
                amount = order.quote()
            order.pay(amount)

    tried = {case.name: case.outcome for case in verify(Shop, run, observe)}
    assert (tried["Quoted.quote rejected"], tried["Quoted.quote fails-after"]) == (
        "took another path",
        "completed",
    )


def test_other_arguments_are_another_path_in_a_fallback_too():
    def run(shop):
        with (order := Quoted(shop)).transaction():
            try:
                order.charge()
            except Rejected:
                amount = 100
                with suppress(Rejected):
                    amount = order.quote()
                order.pay(amount)

    report = verify(Shop, run, observe, only="Quoted.charge rejected, Quoted.quote rejected")
    assert [case.outcome for case in report] == ["took another path"]


def test_a_forgotten_effect_is_not_excused_by_the_argument_that_it_changes():
    class Forgetful(Quoted):
        @step(rejects=ConnectionError)
        def charge(self):
            return super().charge()

    def run(shop):
        with (order := Forgetful(shop)).transaction():
            with suppress(Rejected, ConnectionError):
                order.charge()
            order.note(shop.bank.balance)

    with pytest.raises(AssertionError, match=r"Forgetful\.charge: takes a failure for a rejection"):
        verify(Shop, run, observe, only="Forgetful.charge fails-after")


def test_an_argument_that_is_new_in_every_run_excuses_no_difference():
    class Leaky(Quoted):
        def quote(self):
            self.shop.bank.balance -= 1

    def run(shop):
        with (order := Leaky(shop)).transaction():
            with suppress(Rejected):
                order.quote()
            order.note(str(uuid.uuid4()))

    with pytest.raises(AssertionError, match="balance is 1000, expected 999"):
        verify(Shop, run, observe, only="Leaky.quote rejected")


class RefundsTooMuch(Fallbacks):
    def refund(self, receipt):
        self.shop.bank.credit(100 if receipt else 0, current().key)


def always_fails_its_savepoint(order):
    with suppress(Rejected), order.transaction():
        order.charge()
        order.ship()
        raise Rejected
    order.lend()


def falls_back_only_for_shipping(order):
    receipt = None
    try:
        with order.transaction():
            receipt = order.charge()
            order.ship()
    except Rejected:
        if receipt:
            order.bill()
    order.lend()


def charges_before_its_savepoint(order):
    order.charge()
    with suppress(Rejected), order.transaction():
        order.ship()
    order.lend()


@pytest.mark.parametrize(
    "body", [always_fails_its_savepoint, falls_back_only_for_shipping, charges_before_its_savepoint]
)
@both_ways
def test_a_wrong_refund_is_laid_to_its_own_step_when_a_savepoints_failure_is_caught(how, body, monkeypatch):
    monkeypatch.setattr(RefundsTooMuch, "pay", body)

    def causes(**options):
        with pytest.raises(AssertionError) as caught:
            verify(Shop, how(RefundsTooMuch), observe, **options)
        return str(caught.value).split("\n\n")[1:]

    [cause] = causes()
    assert cause.startswith("RefundsTooMuch.charge: does not undo what the step did")
    assert causes(only=re.findall(r"only='(.*)'", cause)[0]) == [cause]


class Seats(Order):
    """A seat is optional, and the airline allows one. It has no barrier."""

    @step
    def take(self, kind):
        if self.shop.holds:
            raise Rejected
        self.shop.holds[kind] = 1

    @take.compensate(tolerant=True)
    def free(self, kind):
        self.shop.holds.pop(kind, None)

    def take_any(self, kinds, catching):
        with self.transaction():
            for kind in kinds:
                with suppress(catching):
                    return self.take(kind)


def test_a_late_call_that_blocks_the_fallback_is_not_taken_for_another_path():
    with pytest.raises(AssertionError, match=r"Seats\.take: no barrier"):
        verify(Shop, lambda shop: Seats(shop).take_any(["window", "aisle"], Exception), observe, late=True)


@pytest.mark.parametrize("catching", [Rejected, ConnectionError, TimeoutError])
def test_a_fallback_that_calls_the_same_step_gets_the_faults(catching):
    class KeepsTheAisle(Seats):
        def free(self, kind):
            self.shop.holds.pop("window", None)

    with pytest.raises(AssertionError, match=r"KeepsTheAisle\.take.*: does not undo"):
        verify(Shop, lambda shop: KeepsTheAisle(shop).take_any(["window", "aisle"], catching), observe)


def test_a_loop_that_tries_until_it_works_is_followed_only_so_far():
    def run(shop):
        with (order := Fallbacks(shop)).transaction():
            while True:
                with suppress(Rejected):
                    return order.lend()

    assert max(case.name.count("rejected") for case in verify(Shop, run, observe)) == 3


@pytest.mark.parametrize("only", [None, "Quoted.charge fails-after", "Quoted.charge times-out"])
def test_each_kind_of_error_may_lead_to_other_arguments(only):
    amounts = set()

    def run(shop):
        with (order := Quoted(shop)).transaction():
            try:
                order.charge()
            except (Rejected, OSError) as error:
                amount = 1 if isinstance(error, Rejected) else 2 if isinstance(error, TimeoutError) else 3
                amounts.add(amount)
                order.pay(amount)

    verify(Shop, run, observe, only=only)
    assert amounts >= {1, 3} and (2 in amounts or only == "Quoted.charge fails-after")
