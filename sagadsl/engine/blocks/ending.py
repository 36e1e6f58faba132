"""What happens when a block is left, and what its caller is told.

An *interruption* is an exception that asks the caller to stop, rather than reporting a failure: a
cancellation, Ctrl-C, a task queue's time limit. It rolls the block back and then comes out as itself. Every
step of an ending works from the history, so one that is itself interrupted simply starts again. A second
interruption leaves the rest to recovery.

The outermost block goes from `end_block` to `_end_transaction`, which chooses what the caller gets, then to
`finish`, which outlasts an interruption, and from there to the decision. Recovery comes in at `finish`.
"""

import os
from asyncio import CancelledError, timeout
from contextlib import nullcontext
from threading import get_ident

from sagadsl.core import events
from sagadsl.core.concurrency import signals
from sagadsl.core.concurrency.runtime import Runtime, drive, first_error
from sagadsl.core.context import inside
from sagadsl.core.errors import (
    Cancelled,
    CompensationExhausted,
    CompensationPending,
    CompletionFailed,
    NoTransaction,
    SagaError,
)
from sagadsl.core.operators.spelling import MOST_NAMED
from sagadsl.core.status import ACTIVE, COMPLETED, FAILED, RUNNING, Status
from sagadsl.engine import frameworks
from sagadsl.engine.blocks.block import OPEN, Pause, Stage
from sagadsl.engine.blocks.partial_rollback import pending
from sagadsl.engine.blocks.scope import Scope, open_scope
from sagadsl.engine.live.hand_off import hand_off, hand_off_later, left_to_recovery
from sagadsl.engine.live.owner import GOING, Phase
from sagadsl.engine.live.patience import Postponed
from sagadsl.engine.live.runner import Abort, Runner
from sagadsl.system import shell_word

# A rollback without a store may hold up the loop's shutdown for this many seconds. It needs a limit, since
# the shutdown may also have stopped the clients that its compensations wait for.
SHUTDOWN_GRACE = 25.0
_EXITS = (KeyboardInterrupt, SystemExit)


def _is_interruption(error: BaseException | None) -> bool:
    """This judges what has left a block. `Runner.interrupts` judges whether an attempt may be retried."""
    if error is None or isinstance(error, Postponed):
        return False
    if not isinstance(error, Exception):
        return True
    return signals.interrupted_the_library(error) or frameworks.is_time_limit(error)


def _first_interruption(*errors: BaseException | None) -> BaseException | None:
    """An abort on its way to an outer block gives way to an interruption that comes from outside."""
    return min(filter(_is_interruption, errors), key=lambda error: isinstance(error, Abort), default=None)


def _without_own_abort(scope: Scope, error: BaseException | None) -> BaseException | None:
    """The error, less this block's own `tx.abort()`, which its caller is not to see."""

    def is_own(error: BaseException) -> bool:
        return isinstance(error, Abort) and error.scope is scope

    if isinstance(error, BaseExceptionGroup) and error.subgroup(is_own) is not None:
        return error.split(is_own)[1]
    return None if error is None or is_own(error) else error


async def end_block(runtime: Runtime, scope: Scope, error: BaseException | None) -> BaseException | None:
    """End a block that raised `error`, and return what its caller gets.

    If a signal handler interrupts this, call it again with that handler's exception.
    """
    runner = scope.runner
    if runner.pid != os.getpid():  # A forked child leaves the block to its parent.
        return error
    with runner.lock:
        stage = scope.begin_ending(error)
        if inside.get() is not scope and stage is OPEN and (innermost := open_scope()) is not None:
            _take_over_abandoned(scope, innermost)
    if stage is Stage.TAKEN_OVER:
        error = _abandoned(runner) if error is None else error
    elif stage is not Stage.ENDED:
        if scope.parent is None:
            error = await _end_transaction(runtime, scope, error)
            runner.close()
        else:
            error = await _end_savepoint(runtime, scope, error)
        scope.move_to(Stage.ENDED)
    scope.step_out()
    return error


def end_unexited(scope: Scope) -> None:
    """End a block whose `with` statement is over without having exited it. Nobody is there to be told."""
    error = SagaError("The block was interrupted as it ended.")
    if not scope.can_await:
        drive(end_block(scope.settings.blocking, scope, error))
    elif scope.runner.pid == os.getpid():  # Its compensations would have to be awaited.
        if scope.stage is not Stage.ENDED:
            scope.abandon(error)
            if scope.parent is None:
                hand_off_later(scope.runner)
        scope.step_out()


# Members that are still there.


def _abandoned(runner: Runner) -> NoTransaction:
    return NoTransaction(
        f"A generator was abandoned inside a block of transaction {runner.id!r}. What its consumer did "
        "since has joined that block, and fails with it. Close the generator with contextlib.aclosing()."
    )


def _take_over_abandoned(scope: Scope, innermost: Scope) -> None:
    """The code that leaves `scope` is still inside `innermost`, which a generator opened and never left.

    Call this under the lock.
    """
    inner: Scope | None = innermost
    left_behind = []
    while inner is not scope:
        if inner is None:  # It is no savepoint of this block.
            return
        if inner.stage is OPEN or inner.was_closed_as_generator:
            left_behind.append(inner)
        inner = inner.parent
    for inner in left_behind:
        scope.fail(_abandoned(scope.runner))
        if inner.stage is OPEN:
            inner.move_to(Stage.TAKEN_OVER)


async def _wait_for_members(runtime: Runtime, scope: Scope) -> None:
    """Wait for the block's steps and savepoints in other threads and tasks, and fail it if it is overdue."""
    runner = scope.runner
    for member, thread in list(scope.members.items()):
        # Blocking code would wait for ever for what began on its own thread. A signal has cut that short.
        was_cut_short = runtime.blocks and thread == get_ident()
        if was_cut_short or (isinstance(member, Scope) and member.stage is Stage.TAKEN_OVER):
            scope.fail(SagaError("The block ended while a step or a nested block on its thread had not."))
            if isinstance(member, Scope):
                member.move_to(Stage.TAKEN_OVER)
                await _wait_for_members(runtime, member)
                scope.adopt(member)
            with runner.lock:
                scope.dismiss(member, None)
    if scope.members:
        await runner.until(runtime, lambda: not scope.members)
    if scope.deadline and not runner.history.past_pivot and (overdue := scope.overdue()):
        scope.fail(overdue)


# The outermost block.


async def _end_transaction(
    runtime: Runtime, root: Scope, error: BaseException | None
) -> BaseException | None:
    """End the outermost block, which raised `error`, and return what its caller gets."""
    runner = root.runner
    ending_error: BaseException | None = None  # raised by the ending itself, and not by the block
    try:
        if _has_only_to_complete(root):
            # The usual case needs no shield, since a commit goes on when its caller is cancelled.
            runner.decide(None)
            if runner.history.status is COMPLETED:
                await runner.commit(runtime)
            if runner.history.status is COMPLETED:  # An operator's undo may have come first.
                runner.observer.end(COMPLETED, runner.history, None)
                return None
    except GeneratorExit:
        raise
    except BaseException as raised:
        ending_error = raised
        root.fail(raised)
    try:
        interrupted = await runtime.shield(
            finish(runtime, root, isinstance(first_error(error, ending_error), _EXITS)), root.fail
        )
    except GeneratorExit:
        raise
    except BaseException as raised:
        if not runner.is_settled:  # It came before `finish` could begin, and our caller will try again.
            raise
        interrupted = raised
    block_error = _without_own_abort(root, root.failure if error is None else error)
    ending_error = first_error(_first_interruption(ending_error, interrupted), interrupted, ending_error)
    result = _for_the_caller(root, block_error, ending_error)
    if result is not None and not isinstance(result, Abort):
        _add_note(runner, result)
    runner.observer.end(runner.status, runner.history, result)
    return result


def _has_only_to_complete(root: Scope) -> bool:
    """Whether this is the usual ending: nothing has failed, and nothing is left to wait for or undo."""
    runner, history = root.runner, root.runner.history
    if runner.phase is not GOING or history.status is not RUNNING or history.doubts or root.in_flow:
        return False
    is_anything_left = root.members or root.pause or root.deadline or root.partial_rollback.waiting
    return root.failure is None and not is_anything_left


async def finish(runtime: Runtime, root: Scope, is_exiting: bool = False) -> BaseException | None:
    """Take the decision, if it is still open, and carry it out. Return the interruption that it outlasted.

    What cannot be finished is handed off, and the cause is raised.
    """
    interruption = None
    try:
        if not is_exiting:
            try:
                await _wait_conclude_and_report(runtime, root)
                return None
            except (SagaError, Postponed, GeneratorExit):
                raise
            except BaseException as raised:
                # Only the loop's shutdown cancels this task. Without a store, nobody else could finish.
                if isinstance(raised, CancelledError) and root.runner.journal is not None:
                    raise
                interruption = raised
                if root.runner.patience.is_a_callers:  # To stop a recovery says nothing of its transaction.
                    root.fail(raised)
        is_shutting_down = isinstance(interruption, CancelledError) and not runtime.blocks
        async with timeout(SHUTDOWN_GRACE) if is_shutting_down else nullcontext():
            await _wait_conclude_and_report(runtime, root)
        return interruption
    except BaseException as cause:
        await hand_off(runtime, root.runner, cause)
        if interruption is not None and not _is_interruption(cause):
            return interruption
        raise


async def _wait_conclude_and_report(runtime: Runtime, root: Scope) -> None:
    runner, history = root.runner, root.runner.history
    await _wait_for_members(runtime, root)
    try:
        await _decide_and_conclude(runtime, root)
    except Cancelled:  # It has kept a confirm from starting.
        if history.undo_request is None:
            raise
    except Postponed:
        if runner.phase is not Phase.HALTED:  # Its caller must not hear of a decision that the store lacks.
            await runner.commit(runtime)
        raise
    if history.status is RUNNING:  # An operator's undo came before the decision, which was taken back.
        await _decide_and_conclude(runtime, root)
    if history.doubts or history.status in FAILED or history.opening.get("flow"):  # A flow may have messages.
        await runner.reporter.report(runtime, runner.observer)


async def _decide_and_conclude(runtime: Runtime, root: Scope) -> None:
    runner, history = root.runner, root.runner.history
    runner.raise_if_halted()
    if history.status is RUNNING:
        if root.partial_rollback.waiting and root.failure is None:
            await root.partial_rollback.run(runtime)
        if root.pause is not None and root.failure is None and runner.phase is GOING:
            _pause(root, root.pause)
    if history.status is RUNNING:
        trigger = _trigger(root)
        runner.decide(None if trigger is None else runner.describe(trigger), trigger)
    root.lift_deadline()  # It must not cut off the steps after a pivot.
    root.partial_rollback.leave_to_the_decision()
    if history.status in ACTIVE:
        runner.patience.start_clock()
        await runner.conclude(runtime)
    await runner.commit(runtime)


def _pause(root: Scope, pause: Pause) -> None:
    try:
        root.runner.instances.save_all()
    except SagaError as error:
        root.fail(error)
    else:
        facts: dict[str, object] = {"to": Status.PAUSED, "timeout": pause.timeout}
        if pause.name:
            facts["pause"] = pause.name
        root.runner.history.record(events.STATUS, facts=facts)


def _trigger(root: Scope) -> BaseException | None:
    """The error that started the trouble. The reason for stopping may only be what came of it."""
    reason = root.runner.reason
    if isinstance(reason, CompensationExhausted | CompensationPending):
        return reason.trigger
    if isinstance(reason, CompletionFailed):
        return reason.__cause__
    return reason if root.runner.phase is Phase.STOPPED else root.failure


def _for_the_caller(
    root: Scope, block_error: BaseException | None, ending_error: BaseException | None
) -> BaseException | None:
    """Choose what the `with` statement raises, from the block's error and the ending's own."""
    runner = root.runner
    if (interruption := _first_interruption(block_error, ending_error)) is not None:
        return interruption
    if isinstance(ending_error, Postponed):
        # Once the decision to complete is flushed, the caller's work has succeeded.
        if runner.history.status is Status.COMPLETING:
            return None
        if isinstance(block_error, CompensationPending):
            return block_error
        return pending(runner, _trigger(root))
    if ending_error is not None:
        return ending_error
    if runner.status is COMPLETED:  # If anything failed, run() has gone on past its pivot.
        return None
    if (gave_up := runner.error_if_given_up(_trigger(root))) is not None:
        return runner.reason if type(runner.reason) is type(gave_up) else gave_up
    return runner.reason if block_error is None else block_error


def _add_note(runner: Runner, error: BaseException) -> None:
    """Have the traceback say which transaction this was, and how it ended."""
    failed = runner.status in FAILED
    if isinstance(error, SagaError) and hasattr(error, "saga_id") and not failed:
        return
    note = f"sagadsl: {runner.name} {runner.id!r} is {runner.status}"
    if doubts := runner.history.names(events.IN_DOUBT):
        note += f"; in doubt: {', '.join(doubts[:MOST_NAMED])}"
    if failed and runner.journal is not None:
        note += f". To see what to do next: sagadsl show {shell_word(runner.id)}"
    elif failed:
        standing = ", ".join([call.name for call in runner.history.calls if call.stands][:MOST_NAMED])
        note += f". With durable=False no operator can retry it, so look up and settle by hand: {standing}"
    try:
        error.add_note(note)
    except Exception as refusal:  # A frozen dataclass takes no note, for one.
        signals.pass_on(refusal)


# A savepoint.


async def _end_savepoint(runtime: Runtime, scope: Scope, error: BaseException | None) -> BaseException | None:
    """End a nested block, which raised `error`, and return what its caller gets."""
    runner, parent = scope.runner, scope.parent
    assert parent is not None
    ending_error = None
    try:
        if scope.members or scope.partial_rollback.waiting:
            await runtime.shield(_settle(runtime, scope), scope.fail)
        else:
            await _settle(runtime, scope)
    except BaseException as raised:
        scope.fail(ending_error := raised)
    # This is not under the shield: a caller who is told of a cancellation must keep none of the steps.
    if not scope.hand_over() and (ending_error is None or isinstance(ending_error, CancelledError)):
        try:
            await runtime.shield(_undo_at_savepoints_end(runtime, scope))
        except BaseException as raised:
            ending_error = raised
    if isinstance(error, _EXITS) and isinstance(ending_error, _EXITS):
        runner.halt(left_to_recovery(runner))
    if ending_error is not None and not isinstance(ending_error, Postponed):
        scope.note_interruption(runtime, ending_error)
    result = _savepoint_result(scope, error, ending_error)
    with runner.lock:
        parent.dismiss(scope, result, scope.is_around_a_scripted_step)
    return result


async def _settle(runtime: Runtime, scope: Scope) -> None:
    """Wait for a savepoint's members. If it has not failed, undo the failures that it has caught."""
    await _wait_for_members(runtime, scope)
    if scope.failure is None:
        await _undo_at_savepoints_end(runtime, scope)


async def _undo_at_savepoints_end(runtime: Runtime, scope: Scope) -> None:
    """What blocking code cannot undo stays waiting, and stops the next step."""
    rollback = scope.partial_rollback
    if not rollback.waiting or (runtime.blocks and rollback.needs_loop(scope.on_loop())):
        return
    if await scope.may_undo_now(runtime):
        await rollback.run(runtime)


def _savepoint_result(
    scope: Scope, error: BaseException | None, ending_error: BaseException | None
) -> BaseException | None:
    block_error = _without_own_abort(scope, scope.failure if error is None else error)
    if isinstance(ending_error, KeyboardInterrupt):
        return ending_error
    if ending_error is not None:
        return first_error(_first_interruption(block_error, ending_error), ending_error)
    if _is_interruption(block_error):
        return block_error
    result = first_error(scope.runner.reason, block_error)
    # Its caller may take it for a whole transaction, and must not believe that this has succeeded.
    if result is None and scope.parent is not None and scope.parent.was_closed_as_generator:
        return _abandoned(scope.runner)
    return result
