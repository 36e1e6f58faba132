"""What an operator is told and allowed when a flow has failed past its pivot in several steps."""

import threading

import pytest

from sagadsl import ActionRefused, CompletionFailed, Rejected, current, flow, ops, recover, saga, step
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
