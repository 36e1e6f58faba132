"""A stored transaction as an operator sees it."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from sagadsl.core import events
from sagadsl.core.attention import DOUBTS, OVERDUE, UNLOADABLE, UNRECEIVED
from sagadsl.core.errors import Unloadable
from sagadsl.core.events import Direction, Event
from sagadsl.core.history import History
from sagadsl.core.locks import LockState, lock_state
from sagadsl.core.operators import progress, spelling, verbs
from sagadsl.core.operators.situation import Situation
from sagadsl.core.standing import count_decisive, to_compensate
from sagadsl.core.status import ACTIVE, UNDECIDED, Status
from sagadsl.ops.audit import Entry, as_datetime, details_of, entries
from sagadsl.ops.flows import MessageRecord, MessageState, Wait, message_records
from sagadsl.ops.locks import Blocker
from sagadsl.ops.steps import StepRecord, step_records
from sagadsl.store.base import Store
from sagadsl.store.records import Cause, Header, Stored
from sagadsl.values.plain import attributes, plain

MOST_WAITERS = 20


class Record:
    """The header is at hand. Steps and history are read from the store when they are first used."""

    def __init__(
        self, store: Store, header: Header, causes: list[Cause], load: Callable[[], Stored], cursor: str
    ) -> None:
        self.id = header.id
        self.saga = header.saga
        self.status = header.status
        self.owner = header.owner
        self.created_at = as_datetime(header.created)
        self.updated_at = as_datetime(header.updated)
        self.due_at = None if header.due is None else as_datetime(header.due)
        self.held = header.held  # why recovery leaves it alone, until it is released
        self.cursor = cursor  # for find(before=)
        self.doubts = {cause.step: cause.detail for cause in causes if cause.cause in DOUBTS}  # by step index
        self.in_doubt = list(self.doubts.values())
        self.attention = sorted({cause.cause for cause in causes})  # why a person is needed
        self.unloadable = next((cause.detail for cause in causes if cause.cause == UNLOADABLE), None)
        # The name of each message that its flow has ended without, by number.
        self.unreceived = {cause.step: cause.detail for cause in causes if cause.cause == UNRECEIVED}
        self.is_flow = header.has_flow
        self._store = store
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
            return self._stored.outline(), None
        except Unloadable as error:
            return History(), str(error)

    @property
    def _history(self) -> History:
        """What its events add up to. The public `history` is the audit trail."""
        return self._replayed[0]

    @property
    def damage(self) -> str | None:
        """Why the history cannot be read, if it cannot. `steps` is then empty."""
        return self._replayed[1]

    @property
    def unopened(self) -> str | None:
        """Why its encrypted values cannot be read or trusted, if so. Those read as "<encrypted>"."""
        return None if self.forgotten else self._stored.unopened

    @property
    def forgotten(self) -> bool:
        """Whether an operator has had its values erased."""
        return self._stored.is_forgotten

    @property
    def revision(self) -> str:
        """Changes with every event and message. An action that is given it applies only to that state."""
        return f"{self._header.uid}.{self._header.version}.{len(self._stored.notes)}.{len(self.messages)}"

    def _still_means(self, verb: str, revision: str) -> bool:
        """Whether the action means what it did at that revision, though its owner may have worked on."""
        uid, notes = self._header.uid, len(self._stored.notes)
        earlier = re.fullmatch(rf"{uid}\.([0-9]{{1,18}})\.{notes}\.[0-9]+", revision)
        if earlier is None:
            return False
        version = int(earlier[1])
        if version == self._header.version:
            return True  # At most a message has come, which matters only to `send`.
        if version > self._header.version or self.damage:
            return False
        past, struggle = self._history.events, self._situation.struggle
        seen = sum(event.seq <= version for event in self._stored.events)
        if verb == verbs.UNDO:
            is_undecided = progress.stayed_undecided(past, seen)
            return is_undecided and not progress.has_woken_to_news(self._history, seen)
        return struggle is not None and progress.only_struggled(struggle, past[seen:])

    @property
    def labels(self) -> dict[str, str]:
        return dict(self._history.opening.get("labels", {}))

    @property
    def lock(self) -> list[str]:
        """The keys of its `lock=`."""
        return list(self._history.opening.get("lock", ()))

    @property
    def lock_state(self) -> LockState | None:
        return lock_state(self._history, has_doubts=bool(self.doubts))

    @cached_property
    def blocked_by(self) -> Blocker | None:
        """A key that keeps it in the queue, and the transaction that is in the way."""
        is_waiting = self.status is Status.QUEUED and self.lock
        found = self._store.obstacle(self._header.uid, self.lock) if is_waiting else None
        return Blocker(*found) if found else None

    @cached_property
    def blocking(self) -> list[Blocker]:
        """The first few of the queued transactions that are in line for the keys that it holds."""
        keys = self.lock if self.lock_state is LockState.HOLDING else []
        return [Blocker(*found) for found in self._store.in_line(keys, MOST_WAITERS)] if keys else []

    @cached_property
    def is_abandoned(self) -> bool:
        """Whether it has work to do and no live process to do it, so that it waits for recovery."""
        if self.status not in ACTIVE:
            return False
        # One that is running is overdue only if its owner has shown no sign of life.
        is_silent = self.status is Status.RUNNING and OVERDUE in self.attention
        return self.owner is None or is_silent or self._store.is_dead(self.owner)

    @property
    def pause(self) -> str | None:
        """The name of the pause that it waits at, until `due_at`."""
        return self._history.pause

    @property
    def can_receive(self) -> bool:
        """Whether `send` would accept a message."""
        return self.is_flow and self.status in UNDECIDED

    @property
    def undo_pending(self) -> bool:
        """Whether an operator has asked for its undo, and its owner has yet to stop."""
        return self.status is Status.RUNNING and self._history.undo_request is not None

    @property
    def trigger(self) -> str | None:
        """Why it stopped going forward."""
        return self._history.trigger

    @property
    def actor(self) -> str | None:
        return self._history.opening.get("actor")

    @property
    def trace_id(self) -> str | None:
        return str(self._history.opening.get("trace", ""))[3:35] or None

    @property
    def failed_step(self) -> StepRecord | None:
        stuck = self._history.stuck
        return self.steps[stuck[0].index] if stuck else None

    @property
    def failed_direction(self) -> Direction | None:
        stuck = self._history.stuck
        return stuck[1] if stuck else None

    @property
    def retried_step(self) -> StepRecord | None:
        """The step that is being attempted on the way to its end, and has not yet succeeded or given up."""
        struggle = self._situation.struggle if self.status in ACTIVE else None
        return self.steps[struggle.call.index] if struggle else None

    @property
    def retried_direction(self) -> Direction | None:
        return struggle.direction if (struggle := self._situation.struggle) else None

    @property
    def not_undone(self) -> list[str]:
        return self._history.names(events.NOT_UNDONE)

    @property
    def to_compensate(self) -> list[StepRecord]:
        """The steps that a rollback would compensate, in that order."""
        return [self.steps[call.index] for call in to_compensate(self._history)]

    @property
    def state(self) -> list[tuple[str, str]]:
        """For each instance that took part, its saga and its latest attributes as tagged JSON."""
        try:
            return [(state.saga[0], state.text) for _, state in sorted(self._stored.states.items())]
        except Unloadable:
            return []

    @property
    def wait(self) -> Wait | None:
        """What its flow is waiting for."""
        facts = self._history.wait if self.is_flow and self.status in UNDECIDED else None
        return None if facts is None else Wait.of(facts)

    @cached_property
    def messages(self) -> list[MessageRecord]:
        messages = self._store.messages(self._header.uid) if self.is_flow else []
        return message_records(messages, self.history, self.unreceived) if messages else []

    @property
    def awaited_message(self) -> MessageRecord | None:
        """One that its flow waits for, and that has come but has yet to be received."""
        names = self.wait.names if self.wait else []
        waited_for = (message for message in (self.messages if names else []) if message.name in names)
        return next((message for message in waited_for if message.state is MessageState.PENDING), None)

    @property
    def patches(self) -> list[str]:
        """The names for which `flow.patched` has been true."""
        names = (str(entry.details.get("name")) for entry in self.history if entry.kind == events.PATCHED)
        return list(dict.fromkeys(names))

    @property
    def result(self) -> str | None:
        """What its flow returned, as tagged JSON."""
        history = self._history
        return None if history.has_failed else history.outcome

    @property
    def values(self) -> dict[str, Any]:
        """What is stored beside its steps' values, as plain JSON types.

        `attributes` are those of the saga that began it, and `others` has any further instances'.
        """
        instances = [{"saga": saga, "attributes": attributes(plain(text))} for saga, text in self.state]
        return {
            "attributes": instances[0]["attributes"] if instances else {},
            "others": instances[1:],
            "result": plain(self.result),
            "messages": [{"number": m.number, "name": m.name, "value": m.data} for m in self.messages],
        }

    @property
    def closable_messages(self) -> list[MessageRecord]:
        """Those that `resolve(message=)` takes."""
        numbers = self._situation.closable_messages
        return [message for message in self.messages if message.number in numbers] if numbers else []

    @property
    def closable(self) -> bool:
        """Whether `resolve` with no step closes the whole transaction, rather than a doubt."""
        return self._situation.is_closable

    @property
    def needs_force(self) -> bool:
        """Whether closing it takes `force=True`."""
        return self._situation.needs_force

    @property
    def needs_new_key(self) -> bool:
        """Whether a retry takes `new_key=True`."""
        return self._situation.needs_new_key

    def _notes(self) -> list[Event]:
        found: list[Event] = []
        for note in self._stored.notes:
            facts = details_of(note)
            if note.kind == events.DOUBT_CLOSED and not isinstance(facts.get("seen"), int):
                facts["seen"] = count_decisive(
                    event.kind for event in self._stored.events if event.at <= note.at
                )
            found.append((note.kind, note.step, None, facts, None))
        return found

    @cached_property
    def _situation(self) -> Situation:
        closings = [entry for entry in self.history if entry.kind == events.DOUBT_CLOSED and entry.actor]
        return Situation(
            self.id,
            self.status,
            self._history,
            self.doubts,
            closed_doubts=[entry.step_index for entry in closings if entry.step_index is not None],
            is_damaged=self.damage is not None,
            is_forgotten=self.forgotten,
            has_owner=self.owner is not None,
            can_fence=True,
            is_held=self.held is not None,
            is_stranded=self.unloadable is not None and not self.owner,
            unreceived=self.unreceived,
            message_keys={m.number: m.key for m in self.messages} if self.unreceived else {},
            notes=self._notes(),
            why_held=self.held or "",
        )

    @cached_property
    def steps(self) -> list[StepRecord]:
        has_owner = self.owner is not None
        return step_records(self._stored, self._history, self._situation.account, has_owner=has_owner)

    @cached_property
    def history(self) -> list[Entry]:
        return entries(self._stored)

    def obstacle(self, action: str) -> str | None:
        """Why "retry", "skip", "resolve", "undo", "release" or "forget" does not fit, or None."""
        return verbs.obstacle(action, self._situation)

    @property
    def actions(self) -> list[str]:
        return [verb for verb in verbs.VERBS if self.obstacle(verb) is None]

    def name_for(self, index: int, name: str) -> str:
        """How to name a call in an action."""
        return spelling.name_for(index, name, self._history)
