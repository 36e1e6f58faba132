"""How `store.db`, `store.sql` and `shop.sql` were written: `python -m tests.formats.v2.write`.

Version 2's files are never regenerated. They stand for the stores that users have, so when a test of them
fails, the library is wrong. `shop.sql` is the application's own database, with the barrier rows of both.
"""

import contextvars
import multiprocessing
import re
import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path
from unittest import mock

import psycopg
from sqlalchemy import NullPool, create_engine

from sagadsl import Rejected, configure, ops, recover, saga, step
from sagadsl.ops.queries import open_store
from sagadsl.store.location import close_stores
from tests.formats.dumps import pg_dump
from tests.formats.v1 import write as v1
from tests.formats.v1.app import FOR_EVER, Order
from tests.formats.v1.write import BEGINNING, SIGNED, run
from tests.formats.v2 import app
from tests.formats.v2.app import NEW_KEY, OLD_KEY, SECRET, Basket, Careless, OrderWithFlow, Trial
from tests.support.servers import Postgres

HERE = Path(__file__).parent
TIMES = {
    "saga_transactions": ["due", "created", "updated", "since"],
    "saga_log": ["at"],
    "saga_messages": ["at"],
    "saga_keys": ["due", "expires"],
}


def in_a_process(id, work, faults=()):
    process = multiprocessing.get_context("fork").Process(target=v1.live, args=(id, work, faults))
    process.start()
    process.join()


def submitted(instance, *messages, **options):
    """A recovery takes it as far as it goes."""

    def work(id):
        instance.submit(id, actor="shop", **options)
        for number, (name, value) in enumerate(messages, 1):
            saga.send(id, name, value, key=f"event-{number}")
        recover()

    return work


def queued(**options):
    return lambda id: Order().submit(id, actor="shop", **options)


def holding_a_lock(id):
    with (order := Order()).transaction(id=id, actor="shop", lock=["account-1", "account-2"]) as tx:
        order.reserve()
        tx.pause(timeout=FOR_EVER)


def cancelled(id):
    with (order := Order()).transaction(id=id, actor="shop"), ThreadPoolExecutor() as operator:
        order.reserve()
        operator.submit(ops.undo, id, **SIGNED).result()
        order.charge()


def going_on_in_doubt(id):
    with (order := Order()).transaction(id=id, actor="shop"):
        order.reserve()
        with suppress(ConnectionError), saga.transaction():
            order.charge()


def with_a_lost_step(id):
    @step
    def removed_since(): ...

    @removed_since.compensate
    def undo(): ...

    with saga.transaction(id=id, name="lost", actor="shop") as tx:
        removed_since()
        tx.pause(timeout=0.001)


def aborted(id):
    with (basket := Basket()).transaction(id=id, actor="shop") as tx:
        basket.greet()
        tx.abort()


def shopping(id):
    with (basket := Basket()).transaction(id=id, actor="shop"):
        basket.greet()
        for _ in range(2):
            basket.add("tea", context=object())
        with suppress(Rejected), saga.transaction():
            basket.add("jam")
            raise Rejected("no jam after all")
        Order().reserve()


def sharing_an_instance(id):
    with (basket := Basket()).transaction(id=id, actor="shop") as tx:
        basket.greet()
        with basket.transaction(id=f"{id}-too", actor="shop", independent=True):
            basket.add("tea")
        basket.add("jam")
        tx.pause(timeout=60)


def holding_sagas(id):
    outing = app.Outing([app.Ticket(seat) for seat in "abc"])
    with outing.transaction(id=id, actor="shop") as tx:
        outing.plan()
        for ticket in outing.tickets[:2]:
            ticket.issue()
        del outing.tickets[0]
        tx.pause(timeout=60)


def holding_a_strangers_saga(id):
    def stranger():
        with ticket.transaction(id=f"{id}-too", actor="shop"):
            ticket.issue()

    outing = app.Outing([ticket := app.Ticket("a")])
    with outing.transaction(id=id, actor="shop") as tx:
        ticket.issue()
        outing.plan()
        contextvars.Context().run(stranger)
        ticket.seat = "b"
        tx.pause(timeout=60)


def with_a_moved_pivot(id):
    with (basket := Basket()).transaction(id=id, actor="shop") as tx:
        basket.greet()
        tx.pause(timeout=FOR_EVER)
    Basket.__saga__.steps["greet"].pivot = True  # This process ends here, and the change with it.
    with saga.resume(id, actor="shop") as tx:
        tx.pause(timeout=60)


def spending(id):
    with saga.transaction(id=id, name="points", actor="shop"):
        app.spend(30)


def encrypted(key, work):
    def with_the_key(id):
        configure(keys=[key])
        work(id)

    return with_the_key


def encrypted_flow(id):
    OrderWithFlow(SECRET).submit(id, actor="shop")
    saga.send(id, "approval", SECRET, key="event-1")


YES, LABELS = ("approval", True), {"customer": "c-17", "région": "Zoë's"}
# A recovery takes whatever is due, so those that need one come first, and none of them stays due.
RECOVERED = [
    ("flow-completed", submitted(OrderWithFlow(), YES, labels=LABELS, lock="account-3"), {}),
    ("flow-branch-failed", submitted(OrderWithFlow()), {"charge": "refuses"}),
    ("flow-waiting", submitted(OrderWithFlow()), {}),
    ("flow-answered", submitted(OrderWithFlow()), {}),
    ("flow-asleep", submitted(Trial(), ("paid", Decimal("19.90"))), {}),
    ("unreceived", submitted(OrderWithFlow(), YES, ("tip", 1), ("tip", 2)), {}),
    ("forgotten", submitted(OrderWithFlow(SECRET), YES, labels={"card": SECRET}), {}),
    ("held", v1.pause(FOR_EVER), {}),
]
LEFT = [
    *v1.TRANSACTIONS,
    ("not-undone", aborted, {}),
    ("flow-crashed-in-branch", run(OrderWithFlow), {"charge": "kills"}),
    ("queued", queued(labels=LABELS, delay="1h"), {}),
    ("lock-held", holding_a_lock, {}),
    ("lock-wanted", queued(lock="account-1", timeout=FOR_EVER), {}),
    ("cancelled", cancelled, {}),
    ("kept", going_on_in_doubt, {"charge": "down"}),
    ("late", run(Order), {"charge": "down"}),
    ("edited", shopping, {"reserve": "kills"}),
    ("mixed", sharing_an_instance, {}),
    ("holding", holding_sagas, {}),
    ("stranger", holding_a_strangers_saga, {}),
    ("decorated", run(app.Delivery), {"fee": "kills"}),
    ("revised", with_a_moved_pivot, {}),
    ("atomic-uncommitted", spending, {"spend": "kills"}),
    ("atomic-committed", spending, {"committed": "kills"}),
    # From here on, a process without a key can begin nothing.
    ("encrypted-flow", encrypted(OLD_KEY, encrypted_flow), {}),
    ("encrypted-parked", encrypted(OLD_KEY, lambda id: Order(SECRET).run(id, actor="shop")), v1.PARKED),
    ("encrypted-atomic", encrypted(NEW_KEY, spending), {"committed": "kills"}),
]


@mock.patch("socket.gethostname", lambda: "host")
def fill(location):
    """Return by how many seconds its times are to be set back."""
    configure(store=location, lease=1, on_alert=lambda alert: None)
    for transaction in RECOVERED:
        in_a_process(*transaction)
    in_a_process("unused", submitted(Careless(), ("paid", 5)))
    ops.undo("unused", **SIGNED)
    close_stores()
    in_a_process("unloadable", with_a_lost_step)
    recover()
    ops.hold(**SIGNED)
    for record in ops.find(held=True):
        if record.id != "held":
            ops.release(record.id, **SIGNED)
    ops.send("flow-answered", *YES, key="by-hand", **SIGNED)
    ops.resolve("unreceived", message=2, **SIGNED)
    ops.forget("forgotten", **SIGNED)
    close_stores()
    for transaction in LEFT:
        in_a_process(*transaction)
    ops.resolve("resolved", force=True, **SIGNED)
    ops.resolve("doubt-closed", "charge", **SIGNED)
    ops.resolve("kept", "charge", outcome="stands", **SIGNED)
    ops.retry("retried", new_key=True, **SIGNED)
    ops.skip("skipped", "charge", **SIGNED)
    ops.undo("undone", **SIGNED)
    # An owner that was replaced writes the first of these, and the dashboard the second.
    store, facts = open_store(None), {"name": "charge", "ending": "returned"}
    assert store.note(ops.get("late").cursor, 1, ("late_outcome", 1, None, facts, '"receipt-1"'))
    store.sign_out("session-1", BEGINNING + FOR_EVER.total_seconds())
    shift = ops.get("flow-completed").created_at.timestamp() - BEGINNING
    close_stores()
    return shift


def backdate(connection, shift, times):
    for table, columns in times.items():
        connection.execute(f"UPDATE {table} SET {', '.join(f'{c} = {c} - {shift}' for c in columns)}")
    for (text,) in connection.execute("SELECT events FROM saga_log").fetchall():
        for until in re.findall(r'"until":([\d.]+)', text):
            connection.execute(
                f"UPDATE saga_log SET events = replace(events, '{until}', '{float(until) - shift}')"
            )


def write_sqlite(folder):
    shift = fill(folder / "store.db")
    with closing(sqlite3.connect(folder / "store.db", isolation_level=None)) as connection:
        backdate(connection, shift, TIMES)
        connection.execute("UPDATE saga_owners SET boot = 'boot', namespace = 'namespace'")
        connection.execute("VACUUM")
    shutil.copyfile(folder / "store.db", HERE / "store.db")


def write_postgres():
    server = Postgres()
    try:
        url = server.url(server.new_database())
        shift = fill(url)
        with psycopg.connect(url, options="-c search_path=sagadsl") as connection:
            backdate(connection, shift, TIMES | {"saga_leases": ["renewed"]})
        (HERE / "store.sql").write_text(pg_dump(url, "--inserts"))
    finally:
        server.stop()


def main():
    if any(HERE.glob("store.*")):
        raise SystemExit("Version 2's files are never regenerated.")
    with tempfile.TemporaryDirectory() as folder, closing(sqlite3.connect(f"{folder}/shop.db")) as shop:
        shop.execute("CREATE TABLE points (step_key TEXT, change INTEGER)")
        app.Session.configure(bind=create_engine(f"sqlite:///{folder}/shop.db", poolclass=NullPool))
        write_sqlite(Path(folder))
        write_postgres()
        (HERE / "shop.sql").write_text("\n".join(shop.iterdump()) + "\n")


if __name__ == "__main__":
    main()
