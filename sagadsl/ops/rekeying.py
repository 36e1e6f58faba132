"""Bringing a whole store under the first key."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from sagadsl.core.concurrency import signals
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import UsageError
from sagadsl.ops.queries import open_store
from sagadsl.ops.scrubbing import scrub
from sagadsl.store.base import Store
from sagadsl.store.location import Location
from sagadsl.store.records import Query, Rekeyed, Writers
from sagadsl.telemetry import log
from sagadsl.values.encryption import VARIABLE, Keys

PAGE = 50  # transactions that are rewritten in one commit


@dataclass(frozen=True)
class RekeyReport:
    key_id: str
    rewritten: int  # how many transactions
    unreadable: dict[str, str]  # by id, why a transaction was left as it is
    writers: Writers  # the processes that write under another key, with its id, or under none

    @property
    def is_complete(self) -> bool:
        """Whether the store needs no other key any more."""
        return not (self.unreadable or self.writers)


def rekey(*, progress: Callable[[int], object] | None = None, store: Location | None = None) -> RekeyReport:
    """Encrypt all that is in clear or under another key with the first one. It is safe to interrupt."""
    refuse_in_flow("ops.rekey()")
    signals.refuse_handler_above_the_library("ops.rekey()")
    opened = open_store(store)
    if (keys := opened.keys) is None:
        raise UsageError(f"There is no key to encrypt with. Set {VARIABLE}, or call configure(keys=).")
    opened.prepare_to_seal()
    rewritten = 0
    unreadable: dict[str, str] = {}
    for _ in range(2):
        writers, _ = opened.other_writers(keys)
        if writers:  # They may lack this key, and could then open nothing that was rewritten.
            break
        count, unreadable = _go_through(opened, keys, progress)
        rewritten += count
        alive, ended = opened.other_writers(keys)
        # One that has ended meanwhile may have written behind this pass, and a second pass mends that.
        writers = alive or ended
        if alive or not writers:
            break
    report = RekeyReport(keys.id, rewritten, unreadable, writers)
    log(
        logging.INFO, "saga.operator.rekey", {"store": opened.name, "key_id": keys.id, "rewritten": rewritten}
    )
    scrub(opened, "The store is rewritten")
    return report


def _go_through(store: Store, keys: Keys, progress: Callable[[int], object] | None) -> Rekeyed:
    """Rekey every transaction, from the newest to the oldest, so that new ones cannot keep this going."""
    rewritten, before = 0, None
    unreadable: dict[str, str] = {}
    while page := store.patiently(store.find, Query(before=before, limit=PAGE), 0.0):
        done = store.patiently(store.rekey, keys, page)
        rewritten += done.rewritten
        unreadable |= done.unreadable
        before = page[-1].uid
        if progress is not None:
            progress(len(page))
    return Rekeyed(rewritten, unreadable)
