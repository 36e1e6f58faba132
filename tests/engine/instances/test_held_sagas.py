"""A saga that another holds is one object on both sides of a pause."""

from collections import OrderedDict
from dataclasses import dataclass, field, fields, make_dataclass
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import pytest

from sagadsl import register_type, resource, saga, step


@saga
@dataclass
class Payment:
    left: int = 100

    @step
    def charge(self): ...

    @charge.compensate
    def refund(self):
        self.left = 0

    @step
    def discount(self):
        self.left -= 30


@saga
class Purchase:
    def __init__(self):
        self.card, self.voucher, self.parts = Payment(), Payment(), {"first": Payment(), "last": Payment()}

    @property
    def payments(self):
        return [self.card, self.voucher, *self.parts.values()]


@pytest.mark.parametrize("which", [1, 3])
def test_a_saga_that_another_holds_is_still_one_object_after_a_pause(store, which):
    with (purchase := Purchase()).transaction("a") as tx:
        purchase.payments[which].charge()
        tx.pause("1h")
    with saga.resume("a") as tx:
        tx.saga.payments[which].discount()
        tx.abort()
    assert [payment.left for payment in tx.saga.payments] == [0 if n == which else 100 for n in range(4)]


def test_one_that_it_no_longer_holds_is_not_taken_for_its_successor():
    with (purchase := Purchase()).transaction("a") as tx:
        purchase.card.charge()
        tx.pause("1h")
    with saga.resume("a") as tx:
        tx.saga.card = Payment()
        tx.pause("1h")
    with saga.resume("a") as tx:
        tx.abort()
    assert tx.saga.card.left == 100


def test_nor_is_a_resource_whose_attributes_another_transaction_may_have_set():
    @saga
    class Order:
        def __init__(self):
            self.payment = shared

    shared = resource("a payment that orders share", Payment())
    with (order := Order()).transaction("a") as tx:
        order.payment.charge()
        tx.pause("1h")
    with saga.resume("a") as tx:
        tx.abort()
    assert shared.left == 100


@saga
@dataclass(frozen=True, slots=True)
class Wrapper:
    inner: Any

    @step
    def note(self): ...


class Pair(NamedTuple):
    label: str
    inner: Any


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda card: [card, card], lambda held: held[0]),
        (lambda card: ({2: 0, 1: (card,)},), lambda held: held[0][1][0]),
        (lambda card: OrderedDict(a=Pair("a", card)), lambda held: held["a"].inner),
        (lambda card: Wrapper(Wrapper(card)), lambda held: held.inner.inner),
    ],
)
def test_it_is_found_in_every_place_and_at_any_depth(wrap, unwrap):
    card = Payment()
    with Wrapper(wrap(card)).transaction("a") as tx:
        card.charge()
        Wrapper(card).note()
        tx.pause("1h")
    with saga.resume("a") as tx:
        unwrap(tx.saga.inner).discount()
        tx.abort()
    assert unwrap(tx.saga.inner).left == 0


def test_it_is_found_although_its_copies_differ_in_a_field_that_a_deploy_has_added(monkeypatch):
    with (order := Wrapper(Payment())).transaction("a") as tx:
        order.inner.charge()
        tx.pause("1h")
    added = make_dataclass("Added", [("reference", Any, field(default_factory=uuid4))])
    monkeypatch.setitem(Payment.__dataclass_fields__, "reference", fields(added)[0])
    with saga.resume("a") as tx:
        tx.abort()
    assert (tx.saga.inner.left, type(tx.saga.inner.reference)) == (0, UUID)


def test_a_named_tuple_whose_fields_have_moved_gets_each_in_its_own(monkeypatch):
    payer, payee = Payment(1), Payment(2)
    with Wrapper(Pair(payer, payee)).transaction("a") as tx:
        payer.charge()
        tx.pause("1h")
    monkeypatch.setattr(Pair, "_fields", ("inner", "label"))
    with saga.resume("a") as tx:
        assert [payment.left for payment in tx.saga.inner] == [2, 1]


def test_two_that_hold_each_other_are_joined_again():
    @saga
    @dataclass
    class Cart:
        id: str
        lines: list = field(default_factory=list)

        @step
        def open(self): ...

        @open.compensate
        def close(self):
            closed.append(self.lines[0].inner is self)

    register_type(Cart, dump=lambda cart: cart.id, load=Cart)
    cart, closed = Cart("c"), []
    cart.lines.append(Wrapper(cart))
    with saga.transaction("a") as tx:
        cart.open()
        cart.lines[0].note()
        tx.pause("1h")
    with saga.resume("a") as tx:
        tx.abort()
    assert closed == [True]
