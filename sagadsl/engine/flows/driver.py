"""Running a flow's code to its end, and saying what that end means for its transaction."""

import threading
from asyncio import CancelledError

from sagadsl.core.concurrency.runtime import (
    Runtime,
    ValueOrError,
    first_error,
    is_awaitable,
    is_caller_uncancelled,
)
from sagadsl.core.context import inside
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import SagaError, UsageError
from sagadsl.core.text import type_name
from sagadsl.core.trail import CANCELLED_ITSELF, MAIN
from sagadsl.engine import frameworks
from sagadsl.engine.flows.failures import named
from sagadsl.engine.flows.replay import Past, Replay, Stopped, Unfit
from sagadsl.engine.flows.scope import Branch, FlowScope, why_not_cancel
from sagadsl.engine.live.owner import GOING, Phase

_NO_THREAD = "No thread can be started for a sync flow. Allow this process more threads."


def refuse_to_block_on(saga: SagaDefinition | None, runtime: Runtime) -> None:
    if saga is not None and saga.flow is not None and saga.flow.is_async and runtime.blocks:
        raise UsageError(f"The flow of {saga.name} is async. Use `await run_async()`, or submit().")


async def play(runtime: Runtime, root: FlowScope, past: Past | None = None) -> BaseException | None:
    """Return the error that the transaction is to fail with, or None if the flow has returned.

    If this process is to leave the transaction undecided, the runner is halted and its reason is raised.
    """
    runner = root.runner
    root.begin_replay(replay := Replay(runner, root.partial_rollback, past))
    value, error = await _call(runtime, root)
    if replay.is_a_rehearsal and runner.phase is GOING and not replay.is_from_outside(runtime, error):
        replay.check_fit("another step")
        root.begin_replay(replay := Replay(runner, root.partial_rollback, past, was_rehearsed=True))
        value, error = await _call(runtime, root)
    if replay.is_from_outside(runtime, error) and runner.phase is not Phase.HALTED:
        assert error is not None
        runner.stop_for_interruption(error)
    if isinstance(runner.reason, CancelledError) and (
        is_caller_uncancelled() or not runner.interrupts(runtime, runner.reason)
    ):
        error = _cancelled_itself(root, error)
    elif Stopped.is_in(error):
        error = runner.reason
    runner.raise_if_halted()
    if not runner.history.past_pivot and (overdue := root.overdue()):
        runner.stop(overdue)  # A savepoint may have raised it, and that is no bug.
    try:
        if error is None and runner.phase is GOING:
            root.require_unchanged_input()
            runner.results.set_of_flow(value, runner.name, runner.instances.holder)
    except SagaError as refusal:
        error = refusal
    if runner.phase is GOING and error is not None:
        if (bug := replay.bug_in(error)) is not None:
            replay.leave_for_a_bug(bug)
        replay.require_its_class(error)
        if advice := replay.failures.advice_on_copies(error):
            error.add_note(advice)
    await replay.go_live(runtime, "its end" if error is None else f"raise {named(error)}")
    with runner.lock:
        runner.instances.replace_outdated_rebuilt(has_succeeded=error is None and runner.phase is GOING)
    runner.note_end_of_flow(error)
    if runner.history.past_pivot:
        root.lift_deadline()
    failure = replay.failures.behind(error) or replay.failures.behind(runner.reason)
    if failure is not None and failure.call is not None:
        runner.blame(failure.call)
    # The caller of run() gets a step's own exception, and not the copy that the flow had.
    return first_error(failure.original, error) if failure and failure.error is error else error


def _cancelled_itself(root: FlowScope, raised: BaseException | None) -> BaseException:
    """Nobody is cancelling the task that runs the flow, so a CancelledError must not reach it."""
    bug = None if raised is None else root.replay.failures.bug_in(raised)
    culprit = "" if bug is None or isinstance(bug, CancelledError) else type_name(bug)
    why = why_not_cancel(root.runner.name, "a step or a wait of its own", culprit)
    error = UsageError(why) if root.replay.past is None else Unfit(why, {CANCELLED_ITSELF: culprit})
    error.__cause__ = raised
    root.runner.restate(error)
    return error


async def _call(runtime: Runtime, root: FlowScope) -> ValueOrError:
    """Run the flow's method once, from its start."""
    flow = root.instance.__saga__.flow
    method = getattr(root.instance, flow.attribute)
    caller = threading.get_ident()

    def call() -> object:
        root.begin_branch(Branch(MAIN, is_async=False))
        value = method()
        if is_awaitable(value):
            value.close()
            raise UsageError(f"The flow {flow.attribute} is not async, yet it returned a coroutine.")
        return value

    def call_off_the_loop() -> object:
        """A runtime that can start no thread calls this on its loop, which a wait would block for days."""
        if threading.get_ident() == caller:
            root.runner.stop_for_interruption(error := SagaError(_NO_THREAD))
            raise error
        return call()

    async def call_async() -> object:
        root.begin_branch(Branch(MAIN, is_async=True))
        root.use_running_loop()
        return await method()

    around = inside.get()
    try:
        inside.set(root)
        if flow.is_async or runtime.blocks:
            return await runtime.call(call_async if flow.is_async else call)
        # The thread cannot be cancelled, but it can be kept from waiting or taking another step.
        in_thread = runtime.call(frameworks.on_our_thread(call_off_the_loop), threaded=True)
        return await runtime.shield(in_thread, root.runner.stop_for_interruption)
    except BaseException as interruption:
        return None, interruption
    finally:
        inside.set(around)
