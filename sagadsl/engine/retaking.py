"""Taking a step of `run()` again, after a crash or an operator's retry.

The decorators above that step run again from their start. On the way to the unfinished call they may open
savepoints, and repeat calls that have already had their effect.
"""

from typing import Any

from sagadsl.core import script
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.history import Call, History
from sagadsl.engine.calls import arguments_as_text, other_argument


class Retaking:
    def __init__(self, history: History, unfinished: Call) -> None:
        self._unfinished: Call | None = unfinished
        self._on_the_way = script.calls_on_the_way_to(unfinished, history)

    def made_before(self, step: StepDefinition, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        """The call whose result this one gets, if it only repeats that."""
        for call in self._on_the_way:
            if call.definition is step:
                text = arguments_as_text(step, args, kwargs)
                if other_argument(call, text, args, kwargs) is None:
                    self._on_the_way.remove(call)
                    return call
        return None

    def take_unfinished(self, step: StepDefinition) -> Call | None:
        """The call of which this one is another attempt. Every call after that is new."""
        unfinished = self._unfinished
        if unfinished is None or unfinished.definition is not step:
            return None
        self._unfinished, self._on_the_way = None, []
        return unfinished
