"""What a holder's record says about the places of its held sagas. Only changes are recorded.

The fact `places` gives places a slot, and `drops` takes it away. An event that changes the holder's text
drops the places that this makes untrue, so no crash can leave one that points at the wrong saga. Any other
event of this kind has `places`, even if that is empty, by which a reader knows that the text is the same.
"""

from collections.abc import Mapping
from typing import Any

from sagadsl.core import events
from sagadsl.core.history import History
from sagadsl.values.places import Place

SlotAndSaga = tuple[int, object]
NO_EDITS = "[]"  # the value of an event that changes only places


class RecordedPlaces:
    def __init__(self, slot: int, sagas: dict[Place, object | None]) -> None:
        self._slot = slot
        # A place is None while it is being recorded, so if that is interrupted, it is recorded again.
        self._sagas = sagas

    @property
    def is_empty(self) -> bool:
        return not self._sagas

    def record_text(
        self, history: History, kind: str, facts: Mapping[str, Any], text: str, held: Mapping[Place, object]
    ) -> None:
        """Record an event that changes the holder's text, which then has the sagas in `held`."""
        gone = [place for place, saga in self._sagas.items() if saga is None or held.get(place) is not saga]
        self._record(history, kind, facts, text, gone)

    def replace(self, history: History, places: Mapping[Place, SlotAndSaga]) -> None:
        if gone := [place for place in self._sagas if place not in places]:
            self._record(history, events.STATE_EDITED, {"slot": self._slot, "places": []}, NO_EDITS, gone)
        self.add(history, places)

    def add(self, history: History, places: Mapping[Place, SlotAndSaga]) -> None:
        new = {place: saga for place, (_, saga) in places.items() if self._sagas.get(place) is not saga}
        if new:
            facts = {"slot": self._slot, "places": [[places[place][0], *place] for place in new]}
            self._sagas |= dict.fromkeys(new)
            history.record(events.STATE_EDITED, None, None, facts, NO_EDITS)
            self._sagas |= new

    def _record(
        self, history: History, kind: str, facts: Mapping[str, Any], text: str, gone: list[Place]
    ) -> None:
        self._sagas |= dict.fromkeys(gone)
        history.record(kind, None, None, {**facts, "drops": gone} if gone else facts, text)
        for place in gone:
            del self._sagas[place]
