"""The sagas that a flow, or a decorator above a step of `run()`, makes again in a loaded transaction.

Loading rebuilds each saga that has taken a step, and the code that runs again makes a second object for it.
If that one only took the later steps, their undos and those of the earlier ones would miss each other's
changes. So before its first new step it takes the rebuilt one's slot and calls. So do the sagas that it holds
or that hold it, or those would be left with the wrong one of the two.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sagadsl.core import events
from sagadsl.core.errors import UnstorableValue
from sagadsl.core.history import Call, History
from sagadsl.engine.frozen import attribute_texts, texts_and_sagas
from sagadsl.engine.members import Member
from sagadsl.values import codec, objects, state
from sagadsl.values.comparing import are_alike
from sagadsl.values.resources import Holder


class Remade(NamedTuple):
    """As it was when it last repeated a call."""

    instance: Any
    rebuilt: Member
    texts: Mapping[str, str]
    held: list[object]


class RemadeSagas:
    def __init__(self, history: History, holder: Holder, rebuilt: Iterable[Member]) -> None:
        """`rebuilt` are the members that may be replaced. Everything here is keyed by an instance's id()."""
        self._history = history
        self._holder = holder
        self._unpaired = {id(member.instance): member for member in rebuilt}
        self._remade: dict[int, Remade] = {}
        self._holders: dict[int, set[int]] = defaultdict(set)  # the remade sagas that hold each saga
        self._calls: dict[int, list[Call]] = defaultdict(list)
        for call in history.calls:
            self._calls[id(call.instance)].append(call)

    def note(self, call: Call, instance: Any) -> None:
        """The instance has repeated this call. If a deploy pairs them anew, the first pair counts."""
        if type(instance) is not type(call.instance):
            return
        earlier = self._remade.get(id(instance))
        rebuilt = earlier.rebuilt if earlier else self._unpaired.pop(id(call.instance), None)
        if rebuilt is None or rebuilt.instance is not call.instance:
            return
        with suppress(UnstorableValue):  # Its next step is refused for that.
            texts, held = texts_and_sagas(instance, self._holder)
            self._remade[id(instance)] = Remade(instance, rebuilt, texts, held)
            for saga in held:
                self._holders[id(saga)].add(id(instance))

    def take_linked_with(self, instance: Any) -> list[Remade]:
        """The remade sagas among this one, its holders, those that it holds, and so on. Each comes once."""
        if not self._remade:
            return []
        linked, taken = [id(instance)], []
        with suppress(UnstorableValue):
            linked += map(id, texts_and_sagas(instance, self._holder)[1])
        for key in linked:  # The list grows meanwhile.
            linked += self._holders.pop(key, ())
            if (remade := self._remade.pop(key, None)) is not None:
                taken.append(remade)
                linked += map(id, remade.held)
        return taken

    def hand_over_calls(self, remade: Remade) -> None:
        for call in self._calls[id(remade.rebuilt.instance)]:
            call.bind(call.definition, remade.instance)

    def catch_up(self, remade: Remade) -> None:
        """Give it what steps and undos have set in the rebuilt one, since those have not run again.

        What its maker has set since is newer. A held saga catches up for itself.
        """
        instance, rebuilt = remade.instance, remade.rebuilt
        texts, own = attribute_texts(instance, self._holder), objects.attributes(instance)
        left_out = {objects.UNDECLARED, *(place[0] for place in rebuilt.held)}
        differing = {
            name: value
            for name, value in objects.attributes(rebuilt.instance).items()
            if name not in left_out and not (name in own and are_alike(own[name], value))
        }
        set_by_attempts = _set_by_attempts(self._history, rebuilt.slot) if differing else ()
        for name, value in differing.items():
            if name in set_by_attempts and texts.get(name) == remade.texts.get(name):
                objects.set_attribute(instance, name, value)


def _set_by_attempts(history: History, slot: int) -> set[str]:
    """The names of the attributes whose last recorded change came while a step or a handler ran."""
    names: set[str] = set()
    running: set[int | None] = set()
    text = "{}"
    for kind, index, _, facts, value in history.events:
        if kind == events.STARTED:
            running.add(index)
        elif kind in events.ATTEMPT_ENDINGS:
            running.discard(index)
        elif kind == events.CLAIMED:
            running.clear()
        elif kind in (events.STATE, events.STATE_EDITED) and facts["slot"] == slot:
            before = codec.trees_of_fields(text)
            text = state.latest([(events.STATE, text), (kind, value)])
            changed = {name for name, tree in codec.trees_of_fields(text).items() if before.get(name) != tree}
            names = names | changed if running else names - changed
    return names
