"""Which earlier call, if any, a call of a step with `once_per` repeats."""

import math
from inspect import Parameter
from typing import Any

from sagadsl.core import events
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import UsageError
from sagadsl.core.events import FORWARD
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


def link_to_doubt(call: Call) -> dict[str, int]:
    """What a new call's intent says if it is to have the key of this one, which may have had the effect."""
    generation = call.key_generation[FORWARD]
    return {"repeats": call.first_index} | ({"generation": generation} if generation else {})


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
        for call in reversed(self._history.calls_by_recency):
            if call.index < before and call.may_have_acted and self._has_same_value(call, step, values):
                return call
        return None

    def _has_same_value(self, call: Call, step: StepDefinition, values: dict[str, Any]) -> bool:
        name = step.once_per
        assert name is not None
        if call.definition is not step:
            return False
        recorded = self.values_of(call)
        old_name = name if name in recorded else call.intent.get("once_per")  # A deploy may have renamed it.
        return old_name in recorded and self.are_alike(recorded[old_name], values.get(name))

    def links(self, step: StepDefinition, arguments: Any) -> dict[str, int]:
        """What a new call's intent says of the earlier calls with its value, for readers without the code."""
        values = self.values(arguments)
        first = next((call for call in self._history.calls if self._has_same_value(call, step, values)), None)
        if first is None:
            return {}
        latest = self.latest(step, values)
        links = link_to_doubt(latest) if latest is not None and latest.settled == events.IN_DOUBT else {}
        if first.index != links.get("repeats"):
            links["same_value_as"] = first.index
        return links
