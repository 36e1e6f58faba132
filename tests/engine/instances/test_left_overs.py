"""A tolerant compensation never acts on what an earlier call of its step has left on the same instance."""

import gc
import weakref
from contextlib import suppress
from dataclasses import dataclass

import pytest

from sagadsl import Saga, current, ops, recover, saga, step
from tests.support.trips import Crashed, crash

REFUNDS = []


@pytest.fixture(autouse=True)
def no_refunds_yet():
    REFUNDS.clear()


def nothing():
    pass


def time_out():
    raise TimeoutError


class Provider:
    """What the provider does before and after it has answered."""

    before = after = staticmethod(nothing)


@pytest.fixture
def provider(monkeypatch):
    return lambda moment, function: monkeypatch.setattr(Provider, moment, staticmethod(function))


@saga
@dataclass
class Checkout(Saga):
    charge_id: str | None = None
    status: str = "new"
    charges: int = 0
    token: str | None = None
    sku: str | None = None

    @step
    def charge(self, order):
        Provider.before()
        self.charge_id = f"charge of {order}"
        Provider.after()

    @charge.compensate(tolerant=True)
    def refund(self):
        if self.charge_id:
            REFUNDS.append(self.charge_id)

    @step
    def reserve(self, sku):
        self.sku = sku
        self.token = self.token or f"token {current().id}"
        self.charges += 1
        Provider.after()

    @reserve.compensate(tolerant=True)
    def release(self):
        REFUNDS.append((self.sku, self.token, self.charges))

    @step
    def pay(self):
        Provider.before()
        self.status = "paid"

    @pay.compensate(tolerant=True)
    def unpay(self):
        REFUNDS.append(self.status)


def used_once(durable=True):
    checkout = Checkout()
    with checkout.transaction(id="A", durable=durable):
        checkout.charge("A")
    return checkout


@pytest.mark.parametrize("durable", [True, False])
def test_a_timeout_on_a_used_instance_does_not_refund_the_last_order(provider, durable, caplog):
    checkout = used_once(durable)
    provider("before", time_out)
    with suppress(TimeoutError), checkout.transaction(durable=durable) as tx:
        checkout.charge("B")
    assert (REFUNDS, tx.in_doubt) == ([], ["charge"])
    assert "make an instance for each call" in caplog.text


def test_nor_does_a_crash(provider):
    checkout = used_once()
    provider("after", crash)
    with suppress(Crashed), checkout.transaction(id="B"):
        checkout.charge("B")
    recover()
    record = ops.get("B")
    assert (REFUNDS, record.in_doubt) == ([], ["charge"])
    assert "an earlier call left" in record.steps[0].why


def test_a_second_call_in_one_transaction_does_not_refund_the_first_twice(provider):
    checkout = Checkout()
    with suppress(TimeoutError), checkout.transaction() as tx:
        checkout.charge("A")
        provider("before", time_out)
        checkout.charge("B")
    assert (REFUNDS, tx.in_doubt) == (["charge of A"], ["charge"])


def test_a_call_that_has_set_its_own_value_is_undone(provider):
    checkout = used_once()
    provider("after", time_out)
    with suppress(TimeoutError), checkout.transaction(id="B"):
        checkout.charge("B")
    assert (REFUNDS, ops.get("B").in_doubt) == (["charge of B"], [])


def test_so_is_one_on_an_instance_that_was_reset(provider):
    checkout = used_once()
    checkout.charge_id = None
    provider("before", time_out)
    with suppress(TimeoutError), checkout.transaction() as tx:
        checkout.charge("B")
    assert (REFUNDS, tx.in_doubt) == ([], [])


def test_a_counter_a_cached_token_and_the_calls_own_argument_are_no_left_overs(provider):
    checkout = Checkout()
    provider("after", time_out)
    with checkout.transaction(id="A") as tx:
        for _ in range(2):
            with suppress(TimeoutError):
                checkout.reserve("book")
    assert (REFUNDS, tx.in_doubt) == ([("book", "token A", 1), ("book", "token A", 2)], [])


def test_nor_is_a_flag_that_the_step_sets_again(provider):
    checkout = Checkout()
    with suppress(TimeoutError), checkout.transaction() as tx:
        checkout.pay()
        provider("before", time_out)
        checkout.pay()
    assert (REFUNDS, tx.in_doubt) == (["paid", "paid"], [])


def test_a_compensation_that_asks_for_the_key_is_trusted(provider):
    class ByKey(Checkout):
        def refund(self):
            REFUNDS.append(self.charge_id if current().outcome_known else len(current().step_key))

    checkout = ByKey()
    with suppress(TimeoutError), checkout.transaction() as tx:
        checkout.charge("A")
        provider("before", time_out)
        checkout.charge("B")
    assert (REFUNDS, tx.in_doubt) == ([36, "charge of A"], [])


def test_a_value_that_no_step_has_set_is_no_left_over(provider):
    checkout = Checkout(charge_id="given")
    provider("before", time_out)
    with checkout.transaction() as tx:
        for _ in range(2):
            with suppress(TimeoutError):
                checkout.charge("A")
    assert (REFUNDS, tx.in_doubt) == (["given", "given"], [])


def test_a_used_instance_is_not_kept_alive():
    used = weakref.ref(used_once())
    gc.collect()
    assert used() is None
