"""The actions that an operator can take. `acting` writes them to the store."""

import getpass
import logging
from collections.abc import Callable
from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency import signals
from sagadsl.core.concurrency.runtime import drive
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import NotReceiving, UsageError
from sagadsl.core.events import Event
from sagadsl.core.operators import verbs
from sagadsl.core.operators.actions import Action
from sagadsl.core.options import checked_name, require_bool
from sagadsl.core.standing import parse_outcome
from sagadsl.core.text import bounded, printable
from sagadsl.core.times import Duration, seconds
from sagadsl.engine.configuration import settings
from sagadsl.engine.requests import sending
from sagadsl.ops.acting import act, add_note, add_note_at_end, log_action
from sagadsl.ops.queries import get, open_store
from sagadsl.ops.records import Record
from sagadsl.ops.scrubbing import scrub
from sagadsl.store.location import Location
from sagadsl.system import unnamed_user
from sagadsl.telemetry import log
from sagadsl.values import codec
from sagadsl.values.refusals import Role

PRUNE_PAGE = 500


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
    return {"actor": printable(checked_name(actor, "actor")), "reason": bounded(reason.strip())}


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
    action = Action(verbs.RETRY, signed(reason, actor), new_key=require_bool(new_key, "new_key"))
    return act(action, id, revision, store)


def retry_among_many(
    id: str,
    new_key: bool,
    *,
    reason: str,
    actor: str | None = None,
    revision: str,
    store: Location | None = None,
) -> Record:
    """`retry`, for one of a whole list. It is refused if the right key depends on a look-up."""
    action = Action(verbs.RETRY, signed(reason, actor), new_key=new_key, is_one_of_many=True)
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
    return act(Action(verbs.SKIP, signed(reason, actor), step), id, revision, store)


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
    action = Action(verbs.RESOLVE, signature, step, force=force, message=message, outcome=found)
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
    return act(Action(verbs.UNDO, signed(reason, actor)), id, revision, store)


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
    facts = signed(reason, actor) | {"name": checked_name(name, "A message's name")}
    key = None if key is None else checked_name(key, "A message's key")
    codec.encode(value, f"The message {name!r}", Role.ANSWER)  # A bad value must leave no note.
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
    if record.unopened:  # The flow's workers could not read a message under this process's key either.
        raise record._situation.refusal("send to", record.unopened.rstrip("."))
    # The note comes first, so that no operator's message is accepted without one.
    note: Event = events.SEND_REQUESTED, None, None, facts, None
    if revision is None:
        add_note_at_end(opened, record, note)
    elif revision != record.revision or not add_note(opened, record, note, is_pinned=True):
        raise record._situation.refusal("send to", verbs.CHANGED)
    try:
        is_new = drive(sending.send(settings.active().blocking, record.id, name, value, key, opened))
    except NotReceiving as late:
        add_note_at_end(opened, record, (events.SEND_REQUESTED, None, None, facts | {"refused": True}, None))
        raise record._situation.refusal("send to", f"it is {late.status}, so it receives no more") from None
    log_action("send", record.saga, record.id, facts)
    return is_new


def hold(*, reason: str, actor: str | None = None, store: Location | None = None) -> int:
    """Keep recovery from every unfinished transaction, as is needed after a snapshot was restored.

    Return how many were not held before. Transactions that begin afterwards are not held.
    """
    signature = signed(reason, actor)
    refuse_in_flow("ops.hold()")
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
    return act(Action(verbs.RELEASE, signed(reason, actor)), id, revision, store)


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
    refuse_in_flow("ops.prune()")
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
