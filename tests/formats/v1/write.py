"""How `store.db` and `store.sql` were written: `python -m tests.formats.v1.write`.

Version 1's files are never regenerated. They stand for the stores that users have, so when a test of them
fails, the library is wrong. A new schema version gets a folder of its own, with a script like this one.
"""

import multiprocessing
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from unittest import mock

from sagadsl import Rejected, SagaError, configure, ops, saga
from sagadsl.store.location import close_stores
from tests.formats.dumps import pg_dump
from tests.formats.v1 import app
from tests.formats.v1.app import FOR_EVER, VALUES, Order, PatientOrder, ResumableOrder, Ticket
from tests.support.servers import Postgres

HERE = Path(__file__).parent
BEGINNING = 1577836800  # 2020-01-01, so that what was due is due on any machine's clock
SIGNED = {"reason": "checked with the bank", "actor": "operator"}


def run(cls):
    return lambda id: cls().run(id, actor="shop")


def with_every_value(id):
    order = Order(VALUES)
    with saga.transaction(id=id, name="values", actor="shop"):
        app.keep(VALUES)
        order.reserve()
        order.ship("receipt-0")


def pause(timeout):
    def block(id):
        with (order := Order()).transaction(id=id, actor="shop") as tx:
            order.reserve()
            tx.pause(timeout=timeout)

    return block


PARKED = {"ship": "refuses", "refund": "down"}
TRANSACTIONS = [
    ("completed", run(Order), {}),
    ("compensated", run(Order), {"ship": "refuses"}),
    ("resolved", run(Order), PARKED),
    ("doubt-closed", run(Order), {"charge": "down"}),
    ("in-doubt", run(Order), {"charge": "down"}),
    ("parked", run(Order), PARKED),
    ("retried", run(Order), PARKED),
    ("skipped", run(Order), PARKED),
    ("undone", run(Order), {}),
    ("in-backoff", run(PatientOrder), PARKED),
    ("paused", pause(FOR_EVER), {}),
    ("pause-expired", pause(60), {}),
    ("crashed-block", with_every_value, {"ship": "kills"}),
    ("crashed-resumable", run(ResumableOrder), {"ship": "kills"}),
    ("crashed-past-pivot", run(Ticket), {"mail": "kills"}),
    ("confirm-owed", run(Ticket), {"take": "kills"}),
    ("confirm-failed", run(Ticket), {"take": "down"}),
]


def live(id, work, faults):
    app.faults.update(faults)
    with suppress(SagaError, Rejected, ConnectionError):
        work(id)
    close_stores()


@mock.patch("socket.gethostname", lambda: "host")
def fill(location):
    configure(store=location)
    for transaction in TRANSACTIONS:
        process = multiprocessing.get_context("fork").Process(target=live, args=transaction)
        process.start()
        process.join()
    ops.resolve("resolved", force=True, **SIGNED)
    ops.resolve("doubt-closed", "charge", **SIGNED)
    ops.retry("retried", new_key=True, **SIGNED)
    ops.skip("skipped", "charge", **SIGNED)
    ops.undo("undone", **SIGNED)
    shift = ops.get("completed").created_at.timestamp() - BEGINNING
    close_stores()
    times = ", ".join(f"{column} = {column} - {shift}" for column in ("due", "created", "updated", "since"))
    return f"UPDATE saga_transactions SET {times}; UPDATE saga_events SET at = at - {shift};"


def write_sqlite(target):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        backdate = fill(path)
        with closing(sqlite3.connect(path)) as connection:  # closing it checkpoints
            connection.executescript(f"{backdate} VACUUM;")
        shutil.copyfile(path, target)


def write_postgres(target):
    server = Postgres()
    try:
        database = server.new_database()
        backdate = fill(server.url(database))
        # Leases that old would have been tidied away.
        server.execute(f"SET search_path = sagadsl; {backdate} DELETE FROM saga_leases", database)
        target.write_text(pg_dump(server.url(database), "--inserts"))
    finally:
        server.stop()


if __name__ == "__main__":
    if any(HERE.glob("store.*")):
        raise SystemExit("Version 1's files are never regenerated.")
    write_sqlite(HERE / "store.db")
    write_postgres(HERE / "store.sql")
