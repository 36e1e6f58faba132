"""Values that an earlier call of a step has left on `self` for its own compensation.

If an instance is used again, `self.charge_id` is still the last order's until the step sets it. Should the
step fail before that, a tolerant compensation would refund the last order. So such a call is put in doubt.
"""

import weakref
from collections.abc import Iterable
from contextlib import suppress

from sagadsl.core.definitions import StepDefinition
from sagadsl.values import objects

# By an instance's id(), the id() of each value that a step has set. The values themselves are not held, since
# one that refers to the instance would keep it alive.
_set_by_steps: dict[int, dict[str, int]] = {}


class LeftOvers:
    """Watches one call of a step that passes attributes to a tolerant compensation. Make it at the start."""

    def __init__(self, step: StepDefinition, instance: object, arguments: Iterable[object]) -> None:
        self._instance = instance
        # One of this call's own arguments is no left-over, whoever has put it there.
        own, now = set(map(id, arguments)), objects.attributes(instance)
        values = {name: now.get(name) for name in step.passed_through_self}
        self._before = {
            name: value for name, value in values.items() if value is None or id(value) not in own
        }
        earlier = _set_by_steps.get(id(instance), {})
        self.are_there = any(earlier.get(name) == id(value) for name, value in self._before.items())

    def note_end_of_attempt(self) -> bool:
        """Remember what the step has set. Return whether no attribute holds an earlier value any more."""
        are_overwritten, now = True, objects.attributes(self._instance)
        for name, before in self._before.items():
            value = now.get(name)
            if value is None or value is False:
                continue
            if value is before:
                are_overwritten = False
            else:
                self._remember(name, value)
        return are_overwritten

    def _remember(self, name: str, value: object) -> None:
        key = id(self._instance)
        with suppress(TypeError):  # Its class allows no weak reference.
            if key not in _set_by_steps:
                weakref.finalize(self._instance, _set_by_steps.pop, key, None)
            _set_by_steps.setdefault(key, {})[name] = id(value)
