"""Filling a store with transactions, far faster than running them."""

import sqlite3
from contextlib import closing

from tests.engine.workers.shop import Order

_COPIES = [
    """INSERT INTO saga_transactions
       SELECT {uid}, {random}, saga, status, owner, due, held, created, updated, since, messages
       FROM n CROSS JOIN saga_transactions WHERE uid = '{model}'""",
    """INSERT INTO saga_log SELECT {uid}, seq, writer, at, events
       FROM n CROSS JOIN saga_log WHERE uid = '{model}' ORDER BY i, seq""",
    """INSERT INTO saga_keys SELECT {uid}, key, due, expires
       FROM n CROSS JOIN saga_keys WHERE uid = '{model}' AND due IS NOT NULL""",
]


def connection(location):
    """A connection of the test's own, on which the store's tables need no schema name."""
    if "://" not in location:
        return closing(sqlite3.connect(location, isolation_level=None))
    import psycopg

    return psycopg.connect(location, autocommit=True, options="-c search_path=sagadsl")


def fill(location, count):
    """Add `count` copies of a completed transaction, with all its events and under random ids."""
    copy(location, Order().run(store=location).id, count)


def copy(location, model, count):
    """Add `count` copies of the transaction whose uid is `model`."""
    if "://" in location:
        words = {"uid": "lpad(i::text, 32, '0')", "random": "md5(i::text)"}
    else:
        words = {"uid": "printf('%032d', i)", "random": "hex(randomblob(16))"}
    with connection(location) as database:
        for first in range(0, count, 50_000):
            last = min(first + 50_000, count) - 1
            numbers = (
                f"WITH RECURSIVE n(i) AS (SELECT {first} UNION ALL SELECT i + 1 FROM n WHERE i < {last})"
            )
            for statement in _COPIES:
                database.execute(f"{numbers} {statement.format(model=model, **words)}")
