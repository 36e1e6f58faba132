"""A deploy changes `pivot=` or `effect=` of a step that a transaction has called."""

import pytest

from sagadsl import Rejected, Saga, flow, ops, recover, saga, step
from tests.support.trips import Crashed, crash


def release(calls, pivot, is_flow=False, dies=False):
    @saga(name="order-with-a-moving-pivot", resume_within="1h")
    class Order(Saga):
        @step
        def charge(self): ...

        @charge.compensate
        def refund(self):
            calls.append("refund")

        @step(pivot=pivot == "label")
        def label(self):
            if dies:
                crash()

        @step(pivot=pivot == "ship")
        def ship(self):
            calls.append("ship")

        @step
        def receipt(self):
            raise Rejected("no address")

        if is_flow:

            @flow
            def main(self):
                self.charge()
                self.label()
                flow.receive("packed", timeout=None)
                self.ship()
                self.receipt()

    return Order()


def test_a_run_that_died_in_what_is_now_the_pivot_undoes_nothing(store):
    with pytest.raises(Crashed):
        release(calls := [], "ship", dies=True).run("a")
    release(calls, "label")
    recover()
    assert (ops.get("a").status, calls) == ("completion_failed", ["ship"])


def test_nor_does_a_flow_that_has_passed_it(store):
    release(calls := [], "ship", is_flow=True).submit("a")
    recover()
    release(calls, "label", is_flow=True)
    saga.send("a", "packed")
    recover()
    record = ops.get("a")
    assert (record.status, calls) == ("completion_failed", ["ship"])
    assert [one.name for one in record.steps if one.pivot] == ["label"]


def test_a_read_that_has_gained_an_effect_is_undone(store):
    def release(effect):
        @saga(name="stock", resume_within="1h")
        class Order:
            @step(effect=effect)
            def stock(self):
                calls.append("reserve") if effect else crash()

            if effect:

                @stock.compensate
                def release(self):
                    calls.append("release")

            @step
            def pay(self):
                raise Rejected("declined")

        return Order()

    calls = []
    with pytest.raises(Crashed):
        release(effect=False).run("a")
    release(effect=True)
    recover()
    assert (ops.get("a").status, calls) == ("compensated", ["reserve", "release"])


def test_an_effect_that_may_stand_is_listed_although_its_step_now_only_reads(store):
    def release(effect):
        @saga(name="fee")
        class Fee:
            @step(effect=effect)
            def charge(self):
                crash()

        return Fee()

    with pytest.raises(Crashed):
        release(effect=True).run("a")
    release(effect=False)
    recover()
    assert (ops.get("a").status, ops.get("a").in_doubt) == ("compensated", ["charge"])
