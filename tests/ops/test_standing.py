"""What a record says of each step's effect, and the answers that an operator gives to a doubt."""

from contextlib import suppress

import pytest

from sagadsl import ActionRefused, Busy, UsageError, configure, ops, recover, saga, step
from sagadsl.ops import wording
from sagadsl.ops.advice import advice, look_ups
from tests.ops import shop
from tests.ops.shop import Order, SoldOut, Ticket, effects
from tests.ops.struggling import leave_retrying
from tests.ops.test_rivals import ends_late


def standings(id):
    return " ".join(step.standing for step in ops.get(id).steps)


def catch_the_charge(order):
    order.reserve()
    shop.set_fault("charge")
    with suppress(ConnectionError):
        order.charge()
    shop.mend("charge")


def complete_with_a_doubt(id, **options):
    with (order := Order()).transaction(id, **options):
        catch_the_charge(order)


def test_a_step_whose_refund_never_returned_may_stand_and_both_keys_are_to_be_looked_up(store):
    shop.park("a")
    ops.retry("a", new_key=True, reason="the bank replays its error")
    shop.set_fault("refund")
    recover()
    record = ops.get("a")
    assert standings("a") == "stands may_stand no_effect"
    [look_up] = look_ups(record)
    refunds = [("refund", key) for key in dict.fromkeys(shop.keys("a", "refund"))]
    assert look_up.keys == [("charge", *shop.keys("a", "charge")), *refunds] and len(refunds) == 2
    assert wording.gist(record)[0] == "refund gave up · 1 step stands, 1 may"


@pytest.mark.parametrize(
    ("outcome", "standing"),
    [("stands", "stands"), ("No Effect", "no_effect"), ("undone", "by_hand"), (None, "by_hand")],
)
def test_a_doubt_is_closed_with_its_outcome(store, outcome, standing):
    shop.run(Ticket(), "t", issue="down")
    record = ops.resolve("t", step="issue", outcome=outcome, reason="asked the printer")
    assert (record.in_doubt, standings("t")) == ([], f"stands {standing}")
    assert record.history[-1].reason == "asked the printer"
    assert bool(record.history[-1].remark) == (outcome is not None)


def test_an_outcome_without_a_step_answers_the_doubt_and_does_not_close_the_transaction():
    shop.run(Ticket(), "t", issue="down")
    assert ops.resolve("t", outcome="stands", reason="it did ship").status == "completion_failed"
    with pytest.raises(ActionRefused, match="takes force"):
        ops.resolve("t", outcome="stands", reason="run twice")
    with pytest.raises(UsageError, match="no_effect, undone, stands"):
        ops.resolve("t", outcome="shipped", reason="mistyped")
    assert standings("t") == "stands stands"
    ops.resolve("t", force=True, reason="closed")  # Whoever closes it may undo either by hand.
    assert standings("t") == "may_stand may_stand"


@pytest.mark.parametrize(
    ("outcome", "left"),
    [(None, "may_stand may_stand"), ("stands", "stands may_stand"), ("undone", "by_hand by_hand")],
)
def test_closing_a_transaction_says_no_more_than_the_operator_did(outcome, left):
    shop.park("a")
    ops.resolve("a", force=True, outcome=outcome, reason="settled")
    assert standings("a") == f"{left} no_effect"


def test_a_step_that_was_undone_by_hand_is_not_retried_under_its_old_key():
    shop.run(Ticket(), "t", mail="down")
    record = ops.resolve("t", "mail", outcome="undone", reason="recalled")
    assert [item.new_key for item in advice(record) if item.verb == "retry"] == [True]
    with pytest.raises(ActionRefused, match="new key"):
        ops.retry("t", reason="again")
    ops.retry("t", new_key=True, reason="again")
    recover()
    assert standings("t") == "stands stands stands"


def test_a_step_that_stands_is_listed_again_by_an_undo_that_cannot_compensate_it(store):
    configure(on_alert=(alerts := []).append)
    complete_with_a_doubt("a", lock="account")
    record = ops.resolve("a", "charge", outcome="stands", reason="the bank has it")
    recover()
    assert (record.attention, ops.find(attention=True), len(alerts)) == ([], [], 1)

    ops.undo("a", reason="fraud")
    recover()
    [record] = ops.find(attention=True)
    assert (record.status, record.in_doubt, standings("a")) == ("compensated", ["charge"], "undone stands")
    assert [alert.cause for alert in alerts] == ["in_doubt", "in_doubt"]
    assert "not every step was undone" in wording.headline(record)
    assert ops.prune(0) == 0
    with pytest.raises(Busy):
        Order().run(lock="account", lock_wait=0)

    ops.resolve("a", "charge", reason="refunded by hand")
    assert (ops.find(attention=True), standings("a"), ops.prune(0)) == ([], "undone by_hand", 1)


def test_so_it_is_by_a_rollback_that_no_operator_asked_for(store):
    with pytest.raises(SoldOut), (order := Order()).transaction("a"):
        catch_the_charge(order)
        order.ship()
        assert ops.resolve("a", "charge", outcome="stands", reason="the bank has it").in_doubt == []
        raise SoldOut
    assert ops.get("a").in_doubt == ["charge"]


@pytest.mark.parametrize("outcome", ["no_effect", "undone"])
def test_no_other_answer_is_listed_again(outcome):
    complete_with_a_doubt("a")
    ops.resolve("a", "charge", outcome=outcome, reason="checked")
    ops.undo("a", reason="fraud")
    recover()
    assert (ops.get("a").status, ops.find(attention=True)) == ("compensated", [])


def test_a_step_that_is_left_standing_keeps_neither_a_lock_nor_its_completed_transaction(store):
    complete_with_a_doubt("a", lock="account")
    ops.resolve("a", "charge", outcome="stands", reason="the bank has it")
    Order().run("b", lock="account", lock_wait=0)
    assert ops.prune(0) == 2


def test_a_late_step_that_the_transaction_counts_on_is_left_to_its_compensation(store):
    Order().run("a")
    ends_late(store, "a", 1)
    [closing] = [item for item in advice(ops.get("a")) if item.step]
    assert closing.outcome is None and "Do not undo it" in closing.when
    with pytest.raises(ActionRefused, match="still counts on charge"):
        ops.resolve("a", "charge", outcome="undone", reason="refunded")
    ops.resolve("a", "charge", reason="it is one payment")
    assert standings("a") == "stands stands stands"
    ops.undo("a", reason="fraud")
    recover()
    assert (standings("a"), effects("a").count("refund")) == ("undone undone stands", 1)


def test_closing_such_a_doubt_does_not_say_that_the_step_was_undone(sqlite_store):
    Order().run("a")
    ends_late(sqlite_store, "a", 2)
    ops.resolve("a", "ship", reason="it is one parcel")
    ops.undo("a", reason="fraud")
    recover()
    assert standings("a") == "undone undone stands"


@step(once_per="call_id")
def pay(call_id):
    raise TimeoutError


def test_of_two_calls_in_doubt_under_one_key_only_the_later_answers_for_the_effect():
    with saga.transaction("a"):
        for _ in range(2):
            with suppress(TimeoutError):
                pay("call-1")
    assert standings("a") == "repeated may_stand"
    closings = [(item.step.index, item.outcome) for item in advice(ops.get("a")) if item.step]
    assert closings == [(0, None), (1, "no_effect"), (1, "undone"), (1, "stands")]


def offered(id):
    return [(item.outcome, item.when) for item in advice(ops.get(id)) if item.verb == "resolve" and item.step]


def test_a_call_that_may_be_repeated_under_its_key_is_not_to_be_undone_by_hand_until_the_end():
    with saga.transaction("a") as tx:
        with suppress(TimeoutError):
            pay("call-1")
        tx.pause("1h")
    assert offered("a") == [
        ("no_effect", "If pay never took effect"),
        ("stands", "If pay is in effect. Do not undo it yourself: it may be repeated"),
    ]
    for outcome in ("undone", None):
        with pytest.raises(ActionRefused, match="may be repeated under its key"):
            ops.resolve("a", "pay", outcome=outcome, reason="refunded")
    with saga.resume("a"):
        pass
    ops.resolve("a", "pay", outcome="undone", reason="refunded")
    assert standings("a") == "by_hand"


def test_nobody_is_advised_to_undo_a_step_that_is_being_retried():
    shop.run(Ticket(), "t", issue="down")
    assert [outcome for outcome, _ in offered("t")] == ["no_effect", "undone", "stands"]
    ops.retry("t", reason="it is back")
    assert offered("t") == [
        ("stands", "If issue is in effect. Do not undo it yourself: it is being tried again")
    ]


def test_nothing_in_a_held_record_is_known_to_stand_and_its_hold_stays_in_the_trail():
    for id in ("released", "closed"):
        shop.pause(id)
    ops.hold(reason="restored Monday's snapshot")
    assert standings("released") == "may_stand"
    released = ops.release("released", reason="it got no further")
    closed = ops.resolve("closed", force=True, outcome="stands", reason="it finished in the original")
    assert (standings("released"), standings("closed")) == ("stands", "may_stand")
    for record in (released, closed):
        assert any("restored Monday's snapshot" in entry.remark for entry in record.history)


def test_a_skipped_step_or_confirm_is_not_called_confirmed_or_without_effect():
    shop.run(Ticket(), "t", mail="refuses")
    ops.skip("t", "mail", reason="posted by hand")
    shop.set_fault("take")
    recover()
    assert [key.function for look_up in look_ups(ops.get("t")) for key in look_up.keys] == ["hold", "take"]
    ops.skip("t", "take", reason="taken by hand")
    recover()
    assert [step.state for step in ops.get("t").steps] == ["confirm_skipped", "done", "skipped"]
    assert standings("t") == "stands stands stands"


def test_while_attempts_go_on_the_advice_is_to_stop_them_before_any_work_by_hand():
    leave_retrying("a")
    for item in advice(ops.get("a")):
        assert item.verb == "recover" or "Only afterwards" in item.when


def test_forgetting_a_transaction_changes_nothing_about_what_stands(store):
    shop.run(Ticket(), "t", mail="down")
    ops.resolve("t", "mail", outcome="no_effect", reason="nothing was sent")
    ops.retry("t", reason="again")
    recover()
    assert ops.forget("t", reason="asked for").values["attributes"] == {}
    assert standings("t") == "stands stands stands"


def test_a_step_that_was_found_to_stand_is_not_repeated_under_a_new_key():
    shop.run(Ticket(), "t", mail="down")
    ops.resolve("t", "mail", outcome="stands", reason="it arrived")
    with pytest.raises(ActionRefused, match="mail was found to stand"):
        ops.retry("t", new_key=True, reason="all of the outage's")
    assert ops.retry("t", reason="under its old key").status == "completing"


def test_after_a_doubt_was_closed_with_no_outcome_the_advice_says_when_a_retry_takes_a_new_key():
    shop.run(Ticket(), "t", mail="down")
    record = ops.resolve("t", "mail", reason="recalled")
    assert [
        (item.when.partition(", ")[2], item.new_key) for item in advice(record) if item.verb == "retry"
    ] == [
        ("unless you undid mail by hand", False),
        ("if you undid mail by hand", True),
    ]


def test_a_list_does_not_say_only_rolled_back_while_a_step_stands():
    Order().run("shipped")
    ops.undo("shipped", reason="fraud")
    shop.run(Order(), "refused", ship="refuses")
    recover()
    assert wording.gist(ops.get("shipped"))[0] == "Rolled back · 1 step stands"
    assert wording.gist(ops.get("refused"))[0] == "Rolled back"
