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


def fail(*errors, payout=Payout):
    paid.clear()
    troubles[:] = errors
    with pytest.raises(CompletionFailed):
        payout(goes_on_at_first=len(errors) > 1).run("a")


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


def test_an_effect_that_was_found_to_stand_still_does_after_a_repeat_in_doubt():
    fail(TimeoutError, TimeoutError)
    ops.resolve("a", "pay#0", outcome="stands", **WHY)
    ops.resolve("a", "pay#2", outcome="no_effect", **WHY)
    with pytest.raises(ActionRefused, match="found to stand"):
        ops.retry("a", new_key=True, **WHY)


def test_an_undo_by_hand_is_recorded_for_the_last_call_under_the_key():
    fail(TimeoutError, TimeoutError)
    with pytest.raises(ActionRefused, match="answer for that call"):
        ops.resolve("a", "pay#0", outcome="undone", **WHY)
    ops.resolve("a", "pay#2", outcome="undone", **WHY)
    with pytest.raises(ActionRefused, match="Use a new key"):
        ops.retry("a", **WHY)


@saga(max_compensation_attempts=1)
class TriesAgainOnReset(Payout):
    @flow
    def main(self):
        self.approve()
        try:
            self.pay(1)
        except ConnectionError:
            self.pay(1)


def test_a_repeat_keeps_the_new_key_that_an_operator_gave():
    fail(TimeoutError, payout=TriesAgainOnReset)
    paid.clear()
    ops.resolve("a", "pay", outcome="undone", **WHY)
    troubles.append(ConnectionError)
    ops.retry("a", new_key=True, **WHY)
    assert ending() == ("completed", [], 1)


@saga(max_compensation_attempts=1)
class RaisesTheFirstError(Payout):
    @flow
    def main(self):
        self.approve()
        try:
            self.pay(1)
        except (Rejected, TimeoutError):
            with suppress(TimeoutError):
                self.pay(1)
            raise
        self.pay(1)


@pytest.mark.parametrize("first", [Rejected, TimeoutError])
def test_a_call_is_not_retried_while_a_later_one_may_have_done_its_work(first):
    fail(first, TimeoutError, payout=RaisesTheFirstError)
    assert when_to_skip().startswith("If pay#2 is in effect")
    with pytest.raises(ActionRefused, match="pay#2 has or may have done"):
        ops.retry("a", **WHY)
    paid.clear()
    ops.resolve("a", "pay#2", outcome="no_effect", **WHY)
    ops.retry("a", **WHY)
    assert ending() == ("completed", [], 1)


def test_a_skip_counts_for_more_than_a_call_that_came_before_it():
    fail(TimeoutError, TimeoutError, payout=RaisesTheFirstError)
    paid.clear()
    paid.add("by hand")
    ops.skip("a", "pay#1", **WHY)
    ops.resolve("a", "pay#2", **WHY)
    assert ending() == ("completed", [], 1)
