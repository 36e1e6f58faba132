"""Noticing a change to a flow's input: the attributes of the instance whose flow it is."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sagadsl.core.errors import UnstorableValue
from sagadsl.values import objects
from sagadsl.values.places import Place
from sagadsl.values.resources import Holder
from sagadsl.values.state import State

_ABSENT = object()


def attribute_texts(instance: Any, holder: Holder) -> dict[str, str]:
    """Its attributes as they would be stored."""
    return texts_and_sagas(instance, holder)[0]


def texts_and_sagas(instance: Any, holder: Holder) -> tuple[dict[str, str], dict[Place, object]]:
    """Its attributes as they would be stored, and the sagas within them."""
    state = State(instance.__saga__.name, holder)
    return state.save(instance, lambda kind, value: None), state.held


def replaced_attributes(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """The names of those that were added, removed or set to another object."""
    return [name for name in {**before, **now} if before.get(name, _ABSENT) is not now.get(name, _ABSENT)]


class Frozen:
    """Watches one instance. Without a store nothing is encoded, so a change in place goes unseen."""

    _has_changed = False
    _state: State | None = None  # This is only compared with, and records nothing in the history.

    def __init__(self, instance: Any, holder: Holder | None) -> None:
        self.instance = instance
        self._holder = holder
        self._values = objects.attributes(instance)
        self.texts: dict[str, str] = {}
        if holder is not None:
            self._state = State(instance.__saga__.name, holder)
            self.texts = self._state.save(instance, lambda kind, value: None)

    def has_changed(self) -> bool:
        """Once it has, this stays true, even if the change is taken back."""
        if self._has_changed:
            return True
        if self._state is None:
            self._has_changed = bool(replaced_attributes(self._values, objects.attributes(self.instance)))
        elif not self._state.is_surely_unchanged(self.instance):
            try:
                self._state.save(self.instance, lambda kind, value: self._note_change())
            except UnstorableValue:
                self._note_change()
        return self._has_changed

    def _note_change(self) -> None:
        self._has_changed = True

    def changed_attributes(self) -> list[str]:
        """Their names, for a message. If one cannot be stored, they are compared by identity alone."""
        if self._holder is not None:
            with suppress(UnstorableValue):
                before, now = self.texts, attribute_texts(self.instance, self._holder)
                return [name for name in {**before, **now} if before.get(name) != now.get(name)]
        return replaced_attributes(self._values, objects.attributes(self.instance))
