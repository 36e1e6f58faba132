"""A block inside a flow: the flow itself, a savepoint or a branch. Its steps are replayed first."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn

from sagadsl.core import events, retries, trail
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import DeadlineExceeded, NoTransaction, Unloadable, UnstorableValue, UsageError
from sagadsl.core.events import COMPENSATE
from sagadsl.core.history import Call
from sagadsl.engine.blocks.partial_rollback import FailedPart
from sagadsl.engine.blocks.scope import Scope, Terms
from sagadsl.engine.flows.replay import Replay, Unfit
from sagadsl.engine.flows.slips import slip_in_flight
from sagadsl.engine.live.calls import ActiveCall, arguments_as_text, other_argument
from sagadsl.engine.live.owner import GOING
from sagadsl.engine.live.runner import Abort, Runner
from sagadsl.values import errors


def _thread_and_task() -> tuple[int, object]:
    return threading.get_ident(), asyncio._get_running_loop() and asyncio.current_task()


def why_not_cancel(saga: str, what: str, culprit: str) -> str:
    """`culprit` is the type of the error that came with the cancellation, if there was one."""
    return (
        f"The flow of {saga} cancelled {what}{f', with {culprit}' if culprit else ''}, and no replay could "
        "repeat that. asyncio.timeout() cancels, and so does a task group whose task fails. Mend that task, "
        "or give timeout= to the step or the wait instead."
    )


class Branch:
    """A line of the flow's code that runs in order: the flow itself, or one function of a flow.parallel."""

    def __init__(self, name: str, is_async: bool, is_doomed: bool = False) -> None:
        """Make it in the thread and task that run it. A doomed one is known to end in a rollback."""
        self.name = name
        self.is_async = is_async
        self.is_doomed = is_doomed
        self._runs_in = _thread_and_task()
        self._parallels = 0
        # What looks like a bug has failed these. They are kept from the other branches, whose next step would
        # undo them, until this one shows that it has caught the error.
        self.held_parts: list[FailedPart] = []
        self.held_marks: list[Mapping[str, Any]] = []
        # The flow itself holds nothing back, as no branch runs beside it. It lists such parts here, so that
        # a savepoint's end leaves them to the flow's next step or wait.
        self.parts_of_bugs: list[FailedPart] = []

    def is_running_here(self) -> bool:
        return self._runs_in == _thread_and_task()

    def name_next_parallel(self) -> str:
        self._parallels += 1
        return f"{self.name}/{self._parallels - 1}"


class FlowScope(Scope):
    in_flow = True
    replay: Replay
    branch: Branch
    _marks_of_a_bug: Sequence[Mapping[str, Any]] = ()  # if this is a flow.parallel that a bug has failed
    _state_before_step: object = None  # of the saga that takes its latest step, if the flow has made that

    def __init__(self, runner: Runner, parent: FlowScope | None, instance: Any) -> None:
        super().__init__(runner, parent, instance)
        if parent is not None:
            self.replay, self.branch = parent.replay, parent.branch

    def begin_replay(self, replay: Replay) -> None:
        self.replay = replay
        self.calls.clear()
        self.partial_rollback.forget()

    def begin_branch(self, branch: Branch) -> None:
        self.branch = branch
        self.branch_facts = {"branch": branch.name} if branch.name != trail.MAIN else {}

    def use_running_loop(self) -> None:
        self.loop = asyncio.get_running_loop()

    def skip_time(self, seconds: float) -> None:
        """The store's clock has jumped, and the deadline goes by this process's."""
        if self.deadline is not None:
            self.deadline -= seconds
        if self.parent is not None:
            self.parent.skip_time(seconds)

    def new_savepoint(self, instance: Any) -> FlowScope:
        self.require_own_task("A savepoint")
        self.replay.refuse_if_stopped()
        self.release_held()
        savepoint = FlowScope(self.runner, self, instance)
        savepoint.begin_branch(self.branch)
        return savepoint

    def require_own_task(self, what: str) -> None:
        if not self.branch.is_running_here():
            raise UsageError(
                f"{what} was used in another task or thread of a flow, where its order could not be "
                "replayed. Run things side by side with flow.parallel."
            )

    def overdue(self) -> DeadlineExceeded | None:
        """The deadline cuts off the pivot's own attempts, and nothing after them."""
        runner, history = self.runner, self.runner.history
        if history.past_pivot and not any(pivot in runner.active for pivot in history.pivots):
            return None
        return super().overdue()

    def refusal_of_savepoints(self) -> BaseException | None:
        """A branch must get through its trail, even if another has been quicker to fail again."""
        return None if self.replay.trail.left else self.obstacle()

    def note_interruption(self, runtime: Runtime, error: BaseException) -> None:
        """No replay would be interrupted at the same point, so the flow stops even if it catches this."""
        if self.runner.phase is GOING and self.replay.is_from_outside(runtime, error):
            self.runner.stop_for_interruption(error)

    def _blocks_around(self) -> Iterator[FlowScope]:
        scope = self.parent
        while scope is not None:
            yield scope
            scope = scope.parent

    def abort(self, abort: Abort) -> None:
        if isinstance(inside.get(), Attempt):
            raise UsageError(
                "tx.abort() was called in a step of a flow, which no replay runs. Raise Rejected there, or "
                "return a value on which the flow aborts."
            )
        if not self.branch.is_running_here():
            raise UsageError(
                "tx.abort() was called from a branch or a thread inside its block, where it would race with "
                "the others and could not be replayed. Raise Rejected there, and catch it around the block."
            )
        super().abort(abort)

    # Failures in branches. The top of parallel.py says why they are marked, and why some are held.

    def fail_parallel(self, marks: list[Mapping[str, Any]], error: BaseException) -> None:
        """The first of this flow.parallel's branches has failed. Call this under the lock."""
        self.fail(error)
        # Inside a flow.parallel that has failed already, nothing depends on this failure any more.
        is_moot = self.branch.is_doomed or any(scope.failure is not None for scope in self._blocks_around())
        if is_moot or self.runner.reason is not None:
            return
        if self.replay.is_on_purpose(error):
            for facts in marks:
                self.replay.mark(events.BRANCH_FAILED, facts)
            self.replay.record_marks()
        else:
            self._marks_of_a_bug = marks

    def end_parallel(self) -> None:
        """The marks of a bug are left with the branch around, which may catch it."""
        self.branch.held_marks += self._marks_of_a_bug

    def _is_beside_a_bug(self) -> bool:
        return any(scope._marks_of_a_bug for scope in self._blocks_around())

    def leave_to_be_undone(self, part: FailedPart) -> None:
        """A branch holds the part back unless it has failed on purpose.

        NoTransaction only passes on the failure of another branch, so that part is undone with all the rest.
        """
        self.replay.note_failed_part(part)
        self.branch.held_parts.append(part)
        is_on_purpose = self.replay.is_on_purpose(part.error) and not isinstance(part.error, NoTransaction)
        if is_on_purpose:
            self.release_held()
        elif self.branch.name == trail.MAIN:
            self.branch.parts_of_bugs.append(part)
            self.release_held()

    def leave_failed_step(self, part: FailedPart) -> None:
        """If another branch has met a bug, this step may only have been refused a retry, so it is held."""
        if self._is_beside_a_bug():
            self.leave_to_be_undone(part)
        else:
            super().leave_failed_step(part)

    def release_held(self) -> None:
        """Call this when the branch goes on, or ends well."""
        branch = self.branch
        if not (branch.held_parts or branch.held_marks):
            return
        with self.runner.lock:
            if self._is_beside_a_bug():
                return
            while branch.held_marks:
                self.replay.mark(events.BRANCH_FAILED, branch.held_marks.pop(0))
            if branch.name != trail.MAIN:  # Another branch's step may undo the parts at any moment.
                self.replay.record_marks()
            while branch.held_parts:
                self.partial_rollback.add(branch.held_parts.pop(0))

    def end_branch(self, error: BaseException | None) -> None:
        """The failed parts that it still holds share the fate of the whole flow.parallel."""
        if error is None:
            self.release_held()
        for part in self.branch.held_parts:
            self.calls += [call for call in part.calls if call not in self.calls]

    def require_unchanged_input(self) -> None:
        """A change by the flow's own code counts as a bug. Once it is recorded, no deploy can mend it."""
        runner = self.runner
        with runner.lock:
            try:
                runner.instances.require_unchanged()
            except UsageError as changed:
                if runner.instances.has_saved_a_changed_input:
                    runner.stop(changed)
                raise

    def leave_if_a_bug_is_passing(self) -> None:
        """A branch cannot tell, since it does not see what the code around its flow.parallel catches."""
        slip = slip_in_flight() if self.branch.name == trail.MAIN else None
        if slip is not None and self.replay.bug_in(slip) is not None:
            self.replay.leave_for_a_bug(slip)

    async def go_live(self, runtime: Runtime, asked: str) -> None:
        """Return once the flow may do something new here."""
        runner = self.runner
        self.require_unchanged_input()
        self.leave_if_a_bug_is_passing()
        await self.replay.go_live(runtime, asked, self.branch.name)
        if runner.history.past_pivot:
            self.lift_deadline()
        if self.deadline is not None and (overdue := self.overdue()):
            runner.stop(overdue)

    async def may_undo_now(self, runtime: Runtime) -> bool:
        """If not, the undo is left to the flow's next step or wait, should it get that far."""
        replay = self.replay
        with self.runner.lock:
            # The history may be further on: at a later call, or at the undo of a savepoint around this one.
            is_behind = replay.trail.goes_on(self.branch.name) or (
                not replay.is_live and replay.undone_call_that_is_kept() is not None
            )
        if is_behind or replay.is_a_rehearsal or self.runner.phase is not GOING:
            return False
        if any(part in self.branch.parts_of_bugs for part in self.partial_rollback.waiting):
            return False
        await replay.go_live(runtime, "a rollback", self.branch.name)
        return True

    def may_pass_failed_parts(self, runtime: Runtime) -> bool:
        """A sync step on the event loop cannot wait for an undo. It need not wait for another branch's, since
        it might as well have been in flight when that branch failed.
        """
        if not runtime.blocks or not self.partial_rollback.needs_loop(self.on_loop()):
            return False
        calls = (call for part in self.partial_rollback.waiting for call in part.calls)
        return not any(trail.are_in_sequence(self.branch.name, trail.branch_of(call)) for call in calls)

    def refuse_sync_step(self, why: str) -> NoReturn:
        """The refusal leaves no record, so no replay could follow a flow that caught it and went on."""
        if self.replay.past is not None:
            self.replay.leave(Unfit(f"{why}."))
        self.runner.stop(refusal := UsageError(f"{why}."))
        raise refusal

    async def undo_before_wait(self, runtime: Runtime) -> None:
        """Call this before a wait, once the flow is live."""
        if self.partial_rollback.waiting:
            await runtime.shield(self.partial_rollback.run(runtime))

    # Steps.

    def check(self, step: StepDefinition) -> None:
        if step.is_async and not self.branch.is_async:
            raise UsageError(f"{step.title} is async, so the flow that calls it must be async too.")
        if step.pivot and self.branch.name != trail.MAIN:
            raise UsageError(
                f"{step.title} is a pivot, so it cannot be in a branch of flow.parallel, which may be undone."
            )
        super().check(step)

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
        """Answer from the trail, or take the step as any block does. Either way the answer is as recorded."""
        if terms is None:  # A run() inside the flow may send its steps to a thread, one at a time.
            self.require_own_task(step.title)
        self._refuse_another_flows_generator(step, instance)
        replay, runner = self.replay, self.runner
        replay.count_call()
        self.release_held()
        self._refuse_if_aborted()
        call = None
        try:
            with runner.lock:  # No other branch may find the trail used up until its entry is known to fit.
                call = self._recorded_call(step, instance, args, kwargs)
                if call is not None and call.has_succeeded:
                    self.calls.append(call)
                    return runner.results.load(call), None
            if call is not None and not self._is_to_be_tried_again(call):
                return await self._fail_as_recorded(runtime, call)
            await self.go_live(runtime, f"the step {step.name}")
            runner.stop_here_if_asked()
            terms = Terms(runner.history.pivot_returned, call, commits_later=False)
            with runner.lock:
                runner.instances.replace_rebuilt(instance)
                if self.branch.name == trail.MAIN:
                    runner.instances.replace_reassigned_rebuilt()
            _, error = await super().run_step(runtime, step, instance, function, args, kwargs, terms)
            return self._as_recorded(runtime, self.calls[-1], error, instance)
        except Unloadable as error:
            replay.leave(Unfit(str(error)))
        except BaseException as error:
            # Its next attempt was refused, but an earlier one may have had an effect.
            if call is not None and call not in self.calls:
                self.calls.append(call)
                self._leave_failed_call(call, error)
            if isinstance(error, DeadlineExceeded):
                runner.stop(error)
            self.note_interruption(runtime, error)
            raise

    def _start(
        self, runtime: Runtime, active: ActiveCall, instance: object, arguments: Any, call: Call | None
    ) -> Call | None:
        if self.runner.journal is not None:
            active.use_copies()  # A replay would lack any change to the flow's own objects.
        # The undo of a failed part may have changed the instance just now, and that is not this step's doing.
        self._state_before_step = self.runner.instances.state_of_other(instance)
        return super()._start(runtime, active, instance, arguments, call)

    def _refuse_another_flows_generator(self, step: StepDefinition, instance: object) -> None:
        """A suspended flow can leave a generator behind, which the garbage collector closes in any other."""
        if step.saga is None or step.saga.flow is None or instance is self.root.instance:
            return
        if not isinstance(sys.exception(), GeneratorExit):
            self.replay.sagas_with_flows.add(id(instance))
        elif id(instance) not in self.replay.sagas_with_flows:
            raise NoTransaction(f"{step.title} was called by a generator whose flow has been left.")

    def _refuse_if_aborted(self) -> None:
        """A step in a `finally` clause leaves no entry after tx.abort(), so it must not take another's."""
        for scope in (self, *self._blocks_around()):
            if isinstance(scope.failure, Abort):
                raise scope.failure

    def _leave_failed_call(self, call: Call, error: BaseException) -> None:
        if call.stands:
            with self.runner.lock:
                self.leave_to_be_undone(FailedPart([call], error))

    def _as_recorded(
        self, runtime: Runtime, call: Call, error: BaseException | None, instance: object
    ) -> ValueOrError:
        runner = self.runner
        try:
            with runner.lock:
                runner.instances.require_unchanged()
                runner.instances.require_other_unchanged(instance, self._state_before_step)
        except UsageError as changed:  # The step has had its effect, and no replay could have its change.
            runner.stop(changed)
            return None, changed
        if error is None:
            return runner.results.load(call), None
        is_interruption = not isinstance(error, Exception) or self.replay.is_from_outside(runtime, error)
        if is_interruption and call.failure is None:
            # Such an error is not stored. No replay could raise it again, so the flow must not go on from it.
            runner.stop_for_interruption(error)
            return None, error
        if error is runner.reason or call.failure is None:
            return None, self.replay.deliver(error, call)
        return None, self.replay.deliver(errors.decode(call.failure), call, original=error)

    # Steps that are in the trail.

    def _recorded_call(
        self, step: StepDefinition, instance: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Call | None:
        replay = self.replay
        # A call with bad arguments leaves no entry, so it must raise again before it takes another's.
        has_arguments = replay.trail.left and (args or kwargs or step.signature.parameters)
        text = arguments_as_text(step, args, kwargs) if has_arguments else "{}"
        entry = replay.next_entry(self.branch.name)
        if entry is None:
            if self.branch.is_doomed:
                raise NoTransaction("Another branch has failed, so no further step starts.")
            return None
        if not isinstance(entry, Call) or entry.definition is not step:
            replay.mismatch(f"the step {step.name}", entry)
        if name := other_argument(entry, text, args, kwargs):
            replay.diverge(f"it calls the step {step.name} with another value for {name!r} than it did")
        if name := replay.instances.other_attribute(entry, instance):
            replay.diverge(f"it calls the step {step.name} on an instance with another {name!r} than it did")
        if instance is not entry.instance:  # The flow's code has made this saga again.
            self.runner.instances.note_repeat(entry, instance, replay.instances.text_at(entry))
        return entry

    def _is_to_be_tried_again(self, call: Call) -> bool:
        if call.ending == events.RETURNED:  # Its result could not be recorded.
            return False
        if self.branch.is_doomed or self.replay.trail.goes_on(self.branch.name):
            return False
        if not call.is_in_operators_retry and (call.settled or call.attempts[COMPENSATE]):
            return False
        assert self.replay.past is not None
        if self.replay.past.has_an_owner and call.ending is None:
            return True
        age = self.replay.past.age(call)
        sagas = self.root.instance.__saga__, call.definition.saga  # The step may be a nested saga's.
        windows = [saga.resume_within for saga in sagas if saga and saga.resume_within is not None]
        resume_within = min(windows, default=None)
        return retries.may_try_again(call, self.runner.history, age, resume_within)

    async def _fail_as_recorded(self, runtime: Runtime, call: Call) -> ValueOrError:
        runner = self.runner
        self.calls.append(call)
        if call.ending == events.RETURNED:
            await self.go_live(runtime, "a rollback")
            runner.stop(UnstorableValue(f"The result of {call.definition.title} could not be recorded."))
            return None, runner.reason
        if call.failure is None and (culprit := trail.cancelled_with(call, runner.history)) is not None:
            # Unlike a crash, that was a bug of the flow's, for which nothing may be undone.
            why = why_not_cancel(runner.name, f"its step {call.name}", culprit)
            advice = "Then set resume_within if that step may be sent again. Otherwise undo the transaction."
            self.replay.leave(Unfit(f"{why} {advice}"))
        error = errors.decode(call.failure) if call.failure else retries.interrupted(call)
        self._leave_failed_call(call, self.replay.deliver(error, call))
        return None, error
