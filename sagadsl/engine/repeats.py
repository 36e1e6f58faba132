"""Which earlier call, if any, a call of a step with `once_per` repeats."""

import math
from typing import Any

from sagadsl.core import events
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.history import NO_EFFECT, Call, History
from sagadsl.values import codec


class Repeats:
    def __init__(self, history: History, is_stored: bool) -> None:
        self.in_flight: list[tuple[StepDefinition, Any]] = []  # each with its value of `once_per`
        self._history = history
        self._is_stored = is_stored
        self._decoded: dict[Call, dict[str, Any]] = {}

    def values(self, arguments: Any) -> dict[str, Any]:
        """Recorded arguments, in the form in which they are compared."""
        return dict(codec.decode(arguments or "{}") if self._is_stored else arguments)

    def values_of(self, call: Call) -> dict[str, Any]:
        if call not in self._decoded:
            self._decoded[call] = self.values(call.arguments)
        return self._decoded[call]

    def earlier(self, step: StepDefinition, values: dict[str, Any], before: float = math.inf) -> list[Call]:
        """The calls of this step with the same value, in order, among those whose index is below `before`."""
        name = step.once_per
        assert name is not None
        own = (call for call in self._history.calls if call.definition is step and call.index < before)
        return [
            call
            for call in own
            if name in self.values_of(call) and self.values_of(call)[name] == values.get(name)
        ]

    def in_doubt(self, step: StepDefinition, arguments: Any) -> int | None:
        """The index of the call whose key a new one must use, because that key may have had its effect."""
        for call in reversed(self.earlier(step, self.values(arguments))):
            if call.settled == events.IN_DOUBT:
                return call.first_index
            if call.effect is not NO_EFFECT:
                break
        return None
