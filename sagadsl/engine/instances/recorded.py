"""The attributes of the sagas that a flow or a decorator makes for itself, as they were at each step.

They are a step's input as much as its arguments are, so only a call with the same ones repeats it.
"""

from collections import defaultdict
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from sagadsl.core import events
from sagadsl.core.events import COMPENSATE, FORWARD
from sagadsl.core.history import Call, History
from sagadsl.engine.instances.frozen import attribute_texts, texts_and_sagas
from sagadsl.engine.instances.members import ROOT
from sagadsl.store.records import update_places
from sagadsl.values import codec, objects, state
from sagadsl.values.comparing import are_alike
from sagadsl.values.places import Place, with_states
from sagadsl.values.resources import Holder


class _Input(NamedTuple):
    text: str
    before_undos: dict[Place, str]  # the texts that its held sagas had before their first compensations
    follows_an_undo: bool  # of its own saga, which may have set attributes, so that no replay can match it


class RecordedInstances:
    def __init__(self, history: History, holder: Holder | None) -> None:
        self._history = history
        self._holder = holder

    @cached_property
    def _inputs(self) -> dict[int, _Input]:
        """By the index of each call of a saga."""
        history = self._history
        by_slot: dict[int, str] = defaultdict(str)
        places: dict[int, dict[Place, int]] = defaultdict(dict)
        by_call: dict[int, _Input] = {}
        compensated: dict[int, str] = {}  # each such slot's text before that
        for kind, index, direction, facts, value in history.events:
            if kind in (events.STATE, events.STATE_EDITED):
                slot = facts["slot"]
                by_slot[slot] = state.latest([(events.STATE, by_slot[slot]), (kind, value)])
                update_places(places[slot], facts)
            elif kind == events.STARTED and index is not None and history.calls[index].instance is not None:
                slot = history.calls[index].intent.get("slot", ROOT)
                if direction is COMPENSATE:
                    compensated.setdefault(slot, by_slot[slot])
                elif index not in by_call:
                    held = places[slot].items() if compensated else ()
                    before = {place: compensated[other] for place, other in held if other in compensated}
                    by_call[index] = _Input(by_slot[slot], before, slot in compensated)
        return by_call

    def text_at(self, call: Call) -> str:
        """The attributes of the saga that took this call. A module-level step has none."""
        return self._inputs[call.index].text if call.index in self._inputs else "{}"

    def _can_be_compared(self, call: Call, instance: Any) -> bool:
        if instance is call.instance or call.index not in self._inputs:
            return False
        return not self._inputs[call.index].follows_an_undo

    def repeat_changes(self, call: Call, instance: Any) -> None:
        """Set on the instance what this call's step set on the one that took it.

        An attribute with sagas in it is left as it is, since the record has only copies of those.
        """
        if self._holder is None or not self._can_be_compared(call, instance):
            return
        slot, its_return = call.intent.get("slot", ROOT), (events.RETURNED, call.index, FORWARD)
        until_then = takewhile(lambda event: event[:3] != its_return, self._history.events)
        own = [(kind, text) for kind, _, _, facts, text in until_then if facts.get("slot") == slot]
        before, after = codec.decode(self._inputs[call.index].text), codec.decode(state.latest(own))
        _, held = texts_and_sagas(instance, self._holder)
        left_out = {objects.UNDECLARED, *(place[0] for place in held)}
        for name, value in after.items():
            if name not in left_out and not (name in before and are_alike(before[name], value)):
                objects.set_attribute(instance, name, value)

    def other_attribute(self, call: Call, instance: Any) -> str | None:
        """The name of one that is not as recorded. Those that a deploy has added or removed do not count."""
        if self._holder is None or not self._can_be_compared(call, instance):
            return None
        recorded, before_undos, _ = self._inputs[call.index]
        now = codec.join(attribute_texts(instance, self._holder))
        if now == recorded:
            return None
        others = _differences(recorded, now)
        if others and before_undos:  # A replay runs no undo, so its held sagas may be as they were before.
            without_undos = _differences(with_states(recorded, before_undos), now)
            others = [name for name in others if name in without_undos]
        return others[0] if others else None


def _differences(recorded: str, now: str) -> list[str]:
    before, after = codec.decode(recorded), codec.decode(now)
    return [name for name in before if name in after and not are_alike(before[name], after[name])]
