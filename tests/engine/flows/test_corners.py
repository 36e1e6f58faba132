"""Flows that do something unusual, and branches that are taken up again in the middle."""

import asyncio
import contextvars
import gc
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import partial

import pytest

import sagadsl
from sagadsl import Backoff, DeadlineExceeded, Rejected, Saga, UsageError, Worker, flow, ops, saga, step
from sagadsl.engine.blocks.scope import open_scope
from sagadsl.engine.flows.inbox import Inbox
from tests.engine.flows.kit import AsyncJob, Job, deploy, refuse, work, world
from tests.engine.flows.test_running import Line


def wait():
    return flow.receive("go", timeout=None)


def through_a_wait(body):
    deploy(body)
    Job().submit("job")
    assert work().status == "suspended"
    saga.send("job", "go")
    return work()


def hand_on_in(name, job):
    """Have a worker stop during this step, which leaves the flow after it."""
    in_step, worker = threading.Event(), Worker()
    with worker:
        sweep = worker._sweep
        world.gates[name] = lambda: (sweep.stop(), in_step.set())
        job.submit("job")
        assert in_step.wait(30)
    del world.gates[name]


def test_a_patch_after_branches_is_true_in_replay_too():
    record = through_a_wait(
        lambda job: (flow.parallel(lambda: job.do("a")), flow.patched("new") and job.do("b"), wait())
    )
    assert (record.status, world.ledger) == ("completed", ["a", "b"])


def test_a_flow_goes_on_after_an_error_has_undone_two_savepoints():
    def body(job):
        with suppress(Rejected), job.transaction():
            job.do("a")
            with job.transaction():
                job.do("b")
                refuse()
        job.do("c")

    deploy(body)
    hand_on_in("-a", Job())
    assert (work().status, world.ledger) == ("completed", ["a", "b", "-b", "-a", "c"])


def test_a_caught_call_with_bad_arguments_is_refused_again_in_replay():
    def body(job):
        with suppress(sagadsl.UnstorableValue):
            job.do(threading.Lock())
        return job.do("b"), wait()

    assert (through_a_wait(body).status, world.ledger) == ("completed", ["b"])


def test_a_flow_that_asks_an_error_for_what_was_not_stored_is_told_why():
    @deploy
    def body(job):
        try:
            job.do("a")
        except LookupError as error:
            return error.lock

    refusal = LookupError()
    refusal.lock = threading.Lock()
    world.faults["a"] = [refusal, refusal]
    with pytest.raises(AttributeError, match="copy of a step's error"):
        Job().run()
    Job().submit("job")
    assert "copy of a step's error" in work().unloadable


def test_a_generator_that_a_suspended_flow_has_left_takes_no_step_in_another():
    left, refusals = [], []

    def pages(job):
        try:
            yield
        finally:
            try:
                job.tell("unlock")
            except sagadsl.NoTransaction as refusal:
                refusals.append(refusal)

    deploy(lambda job: (left.append(pages(job)), next(left[0]), wait()))
    Job().submit("job")
    assert work().status == "suspended"
    deploy(lambda job: (left.clear(), job.do("a")))  # as the garbage collector may, at any moment
    Job().run()
    assert (world.ledger, len(refusals)) == (["a"], 1)


def test_a_flows_own_generator_takes_its_last_step_when_it_is_dropped():
    def pages(other):
        other.tell("lock")
        try:
            yield
        finally:
            other.tell("unlock")

    deploy(lambda job: next(pages(Job(size=2))))
    Job().run()
    assert world.ledger == ["lock", "unlock"]


def test_a_worker_rounds_as_the_thread_that_started_it():
    deploy(lambda job: Decimal("2.345").quantize(Decimal("0.01")))
    with localcontext(rounding=ROUND_HALF_UP), Worker():
        assert Job().submit().result(30) == Decimal("2.35")


def test_new_code_that_catches_its_own_bad_call_does_not_act():
    deploy(lambda job: (job.do("a"), job.do("b")))
    hand_on_in("a", Job())

    @deploy
    def body(job):
        try:
            job.do(no_such_parameter=1)
        except TypeError:
            refuse()

    assert (bool(work().unloadable), world.ledger) == (True, ["a"])


def test_new_code_that_fails_a_savepoint_before_branches_undoes_nothing():
    def body(job, fails=False):
        with suppress(Rejected), job.transaction():
            job.do("a")
            if fails:
                refuse()
        flow.parallel(lambda: (job.do("b"), job.do("c")))

    deploy(body)
    hand_on_in("b", Job())
    deploy(lambda job: body(job, fails=True))
    assert (bool(work().unloadable), world.ledger) == (True, ["a", "b"])


@pytest.mark.parametrize("recorded", ["b", "x"])
def test_no_branch_acts_until_the_others_have_fitted(recorded):
    """The sync steps of an async flow block the loop that the other branches need."""

    async def first(job, goes_on):
        job.do("a")
        return goes_on and job.do("c")

    async def second(job, name):
        return job.do(name), job.do("d")

    deploy(lambda job: flow.parallel_async(lambda: first(job, False), lambda: second(job, recorded)))
    hand_on_in(recorded, AsyncJob())
    deploy(lambda job: flow.parallel_async(lambda: first(job, True), lambda: second(job, "b")))
    record = work()
    if recorded == "b":
        assert (record.status, world.ledger) == ("completed", ["a", "b", "c", "d"])
    else:
        assert (bool(record.unloadable), world.ledger) == (True, ["a", "x"])


def test_a_branch_that_is_slow_to_fail_its_savepoint_again_still_fits():
    async def failing(job, turns):
        with suppress(Rejected):
            async with job.transaction():
                await job.do_async("a")
                for _ in range(turns):
                    await asyncio.sleep(0)
                refuse()

    async def body(job):
        await flow.parallel_async(lambda: failing(job, 0))
        await job.no_such_thing

    deploy(body)
    AsyncJob().submit("job")
    assert "AttributeError" in work().unloadable
    deploy(lambda job: flow.parallel_async(lambda: failing(job, 5), lambda: job.do_async("b")))
    assert (work().status, world.ledger) == ("completed", ["a", "-a", "b"])


def test_another_branchs_step_does_not_undo_what_a_bug_is_leaving():
    has_failed, has_gone_on = threading.Event(), threading.Event()

    def buggy(job):
        try:
            with job.transaction():
                job.do("a")
                return 1 / 0
        finally:
            has_failed.set()
            assert has_gone_on.wait(30)

    def other(job):
        job.do("b")
        assert has_failed.wait(30)
        job.do("c")
        has_gone_on.set()

    deploy(lambda job: flow.parallel(lambda: buggy(job), lambda: other(job)))
    Job().submit("job")
    assert "ZeroDivisionError" in work().unloadable
    assert sorted(world.ledger) == ["a", "b", "c"]


def test_a_branch_that_catches_its_own_error_has_that_part_undone():
    def branch(job):
        with suppress(ZeroDivisionError), job.transaction():
            job.do("a")
            return 1 / 0

    record = through_a_wait(lambda job: (flow.parallel(lambda: branch(job)), job.do("b"), wait()))
    assert (record.status, world.ledger) == ("completed", ["a", "-a", "b"])


def test_a_loop_that_catches_everything_does_not_outlast_the_timeout(no_waiting):
    @deploy
    def body(job):
        job.do("a")
        while True:
            with suppress(Exception):
                flow.sleep("1h")

    with pytest.raises(DeadlineExceeded):
        Job().run(timeout="2h")
    assert world.ledger == ["a", "-a"]


def test_a_timeout_that_passes_in_a_branch_is_no_bug(monkeypatch):
    monotonic = time.monotonic
    world.gates["a"] = lambda: monkeypatch.setattr(time, "monotonic", lambda: monotonic() + 7200)
    deploy(lambda job: flow.parallel(lambda: job.do("a")))
    handle = Job().submit("job", timeout="1h")
    assert (work().status, world.ledger) == ("compensated", ["a", "-a"])
    with pytest.raises(DeadlineExceeded):
        handle.result()


def test_a_stopping_worker_hands_on_a_saga_without_a_flow():
    hand_on_in("first", Line())
    assert world.ledger == ["first"]
    assert (work().status, world.ledger) == ("completed", ["first", "second"])


def test_a_message_that_comes_as_the_flow_is_suspended_does_not_wait_for_the_poll(monkeypatch):
    look = Inbox.look

    async def look_and_then_send(inbox, *arguments):
        found = await look(inbox, *arguments)
        contextvars.Context().run(saga.send, "job", "go", 1, key="once")
        return found

    monkeypatch.setattr(Inbox, "look", look_and_then_send)
    deploy(lambda job: wait())
    with Worker(poll="1h"):
        assert Job().submit("job").result(timeout=20) == 1


def test_resume_refuses_a_flow():
    deploy(lambda job: wait())
    Job().submit("job")
    work()
    with pytest.raises(sagadsl.SagaError, match="flow"), saga.resume("job"):
        pass


async def cancels_its_own_step(job):
    await job.do_async("a")
    async with asyncio.timeout(0):
        await job.do_async("b")


async def test_a_flow_that_cancels_its_own_step_does_not_cancel_recovery():
    deploy(cancels_its_own_step)
    await AsyncJob().submit_async("job")
    assert "timeout=" in (await sagadsl.recover_async()).skipped["job"]
    assert world.ledger == ["a"]


async def test_a_flow_that_cancels_its_own_step_does_not_cancel_its_caller():
    deploy(cancels_its_own_step)
    with pytest.raises(UsageError, match="timeout="):
        await AsyncJob().run_async()
    assert world.ledger == ["a", "-a"]


def test_a_value_that_the_library_refuses_stays_out_of_logs_and_alerts(caplog):
    sagadsl.configure(on_alert=(alerts := []).append)
    deploy(lambda job: flow.sleep({"card": "4242-4242"}))
    Job().submit("job")
    assert "4242-4242" in work().unloadable
    assert alerts and "UsageError" in caplog.text and "4242-4242" not in caplog.text + repr(alerts)


def test_a_bug_before_the_first_step_is_listed_at_once():
    deploy(lambda job: 1 / 0)
    Job().submit("job")
    assert "ZeroDivisionError" in work().unloadable


def test_a_savepoints_status_reads_the_same_in_replay():
    seen = []

    def body(job):
        with job.transaction() as savepoint:
            job.do("a")
            seen.append(savepoint.status)
        wait()

    through_a_wait(body)
    assert seen == ["running", "running"]


def test_a_flow_in_its_caller_alerts_on_a_message_that_it_never_received():
    alerts = []
    sagadsl.configure(on_alert=alerts.append)
    world.gates["a"] = lambda: saga.send("job", "paid")
    deploy(lambda job: job.do("a"))
    Job().run("job")
    assert [alert.cause for alert in alerts] == ["unreceived"]


def test_a_step_in_another_task_and_a_pause_are_refused():
    async def in_a_task(job):
        await asyncio.gather(job.do_async("a"))

    async def pauses(job):
        async with job.transaction() as savepoint:
            savepoint.pause("1h")

    for body, advice in (in_a_task, "flow.parallel"), (pauses, "cannot pause"):
        deploy(body)
        with pytest.raises(UsageError, match=advice):
            asyncio.run(AsyncJob().run_async())
    assert world.ledger == []


@saga
@dataclass
class Payment(Saga):
    receipt: str = ""

    @step
    def charge(self):
        self.receipt = world.act("charge")

    @charge.compensate
    def refund(self):
        world.act(f"-{self.receipt}")


def test_a_step_may_not_change_an_instance_that_the_flow_made():
    deploy(lambda job: Payment().charge())
    with pytest.raises(UsageError, match="no replay"):
        Job().run()
    assert world.ledger == ["charge", "-CHARGE"]


@step(max_attempts=2, retry_on=lambda error: error.response.locked(), backoff=Backoff(base=0.3, jitter=False))
def fetch():
    return world.act("fetch")


def test_a_retry_that_is_left_to_another_pass_goes_by_the_steps_own_error():
    world.faults["fetch"] = [error := OSError()]
    error.response = threading.Lock()  # No copy of the error has this.
    error.response.acquire()
    deploy(lambda job: fetch())
    Job().submit("job")
    assert (work().status, world.ledger) == ("completed", ["fetch"])
    assert not ops.get("job").attention


@saga
@dataclass
class Mailing(Saga):
    mailer: object

    @flow
    def main(self):
        raise Rejected("no")


def test_a_failed_flow_holds_no_resource_even_before_the_garbage_collector_comes(request):
    gc.disable()
    request.addfinalizer(gc.enable)
    Mailing(sagadsl.resource("mailer", threading.Event())).submit("job")
    assert work().status == "compensated"
    replacement = threading.Event()
    assert sagadsl.resource("mailer", replacement) is replacement


def test_a_result_that_cannot_be_stored_gets_advice_that_fits_a_flow():
    deploy(lambda job: threading.Lock())
    with pytest.raises(sagadsl.UnstorableValue, match="Use plain data"):
        Job().run()


@saga
class SlowToUndo(Saga):
    @step
    async def book(self):
        world.act("book")

    @book.compensate
    async def cancel(self):
        world.undo_has_begun.set()
        await world.undo_may_end.wait()
        world.act("-book")

    @step(rejects=LookupError)
    def note(self, name):
        world.act(name)

    @note.compensate(tolerant=True)
    def erase(self, name, result=None):
        world.act(f"-{name}")

    async def change_our_mind(self):
        with suppress(Rejected):
            async with saga.transaction():
                await self.book()
                refuse()

    async def note_during_the_undo(self):
        await world.undo_has_begun.wait()
        try:
            with suppress(TimeoutError):
                self.note("first")
            self.note("second")
        finally:
            world.undo_may_end.set()

    @flow
    async def main(self):
        world.undo_has_begun, world.undo_may_end = asyncio.Event(), asyncio.Event()
        await flow.parallel_async(self.change_our_mind, self.note_during_the_undo)


async def test_a_sync_step_starts_while_another_branch_is_being_undone():
    assert (await SlowToUndo().run_async()).status == "completed"
    assert world.ledger == ["book", "first", "second", "-book"]


async def test_a_sync_step_never_starts_before_a_failure_of_its_own_branch_is_undone():
    world.faults["first"] = [TimeoutError()]
    with pytest.raises(UsageError, match="Make the step async"):
        await SlowToUndo().run_async()
    assert sorted(world.ledger) == ["-book", "-first", "book"]


def test_a_worker_undoes_a_savepoint_whose_step_failed_before_the_flow_goes_on():
    world.faults["a"] = [ConnectionError()]

    @deploy
    async def body(job):
        with suppress(ConnectionError):
            async with job.transaction():
                await job.do_async("a")
        job.do("b")

    AsyncJob().submit("job")
    assert (work().status, world.ledger) == ("completed", ["-a", "b"])


async def catch_the_refusal_of_a_sync_step(job):
    with suppress(ConnectionError):
        await job.do_async("a")
    with suppress(UsageError):
        job.do("b")
    await job.do_async("c")


async def test_a_flow_cannot_go_on_from_the_refusal_of_a_sync_step():
    world.faults["a"] = [ConnectionError()]
    deploy(catch_the_refusal_of_a_sync_step)
    with pytest.raises(UsageError, match="Make the step async"):
        await AsyncJob().run_async()
    assert world.ledger == ["-a"]


def test_a_worker_leaves_a_flow_whose_sync_step_is_refused():
    world.faults["a"] = [ConnectionError()]
    deploy(catch_the_refusal_of_a_sync_step)
    AsyncJob().submit("job")
    assert "Make the step async" in work().unloadable
    assert world.ledger == []


def test_an_operators_retry_has_a_whole_budget_although_its_backoffs_are_left_to_other_passes():
    @saga(max_compensation_attempts=3, backoff=Backoff(base=0.26, cap=0.26, jitter=False))
    class Slow(Job):
        pass

    @deploy
    def body(job):
        job.ship()
        job.tell("mail")

    world.faults["mail"] = [OSError() for _ in range(5)]
    Slow().submit("job")
    assert work().status == "completion_failed"
    ops.retry("job", reason="it is back")
    assert (work().status, world.ledger) == ("completed", ["ship", "mail"])


class Invalid(Rejected):
    def __init__(self, problems):
        self.problems = problems

    def __len__(self):
        return len(self.problems)


@pytest.mark.parametrize("problems", [[], ["no seat"]])
def test_an_error_that_has_a_length_comes_back_as_its_class(problems):
    def body(job):
        with suppress(Invalid):
            job.do("a")
        job.do("b")

    deploy(body)
    world.faults["a"] = [Invalid(problems)]
    assert (Job().run().status, world.ledger) == ("completed", ["b"])


async def test_a_retried_pivot_that_a_shutdown_cuts_off_goes_by_the_rule_for_interrupted_steps():
    calls, is_hanging = [], asyncio.Event()

    @saga
    class Order(Saga):
        @step(pivot=True, max_attempts=3, retry_on=ConnectionError)
        async def pay(self):
            calls.append("pay")
            if len(calls) == 1:
                raise ValueError
            is_hanging.set()
            if len(calls) == 2:
                await asyncio.Event().wait()

    with pytest.raises(sagadsl.CompletionFailed):
        await Order().run_async("job")
    ops.retry("job", reason="it had not happened")
    async with Worker(grace=0):
        await is_hanging.wait()
    await sagadsl.recover_async()
    assert (ops.get("job").status, ops.get("job").in_doubt, len(calls)) == ("completion_failed", ["pay"], 2)


def test_a_message_that_a_finally_clause_took_is_received_again_after_a_retry(store):
    @deploy
    def body(job):
        job.ship()
        try:
            job.do("note")
        finally:
            job.tell(flow.receive("paid", timeout=None))

    world.faults["note"] = [KeyError()]
    Job().submit("job")
    saga.send("job", "paid", "thanks")
    assert work().status == "completion_failed"
    ops.retry("job", reason="mended")
    record = work()
    assert (record.status, record.attention) == ("completed", [])
    assert world.ledger == ["ship", "thanks", "note", "thanks"]


@pytest.mark.parametrize("error", [KeyError, TimeoutError])
def test_a_retry_never_goes_back_to_before_the_pivot(error):
    @deploy
    def body(job):
        try:
            job.do("note")
        finally:
            job.ship()

    world.faults["note"] = [error()]
    Job().submit("job")
    assert work().status == "completion_failed"
    ops.retry("job", reason="mended")
    record = work()
    assert (record.status, record.unloadable, world.ledger.count("ship")) == ("completion_failed", None, 1)


def test_a_timeout_that_passes_during_the_pivot_refuses_no_branch_after_it():
    @deploy
    def body(job):
        world.gates["ship"] = partial(open_scope().skip_time, 7200)
        job.ship()
        flow.parallel(lambda: job.tell("a"), lambda: job.tell("b"))

    assert Job().run(timeout="1h").status == "completed"
    assert sorted(world.ledger) == ["a", "b", "ship"]
