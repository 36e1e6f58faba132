"""Erasing what a finished transaction knows about people, and keeping the record of what it did."""

from sagadsl.core.operators import verbs
from sagadsl.core.operators.actions import Action
from sagadsl.ops.acting import act, refuse_here
from sagadsl.ops.actions import signed
from sagadsl.ops.queries import get, open_store
from sagadsl.ops.records import Record
from sagadsl.ops.scrubbing import scrub
from sagadsl.store.location import Location


def forget(
    id: str,
    *,
    reason: str,
    actor: str | None = None,
    revision: str | None = None,
    store: Location | None = None,
) -> Record:
    """Erase a finished transaction's values, messages, error text, labels and locks, for good.

    It can then no longer be undone. If this is interrupted, call it again.
    """
    record = forget_without_scrubbing(id, reason=reason, actor=actor, revision=revision, store=store)
    scrub(open_store(store), f"Transaction {record.id!r} is forgotten")
    return record


def forget_without_scrubbing(
    id: str, *, reason: str, actor: str | None = None, revision: str | None, store: Location | None
) -> Record:
    """For a caller that forgets many, and scrubs the store once."""
    action = Action(verbs.FORGET, signed(reason, actor))
    refuse_here(action)
    opened = open_store(store)
    record = get(id, store=opened)
    if not record.forgotten:
        # The event takes the next place in the log first, so that no undo can begin and lose its values.
        record = act(action, id, revision, opened)
    opened.patiently(opened.erase, record._header)
    return get(record.id, store=opened)
