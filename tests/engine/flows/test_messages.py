import threading
from contextvars import Context
from datetime import timedelta
from functools import partial

import pytest

from sagadsl import NotReceiving, UnknownTransaction, UnstorableValue, UsageError, flow, ops, saga
from tests.engine.flows.kit import Job, deploy, refuse, work, world


def test_messages_are_received_oldest_first_and_may_come_early(every_store):
    deploy(lambda job: [flow.receive(name, timeout=0, default="none") for name in "abaa"])
    handle = Job().submit("job")
    for name, value in ("b", "é\0"), ("a", 1), ("a", 2):
        assert saga.send("job", name, value)
    assert list(work().attention) == []
    assert handle.result() == [1, "é\0", 2, "none"]


def test_a_key_is_a_repeat_in_every_status(store):
    deploy(lambda job: flow.receive("paid", timeout=None))
    Job().submit("job")
    assert [saga.send("job", "paid", n, key="event-1") for n in (1, 2)] == [True, False]
    assert list(work().attention) == []
    assert saga.send("job", "paid", 3, key="event-1") is False
    with pytest.raises(NotReceiving) as caught:
        saga.send("job", "paid", 4, key="event-2")
    assert (caught.value.status, saga.handle("job").result()) == ("completed", 1)


def test_a_sender_is_not_told_to_refund_while_an_operator_may_have_the_flow_go_on(store):
    world.faults["notify"] = [ConnectionError(), ConnectionError()]
    deploy(lambda job: (job.ship(), job.tell("notify"), flow.receive("paid", timeout=None)))
    Job().submit("job")
    assert work().status == "completion_failed"
    with pytest.raises(NotReceiving, match="send the message again later") as caught:
        saga.send("job", "paid")
    assert "refund" not in str(caught.value)
    ops.retry("job", reason="The mail is back.")
    assert saga.send("job", "paid")
    assert work().status == "completed"


@pytest.mark.parametrize("left", [-0.5, timedelta(seconds=-1)])
def test_a_wait_for_less_than_nothing_says_how_to_wait_for_a_deadline(left):
    deploy(lambda job: flow.receive("paid", timeout=left))
    with pytest.raises(UsageError, match="give the deadline itself"):
        Job().run()


def test_only_a_flow_that_exists_takes_a_message(store):
    with pytest.raises(UnknownTransaction):
        saga.send("nobody", "paid")
    with saga.transaction("block"), pytest.raises(NotReceiving):
        saga.send("block", "paid")
    Job().submit("job")
    with pytest.raises(UnstorableValue):
        saga.send("job", "paid", threading.Lock())


def test_a_message_that_was_never_received_needs_attention_once_the_flow_is_over(store):
    deploy(lambda job: flow.receive("go", timeout=None))
    Job().submit("job")
    saga.send("job", "paid", 100)
    assert list(work().attention) == []
    saga.send("job", "go")
    assert list(work().attention) == ["unreceived"]
    assert ops.prune(0) == 0


def test_a_flow_in_its_caller_gets_a_message_from_another_thread(store):
    sender = threading.Thread(target=saga.send, args=("job", "go", 5))
    deploy(lambda job: (sender.start(), flow.receive("go", timeout="1h"))[1])
    assert Job().run("job").result == 5
    sender.join()


@pytest.mark.parametrize(
    "action", [ops.undo, partial(ops.resolve, force=True)], ids=["undo", "forced resolve"]
)
def test_a_message_that_a_stranded_flow_has_only_taken_is_listed_when_an_operator_ends_it(action):
    deploy(lambda job: [flow.receive("paid", timeout=None), 1 / 0])
    Job().submit("job")
    saga.send("job", "paid")
    assert work().attention == ["unloadable"]
    action("job", reason="given up")
    assert work().attention == ["unreceived"]


@pytest.mark.parametrize("then", ["refuses", "waits", "takes a step"])
def test_one_that_the_flow_has_gone_on_from_stays_received(then):
    @deploy
    def body(job):
        flow.receive("answer", timeout=None)
        if then == "refuses":
            refuse()
        elif then == "waits":
            flow.sleep("1d")
        else:
            job.do("a")
            raise NameError

    Job().submit("job")
    saga.send("job", "answer")
    if work().status != "compensated":
        ops.undo("job", reason="given up")
    assert (work().status, work().attention) == ("compensated", [])


@pytest.mark.parametrize(
    "then",
    [lambda: None, lambda: flow.sleep("1d"), lambda: flow.receive("address", timeout=None)],
    ids=["returns", "sleeps", "receives"],
)
def test_one_that_the_flow_took_before_it_heard_of_an_undo_is_listed(then):
    @deploy
    def body(job):
        job.do("a")
        flow.receive("paid", timeout=None)
        Context().run(ops.undo, "job", reason="changed their mind")
        then()

    Job().submit("job")
    saga.send("job", "paid")
    saga.send("job", "address")
    record = work()
    assert (record.status, {message.state for message in record.messages}) == ("compensated", {"unreceived"})
