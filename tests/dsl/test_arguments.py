"""Each parameter gets the value that its name promises, on every attempt and after a deploy."""

import json

import pytest

from sagadsl import DefinitionError, Saga, Status, ops, saga, step
from tests.support.scripts import scripts

__all__ = ["scripts"]


@pytest.mark.parametrize("role", ["compensate", "confirm"])
def test_a_handlers_parameter_may_not_be_named_after_another_step(role):
    with pytest.raises(DefinitionError, match="named after the step instance"):

        @saga
        class Deploy(Saga):
            @step
            def instance(self): ...

            @step
            def route(self): ...

            @getattr(route, role)
            def unroute(self, instance): ...


def test_a_default_does_not_excuse_the_name_of_another_step():
    with pytest.raises(DefinitionError, match="named after the step instance"):

        @saga
        class Deploy(Saga):
            @step
            def route(self): ...

            @route.compensate
            def unroute(self, result, instance=None): ...

            @step
            def instance(self): ...


def test_module_level_steps_have_the_same_rule():
    @step
    def instance(): ...

    @step
    def route(): ...

    with pytest.raises(DefinitionError, match="named after the step instance"):

        @route.compensate
        def unroute(instance): ...


def test_a_handler_gets_another_steps_result_through_its_own_step():
    undone = []

    @saga
    class Deploy(Saga):
        @step
        def instance(self):
            return "i-1"

        @step
        def route(self, instance):
            return "r-1"

        @route.compensate
        def unroute(self, instance, route):
            undone.append((instance, route))

    with saga.transaction() as tx:
        Deploy().run()
        tx.abort()
    assert undone == [("i-1", "r-1")]


async def test_a_retry_gets_recorded_copies_of_the_arguments_that_changed(mode):
    seen, order, untouched = [], {"sku": 7}, ["gift wrap"]

    @step(max_attempts=3)
    @mode.function
    def send(order, notes, *, extras):
        seen.append((order.pop("sku", None), extras.pop(), order, notes))
        order["client"] = object()  # A change need not be storable.
        if len(seen) < 3:
            raise ConnectionError

    async with mode.block(saga.transaction()):
        await mode.result(send(order, untouched, extras=["card"]))
    assert [attempt[:2] for attempt in seen] == [(7, "card")] * 3
    assert [attempt[2] is order for attempt in seen] == [True, False, False]
    assert all(attempt[3] is untouched for attempt in seen)


async def test_a_retry_after_the_pivot_gets_an_earlier_result_as_recorded(mode):
    seen = []

    @saga
    class Order(Saga):
        @step(pivot=True)
        @mode.function
        def ship(self):
            return ["parcel"]

        @step
        @mode.function
        def mail(self, ship, **headers):
            seen.append(ship.pop())
            if len(seen) < 2:
                raise ConnectionError

    assert (await mode.run(Order())).status is Status.COMPLETED
    assert seen == ["parcel", "parcel"]


ORDER = """
from kit import *

@saga
class Order(Saga):
    {carrier}
    @step(pivot=True)
    def charge(self):
        return "ch_1"

    @step
    def ship(self, {parameters}):
        {body}
"""
CARRIER = "@step\n    def carrier(self): return 'courier'\n"


def recover_under(scripts, parameters):
    scripts.write("app", ORDER.format(carrier="", parameters="charge", body="die()"))
    scripts.crash("import app; app.Order().run(id='t')")
    scripts.write("app", ORDER.format(carrier=CARRIER, parameters=parameters, body="note(charge, carrier)"))
    return json.loads(scripts.run("import app; print(json.dumps(vars(recover())))"))


def test_a_step_that_the_transaction_never_took_leaves_a_parameter_its_default(scripts):
    assert recover_under(scripts, "charge, carrier='post'")["recovered"] == ["t"]
    assert scripts.ledger == ["ch_1 post"]


def test_without_a_default_the_transaction_is_left_to_code_that_fits(scripts):
    assert "wants the result of carrier" in recover_under(scripts, "charge, carrier")["skipped"]["t"]
    assert (scripts.ledger, ops.get("t").attention) == ([], ["unloadable"])
