"""Operator actions. Each is one conditional write, so of two rivals exactly one takes effect."""

import getpass
import logging
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from sagadsl.core import events
from sagadsl.core.errors import ActionRefused, OwnershipLost, UsageError
from sagadsl.core.events import FORWARD
from sagadsl.core.options import label, require_bool
from sagadsl.core.status import FAILED, Status
from sagadsl.core.text import bounded
from sagadsl.core.times import Duration, seconds
from sagadsl.ops.queries import get, open_store
from sagadsl.ops.records import Record, StepRecord
from sagadsl.store.journal import Journal
from sagadsl.store.location import Location
from sagadsl.store.records import StoredEvent
from sagadsl.telemetry import log

PRUNE_PAGE = 500
_CHANGED = "it has changed since it was read. Look at it again"


def os_user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return None


def signed(reason: str | None, actor: str | None) -> dict[str, Any]:
    """Who acts and why, as the audit trail keeps it. The actor defaults to the OS user."""
    if not isinstance(reason, str) or not reason.strip():
        raise UsageError("Give a reason: it goes into the audit trail.")
    if actor is None:
        actor = os_user() or f"uid {os.getuid()}"
    return {"actor": bounded(label(actor, "actor")), "reason": bounded(reason.strip())}


class _Action:
    def __init__(
        self, verb: str, id: str, reason: str, actor: str | None, revision: str | None, store: Location | None
    ) -> None:
        self.verb = verb
        self.pinned = revision is not None
        self.signature = signed(reason, actor)
        self.store = open_store(store)
        self.record = record = get(id, store=self.store)
        if obstacle := record.obstacle(verb):
            raise self.refusal(obstacle)
        if revision is not None and revision != record.revision:
            raise self.refusal(_CHANGED)
        self.journal = Journal.taking(self.store, record._header)
        self.settles: set[int] = set()  # the steps whose doubts end with this action

    def refusal(self, why: str) -> ActionRefused:
        return ActionRefused(f"Cannot {self.verb} {self.record.id!r}: {why}.")

    def choose(self, step: str | int, candidates: dict[int, str], what: str) -> int:
        """Find a step given as an index, as "name#index", or by its own name or a handler's."""
        text = str(step).strip()
        found = [i for i, name in candidates.items() if text in (name, f"{name}#{i}", f"#{i}")]
        found = found or [i for i in candidates if text.lower() in self._spellings(i, candidates[i])]
        if len(found) == 1:
            return found[0]
        listed = ", ".join(f"{name}#{index}" for index, name in list(candidates.items())[:20]) or "none"
        problem = f"more than one call of {step!r} is" if found else f"{step!r} is not"
        raise self.refusal(f"{problem} {what} (that is: {listed})")

    def _spellings(self, index: int, name: str) -> set[str]:
        handlers = [h for s in self.record.steps[index : index + 1] for h in (s.compensation, s.confirm) if h]
        # A name that is also a step's means that step.
        taken = {s.name.lower() for s in self.record.steps if s.name != name}
        return {str(index), *(word.lower() for word in (name, *handlers))} - taken

    def refuse_repeat(self, step: str | int | None, index: int, name: str, before: str) -> None:
        """A command that is run twice must not land on another call, so that takes the call's index."""
        if not (self.pinned or re.fullmatch(rf"(.*#)?{index}", str(step).strip())):
            raise self.refusal(f"{before} before, so name this one as {name}#{index}")

    def move(self, *statuses: Status, trigger: str | None = None) -> Record:
        for status in statuses:
            self.journal.add(events.STATUS, facts={"to": status} | ({"trigger": trigger} if trigger else {}))
        try:
            self.journal.commit()
        except OwnershipLost:
            raise self.refusal(_CHANGED) from None
        self._close_late_outcomes()
        return self.done()

    def note(self, index: int, facts: Mapping[str, Any], position: int) -> bool:
        """Close a doubt without the fence, unless `position` notes are no longer all there are."""
        return self.store.note(
            self.record.cursor, position + 1, (events.DOUBT_CLOSED, index, None, facts, None)
        )

    def _close_late_outcomes(self) -> None:
        """Those that the operator has seen. One that has landed since stays on the list."""
        notes = self.record._stored.notes
        seen = {note.step for note in notes if note.kind == events.LATE_OUTCOME}
        position = len(notes)
        for index in sorted(self.settles & seen):
            while not self.note(index, {}, position):
                if not (notes := self.current_notes()):
                    return
                position = len(notes)
            position += 1

    def current_notes(self) -> list[StoredEvent]:
        stored = self.store.load(self.record.id)
        return stored.notes if stored and stored.header.uid == self.record.cursor else []

    def carry_on(self) -> Record:
        undoing = self.record.status is Status.COMPENSATION_FAILED
        return self.move(Status.COMPENSATING if undoing else Status.COMPLETING)

    def done(self) -> Record:
        fields = {"saga.name": self.record.saga, "saga.id": self.record.id, "actor": self.signature["actor"]}
        log(logging.INFO, f"saga.operator.{self.verb}", fields)
        return get(self.record.id, store=self.store)


def retry(
    id: str,
    new_key: bool = False,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Give what gave up a fresh budget. A new key gets past a provider that replays its error."""
    require_bool(new_key, "new_key")
    action = _Action("retry", id, reason, actor, revision, store)
    failed = action.record.failed_step
    data = action.signature | ({"new_key": True} if new_key else {})
    action.journal.add(events.RETRIED, failed.index if failed else None, action.record.failed_direction, data)
    return action.carry_on()


def skip(
    id: str,
    step: str | int | None = None,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Say that the failed step was dealt with by hand, so that the next recovery goes on past it."""
    action = _Action("skip", id, reason, actor, revision, store)
    record, journal = action.record, action.journal
    failed: StepRecord | None = record.failed_step
    if failed is None:  # a block that failed past its pivot: what is skipped is the rest of the block
        last = {
            s.index: s.name
            for s in record.steps
            if s.pivot or s.index in record.doubts or s is record.steps[-1]
        }
        index = None if step is None else action.choose(step, last, "where it stopped")
    else:
        if step is None:
            raise action.refusal(f"name the step that was dealt with (the failed step is {failed.name})")
        index = action.choose(step, {failed.index: failed.name}, "the failed step")
        if any(entry.kind == events.SKIPPED and entry.step == failed.name for entry in record.history):
            action.refuse_repeat(step, index, failed.name, f"a call of {failed.name} was skipped")
    direction = None if index is None else record.failed_direction or FORWARD
    journal.add(events.SKIPPED, index, direction, action.signature)
    if index in record.doubts and direction is FORWARD:
        journal.add(events.DOUBT_CLOSED, index)
        action.settles.add(index)
    return action.carry_on()


def resolve(
    id: str,
    step: str | int | None = None,
    force: bool = False,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Close a step's doubt, or close a failed transaction for good."""
    require_bool(force, "force")
    action = _Action("resolve", id, reason, actor, revision, store)
    record = action.record
    if step is None and record.closable:
        return _close_transaction(action, force)
    if step is None and len(record.doubts) > 1:
        raise action.refusal(f"name one of the steps in doubt ({', '.join(record.in_doubt[:20])})")
    index = next(iter(record.doubts)) if step is None else action.choose(step, record.doubts, "in doubt")
    name = record.doubts[index]
    others = [e for e in record.history if e.kind == events.DOUBT_CLOSED and e.step_index != index]
    if any(entry.actor and (step is None or entry.step == name) for entry in others):
        action.refuse_repeat(step, index, name, "another doubt was closed")
    if step is None and record.status is Status.RESOLVED:
        action.refuse_repeat(step, index, name, "it has a new doubt and was resolved")
    return _close_doubt(action, index)


def _close_doubt(action: _Action, index: int) -> Record:
    """This is a note, since the transaction may have an owner who is still writing."""
    notes = action.record._stored.notes
    while not action.note(index, action.signature, len(notes)):
        # A rival's note took that place. Go on only if it was about another step.
        news = action.current_notes()[len(notes) :]
        if action.pinned or not news or any(note.step == index for note in news):
            raise action.refusal(_CHANGED)
        notes = notes + news
    return action.done()


def _close_transaction(action: _Action, force: bool) -> Record:
    record = action.record
    standing = [step.name for step in record.steps if step.stands]
    if not force and (standing or record.damage or record.status not in FAILED):
        what = (
            f"these steps still stand: {', '.join(standing[:20])}"
            if standing
            else "its steps cannot be checked"
        )
        raise action.refusal(f"{what}. Deal with them by hand, then resolve it with force")
    action.journal.add(events.RESOLVED, facts=action.signature | {"standing": standing[:1000]})
    action.settles.update(record.doubts)
    # One that no process can load any more goes by way of its failed status, and is never called compensated.
    path = {
        Status.RUNNING: [Status.COMPENSATING, Status.COMPENSATION_FAILED],
        Status.PAUSED: [Status.COMPENSATING, Status.COMPENSATION_FAILED],
        Status.COMPENSATING: [Status.COMPENSATION_FAILED],
        Status.COMPLETING: [Status.COMPLETION_FAILED],
    }.get(record.status, [])
    return action.move(*path, Status.RESOLVED)


def undo(
    id: str,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Have the next recovery compensate a completed or paused transaction."""
    action = _Action("undo", id, reason, actor, revision, store)
    action.journal.add(events.UNDO_REQUESTED, facts=action.signature)
    return action.move(Status.COMPENSATING, trigger=action.signature["reason"])


def prune(
    older_than: Duration,
    *,
    reason: str = "retention",
    actor: str | None = None,
    progress: Callable[[int], object] | None = None,
    store: Location | None = None,
) -> int:
    """Delete the finished transactions that need no attention and last changed that long ago.

    Return how many. Their audit trail goes with them, so who pruned and why is logged instead.
    """
    age, signature = seconds(older_than, "older_than", zero=True), signed(reason, actor)
    opened = open_store(store)
    before, total = opened.now() - age, 0
    after: str | None = ""
    while after is not None:
        deleted, after = opened.prune(before, after, PRUNE_PAGE)
        total += deleted
        if progress is not None:
            progress(deleted)
    log(
        logging.INFO,
        "saga.operator.prune",
        {"store": opened.name, "deleted": total, "older_than": age} | signature,
    )
    return total
