"""What is known about a transaction: its events, and what they add up to.

This is the only code that changes a transaction's state, and it does so only by an event. A live
transaction, recovery and the operator tools all get their state here, so they cannot disagree. None of it
needs the user's code.

The list of events is the truth, and every other field is a running total of it. A signal handler can raise
while a total is half updated. The totals are then worked out again from the list, so an event has either
happened entirely or not at all.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import Any, Final

from sagadsl.core import events
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, NO_FACTS, Direction, Event
from sagadsl.core.status import RUNNING, TRANSITIONS, Status


class Effect(StrEnum):
    """What a step's forward attempts did to the world."""

    NONE = "none"
    UNKNOWN = "unknown"
    DONE = "done"


NO_EFFECT: Final = Effect.NONE
UNKNOWN: Final = Effect.UNKNOWN
DONE: Final = Effect.DONE
_ZEROS: Final[Mapping[Direction, int]] = MappingProxyType(dict.fromkeys(Direction, 0))
_STATUSES: Final[Mapping[str, Status]] = {status: status for status in Status}  # quicker than Status(text)
_FOR_THE_AUDIT_TRAIL = {
    events.RETRIED,
    events.SKIPPED,
    events.RESOLVED,
    events.FORGOTTEN,
    events.MESSAGE_UNUSED,
    *events.MARKS,
}
# The fields of a call in a snapshot. Temporal's histories hold these names, so they never change.
_PLAIN = ("index", "name", "arguments", "ending", "result", "error", "settled", "confirmed")
_EFFECTS = ("effect", "earlier_effect")
_COUNTS = ("attempts", "budget_start", "key_generation")


def _is_a_decision(event: Event) -> bool:
    """Whether the event settles what happens next. `released` does, since it says when to go on."""
    return event[0] in (events.STATUS, events.OUTCOME, events.RELEASED)


class Call:
    """One call of a step. Most fields are class attributes, since most calls never change them."""

    effect: Effect = NO_EFFECT
    earlier_effect: Effect = NO_EFFECT  # before the latest forward attempt
    ending: str | None = None  # how the latest forward attempt ended, if that is known
    result: Any = None
    failure: str | None = None  # the latest forward attempt's error as a value, where that is kept
    is_retryable = True  # whether the step's retry_on passed that error
    is_retry_requested = False  # by an operator, until the next forward attempt
    is_in_operators_retry = False  # from that request until it has been attempted and the completion fails
    result_in_memory = False  # whether the result could not be stored, and only the owner has it
    error: str | None = None  # of the latest attempt in any direction
    reason: str | None = None  # why it is undone, if not for the whole transaction's trigger
    settled: str | None = None  # the event after which no rollback concerns it any more
    confirmed = False
    _has_overwritten = False  # whether an attempt has replaced the left-overs that it began with
    budget_start = _ZEROS  # attempts made before an operator granted a fresh budget
    key_generation = _ZEROS

    def __init__(
        self,
        index: int,
        intent: Mapping[str, Any],
        arguments: Any,
        definition: StepDefinition | None = None,
        instance: object = None,
    ) -> None:
        """`definition` and `instance` are the user's code, which a reader of the store need not have."""
        self.index = index
        self.name: str = intent["name"]
        self.intent = intent
        self.arguments = arguments
        self.attempts = {FORWARD: 0, COMPENSATE: 0, CONFIRM: 0}
        self.definition: StepDefinition = definition  # type: ignore[assignment]
        self.instance = instance
        if "generation" in intent:  # It repeats a call to which an operator had given a new key.
            self.key_generation = {**_ZEROS, FORWARD: intent["generation"]}

    def bind(self, definition: StepDefinition, instance: object) -> None:
        """Give a loaded call its code, which may have renamed the step."""
        self.definition, self.instance, self.name = definition, instance, definition.name

    @property
    def reads_only(self) -> bool:
        return "reads_only" in self.intent

    @property
    def is_atomic(self) -> bool:
        """Whether it began as an atomic step, so that the barrier knows how it ended."""
        return "atomic" in self.intent

    @property
    def has_left_overs(self) -> bool:
        """Whether its compensation would find on `self` what an earlier call of its step has set."""
        return "left_overs" in self.intent and not self._has_overwritten

    @property
    def stands(self) -> bool:
        """Whether it has, or may have, an effect that nothing has dealt with."""
        return self.effect is not NO_EFFECT and self.settled is None and not self.reads_only

    @property
    def has_succeeded(self) -> bool:
        """Whether its step returned, or an operator has vouched for its effect by skipping it."""
        return self.effect is DONE or self.ending == events.SKIPPED

    @property
    def may_have_acted(self) -> bool:
        """Whether its step, or an operator in its stead, has or may have had an effect, undone or not."""
        return self.effect is not NO_EFFECT or self.has_succeeded

    @property
    def was_retried_by_operator(self) -> bool:
        return self.is_retry_requested or self.budget_start[FORWARD] > 0

    @property
    def first_index(self) -> int:
        """Its own index, or that of the call in doubt whose key it has."""
        return int(self.intent.get("repeats", self.index))

    @property
    def first_with_its_value(self) -> int:
        """The index of the first call with its value of `once_per`, under whatever key."""
        return int(self.intent.get("same_value_as", self.first_index))

    def effect_after_error(self, may_have_acted: bool) -> Effect:
        """Its effect once an attempt has raised. One that did nothing leaves an earlier one's in place."""
        return UNKNOWN if may_have_acted else self.earlier_effect

    def spent(self, direction: Direction) -> int:
        """The attempts that count against the present budget."""
        return self.attempts[direction] - self.budget_start[direction]

    def key(self, uid: str, direction: Direction, generation: int | None = None) -> str:
        """Its idempotency key. Each new key that an operator asks for begins another generation."""
        if generation is None:
            generation = self.key_generation[direction]
        index = self.first_index if direction is FORWARD else self.index
        return events.idempotency_key(uid, index, direction, generation)

    def snapshot(self) -> dict[str, Any]:
        """Its state as plain JSON."""
        return (
            {name: getattr(self, name) for name in _PLAIN}
            | {name: str(getattr(self, name)) for name in _EFFECTS}
            | {name: {str(way): count for way, count in getattr(self, name).items()} for name in _COUNTS}
        )

    @classmethod
    def restored(cls, snapshot: Mapping[str, Any]) -> Call:
        call = cls(snapshot["index"], {"name": snapshot["name"]}, None)
        vars(call).update(
            {name: snapshot[name] for name in _PLAIN}
            | {name: Effect(snapshot[name]) for name in _EFFECTS}
            | {name: {Direction(way): count for way, count in snapshot[name].items()} for name in _COUNTS}
        )
        call.is_in_operators_retry = call.was_retried_by_operator
        return call

    # Only `History` calls the methods below.

    def _start(self, direction: Direction) -> None:
        self.attempts[direction] += 1
        if direction is FORWARD:
            self.earlier_effect, self.effect, self.ending = self.effect, UNKNOWN, None

    def _return(self, facts: Mapping[str, Any], value: Any) -> None:
        self.ending, self.effect, self.result = events.RETURNED, DONE, value
        if "unstored" in facts:
            self.result_in_memory = "in_memory" in facts
            if not self.result_in_memory:
                self._lose_result()

    def _lose_result(self) -> None:
        """Without its result, a step that returned can be undone only as one of unknown outcome."""
        self.effect, self.result_in_memory = UNKNOWN, False

    def _apply(self, kind: str, direction: Direction | None, facts: Mapping[str, Any], value: Any) -> None:
        if direction is None:
            self._apply_finding(kind)
        elif kind == events.STARTED:
            self._start(direction)
            if direction is FORWARD:
                self.failure, self.is_retry_requested = None, False
            self.reason = facts.get("reason", self.reason)
        elif kind in (events.FAILED, events.REJECTED, events.WITHDRAWN):
            self.error = facts.get("error", self.error)
            if kind == events.WITHDRAWN:
                self.attempts[direction] -= 1
            if direction is FORWARD:
                self.ending, self.failure, self.is_retryable = kind, value, facts.get("retryable", True)
                self._has_overwritten = self._has_overwritten or "overwrote" in facts
                may_have_acted = kind == events.FAILED and "rolled_back" not in facts
                self.effect = self.effect_after_error(may_have_acted)
        elif kind == events.RETRIED:
            self.budget_start, self.is_retry_requested = dict(self.attempts), direction is FORWARD
            self.is_in_operators_retry = self.is_retry_requested
            if facts.get("new_key"):
                self.key_generation = {**self.key_generation, direction: self.key_generation[direction] + 1}
        elif kind in (events.RETURNED, events.SKIPPED):
            if direction is CONFIRM:
                self.confirmed = True
            elif direction is COMPENSATE:
                self.settled = kind
            elif self.effect is not DONE:
                self.settled = self.ending = kind
        elif kind != events.GAVE_UP:
            raise ValueError(f"unknown event {kind!r}")

    def _end_operators_retry(self) -> None:
        """The operator may now settle it by hand, so no further attempt follows without a new request."""
        self.is_in_operators_retry = self.is_retry_requested

    def _apply_finding(self, kind: str) -> None:
        """Apply an event that is about the call as a whole, and not about one attempt."""
        if kind in (events.IN_DOUBT, events.NOT_UNDONE):
            self.settled = kind
        elif kind == events.RESULT_LOST:
            self._lose_result()
        elif kind != events.DOUBT_CLOSED:
            raise ValueError(f"unknown event {kind!r}")
        elif self.settled == events.IN_DOUBT:
            self.settled = None if self.effect is DONE else kind

    def _become(self, other: Call) -> None:
        """Take on the state of another call, and keep this one's code."""
        code = {"definition": self.definition, "instance": self.instance, "name": self.name}
        self.__dict__ = vars(other) | code


class History:
    status = RUNNING
    opening = NO_FACTS  # the facts with which it began
    trigger: str | None = None  # why it stopped going forward
    pause: str | None = None  # the name of the pause that it waits at
    stuck: tuple[Call, Direction] | None = None  # what gave up, until an operator acts
    doubts: tuple[Call, ...] = ()  # each call that has ever been put in doubt
    wait: Mapping[str, Any] | None = None  # the facts of the wait that its flow has begun and not ended
    outcome: Any = None  # its flow's result, or if `has_failed` its error, where these are kept
    has_failed = False
    undo_request: Mapping[str, Any] | None = None  # an operator's name and reason
    latest_trace: str | None = None  # the traceparent of the part of its flow that was last suspended
    owner_died = False  # whether the last owner to leave it in this status did so by dying
    _has_results_in_memory = False
    deaths = 0  # how many owners have died since an attempt last ended or the status changed
    killed_its_rescuer = False  # whether the latest owner had taken it over, and then died too
    _taken_over = False
    # Each call that an operator has had a flow go on from, latest last, with the number of calls by then.
    _resumed: Mapping[int, int] = MappingProxyType({})

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.calls: list[Call] = []
        self.pivots: list[Call] = []
        self.in_progress: dict[Call, Direction] = {}  # the owner's attempts that have started and not ended

    @classmethod
    def of(cls, past: Iterable[Event]) -> History:
        history = cls()
        for event in past:
            history.record(*event)
        return history

    @property
    def past_pivot(self) -> bool:
        """Whether a pivot has or may have taken effect, so that nothing may be undone."""
        return bool(self.pivots) and any(call.effect is not NO_EFFECT for call in self.pivots)

    @property
    def pivot_returned(self) -> bool:
        """Whether a pivot is known to have taken effect."""
        return bool(self.pivots) and any(call.has_succeeded for call in self.pivots)

    @property
    def calls_by_recency(self) -> list[Call]:
        """The calls from the oldest to the newest, where an operator's retry or skip makes a call new."""
        if not self._resumed:
            return self.calls
        resumed = [self.calls[index] for index in self._resumed]
        others = [call for call in self.calls if call.index not in self._resumed]
        return sorted(resumed + others, key=lambda call: self._resumed.get(call.index, call.index))

    def names(self, settled: str) -> list[str]:
        """The names of the calls that were settled by this kind of event."""
        return [call.name for call in self.calls if call.settled == settled]

    def snapshot(self) -> dict[str, Any]:
        """The facts of a `restored` event, from which a new history goes on with the next attempt."""
        assert self.stuck is None and not self.in_progress
        return {
            "status": str(self.status),
            "trigger": self.trigger,
            "calls": [call.snapshot() for call in self.calls],
            "pivots": [call.index for call in self.pivots],
        }

    def start_call(self, call: Call) -> None:
        """Record the first attempt of a new call, whose index is the number of calls so far."""
        try:
            self.calls.append(call)
            call._start(FORWARD)
            self.in_progress[call] = FORWARD
            if "pivot" in call.intent:
                self.pivots.append(call)
            self.events.append((events.STARTED, call.index, FORWARD, call.intent, call.arguments))
        except BaseException:
            self._add_up_again()
            raise

    def record(
        self,
        kind: str,
        index: int | None = None,
        direction: Direction | None = None,
        facts: Mapping[str, Any] = NO_FACTS,
        value: Any = None,
    ) -> None:
        """Apply an event, and add it to the list."""
        try:
            if index is None:
                self._apply_to_transaction(kind, facts, value)
            elif kind == events.RETURNED and direction is FORWARD:
                call = self.calls[index]
                call._return(facts, value)
                if facts:
                    self._has_results_in_memory = True
                self.in_progress.pop(call, None)
                self.deaths = 0
            elif index == len(self.calls) and kind == events.STARTED and direction is FORWARD:
                return self.start_call(Call(index, facts, value))
            elif kind == events.REVISED:
                self._revise(self.calls[index], facts, value)
            else:
                self._apply_to_call(kind, self.calls[index], direction, facts, value)
            self.events.append((kind, index, direction, facts, value))
        except BaseException:
            self._add_up_again()
            raise

    def give_way(self, request: Mapping[str, Any], written: int) -> None:
        """An operator's request for an undo has reached the store right after the first `written` events.

        Of the later ones, nothing has been acted on. So a decision against the request is taken back, with
        all that followed from it, and so is the start of any step.
        """
        if self.undo_request is None:
            unwritten = self.events[written:]
            requested: Event = events.UNDO_REQUESTED, None, None, request, None
            decision = next((n for n, event in enumerate(unwritten) if _is_a_decision(event)), None)
            moves = (facts["to"] for kind, _, _, facts, _ in unwritten if kind == events.STATUS)
            if decision is None or next(moves, None) is Status.COMPENSATING:
                # Steps may be ending on other threads, so no event is copied and no total is replaced.
                try:
                    self.events.insert(written, requested)
                finally:
                    self.undo_request = request
            else:  # A decision waits for every step, so nothing else is being recorded.
                try:
                    self.events[written:] = [requested, *unwritten[:decision]]
                finally:
                    self._add_up_again()
        for kind, index, direction, _, _ in self.events[written:]:
            is_in_progress = index is not None and self.in_progress.get(self.calls[index]) is FORWARD
            if kind == events.STARTED and is_in_progress:
                self.record(events.WITHDRAWN, index, direction)

    def _apply_to_call(
        self, kind: str, call: Call, direction: Direction | None, facts: Mapping[str, Any], value: Any
    ) -> None:
        call._apply(kind, direction, facts, value)
        if direction is None:
            if kind == events.IN_DOUBT:
                self.doubts += (call,)
        elif kind == events.STARTED:
            self.in_progress[call] = direction
        elif kind in events.ATTEMPT_ENDINGS:
            self.in_progress.pop(call, None)
            self.deaths = 0
        else:
            self.stuck = (call, direction) if kind == events.GAVE_UP else None
            if direction is FORWARD and kind != events.GAVE_UP:
                others = {index: count for index, count in self._resumed.items() if index != call.index}
                self._resumed = others | {call.index: len(self.calls)}

    def _revise(self, call: Call, facts: Mapping[str, Any], arguments: Any) -> None:
        if arguments is not None:
            call.arguments = arguments
        call.intent = facts.get("intent", call.intent)
        if "pivot" in facts:
            others = [pivot for pivot in self.pivots if pivot is not call]
            # A pivot that may have taken effect stays one, whatever newer code says.
            stays = call in self.pivots and call.effect is not NO_EFFECT
            self.pivots = [*others, call] if facts["pivot"] or stays else others

    def _restore(self, snapshot: Mapping[str, Any]) -> None:
        self.status, self.trigger = Status(snapshot["status"]), snapshot["trigger"]
        self.calls += map(Call.restored, snapshot["calls"])
        self.pivots += [self.calls[index] for index in snapshot["pivots"]]
        self.doubts = tuple(call for call in self.calls if call.settled == events.IN_DOUBT)

    def _apply_to_transaction(self, kind: str, facts: Mapping[str, Any], value: Any) -> None:
        if kind == events.STATUS:
            self._move(facts)
        elif kind == events.BEGAN:
            self.opening = facts
        elif kind in (events.CLAIMED, events.RELEASED):
            self._change_owner(kind, died="dead" in facts)
        elif kind in (events.WAITING, events.WOKE):
            self.wait = facts if kind == events.WAITING else None
        elif kind == events.OUTCOME:
            self.outcome, self.has_failed = value, "failed" in facts
        elif kind == events.UNDO_REQUESTED:
            self.undo_request = facts
        elif kind == events.RESTORED:
            self._restore(facts)
        elif kind not in events.STATE_KINDS and kind not in _FOR_THE_AUDIT_TRAIL:
            raise ValueError(f"unknown event {kind!r}")

    def _move(self, facts: Mapping[str, Any]) -> None:
        to = facts["to"]
        if (self.status, to) not in TRANSITIONS:
            raise ValueError(f"a transaction cannot go from {self.status} to {to}")
        self.status = _STATUSES[to]
        self.pause, self.latest_trace = facts.get("pause"), facts.get("trace", self.latest_trace)
        self.trigger = facts.get("trigger", self.trigger)
        self.deaths, self.owner_died = 0, False
        if self.status is RUNNING:  # A resumed block has a caller again, and is not being recovered.
            self._taken_over = False
        elif self.status is Status.COMPLETION_FAILED:
            for index in self._resumed:
                self.calls[index]._end_operators_retry()

    def _change_owner(self, kind: str, died: bool) -> None:
        if kind == events.RELEASED:
            self.killed_its_rescuer = died and self._taken_over
            self.deaths += died
            self.owner_died = died
        self._taken_over = kind == events.CLAIMED
        self.in_progress.clear()
        if self._has_results_in_memory:
            for call in self.calls:
                if call.result_in_memory:
                    call._lose_result()

    def _add_up_again(self) -> None:
        """Work out the totals afresh, keeping the `Call` objects, since others hold them."""
        fresh = History.of(self.events[:])
        calls = self.calls[: len(fresh.calls)]
        for call in self.calls:
            has_happened = call.index < len(calls)
            call._become(fresh.calls[call.index] if has_happened else Call(call.index, call.intent, None))
        self.__dict__ = vars(fresh) | {
            "events": self.events,
            "calls": calls,
            "pivots": [calls[call.index] for call in fresh.pivots],
            "doubts": tuple(calls[call.index] for call in fresh.doubts),
            "in_progress": {calls[call.index]: way for call, way in fresh.in_progress.items()},
            "stuck": fresh.stuck and (calls[fresh.stuck[0].index], fresh.stuck[1]),
        }
