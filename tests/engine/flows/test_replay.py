"""A flow whose code has changed under it, or whose branches failed."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from sagadsl import Rejected, flow, ops, recover_async, saga, step
from sagadsl.engine.blocks.scope import open_scope
from tests.engine.flows.kit import AsyncJob, Job, deploy, refuse, work, world
from tests.support.servers import eventually
from tests.support.trips import PATIENCE, Crashed, crash


def wait():
    return flow.receive("go", timeout=None)


def original(job):
    return job.do("a"), job.do("b"), wait(), job.do("c")


def suspend(body):
    deploy(body)
    Job().submit("job")
    assert work().status == "suspended"
    saga.send("job", "go")


def fails_early(job):
    try:
        with job.transaction():
            job.do("a")
            refuse()
    except Rejected:
        return job.do("b"), wait()


@pytest.mark.parametrize(
    ("changed", "difference"),
    [
        (
            lambda job: (job.do("a"), job.tell("b"), wait()),
            "the step tell, where its history has the step do",
        ),
        (lambda job: (job.do("a"), job.do("x"), wait()), "another value for 'name'"),
        (lambda job: (job.do("a"), wait()), "a wait for 'go', where"),
        (lambda job: (job.do("a"), job.do("b"), flow.sleep(1)), "a sleep, where"),
        (lambda job: job.do("a"), "its end"),
        (lambda job: (job.do("a"), refuse()), "Rejected"),
        (lambda job: flow.parallel(lambda: job.do("a"), lambda: job.do("b")), "the step do"),
        (lambda job: (job.do("a"), job.do("b"), job.no_such_thing), "AttributeError"),
        (fails_early, "now fails"),
    ],
)
def test_a_flow_that_diverges_neither_acts_nor_undoes(store, changed, difference):
    suspend(original)
    deploy(changed)
    record = work()
    assert (record.status, world.ledger) == ("suspended", ["a", "b"])
    assert difference in record.unloadable
    deploy(original)
    record = work()
    assert (record.status, record.unloadable, world.ledger) == ("completed", None, ["a", "b", "c"])


def test_code_that_keeps_what_was_rolled_back_diverges():
    suspend(fails_early)
    deploy(original)
    assert "rolled back" in work().unloadable
    assert world.ledger == ["a", "-a", "b"]


def test_a_flow_that_does_not_fit_can_still_be_undone():
    suspend(original)
    deploy(lambda job: None)
    work()
    ops.undo("job", reason="it is stranded")
    assert (work().status, world.ledger) == ("compensated", ["a", "b", "-b", "-a"])


def test_a_bug_after_new_steps_refunds_nobody(store):
    def buggy(job):
        with job.transaction():
            original(job)
            return 1 / 0

    suspend(buggy)
    record = work()
    assert (record.status, record.owner, world.ledger) == ("running", None, ["a", "b", "c"])
    assert "ZeroDivisionError" in record.unloadable
    deploy(original)
    assert (work().status, world.ledger) == ("completed", ["a", "b", "c"])


def test_an_error_raised_from_a_steps_is_on_purpose():
    @deploy
    def body(job):
        job.do("a")
        try:
            job.do("b")
        except KeyError as error:
            raise ValueError("no stock") from error

    world.faults["b"] = [KeyError()]
    handle = Job().submit("job")
    work()
    with pytest.raises(ValueError, match="no stock"):
        handle.result()
    assert world.ledger == ["a", "-a"]


def test_added_defaults_and_the_lengths_of_waits_are_not_compared():
    suspend(original)
    deploy(
        lambda job: (job.do(name="a", extra=None), job.do("b"), flow.receive("go", timeout=0), job.do("c"))
    )
    assert work().status == "completed"


def test_a_patch_is_false_only_for_flows_that_were_past_it():
    def patched(job):
        job.do("a")
        early = flow.patched("early") and job.do("x")
        job.do("b")
        wait()
        late = flow.patched("late") and job.do("y")
        flow.receive("end", timeout=None)
        return early, late

    suspend(original)
    deploy(patched)
    Job().submit("new")
    work()
    for id, name in ("new", "go"), ("new", "end"), ("job", "end"):
        saga.send(id, name)
        work()
    assert (saga.handle("job").result(), saga.handle("new").result()) == ((False, "Y"), ("X", "Y"))


def test_branches_run_side_by_side_and_are_replayed_by_position(store):
    world.meet("a", "b", "c")

    def body(job):
        def nested():
            return flow.parallel(lambda: job.do("b"), lambda: job.do("c")), job.do("d")

        return flow.parallel(lambda: job.do("a"), nested), wait()

    suspend(body)
    work()
    assert saga.handle("job").result() == (("A", (("B", "C"), "D")), None)
    assert sorted(world.ledger) == ["a", "b", "c", "d"]


def test_replay_keeps_to_the_limit_on_branches():
    running, crowds = set(), []

    def branch(job, number):
        running.add(number)
        crowds.append(len(running))
        job.do(f"part {number}")
        running.remove(number)

    suspend(lambda job: (flow.parallel(*(partial(branch, job, n) for n in range(100)), limit=4), wait()))
    with ThreadPoolExecutor(1) as worker:  # The main thread does not wait for the threads that it starts.
        record = worker.submit(work).result()

    assert (record.status, len(world.ledger), len(crowds)) == ("completed", 100, 200)
    assert max(crowds) <= 4


@pytest.mark.parametrize("last_step", ["d", "other"])
def test_under_a_lower_limit_every_branch_is_still_replayed_before_any_goes_on(last_step):
    def body(job, names, then, limit):
        def branch(name):
            return job.do(name), then(job, name)

        def pair(names):
            return flow.parallel(*(partial(branch, name) for name in names), limit=limit)

        return flow.parallel(partial(pair, names[:2]), partial(pair, names[2:]), limit=limit)

    world.meet(*"abcd")
    deploy(partial(body, names=[*"abcd"], then=lambda job, name: 1 / 0, limit=2))
    Job().submit("job")
    assert "ZeroDivisionError" in work().unloadable

    deploy(partial(body, names=[*"abc", last_step], then=lambda job, name: job.do(name * 2), limit=1))
    record = work()
    if last_step == "d":
        assert (record.status, sorted(world.ledger[4:])) == ("completed", ["aa", "bb", "cc", "dd"])
    else:
        assert ("another value" in record.unloadable, world.ledger[4:]) == (True, [])


def test_a_failed_branch_undoes_all_and_replay_raises_the_same_error(store):
    world.meet("a", "b")
    world.faults["b"] = [KeyError("b")]
    seen = []

    def body(job):
        try:
            flow.parallel(lambda: job.do("a"), lambda: job.do("b"), lambda: job.do("never"), limit=2)
        except KeyError as error:
            seen.append(error.args)
        return wait(), job.do("z")

    world.gates["never"] = lambda: world.faults.setdefault("never", [KeyError("b")])
    suspend(body)
    assert work().status == "completed"
    assert (seen, world.ledger) == ([("b",), ("b",)], ["a", "-a", "z"])


def test_a_bug_in_a_branch_undoes_nothing_under_a_worker():
    deploy(lambda job: flow.parallel(lambda: job.do("a"), lambda: 1 / 0, limit=1))
    Job().submit("job")
    assert "ZeroDivisionError" in work().unloadable
    deploy(lambda job: flow.parallel(lambda: job.do("a"), lambda: job.do("b"), limit=1))
    assert (work().status, world.ledger) == ("completed", ["a", "b"])


def test_a_step_that_an_abort_has_refused_takes_no_other_steps_place():
    def body(job):
        with job.transaction() as tx:
            try:
                job.do("a")
                tx.abort()
            finally:
                job.do("never")
        return job.do("b"), wait()

    suspend(body)
    assert (work().status, world.ledger) == ("completed", ["a", "-a", "b"])


def test_a_step_cannot_abort_since_no_replay_would():
    @step(effect=False, ignore="tx")
    def check(tx):
        tx.abort()

    @deploy
    def body(job):
        with job.transaction() as tx:
            check(tx)

    Job().submit("job")
    assert (work().status, "tx.abort() was called in a step" in work().trigger) == ("compensated", True)


def test_a_patch_is_false_in_a_savepoint_whose_undo_has_begun():
    def body(job, is_patched):
        with job.transaction() as tx:
            job.do("a")
            if is_patched and flow.patched("more"):
                job.do("more")
            tx.abort()

    deploy(partial(body, is_patched=False))
    world.gates["-a"] = crash
    with pytest.raises(Crashed):
        Job().run("job")
    world.gates.clear()
    deploy(partial(body, is_patched=True))
    assert (work().status, world.ledger) == ("completed", ["a", "-a"])


def test_branches_that_share_a_lock_go_on_under_a_worker():
    lock, both = threading.Lock(), threading.Barrier(2, timeout=PATIENCE)

    def branch(job, name):
        both.wait()
        with lock:
            job.do(name)

    deploy(lambda job: flow.parallel(partial(branch, job, "a"), partial(branch, job, "b")))
    Job().submit("job")
    assert (work().status, sorted(world.ledger)) == ("completed", ["a", "b"])


def test_a_replay_that_such_a_lock_blocks_is_listed_and_can_be_undone(monkeypatch):
    lock, is_held = threading.Lock(), threading.Event()

    def new(job):
        with lock:
            is_held.set()
            job.do("b")

    def replayed(job):
        assert is_held.wait(PATIENCE)
        with lock:
            job.do("a")

    deploy(lambda job: flow.parallel(lambda: job.do("a"), lambda: 1 / 0, limit=1))
    Job().submit("job")
    work()
    monkeypatch.setattr("sagadsl.engine.flows.replay.BRANCH_PATIENCE", 0.05)
    deploy(lambda job: flow.parallel(partial(replayed, job), partial(new, job)))
    assert "take it inside the step" in work().unloadable
    ops.undo("job", reason="it is stuck")
    assert (work().status, world.ledger) == ("compensated", ["a", "-a"])


def test_a_sync_step_does_not_turn_back_a_branch_that_is_on_its_way_to_act():
    async def with_a_sync_step(job):
        job.do("b")

    @deploy
    async def body(job):
        try:
            await flow.parallel_async(partial(job.do_async, "a"), partial(with_a_sync_step, job))
        finally:
            await job.do_async("c")

    AsyncJob().submit("job")
    asyncio.run(recover_async())
    assert (ops.get("job").status, sorted(world.ledger)) == ("completed", ["a", "b", "c"])


def test_a_branch_that_waits_elsewhere_does_not_raise_a_limit():
    running, crowds = set(), []

    def inner(job, name):
        running.add(name)
        crowds.append(len(running))
        eventually(lambda: open_scope().replay.waiting_branches or open_scope().replay.is_live)
        job.do(name)
        running.remove(name)

    def one_at_a_time(job, branch):
        flow.parallel(*(partial(branch, job, name) for name in "abc"), limit=1)

    deploy(lambda job: flow.parallel(partial(one_at_a_time, job, Job.do), lambda: 1 / 0, limit=1))
    Job().submit("job")
    work()
    deploy(lambda job: flow.parallel(partial(one_at_a_time, job, inner), lambda: job.do("d")))
    assert (work().status, crowds) == ("completed", [1, 1, 1])
