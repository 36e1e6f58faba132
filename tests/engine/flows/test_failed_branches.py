"""A branch fails, the others are refused their steps, and the process dies while something is undone."""

import asyncio
import threading
from contextlib import suppress

import pytest

from sagadsl import NoTransaction, Rejected, UsageError, flow, saga, step
from sagadsl.engine.configuration.settings import Settings, using
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.testing.faults import Died, Fault, Process
from tests.engine.flows.kit import AsyncJob, Job, deploy, refuse, work, world


class DiesAfterAnUndo(Process):
    def fault_at_attempt(self, attempt):
        return Fault.DIE_AFTER if attempt.direction == "compensate" else None


def deploy_live(body):
    """Until a flow has acted, each of its branches waits for the others before it takes a step."""

    def with_a_first_step(job):
        job.look("first")
        body(job)

    deploy(with_a_first_step)


@pytest.fixture
def crash(sqlite_store):
    """Submit the job, and have a worker take it as far as its first undo."""

    def crash(job):
        job.submit("job")
        process = DiesAfterAnUndo(sqlite_store, Settings())
        with using(process.settings), suppress(Died):
            work()
        process.die()

    return crash


class Meeting:
    """One branch takes a step, the other fails, and only then does the first go on."""

    def __init__(self, monkeypatch):
        self._has_stepped, self._has_failed = threading.Event(), threading.Event()
        fail = FlowScope.fail
        monkeypatch.setattr(FlowScope, "fail", lambda *args: (fail(*args), self._has_failed.set()))

    def fail(self, how):
        assert self._has_stepped.wait(30)
        how()

    def step(self, job):
        job.do("a")
        self._has_stepped.set()
        assert self._has_failed.wait(30)

    def give_up_when_refused(self, job):
        with job.transaction():
            self.step(job)
            with suppress(NoTransaction):
                job.do("b")
                return
            refuse()


@pytest.fixture
def meeting(monkeypatch):
    return Meeting(monkeypatch)


@pytest.mark.parametrize("error", [Rejected, ZeroDivisionError])
def test_a_savepoint_that_was_given_up_for_a_refused_step_is_given_up_in_replay(crash, meeting, error):
    def fail():
        raise error("no")

    def body(job):
        with suppress(error):
            flow.parallel(lambda: meeting.fail(fail), lambda: meeting.give_up_when_refused(job))
        job.do("z")

    deploy_live(body)
    crash(Job())
    assert (work().status, world.ledger) == ("completed", ["first", "a", "-a", "-a", "z"])


def test_nothing_is_undone_for_a_step_that_a_bug_had_refused(meeting):
    def body(job, first):
        flow.parallel(lambda: meeting.fail(first), lambda: meeting.give_up_when_refused(job))

    deploy_live(lambda job: body(job, lambda: 1 / 0))
    Job().submit("job")
    assert "ZeroDivisionError" in work().unloadable
    assert world.ledger == ["first", "a"]
    deploy_live(lambda job: body(job, lambda: None))
    assert (work().status, world.ledger) == ("completed", ["first", "a", "b"])


def test_a_branch_may_abort_its_own_savepoint_but_not_a_block_around():
    def abort_own(job):
        with job.transaction() as tx:
            job.do("b")
            tx.abort()

    @deploy
    def body(job):
        with job.transaction() as tx:
            job.do("a")
            flow.parallel(lambda: abort_own(job))
            flow.parallel(tx.abort)

    with pytest.raises(UsageError, match="Raise Rejected there"):
        Job().run()
    assert world.ledger == ["a", "b", "-b", "-a"]


def test_branches_that_failed_only_because_the_outer_ones_had_need_not_fail_again(meeting):
    def try_a_savepoint(job):
        meeting.step(job)
        with job.transaction(), suppress(NoTransaction):
            job.do("b")

    def branch_again(job):
        with suppress(NoTransaction):
            flow.parallel(lambda: try_a_savepoint(job))

    @deploy_live
    def body(job):
        with suppress(Rejected):
            flow.parallel(lambda: meeting.fail(refuse), lambda: branch_again(job))
        flow.receive("go", timeout=None)

    Job().submit("job")
    assert work().status == "suspended"
    saga.send("job", "go")
    assert (work().status, world.ledger) == ("completed", ["first", "a", "-a"])


@pytest.mark.parametrize("is_converted", [False, True])
def test_an_error_from_inner_branches_is_the_same_in_replay(is_converted):
    @deploy
    async def body(job):
        job.look("first")
        has_failed, is_first_run = asyncio.Event(), world.ledger == ["first"]

        async def be_refused():
            if is_first_run:
                await has_failed.wait()
            await job.do_async("b")

        async def fail():
            await job.do_async("a")
            has_failed.set()
            raise ValueError("its own")

        async def branch_again():
            try:
                await flow.parallel_async(be_refused, fail)
            except ValueError:
                if is_converted:
                    refuse()
                raise

        with suppress(ValueError, Rejected):
            await flow.parallel_async(branch_again)
        await flow.receive_async("go", timeout=None)

    AsyncJob().submit("job")
    assert work().status == "suspended"
    saga.send("job", "go")
    assert (work().status, world.ledger) == ("completed", ["first", "a", "-a"])


@pytest.mark.parametrize("ending", ["a sync step", "an error"])
def test_an_undone_savepoint_fits_though_another_branch_now_ends_before_it_fails(crash, ending):
    """A sync step makes the replay a rehearsal, and an error looks like a bug until it is caught."""

    async def body(job):
        job.look("first")
        has_ended, is_first_run = asyncio.Event(), world.ledger == ["first"]

        async def end():
            if is_first_run:
                await has_ended.wait()
            if ending == "an error":
                raise ValueError("its own")
            job.look("x")

        async def give_up():
            try:
                with suppress(Rejected):
                    async with job.transaction():
                        await job.do_async("a")
                        refuse()
                await job.do_async("b")
            finally:
                has_ended.set()

        with suppress(ValueError):
            await flow.parallel_async(end, give_up)

    deploy(body)
    crash(AsyncJob())
    assert work().status == "completed"
    assert [name for name in world.ledger if name not in ("x", "b")] == ["first", "a", "-a", "-a"]


def test_an_exit_in_a_branch_past_the_pivot_leaves_the_flow_to_a_worker():
    exits = [SystemExit()]

    def branch(job):
        if exits:
            raise exits.pop()
        job.tell("t")

    deploy(lambda job: (job.ship(), flow.parallel(lambda: branch(job))))
    with pytest.raises(SystemExit):
        Job().run("job")
    assert (work().status, world.ledger) == ("completed", ["ship", "t"])


def test_a_shutdown_that_cancels_a_branch_first_leaves_the_flow_to_a_worker():
    async def shut_down():
        branches = asyncio.Queue()

        async def wait_for_ever():
            branches.put_nowait(asyncio.current_task())
            await asyncio.Event().wait()

        deploy(lambda job: ship_and_branch(job, wait_for_ever))
        caller = asyncio.create_task(AsyncJob().run_async("job"))
        (await branches.get()).cancel()
        caller.cancel()
        with pytest.raises(asyncio.CancelledError):
            await caller

    async def ship_and_branch(job, branch):
        job.ship()
        await flow.parallel_async(branch)

    asyncio.run(shut_down())
    deploy(lambda job: ship_and_branch(job, lambda: job.do_async("b")))
    assert (work().status, world.ledger) == ("completed", ["ship", "b"])


def test_a_rehearsal_goes_past_inner_branches_that_had_ended(crash):
    @deploy
    async def body(job):
        job.look("first")
        has_ended, is_first_run = asyncio.Event(), world.ledger == ["first"]

        async def take_a_sync_step():
            if is_first_run:
                await has_ended.wait()
            job.look("x")

        async def give_up():
            try:
                with suppress(Rejected):
                    async with job.transaction():
                        await flow.parallel_async(lambda: job.do_async("a"))
                        refuse()
            finally:
                has_ended.set()

        await flow.parallel_async(take_a_sync_step, give_up)

    crash(AsyncJob())
    assert work().status == "completed"
    assert [name for name in world.ledger if name != "x"] == ["first", "a", "-a", "-a"]


def test_a_base_exception_of_a_branchs_own_can_be_caught_like_any_other():
    class Alarm(BaseException):
        pass

    def branch():
        raise Alarm

    @deploy
    def body(job):
        job.do("a")
        with suppress(Alarm):
            flow.parallel(branch)
        job.do("b")

    Job().submit("job")
    assert (work().status, world.ledger) == ("completed", ["a", "b"])


# A step whose next attempt is refused.


def pace(error):
    world.has_failed.set()
    return 20


@saga
class Retrying(AsyncJob):
    @step(max_attempts=2, backoff=pace)
    async def try_twice(self):
        return world.act("a")

    @try_twice.compensate(tolerant=True)
    async def undo_the_tries(self):
        world.act("-a")


def fail_once_and_wait_long():
    world.faults["a"], world.has_failed = [ConnectionError()], asyncio.Event()


async def in_a_savepoint(job):
    async with job.transaction():
        await job.try_twice()


def in_a_branch(job):
    return flow.parallel_async(job.try_twice)


@pytest.mark.parametrize("branch", [Retrying.try_twice, in_a_savepoint, in_a_branch])
def test_a_step_is_not_undone_because_a_bug_kept_it_from_its_next_attempt(branch):
    async def slip():
        await world.has_failed.wait()
        return 1 / 0

    async def body(job, other):
        job.do("paid")
        await flow.parallel_async(other, lambda: branch(job))

    fail_once_and_wait_long()
    deploy(lambda job: body(job, slip))
    Retrying().submit("job")
    assert "ZeroDivisionError" in work().unloadable
    assert world.ledger == ["paid"]


def test_a_sync_step_follows_branches_whose_failure_kept_a_step_from_its_next_attempt():
    async def reject():
        await world.has_failed.wait()
        refuse()

    @deploy
    async def body(job):
        job.look("first")
        with suppress(Rejected):
            await flow.parallel_async(reject, job.try_twice)
        job.do("z")

    fail_once_and_wait_long()
    Retrying().submit("job")
    assert (work().status, world.ledger) == ("completed", ["first", "-a", "z"])
