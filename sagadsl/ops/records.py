"""A stored transaction as an operator sees it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from sagadsl.core import events
from sagadsl.core.attention import DOUBTS
from sagadsl.core.errors import Unloadable
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction
from sagadsl.core.history import DONE, NO_EFFECT, Call, History
from sagadsl.core.status import FAILED, Status
from sagadsl.ops.trail import Entry, entries, moment
from sagadsl.store.records import Cause, Header, Stored


@dataclass(frozen=True)
class StepRecord:
    """One call of a step."""

    index: int
    name: str
    # running, unknown, rejected, not_started, done, confirmed, compensated, skipped, not_undone, in_doubt,
    # resolved; or what gave up: failed, compensation_failed, confirm_failed
    state: str
    key: str
    attempts: int
    compensation_attempts: int
    confirm_attempts: int
    error: str | None
    compensation: str | None
    confirm: str | None
    pivot: bool
    stands: bool  # whether its effect is, or may be, still there
    arguments: str | None = field(repr=False)  # as tagged JSON
    result: str | None = field(repr=False)


_GAVE_UP = {FORWARD: "failed", COMPENSATE: "compensation_failed", CONFIRM: "confirm_failed"}
_SETTLED = {events.RETURNED: "compensated", events.IN_DOUBT: "resolved", events.DOUBT_CLOSED: "resolved"}


class Record:
    """The header is at hand. Steps and history are read from the store when they are first used."""

    def __init__(self, header: Header, causes: list[Cause], load: Callable[[], Stored]) -> None:
        self.id = header.id
        self.saga = header.saga
        self.status = header.status
        self.owner = header.owner
        self.created_at = moment(header.created)
        self.updated_at = moment(header.updated)
        self.due_at = None if header.due is None else moment(header.due)
        self.held = header.held  # why recovery leaves it alone, until it is released
        self.cursor = header.uid  # for find(before=)
        self.doubts = {cause.step: cause.detail for cause in causes if cause.cause in DOUBTS}  # by step index
        self.in_doubt = list(self.doubts.values())
        self.attention = sorted({cause.cause for cause in causes})  # why a person is needed
        self.unloadable = next((cause.detail for cause in causes if cause.cause == "unloadable"), None)
        self._header = header
        self._load = load

    def __repr__(self) -> str:
        doubts = f", in doubt: {', '.join(self.in_doubt)}" if self.in_doubt else ""
        return f"<Record {self.id!r} of {self.saga}: {self.status}{doubts}>"

    @cached_property
    def _stored(self) -> Stored:
        return self._load()

    @cached_property
    def _replayed(self) -> tuple[History, str | None]:
        try:
            return self._stored.replay(), None
        except Unloadable as error:
            return History(), str(error)

    @property
    def damage(self) -> str | None:
        """Why the history cannot be read, if it cannot. `steps` is then empty."""
        return self._replayed[1]

    @property
    def revision(self) -> str:
        """Changes with every event. An action that is given it applies only to exactly this state."""
        return f"{self._header.uid}.{self._header.version}.{len(self._stored.notes)}"

    @property
    def trigger(self) -> str | None:
        """Why it stopped going forward."""
        return self._replayed[0].trigger

    @property
    def actor(self) -> str | None:
        return self._replayed[0].opening.get("actor")

    @property
    def trace_id(self) -> str | None:
        return str(self._replayed[0].opening.get("trace", ""))[3:35] or None

    @property
    def failed_step(self) -> StepRecord | None:
        stuck = self._replayed[0].stuck
        return self.steps[stuck[0].index] if stuck else None

    @property
    def not_undone(self) -> list[str]:
        return self._replayed[0].names(events.NOT_UNDONE)

    @property
    def state(self) -> list[tuple[str, str]]:
        """For each instance that took part, its saga and its latest attributes as tagged JSON."""
        try:
            return [(state.saga[0], state.text) for _, state in sorted(self._stored.states.items())]
        except Unloadable:
            return []

    @property
    def closable(self) -> bool:
        """Whether `resolve` with no step closes the whole transaction: no recovery would move it on."""
        return self.status in FAILED or bool(self.held) or (self.unloadable is not None and not self.owner)

    @cached_property
    def steps(self) -> list[StepRecord]:
        late = {note.step: note.value for note in self._stored.notes if note.kind == events.LATE_OUTCOME}
        return [
            StepRecord(
                index=call.index,
                name=call.name,
                state=self._state(call),
                key=call.key(self._header.uid, FORWARD),
                attempts=call.attempts[FORWARD],
                compensation_attempts=call.attempts[COMPENSATE],
                confirm_attempts=call.attempts[CONFIRM],
                error=call.error,
                compensation=call.intent.get("compensation"),
                confirm=call.intent.get("confirm"),
                pivot="pivot" in call.intent,
                stands=self._stands(call),
                arguments=call.arguments,
                result=call.result or late.get(call.index),
            )
            for call in self._replayed[0].calls
        ]

    def _stands(self, call: Call) -> bool:
        if call.stands or call.settled == events.NOT_UNDONE or call.index in self.doubts:
            return True
        # A doubt that was closed says nothing of the attempts that a retry has made since.
        return self._replayed[0].stuck == (call, FORWARD) and any(call.budget_start.values())

    def _state(self, call: Call) -> str:
        stuck = self._replayed[0].stuck
        if call.index in self.doubts:
            return "in_doubt"
        if stuck and stuck[0] is call:
            return _GAVE_UP[stuck[1]]
        if call.settled:
            return _SETTLED.get(call.settled, call.settled)
        if call.effect is DONE:
            return "confirmed" if call.confirmed else "done"
        if call.effect is NO_EFFECT:
            return "rejected" if call.ending == events.REJECTED else "not_started"
        return "running" if call.ending is None and self.owner else "unknown"

    @cached_property
    def history(self) -> list[Entry]:
        return entries(self._stored)

    def obstacle(self, action: str) -> str | None:
        """Why "retry", "skip", "resolve" or "undo" does not fit, or None if it does."""
        history, status = self._replayed[0], self.status
        if action == "resolve":
            if self.closable or self.doubts:
                return None
            return f"it is {status}, and no step is in doubt"
        if self.held:
            return "it is held. Check it, and release it first"
        if self.damage:
            return "its record is damaged, so it can only be resolved"
        if action == "undo":
            if status not in (Status.COMPLETED, Status.PAUSED):
                return f"it is {status}, and only a completed or paused transaction can be undone"
            if history.past_pivot:
                return "it is past its pivot"
            return (
                "it has confirmed steps"
                if any(c.confirmed or c.attempts[CONFIRM] for c in history.calls)
                else None
            )
        if status not in FAILED:
            return f"it is {status}, not failed"
        if action == "retry" and history.stuck is None and not history.opening.get("run"):
            return (
                "its `with` block failed past the pivot, and a block cannot be run again. Finish the block's "
                "work by hand and skip, which runs any confirms, or resolve it"
            )
        if action == "skip" and history.stuck is None and history.opening.get("run"):
            return "no step has given up, so retry it"
        return None

    @property
    def actions(self) -> list[str]:
        return [action for action in ("retry", "skip", "resolve", "undo") if self.obstacle(action) is None]

    @property
    def failed_direction(self) -> Direction | None:
        stuck = self._replayed[0].stuck
        return stuck[1] if stuck else None
