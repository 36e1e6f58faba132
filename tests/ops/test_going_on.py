"""What an operator is told and allowed when a flow has failed past its pivot in several steps."""

import threading
from contextlib import suppress

import pytest

from sagadsl import (
    ActionRefused,
    Backoff,
    CompletionFailed,
    Rejected,
    current,
    flow,
    ops,
    recover,
    saga,
    step,
)
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.ops.advice import advice
from tests.support.trips import PATIENCE

WHY = {"reason": "looked it up"}
pytestmark = pytest.mark.usefixtures("store")
both = threading.Barrier(2, timeout=PATIENCE)


@saga(max_compensation_attempts=1)
class Shipment:
    @step(pivot=True)
    def approve(self):
        pass

    @step
    def send(self, parcel):
        if current().attempt == 1:
            both.wait()
            raise TimeoutError

    @flow
    def main(self):
        self.approve()
        flow.parallel(lambda: self.send("left"), lambda: self.send("right"))


def test_a_retry_that_waits_behind_another_branchs_failure_takes_no_undo_by_hand():
    with pytest.raises(CompletionFailed):
        Shipment().run("a")
    retried = ops.get("a").failed_step
    ops.retry("a", **WHY)
    recover()
    record = ops.get("a")
    assert (record.status, record.steps[retried.index].attempts) == ("completion_failed", 1)
    offered = [item.outcome for item in advice(record) if item.step and item.step.index == retried.index]
    assert offered == ["stands"]
    with pytest.raises(ActionRefused, match="is being tried again"):
        ops.resolve("a", retried.index, outcome="undone", **WHY)


@saga(max_compensation_attempts=1)
class Rental(Shipment):
    @step
    def inspect(self):
        if current().attempt == 1:
            raise Rejected("closed today")

    @step
    def lock_up(self):
        pass

    @step(once_per="customer")
    def return_deposit(self, customer):
        pass

    @flow
    def main(self):
        self.approve()
        try:
            self.inspect()
        finally:
            self.lock_up()
            self.return_deposit("ada")


def test_the_advice_names_the_steps_of_a_finally_clause_that_run_again():
    with pytest.raises(CompletionFailed):
        Rental().run("a")
    going_on = [item.when for item in advice(ops.get("a")) if item.verb in ("retry", "skip")]
    assert len(going_on) == 2 and all("has since called lock_up. If it does so" in when for when in going_on)
    ops.retry("a", **WHY)
    recover()
    assert [one.name for one in ops.get("a").steps[2:]] == ["lock_up", "return_deposit", "lock_up"]


def test_a_step_that_an_earlier_retry_left_in_doubt_is_not_sent_again_once_it_is_undone_by_hand(monkeypatch):
    keys, is_paying, has_failed, fail = [], threading.Event(), threading.Event(), FlowScope.fail

    @saga(max_compensation_attempts=2, backoff=Backoff(base=0))
    class Sale(Shipment):
        @step
        def pay(self):
            keys.append(current().key)
            if current().attempt == 3:  # This is the operator's retry, during which the other branch fails.
                is_paying.set()
                assert has_failed.wait(PATIENCE)
            raise TimeoutError

        @step
        def invoice(self):
            assert is_paying.wait(PATIENCE)
            if current().attempt == 1:
                raise Rejected("no VAT number")

        @flow
        def main(self):
            self.approve()
            flow.parallel(self.pay, self.invoice, limit=2 if keys else 1)

    with pytest.raises(CompletionFailed):
        Sale().run("a")
    monkeypatch.setattr(FlowScope, "fail", lambda *args: (fail(*args), has_failed.set()))
    ops.retry("a", **WHY)
    recover()
    assert (ops.get("a").failed_step.name, len(keys)) == ("invoice", 3)

    ops.resolve("a", "pay", outcome="undone", **WHY)
    ops.retry("a", **WHY)
    recover()
    record = ops.get("a")
    assert (record.failed_step.name, record.needs_new_key, len(keys)) == ("pay", True, 3)


def test_under_a_new_key_the_old_one_cannot_be_said_to_stand():
    @saga
    class Payout:
        @step(pivot=True)
        def pay(self):
            raise TimeoutError

    with pytest.raises(CompletionFailed):
        Payout().run("a")
    ops.retry("a", new_key=True, **WHY)
    assert [item.outcome for item in advice(ops.get("a")) if item.step] == []
    with pytest.raises(ActionRefused, match="take that effect back by hand"):
        ops.resolve("a", "pay", outcome="stands", **WHY)


def test_a_step_that_is_said_to_stand_during_the_pivot_is_listed_again_if_that_is_rejected():
    @saga
    class Order:
        @step
        def charge(self):
            raise TimeoutError

        @step(pivot=True)
        def ship(self):
            ops.resolve("a", "charge", outcome="stands", **WHY)
            raise Rejected("no such address")

    with pytest.raises(Rejected), (order := Order()).transaction("a"):
        with suppress(TimeoutError):
            order.charge()
        order.ship()
    assert (ops.get("a").status, ops.get("a").attention) == ("compensated", ["in_doubt"])
