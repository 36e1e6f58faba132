"""A flow in its caller and under a worker, when nothing crashes and no code changes."""

import asyncio
import errno
import threading
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

import sagadsl
from sagadsl import (
    CompletionFailed,
    DeadlineExceeded,
    NoMessage,
    Rejected,
    Saga,
    StillRunning,
    UsageError,
    Worker,
    flow,
    ops,
    saga,
    step,
)
from tests.engine.flows.kit import AsyncJob, Job, deploy, refuse, work, world


def test_run_goes_through_the_flow_and_gives_its_result(store):
    deploy(lambda job: [job.do(name) for name in "ab"])
    tx = Job().run()
    assert (tx.status, tx.result, world.ledger) == ("completed", ["A", "B"], ["a", "b"])
    assert saga.handle(tx.id).result() == ["A", "B"]


def test_a_flow_runs_without_a_store():
    deploy(lambda job: (job.do("a"), flow.sleep(0.001), flow.parallel(lambda: job.do("b")), refuse()))
    with pytest.raises(Rejected):
        Job().run(durable=False)
    assert world.ledger == ["a", "b", "-b", "-a"]


def test_a_submitted_flow_waits_without_an_owner_and_repeats_no_step(every_store):
    deploy(lambda job: (job.do("a"), flow.receive("go", timeout="3d"), job.do("b")))
    handle = Job().submit("job")
    assert (handle.status, world.ledger) == ("queued", [])
    record = work()
    assert (record.status, record.owner, world.ledger) == ("suspended", None, ["a"])
    with pytest.raises(StillRunning):
        handle.result(timeout=0)
    assert saga.send("job", "go", {"n": 1}) is True
    assert work().status == "completed"
    assert (handle.result(), world.ledger) == (("A", {"n": 1}, "B"), ["a", "b"])


async def test_an_async_flow_awaits_the_twins(store):
    @deploy
    async def body(job):
        both = await flow.parallel_async(lambda: job.do_async("a"), lambda: job.do_async("b"))
        await flow.sleep_async(0.01)
        return both, job.do("c"), await flow.receive_any_async("x", "y", timeout=None)

    async with Worker(poll=0.05):
        handle = await AsyncJob().submit_async("job")
        await saga.send_async("job", "y", 7)
        assert await handle.result_async(timeout=30) == (("A", "B"), "C", ("y", 7))
    assert sorted(world.ledger) == ["a", "b", "c"]


def test_a_blocking_worker_runs_an_async_flow():
    @deploy
    async def body(job):
        await job.do_async("a")
        await flow.sleep_async(0.01)
        await flow.parallel_async(lambda: job.do_async("b"))
        refuse()

    with Worker(poll=0.05), pytest.raises(Rejected, match="refused"):
        AsyncJob().submit().result(timeout=30)
    assert world.ledger == ["a", "b", "-b", "-a"]


async def test_an_async_worker_runs_a_sync_flow_off_its_loop():
    deploy(lambda job: (job.do("a"), flow.sleep(0.01), threading.current_thread().name)[2])
    async with Worker(poll=0.05):
        assert await (await Job().submit_async()).result_async(timeout=30) != threading.current_thread().name


def test_a_worker_in_the_same_process_does_not_wait_for_its_poll():
    deploy(lambda job: flow.receive("go", timeout=None))
    with Worker(poll="1h"):
        for number in range(3):
            handle = Job().submit()
            saga.send(handle.id, "go", number)
            assert handle.result(timeout=30) == number


def test_days_take_no_time_in_a_test(no_waiting):
    @deploy
    def body(job):
        job.do("a")
        flow.sleep("3d")
        flow.sleep(datetime.now(UTC) + timedelta(days=30))
        return flow.receive("go", timeout="1d", default="late")

    assert Job().submit().result(timeout=30) == "late"
    assert Job().run().result == "late"
    assert world.ledger == ["a", "a"]


def test_a_wait_that_nothing_can_end_does_not_hang_a_test(no_waiting):
    deploy(lambda job: flow.receive("go", timeout=None))
    with pytest.raises(StillRunning, match="suspended"):
        Job().submit().result()


def test_a_timeout_without_a_default_fails_the_flow(no_waiting):
    deploy(lambda job: (job.do("a"), flow.receive("go", timeout="1d")))
    with pytest.raises(NoMessage):
        Job().submit().result()
    assert world.ledger == ["a", "-a"]


@pytest.mark.parametrize("start", [Job.run, lambda job, **options: job.submit(**options).result()])
def test_the_transactions_timeout_counts_waits_and_cannot_be_swallowed(no_waiting, start):
    @deploy
    def body(job):
        job.do("a")
        try:
            flow.sleep("3d")
        except DeadlineExceeded:
            return "ignored"

    with pytest.raises(DeadlineExceeded):
        start(Job(), timeout="1d")
    assert world.ledger == ["a", "-a"]


def test_a_delay_keeps_it_queued(store):
    deploy(lambda job: job.do("a"))
    Job().submit("job", delay="1h")
    saga.send("job", "early")
    assert (work().status, world.ledger) == ("queued", [])


def test_an_error_is_the_same_live_and_in_replay_and_its_step_is_undone_once(store):
    seen = []

    @deploy
    def body(job):
        try:
            job.do("a")
        except OSError as error:
            seen.append((type(error), error.errno, error.args, error.__traceback__.tb_next is not None))
        flow.receive("go", timeout=None)

    world.faults["a"] = [ConnectionResetError(errno.ECONNRESET, "reset")]
    Job().submit("job")
    work()
    saga.send("job", "go")
    assert work().status == "completed"
    assert seen[0][:3] == (ConnectionResetError, errno.ECONNRESET, (errno.ECONNRESET, "reset"))
    assert (seen[1:], world.ledger) == (seen[:1], ["-a"])


def test_the_caller_of_run_gets_the_steps_own_error():
    deploy(lambda job: job.do("a"))
    world.faults["a"] = [error := KeyError("a")]
    with pytest.raises(KeyError) as caught:
        Job().run()
    assert caught.value is error


def test_a_savepoint_stays_open_across_a_wait_and_no_finally_runs_on_the_way_out(store):
    @deploy
    def body(job):
        job.do("a")
        try:
            with job.transaction():
                job.do("b")
                try:
                    flow.receive("go", timeout=None)
                finally:
                    job.do("c")
                refuse()
        except Rejected:
            flow.receive("again", timeout=None)
        job.do("d")

    Job().submit("job")
    assert (work().status, world.ledger) == ("suspended", ["a", "b"])
    saga.send("job", "go")
    assert (work().status, world.ledger[2:]) == ("suspended", ["c", "-c", "-b"])
    saga.send("job", "again")
    assert (work().status, world.ledger[5:]) == ("completed", ["d"])


def test_past_the_pivot_a_failed_step_waits_for_an_operator_and_goes_on(store):
    deploy(lambda job: (job.do("a"), job.ship(), job.tell("mail"), job.tell("sms")))
    for action, told in (ops.retry, ["mail", "sms"]), (partial(ops.skip, step="tell"), ["sms"]):
        world.ledger, world.faults["mail"] = [], [OSError("down"), OSError("down")]
        handle = Job().submit()
        sagadsl.recover()
        with pytest.raises(CompletionFailed):
            handle.result()
        action(handle.id, reason="it is back")
        sagadsl.recover()
        assert (handle.status, world.ledger) == ("completed", ["a", "ship", *told])


def test_a_step_that_only_reads_is_never_in_doubt():
    deploy(lambda job: job.look("dns"))
    world.faults["dns"] = [TimeoutError()]
    Job().submit("job")
    record = work()
    assert (record.status, list(record.attention)) == ("compensated", [])


def test_a_waiting_flow_can_be_undone(store):
    deploy(lambda job: (job.do("a"), flow.sleep("3d")))
    handle = Job().submit("job")
    work()
    ops.undo("job", reason="not wanted")
    assert (work().status, world.ledger) == ("compensated", ["a", "-a"])
    with pytest.raises(sagadsl.Cancelled):
        handle.result()


async def test_cancelling_run_in_a_wait_rolls_back():
    waiting = asyncio.Event()

    @deploy
    async def body(job):
        await job.do_async("a")
        waiting.set()
        await flow.sleep_async("1h")

    task = asyncio.create_task(AsyncJob().run_async("job"))
    await waiting.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (ops.get("job").status, world.ledger) == ("compensated", ["a", "-a"])


def test_a_stopping_worker_hands_on_between_two_steps():
    deploy(lambda job: (job.do("a"), job.do("b")))
    in_step, worker = threading.Event(), Worker()
    with worker:
        sweep = worker._sweep
        world.gates["a"] = lambda: (sweep.stop(), in_step.set())
        Job().submit("job")
        assert in_step.wait(30)
    assert world.ledger == ["a"]
    assert (work().status, world.ledger) == ("completed", ["a", "b"])


def test_submitted_work_does_not_keep_a_rollback_waiting():
    deploy(lambda job: job.do(f"n{job.size}"))
    undone, in_step, let_go = Job(0).run().id, threading.Event(), threading.Event()
    world.gates["n1"] = lambda: (in_step.set(), let_go.wait(60))
    backlog = [Job(1).submit() for _ in range(3)]
    with Worker(concurrency=1, poll=0.02):
        try:
            assert in_step.wait(30)
            ops.undo(undone, reason="not wanted")
            with pytest.raises(sagadsl.Cancelled):
                saga.handle(undone).result(timeout=30)
            assert [handle.status for handle in backlog] == ["running", "queued", "queued"]
        finally:
            let_go.set()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda job: Job().submit(), "step"),
        (lambda job: Job().run(), "step"),
        (lambda job: saga.send("other", "go"), "step"),
        (lambda job: ops.undo("other", reason="no"), "step"),
        (lambda job: ops.hold(reason="no"), "step"),
        (lambda job: ops.prune("1d"), "step"),
        (lambda job: saga.transaction(independent=True).__enter__(), "step"),
        (lambda job: (setattr(job, "size", 2), job.do("b")), "local variables"),
        (lambda job: setattr(job, "size", 2), "Job.size has changed"),
        (lambda job: flow.sleep(datetime(2030, 1, 1)), "zone"),
        (lambda job: flow.parallel(lambda: flow.sleep(1)), "cannot wait"),
        (lambda job: flow.parallel(job.ship), "pivot"),
        (lambda job: flow.parallel(job.look("b")), "takes functions"),
    ],
)
def test_what_replay_could_not_repeat_is_refused(mistake, advice):
    deploy(lambda job: (job.do("a"), mistake(job)))
    with pytest.raises(UsageError, match=advice):
        Job().run()
    assert world.ledger[-1] == "-a"


def test_the_call_after_the_limit_fails_the_flow(monkeypatch):
    monkeypatch.setattr("sagadsl.engine.flows.replay.MOST_CALLS", 3)
    deploy(lambda job: [job.do(name) for name in "abcd"])
    handle = Job().submit("job")
    work()
    with pytest.raises(UsageError, match="limit"):
        handle.result()
    assert world.ledger == ["a", "b", "c", "-c", "-b", "-a"]


@saga
class Line(Saga):
    @step
    def first(self):
        return world.act("first")

    @first.compensate
    def undo(self):
        world.act("-first")

    @step(rejects=KeyError)
    def second(self, first):
        return world.act("second") + first


def test_a_saga_without_a_flow_is_submitted_too(store):
    world.faults["second"] = [KeyError("gone")]
    failing = Line().submit()
    sagadsl.recover()
    passing = Line().submit()
    sagadsl.recover()
    with pytest.raises(KeyError, match="gone"):
        failing.result()
    assert passing.result() == {"first": "FIRST", "second": "SECONDFIRST"}
    assert world.ledger == ["first", "-first", "first", "second"]
