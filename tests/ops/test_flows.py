"""What an operator sees of a flow, and does to it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from sagadsl import UsageError, configure, flow, ops, recover, saga
from sagadsl.ops.queries import open_store
from tests.engine.flows.kit import Job, deploy, fresh_world, refuse, work
from tests.engine.flows.kit import world as provider

__all__ = ["fresh_world"]
WHY = {"reason": "refunded", "actor": "on-call"}
pytestmark = pytest.mark.usefixtures("store")


@pytest.fixture
def alerts():
    heard = []
    configure(on_alert=heard.append)
    return heard


def ended_with(*names):
    deploy(lambda job: job.do("a"))
    Job().submit("job")
    for number, name in enumerate(names, 1):
        saga.send("job", name, key=f"evt_{number}")
    return work()


def states():
    return [message.state for message in ops.get("job").messages]


def test_a_message_that_came_after_an_operator_looked_stops_their_send_and_not_their_undo():
    deploy(lambda job: flow.receive("paid", timeout=None))
    Job().submit("job")
    seen = work().revision
    saga.send("job", "paid")
    with pytest.raises(ops.ActionRefused, match="changed"):
        ops.send("job", "paid", revision=seen, **WHY)
    assert states() == ["pending"]
    ops.undo("job", revision=seen, **WHY)
    assert (work().status, states()) == ("compensated", ["unreceived"])


def test_a_message_does_not_keep_a_held_flow_from_being_released():
    deploy(lambda job: flow.receive("paid", timeout=None))
    Job().submit("job")
    work()
    ops.hold(**WHY)
    seen = ops.get("job").revision
    saga.send("job", "paid")
    assert ops.release("job", revision=seen, **WHY).held is None


def test_a_record_says_what_its_flow_waits_for_and_what_it_has_had():
    deploy(
        lambda job: (
            flow.patched("v2"),
            flow.receive("a", timeout=None),
            flow.receive_any("b", "c", timeout="3d"),
        )
    )
    Job().submit("job")
    assert (ops.get("job").status, ops.get("job").wait, ops.get("job").actions) == ("queued", None, ["undo"])
    assert work().wait == ops.Wait(["a"], None)
    saga.send("job", "other")
    saga.send("job", "a", 7, key="evt")
    record = work()
    assert record.wait.names == ["b", "c"]
    assert abs(record.wait.until - datetime.now(UTC) - timedelta(days=3)) < timedelta(minutes=5)
    assert [(m.number, m.name, m.key, m.state, m.value) for m in record.messages] == [
        (1, "other", None, "pending", "null"),
        (2, "a", "evt", "received", "7"),
    ]
    assert (record.is_flow, record.patches, record.result, record.attention) == (True, ["v2"], None, [])


def test_a_wait_until_the_end_of_time_can_be_read():
    deploy(lambda job: flow.sleep(datetime.max.replace(tzinfo=UTC)))
    Job().submit("job")
    record = work()
    assert record.wait.until.year == record.due_at.year == 9999


def test_a_flows_result_is_what_it_returned_and_never_its_error():
    assert ended_with().result == '"A"'
    deploy(lambda job: refuse())
    Job().submit("refused")
    recover()
    assert ops.get("refused").result is None


@pytest.mark.parametrize("error", [None, TimeoutError()])
def test_a_step_without_effect_never_stands(error):
    provider.faults["dns"] = [error] * 20 if error else []
    deploy(lambda job: (job.look("dns"), refuse()))
    Job().submit("job")
    record = work()
    assert (record.status, record.attention, record.not_undone) == ("compensated", [], [])
    [step] = record.steps
    assert (step.state, step.effect, step.standing) == ("raised" if error else "done", False, "no_effect")


def test_waiting_is_not_overdue_but_being_left_when_due_is(alerts):
    configure(alert_after=0.01)
    deploy(lambda job: flow.receive("go", timeout="3d"))
    Job().submit("job")
    Job().submit("later", delay="3d")
    recover()
    alerts.clear()  # Either may have been overdue before its first turn.
    time.sleep(0.02)
    recover()
    assert (ops.find(attention=True), ops.stats().attention, ops.stats().waiting, alerts) == ([], 0, 0, [])
    saga.send("job", "go")
    time.sleep(0.02)
    assert [(record.id, record.attention) for record in ops.find(attention=True)] == [("job", ["overdue"])]


@pytest.mark.parametrize("ending", ["completed", "compensated", "compensation_failed", "undone", "resolved"])
def test_an_unreceived_message_needs_attention_however_the_flow_ends(alerts, ending):
    def body(job):
        job.do("a")
        flow.receive("go", timeout=None)
        return None if ending == "completed" else refuse()

    deploy(body)
    provider.faults["-a"] = [ConnectionError()] * 2 * (ending == "compensation_failed")
    Job().submit("job")
    saga.send("job", "paid")
    assert (work().attention, alerts) == ([], [])
    with pytest.raises(ops.ActionRefused, match="may still receive"):
        ops.resolve("job", message="paid", **WHY)
    saga.send("job", "go")
    if ending == "undone":
        ops.undo("job", **WHY)
    elif ending == "resolved":
        deploy(lambda job: None)
        assert work().unloadable
        ops.resolve("job", force=True, **WHY)
    work()
    record = work()
    assert record.status == ending.replace("undone", "compensated")
    assert "unreceived" in record.attention and record.unreceived[1] == "paid"
    [alert] = [alert for alert in alerts if alert.cause == "unreceived"]
    assert "'paid'" in alert.message or "'go'" in alert.message
    for number in record.unreceived:
        closed = ops.resolve("job", message=number, **WHY)
    assert "unreceived" not in closed.attention and closed.status == record.status
    assert (closed.history[-1].kind, closed.history[-1].actor) == ("message_closed", "on-call")


def test_a_flow_that_ends_in_its_caller_alerts_without_a_worker(alerts):
    provider.gates["a"] = lambda: saga.send("job", "paid")
    deploy(lambda job: job.do("a"))
    Job().run("job")
    assert [(alert.cause, alert.status) for alert in alerts] == [("unreceived", "completed")]
    recover()
    assert len(alerts) == 1


@pytest.mark.parametrize("typed", [2, "2", "#2", " 2 ", "paid", "Paid", "paid#2", "evt_2"])
def test_a_message_is_named_by_number_name_or_key_and_closed_once(typed):
    ended_with("note", "paid", "2")
    ops.resolve("job", message=typed, **WHY)
    with pytest.raises(ops.ActionRefused, match=r"not unreceived \(that is: note#1, 2#3\)"):
        ops.resolve("job", message=typed, **WHY)
    assert states() == ["unreceived", "closed", "unreceived"]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"message": "paid"}, ops.ActionRefused, "more than one message 'paid'.*paid#1, paid#2"),
        ({"message": 9}, ops.ActionRefused, "paid#1, paid#2"),
        ({"message": ""}, ops.ActionRefused, "paid#1, paid#2"),
        ({}, ops.ActionRefused, "--message"),
        ({"force": True}, ops.ActionRefused, "--message"),
        ({"step": "paid"}, ops.ActionRefused, "--message"),
        ({"step": "do", "message": 1}, UsageError, "by itself"),
        ({"message": 1, "revision": "old"}, ops.ActionRefused, "changed"),
    ],
)
def test_an_unclear_request_closes_no_message(options, error, words):
    ended_with("paid", "paid")
    with pytest.raises(error, match=words):
        ops.resolve("job", **options, **WHY)
    assert states() == ["unreceived"] * 2


def test_of_rivals_one_closes_each_message():
    ended_with("a", "b", "c")

    def close(number):
        with suppress(ops.ActionRefused):
            ops.resolve("job", message=number, **WHY)
            return number

    with ThreadPoolExecutor(6) as pool:
        assert sorted(filter(None, pool.map(close, [1, 2, 3] * 2))) == [1, 2, 3]
    assert sum(entry.kind == "message_closed" for entry in ops.get("job").history) == 3


def test_a_message_cannot_be_closed_while_a_retry_could_still_receive_it():
    deploy(lambda job: (job.ship(), job.tell("mail"), flow.receive("paid", timeout=None)))
    provider.faults["mail"] = [ConnectionError()] * 2
    Job().submit("job")
    saga.send("job", "paid")
    assert (work().status, ops.get("job").closable_messages) == ("completion_failed", [])
    with pytest.raises(ops.ActionRefused, match="Retry, skip or resolve the transaction first"):
        ops.resolve("job", message=1, **WHY)
    ops.retry("job", **WHY)
    assert (work().status, states()) == ("completed", ["received"])


def test_prune_keeps_an_unreceived_message_until_it_is_closed_and_then_deletes_it():
    uid = ended_with("paid").cursor
    assert ops.prune(0) == 0
    ops.resolve("job", message="paid", **WHY)
    assert ops.prune(0) == 1
    assert open_store(None).messages(uid) == []
