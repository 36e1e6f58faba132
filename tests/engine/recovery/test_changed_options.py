"""A deploy changes the options, the defaults or the compensation of a step that a transaction has called."""

import functools

import pytest

from sagadsl import Rejected, Saga, StoreUnavailable, flow, ops, recover, saga, step
from tests.support.trips import Crashed, crash


def release(calls, pivot, is_flow=False, dies=False, diverges=False):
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
                self.receipt() if diverges else self.charge()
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


def test_code_that_does_not_fit_a_flow_moves_no_pivot():
    with pytest.raises(StoreUnavailable):
        release(calls := [], "ship", is_flow=True, dies=True).run("a")
    release(calls, "label", is_flow=True, diverges=True)
    assert list(recover().skipped) == ["a"]
    ops.undo("a", reason="It has not shipped.")
    recover()
    assert (ops.get("a").status, calls) == ("compensated", ["refund"])


def test_a_step_that_is_taken_again_keeps_the_default_that_its_undo_gets():
    def with_a_session(function):
        return functools.wraps(function)(lambda *args: function(*args, session="open"))

    def release(default):
        @saga(name="plan", resume_within="1h")
        class Plan:
            @step(ignore="session")
            @with_a_session
            def charge(self, currency="EUR", cents=default, /, session=None):
                crash() if default == 100 else calls.append(cents)

            @charge.compensate
            def refund(self, cents):
                calls.append(-cents)

            @step
            def provision(self):
                raise Rejected("no room")

        return Plan()

    calls = []
    with pytest.raises(Crashed):
        release(default=100).run("a")
    release(default=120)
    recover()
    assert calls == [100, -100]


def payouts(calls, is_undone, **options):
    @saga(name="payouts")
    class Payouts:
        @step(once_per="invoice", **options)
        def pay(self, invoice, trace=None):
            calls.append("pay")

        if is_undone:

            @pay.compensate
            def take_back(self):
                calls.append("take back")

    return Payouts()


@pytest.mark.parametrize(("was_undone", "calls"), [(False, ["pay"]), (True, ["pay", "take back", "pay"])])
def test_once_per_goes_by_what_the_rollback_did_and_not_by_todays_compensation(was_undone, calls):
    with (old := payouts(made := [], was_undone)).transaction("a") as tx:
        with old.transaction() as savepoint:
            old.pay(1)
            savepoint.abort()
        tx.pause("1h")
    payouts(made, not was_undone)
    with saga.resume("a") as tx:
        tx.saga.pay(1)
    assert made == calls


def test_a_repeat_may_differ_in_what_is_now_ignored():
    with (old := payouts(calls := [], True)).transaction("a") as tx:
        old.pay(1, trace="first")
        tx.pause("1h")
    payouts(calls, True, ignore="trace")
    with saga.resume("a") as tx:
        tx.saga.pay(1, trace="second")
    assert calls == ["pay"]


def test_a_repeat_is_known_after_its_parameter_is_renamed():
    def release(function):
        return step(name="book-under-a-new-parameter", once_per=function.__code__.co_varnames[0])(function)

    calls = []
    with saga.transaction("a") as tx:
        release(lambda ref: calls.append(ref))(1)
        tx.pause("1h")
    book = release(lambda call_id: calls.append(call_id))
    with saga.resume("a"):
        book(1)
    assert calls == [1]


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
