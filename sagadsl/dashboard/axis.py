"""Where the entries of a history lie on the timeline's axis.

Steps take milliseconds and operators take hours, so the axis is not linear: each gap between two events
gets a width that grows with its logarithm. Order and overlap are true, and lengths are suggestive.
"""

import math
from itertools import accumulate, pairwise

from sagadsl.core import events
from sagadsl.ops import Entry
from sagadsl.ops.timeline import Attempt, Ending


class Axis:
    """Places are percentages. Time in an attempt gets the most room."""

    def __init__(self, history: list[Entry]) -> None:
        widths, in_flight = [], set()
        for entry, following in pairwise([*history, *history[-1:]]):
            if entry.kind == events.STARTED:
                in_flight.add(entry.step_index)
            elif entry.kind in (events.CLAIMED, events.RELEASED):
                in_flight.clear()
            else:
                in_flight.discard(entry.step_index)
            pause = min(3, math.log10(1 + max(0.0, (following.at - entry.at).total_seconds()) * 20))
            together = following is not entry and following.kind == events.STARTED
            widths.append((0.1 if together else 1) + pause * 2 if in_flight else 0.2 + pause * 0.6)
        total = sum(widths) or 1
        self._places = [round(1 + 98 * distance / total, 2) for distance in accumulate(widths, initial=0.0)]

    def at(self, position: int) -> float:
        return self._places[position]

    def end_of(self, attempt: Attempt) -> float:
        if attempt.last is not None:
            return self._places[attempt.last]
        return self._places[-1 if attempt.ending is Ending.RUNNING else attempt.first + 1]
