"""Times `sagadsl migrate` on a large store: `python -m benchmarks.migration sqlite|postgres [TRANSACTIONS]`.

The store is the frozen one of format 1, with copies of two of its three-step transactions: 19 in 20 completed
(8 events), and the rest were rolled back (13 events). PostgreSQL is a new server with its default settings.
The time is that of the whole command. Memory is the peak resident size that Linux reports for the command,
and the most private memory that the server's process for it was seen to hold, looking ten times a second.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from tests.support.servers import ROOT, Postgres

FROZEN = ROOT / "tests/formats/v1"
MB = 1e6
COPY = """
CREATE TEMP TABLE models AS SELECT * FROM saga_transactions;
CREATE TEMP TABLE events AS SELECT id, e.* FROM saga_events e JOIN models USING (uid);
CREATE TEMP TABLE states AS SELECT id, s.* FROM saga_states s JOIN models USING (uid);
CREATE TEMP TABLE copies AS
    WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers
                                  WHERE i < {count} - (SELECT count(*) FROM models))
    SELECT i, {uid} AS uid, CASE WHEN i % 20 = 0 THEN 'compensated' ELSE 'completed' END AS model
    FROM numbers;
INSERT INTO saga_transactions
    SELECT c.uid, 'order-' || i, saga, status, owner, token, version, due, created, updated, since
    FROM copies c CROSS JOIN models WHERE id = model;
INSERT INTO saga_events
    SELECT c.uid, seq, kind, step, direction, data, value, at
    FROM copies c CROSS JOIN events WHERE id = model;
INSERT INTO saga_states
    SELECT c.uid, slot, saga, attributes FROM copies c CROSS JOIN states WHERE id = model;
"""


def memory(pid, field):
    """In bytes, or 0 if the process has gone."""
    with suppress(OSError):
        if found := re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0


def migrate(location, look):
    """Run the command, and return the highest values that `look` gave meanwhile."""
    began, seen, peak = time.perf_counter(), [look()], 0
    with subprocess.Popen([sys.executable, "-m", "sagadsl", "migrate", "--store", location]) as process:
        while process.poll() is None:
            seen.append(look())
            peak = max(peak, memory(process.pid, "VmHWM"))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(process.returncode)
    print(f"{time.perf_counter() - began:.0f} s; the command's peak memory was {peak / MB:.0f} MB")
    return max(seen)


def on_sqlite(count):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copyfile(FROZEN / "store.db", Path(folder, "store.db")))
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(COPY.format(count=count, uid="printf('%032x', i)"))

        def size():
            total = 0
            for file in (path, f"{path}-wal"):
                with suppress(FileNotFoundError):
                    total += os.path.getsize(file)
            return total

        before, most = size(), migrate(str(path), size)
        print(f"On disk: {before / MB:.0f} MB before, at most {most / MB:.0f} MB, {size() / MB:.0f} MB after")


def on_postgres(count):
    server = Postgres()
    try:
        name = server.new_database()
        server.execute((FROZEN / "store.sql").read_text(), name)
        copy = COPY.format(count=count, uid="lpad(to_hex(i), 32, '0')")
        server.execute(f"SET search_path = sagadsl; {copy} ANALYZE", name)
        backends = set()

        def size():
            return server.execute(f"SELECT pg_database_size('{name}')")[0][0]

        def private_memory():
            if not backends:
                sql = f"SELECT pid FROM pg_stat_activity WHERE datname = '{name}' AND query LIKE '-- Conv%'"
                backends.update(pid for (pid,) in server.execute(sql))
            return max((memory(pid, "RssAnon") for pid in backends), default=0)

        before, most = size(), migrate(server.url(name), private_memory)
        print(f"The server's process held at most {most / MB:.0f} MB of its own")
        print(f"On disk: {before / MB:.0f} MB before, {size() / MB:.0f} MB after")
    finally:
        server.stop()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in ("sqlite", "postgres"):
        raise SystemExit(__doc__)
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000
    (on_sqlite if sys.argv[1] == "sqlite" else on_postgres)(count)
