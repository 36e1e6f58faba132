"""What the record says about one call of a step: how far it has got, and what is left of its effect.

People move money on these words, so the rule never guesses. A step stands, is undone or had no effect only
if an attempt's ending or an operator has said so, and nothing has been attempted since that could have
changed it. Everything else may stand.

The history alone cannot tell, since a late outcome raises a doubt, and an operator answers one, in notes
beside the owner's events.
"""

import re
from collections.abc import Container, Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from sagadsl.core import events
from sagadsl.core.errors import UsageError
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, NO_FACTS, Direction, Event
from sagadsl.core.history import DONE, NO_EFFECT, Call, History
from sagadsl.core.status import Status


class Standing(StrEnum):
    STANDS = "stands"  # It is known to have taken effect, and was not undone.
    MAY_STAND = "may_stand"  # Only the other side knows, so look it up before any work by hand.
    UNDONE = "undone"  # by its compensation
    BY_HAND = "by_hand"  # An operator has undone it.
    REPEATED = "repeated"  # It was in doubt, and a later call under its key answers for their one effect.
    NO_EFFECT = "no_effect"

    @property
    def may_be_there(self) -> bool:
        return self in (Standing.STANDS, Standing.MAY_STAND)


class Answer(StrEnum):
    """An operator's answer to a doubt."""

    NO_EFFECT = "no_effect"
    UNDONE = "undone"  # by hand
    STANDS = "stands"


def parse_outcome(given: object) -> Answer | None:
    if given is None:
        return None
    word = re.sub(r"[\s-]+", "_", str(given).strip().lower())
    if word not in list(Answer):
        raise UsageError(f"There is no outcome {given!r}. Choose from: {', '.join(Answer)}.")
    return Answer(word)


class Verdict(NamedTuple):
    standing: Standing
    why: str = ""  # a sentence, unless the standing says it all


class _GivenAnswer(NamedTuple):
    """The closing of a doubt."""

    facts: Mapping[str, Any]  # without an actor, if it was closed along with the whole transaction
    seen: int  # how many decisive events the history had before it


_ANSWERED = {
    Answer.NO_EFFECT: Verdict(Standing.NO_EFFECT, "An operator found that it never took effect."),
    Answer.UNDONE: Verdict(Standing.BY_HAND, "An operator has dealt with it by hand."),
    Answer.STANDS: Verdict(Standing.STANDS, "An operator found that it took effect, and left it."),
}
_LATE = Verdict(Standing.MAY_STAND, "It ended after another process had taken over, perhaps after its undo.")
_LATE_HANDLER = Verdict(
    Standing.MAY_STAND, "Its undo or confirm ended after a takeover, perhaps on top of what was done by hand."
)
_UNKNOWN = Verdict(Standing.MAY_STAND, "No attempt has shown whether it took effect.")
_LEFT_OVERS = Verdict(
    Standing.MAY_STAND, f"{_UNKNOWN.why} Its undo would read what an earlier call left on the same instance."
)
_UNDO_UNKNOWN = Verdict(
    Standing.MAY_STAND, "It took effect, and its undo may have gone through though it never returned."
)
_BOTH_UNKNOWN = Verdict(
    Standing.MAY_STAND, "Neither it nor its undo has returned, and either may have acted."
)
_HELD = Verdict(Standing.MAY_STAND, "This record may be older than what has happened since.")
_CLOSED = Verdict(Standing.MAY_STAND, "An operator closed the transaction, and may have undone it by hand.")

_DECISIVE = (events.STARTED, events.SKIPPED, events.RESOLVED)
_GAVE_UP = {FORWARD: "failed", COMPENSATE: "compensation_failed", CONFIRM: "confirm_failed"}
_SETTLED = {events.RETURNED: "compensated", events.IN_DOUBT: "resolved", events.DOUBT_CLOSED: "resolved"}


def count_decisive(kinds: Iterable[str]) -> int:
    """How many of these events can overturn an operator's answer, or be overturned by one.

    An answer keeps this count of the history that it saw, which shows later what has been tried since.
    """
    return sum(kind in _DECISIVE for kind in kinds)


def _is_in_use(call: Call) -> bool:
    has_cut_off_confirm = call.settled == events.IN_DOUBT and call.attempts[CONFIRM] > 0
    return call.stands or call.ending == events.SKIPPED or has_cut_off_confirm


class Account:
    """What is left of each call of one transaction. `doubts` has the indexes of those that are flagged."""

    def __init__(
        self, history: History, doubts: Container[int], notes: Iterable[Event] = (), *, is_held: bool = False
    ) -> None:
        self._history = history
        self._doubts = doubts
        self._answers: dict[int, _GivenAnswer] = {}
        self._late: dict[int, Direction] = {}  # the direction of each call's last late outcome
        self._last_tried: dict[tuple[int, Direction], int] = {}  # the place of its last attempt or skip
        self._skipped_confirms: set[int] = set()
        self._closing, self._closed_at = NO_FACTS, -1  # of the whole transaction, by an operator
        place = 0
        for kind, index, direction, facts, _ in history.events:
            if kind == events.RESOLVED:
                self._closing, self._closed_at = facts, place
            elif index is not None and direction is not None and kind in (events.STARTED, events.SKIPPED):
                self._last_tried[index, direction] = place
                if kind == events.SKIPPED and direction is CONFIRM:
                    self._skipped_confirms.add(index)
            elif index is not None and kind == events.DOUBT_CLOSED and "actor" in facts:
                self._answers[index] = _GivenAnswer(facts, place)
            place += kind in _DECISIVE
        for kind, index, _, facts, _ in notes:
            if index is not None and kind == events.LATE_OUTCOME:
                self._late[index] = facts.get("of", FORWARD)
                self._answers.pop(index, None)
            elif index is not None and kind == events.DOUBT_CLOSED:
                self._answers[index] = _GivenAnswer(facts, facts.get("seen", place))
        self.is_held = is_held or "held" in self._closing
        self._may_have_acted = [call for call in history.calls_by_recency if call.may_have_acted]
        self._last_under_key = {call.first_index: call for call in self._may_have_acted}

    def verdict(self, call: Call) -> Verdict:
        if call.reads_only:
            return Verdict(Standing.NO_EFFECT)
        verdict, answer = self._as_recorded(call), self._answer(call)
        has_returned_only = verdict.standing is Standing.STANDS and self.stated_outcome(call) is None
        if self.is_held and (has_returned_only or call.ending == events.WITHDRAWN) and not call.settled:
            verdict = _HELD
        is_newer = call.index in self._doubts or (answer is not None and self._is_after_closing(answer))
        if self._closed_at < 0 or is_newer or not verdict.standing.may_be_there:
            return verdict
        if self._closing.get("outcome") == Answer.UNDONE:
            return _ANSWERED[Answer.UNDONE]
        return _CLOSED if verdict.standing is Standing.STANDS and "outcome" not in self._closing else verdict

    def _is_after_closing(self, answer: _GivenAnswer) -> bool:
        return answer.seen > self._closed_at and "actor" in answer.facts

    def _answer(self, call: Call) -> _GivenAnswer | None:
        """The latest answer to its doubt, unless something has been tried since that could overturn it."""
        if (answer := self._answers.get(call.index)) is None:
            return None
        stands = answer.facts.get("outcome") == Answer.STANDS
        directions = [COMPENSATE] if stands else [FORWARD, COMPENSATE]
        is_stale = any(self._last_tried.get((call.index, way), -1) >= answer.seen for way in directions)
        return None if is_stale else answer

    def stated_outcome(self, call: Call) -> Answer | None:
        """What an operator has said of it in so many words, if that still holds."""
        answer = self._answer(call)
        return next((one for one in Answer if answer and answer.facts.get("outcome") == one), None)

    def _as_recorded(self, call: Call) -> Verdict:
        """Its verdict, leaving aside a hold and the closing of the whole transaction."""
        answer, stated = self._answer(call), self.stated_outcome(call)
        if self._was_repeated(call):
            return Verdict(Standing.REPEATED, "A later call repeated it under its key, and answers for it.")
        if call.index in self._doubts and stated is not Answer.STANDS:
            if self.late_handler(call):
                return _LATE_HANDLER
            return _LATE if call.index in self._late else _uncertain(call)
        if stated is not None:
            return _ANSWERED[stated]
        if answer is not None and not self._was_counted_on(call, answer):
            return _ANSWERED[Answer.UNDONE] if "actor" in answer.facts else _LATE
        if call.ending == events.SKIPPED:
            return Verdict(Standing.STANDS, "An operator has done it by hand.")
        if call.effect is NO_EFFECT:
            return Verdict(Standing.NO_EFFECT)
        if call.settled == events.RETURNED:
            return Verdict(Standing.UNDONE)
        if call.settled in (events.SKIPPED, events.DOUBT_CLOSED):
            return _ANSWERED[Answer.UNDONE]
        if call.effect is DONE and not call.attempts[COMPENSATE]:
            return Verdict(Standing.STANDS, "It has no compensation." * (call.settled == events.NOT_UNDONE))
        return _uncertain(call)

    def counts_on(self, call: Call) -> bool:
        """Whether the transaction goes by its effect, or has yet to undo it. Nobody else may undo it then."""
        return _is_in_use(call) and not self._is_left_by_a_resolve(call)

    def _is_left_by_a_resolve(self, call: Call) -> bool:
        """Whether a late step or undo may have changed its effect, and no rollback will ever see to that."""
        return self._history.status is Status.RESOLVED and self._late.get(call.index) in (FORWARD, COMPENSATE)

    def _was_counted_on(self, call: Call, answer: _GivenAnswer) -> bool:
        was_free = self._is_left_by_a_resolve(call) and self._is_after_closing(answer)
        return "counted_on" in answer.facts or (_is_in_use(call) and not was_free)

    def late_handler(self, call: Call) -> str | None:
        """The name of its compensation or confirm, if that is what ended late."""
        role = {COMPENSATE: "compensation", CONFIRM: "confirm"}.get(self._late.get(call.index, FORWARD))
        return role and call.intent.get(role, role)

    def answering_for(self, call: Call) -> Call:
        """The call that tells what its key has done. For a rejected repeat, that is an earlier one."""
        return self._last_under_key.get(call.first_index, call)

    def _was_repeated(self, call: Call) -> bool:
        return call.may_have_acted and self.answering_for(call) is not call

    def stated_outcome_of_key(self, call: Call) -> Answer | None:
        """What an operator has said of the calls under its key. No later attempt ends a standing effect."""
        last = self.answering_for(call)
        under_key = (other for other in self._may_have_acted if other.first_index == call.first_index)
        stands = any(self.stated_outcome(other) is Answer.STANDS for other in under_key)
        stated = self.stated_outcome(last)
        return Answer.STANDS if stands and stated is not Answer.UNDONE else stated

    def overtaken_by(self, call: Call) -> Call | None:
        """A newer call with its value of `once_per`, whose effect is or may be there."""
        for other in reversed(self._history.calls_by_recency):
            if other is call:
                break
            has_same_value = other.first_with_its_value == call.first_with_its_value
            if has_same_value and self.verdict(other).standing.may_be_there:
                return other
        return None

    def left(self) -> list[Call]:
        """The calls whose effect is, or may be, still there."""
        return [call for call in self._history.calls if self.verdict(call).standing.may_be_there]

    def state(self, call: Call, *, has_owner: bool) -> str:
        """One word for how far the call has got."""
        stuck = self._history.stuck
        if call.index in self._doubts:
            return "in_doubt"
        if stuck and stuck[0] is call:
            return _GAVE_UP[stuck[1]]
        if self._was_repeated(call):
            return "repeated"
        if call.index in self._skipped_confirms:
            return "confirm_skipped"
        if call.settled:
            return _SETTLED.get(call.settled, call.settled)
        if call.effect is DONE:
            return "confirmed" if call.confirmed else "done"
        if (call.reads_only or call.effect is NO_EFFECT) and call.ending == events.FAILED:
            return "raised"
        if call.reads_only and call.ending is None:
            return "running" if has_owner else "interrupted"
        if call.effect is NO_EFFECT or call.reads_only:
            return "rejected" if call.ending == events.REJECTED else "not_started"
        return "running" if call.ending is None and has_owner else "unknown"


def _uncertain(call: Call) -> Verdict:
    """The verdict that it may stand, with the reason that fits this call."""
    if call.attempts[COMPENSATE]:
        return _UNDO_UNKNOWN if call.effect is DONE else _BOTH_UNKNOWN
    if call.attempts[CONFIRM]:
        return Verdict(Standing.MAY_STAND, "An attempt of its confirm was cut off, and may have acted.")
    return _LEFT_OVERS if call.has_left_overs else _UNKNOWN


def to_compensate(history: History) -> list[Call]:
    """The calls that a rollback is known to have before it, in its order. This needs none of their code."""
    returned = [call for call in reversed(history.calls) if call.stands and call.effect is DONE]
    return [call for call in returned if "compensation" in call.intent]
