"""Writing an operator's action to the store. `core.operators.actions` decides what each one does.

Each is one conditional write, so of two rivals exactly one takes effect.
"""

import logging
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency import signals
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import Busy, OwnershipLost
from sagadsl.core.events import NO_FACTS, Event
from sagadsl.core.history import History
from sagadsl.core.operators import actions, progress, verbs
from sagadsl.core.operators.actions import Action, Plan
from sagadsl.core.status import UNDECIDED, Status
from sagadsl.ops.queries import get, open_store
from sagadsl.ops.records import Record
from sagadsl.store.base import Store
from sagadsl.store.journal import Journal
from sagadsl.store.location import Location
from sagadsl.store.records import Header, StoredEvent
from sagadsl.telemetry import log

FEW_EVENTS = 20
UNDO_PATIENCE = 30.0  # seconds for which an undo contends with an owner for the next row of the log


def log_action(verb: str, saga: str, id: str, signature: Mapping[str, Any]) -> None:
    fields = {"saga.name": saga, "saga.id": id, "actor": signature["actor"]}
    log(logging.INFO, f"saga.operator.{verb}", fields)


def refuse_here(action: Action) -> None:
    refuse_in_flow(f"ops.{action.verb}()")
    signals.refuse_handler_above_the_library(f"ops.{action.verb}()")


def act(action: Action, id: str, revision: str | None, location: Location | None) -> Record:
    """Take an action on a transaction, or raise ActionRefused. Return its record as it is afterwards."""
    refuse_here(action)
    store = open_store(location)
    record, deadline = get(id, store=store), time.monotonic() + UNDO_PATIENCE
    if revision is None and record.obstacle(action.verb) == verbs.MID_ATTEMPT:
        store.release_orphans()  # If its owner has died, the attempt is no longer in progress.
        record = get(id, store=store)
    while not _try(store, record, action, revision, deadline):
        # An unfinished transaction changes with every step, and that does not change what its undo means.
        may_repeat = action.verb == verbs.UNDO and record.status in UNDECIDED
        if not may_repeat or (revision is not None and not record._still_means(action.verb, revision)):
            raise record._situation.refusal(action.verb, verbs.CHANGED)
        if time.monotonic() > deadline:
            why = "its owner takes steps too quickly for the request to get in between. Try again"
            raise record._situation.refusal(action.verb, why)
        record = get(id, store=store)
    if action.verb == verbs.RELEASE:  # The note comes first, so that no hold is lifted without one.
        store.lift_hold(record._header.uid)
    log_action(action.verb, record.saga, record.id, action.signature)
    return get(record.id, store=store)


def _try(store: Store, record: Record, action: Action, revision: str | None, deadline: float) -> bool:
    """Return False if the transaction has changed since the record, or the revision, was read."""
    if revision is not None:
        if record.obstacle(action.verb) is None and not record._still_means(action.verb, revision):
            return False
        action = replace(action, is_pinned=True)
    plan = actions.plan(action, record._situation)
    if plan.note is not None:
        return add_note(store, record, plan.note, action.is_pinned)
    if action.verb == verbs.UNDO and record.status is Status.RUNNING and record.owner:
        return _append_between_steps(store, record, plan, deadline)
    try:
        return _append(store, record, plan, record._header)
    except Busy as busy:
        why = (
            f"that needs its lock {busy.key!r}, which {busy.holder!r} has or is in line for. Try again later"
        )
        raise record._situation.refusal(action.verb, why) from None


def _append_between_steps(store: Store, record: Record, plan: Plan, deadline: float) -> bool:
    """An owner may take steps faster than its whole record can be read, so only its new rows are."""
    header, history, refused = record._header, record._situation.history, None
    while time.monotonic() < deadline:
        header, news = store.rows_after(header)
        if header == refused:  # It was refused although no row has come since, so it was deleted.
            return False
        if not all(progress.is_ordinary_work(history, new.kind, new.step, new.facts()) for new in news):
            return False
        if len(news) > FEW_EVENTS:  # Reading them took long enough for the owner to have written again.
            continue
        if _append(store, record, plan, header):
            return True
        refused = header
    return False


def _append(store: Store, record: Record, plan: Plan, header: Header) -> bool:
    """Write the next row of the log, unless somebody has since the header was read."""
    # The journal needs only the event `began`, which lists the keys of `lock=`.
    beginning: Event = events.BEGAN, None, None, record._situation.history.opening, None
    journal = Journal.taking(store, header, History.of([beginning]))
    for event in plan.events:
        journal.add(*event)
    try:
        journal.commit()
    except OwnershipLost:
        return False
    finally:
        store.remove_user(journal)
    _close_late_outcomes(store, record, plan.closes)
    return True


def add_note(store: Store, record: Record, note: Event, is_pinned: bool) -> bool:
    """Return False if a rival's note about the same step or message came first, or if pinned, any note."""
    count, subject = len(record._stored.notes), (note[1], note[3].get("message"))
    while not store.note(record._header.uid, count + 1, note):
        # A rival's note took that place. Go on only if it was about another step or message.
        news = _current_notes(store, record)[count:]
        subjects = ((other.step, other.facts().get("message")) for other in news)
        if is_pinned or not news or subject in subjects:
            return False
        count += len(news)
    return True


def _close_late_outcomes(store: Store, record: Record, steps: Collection[int]) -> None:
    """Close the late outcomes that the operator has seen. One that has landed since stays on the list."""
    seen = {note.step for note in record._stored.notes if note.kind == events.LATE_OUTCOME}
    for index in sorted(step for step in steps if step in seen):
        add_note_at_end(store, record, (events.DOUBT_CLOSED, index, None, NO_FACTS, None))


def add_note_at_end(store: Store, record: Record, note: Event) -> None:
    count = len(record._stored.notes)
    while not store.note(record._header.uid, count + 1, note):
        if not (count := len(_current_notes(store, record))):  # The transaction is gone.
            return


def _current_notes(store: Store, record: Record) -> list[StoredEvent]:
    stored = store.load(record.id)
    return stored.notes if stored and stored.header.uid == record._header.uid else []
