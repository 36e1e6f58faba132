"""Times the reading commands on a large store: `python -m benchmarks.million STORE [TRANSACTIONS]`.

STORE must be new or have been filled by this program. Four real transactions are copied over 30 days: 1 in 20
was rolled back, 1 in 5,000 has failed, 1 in 20,000 is in doubt, and the oldest three are of a rare saga.
Each has a label, and one id in ten is in Cyrillic.
"""

import logging
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

import psycopg

from sagadsl import configure, ops
from sagadsl.store.location import close_stores
from tests.ops import shop

COMMANDS = """
list
list --status completed
list --status failed
list --attention
list --saga Order
list --since 2h
list --saga Rare
list --since 0s
list --status completed --saga Rare
list --search 10452
list --search ORDER
list --search заказ-7770
list --search 5f3a-nowhere
list --search customer=c-4711
list --search c-
list --saga Rare --json
list --json
list --attention --json
stats
"""
MONTH = 30 * 86400
COPY = """
CREATE TEMP TABLE models AS SELECT * FROM saga_transactions;
CREATE TEMP TABLE logs AS SELECT id, l.* FROM saga_log l JOIN models USING (uid);
CREATE TEMP TABLE flags AS SELECT id, f.* FROM saga_flags f JOIN models USING (uid);
CREATE TEMP TABLE copies AS
    WITH RECURSIVE numbers(i) AS (SELECT CAST(1 AS bigint)
        UNION ALL SELECT i + 1 FROM numbers WHERE i < {count})
    SELECT i, {uid} AS uid, {microsecond} / 1e6 AS at,
           CASE WHEN i % 20000 = 7 THEN 'doubt' WHEN i % 5000 = 1 THEN 'failed'
                WHEN i % 20 = 0 THEN 'undone' ELSE 'done' END AS model
    FROM numbers;
INSERT INTO saga_transactions (uid, id, saga, status, created, updated, since)
    SELECT c.uid, CASE WHEN i % 10 = 0 THEN 'Заказ-' ELSE 'order-' END || i,
           CASE WHEN i <= 3 THEN 'shop.Rare' ELSE saga END,
           status, at, at, at
    FROM copies c CROSS JOIN models WHERE id = model;
INSERT INTO saga_log (uid, seq, writer, at, events)
    SELECT c.uid, seq, writer, c.at, events FROM copies c CROSS JOIN logs WHERE id = model ORDER BY i, seq;
INSERT INTO saga_labels (uid, name, value) SELECT uid, 'customer', 'c-' || (i % 50000) FROM copies;
INSERT INTO saga_flags (uid, cause, step, detail)
    SELECT c.uid, cause, step, detail FROM copies c CROSS JOIN flags WHERE id = model;
"""


def fill(store, count):
    with tempfile.TemporaryDirectory() as os.environ["SHOP"]:
        shop.Order().run("done")
        shop.run(shop.Order(), "undone", ship="refuses")
        shop.run(shop.Order(), "doubt", charge="down")
        shop.park("failed")
    close_stores()
    microsecond = f"({int((time.time() - MONTH) * 1e6)} + i * {int(MONTH * 1e6 / count)})"
    if store.startswith("postgres"):
        uid = f"lpad(to_hex({microsecond}), 14, '0') || lpad(to_hex(i), 18, '0')"
        with psycopg.connect(store, autocommit=True) as database:
            database.execute("SET search_path = sagadsl")
            database.execute(COPY.format(count=count, uid=uid, microsecond=microsecond))
            database.execute("VACUUM ANALYZE")
    else:
        uid = f"printf('%014x%018x', {microsecond}, i)"
        with closing(sqlite3.connect(store)) as database:
            database.executescript(COPY.format(count=count, uid=uid, microsecond=microsecond))


def seconds(command, store):
    began = time.perf_counter()
    words = [sys.executable, "-m", "sagadsl", *command.split(), "--store", store]
    subprocess.run(words, capture_output=True, check=True)
    return time.perf_counter() - began


def main(store, count=1_000_000):
    logging.disable()
    configure(store=store)
    if not ops.find(limit=1):
        fill(store, int(count))
    print(f"{sum(ops.stats().counts.values()):,} transactions; seconds, median of 5")
    for command in COMMANDS.strip().splitlines():
        print(f"{statistics.median(seconds(command, store) for _ in range(5)):5.2f}  {command}")


if __name__ == "__main__":
    main(*sys.argv[1:])
