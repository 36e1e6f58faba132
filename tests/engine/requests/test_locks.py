import time

import pytest

from sagadsl import (
    ActionRefused,
    Busy,
    DeadlineExceeded,
    Status,
    UnknownTransaction,
    UsageError,
    flow,
    ops,
    recover,
    saga,
)
from sagadsl.core import attention, locks
from sagadsl.engine.configuration import settings
from tests.engine.flows.kit import Job, deploy, world


def holder_of(*keys):
    try:
        with saga.transaction(lock=keys, lock_wait=0, independent=True):
            return None
    except Busy as busy:
        return busy.holder


def test_a_key_is_held_from_the_start_to_the_end_and_a_refusal_records_nothing(every_store):
    with saga.transaction("first", lock=["a", 17]):
        with (
            pytest.raises(Busy) as caught,
            saga.transaction("second", lock=["b", "17"], lock_wait="1h", independent=True),
        ):
            pytest.fail("The block ran.")
        assert (caught.value.holder, caught.value.key, holder_of("b")) == ("first", "17", None)
    with pytest.raises(UnknownTransaction):
        ops.get("second")
    assert holder_of("a", 17) is None


def test_a_pause_a_failed_rollback_and_a_doubt_keep_the_key(store):
    with saga.transaction("paused", lock="p") as tx:
        tx.pause("1h")
    world.faults = {"-a": [OSError(), OSError()], "b": [OSError()]}
    with pytest.raises(Exception, match="not fully undone"), (job := Job()).transaction("failed", lock="f"):
        job.do("a")
        raise KeyError
    with pytest.raises(OSError), job.transaction("doubted", lock="d"):
        job.tell("b")
    assert [holder_of(key) for key in "pfd"] == ["paused", "failed", "doubted"]
    with saga.resume("paused"):
        assert holder_of("p") == "paused"
    ops.resolve("failed", force=True, reason="done by hand")
    ops.resolve("doubted", reason="checked")
    assert holder_of(*"pfd") is None


def test_submitted_ones_wait_in_order_and_callers_do_not_overtake_them(store):
    deploy(lambda job: (job.do(f"n{job.size}"), flow.receive("go", timeout=None)))
    Job(9).submit("later", lock="a", delay="1h")
    for size, keys in enumerate(["a", "ab", "b", "c"]):
        Job(size).submit(f"job-{size}", lock=list(keys))
    assert holder_of("b") == "job-1"
    for released, started in (None, ["n0", "n3"]), ("job-0", ["n1"]), ("job-1", ["n2"]):
        world.ledger = []
        if released:
            saga.send(released, "go")
        recover()  # If one is slow, another thread starts the next that has its keys free.
        assert sorted(world.ledger) == started


async def test_one_recovery_works_off_a_whole_line(store, mode):
    deploy(lambda job: job.do(f"n{job.size}"))
    ids = [Job(size).submit(lock="a").id for size in range(5)]
    assert (await mode.recover()).recovered == ids
    assert world.ledger == ["n0", "n1", "n2", "n3", "n4"]


def test_one_that_is_undone_or_runs_out_of_time_leaves_the_line(store):
    deploy(lambda job: job.do("a"))
    with saga.transaction("holder", lock="a"):
        late = Job().submit(lock="a", timeout=0.01, independent=True)
        Job().submit("unwanted", lock="a", independent=True)
        ops.undo("unwanted", reason="not wanted")
        time.sleep(0.02)
        recover()
        with pytest.raises(DeadlineExceeded):
            late.result(timeout=0)
    assert (holder_of("a"), world.ledger) == (None, [])


def test_the_undo_of_a_completed_transaction_takes_its_keys_again(store):
    deploy(lambda job: job.do("a"))
    Job().run("job", lock="a")
    with saga.transaction("holder", lock="a"), pytest.raises(ActionRefused, match="'holder'"):
        ops.undo("job", reason="not wanted")
    ops.undo("job", reason="not wanted")
    assert holder_of("a") == "job"
    recover()
    assert (holder_of("a"), world.ledger) == (None, ["a", "-a"])


def test_one_that_still_holds_its_key_is_undone_before_those_who_wait_for_it(every_store):
    deploy(lambda job: job.do("next"))
    world.faults = {"b": [OSError()]}
    with (job := Job()).transaction("doubted", lock="a"):
        job.do("a")
        with pytest.raises(OSError):
            job.tell("b")
    Job().submit("waiter", lock="a")
    ops.undo("doubted", reason="not wanted")
    recover()
    assert (world.ledger[-1], ops.get("waiter").blocked_by.id) == ("-a", "doubted")
    ops.resolve("doubted", reason="checked")
    recover()
    assert world.ledger[-2:] == ["-a", "next"]


@pytest.mark.parametrize(
    "options", [{"durable": False}, {"lock": ""}, {"lock": range(10**9)}, {"lock": True}]
)
def test_a_lock_that_cannot_work_is_refused(options):
    with pytest.raises(UsageError, match="lock"), saga.transaction(**{"lock": "a"} | options):
        pass


def test_a_savepoint_takes_no_lock():
    with saga.transaction(), pytest.raises(UsageError, match="lock="), saga.transaction(lock="a"):
        pass


def test_labels_find_transactions_and_go_with_them(every_store):
    deploy(lambda job: None)
    Job().run("run", labels={"customer": "c-17", "shop": 4})
    Job().submit("submitted", labels={"customer": "c-17"}, lock="a")
    with saga.transaction("block", labels={"customer": "'; é"}):
        pass

    def found(**labels):
        return [record.id for record in ops.find(labels=labels)]

    assert found(customer="c-17") == ["submitted", "run"]
    assert (found(customer="c-17", shop=4), found(customer="'; é"), found(shop="c-17")) == (
        ["run"],
        ["block"],
        [],
    )
    recover()
    assert (ops.prune(0), found(customer="c-17")) == (3, [])


@pytest.mark.parametrize("cause", [None, *attention.DOUBTS, attention.KEPT, attention.UNRECEIVED])
def test_each_stores_sql_agrees_with_the_rule_of_who_holds_a_key(store, cause):
    with saga.transaction("holder", lock="a"):
        pass
    opened = settings.active().open_store()
    if cause:
        opened._change("INSERT INTO saga_flags SELECT uid, ?, 0, '\"a\"' FROM saga_transactions", cause)
    for status in Status:
        opened._change("UPDATE saga_transactions SET status = ?", str(status))
        is_kept_in_doubt = cause == attention.KEPT and status in attention.COUNTS_ONLY_IN[cause]
        holds = locks.still_holds(status, has_doubts=cause in attention.DOUBTS or is_kept_in_doubt)
        assert opened.obstacle("another", ["a"]) == (("a", "holder") if holds else None), status
