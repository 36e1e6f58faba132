"""`flow.parallel`: a savepoint whose body is several branches, in threads or in tasks.

When a branch fails, the others are refused their next steps. Where that stops them is a matter of timing, and
a replay can only repeat it if the history says that a branch failed. So that is *marked* at once, before
anything is undone because of it.

What looks like a bug is not marked, since mended code would not fail there. The failed parts of all the
branches are then *held* back from being undone, until the code around shows that it has caught the error.
"""

import asyncio
import contextvars
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, drive
from sagadsl.core.context import inside
from sagadsl.core.errors import SagaError
from sagadsl.core.trail import Mark
from sagadsl.engine import frameworks
from sagadsl.engine.blocks.ending import end_block
from sagadsl.engine.flows.replay import Rehearsed
from sagadsl.engine.flows.scope import Branch, FlowScope
from sagadsl.engine.live.owner import GOING

_NO_THREAD = "No thread can be started for a branch of flow.parallel. Allow this process more threads."


async def parallel(
    runtime: Runtime, outer: FlowScope, functions: Sequence[Callable[[], Any]], limit: int
) -> ValueOrError:
    if not outer.replay.trail.left:
        outer.leave_if_a_bug_is_passing()
    name, scope = outer.branch.name_next_parallel(), outer.new_savepoint(None)
    scope.set_limits(outer.policy, None, awaited=not runtime.blocks)
    scope.join_parent(is_around_a_scripted_step=False)
    branches = _Branches(runtime, scope, name, functions, limit)
    try:
        error = await branches.run()
    except BaseException as interruption:
        error = interruption
    return branches.results, await end_block(runtime, scope, error)


class _Branches:
    def __init__(
        self,
        runtime: Runtime,
        scope: FlowScope,
        name: str,
        functions: Sequence[Callable[[], Any]],
        limit: int,
    ) -> None:
        self.results: list[Any] = [None] * len(functions)
        self._runtime = runtime
        self._scope = scope
        self._replay = replay = scope.replay
        self._name = name
        self._functions = functions
        self._limit = limit
        self._errors: dict[int, BaseException] = {}  # in the order in which they were raised
        self._started = self._unfinished = 0
        self._tasks: list[asyncio.Task[None]] = []
        # The mark of a failure is the next entry of the branch around this, and says whose error was raised.
        with scope.runner.lock:
            mark = replay.trail.peek_failure(scope.branch.name, name)
        self._recorded: Mark | None = mark
        begun = [n for n in range(len(functions)) if replay.trail.has_begun(f"{name}.{n}")]
        last_to_replay = max([*begun[-1:], mark.facts["failed"] if mark else -1])
        self._to_replay = min(last_to_replay + 1, len(functions))  # This many start, whatever fails.
        self._is_doomed = mark is not None or scope.branch.is_doomed

    async def run(self) -> BaseException | None:
        """Return the error that the branches end in, once none is running any more."""
        runner = self._scope.runner
        with runner.lock:
            self._replay.count_running(self._to_replay)  # Even one that has yet to start may not fit.
            self._start_more()
            # This branch no longer counts as running. Its own branches do, and the last of them to end passes
            # its count back.
            if self._unfinished:
                self._replay.count_running(-1)
        try:
            await runner.until(self._runtime, self._tend)
        except BaseException as interruption:
            runner.stop_for_interruption(interruption)
            for task in self._tasks:
                task.cancel()
            await self._runtime.shield(runner.until(self._runtime, lambda: not self._unfinished))
            raise
        return self._error()

    def _tend(self) -> bool:
        """Use the room that a waiting branch has made, and return whether all have ended."""
        if self._started < self._to_replay:
            self._start_more()
        return not self._unfinished

    def _start_more(self) -> None:
        """Call this under the lock.

        The branches that wait for the rest to be replayed must not keep those from starting.
        """
        while (number := self._started) < len(self._functions):
            is_new = number >= self._to_replay
            if is_new and (self._errors or self._recorded is not None):
                self._started += 1
                continue
            if self._unfinished >= self._limit and (is_new or not self._are_all_waiting()):
                return
            self._started += 1
            self._unfinished += 1
            if is_new:
                self._replay.count_running(+1)
            if self._runtime.blocks:
                self._start_thread(number)
            else:
                self._tasks.append(task := asyncio.create_task(self._branch(number)))
                task.add_done_callback(partial(self._end_if_never_begun, number))

    def _are_all_waiting(self) -> bool:
        """Whether each unfinished branch, or one within it, waits for the rest of the replay."""
        prefix = f"{self._name}."
        own = (name.removeprefix(prefix) for name in self._replay.waiting_branches if name.startswith(prefix))
        return len({name.partition("/")[0] for name in own}) >= self._unfinished

    def _start_thread(self, number: int) -> None:
        run = frameworks.on_our_thread(lambda: drive(self._branch(number)))
        if not threads.try_to_start(partial(contextvars.copy_context().run, run), "sagadsl-branch"):
            self._scope.runner.stop_for_interruption(SagaError(_NO_THREAD))
            self._started = len(self._functions)
            self._unfinished -= 1
            self._replay.count_running(-1)

    def _end_if_never_begun(self, number: int, task: asyncio.Task[None]) -> None:
        if task.cancelled():
            self._end(number, None, asyncio.CancelledError())

    async def _branch(self, number: int) -> None:
        outer = self._scope
        scope = FlowScope(outer.runner, outer, None)
        scope.set_limits(outer.policy, None, awaited=not self._runtime.blocks)
        scope.begin_branch(Branch(f"{self._name}.{number}", outer.branch.is_async, self._is_doomed))
        inside.set(scope)
        value, error = await self._runtime.call(self._functions[number])
        with outer.runner.lock:
            scope.end_branch(error)
            outer.adopt(scope)
        self._end(number, value, error, scope.branch.held_marks)

    def _fail(self, number: int, error: BaseException, held_marks: Sequence[Mapping[str, Any]]) -> None:
        """The marks that the branch still holds led to its error, so they go with its own.

        Call this under the lock.
        """
        outer, is_first = self._scope, not self._errors
        self._errors[number] = error
        if outer.runner.phase is GOING and self._stops_the_flow(error):
            outer.runner.stop_for_interruption(error)
        if is_first and self._recorded is None and not Rehearsed.is_in(error):
            mark = {"parallel": self._name, "failed": number, **outer.branch_facts}
            outer.fail_parallel([*held_marks, mark], error)

    def _stops_the_flow(self, error: BaseException) -> bool:
        """A replay runs the branch's code again, so a BaseException of the user's own is only a failure."""
        if isinstance(error, Exception):
            return self._replay.is_from_outside(self._runtime, error)
        if isinstance(error, BaseExceptionGroup):
            return any(map(self._stops_the_flow, error.exceptions))
        return isinstance(error, asyncio.CancelledError | KeyboardInterrupt | SystemExit)

    def _end(
        self,
        number: int,
        value: Any,
        error: BaseException | None,
        held_marks: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        with self._scope.runner.lock:
            self.results[number] = value
            if error is not None:
                self._fail(number, error, held_marks)
            self._unfinished -= 1
            self._start_more()
            self._replay.count_running(-1 if self._unfinished else 0)

    def _error(self) -> BaseException | None:
        replay, outer = self._replay, self._scope
        if outer.runner.reason is not None:
            return outer.runner.reason
        if self._recorded is not None:
            with outer.runner.lock:
                replay.trail.take_next(outer.branch.name)
            error = self._errors.get(self._recorded.facts["failed"])
            if error is None:
                replay.diverge(f"branch {self._recorded.facts['failed']} of a flow.parallel no longer fails")
            return error
        if any(map(Rehearsed.is_in, self._errors.values())):
            return Rehearsed()
        outer.end_parallel()
        return next(iter(self._errors.values()), None)
