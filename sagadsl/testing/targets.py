"""From `Trip.hotel` or `trip.cancel_hotel` to the step that it belongs to."""

from collections.abc import Iterable
from typing import Any

from sagadsl.core.definitions import FUNCTION_STEPS, SAGAS, StepDefinition, layers
from sagadsl.core.errors import UsageError
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction
from sagadsl.dsl.steps import declared_step


class Target:
    """A step, compensation or confirm, as a test names it."""

    def __init__(self, named: Any) -> None:
        self.named = named
        self.instance = getattr(named, "__self__", None)
        declared = declared_step(named)
        self._functions = [declared.function] if declared else [*layers(getattr(named, "__func__", named))]
        if declared is None and self.find(None) is None:
            raise UsageError(
                f"{getattr(named, '__qualname__', named)!r} is no step, compensation or confirm. "
                "Pass the function itself, as in Trip.hotel or Trip.cancel_hotel."
            )

    def is_code_of(self, step: StepDefinition, direction: Direction) -> bool:
        code = step if direction is FORWARD else step.handler(direction)
        if code is None:
            return False
        found = [code.function]
        if step.saga is not None and code.attribute:  # An override counts as what it overrides.
            found += [
                layer for cls in step.saga.cls.__mro__ for layer in layers(vars(cls).get(code.attribute))
            ]
        return any(one is other for one in found for other in self._functions)

    def find(self, instance: Any) -> tuple[StepDefinition, Direction] | None:
        steps: Iterable[StepDefinition]
        if hasattr(instance, "__saga__"):
            steps = instance.__saga__.steps.values()
        else:
            steps = [*FUNCTION_STEPS, *(step for saga in SAGAS for step in saga.steps.values())]
        pairs = ((step, direction) for step in steps for direction in (FORWARD, COMPENSATE, CONFIRM))
        return next((pair for pair in pairs if self.is_code_of(*pair)), None)
