"""The attributes of the sagas that a flow or a decorator makes for itself, as they were at each step.

They are a step's input as much as its arguments are, so only a call with the same ones repeats it.
"""

from collections import defaultdict
from functools import cached_property
from typing import Any

from sagadsl.core import events
from sagadsl.core.events import COMPENSATE
from sagadsl.core.history import Call, History
from sagadsl.engine.frozen import attribute_texts
from sagadsl.engine.members import ROOT
from sagadsl.values import codec, state
from sagadsl.values.comparing import are_alike
from sagadsl.values.resources import Holder


class RecordedInstances:
    def __init__(self, history: History, holder: Holder | None) -> None:
        self._history = history
        self._holder = holder

    @cached_property
    def _texts(self) -> dict[int, str]:
        """By the index of each call.

        A compensation may set attributes, so calls after one of the same saga are left out. Sagas that hold
        others or are held count as one for this.
        """
        history = self._history
        by_slot: dict[int, str] = defaultdict(str)
        by_call: dict[int, str] = {}
        compensated: set[int] = set()
        linked: set[int] = set()
        for kind, index, direction, facts, value in history.events:
            if kind in (events.STATE, events.STATE_EDITED):
                slot = facts["slot"]
                by_slot[slot] = state.latest([(events.STATE, by_slot[slot]), (kind, value)])
                for held, *_ in facts.get("holds", ()):
                    linked |= {slot, held}
            elif kind == events.STARTED and index is not None and history.calls[index].instance is not None:
                slot = history.calls[index].intent.get("slot", ROOT)
                if direction is COMPENSATE:
                    compensated.add(slot)
                elif slot not in compensated and (slot not in linked or linked.isdisjoint(compensated)):
                    by_call.setdefault(index, by_slot[slot])
        return by_call

    def other_attribute(self, call: Call, instance: Any) -> str | None:
        """The name of one that is not as recorded. Those that a deploy has added or removed do not count."""
        if instance is call.instance or self._holder is None or call.index not in self._texts:
            return None
        recorded, now = self._texts[call.index], codec.join(attribute_texts(instance, self._holder))
        if now == recorded:
            return None
        before, after = codec.decode(recorded), codec.decode(now)
        return next(
            (name for name in before if name in after and not are_alike(before[name], after[name])), None
        )
