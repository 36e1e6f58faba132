"""What the command line tells the person on call, in the cases in which it is easiest to mislead them."""

import re
from contextlib import suppress

import pytest

from sagadsl import Backoff, SagaError, Worker, configure, flow, ops, saga
from tests.cli.conftest import APP
from tests.engine.flows.kit import Job, deploy, fresh_world, work  # noqa: F401
from tests.ops import shop
from tests.ops.shop import Order, SoldOut
from tests.ops.struggling import leave_retrying, running
from tests.ops.test_finding import begin
from tests.support.servers import eventually


def row(shown, name):
    return (re.search(rf"(?m)^{name}  +(.*)", shown) or [None, None])[1]


def test_a_refund_that_timed_out_is_looked_up_before_any_work_by_hand(cli):
    shop.park("a")
    shown = cli("show", "a").stdout
    assert [row(shown, name) for name in ("stands", "may stand", "no effect")] == [
        "reserve",
        "charge",
        "ship",
    ]
    look_up, advice = shown.partition("Before any work by hand")[2].split("Next")
    assert shop.keys("a", "charge")[0] in look_up and shop.keys("a", "refund")[0] in look_up
    assert "If charge is not in effect, or once you have undone it by hand" in advice


def test_an_outcome_is_recorded_and_shown_from_then_on(cli):
    shop.run(shop.Ticket(), "t", issue="down")
    assert "no_effect, undone, stands" in cli.error("resolve", "t", "--outcome=yes", "--reason=r", exit=2)
    cli("resolve", "t", "--step", "issue", "--outcome", "stands", "--reason", "it did ship")
    shown = cli("show", "t").stdout
    assert row(shown, "stands") == "hold, issue" and "it did ship  it stands" in shown


def test_repeated_steps_are_numbered_everywhere(cli):
    configure(on_alert=(alerts := []).append)
    with suppress(SagaError), (order := Order()).transaction("a"):
        for cents in range(13):
            order.charge(cents)
        shop.set_fault("refund")
        raise SoldOut
    shown = cli("show", "a").stdout
    assert (row(shown, "attention"), row(shown, "may stand")) == ("failed at charge#12", "charge#12")
    assert "refund#12 gave up" in row(shown, "meaning") and "undo charge#12 failed (attempt 2)" in shown
    assert "charge#12" in cli("list").stdout and "charge#12" in alerts[0].message
    cli("skip", "a", "refund#12", "--reason", "by hand")


def test_what_is_overdue_stays_listed_when_another_transaction_is_retried(store, cli):
    shop.park("other")
    shop.crash("dead")
    eventually(lambda: ops.get("dead").is_abandoned)
    configure(alert_after=0.5)
    eventually(lambda: ops.get("dead").attention == ["overdue"])
    cli("retry", "other", "--reason", "fixed", *APP)
    assert [(record.id, record.attention) for record in ops.find(attention=True)] == [("dead", ["overdue"])]


@pytest.mark.slow
def test_a_killed_process_is_not_said_to_be_going_forward(store, cli):
    shop.crash("dead")
    eventually(lambda: cli.json("show", "dead")["is_abandoned"])
    shown = cli("show", "dead").stdout
    assert row(shown, "meaning") == "It is waiting for recovery to take it over."
    assert row(shown, "may stand") == "ship" and "sagadsl recover" in shown and "running  " not in shown
    assert "for recovery" in cli("list").stdout
    with running("alive"):
        assert row(cli("show", "alive").stdout, "meaning") == "It is going forward."


def test_an_action_on_all_of_a_saga_needs_a_name_that_means_one(cli):
    shop.park("ours")
    begin("theirs", "eu.tests.ops.shop.Order")
    refusal = cli.error("retry", "--all", "--saga", "Order", "--reason", "fixed", exit=2)
    assert "eu.tests.ops.shop.Order, tests.ops.shop.Order" in refusal
    assert "Retried 1 " in cli("retry", "--all", "--saga", "tests.ops.shop.Order", "--reason", "fixed").stdout


def test_a_part_of_an_id_is_searched_for_and_show_points_to_the_search(cli):
    for id in ("order-10452", "order-7"):
        begin(id)
    assert [record["id"] for record in cli.json("list", "--search", "10452")] == ["order-10452"]
    assert "Did you mean 'order-10452'?" in cli.error("show", "10452", exit=1)
    assert "Did you mean" not in cli.error("show", "nothing", exit=1)
    assert "search" in cli.error("retry", "--all", "--search", "", "--reason", "an empty variable", exit=2)


def test_the_list_is_sorted_by_the_time_that_it_shows(cli):
    for id in ("old", "new"):
        Order().run(id)
    shop.set_fault("refund")
    cli("undo", "old", "--reason", "fraud", *APP, exit=1)
    assert [line.split()[0] for line in cli("list").stdout.splitlines()[1:]] == ["old", "new"]


@saga(max_compensation_attempts=4, backoff=Backoff(0.02, 0.02, jitter=False), hand_off_after=0.001)
class PatientOrder(Order): ...


def test_a_worker_that_backs_off_is_not_said_to_have_been_taken_over(cli, monkeypatch):
    monkeypatch.setattr("sagadsl.engine.live.patience.SHORT_WAITS", 0)  # It lets go for each backoff.
    shop.run(PatientOrder(), "a", ship="refuses", refund="down")
    shop.set_fault("refund")
    with Worker(poll=0.01):
        eventually(lambda: ops.get("a").status == "compensation_failed")
    shown = cli("show", "a").stdout
    assert shown.count("claimed") > 1 and "took over" not in shown


def test_names_reasons_and_errors_are_kept_as_typed(cli):
    typed = "山田\u3000太郎\u00a0👩\u200d💻"
    with suppress(ValueError), (order := Order()).transaction("a"):
        order.reserve()
        raise ValueError("2 errors\n\tcents: too few\nstatus  completed")
    Order().run("b")
    entry = next(e for e in ops.undo("b", reason=f"{typed}\r\nline 2", actor=typed).history if e.actor)
    assert (entry.actor, entry.reason) == (typed, f"{typed}\nline 2")
    assert f"by {typed}: {typed}\n      | line 2" in cli("show", "b").stdout
    assert ops.get("a").trigger == "ValueError: 2 errors\n\tcents: too few\nstatus  completed"
    assert re.search(r"2 errors\n +\| +cents: too few\n +\| status  completed", cli("show", "a").stdout)


def test_a_pause_has_its_name_and_its_expiry(cli):
    with (order := Order()).transaction("a") as tx:
        order.reserve()
        tx.pause("3d", name="approval")
    waits = f"to be resumed at 'approval' until {ops.get('a').due_at:%Y-%m-%d %H:%M:%S}Z"
    assert row(cli("show", "a").stdout, "waits") == waits and waits in cli("list").stdout


def test_the_holder_of_a_lock_names_those_that_wait_for_it(store, cli):
    with running("first", lock="account"):
        for id in ("second", "third"):
            Order().submit(id, lock=["account", "other"])
        assert row(cli("show", "first").stdout, "in line") == "'second', 'third' for 'account'"
        assert cli.json("show", "first")["blocking"][0] == {"key": "account", "id": "second"}
        assert cli.json("show", "second")["blocking"] == []


def test_each_step_of_a_flow_has_its_branch(cli):
    deploy(lambda job: (job.do("a"), flow.parallel(lambda: job.do("b"), lambda: job.do("c"), limit=1)))
    Job().submit("job")
    work()
    assert [step["branch"] for step in cli.json("show", "job")["steps"]] == ["", "1.1", "1.2"]
    assert re.search(r"BRANCH.*\n.*\n  1  1\.1 +do", cli("show", "job").stdout)


def waiting_for_approval():
    deploy(lambda job: flow.receive("approval", timeout=None))
    Job().submit("job")
    return work()


@pytest.mark.parametrize(
    ("words", "value"),
    [(["False"], False), (['{"by": "A"}'], {"by": "A"}), ([], None), (["--text", "no"], "no")],
)
def test_a_message_is_sent_with_its_reason_in_the_audit_trail(store, cli, words, value):
    waiting_for_approval()
    assert "sagadsl send job approval VALUE --key KEY --reason WHY" in cli.json("show", "job")["next"]
    app = ("--app", "tests.engine.flows.kit")
    assert cli("send", "job", "approval", *words, "--reason", "by phone", *app).stdout == "job: completed\n"
    assert saga.handle("job").result() == value
    assert re.search(r"send_requested +by .*: by phone  the message 'approval'", cli("show", "job").stdout)


def test_nobody_is_advised_to_send_a_message_that_has_come(cli):
    waiting_for_approval()
    saga.send("job", "approval", True)
    shown = cli("show", "job").stdout
    assert "sagadsl send" not in shown and row(shown, "waits").endswith("'approval', which has come")


def test_a_send_that_is_mistyped_repeated_stale_or_late_changes_nothing(cli):
    def send(*words, exit=0):
        return cli("send", "job", *words, "--reason", "by phone", exit=exit).stderr

    seen = waiting_for_approval().revision
    assert "double quotes" in send("approval", "no", exit=2)
    assert "not waiting for 'aproval'" in send("aproval", "true", "--key", "k")
    assert "nothing was sent" in send("aproval", "true", "--key", "k")
    assert "has changed" in send("approval", "true", "--revision", seen, exit=1)
    cli("undo", "job", "--reason", "not wanted")
    assert "receives no more" in send("approval", "true", exit=1)
    record = ops.get("job")
    assert len(record.messages) == sum(entry.kind == "send_requested" for entry in record.history) == 1
    Order().run("plain")
    assert "not a flow" in cli.error("send", "plain", "approval", "--reason", "r", exit=1)


def test_a_send_that_loses_a_race_with_the_end_says_so_in_the_trail(sqlite_store, monkeypatch):
    from sagadsl.store.sqlite.store import SqliteStore

    def after_an_undo(store, envelope):
        ops.undo("job", reason="not wanted")
        return send(store, envelope)

    waiting_for_approval()
    send = SqliteStore.send
    monkeypatch.setattr(SqliteStore, "send", after_an_undo)
    with pytest.raises(ops.ActionRefused, match="receives no more"):
        ops.send("job", "approval", True, reason="by phone")
    assert ops.get("job").history[-1].remark == "the message 'approval', which was refused"


def test_a_late_copy_of_a_message_that_was_received_is_not_simply_to_be_refunded(cli):
    waiting_for_approval()
    assert "Give the key that its sender would" in cli("show", "job").stdout
    cli("send", "job", "approval", "true", "--reason", "the webhook was lost")
    saga.send("job", "approval", True, key="evt_81")
    saga.send("job", "paid", 1999)
    work()
    shown = cli("show", "job").stdout
    assert "approval#2. Refund nothing if it only repeats approval#1, which was received" in shown
    assert "paid#3, such as by a refund" in shown


def test_whoever_may_release_held_work_is_told_to_look_for_later_steps(cli):
    shop.pause("a")
    cli("hold", "--reason", "restored")
    shown = cli("show", "a").stdout
    assert "Look for later steps too" in row(shown, "check first")
    assert "nobody was told that it completed. Recovery may then undo it:\n  sagadsl release a" in shown


def test_held_work_shows_the_keys_of_undos_that_its_record_has_not_seen(cli):
    shop.pause("a")
    cli("hold", "--reason", "restored")
    shown = cli("show", "a").stdout
    cli("release", "a", "--reason", "nothing more ran")
    cli("undo", "a", "--reason", "not wanted", *APP)
    assert shop.keys("a", "release")[0] in shown


def test_retry_all_leaves_out_a_failed_step_whose_key_depends_on_a_look_up(cli):
    for id in ("doubted", "by-hand", "harmless"):
        shop.run(shop.Ticket(), id, mail="down")
    ops.resolve("by-hand", "mail", reason="recalled")
    ops.resolve("harmless", "mail", outcome="no_effect", reason="it never left")

    def retry(id, *options, exit):
        return cli("retry", "--all", "--search", id, "--reason", "it is back", *options, exit=exit).output

    assert "may act twice under a new key" in retry("doubted", "--new-key", exit=1)
    assert "recorded as undone by hand" in retry("by-hand", exit=1)
    assert {record.status for record in ops.find()} == {"completion_failed"}
    for words in [("doubted",), ("by-hand", "--new-key"), ("harmless", "--new-key")]:
        assert "Retried 1 " in retry(*words, exit=0)


def test_the_keys_are_still_shown_after_a_skip_whose_work_by_hand_comes_afterwards(cli):
    leave_retrying("a")
    shop.park("gave-up")
    for id in ("a", "gave-up"):
        cli("skip", id, "charge", "--reason", "the bank is gone", *APP)
    look_up = cli("show", "a").stdout.partition("Before any work by hand")[2]
    assert "was to finish by hand" in look_up and shop.keys("a", "refund")[0] in look_up
    assert "Before any work by hand" not in cli("show", "gave-up").stdout


def test_a_doubt_is_not_stated_as_a_fact_and_the_default_outcome_is_said_aloud(cli):
    for id in ("a", "b"):
        shop.run(Order(), id, charge="down")
    assert row(cli("show", "a").stdout, "meaning") == "It was rolled back, but 1 step may stand."
    assert "charge is recorded as undone by hand" in cli("resolve", "a", "--reason", "it went through").stderr
    assert cli("resolve", "b", "--outcome", "undone", "--reason", "refunded").stderr == ""
