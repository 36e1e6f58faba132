"""A flow's step gets copies of its arguments, since no replay would have its changes to the flow's own."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from functools import wraps

import pytest

from sagadsl import Backoff, Rejected, Saga, current, flow, ops, recover, resource, saga, step
from tests.engine.flows.kit import deploy, world

CLIENT = resource("client-of-test-arguments", {"calls": 0})


@dataclass
class Cart:
    lines: list = field(default_factory=list)


@saga
@dataclass
class Room(Saga):
    code: str | None = None

    @step
    def hold(self):
        pass

    @hold.compensate
    def release(self):
        world.ledger.append(self.code)


def needs_keyword(function):
    @wraps(function)
    def wrapper(self, *, order):
        return function(self, order)

    return wrapper


@saga
class Shop(Saga):
    @flow
    def main(self):
        return world.body(self)

    @step
    def drain(self, items):
        world.ledger.append(list(items))
        items.clear()

    @step
    def drain_all(self, first, /, *rest, cart, **more):
        for items in (first, *rest, cart.lines, *more.values()):
            world.ledger.append(items.pop())

    @step
    def assign(self, rooms):
        rooms[0].code = "A1"

    @step(ignore="context")
    def call(self, options, context):
        options["client"]["calls"] += 1
        context.append("seen")

    @step(max_attempts=2, backoff=Backoff(base=0))
    @needs_keyword
    def pay(self, order):
        world.ledger.append(order.pop("amount"))
        if current().attempt == 1:
            raise TimeoutError


def live():
    saga_id = Shop().run().id
    return ops.get(saga_id).status


def replayed():
    Shop().submit("job")
    recover()
    saga.send("job", "go")
    recover()
    return ops.get("job").status


@pytest.mark.parametrize("take", [live, replayed])
def test_a_step_that_changes_its_argument_does_not_steer_the_flow(take):
    @deploy
    def body(shop):
        items = ["a", "b"]
        shop.drain(items)
        shop.drain(items)
        flow.receive("go", timeout=None if take is replayed else "1ms", default=None)
        shop.drain(["left"] if items else ["empty"])

    assert (take(), world.ledger) == ("completed", [["a", "b"], ["a", "b"], ["left"]])


def test_every_kind_of_parameter_gets_a_copy():
    given = [1], [2], Cart([3]), [4]
    deploy(lambda shop: shop.drain_all(given[0], given[1], cart=given[2], more=given[3]))
    Shop().run()
    assert (world.ledger, given) == ([1, 2, 3, 4], ([1], [2], Cart([3]), [4]))


def test_resources_and_ignored_arguments_are_passed_as_they_are():
    context, before = [], CLIENT["calls"]
    deploy(lambda shop: shop.call({"client": CLIENT}, context))
    Shop().run()
    assert (CLIENT["calls"] - before, context) == (1, ["seen"])


def test_a_copy_keeps_what_the_record_would_lose():
    @dataclass(frozen=True)
    class Plan:
        name: str

    class Summer(tzinfo):
        def utcoffset(self, moment):
            return timedelta(hours=1)

    free, line, moment = Plan("free"), {"sku": "book"}, datetime(2026, 1, 1, tzinfo=Summer())
    deploy(lambda shop: shop.drain_all([free], [moment], cart=Cart([line]), more=[line]))
    Shop().run()
    plan, when, of_cart, again = world.ledger
    assert (plan is free, when is moment, of_cart is again, again is line) == (True, True, True, False)


def test_a_saga_is_passed_as_it_is_for_the_sake_of_its_undo():
    @deploy
    def body(shop):
        room = Room()
        room.hold()
        shop.assign([room])
        raise Rejected("full")

    with pytest.raises(Rejected):
        Shop().run()
    assert world.ledger == ["A1"]


def test_a_copy_of_a_keyword_argument_is_one_too():
    deploy(lambda shop: shop.pay(order={"amount": 7}))
    Shop().run()
    shop = Shop()
    with shop.transaction():  # Here only the retry gets a copy.
        shop.pay(order={"amount": 8})
    assert world.ledger == [7, 7, 8, 8]
