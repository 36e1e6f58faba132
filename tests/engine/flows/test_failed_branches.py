"""A branch fails, the others are refused their steps, and the process dies while something is undone."""

import threading
from contextlib import suppress

import pytest

from sagadsl import NoTransaction, Rejected, flow, saga
from sagadsl.engine.flow.scope import FlowScope
from sagadsl.engine.settings import Settings, using
from sagadsl.testing.faults import Died, Fault, Process
from tests.engine.flows.kit import Job, deploy, refuse, work, world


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

    def crash(body):
        deploy_live(body)
        Job().submit("job")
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

    crash(body)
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


def test_a_branch_that_aborts_a_block_around_is_the_cause_in_replay_too(crash, meeting):
    other_has_ended = threading.Event()

    def abort(tx):
        try:
            tx.abort()
        finally:
            assert other_has_ended.wait(30)

    def other(job):
        try:
            with job.transaction():
                meeting.step(job)
                job.do("b")
        finally:
            other_has_ended.set()

    def body(job):
        with job.transaction() as tx:
            flow.parallel(lambda: other(job), lambda: meeting.fail(lambda: abort(tx)))
        job.do("z")

    crash(body)
    assert (work().status, world.ledger) == ("completed", ["first", "a", "-a", "-a", "z"])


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
