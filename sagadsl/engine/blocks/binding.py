"""Which block a function's steps join, once `tx.bind()` has carried it to another thread."""

from collections.abc import Callable, Coroutine
from typing import Any

from sagadsl.core.concurrency.runtime import Runtime, ValueOrError
from sagadsl.core.context import Place
from sagadsl.core.definitions import StepDefinition
from sagadsl.engine.blocks.block import OPEN
from sagadsl.engine.blocks.scope import Scope, open_scope


def place_for_a_call(scope: Scope, bound_in: Scope | None) -> Place:
    """A function bound to `scope` also joins a savepoint of that, if it is called or was bound there."""
    for block in open_scope(), bound_in:
        if block is not None and block.is_inside(scope):
            return BoundInSavepoint(block, scope)
    return scope


class BoundInSavepoint(Place):
    """The function may outlast the savepoint, so its block is chosen anew for each step."""

    def __init__(self, savepoint: Scope, outermost: Scope) -> None:
        self.settings, self.in_flow = savepoint.settings, savepoint.in_flow
        self._savepoint, self._outermost = savepoint, outermost

    @property
    def scope(self) -> Scope:
        """A savepoint that has succeeded has handed its steps on. One that has failed refuses late ones."""
        block = self._savepoint
        while block is not self._outermost and block.stage is not OPEN and block.failure is None:
            assert block.parent is not None
            block = block.parent
        return block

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
        return self.scope.run_step(runtime, step, instance, function, args, kwargs)
