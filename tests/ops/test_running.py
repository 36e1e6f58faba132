"""The undo of a running transaction, and what a record says of locks, labels and repeats."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sagadsl import ActionRefused, Cancelled, Saga, configure, flow, ops, recover, saga, step
from tests.engine.flows.kit import Job, deploy
from tests.ops import shop
from tests.ops.struggling import in_thread, running
from tests.support.servers import eventually

WHY = {"reason": "not wanted"}


def test_an_undo_is_pending_until_the_owner_stops(store):
    with running("o") as (_, ending):
        record = ops.undo("o", **WHY)
        assert (record.status, record.undo_pending, record.actions) == ("running", True, [])
    assert isinstance(ending.exception(), Cancelled)
    assert (ops.get("o").undo_pending, shop.effects("o")) == (False, ["reserve", "release"])


def test_a_revision_outlives_another_step(store):
    with running("o") as (take_a_step, _):
        seen = ops.get("o").revision
        take_a_step()
        assert ops.get("o").revision != seen
        ops.undo("o", revision=seen, **WHY)
    assert shop.effects("o") == ["reserve", "charge", "refund", "release"]


def test_a_revision_does_not_outlive_the_completion_or_fit_another_transaction(store):
    with running("o"), running("other"):
        seen = ops.get("o").revision
        for wrong in (seen, "", "1.2.3"):
            with pytest.raises(ActionRefused, match="changed"):
                ops.undo("other", revision=wrong, **WHY)
    with pytest.raises(ActionRefused, match="changed"):
        ops.undo("o", revision=seen, **WHY)
    assert ops.get("o").status == "completed"


@saga
class Busy(Saga):
    @step
    def work(self):
        time.sleep(0.002)

    @work.compensate
    def unwork(self):
        pass


@pytest.mark.slow
def test_an_undo_lands_behind_a_long_history_of_quick_steps(store):
    is_long, is_over = threading.Event(), threading.Event()

    def work():
        with (busy := Busy()).transaction("b"):
            for _ in range(1000):
                busy.work()
            is_long.set()
            while not is_over.is_set():
                busy.work()

    with in_thread(work) as ending:
        try:
            assert is_long.wait(60)
            ops.undo("b", **WHY)
        finally:
            is_over.set()
    assert isinstance(ending.exception(), Cancelled)


def test_a_record_says_which_keys_it_holds_and_who_is_in_its_way(store):
    def lock_of(id):
        record = ops.get(id)
        return record.lock, record.lock_state, record.blocked_by

    shop.set_fault("ship")
    with suppress(ConnectionError):
        shop.Order().run("first", lock=["b", "a"], labels={"customer": 17})
    shop.mend("ship")
    for id in ("second", "third", "dropped"):
        shop.Order().submit(id, lock=["b", "c"] if id == "second" else "c")
    ops.undo("dropped", **WHY)
    assert ops.get("first").labels == {"customer": "17"}
    assert lock_of("first") == (["a", "b"], "holding", None)  # Its doubt keeps them.
    assert lock_of("second") == (["b", "c"], "waiting", ("b", "first"))
    assert lock_of("third") == (["c"], "waiting", ("c", "second"))
    assert lock_of("dropped") == (["c"], "free", None)
    ops.resolve("first", reason="not shipped")
    assert (lock_of("first")[1:], lock_of("second")[1:]) == (("free", None), ("waiting", None))


@saga
class Agent(Saga):
    @step(once_per="call_id")
    def book(self, call_id):
        shop.call("book")

    @book.compensate
    def unbook(self):
        shop.call("unbook")


@pytest.mark.parametrize("fails", [False, True])
def test_a_doubt_that_a_repeat_answered_is_nobodys_doing_and_pages_nobody_afterwards(store, fails):
    alerts = []
    configure(on_alert=alerts.append)
    with suppress(KeyError), (agent := Agent()).transaction("a"):
        shop.set_fault("book")
        with suppress(ConnectionError):
            agent.book("c1")
        shop.mend("book")
        agent.book("c1")
        alerts.clear()
        if fails:
            raise KeyError
    recover()
    record = ops.get("a")
    assert [(step.state, step.standing) for step in record.steps] == [
        ("repeated", "repeated"),
        ("compensated", "undone") if fails else ("done", "stands"),
    ]
    [closing] = [entry for entry in record.history if entry.kind == "doubt_closed"]
    assert (closing.actor, closing.remark) == (None, "call #1 repeated it under the same key, and returned")
    assert (record.attention, alerts) == ([], [])


def test_a_revision_of_a_flow_that_waits_in_its_caller_does_not_outlive_a_message(store):
    deploy(lambda job: (flow.receive("paid", timeout=60), flow.receive("shipped", timeout=60)))
    with ThreadPoolExecutor(1) as thread:
        caller = thread.submit(Job().run, "job")
        eventually(lambda: ops.find() and ops.get("job").wait)
        seen = ops.get("job").revision
        saga.send("job", "paid")
        eventually(lambda: (wait := ops.get("job").wait) and "shipped" in wait.names)
        try:
            with pytest.raises(ActionRefused, match="changed"):
                ops.undo("job", revision=seen, **WHY)
        finally:
            saga.send("job", "shipped")
    assert caller.result().status == "completed"
