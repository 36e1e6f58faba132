"""Values that an earlier call of a step has left on `self` for its own compensation.

If an instance is used again, `self.charge_id` is still the last order's until the step sets it. Should the
step fail before that, a tolerant compensation would refund the last order. So such a call is put in doubt.
"""

import weakref
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from sagadsl.core.definitions import StepDefinition
from sagadsl.values import codec, objects


class _Seen(NamedTuple):
    """A value that a step has set."""

    id: int
    # Holding it keeps its id() from being used again. One that may refer to the instance cannot be held.
    held: object


_set_by_steps: dict[int, dict[str, _Seen]] = {}  # by the instance's id(), and then by attribute


def _may_name_an_effect(value: object) -> bool:
    return value is not None and not isinstance(value, bool | Enum)


class LeftOvers:
    """Watches one call of a step that passes attributes to a tolerant compensation. Make it at the start."""

    def __init__(self, step: StepDefinition, instance: object, arguments: Iterable[object]) -> None:
        self._instance = instance
        attributes = objects.attributes(instance)
        self._before = {name: attributes.get(name) for name in step.passed_through_self}
        # One of this call's own arguments is no left-over, whoever has put it there.
        self._own = set(map(id, arguments))
        earlier = _set_by_steps.get(id(instance), {})
        self.were_found = any(
            name in earlier and earlier[name].id == id(value) for name, value in self._older()
        )

    def _older(self) -> list[tuple[str, object]]:
        """The attributes that still hold what they held before this call, if that may name an effect."""
        now = objects.attributes(self._instance)
        return [
            (name, value)
            for name, value in self._before.items()
            if now.get(name) is value and _may_name_an_effect(value) and id(value) not in self._own
        ]

    @property
    def are_overwritten(self) -> bool:
        return not self._older()

    def remember_new_values(self) -> None:
        """Call this after each attempt."""
        key, now = id(self._instance), objects.attributes(self._instance)
        for name, before in self._before.items():
            if (value := now.get(name)) is before:
                continue
            with suppress(TypeError):  # Its class allows no weak reference.
                if key not in _set_by_steps:
                    weakref.finalize(self._instance, _set_by_steps.pop, key, None)
                held = value if type(value) in codec.IMMUTABLE else None
                _set_by_steps.setdefault(key, {})[name] = _Seen(id(value), held)
