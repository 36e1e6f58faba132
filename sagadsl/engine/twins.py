"""The sagas that a flow's code makes again in a replay.

Loading rebuilds each saga that has taken a step, and the replay makes a second object for it: its *twin*. If
the twin only took the later steps, their undos and those of the earlier ones would miss each other's changes.
So before its first new step it takes over the rebuilt saga's slot and calls. So do the twins that it holds or
that hold it, or those would be left with the wrong one of the two objects.

They stay apart if one of the rebuilt sagas has a value that its twin lacks, because an undo has set it, or
because a deploy has added the field. The earlier calls' undos need that value.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sagadsl.core.errors import UnstorableValue
from sagadsl.core.history import Call, History
from sagadsl.engine.frozen import attribute_texts, texts_and_sagas
from sagadsl.engine.members import Member
from sagadsl.values import codec
from sagadsl.values.comparing import are_equal
from sagadsl.values.resources import Holder


class Twin(NamedTuple):
    instance: Any
    rebuilt: Member
    texts: Mapping[str, str]  # its attributes when it last repeated a call
    held: list[object]  # the sagas within those


class Twins:
    def __init__(self, history: History, holder: Holder, rebuilt: Iterable[Member]) -> None:
        """`rebuilt` are the members that may be replaced. Everything here is keyed by an instance's id()."""
        self._history = history
        self._holder = holder
        self._without_a_twin = {id(member.instance): member for member in rebuilt}
        self._twins: dict[int, Twin] = {}
        self._holders: dict[int, set[int]] = defaultdict(set)  # the twins that hold each saga
        self._calls: dict[int, list[Call]] = defaultdict(list)
        for call in history.calls:
            self._calls[id(call.instance)].append(call)

    def note(self, call: Call, instance: Any) -> None:
        """The instance has repeated this call. It is the twin of one saga at most, and that has no other."""
        if type(instance) is not type(call.instance):
            return
        known = self._twins.get(id(instance))
        rebuilt = known.rebuilt if known else self._without_a_twin.pop(id(call.instance), None)
        if rebuilt is None or rebuilt.instance is not call.instance:
            return
        with suppress(UnstorableValue):  # Its next step is refused for that.
            texts, held = texts_and_sagas(instance, self._holder)
            self._twins[id(instance)] = Twin(instance, rebuilt, texts, list(held.values()))
            for saga in held.values():
                self._holders[id(saga)].add(id(instance))

    def due_with(self, instance: Any) -> list[Twin]:
        """The twins that are to take over before a new step of this instance. Each is judged only once."""
        if not self._twins:
            return []
        try:
            linked = self._take_linked_with(instance)
            return linked if all(map(self._has_all_of_the_rebuilt, linked)) else []
        except UnstorableValue:
            return []

    def _take_linked_with(self, instance: Any) -> list[Twin]:
        """The twins among the instance, its holders, the sagas that it holds, and so on."""
        _, held = texts_and_sagas(instance, self._holder)
        keys, linked = [id(instance), *map(id, held.values())], []
        for key in keys:  # The list grows meanwhile.
            keys += self._holders.pop(key, ())
            if (twin := self._twins.pop(key, None)) is not None:
                linked.append(twin)
                keys += map(id, twin.held)
        return linked

    def _has_all_of_the_rebuilt(self, twin: Twin) -> bool:
        """The flow may have set a value since the twin's last call, and the record may or may not have it."""
        if twin.rebuilt.is_in_an_attempt(self._history):  # Another branch is undoing one of its steps.
            return False
        now = attribute_texts(twin.instance, self._holder)
        return all(
            _is_same_value(text, twin.texts.get(name)) or _is_same_value(text, now.get(name))
            for name, text in attribute_texts(twin.rebuilt.instance, self._holder).items()
        )

    def hand_over_calls(self, twin: Twin) -> None:
        for call in self._calls[id(twin.rebuilt.instance)]:
            call.bind(call.definition, twin.instance)


def _is_same_value(text: str, other: str | None) -> bool:
    return other is not None and (text == other or are_equal(codec.decode(text), codec.decode(other)))
