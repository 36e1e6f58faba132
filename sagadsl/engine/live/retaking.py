"""Taking a step of `run()` again, after a crash or an operator's retry.

The decorators above that step run again from their start. On the way to it they may open savepoints, and
repeat calls that have had their effect, or may have had it.
"""

from typing import Any

from sagadsl.core import script
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.events import IN_DOUBT
from sagadsl.core.history import DONE, Call, History
from sagadsl.core.undo import predates_its_barrier
from sagadsl.engine.instances.recorded import RecordedInstances
from sagadsl.engine.live.calls import arguments_as_text, other_argument
from sagadsl.values.resources import Holder


class Retaking:
    def __init__(
        self, history: History, holder: Holder | None, step: StepDefinition, unfinished: Call | None
    ) -> None:
        """There is no unfinished call if the decorators had not got as far as their step."""
        self.unfinished = unfinished
        self._step = step
        self._on_the_way = script.calls_on_the_way_to(step, unfinished, history)
        self._recorded = RecordedInstances(history, holder)
        self._has_arrived = False  # Every call after that of the script's step is new.

    @property
    def has_anything_to_repeat(self) -> bool:
        return self.unfinished is not None or bool(self._on_the_way)

    def earlier_call(
        self, step: StepDefinition, instance: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Call | None:
        """The call that this one repeats: one that has returned, the unfinished one, or one that was cut off.

        Call this under the lock, since a decorator may call steps from several threads.
        """

        def is_alike(call: Call) -> bool:
            if call.definition is not step or self._recorded.other_attribute(call, instance):
                return False
            return other_argument(call, arguments_as_text(step, args, kwargs), args, kwargs) is None

        if self._has_arrived:
            return None
        alike, unfinished = list(filter(is_alike, self._on_the_way)), self.unfinished
        for call in alike:
            if call.effect is DONE and call.settled is None:
                self._recorded.repeat_changes(call, instance)
                return self._use_up(call)
        # A deploy may have changed the step's arguments, so only those of a failed call rule it out.
        if unfinished is not None:
            self._has_arrived = unfinished.definition is step and (not alike or is_alike(unfinished))
            return unfinished if self._has_arrived else None
        self._has_arrived = step is self._step
        doubts = [call for call in alike if call.settled == IN_DOUBT and not predates_its_barrier(call)]
        return self._use_up(doubts[-1]) if doubts else None

    def _use_up(self, earlier: Call) -> Call:
        """No other call repeats this one, or any that had its key."""
        self._on_the_way = [call for call in self._on_the_way if call.first_index != earlier.first_index]
        return earlier
