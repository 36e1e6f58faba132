"""An undo never acts on a value that another transaction has put on the same instance."""

import copy
import threading
from collections import UserDict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from unittest.mock import Mock

import pytest

from sagadsl import (
    CompensationExhausted,
    Saga,
    Status,
    UsageError,
    current,
    ops,
    recover,
    resource,
    saga,
    step,
)
from tests.support.trips import PATIENCE, Boom, Crashed, Gate, crash

REFUNDS = []


@pytest.fixture(autouse=True)
def no_refunds_yet():
    REFUNDS.clear()


@pytest.fixture(params=[True, False], ids=["durable", "without a store"])
def durable(request):
    return request.param


@saga
class Checkout(Saga):
    charge_id = None

    @step
    def greet(self): ...

    @step
    def charge(self):
        self.charge_id = f"charge of {current().id}"

    @charge.compensate(tolerant=True)
    def refund(self):
        REFUNDS.append(self.charge_id)


def in_a_thread(function):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function).result(PATIENCE)


def test_an_instance_that_has_changed_is_refused_by_a_second_transaction(durable):
    checkout = Checkout()

    def second():
        with pytest.raises(UsageError, match="Make an instance for each"):
            checkout.run("second", durable=durable)

    with suppress(Boom), checkout.transaction(id="first", durable=durable):
        checkout.charge()
        in_a_thread(second)
        raise Boom
    assert REFUNDS == ["charge of first"]


@dataclass
class Basket:
    charges: dict


@pytest.mark.parametrize(
    ("value", "change"),
    [
        ([], lambda value: value.append("first")),
        (set(), lambda value: value.add("first")),
        ({"charge": None}, lambda value: value.update(charge="first")),
        ([["first"], []], lambda value: value[1].append(value[0].pop())),
        (UserDict(), lambda value: value.update(charge="first")),
        (bytearray(), lambda value: value.extend(b"first")),
        (list(range(5000)), lambda value: value.append("first")),
        ({"prices": list(range(5000)), "ids": [[]]}, lambda value: value["ids"][0].append("first")),
        ([*map(timedelta, range(200)), []], lambda value: value[-1].append("first")),
        (Basket({"card": []}), lambda value: value.charges["card"].append("first")),
    ],
)
def test_a_change_in_place_counts_too(durable, value, change):
    if durable and isinstance(value, UserDict):
        value = value.data  # A store would refuse the wrapper.
    checkout = Checkout()
    checkout.charges = copy.deepcopy(value)
    with checkout.transaction(durable=durable):
        checkout.greet()
        change(checkout.charges)
        with pytest.raises(UsageError, match="Make an instance for each"):
            checkout.run(independent=True, durable=durable)


def test_without_a_store_no_code_of_an_attribute_runs_and_an_equal_number_is_no_change():
    class Lazy:
        @property
        def __class__(self):
            pytest.fail("It was woken.")

    checkout = Checkout()
    checkout.user, checkout.client, checkout.rates = Lazy(), Mock(spec=dict), {"eur": 1.5}
    with checkout.transaction(durable=False):
        checkout.greet()
        checkout.rates["eur"] = float("1.5")
        with checkout.transaction(independent=True, durable=False) as second:
            checkout.greet()
    assert second.status is Status.COMPLETED


@saga(max_compensation_attempts=1)
class Till(Saga):
    def __init__(self, second):
        self.charges, self.second = {}, second

    @step
    def charge(self, who):
        if who == "first":
            raise TimeoutError
        self.charges["latest"] = object() if who == "unstorable" else who

    @charge.compensate(tolerant=True)
    def refund(self, who):
        in_a_thread(self.serve_another)
        REFUNDS.append(self.charges["latest"])

    def serve_another(self):
        with self.transaction(durable=False):
            self.charge(self.second)


@pytest.mark.parametrize("second", ["second", "unstorable"])
def test_an_undo_during_which_another_transaction_changes_the_instance_is_left_to_a_person(durable, second):
    with pytest.raises(CompensationExhausted) as raised, (till := Till(second)).transaction(durable=durable):
        till.charge("first")
    assert "may belong to another" in str(raised.value.__cause__)


@saga(max_compensation_attempts=1)
class Desk(Saga):
    state = "open"

    @step
    def book(self, state=None):
        if state:
            self.state = state

    @book.compensate
    def cancel(self):
        self.state = "cancelled"


@pytest.mark.parametrize("own_change", [None, "booked"])
def test_an_instance_is_not_shared_once_an_inner_transaction_has_left_it_unchanged(durable, own_change):
    with pytest.raises(KeyError), (desk := Desk()).transaction(durable=durable):
        desk.book()
        with desk.transaction(independent=True, durable=durable):
            desk.book()
        desk.book(own_change)
        raise KeyError
    assert desk.state == "cancelled"


def test_one_that_a_stranger_has_used_stays_shared(durable):
    def visit(state):
        with suppress(UsageError), desk.transaction(durable=durable):
            if state:
                desk.state = state
            desk.book()

    with pytest.raises(CompensationExhausted), (desk := Desk()).transaction(durable=durable):
        desk.book()
        in_a_thread(lambda: visit(None))
        desk.book()
        in_a_thread(lambda: visit("the stranger's"))
        raise KeyError
    assert desk.state == "the stranger's"


@saga(max_compensation_attempts=1)
class Counter(Saga):
    def __init__(self, set_customer, durable):
        self.order = {}
        Counter.set_customer, Counter.durable = set_customer, durable

    @step
    def charge(self): ...

    @charge.compensate
    def refund(self):
        REFUNDS.append(self.order["customer"])

    @step(effect=False)
    def wait_while_another_comes(self):
        with pytest.raises(UsageError, match="Make an instance for each"):
            in_a_thread(lambda: self.serve("second"))

    def serve(self, customer):
        self.set_customer(customer)
        with self.transaction(id=customer, durable=self.durable):
            self.charge()
            self.wait_while_another_comes()
            raise Boom


def replace_order(counter, customer):
    counter.order = {"customer": customer}


def change_order(counter, customer):
    counter.order["customer"] = customer


@pytest.mark.parametrize(
    ("set_customer", "is_durable"), [(replace_order, True), (replace_order, False), (change_order, True)]
)
def test_a_change_by_a_stranger_counts_although_the_stranger_is_refused(set_customer, is_durable):
    with pytest.raises(CompensationExhausted) as raised:
        Counter(set_customer, is_durable).serve("first")

    assert "may belong to another" in str(raised.value.__cause__)
    assert REFUNDS == []
    assert [record.id for record in ops.find(attention=True)] == ["first"] * is_durable


def test_an_inner_transaction_that_is_refused_does_not_hold_up_the_undo():
    with pytest.raises(UsageError), (checkout := Checkout()).transaction():
        checkout.charge()
        checkout.charge_id = "its own"
        checkout.run(independent=True)
    assert REFUNDS == ["its own"]


def test_a_change_by_one_that_has_left_still_counts(durable):
    with pytest.raises(CompensationExhausted), (desk := Desk()).transaction(durable=durable):
        desk.book()
        with desk.transaction(independent=True, durable=durable):
            desk.book("the other's")
        raise KeyError
    assert desk.state == "the other's"


def test_a_resource_may_change_under_many_transactions(durable):
    checkout = Checkout()
    checkout.cache = resource(f"cache {durable}", {})
    with checkout.transaction(durable=durable):
        checkout.greet()
        checkout.cache["rate"] = 1
        assert checkout.run(independent=True, durable=durable).status is Status.COMPLETED


def both_charge(checkout, durable, then):
    """Both transactions have the instance before either changes it."""
    joined = Gate()

    def second():
        with checkout.transaction(id="second", durable=durable):
            checkout.greet()
            joined.block()
            checkout.charge()

    with ThreadPoolExecutor(1) as thread, checkout.transaction(id="first", durable=durable):
        checkout.greet()
        running = thread.submit(second)
        assert joined.reached.wait(PATIENCE)
        checkout.charge()
        joined.open()
        running.result(PATIENCE)
        then()


def test_an_instance_that_changes_under_two_transactions_is_listed_and_not_undone(durable):
    def fail():
        raise Boom

    with pytest.raises(CompensationExhausted) as raised:
        both_charge(Checkout(), durable, fail)
    assert "may belong to another" in str(raised.value.__cause__) and REFUNDS == []


def test_recovery_does_not_trust_such_an_instance_either():
    with pytest.raises(Crashed):
        both_charge(Checkout(), True, crash)
    assert (recover().failed, REFUNDS) == (["first"], [])
    assert ops.get("second").status is Status.COMPLETED


def test_an_instance_that_does_not_change_serves_many(durable):
    line = threading.Barrier(8, timeout=PATIENCE)

    @saga
    class Service(Saga):
        def __init__(self):
            self.region, self.tariffs = "eu", {"basic": 1}

        @step
        def charge(self):
            line.wait()
            return current().id

        @charge.compensate
        def refund(self, charge):
            REFUNDS.append((self.region, charge))

    def order(id):
        with service.transaction(id=id, durable=durable) as tx:
            service.charge()
            tx.abort()

    service = Service()
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(order, "abcdefgh"))
    assert sorted(REFUNDS) == [("eu", id) for id in "abcdefgh"]


def test_an_instance_is_free_again_once_its_transaction_has_ended(durable):
    checkout = Checkout()
    for id in ("first", "second"):
        with checkout.transaction(id=id, durable=durable) as tx:
            checkout.charge()
            tx.abort()
    assert REFUNDS == ["charge of first", "charge of second"]


def test_a_resumed_instance_is_in_use_like_any_other():
    with (desk := Desk()).transaction("first") as tx:
        desk.book("booked")
        tx.pause("1h")
    with (
        pytest.raises(CompensationExhausted),
        saga.resume("first") as tx,
    ):
        with tx.saga.transaction(independent=True):
            tx.saga.book("the other's")
        raise KeyError
    assert tx.saga.state == "the other's"


def test_a_strangers_passing_change_is_not_looked_at_around_another_step():
    @saga
    @dataclass
    class Gateway:
        in_flight: int = 0

        @step
        def charge(self, customer):
            self.in_flight += 1
            if customer == "stranger":
                has_begun.set()
                assert may_end.wait(30)
            self.in_flight -= 1

        @charge.compensate
        def refund(self, customer):
            refunds.append(customer)

    @step(effect=False)
    def look(): ...

    def serve_a_stranger():
        with saga.transaction():
            gateway.charge("stranger")

    gateway, refunds, has_begun, may_end = Gateway(), [], threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool, saga.transaction() as tx:
        gateway.charge("ours")
        stranger = pool.submit(serve_a_stranger)
        assert has_begun.wait(30)
        look()
        may_end.set()
        stranger.result()
        tx.abort()
    assert (tx.status, refunds) == ("compensated", ["ours"])


def test_a_refused_strangers_input_does_not_become_ours_by_being_saved_around_another_step():
    @saga(max_compensation_attempts=1)
    @dataclass
    class Till:
        coupon: str | None = None

        @step
        def charge(self): ...

        @charge.compensate
        def refund(self):
            refunds.append(self.coupon)

    @step(effect=False)
    def look(): ...

    def serve_a_stranger():
        with pytest.raises(UsageError), saga.transaction():
            till.charge()

    till, refunds = Till(), []
    with pytest.raises(CompensationExhausted), ThreadPoolExecutor(1) as pool, saga.transaction() as tx:
        till.charge()
        till.coupon = "the stranger's"
        look()
        pool.submit(serve_a_stranger).result()
        tx.abort()
    assert refunds == []
