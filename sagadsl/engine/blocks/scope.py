"""The way of a step through a block. `with`, `run()` and flows all take their steps by `Scope.run_step`.

The code in a block finds its scope in the context variable `inside`. `block.py` has the block's own life.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

from sagadsl.core import events
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError
from sagadsl.core.context import inside
from sagadsl.core.definitions import NO_POLICY, StepDefinition
from sagadsl.core.errors import NoTransaction, SagaError, UsageError
from sagadsl.core.events import FORWARD, NO_FACTS
from sagadsl.core.history import Call
from sagadsl.core.script import FOR_STEP
from sagadsl.engine import frameworks
from sagadsl.engine.blocks.block import Block
from sagadsl.engine.blocks.partial_rollback import FailedPart
from sagadsl.engine.live.calls import ActiveCall
from sagadsl.engine.live.owner import GOING
from sagadsl.engine.live.repeats import link_to_doubt
from sagadsl.engine.live.runner import Runner


class Terms(NamedTuple):
    """What `run()` or a flow asks of one of its steps, beyond what a block would."""

    insists: bool  # It is past the pivot, so it is retried on the compensation budget.
    unfinished: Call | None  # A flow's earlier call of it is to be tried again, with the same key.
    commits_later: bool  # No block sees its result, so that can travel with the next write.


_IN_A_BLOCK = Terms(insists=False, unfinished=None, commits_later=False)


class _NoBounds:
    """Past its pivot, `run()` goes on whatever has happened to its block."""

    deadline: float | None = None

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def obstacle(self) -> BaseException | None:
        return self._runner.reason


class Scope(Block):
    branch_facts: Mapping[str, str] = NO_FACTS  # what its calls record about their branch of a flow

    def check(self, step: StepDefinition) -> None:
        if self.runner.pid != os.getpid():
            raise NoTransaction(
                f"{step.title} was called in a block that belongs to the process that this one was forked "
                "from. Open a transaction in this process."
            )
        if step.needs_loop and not self.can_await:
            raise UsageError(
                f"{step.title}, or its compensation or confirm, is async, and the transaction is blocking. "
                "Open it with `async with`, or use `await run_async()`."
            )
        frameworks.refuse_open_database_transaction(step.title)

    async def run_step(
        self,
        runtime: Runtime,
        step: StepDefinition,
        instance: object,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        terms: Terms | None = None,
    ) -> ValueOrError:
        """Record a step's intent, make its attempts, and commit how it ended before its caller hears."""
        runner = self.runner
        insists, unfinished, commits_later = terms or _IN_A_BLOCK
        is_driven = terms is not None  # by run() or a flow, which gets its error even as the block ends
        may_retry = insists or step.max_attempts != 1
        is_run_past_its_pivot = insists and self.parent is None and not self.in_flow
        bounds = _NoBounds(runner) if is_run_past_its_pivot else self
        active = ActiveCall(bounds, step, function, args, kwargs)
        if runner.taking is not None:  # Only run() sets this.
            unfinished, repeated = self._relate_to_the_script(active, instance, args, kwargs)
            if repeated is not None:
                self.note_repeat(repeated)
                return runner.results.recorded(repeated), None
        try:
            with runner.lock:
                self.admit(active, may_be_late=is_driven)
            if unfinished is not None and runner.journal is not None:
                active.keep_defaults_of(unfinished)
            arguments = active.arguments_to_record(runner.instances.holder, may_retry)
            while (call := self._start(runtime, active, instance, arguments, unfinished)) is None:
                await self._undo_before_step(runtime, step)
            value, error = await runner.carry_out(runtime, call, FORWARD)
            if error is not None and may_retry:
                value, error = await runner.retry_forward(runtime, call, error, insists)
            if runner.journal is not None and not commits_later:
                await self._commit_outcome(runtime, error)
            if runner.phase is not GOING and error is None and call.result is None:
                error = runner.reason  # Its result could not be recorded.
            self._finish(active, error, is_driven)
            return value, error
        except BaseException as raised:
            if active.call is not None:
                runner.withdraw(active.call)
            self._finish(active, raised, is_driven)
            raise

    def _relate_to_the_script(
        self, active: ActiveCall, instance: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Call | None, Call | None]:
        """Handle a call of the step that run() is taking, or one that a decorator of that step makes.

        If that step was begun before, return the unfinished call that this one carries on, and the finished
        one that it repeats. At most one of them exists.
        """
        runner, step = self.runner, active.step
        taking, retaking = runner.taking, runner.retaking
        if taking is not None and taking is not step:
            active.add_facts({FOR_STEP: taking.name})
        if retaking is None:
            return None, None
        with runner.lock:
            earlier = retaking.earlier_call(step, instance, args, kwargs)
        if earlier is None or earlier is retaking.unfinished:
            return earlier, None
        if earlier.settled != events.IN_DOUBT:
            return None, earlier
        active.add_facts(link_to_doubt(earlier))
        active.keep_defaults_of(earlier)
        return None, None

    def _start(
        self, runtime: Runtime, active: ActiveCall, instance: object, arguments: Any, call: Call | None
    ) -> Call | None:
        """Record the start of a new call or of another attempt. Return None if an undo must come first."""
        runner, step = self.runner, active.step
        with runner.lock:
            if (obstacle := active.bounds.obstacle()) is not None:
                raise obstacle
            if self.partial_rollback.waiting and not self.may_pass_failed_parts(runtime):
                return None
            slot = runner.instances.save_around_step(instance, runner.observer)
            if step.passed_through_self:
                active.watch_left_overs(instance)
            is_new = call is None
            if call is None:
                intent = self._intent(active, slot, arguments)
                call = Call(len(runner.history.calls), intent, arguments, step, instance)
            # All this comes before the record, so that whatever is recorded can also be taken back.
            runner.add_active(call, active)
            self.calls.append(call)
            if (self.loop or self.can_await) and runtime.blocks and not self.on_loop():
                runner.keep_off_loop(call)
            if is_new:
                runner.history.start_call(call)
            else:
                runner.follow_new_effect(call)
                runner.history.record(events.STARTED, call.index, FORWARD)
        return call

    def _intent(self, active: ActiveCall, slot: int, arguments: Any) -> dict[str, Any]:
        step = active.step
        has_more_facts = slot or active.facts or self.branch_facts or step.once_per
        if not has_more_facts and self.policy is step.usual_policy:
            return step.intent  # Most calls share this, and its text is made only once.
        intent = {**step.intent, **self.branch_facts, **active.facts} | ({"slot": slot} if slot else {})
        if step.once_per:
            intent |= self.runner.repeats.links(step, arguments)
        is_special = self.policy is not NO_POLICY and self.policy is not step.usual_policy
        return intent | {"policy": self.policy.stored} if is_special else intent

    async def _undo_before_step(self, runtime: Runtime, step: StepDefinition) -> None:
        if runtime.blocks and self.partial_rollback.needs_loop(self.on_loop()):
            self.refuse_sync_step(
                f"{step.title} is sync, and cannot start before an earlier failure has been undone by async "
                "code. Make the step async"
            )
        await runtime.shield(self.partial_rollback.run(runtime))

    async def _commit_outcome(self, runtime: Runtime, error: BaseException | None) -> None:
        try:
            await self.runner.commit(runtime)
        except SagaError:
            # Let a cancellation propagate. The store's error is remembered, and the block's end raises it.
            if error is None or not runtime.interrupts(error):
                raise

    def _finish(self, active: ActiveCall, error: BaseException | None, is_driven: bool) -> None:
        """Dismiss the call, and have it undone if it failed.

        This may be called again if it is interrupted.
        """
        with self.runner.lock:
            if (call := active.call) is not None:
                # Even a step that returned is undone if its caller is told otherwise.
                if error is not None and call.stands:
                    self.leave_failed_step(FailedPart([call], error))
                self.runner.remove_active(call)
            self.dismiss(active, error, is_awaited=is_driven)

    # A flow does these in other ways.

    def may_pass_failed_parts(self, runtime: Runtime) -> bool:
        """Whether a step may start although parts wait to be undone. Call this under the lock."""
        return False

    def refuse_sync_step(self, why: str) -> NoReturn:
        raise UsageError(
            f"{why}, or call it through asyncio.to_thread(). Where nothing runs side by side, it is enough "
            "to put the part that may fail in a nested `async with saga.transaction()`."
        )

    def leave_failed_step(self, part: FailedPart) -> None:
        """For a step that has failed in this process. A flow treats that apart from its savepoints."""
        self.partial_rollback.add(part)


def open_scope() -> Scope | None:
    """The block that the running code is directly inside of. A forked child inherits none."""
    return scope_of(inside.get())


def scope_of(place: object) -> Scope | None:
    scope: Scope | None = place if isinstance(place, Scope) else getattr(place, "scope", None)
    return scope if scope is not None and scope.runner.pid == os.getpid() else None
