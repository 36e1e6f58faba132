"""The sagas that a flow's code makes again in a replay.

Loading rebuilds each saga that has taken a step, and the replay makes a second object for it: its *twin*. If
the two stayed apart, the undos of earlier and later steps would miss each other's changes, and the earlier
ones would miss what the flow sets. So the twin takes over the rebuilt saga's slot and calls

- before its first new step, and before an undo after which the flow goes on;
- before another saga's step, if the flow has assigned to it;
- when the flow is suspended or ends, if the two differ. Otherwise undos are better kept off it, since it may
  be a module-level object that other flows replay against.

The twins that it holds or that hold it take over with it, or they would have the wrong one of the two.

They stay apart if one of the rebuilt sagas has a value that no replay gives its twin, because an undo or a
step has set it, or because a deploy has added or removed the attribute. The earlier calls' undos need that
value. They also stay apart if another transaction has one of the twins, since that may be changing it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from sagadsl.core import events, trail
from sagadsl.core.errors import UnstorableValue
from sagadsl.core.events import COMPENSATE, Direction
from sagadsl.core.history import Call, History
from sagadsl.engine.instances import tidying
from sagadsl.engine.instances.bystanders import MOST_WATCHED
from sagadsl.engine.instances.frozen import attribute_texts, replaced_attributes, texts_and_sagas
from sagadsl.engine.instances.members import ROOT, Member
from sagadsl.engine.instances.recorded_places import NO_EDITS
from sagadsl.values import codec, objects
from sagadsl.values.resources import Holder


class Twin(NamedTuple):
    instance: Any
    rebuilt: Member
    texts: Mapping[str, str]  # its attributes when it last repeated a call
    values: Mapping[str, Any]  # the objects that they were
    recorded: str  # the attributes that the record has for that call


class Twins:
    def __init__(self, history: History, holder: Holder, rebuilt: Iterable[Member]) -> None:
        """`rebuilt` are the members that may be replaced. Everything here is keyed by an instance's id()."""
        self._history = history
        self._holder = holder
        self._without_a_twin = {id(member.instance): member for member in rebuilt}
        self._twins: dict[int, Twin] = {}
        self._by_rebuilt: dict[int, object] = {}  # each one's twin, even once that has been judged
        # Each object is linked with its twin, with those that it holds, and with those that hold it. They are
        # kept here so that no id() is given to another object.
        self._links: dict[int, dict[int, object]] = defaultdict(dict)
        for member in self._without_a_twin.values():
            self._link(member.instance, member.held.values())
        self._calls: dict[int, list[Call]] = defaultdict(list)
        for call in history.calls:
            self._calls[id(call.instance)].append(call)
        self._changed_by_attempts = _slots_changed_by_attempts(history)

    def note(self, call: Call, instance: Any, recorded: str) -> None:
        """The instance has repeated this call. It is the twin of one saga at most, and that has no other."""
        if type(instance) is not type(call.instance):
            return
        known = self._twins.get(id(instance))
        rebuilt = known.rebuilt if known else self._without_a_twin.pop(id(call.instance), None)
        if rebuilt is None or rebuilt.instance is not call.instance:
            return
        self._by_rebuilt[id(rebuilt.instance)] = instance
        with suppress(UnstorableValue):  # Its next step is refused for that.
            texts, held = texts_and_sagas(instance, self._holder)
            self._twins[id(instance)] = Twin(instance, rebuilt, texts, objects.attributes(instance), recorded)
            self._link(instance, [rebuilt.instance, *held.values()])

    def twin_or_itself(self, instance: object) -> object:
        return self._by_rebuilt.get(id(instance), instance)

    def _link(self, instance: object, others: Iterable[object]) -> None:
        for other in others:
            self._links[id(instance)][id(other)] = other
            self._links[id(other)][id(instance)] = instance

    def with_new_values(self) -> list[object]:
        """Those among the latest that are yet to be judged, and were assigned to after their last calls."""
        return [
            twin.instance
            for twin in islice(reversed(self._twins.values()), MOST_WATCHED)
            if replaced_attributes(twin.values, objects.attributes(twin.instance))
        ]

    def that_differ(self, has_succeeded: bool) -> list[object]:
        """Those that are yet to be judged, and are not as their rebuilt sagas are.

        What a flow has tidied up on its way to success stays in the record, as it does in a block.
        """
        found, tidied_up = [], set()
        for twin in self._twins.values():
            with suppress(UnstorableValue):
                rebuilt = self._texts(twin.rebuilt.instance)
                now, held = texts_and_sagas(twin.instance, self._holder)
                if has_succeeded and tidying.may_be_tidied_up(self._history, twin.texts, rebuilt, now):
                    tidied_up.add(id(twin.instance))
                elif now != rebuilt:
                    found.append((twin.instance, held))
        # Those that a twin holds would take over with it.
        return [instance for instance, held in found if tidied_up.isdisjoint(map(id, held.values()))]

    def due_with(self, instance: Any) -> list[Twin]:
        """The twins that are to take over before this twin or rebuilt saga acts. Each is judged once."""
        if not self._twins:
            return []
        try:
            linked = self._take_linked_with(instance)
            calls = [call for twin in linked for call in self._calls[id(twin.rebuilt.instance)]]
            if any(call in self._history.in_progress for call in calls):  # Another branch is undoing one.
                return []
            return linked if all(map(self._has_all_of_the_rebuilt, linked)) else []
        except UnstorableValue:
            return []

    def _take_linked_with(self, instance: Any) -> list[Twin]:
        """The twins among the instance, its holders, the sagas that it holds, and so on."""
        _, held = texts_and_sagas(instance, self._holder)
        keys, linked = [id(instance), *map(id, held.values())], []
        for key in keys:  # The list grows meanwhile.
            keys += self._links.pop(key, ())
            if (twin := self._twins.pop(key, None)) is not None:
                linked.append(twin)
        return linked

    def _has_all_of_the_rebuilt(self, twin: Twin) -> bool:
        """The replay has set all that the flow had set, and may be further on than the record."""
        now, rebuilt = self._texts(twin.instance), self._texts(twin.rebuilt.instance)
        changed_by_a_deploy = codec.trees_of_fields(twin.recorded).keys() ^ twin.texts.keys()
        if any(rebuilt.get(name) != now.get(name) for name in changed_by_a_deploy):
            return False
        # If the rebuilt saga has changed since it was loaded, an undo has done that.
        if twin.rebuilt.slot in self._changed_by_attempts or twin.rebuilt.has_recorded_a_change:
            return rebuilt.items() <= now.items()
        return True

    def _texts(self, instance: object) -> dict[str, str]:
        return attribute_texts(instance, self._holder)

    def hand_over_calls(self, twin: Twin) -> None:
        for call in self._calls[id(twin.rebuilt.instance)]:
            call.bind(call.definition, twin.instance)


def _slots_changed_by_attempts(history: History) -> set[int]:
    """Those whose attributes were recorded between the start and the end of a step or an undo.

    Beside a branch's attempt the flow's code goes on in other branches. So there it is only an undo that
    counts, and only for its own saga and for held ones.
    """
    changed: set[int] = set()
    held: set[int] = set()
    running: dict[int, Direction | None] = {}

    def may_have_changed(call: Call, slot: int) -> bool:
        if trail.branch_of(call) == trail.MAIN:
            return True
        return running[call.index] is COMPENSATE and (slot in held or slot == call.intent.get("slot", ROOT))

    for kind, index, direction, facts, value in history.events:
        if kind in (events.STATE, events.STATE_EDITED):
            slot = facts["slot"]
            held.update(held_slot for held_slot, *_ in facts.get("places", ()))
            if value != NO_EDITS and any(may_have_changed(history.calls[each], slot) for each in running):
                changed.add(slot)
        elif kind == events.CLAIMED:
            running.clear()
        elif index is not None:
            running.pop(index, None)
            if kind == events.STARTED:
                running[index] = direction
    return changed
