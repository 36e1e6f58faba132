"""Operator actions. `core.actions` decides what each does, and this file writes that to the store.

Each is one conditional write, so of two rivals exactly one takes effect.
"""

import getpass
import logging
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from sagadsl.core import actions, events, progress, signals
from sagadsl.core.actions import Action, Plan
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import Busy, NotReceiving, OwnershipLost, UsageError
from sagadsl.core.events import NO_FACTS, Event
from sagadsl.core.history import History
from sagadsl.core.options import label, require_bool
from sagadsl.core.runtime import drive
from sagadsl.core.standing import parse_outcome
from sagadsl.core.status import UNDECIDED, Status
from sagadsl.core.text import bounded, printable
from sagadsl.core.times import Duration, seconds
from sagadsl.engine import settings, submitting
from sagadsl.ops.queries import get, open_store
from sagadsl.ops.records import Record
from sagadsl.ops.scrubbing import scrub
from sagadsl.store.base import Store
from sagadsl.store.journal import Journal
from sagadsl.store.location import Location
from sagadsl.store.records import Header, StoredEvent
from sagadsl.system import unnamed_user
from sagadsl.telemetry import log
from sagadsl.values import codec
from sagadsl.values.refusals import Role

PRUNE_PAGE = 500
FEW_EVENTS = 20
UNDO_PATIENCE = 30.0  # seconds for which an undo contends with an owner for the next row of the log


def os_user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user, or a Windows service's, may have no name.
        return None


def signed(reason: str | None, actor: str | None) -> dict[str, Any]:
    """Who acts and why, as the audit trail keeps it. The actor defaults to the OS user."""
    if not isinstance(reason, str) or not reason.strip():
        raise UsageError("Give a reason: it goes into the audit trail.")
    if actor is None:
        actor = os_user() or unnamed_user()
    return {"actor": printable(label(actor, "actor")), "reason": bounded(reason.strip())}


def _log_fields(record: Record, signature: Mapping[str, Any]) -> dict[str, Any]:
    return {"saga.name": record.saga, "saga.id": record.id, "actor": signature["actor"]}


def refuse_here(action: Action) -> None:
    refuse_in_flow(f"ops.{action.verb}()")
    signals.refuse_handler_above_the_library(f"ops.{action.verb}()")


def act(action: Action, id: str, revision: str | None, location: Location | None) -> Record:
    refuse_here(action)
    store = open_store(location)
    record, deadline = get(id, store=store), time.monotonic() + UNDO_PATIENCE
    if revision is None and record.obstacle(action.verb) == actions.MID_ATTEMPT:
        store.release_orphans()  # If its owner has died, the attempt is no longer in progress.
        record = get(id, store=store)
    while not _try(store, record, action, revision, deadline):
        # An unfinished transaction changes with every step, and that does not change what its undo means.
        may_repeat = action.verb == actions.UNDO and record.status in UNDECIDED
        if not may_repeat or (revision is not None and not record._still_means(action.verb, revision)):
            raise record._situation.refusal(action.verb, actions.CHANGED)
        if time.monotonic() > deadline:
            why = "its owner takes steps too quickly for the request to get in between. Try again"
            raise record._situation.refusal(action.verb, why)
        record = get(id, store=store)
    if action.verb == actions.RELEASE:  # The note comes first, so that no hold is lifted without one.
        store.lift_hold(record.cursor)
    log(logging.INFO, f"saga.operator.{action.verb}", _log_fields(record, action.signature))
    return get(record.id, store=store)


def _try(store: Store, record: Record, action: Action, revision: str | None, deadline: float) -> bool:
    """Return False if the transaction has changed since the record, or the revision, was read."""
    if revision is not None:
        if record.obstacle(action.verb) is None and not record._still_means(action.verb, revision):
            return False
        action = replace(action, is_pinned=True)
    plan = actions.plan(action, record._situation)
    if plan.note is not None:
        return _add_note(store, record, plan.note, action.is_pinned)
    if action.verb == actions.UNDO and record.status is Status.RUNNING and record.owner:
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
        if header == refused:  # No row was in its way, so the transaction is gone.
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
    # The journal needs only the history's beginning, which names its keys.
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


def _add_note(store: Store, record: Record, note: Event, is_pinned: bool) -> bool:
    count, subject = len(record._stored.notes), (note[1], note[3].get("message"))
    while not store.note(record.cursor, count + 1, note):
        # A rival's note took that place. Go on only if it was about another step or message.
        news = _current_notes(store, record)[count:]
        if (
            is_pinned
            or not news
            or any((other.step, other.facts().get("message")) == subject for other in news)
        ):
            return False
        count += len(news)
    return True


def _close_late_outcomes(store: Store, record: Record, steps: Collection[int]) -> None:
    """Close those that the operator has seen. One that has landed since stays on the list."""
    seen = {note.step for note in record._stored.notes if note.kind == events.LATE_OUTCOME}
    for index in sorted(step for step in steps if step in seen):
        _add_note_at_end(store, record, (events.DOUBT_CLOSED, index, None, NO_FACTS, None))


def _add_note_at_end(store: Store, record: Record, note: Event) -> None:
    count = len(record._stored.notes)
    while not store.note(record.cursor, count + 1, note):
        if not (count := len(_current_notes(store, record))):  # The transaction is gone.
            return


def _current_notes(store: Store, record: Record) -> list[StoredEvent]:
    stored = store.load(record.id)
    return stored.notes if stored and stored.header.uid == record.cursor else []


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
    action = Action(actions.RETRY, signed(reason, actor), new_key=require_bool(new_key, "new_key"))
    return act(action, id, revision, store)


def skip(
    id: str,
    step: str | int | None = None,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Say that the step which failed, or keeps failing, was dealt with by hand. Recovery goes on past it."""
    return act(Action(actions.SKIP, signed(reason, actor), step), id, revision, store)


def resolve(
    id: str,
    step: str | int | None = None,
    force: bool = False,
    *,
    outcome: str | None = None,
    message: str | int | None = None,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Close a step's doubt or an unreceived message, or close a failed or failing transaction for good.

    `outcome` is what became of the step: "no_effect", "undone" (by hand; the default) or "stands". With
    `force` and no step it says the same of all that is left. `message` is a number, a name or a key.
    """
    require_bool(force, "force")
    if message is not None and (step is not None or force or outcome is not None):
        raise UsageError("A message is closed by itself, with no step, no outcome and no force.")
    signature, found = signed(reason, actor), parse_outcome(outcome)
    action = Action(actions.RESOLVE, signature, step, force=force, message=message, outcome=found)
    return act(action, id, revision, store)


def undo(
    id: str,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Have a transaction compensated: by its owner if it is running, and otherwise by the next recovery."""
    return act(Action(actions.UNDO, signed(reason, actor)), id, revision, store)


def send(
    id: str,
    name: str,
    value: Any = None,
    *,
    key: str | None = None,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> bool:
    """`saga.send`, with who sent it and why in the audit trail. Return False if `key` is a repeat."""
    refuse_in_flow("ops.send()")
    signals.refuse_handler_above_the_library("ops.send()")
    facts = signed(reason, actor) | {"name": label(name, "A message's name")}
    key = None if key is None else label(key, "A message's key")
    codec.encode(value, f"The message {name!r}", Role.ARGUMENT)  # A bad value must leave no note.
    opened = open_store(store)
    record = get(id, store=opened)
    if key is not None and any(message.key == key for message in record.messages):
        return False
    why = f"it is {record.status}, so it receives no more" if record.is_flow else "it is not a flow"
    if not record.can_receive:
        raise record._situation.refusal("send to", why)
    opened.look_for_encryption()
    if opened.lacks_key:
        raise opened.no_key("the message was not sent")
    # The note comes first, so that no operator's message is accepted without one.
    note: Event = events.SEND_REQUESTED, None, None, facts, None
    if revision is None:
        _add_note_at_end(opened, record, note)
    elif revision != record.revision or not _add_note(opened, record, note, is_pinned=True):
        raise record._situation.refusal("send to", actions.CHANGED)
    try:
        is_new = drive(submitting.send(settings.active().blocking, record.id, name, value, key, opened))
    except NotReceiving as late:
        _add_note_at_end(opened, record, (events.SEND_REQUESTED, None, None, facts | {"refused": True}, None))
        raise record._situation.refusal("send to", f"it is {late.status}, so it receives no more") from None
    log(logging.INFO, "saga.operator.send", _log_fields(record, facts))
    return is_new


def hold(*, reason: str, actor: str | None = None, store: Location | None = None) -> int:
    """Keep recovery from every unfinished transaction, as is needed after a snapshot was restored.

    Return how many were not held before. Transactions that begin afterwards are not held.
    """
    signature = signed(reason, actor)
    signals.refuse_handler_above_the_library("ops.hold()")
    opened = open_store(store)
    total = opened.hold(f"Held by {signature['actor']}: {signature['reason']}")
    log(logging.INFO, "saga.operator.hold", {"store": opened.name, "held": total} | signature)
    return total


def release(
    id: str,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Lift the hold on a transaction, so that the next recovery treats it like any other."""
    return act(Action(actions.RELEASE, signed(reason, actor)), id, revision, store)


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
    signals.refuse_handler_above_the_library("ops.prune()")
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
    scrub(opened, "The store is pruned")
    return total
