"""What is known about a transaction, as a fold over its events.

A live transaction, recovery and the operator tools all get their state from `History.apply`, so they
cannot disagree. The fold needs none of the user's code.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Final

from sagadsl.core import events
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction
from sagadsl.core.status import TRANSITIONS, Status

if TYPE_CHECKING:
    from sagadsl.core.definitions import StepDefinition


class Effect(StrEnum):
    """What a step's forward attempts did to the world."""

    NONE = "none"
    UNKNOWN = "unknown"
    DONE = "done"


NO_EFFECT: Final = Effect.NONE
UNKNOWN: Final = Effect.UNKNOWN
DONE: Final = Effect.DONE
_ZEROS: Final[Mapping[Direction, int]] = MappingProxyType(dict.fromkeys(Direction, 0))
_FOR_THE_RECORD = (
    events.CLAIMED,
    events.RELEASED,
    events.RETRIED,
    events.SKIPPED,
    events.RESOLVED,
    events.UNDO_REQUESTED,
)
NOTHING: Final[Mapping[str, Any]] = MappingProxyType({})


class Call:
    """One call of a step. Most calls never leave these defaults, so they cost nothing."""

    definition: StepDefinition  # set by whoever has the user's code
    instance: object = None  # likewise
    effect: Effect = NO_EFFECT
    earlier_effect: Effect = NO_EFFECT  # before the latest forward attempt
    ending: str | None = None  # how the latest forward attempt ended, if that is known
    result: Any = None
    error: str | None = None  # of the latest attempt in any direction
    reason: str | None = None  # why it is undone, if not for the whole transaction's trigger
    settled: str | None = None  # the event after which no rollback concerns it any more
    confirmed = False
    budget_start = _ZEROS  # attempts made before an operator granted a fresh budget
    key_generation = _ZEROS

    def __init__(self, index: int, intent: Mapping[str, Any], arguments: Any) -> None:
        self.index = index
        self.name: str = intent["name"]
        self.intent = intent
        self.arguments = arguments
        self.attempts = {FORWARD: 0, COMPENSATE: 0, CONFIRM: 0}

    @property
    def stands(self) -> bool:
        """Whether it has, or may have, an effect that nothing has dealt with."""
        return self.effect is not NO_EFFECT and self.settled is None

    def spent(self, direction: Direction) -> int:
        """The attempts that count against the present budget."""
        return self.attempts[direction] - self.budget_start[direction]

    def key(self, uid: str, direction: Direction) -> str:
        return events.idempotency_key(uid, self.index, direction, self.key_generation[direction])


class History:
    status = Status.RUNNING
    opening: Mapping[str, Any] = NOTHING
    trigger: str | None = None  # why it stopped going forward
    pause: str | None = None  # the name of the pause that it waits at
    stuck: tuple[Call, Direction] | None = None  # what gave up, until an operator acts

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.pivots: list[Call] = []

    @property
    def past_pivot(self) -> bool:
        return any(call.effect is not NO_EFFECT for call in self.pivots)

    @property
    def pivot_returned(self) -> bool:
        """Or an operator, by skipping it, has vouched for its effect."""
        return any(call.effect is DONE or call.ending == events.SKIPPED for call in self.pivots)

    def names(self, settled: str) -> list[str]:
        return [call.name for call in self.calls if call.settled == settled]

    def apply(
        self, kind: str, index: int | None, direction: Direction | None, data: Mapping[str, Any], value: Any
    ) -> None:
        if index is None:
            self._apply_to_transaction(kind, data)
            return
        if index == len(self.calls):
            self.calls.append(Call(index, data, value))
            if "pivot" in data:
                self.pivots.append(self.calls[index])
        call = self.calls[index]
        if direction is FORWARD and kind == events.STARTED:
            call.attempts[FORWARD] += 1
            call.earlier_effect, call.effect, call.ending = call.effect, UNKNOWN, None
        elif direction is FORWARD and kind == events.RETURNED:
            call.ending, call.result = kind, value
            # Without its result, a step that returned can be undone only as one of unknown outcome.
            call.effect = UNKNOWN if "unstored" in data else DONE
        elif direction is None:
            self._apply_to_call(kind, call)
        else:
            self._apply_to_attempt(kind, call, direction, data)

    def _apply_to_transaction(self, kind: str, data: Mapping[str, Any]) -> None:
        if kind == events.BEGAN:
            self.opening = data
        elif kind == events.STATUS:
            status = Status(data["to"])
            if (self.status, status) not in TRANSITIONS:
                raise ValueError(f"a transaction cannot go from {self.status} to {status}")
            self.status, self.pause = status, data.get("pause")
            self.trigger = data.get("trigger", self.trigger)
        elif kind not in _FOR_THE_RECORD:
            raise ValueError(f"unknown event {kind!r}")

    def _apply_to_call(self, kind: str, call: Call) -> None:
        if kind in (events.IN_DOUBT, events.NOT_UNDONE):
            call.settled = kind
        elif kind != events.DOUBT_CLOSED:
            raise ValueError(f"unknown event {kind!r}")
        elif call.settled == events.IN_DOUBT:
            call.settled = None if call.effect is DONE else kind

    def _apply_to_attempt(self, kind: str, call: Call, direction: Direction, data: Mapping[str, Any]) -> None:
        if kind == events.STARTED:
            call.attempts[direction] += 1
            call.reason = data.get("reason", call.reason)
        elif kind in (events.FAILED, events.REJECTED, events.WITHDRAWN):
            call.error = data.get("error", call.error)
            if kind == events.WITHDRAWN:
                call.attempts[direction] -= 1
            if direction is FORWARD:
                call.ending = kind
                call.effect = UNKNOWN if kind == events.FAILED else call.earlier_effect
        elif kind == events.GAVE_UP:
            self.stuck = call, direction
        elif kind == events.RETRIED:
            self.stuck = None
            call.budget_start = dict(call.attempts)
            if data.get("new_key"):
                call.key_generation = {**call.key_generation, direction: call.key_generation[direction] + 1}
        elif kind in (events.RETURNED, events.SKIPPED):
            if kind == events.SKIPPED:
                self.stuck = None
            if direction is CONFIRM:
                call.confirmed = True
            elif direction is COMPENSATE:
                call.settled = kind
            elif call.effect is not DONE:
                call.settled = call.ending = kind
        else:
            raise ValueError(f"unknown event {kind!r}")
