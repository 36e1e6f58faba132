"""Each operator action, and each reason to refuse one."""

import getpass
from contextlib import suppress

import pytest

from sagadsl import ActionRefused, CompletionFailed, UsageError, ops, recover, saga
from tests.ops import shop
from tests.ops.damage import damage
from tests.ops.shop import Order, SoldOut, Ticket, effects

ACTIONS = [ops.retry, ops.skip, ops.resolve, ops.undo]


def signed(id):
    return [(entry.kind, entry.actor, entry.reason) for entry in ops.get(id).history if entry.actor]


def refused(match, action, id, *args, **options):
    before = ops.get(id).revision
    with pytest.raises(ActionRefused, match=match):
        action(id, *args, reason="because", **options)
    assert ops.get(id).revision == before


def fail_past_the_pivot(id):
    ticket = Ticket()
    with pytest.raises(CompletionFailed), ticket.transaction(id=id):
        ticket.hold()
        ticket.issue()
        raise RuntimeError("the block failed")


async def test_a_retry_is_carried_out_by_the_next_recovery(store, mode):
    shop.park("a")
    assert ops.retry("a", reason=" the bank is back ", actor="on-call").status == "compensating"
    assert effects("a") == ["reserve", "charge"]

    assert (await mode.recover()).recovered == ["a"]
    assert effects("a") == ["reserve", "charge", "refund", "release"]
    assert signed("a") == [("retried", "on-call", "the bank is back")]
    assert ops.get("a").attention == []


def test_each_retry_grants_one_whole_budget(store):
    shop.park("a")
    shop.set_fault("refund")
    for attempts in (4, 6):
        ops.retry("a", reason="try again")
        assert recover().failed == ["a"]
        assert ops.get("a").failed_step.compensation_attempts == attempts
    assert len(shop.keys("a", "refund")) == 6
    assert len(set(shop.keys("a", "refund"))) == 1
    assert effects("a") == ["reserve", "charge"]


def test_a_new_key_lasts_until_the_next_and_leaves_the_forward_key_alone(store):
    shop.park("a")
    shop.set_fault("refund")
    for new_key in (True, False, True):
        ops.retry("a", new_key, reason="the provider replays its error")
        recover()
    keys = shop.keys("a", "refund")
    assert [keys.index(key) for key in keys] == [0, 0, 2, 2, 2, 2, 6, 6]
    assert shop.keys("a", "charge") == [ops.get("a").steps[1].key]


def test_new_key_is_not_switched_on_by_the_text_false():
    shop.park("a")
    with pytest.raises(UsageError, match="new_key"):
        ops.retry("a", "false", reason="from a form")
    with pytest.raises(UsageError, match="force"):
        ops.resolve("a", force="false", reason="from a form")


@pytest.mark.parametrize("service", ["mail", "take", "issue"])
def test_a_retry_completes_what_failed_at_or_past_a_pivot(store, service):
    shop.run(Ticket(), "t", **{service: "down"})
    assert ops.retry("t", reason="mended").status == "completing"
    recover()
    record = ops.get("t")
    assert (record.status, record.in_doubt, record.attention) == ("completed", [], [])
    assert effects("t") == ["hold", "issue", "mail", "take"]
    assert len(set(shop.keys("t", service))) == 1


def test_a_new_key_serves_a_forward_step_too():
    shop.run(Ticket(), "t", mail="down")
    ops.retry("t", new_key=True, reason="it replays its error")
    recover()
    assert len(set(shop.keys("t", "mail"))) == 2
    assert ops.get("t").status == "completed"


def test_a_step_whose_doubt_was_closed_may_stand_again_if_its_retry_fails():
    shop.run(Ticket(), "t", mail="down")
    assert not ops.resolve("t", "mail", reason="nothing was sent").failed_step.stands
    ops.retry("t", reason="try again")
    shop.set_fault("mail")
    recover()
    refused("still stand: hold, issue; these steps may stand: mail", ops.resolve, "t")


@pytest.mark.parametrize("step", ["charge", 1, "charge#1", "refund", " Charge "])
def test_a_skip_goes_on_past_the_failed_step(step):
    shop.park("a")
    ops.skip("a", step, reason="refunded by hand")
    recover()
    assert effects("a") == ["reserve", "charge", "release"]
    assert [step.state for step in ops.get("a").steps] == ["compensated", "skipped", "rejected"]
    assert signed("a") == [("skipped", getpass.getuser(), "refunded by hand")]


@pytest.mark.parametrize(
    ("service", "step", "rest"),
    [
        ("issue", "issue", ["mail", "take"]),
        ("mail", "mail", ["issue", "take"]),
        ("take", "hold", ["issue", "mail"]),
    ],
)
def test_a_skip_at_or_past_a_pivot_completes_the_rest(store, service, step, rest):
    shop.run(Ticket(), "t", **{service: "down"})
    ops.skip("t", step, reason="done by hand")
    recover()
    record = ops.get("t")
    assert (record.status, record.attention) == ("completed", [])
    assert effects("t") == ["hold", *rest]
    refused("pivot", ops.undo, "t")


def test_a_skip_must_name_the_failed_step():
    shop.park("a")
    refused("the failed step is charge", ops.skip, "a")
    for wrong in ("reserve", "release", 0, "charge#0", "nothing"):
        refused("is not the failed step.*charge#1", ops.skip, "a", wrong)


def test_a_block_that_failed_past_its_pivot_is_skipped_and_not_retried(store):
    fail_past_the_pivot("t")
    refused("cannot be run again", ops.retry, "t")
    ops.skip("t", reason="mailed by hand")
    recover()
    assert (ops.get("t").status, effects("t")) == ("completed", ["hold", "issue", "take"])


def test_skipping_a_blocks_pivot_closes_its_doubt_and_runs_the_confirms():
    ticket = Ticket()
    shop.set_fault("issue")
    with pytest.raises(CompletionFailed), ticket.transaction(id="t"):
        ticket.hold()
        ticket.issue()
    ops.skip("t", "issue", reason="issued by hand")
    recover()
    record = ops.get("t")
    assert (record.status, record.attention, effects("t")) == ("completed", [], ["hold", "take"])


def test_resolving_a_failed_transaction_names_what_stands_and_needs_force(store):
    shop.park("a")
    refused("still stand: reserve; these steps may stand: charge", ops.resolve, "a")
    record = ops.resolve("a", force=True, reason="written off", actor="finance")
    assert (record.status, record.attention, record.actions) == ("resolved", [], [])
    assert record.history[-2].details["standing"] == ["reserve", "charge"]
    assert recover().recovered == []
    assert effects("a") == ["reserve", "charge"]


def test_resolving_a_step_closes_its_doubt_and_keeps_the_status(store):
    shop.run(Order(), "a", charge="down")
    assert ops.get("a").in_doubt == ["charge"]
    refused("'reserve' is not in doubt", ops.resolve, "a", "reserve")
    record = ops.resolve("a", "charge", reason="no charge at the bank", actor="on-call")
    assert (record.status, record.in_doubt, record.attention) == ("compensated", [], [])
    assert (record.steps[1].state, record.steps[1].stands) == ("resolved", False)
    assert signed("a") == [("doubt_closed", "on-call", "no charge at the bank")]
    refused("no step is in doubt", ops.resolve, "a", "charge")


def test_of_several_doubts_one_must_be_named_exactly(store):
    shop.set_fault("charge")
    with saga.transaction(id="a"):
        for _ in range(2):
            with suppress(ConnectionError):
                Order().charge()
    refused("name one of the steps in doubt", ops.resolve, "a")
    refused("more than one call.*charge#0, charge#1", ops.resolve, "a", "charge")
    assert ops.resolve("a", "charge#1", reason="checked").doubts == {0: "charge"}
    refused("not in doubt", ops.resolve, "a", "charge#1")


def test_a_doubt_can_be_closed_while_its_owner_carries_on(store):
    order = Order()
    shop.set_fault("charge")
    with order.transaction(id="a"):
        with suppress(ConnectionError):
            order.charge()
        order.reserve()
        ops.resolve("a", reason="no charge at the bank")
        order.ship()
    record = ops.get("a")
    assert (record.status, record.attention) == ("completed", [])


def test_undo_compensates_a_completed_transaction_and_says_what_it_could_not(store):
    Order().run("a")
    assert ops.undo("a", reason="fraud", actor="risk").status == "compensating"
    recover()
    record = ops.get("a")
    assert (record.status, record.trigger, record.not_undone) == ("compensated", "fraud", ["ship"])
    assert effects("a") == ["reserve", "charge", "ship", "refund", "release"]
    refused("it is compensated", ops.undo, "a")


def test_undo_ends_a_pause_early(store):
    shop.pause("a")
    ops.undo("a", reason="the customer called")
    assert recover().recovered == ["a"]
    assert effects("a") == ["reserve", "release"]


def test_undo_is_refused_past_a_pivot_or_a_confirm():
    Ticket().run("pivot")
    refused("past its pivot", ops.undo, "pivot")
    ticket = Ticket()
    with ticket.transaction(id="confirm"):
        ticket.hold()
    refused("confirmed steps", ops.undo, "confirm")


def test_an_action_that_does_not_fit_the_status_is_refused(store):
    Order().run("done")
    shop.park("parked")
    with pytest.raises(SoldOut), (order := Order()).transaction(id="live"):
        order.reserve()
        for action in (ops.retry, ops.skip, ops.resolve):
            refused("it is running", action, "live")
        raise SoldOut
    for action in (ops.retry, ops.skip, ops.resolve):
        refused("it is completed", action, "done")
    refused("it is compensation_failed", ops.undo, "parked")
    assert [ops.get(id).actions for id in ("done", "parked", "live")] == [
        ["undo"],
        ["retry", "skip", "resolve"],
        [],
    ]


@pytest.mark.parametrize("action", ACTIONS)
def test_an_action_needs_a_known_id_and_a_reason(action):
    shop.park("a")
    with pytest.raises(ops.UnknownTransaction, match="no transaction 'b'"):
        action("b", reason="because")
    for reason in ("", "  ", None):
        with pytest.raises(UsageError, match="reason"):
            action("a", reason=reason)


def test_a_reason_with_nul_or_a_surrogate_is_kept_spelled_out(store):
    shop.park("a")
    ops.retry("a", reason="a\0b\ud800'; --")
    assert signed("a")[0][2] == r"a\x00b\ud800'; --"


def test_a_transaction_whose_code_is_gone_is_resolved_and_never_called_compensated(sqlite_store):
    shop.park("a")
    ops.retry("a", reason="try again")
    damage(sqlite_store, ["state"], facts='{"slot": 0, "saga": ["gone.Order"]}')
    assert list(recover().skipped) == ["a"]
    assert "gone.Order" in ops.get("a").unloadable

    refused("still stand", ops.resolve, "a")
    record = ops.resolve("a", force=True, reason="settled by hand")
    assert (record.status, record.attention, record.damage) == ("resolved", [], None)


@pytest.mark.parametrize("data", ["{", "[1]", '"text"', '{"to": "nowhere"}'])
def test_a_damaged_record_can_be_read_and_only_be_resolved(sqlite_store, data):
    shop.park("a")
    damage(sqlite_store, ["status"], facts=data)
    record = ops.get("a")
    assert "damaged" in record.damage
    assert record.history[0].kind == "began"
    refused("damaged", ops.retry, "a")
    refused("cannot be checked", ops.resolve, "a")
    assert ops.resolve("a", force=True, reason="settled by hand").status == "resolved"
