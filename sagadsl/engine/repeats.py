"""Which earlier call, if any, a call of a step with `once_per` repeats."""

import math
from inspect import Parameter
from typing import Any

from sagadsl.core import events
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import UsageError
from sagadsl.core.history import Call, History
from sagadsl.core.text import type_name
from sagadsl.values import codec, comparing


def _are_surely_equal(first: Any, second: Any) -> bool:
    """Without a store there is only `==`. To take its refusal for a difference would repeat an effect."""
    try:
        return bool(first == second)
    except ValueError as error:
        raise UsageError(
            f"once_per cannot tell whether this call repeats an earlier one: comparing a {type_name(first)} "
            "raised ValueError. Pass a value that == can compare, such as a tuple."
        ) from error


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

    def are_alike(self, first: Any, second: Any) -> bool:
        """Either may be a parameter's default, or `Parameter.empty` for one that is missing."""
        if first is second:
            return True
        if first is Parameter.empty or second is Parameter.empty:
            return False
        if not self._is_stored:
            return _are_surely_equal(first, second)
        if comparing.are_equal(first, second):
            return True
        return not isinstance(first, str | int) and comparing.are_alike(first, second)

    def latest(self, step: StepDefinition, values: dict[str, Any], before: float = math.inf) -> Call | None:
        """The last call of this step with the same value that may have had an effect, below that index."""
        name = step.once_per
        assert name is not None
        for call in reversed(self._history.calls):
            if call.definition is step and call.index < before and call.may_have_acted:
                recorded = self.values_of(call)
                if name in recorded and self.are_alike(recorded[name], values.get(name)):
                    return call
        return None

    def in_doubt(self, step: StepDefinition, arguments: Any) -> int | None:
        """The index of the call whose key a new one must use, because that key may have had its effect."""
        call = self.latest(step, self.values(arguments))
        return call.first_index if call is not None and call.settled == events.IN_DOUBT else None
