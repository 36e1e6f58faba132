"""`skip` and `resolve` on a transaction that has not given up."""

import threading

import pytest

from sagadsl import ActionRefused, Backoff, OwnershipLost, configure, ops, recover, saga
from tests.ops import shop
from tests.ops.struggling import (
    EndlessOrder,
    EndlessTicket,
    in_thread,
    leave_retrying,
    run_until_it_rests,
    until,
)

WHY = {"reason": "done by hand"}


def test_a_compensation_that_keeps_failing_can_be_skipped_once(store):
    leave_retrying("o")
    record = ops.get("o")
    assert (record.status, record.retried_step.name, record.actions) == (
        "compensating",
        "charge",
        ["skip", "resolve"],
    )
    with pytest.raises(ActionRefused, match="'reserve' is not the failed step"):
        ops.skip("o", "reserve", **WHY)
    ops.skip("o", "refund", **WHY)
    with pytest.raises(ActionRefused):
        ops.skip("o", "refund", **WHY)
    recover()
    assert (ops.get("o").status, ops.get("o").attention) == ("compensated", [])
    assert shop.effects("o") == ["reserve", "charge", "release"]


@pytest.mark.parametrize(
    ("failing", "effects"), [("mail", ["hold", "issue", "take"]), ("take", ["hold", "issue", "mail"])]
)
def test_a_step_past_the_pivot_or_a_confirm_can_be_skipped(store, failing, effects):
    run_until_it_rests(EndlessTicket(), "t", **{failing: "down"})
    assert ops.get("t").status == "completing"
    ops.skip("t", failing, **WHY)
    recover()
    assert (ops.get("t").status, ops.get("t").attention, shop.effects("t")) == ("completed", [], effects)


def test_resolve_takes_force_and_undoes_nothing(store):
    leave_retrying("o")
    with pytest.raises(ActionRefused, match="still stand: reserve; these steps may stand: charge"):
        ops.resolve("o", **WHY)
    record = ops.resolve("o", force=True, **WHY)
    recover()
    assert (record.status, record.attention, shop.effects("o")) == ("resolved", [], ["reserve", "charge"])


def test_resolve_closes_an_open_doubt_and_lets_the_rollback_go_on(store):
    run_until_it_rests(EndlessOrder(), "o", ship="down", refund="down")
    assert not ops.get("o").closable
    for outcome in (None, "undone"):  # These are meant for the whole transaction, and answer no doubt.
        with pytest.raises(ActionRefused, match=r"ship#2.*attempts go on"):
            ops.resolve("o", force=True, outcome=outcome, **WHY)
    record = ops.resolve("o", **WHY)
    assert (record.status, record.in_doubt, record.closable) == ("compensating", [], True)


def test_a_retry_is_not_skipped_before_it_has_been_tried(store):
    shop.park("o")
    assert ops.retry("o", reason="mended").actions == []


@pytest.mark.parametrize(("verb", "done"), [("skip", "skipped"), ("resolve", "resolved")])
def test_an_owner_in_its_backoff_makes_no_further_attempt_and_says_why(store, verb, done):
    acted = threading.Event()

    @saga(max_compensation_attempts=None, backoff=shop.AT_ONCE, hand_off_after=None, name=f"Patient-{verb}")
    class Patient(shop.Order): ...

    shop.set_fault("ship", "refuses")
    shop.set_fault("refund")
    resting = threading.Event()

    def on_alert(alert):  # This is called in the backoff, once the failure is on record.
        resting.set()
        acted.wait(20)

    configure(on_alert=on_alert, alert_after_attempts=1)
    with in_thread(Patient().run, "o") as ending:
        assert resting.wait(20)
        try:
            assert ops.get("o").owner
            ops.skip("o", "charge", **WHY) if verb == "skip" else ops.resolve("o", force=True, **WHY)
        finally:
            acted.set()
    with pytest.raises(OwnershipLost, match=f"an operator {done}"):
        ending.result()
    recover()
    assert len(shop.keys("o", "refund")) == 2
    assert ops.get("o").status == ("compensated" if verb == "skip" else "resolved")


def test_both_are_refused_during_a_live_owners_attempt(store):
    shop.set_fault("ship", "refuses")
    shop.set_fault("refund", "hangs")
    with in_thread(shop.Order().run, "o"):
        try:
            until(lambda: shop.keys("o", "refund"))
            with pytest.raises(ActionRefused, match="an attempt is in progress"):
                ops.skip("o", "charge", **WHY)
            with pytest.raises(ActionRefused, match="an attempt is in progress"):
                ops.resolve("o", force=True, **WHY)
        finally:
            shop.mend("refund")
    assert shop.effects("o") == ["reserve", "charge", "refund", "release"]


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["skip", "resolve"])
@pytest.mark.parametrize(
    ("name", "service", "step_name", "ending"),
    [
        ("Order", "refund", "charge", "compensated"),
        ("Ticket", "mail", "mail", "completed"),
        ("Ticket", "take", "hold", "completed"),
    ],
)
def test_an_attempt_that_was_cut_off_stays_in_doubt(store, verb, name, service, step_name, ending):
    shop.set_fault("ship", "refuses")
    shop.set_fault(service, "kills")
    shop.run_until_killed(name, "x")

    def act():
        try:
            return ops.skip("x", step_name, **WHY) if verb == "skip" else ops.resolve("x", force=True, **WHY)
        except ActionRefused as refusal:  # Its lease has yet to run out.
            assert "in progress" in str(refusal)

    until(act)
    recover()
    record = ops.get("x")
    assert (record.status, record.in_doubt) == (ending if verb == "skip" else "resolved", [step_name])
    assert [step.standing for step in record.steps if step.name == step_name] == ["may_stand"]
    assert len(shop.keys("x", service)) == 1
    assert ops.resolve("x", step_name, reason="checked").attention == []


def test_a_revision_outlives_further_attempts_of_the_same_call_but_not_a_new_one(store, monkeypatch):
    monkeypatch.setattr("sagadsl.engine.workers.passes.ENDLESS_PATIENCE", 0)

    @saga(max_compensation_attempts=None, backoff=Backoff(0.001, 0.001), hand_off_after=0.001)
    class Eager(shop.Order): ...

    def try_again(service):
        before = len(shop.keys("o", service))
        until(lambda: recover() is not None and len(shop.keys("o", service)) > before)

    shop.run(Eager(), "o", ship="refuses", refund="down")
    shop.set_fault("refund")
    shop.set_fault("release")
    try_again("refund")
    seen = ops.get("o").revision
    try_again("refund")
    assert ops.get("o").revision != seen
    ops.skip("o", "charge", revision=seen, **WHY)
    try_again("release")
    with pytest.raises(ActionRefused, match="changed"):
        ops.resolve("o", force=True, revision=seen, **WHY)
