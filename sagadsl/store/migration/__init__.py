"""Turning a store of format 1, which release 0.1.0 wrote, into format 2. No other package reads format 1.

A migration is one database transaction, so it happens entirely or not at all, and its rivals wait for it. It
renames the old tables, creates the new ones exactly as for a new store, runs `copy.sql`, and drops the old
ones. The rows never pass through Python. A 0.1.0 process that is still connected afterwards cannot record an
intent, because `saga_events` is gone, and so it runs no step.
"""

import os

from sagadsl.store.address import parse


def migrate(location: str | os.PathLike[str]) -> int | None:
    """Return how many transactions were converted, or None if the store has the present format already."""
    place = parse(location)
    # Each of these imports what only its own database needs.
    if isinstance(place, dict):
        from sagadsl.store.migration import postgres

        return postgres.migrate(place)
    from sagadsl.store.migration import sqlite

    return sqlite.migrate(place)
