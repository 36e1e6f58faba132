"""How `run()` takes a step: by calling the method, as a block would, with earlier results as arguments.

The call goes through any decorators above the step, and arrives at the same `Scope.run_step` as a block's.
On the way it finds a `ScriptedCall` in the context variable, which adds what `run()` asks of it.
"""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from sagadsl.core import script
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError
from sagadsl.core.context import Place, inside
from sagadsl.core.definitions import StepDefinition
from sagadsl.engine import frameworks
from sagadsl.engine.blocks.scope import Scope, Terms
from sagadsl.engine.live.patience import Postponed

_BEFORE_THE_PIVOT = Terms(insists=False, unfinished=None, commits_later=True)


class ScriptedCall(Place):
    """The place in which the decorators above one step of `run()` run.

    They may call that step again, or call other steps.
    """

    def __init__(self, scope: Scope, step: StepDefinition) -> None:
        self.scope = scope
        self.settings, self.in_flow = scope.settings, scope.in_flow
        self._step = step
        self._has_called_it = self._is_over = False

    def end(self) -> None:
        """A call that a decorator makes after this, from a thread that it left behind, is like any other."""
        self._is_over = True

    def needs_a_call_of(self, step: StepDefinition) -> bool:
        """Whether the transaction's own `run()` has yet to record this step. It goes by that record."""
        return step is self._step and self.scope.parent is None and not self._has_called_it

    def terms(self, step: StepDefinition | None = None) -> Terms | None:
        if self._is_over:
            return None
        history, commits_later = self.scope.runner.history, step is self._step and self.scope.parent is None
        if commits_later and not history.pivots:
            return _BEFORE_THE_PIVOT
        return Terms(self._is_past_its_pivot(), None, commits_later)

    def _is_past_its_pivot(self) -> bool:
        """A nested saga with a pivot of its own goes by that. Steps up to it may not be safe to repeat."""
        scope, history = self.scope, self.scope.runner.history
        if scope.parent is not None and any(step.pivot for step in scope.instance.__saga__.script):
            return any(call.has_succeeded and call in history.pivots for call in scope.calls_and_repeats)
        return history.pivot_returned

    def check(self, step: StepDefinition) -> None:
        self.scope.check(step)

    def run_step(
        self,
        runtime: Runtime,
        step: StepDefinition,
        instance: object,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Coroutine[Any, Any, ValueOrError]:
        self._has_called_it = self._has_called_it or step is self._step
        return self.scope.run_step(runtime, step, instance, function, args, kwargs, self.terms(step))


def _call_with_results(scope: Scope, step: StepDefinition) -> Any:
    """The step gets earlier results as recorded, as it would in recovery."""
    taken = {call.definition: call for call in scope.calls_and_repeats}
    return step.prepare(scope.instance, script.arguments(step, taken, scope.runner.results.recorded))()


async def take(scope: Scope, runtime: Runtime, step: StepDefinition) -> BaseException | None:
    """Take one step of the script, and return what it raised."""
    runner, place, around = scope.runner, ScriptedCall(scope, step), inside.get()
    assert step.saga is not None
    call = (
        partial(_call_with_results, scope, step)
        if step.saga.script[step]
        else step.prepare(scope.instance, {})
    )
    try:
        inside.set(place)
        if step.is_async or runtime.blocks:
            _, error = await runtime.call(call)
        else:  # The thread cannot be cancelled, but it can be kept from retrying.
            in_thread = runtime.call(frameworks.on_our_thread(call), threaded=True)
            _, error = await runtime.shield(in_thread, lambda why: scope.fail(scope.overdue() or why))
    finally:
        inside.set(around)
        place.end()
    if isinstance(error, Postponed):
        raise error
    if error is not None and runtime.interrupts(error):
        return error
    runner.raise_if_halted()
    return runner.reason if error is None else error
