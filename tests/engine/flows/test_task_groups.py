"""Async flows whose own code wraps errors in groups, or cancels what the library is doing for it."""

import asyncio
import sys
from contextlib import nullcontext, suppress
from functools import partial

import pytest

from sagadsl import Interrupted, Rejected, UsageError, Worker, flow, ops, recover, recover_async, saga, step
from tests.engine.flows.kit import AsyncJob, deploy, work, world


@pytest.mark.parametrize("around", ["the step", "the branches"])
def test_a_rehearsal_is_no_failure_when_a_task_group_wraps_it(around):
    def group_if(place):
        return asyncio.TaskGroup() if place == around else nullcontext()

    @deploy
    async def body(job):
        async def take_a_sync_step():
            async with job.transaction(), group_if("the step"):
                job.do("a")

        async with group_if("the branches"):
            await flow.parallel_async(take_a_sync_step, lambda: job.do_async("b"))

    AsyncJob().submit("job")
    assert (work().status, sorted(world.ledger)) == ("completed", ["a", "b"])


@pytest.mark.parametrize(
    ("action", "ledger"),
    [(ops.retry, ["ship", "b", "c"]), (partial(ops.skip, step="do_async"), ["ship", "c"])],
    ids=["retry", "skip"],
)
def test_an_operator_goes_on_from_a_step_whose_error_left_the_flow_in_a_group(action, ledger):
    @deploy
    async def body(job):
        job.ship()
        async with asyncio.TaskGroup():
            await job.do_async("b")
        await job.do_async("c")

    world.faults["b"] = [LookupError()]
    AsyncJob().submit("job")
    assert work().status == "completion_failed"
    action("job", reason="mended")
    assert (work().status, world.ledger) == ("completed", ledger)


@pytest.mark.parametrize("has_a_bug", [False, True])
def test_an_error_raised_from_a_group_is_on_purpose_if_all_its_members_are_a_steps(has_a_bug):
    @deploy
    async def body(job):
        await job.do_async("a")
        try:
            await job.do_async("b")
        except LookupError as error:
            raise RuntimeError from ExceptionGroup("all", [error, *[NameError()] * has_a_bug])

    world.faults["b"] = [LookupError()]
    AsyncJob().submit("job")
    record = work()
    assert (record.attention, world.ledger) == ((["unloadable"], ["a"]) if has_a_bug else ([], ["a", "-a"]))


@pytest.mark.parametrize("members", [[ValueError("v")], [ValueError("v"), OSError("o")]])
def test_a_group_that_a_step_raises_can_be_taken_apart_live_and_in_replay(members):
    caught = []

    @deploy
    async def body(job):
        await job.do_async("a")
        try:
            await job.do_async("b")
        except* ValueError as group:
            caught.append((group.message, [error.args for error in group.exceptions]))
        await flow.receive_async("go", timeout=None)

    world.faults["b"] = [ExceptionGroup("tasks", members)]
    AsyncJob().submit("job")
    if work().status == "suspended":
        saga.send("job", "go")
    if len(members) == 1:
        assert (work().status, caught) == ("completed", [("tasks", [("v",)])] * 2)
    else:  # The member that is not caught is still the step's error, and no bug.
        assert (work().status, world.ledger) == ("compensated", ["a", "-b", "-a"])


def test_a_timeout_that_strikes_as_a_flow_goes_on_cannot_pass_for_a_message_that_never_came():
    patience = [60]

    @deploy
    async def body(job):
        await job.do_async("reserve")
        try:
            async with asyncio.timeout(patience[0]):
                await flow.receive_async("paid", timeout=None)
        except TimeoutError:
            raise Rejected("unpaid") from None
        await job.do_async("deliver")

    AsyncJob().submit("job")
    assert work().status == "suspended"
    saga.send("job", "paid")
    patience[0] = 0
    record = work()
    assert (record.owner, world.ledger) == (None, ["reserve"])
    assert "cancelled a step or a wait of its own" in record.unloadable

    patience[0] = 60
    assert (work().status, world.ledger) == ("completed", ["reserve", "deliver"])


@pytest.mark.parametrize("before", ["a wait", "the end of a savepoint"])
async def test_a_flow_that_cancels_an_undo_of_its_own_does_not_go_on(before):
    @deploy
    async def body(job):
        await job.do_async("a")
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as timer:
                world.gates["-b"] = lambda: world.gates.pop("-b") and timer.reschedule(0)
                async with job.transaction() if before == "the end of a savepoint" else nullcontext():
                    with suppress(OSError):
                        await job.do_async("b")
                await flow.sleep_async(0)
        await job.do_async("c")

    world.faults["b"] = [OSError()]
    with pytest.raises(UsageError, match="cancelled a step or a wait of its own"):
        await AsyncJob().run_async("job")
    assert world.ledger == ["a", "-b", "-a"]


@step
async def hang(started):
    world.gates[started].set()
    await asyncio.Event().wait()


@hang.compensate(tolerant=True)
def unhang():
    world.act("-hang")


async def has_a_bug():
    await world.gates["hanging"].wait()
    raise NameError


@step(effect=False)
async def outlast_a_failed_group():
    """Before Python 3.13 this leaves its task marked as cancelled."""
    with suppress(ExceptionGroup):
        async with asyncio.TaskGroup() as group:
            group.create_task(asyncio.to_thread(int, "no number"))


async def hang_beside_a_bug(job, marks_its_task=False):
    world.gates["hanging"] = asyncio.Event()
    if marks_its_task:
        await outlast_a_failed_group()
    await job.do_async("a")
    async with asyncio.TaskGroup() as group:
        group.create_task(has_a_bug())
        await hang("hanging")


@pytest.mark.parametrize("marks_its_task", [False, True])
@pytest.mark.parametrize("look", [recover, lambda: asyncio.run(recover_async())], ids=["blocking", "async"])
def test_a_bug_in_a_task_that_cuts_a_step_off_undoes_nothing_under_a_worker(look, marks_its_task):
    deploy(partial(hang_beside_a_bug, marks_its_task=marks_its_task))
    AsyncJob().submit("job")
    for _ in range(3):
        look()
        record = ops.get("job")
        assert (record.status, world.ledger) == ("running", ["a"])
        assert "with NameError" in record.unloadable
    ops.undo("job", reason="given up")
    assert (work().status, world.ledger) == ("compensated", ["a", "-hang", "-a"])


@step(rejects=LookupError, max_attempts=2)
async def hide_a_cancellation(is_rejection):
    world.gates["hanging"].set()
    try:
        await asyncio.sleep(5)
    except asyncio.CancelledError:
        raise (LookupError if is_rejection else OSError) from None


@hide_a_cancellation.compensate(tolerant=True)
def unhide():
    world.act("-hide")


@pytest.mark.parametrize("is_rejection", [False, True])
@pytest.mark.parametrize("in_a_savepoint", [False, True])
def test_that_holds_if_the_step_turns_its_cancellation_into_another_error(in_a_savepoint, is_rejection):
    @deploy
    async def body(job):
        world.gates["hanging"] = asyncio.Event()
        await job.do_async("a")
        async with asyncio.TaskGroup() as group:
            group.create_task(has_a_bug())
            async with job.transaction() if in_a_savepoint else nullcontext():
                await hide_a_cancellation(is_rejection)

    AsyncJob().submit("job")
    for _ in range(3):
        record = work()
        assert (record.status, world.ledger) == ("running", ["a"])
        assert "with NameError" in record.unloadable
    ops.undo("job", reason="given up")
    assert (work().status, world.ledger) == ("compensated", ["a", "-hide", "-a"])


async def time_out():
    async with asyncio.timeout(0):
        await asyncio.Event().wait()


@step(effect=False)
async def fail_by_itself(how):
    if how == "a timeout":
        await time_out()
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(time_out())
            if how == "a group that cuts its body off":
                await asyncio.Event().wait()
    except ExceptionGroup as errors:
        if how == "a group and then a timeout":
            await time_out()
        raise OSError from errors.exceptions[0]


@pytest.mark.parametrize(
    "how", ["a timeout", "a group", "a group that cuts its body off", "a group and then a timeout"]
)
def test_a_cancellation_within_a_step_is_only_that_steps_failure(how):
    if how == "a group and then a timeout" and sys.version_info < (3, 11, 3):
        pytest.skip("After a task group has failed, this Python's asyncio.timeout() raises CancelledError.")

    @deploy
    async def body(job):
        await job.do_async("a")
        await fail_by_itself(how)

    AsyncJob().submit("job")
    assert (work().status, world.ledger) == ("compensated", ["a", "-a"])


async def test_a_caller_gets_that_bug_as_the_cause():
    deploy(hang_beside_a_bug)
    with pytest.raises(UsageError, match="with NameError") as caught:
        await AsyncJob().run_async("job")
    assert caught.value.__cause__.subgroup(NameError)


def test_a_step_in_a_task_of_a_group_is_named_as_the_bug():
    @deploy
    async def body(job):
        async with asyncio.TaskGroup() as group:
            group.create_task(job.do_async("a"))

    AsyncJob().submit("job")
    assert "flow.parallel" in work().unloadable


def test_a_group_that_is_raised_from_a_steps_error_is_on_purpose():
    @deploy
    async def body(job):
        await job.do_async("a")
        try:
            await job.do_async("b")
        except LookupError as error:
            raise ExceptionGroup("mine", [ValueError()]) from error

    world.faults["b"] = [LookupError()]
    AsyncJob().submit("job")
    assert (work().status, world.ledger) == ("compensated", ["a", "-a"])


def test_members_with_large_attributes_can_still_be_caught():
    @deploy
    async def body(job):
        try:
            await job.do_async("a")
        except* ValueError:
            await job.do_async("b")

    members = [ValueError("one"), ValueError("two")]
    for member in members:
        member.body = "x" * 40_000
    world.faults["a"] = [ExceptionGroup("tasks", members)]
    AsyncJob().submit("job")
    assert (work().status, world.ledger) == ("completed", ["-a", "b"])


@step(effect=False)
async def await_a_cancelled_future():
    (future := asyncio.get_running_loop().create_future()).cancel()
    await future


@pytest.mark.parametrize("how", ["run", "recover"])
async def test_somebody_elses_cancelled_future_only_fails_the_step_that_awaits_it(how):
    @deploy
    async def body(job):
        try:
            await await_a_cancelled_future()
        except Exception:
            await job.do_async("instead")

    if how == "run":
        await AsyncJob().run_async("job")
    else:
        await AsyncJob().submit_async("job")
        await recover_async()
    assert (ops.get("job").status, world.ledger) == ("completed", ["instead"])


async def test_a_step_that_cancels_its_own_task_costs_the_worker_no_lane():
    @saga
    class Careless:
        @step
        async def cancel(self):
            asyncio.current_task().cancel()
            await asyncio.sleep(0)

    async with Worker(concurrency=1, poll=0.01):
        for number in range(3):
            handle = await Careless().submit_async(f"careless-{number}")
            with pytest.raises(Interrupted):
                await handle.result_async(timeout=20)
