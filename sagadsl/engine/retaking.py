"""Taking a step of `run()` again, after a crash or an operator's retry.

The decorators above that step run again from their start. On the way to the unfinished call they may open
savepoints, and repeat calls that have already had their effect.
"""

from typing import Any

from sagadsl.core import script
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.history import DONE, Call, History
from sagadsl.engine.calls import arguments_as_text, other_argument
from sagadsl.engine.instances import Instances
from sagadsl.engine.recorded_instances import RecordedInstances


class Retaking:
    def __init__(self, history: History, instances: Instances, unfinished: Call) -> None:
        self._unfinished = unfinished
        self._on_the_way = script.calls_on_the_way_to(unfinished, history)
        self._instances = instances
        self._recorded = RecordedInstances(history, instances.holder)
        self._has_arrived = False  # Every call after the unfinished one is new.

    def earlier_call(
        self, step: StepDefinition, instance: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Call | None:
        """The call that this one repeats: one that has returned and stands, or the unfinished one."""

        def is_alike(call: Call) -> bool:
            if call.definition is not step or self._recorded.other_attribute(call, instance):
                return False
            return other_argument(call, arguments_as_text(step, args, kwargs), args, kwargs) is None

        if self._has_arrived:
            return None
        alike = list(filter(is_alike, self._on_the_way))
        for call in alike:
            if call.effect is DONE and call.settled is None:
                self._on_the_way.remove(call)
                self._instances.note_repeat(call, instance)
                return call
        # A deploy may have changed the step's arguments, so only those of a failed call rule it out.
        if self._unfinished.definition is not step or (alike and not is_alike(self._unfinished)):
            return None
        self._has_arrived = True
        self._instances.note_repeat(self._unfinished, instance)
        return self._unfinished
