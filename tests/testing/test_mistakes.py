"""Planted mistakes: `verify` names the step, the rule and the case, and blames nothing else."""

import re
import threading
import uuid
from contextlib import suppress
from functools import cached_property

import pytest

from sagadsl import Saga, current, saga, step
from sagadsl.testing import verify
from tests.testing.shop import Bank, Order, Shop, as_block, as_script, observe

RECEIPTS = {}
last_key = None
LOCAL = threading.local()


class DoubleRefund(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self, receipt):
        self.shop.bank.refund(current().step_key, key=None)


class RandomRefundKey(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self, receipt):
        self.shop.bank.refund(current().step_key, str(uuid.uuid4()))


class RefundsWhatWasNeverCharged(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self, receipt):
        self.shop.bank.credit(self.price - 10, current().key)


class RefundsTheRequestedAmount(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self, receipt):
        if current().step_key in self.shop.bank.charges:
            self.shop.bank.credit(self.price, current().key)


class KeepsReceiptsInAModuleDict(Order):
    def charge(self):
        RECEIPTS[current().id] = super().charge()

    @Order.charge.compensate(tolerant=True)
    def refund(self):
        if receipt := RECEIPTS.get(current().id):
            self.shop.bank.credit(receipt["amount"], current().key)


class KeepsTheKeyInAGlobal(Order):
    def charge(self):
        global last_key
        last_key = current().key
        super().charge()

    @Order.charge.compensate(tolerant=True)
    def refund(self):
        self.shop.bank.refund(last_key, current().key)


class KeepsTheKeyInAGlobalObject(Order):
    reserve = ship = None

    def charge(self):
        LOCAL.key = current().key
        super().charge()

    @Order.charge.compensate(tolerant=True)
    def refund(self):
        self.shop.bank.refund(getattr(LOCAL, "key", None), current().key)


def remembering_in_a_closure():
    keys = []

    class KeepsTheKeyInAClosure(Order):
        def charge(self):
            keys.append(super().charge()["id"])

        @Order.charge.compensate(tolerant=True)
        def refund(self):
            self.shop.bank.refund(keys[-1] if keys else None, current().key)

    return KeepsTheKeyInAClosure


class KeepsTheKeyInTheClass(Order):
    key = None

    def charge(self):
        type(self).key = super().charge()["id"]

    @Order.charge.compensate(tolerant=True)
    def refund(self):
        self.shop.bank.refund(self.key, current().key)


class KeepsTheKeyInACachedProperty(Order):
    @cached_property
    def session(self):
        return {}

    def charge(self):
        self.session["key"] = super().charge()["id"]

    @Order.charge.compensate(tolerant=True)
    def refund(self):
        self.shop.bank.refund(self.session.get("key"), current().key)


class NotesTheKeyOnlyAfterTheEffect(Order):
    key = None

    def charge(self):
        self.key = super().charge()["id"]

    @Order.charge.compensate(tolerant=True)
    def refund(self):
        self.shop.bank.refund(self.key, current().key)


class LooksUpItsOwnKey(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self):
        self.shop.bank.refund(current().key, f"refund {current().key}")


class SendsTheStepsKey(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self):
        if self.shop.bank.charges:
            self.shop.bank.credit(90, current().step_key)


class ForgetsACompensation(Order):
    ship = None

    @step
    def wrap(self):
        self.shop.parcels.add("gift")


class IsNotMarkedTolerant(Order):
    @Order.charge.compensate
    def refund(self, receipt):
        self.shop.bank.credit(receipt["amount"], current().key)


class NeedsTheResult(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self, receipt):
        if receipt is not None:
            self.shop.bank.credit(receipt["amount"], current().key)


class CrashesWithoutAResult(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self, receipt):
        self.shop.bank.credit(receipt["amount"], current().key)


@saga(max_compensation_attempts=None)
class NeverSucceeds(Order):
    @Order.charge.compensate(tolerant=True)
    def refund(self, receipt):
        if self.shop.bank.charges:
            self.shop.bank.reimburse()


class HasOneAttempt(Order):
    @Order.charge.compensate(tolerant=True, max_attempts=1)
    def refund(self):
        self.shop.bank.refund(current().step_key, current().key)


class RetriesWithoutAKey(Order):
    @step(max_attempts=3, retry_on=TimeoutError)
    def charge(self):
        self.shop.bank.charge(self.price, f"{current().key} {current().attempt}")

    @charge.compensate(tolerant=True)
    def refund(self):
        for key in self.shop.bank.charges:
            self.shop.bank.refund(key, f"refund {key}")


@saga(resume_within=60)
class ResumesWithoutAKey(RetriesWithoutAKey):
    @step
    def charge(self):
        super().charge()


class RejectsEveryNetworkError(Order):
    @step(rejects=OSError)
    def charge(self):
        return super().charge()


class RejectsATimeout(Order):
    @step(rejects=TimeoutError)
    def charge(self):
        return super().charge()


class ConfirmsTwice(Order):
    @Order.charge.confirm
    def reward(self):
        self.shop.bank.credit(1)


def causes(cls, how=as_script, **options):
    with pytest.raises(AssertionError) as caught:
        verify(Shop, how(cls), observe, **options)
    return str(caught.value).split("\n\n")[1:]


MISTAKES = [
    (DoubleRefund, "charge: not idempotent", "balance is 1090, expected 1000"),
    (RandomRefundKey, "charge: not idempotent", "Send current().key"),
    (RefundsWhatWasNeverCharged, "charge: not tolerant of a step that never happened", "balance is 1090"),
    (RefundsTheRequestedAmount, "charge: does not undo what the step did", "balance is 1010"),
    (KeepsReceiptsInAModuleDict, "charge: relies on memory", "variable RECEIPTS"),
    (KeepsTheKeyInAGlobal, "charge: relies on memory", "variable last_key"),
    (KeepsTheKeyInAGlobalObject, "charge: relies on memory", "variable LOCAL"),
    (remembering_in_a_closure(), "charge: relies on memory", "variable keys"),
    (KeepsTheKeyInTheClass, "charge: relies on memory", "variable key"),
    (KeepsTheKeyInACachedProperty, "charge: relies on memory", "the process dies"),
    (NotesTheKeyOnlyAfterTheEffect, "charge: relies on memory", "dies after"),
    (LooksUpItsOwnKey, "charge: wrong key", "The step's key is current().step_key"),
    (SendsTheStepsKey, "charge: wrong key", "passes for a repeat"),
    (ForgetsACompensation, "wrap: missing compensation", "parcels is 1, expected 0"),
    (IsNotMarkedTolerant, "charge: not tolerant, so the effect is left in doubt", "tolerant=True"),
    (NeedsTheResult, "charge: not tolerant of a missing result", "takes effect and then fails"),
    (CrashesWithoutAResult, "charge: not tolerant", "TypeError: 'NoneType'"),
    (NeverSucceeds, "charge: gives up", "no attribute 'reimburse'"),
    (HasOneAttempt, "charge: gives up", "max_attempts"),
    (RetriesWithoutAKey, "charge: not idempotent", "runs twice with one key"),
    (ResumesWithoutAKey, "charge: not idempotent", "balance is 820, expected 910"),
    (RejectsEveryNetworkError, "charge: takes a failure for a rejection", "balance is 910"),
    (RejectsATimeout, "charge: takes a failure for a rejection", "balance is 910"),
    (ConfirmsTwice, "charge: not idempotent", "the confirm of"),
]
ALSO_IN_A_BLOCK = (RefundsTheRequestedAmount, KeepsTheKeyInACachedProperty, ForgetsACompensation)


@pytest.mark.parametrize(
    ("how", "cls", "diagnosis", "detail"),
    [
        pytest.param(as_script, *row, id=row[0].__name__, marks=pytest.mark.slow if n % 4 else [])
        for n, row in enumerate(MISTAKES)
    ]
    + [
        pytest.param(as_block, *row, id=f"{row[0].__name__}-block")
        for row in MISTAKES
        if row[0] in ALSO_IN_A_BLOCK
    ],
)
def test_a_mistake_gets_one_diagnosis_and_a_way_to_rerun_it(how, cls, diagnosis, detail):
    [cause] = causes(cls, how)
    assert cause.startswith(f"{cls.__name__}.{diagnosis}")
    assert detail in cause
    [case] = re.findall(r"only='(.*)'", cause)
    assert causes(cls, how, only=case) == [cause]


def test_a_step_that_is_taken_twice_and_keeps_its_key_on_self():
    class Twice(Order):
        def charge(self, price):
            self.key = current().key
            self.shop.bank.charge(price, self.key)

        def refund(self):
            self.shop.bank.refund(self.key, current().key)

    def run(shop):
        order = Twice(shop)
        with order.transaction():
            order.charge(100)
            order.charge(50)

    with pytest.raises(
        AssertionError, match="charge: reads an attribute that has been overwritten"
    ) as caught:
        verify(Shop, run, observe, only="Twice.charge#2 then-fails")
    assert "When refund runs, self.key no longer has" in str(caught.value)


def test_a_fallback_that_switches_the_provider_before_the_undo():
    @saga
    class Pay(Saga):
        def __init__(self, banks):
            self.banks, self.provider = banks, "first"

        @step
        def charge(self):
            self.banks[self.provider].charge(100, current().key)

        @charge.compensate(tolerant=True)
        def refund(self):
            self.banks[self.provider].refund(current().step_key, current().key)

    def run(banks):
        pay = Pay(banks)
        with pay.transaction():
            try:
                pay.charge()
            except OSError:
                pay.provider = "second"
                pay.charge()

    with pytest.raises(AssertionError) as caught:
        verify(
            lambda: {"first": Bank(), "second": Bank()},
            run,
            lambda banks: sum(bank.balance for bank in banks.values()),
        )
    [cause] = str(caught.value).split("\n\n")[1:]
    assert cause.startswith("Pay.charge: reads an attribute that has been overwritten")
    assert "When refund runs, self.provider no longer has" in cause


def test_a_failure_that_is_caught_past_the_pivot_is_not_laid_to_its_compensation():
    class Committed(Order):
        @step(pivot=True)
        def commit(self): ...

    def run(shop):
        order = Committed(shop)
        with order.transaction():
            order.commit()
            with suppress(Exception):
                order.ship()

    with pytest.raises(AssertionError, match="ship: goes on past the pivot as if it had not happened"):
        verify(Shop, run, observe)


def test_two_mistakes_are_listed_apart():
    class Both(DoubleRefund):
        @Order.reserve.compensate(tolerant=True)
        def release(self):
            self.shop.holds.pop(current().key, None)

    heads = [cause.splitlines()[0] for cause in causes(Both)]
    assert heads == ["Both.reserve: wrong key", "Both.charge: not idempotent"]


def test_a_late_call_needs_a_barrier():
    class Guarded(Order):
        ship = None

        def reserve(self):
            self.shop.holds.setdefault(current().key, 2)

        def release(self):
            self.shop.holds[current().step_key] = 0

    [cause] = causes(Guarded, late=True)
    assert cause.startswith("Guarded.charge: no barrier against a late call")


def test_work_after_the_transaction_is_lost_when_recovery_completes_it():
    class Confirmed(Order):
        reserve = ship = None

        @Order.charge.confirm
        def capture(self):
            pass

    def how(cls):
        return lambda shop: shop.parcels.add(cls(shop).run().status)

    [cause] = causes(Confirmed, how)
    assert "Move later work into a step or a confirm" in cause


def test_an_effect_outside_the_steps_is_not_blamed_on_a_compensation():
    def how(cls):
        def run(shop):
            shop.bank.balance -= 1
            cls(shop).run()

        return run

    [cause] = causes(Order, how)
    assert "effect outside a step" in cause
