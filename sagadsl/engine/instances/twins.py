"""The sagas that a flow's code makes again in a replay.

Loading rebuilds each saga that has taken a step, and the replay makes a second object for it: its *twin*. If
the twin only took the later steps, their undos and those of the earlier ones would miss each other's changes,
and the earlier ones would miss what the flow sets. So the twin takes over the rebuilt saga's slot and calls,
before the flow does anything new. In a branch, which the others may be behind, that waits for the twin's own
next step. The twins that it holds or that hold it take over with it, or they would have the wrong object.

They stay apart if one of the rebuilt sagas has a value that its twin lacks, because an undo has set it, or
because a deploy has added the field. The earlier calls' undos need that value. They also stay apart if
another transaction has one of the twins, since that may be changing it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sagadsl.core.errors import UnstorableValue
from sagadsl.core.events import COMPENSATE
from sagadsl.core.history import Call, History
from sagadsl.engine.instances.frozen import attribute_texts, texts_and_sagas
from sagadsl.engine.instances.members import Member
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

    def instances(self) -> list[object]:
        """Those that are yet to be judged."""
        return [twin.instance for twin in self._twins.values()]

    def due_with(self, instance: Any) -> list[Twin]:
        """The twins that are to take over if this instance is to act. Each is judged only once."""
        if not self._twins:
            return []
        try:
            linked = self._take_linked_with(instance)
            calls = [call for twin in linked for call in self._calls[id(twin.rebuilt.instance)]]
            if any(call in self._history.in_progress for call in calls):  # Another branch is undoing one.
                return []
            has_undos = any(call.attempts[COMPENSATE] for call in calls)
            return linked if all(self._has_all_of_the_rebuilt(twin, has_undos) for twin in linked) else []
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

    def _has_all_of_the_rebuilt(self, twin: Twin, has_undos: bool) -> bool:
        """What the flow has set since the twin's last call is newer, unless an undo may have set it back."""
        now = attribute_texts(twin.instance, self._holder)
        earlier = now if has_undos else twin.texts
        return all(
            now.get(name) == text or now.get(name) != earlier.get(name)
            for name, text in attribute_texts(twin.rebuilt.instance, self._holder).items()
        )

    def hand_over_calls(self, twin: Twin) -> None:
        for call in self._calls[id(twin.rebuilt.instance)]:
            call.bind(call.definition, twin.instance)
