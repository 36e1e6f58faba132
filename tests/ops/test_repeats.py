"""An operator's actions on a step with `once_per`, against a provider that acts once for each key."""

from contextlib import suppress

import pytest

from sagadsl import ActionRefused, CompletionFailed, Rejected, current, flow, ops, recover, saga, step
from sagadsl.ops.advice import advice

WHY = {"reason": "looked it up"}
pytestmark = pytest.mark.usefixtures("store")
paid = set()
troubles = []


@saga(max_compensation_attempts=1)
class Payout:
    def __init__(self, goes_on_at_first):
        self.goes_on_at_first = goes_on_at_first

    @step(pivot=True)
    def approve(self):
        pass

    @step(once_per="invoice")
    def pay(self, invoice):
        trouble = troubles.pop(0) if troubles else None
        if trouble is not Rejected:
            paid.add(current().key)
        if trouble is not None:
            raise trouble

    @flow
    def main(self):
        if self.goes_on_at_first:
            with suppress(TimeoutError):
                self.pay(1)
        self.approve()
        self.pay(1)
        self.pay(1)


def fail(*errors):
    paid.clear()
    troubles[:] = errors
    with pytest.raises(CompletionFailed):
        Payout(goes_on_at_first=len(errors) > 1).run("a")


def ending():
    recover()
    record = ops.get("a")
    return record.status, list(record.attention), len(paid)


def when_to_skip():
    return next(item.when for item in advice(ops.get("a")) if item.verb == "skip")


@pytest.mark.parametrize("error", [TimeoutError, Rejected])
def test_a_repeat_of_a_skipped_call_does_not_act_again(error):
    fail(error)
    if error is Rejected:
        paid.add("by hand")
    ops.skip("a", "pay", **WHY)
    assert ending() == ("completed", [], 1)


def test_a_rejected_repeat_goes_by_what_the_earlier_call_did():
    fail(TimeoutError, Rejected)
    assert when_to_skip().startswith("If pay#2 is in effect")
    ops.resolve("a", "pay#0", outcome="stands", **WHY)
    assert when_to_skip() == "To go on without the result of pay#2, which stands"
    with pytest.raises(ActionRefused, match="found to stand"):
        ops.retry("a", new_key=True, **WHY)
    ops.skip("a", "pay#2", **WHY)
    assert ending() == ("completed", [], 1)
    assert [one.standing for one in ops.get("a").steps if one.name == "pay"] == ["repeated", "stands"]


def test_a_retried_repeat_that_returns_closes_the_earlier_doubt_too():
    fail(TimeoutError, TimeoutError)
    ops.retry("a", **WHY)
    assert ending() == ("completed", [], 1)
