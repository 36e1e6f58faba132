"""Stores of format 2, as users have them, can be read and recovered."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine

from sagadsl import Busy, DuplicateTransaction, Rejected, configure, ops, recover, saga
from sagadsl.core import events
from sagadsl.core.status import UNFINISHED, Status
from sagadsl.store.location import new_store
from tests.formats import test_version_1 as v1
from tests.formats.dumps import pg_dump
from tests.formats.test_version_1 import FAILED, OVERDUE, RELEASE, assert_requests, sqlite_schema
from tests.formats.v1.app import Order, requests
from tests.formats.v2 import app
from tests.formats.v2.app import NEW_KEY, OLD_KEY, SECRET
from tests.support.servers import eventually

V2 = Path(__file__).with_name("v2")
# id: status, attention, the states of its steps
STORED = {id: tuple(stored) for id, (_, *stored) in v1.STORED.items()} | {
    "flow-completed": ("completed", [], "done done done done"),
    "flow-branch-failed": ("compensated", [], "done compensated rejected"),
    "flow-waiting": ("suspended", [], "done done done"),
    "flow-answered": ("suspended", OVERDUE, "done done done"),
    "flow-asleep": ("suspended", OVERDUE, "done"),
    "flow-crashed-in-branch": ("running", OVERDUE, "done done running"),
    "unreceived": ("completed", ["unreceived"], "done done done done"),
    "unused": ("compensated", ["unreceived"], ""),
    "forgotten": ("completed", [], "done done done done"),
    "held": ("paused", [], "done"),
    "unloadable": ("paused", ["overdue", "unloadable"], "done"),
    "queued": ("queued", OVERDUE, ""),
    "lock-held": ("paused", [], "done"),
    "lock-wanted": ("queued", OVERDUE, ""),
    "cancelled": ("compensated", [], "compensated not_started"),
    "not-undone": ("compensated", [], "not_undone"),
    "kept": ("completed", [], "done resolved"),
    "late": ("compensated", ["in_doubt", "late_outcome"], "compensated in_doubt"),
    "edited": ("running", OVERDUE, "done done compensated running"),
    "mixed": ("paused", OVERDUE, "done done"),
    "mixed-too": ("completed", [], "done"),
    "holding": ("paused", OVERDUE, "done done done"),
    "stranger": ("paused", OVERDUE, "done done"),
    "stranger-too": ("completed", [], "done"),
    "decorated": ("completing", OVERDUE, "done running"),
    "revised": ("paused", OVERDUE, "done"),
    "atomic-uncommitted": ("running", OVERDUE, "running"),
    "atomic-committed": ("running", OVERDUE, "running"),
    "encrypted-flow": ("queued", OVERDUE, ""),
    "encrypted-parked": ("compensation_failed", FAILED, "done compensation_failed rejected"),
    "encrypted-atomic": ("running", OVERDUE, "running"),
}


def forward(*services, first=0):
    return [
        (service, 1, f"{index}:forward:0", ("receipt-1",) if service == "ship" else ())
        for index, service in enumerate(services, first)
    ]


GIVE_BACK = ("give_back", 1, "0:compensate:0", (30, f"voucher for {SECRET}"))
RECOVERED = v1.RECOVERED | {
    "flow-answered": ("completed", forward("ship", first=3)),
    "flow-asleep": ("completed", []),
    "flow-crashed-in-branch": ("suspended", [("charge", 2, "2:forward:0", ())]),
    "queued": ("completed", forward("reserve", "charge", "ship")),
    "edited": ("compensated", [("remove", 1, "1:compensate:0", ("tea", 202, "jam"))]),
    "mixed": ("compensation_failed", []),
    "holding": ("compensated", [("call_off", 1, "0:compensate:0", ([("b", True), ("c", False)],))]),
    "stranger": ("compensation_failed", []),
    "decorated": ("completed", [("fee", 1, "1:forward:0", ()), *forward("bill", first=3)]),
    "revised": ("completion_failed", []),
    "atomic-uncommitted": ("compensated", []),
    "atomic-committed": ("compensated", [GIVE_BACK]),
    "encrypted-flow": ("completed", forward("look", "reserve", "charge", "ship")),
    "encrypted-atomic": ("compensated", [GIVE_BACK]),
}


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript((V2 / "shop.sql").read_text())
        app.Session.configure(bind=create_engine(f"sqlite:///{tmp_path / 'shop.db'}", poolclass=NullPool))
        yield connection


@pytest.fixture
def copied(place):
    """The configured store is a copy of version 2's, which nothing has opened."""
    if place.is_postgres:
        place.server.execute((V2 / "store.sql").read_text().encode(), place.name)
    else:
        shutil.copyfile(V2 / "store.db", place.location)
    return place


@pytest.fixture
def old(copied, shop):
    """The same with its keys, and with its work released."""
    configure(keys=[NEW_KEY, OLD_KEY], on_alert=lambda alert: None)
    for record in ops.find(held=True):
        ops.release(record.id, reason="moved on purpose")
    # On PostgreSQL every lease starts again with the server, which may have started just now.
    eventually(lambda: all(record.is_abandoned for record in ops.find(status="running")))


def rows(place, sql):
    if place.is_postgres:
        return place.server.execute(sql.replace("FROM saga_", "FROM sagadsl.saga_"), place.name)
    with closing(sqlite3.connect(place.location)) as connection:
        return connection.execute(sql).fetchall()


def test_it_has_every_status_kind_of_event_flag_and_table(copied):
    assert {status for (status,) in rows(copied, "SELECT status FROM saga_transactions")} == set(Status)
    lines = "\n".join(text for (text,) in rows(copied, "SELECT events FROM saga_log")).split("\n")
    kinds = {word for name, word in vars(events).items() if name.isupper() and type(word) is str}
    only_on_temporal = {events.RESTORED, events.RESULT_LOST}
    assert {line.split("\t")[0] for line in lines if line[0] != "!"} == kinds - only_on_temporal
    flags = {cause for (cause,) in rows(copied, "SELECT cause FROM saga_flags")}
    assert flags == {"in_doubt", "kept", "late_outcome", "unloadable", "unreceived"}
    tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
    if copied.is_postgres:
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'sagadsl'"
    assert [name for (name,) in rows(copied, tables) if not rows(copied, f"SELECT 1 FROM {name}")] == []


def test_a_new_store_has_the_same_schema(copied, tmp_path):
    """If this fails, the change needs a new format and a migration."""
    if copied.is_postgres:
        frozen, new = copied.server.url(copied.name), copied.server.url(copied.server.new_database())
    else:
        frozen, new = copied.location, tmp_path / "new.db"
    with closing(new_store(new)) as store:
        store.open()
    schema = (lambda url: pg_dump(url, "--schema-only")) if copied.is_postgres else sqlite_schema
    assert schema(new) == schema(frozen)


def test_a_copy_is_held_and_shows_no_secret_without_its_keys(copied):
    assert (recover().recovered, requests) == ([], [])
    unfinished = {id for id, (status, _, _) in STORED.items() if status in UNFINISHED}
    assert {record.id for record in ops.find(held=True)} == unfinished
    assert ops.get("held").held == "Held by operator: checked with the bank"
    assert {r.id for r in ops.find() if r.unopened} == {id for id in STORED if id.startswith("encrypted")}
    assert SECRET not in repr(rows(copied, "SELECT events FROM saga_log"))
    assert SECRET not in repr(rows(copied, "SELECT value FROM saga_messages"))


def test_every_record_reads_as_it_was_written(old):
    records = ops.find()
    assert {r.id: (r.status, r.attention, " ".join(s.state for s in r.steps)) for r in records} == STORED
    assert {(r.damage, r.unopened, r.actor, r.history[0].at.date()) for r in records} == {
        (None, None, "shop", date(2020, 1, 1))
    }
    flow = ops.get("flow-completed")
    assert (flow.labels, flow.lock) == ({"customer": "c-17", "région": "Zoë's"}, ["account-3"])
    assert (flow.patches, [step.branch for step in flow.steps]) == (["approval"], ["", "1.1", "1.2", ""])
    assert [r.id for r in ops.find(labels={"région": "Zoë's"})] == ["queued", "flow-completed"]
    assert saga.handle("flow-completed").result() == "receipt-1"
    with pytest.raises(Rejected, match="charge says no"):
        saga.handle("flow-branch-failed").result()
    assert ops.get("flow-waiting").wait == ops.Wait(["approval"], None)
    assert ops.get("flow-asleep").wait.until.date() == date(2020, 1, 1)
    assert [(m.name, m.key, m.data, m.state) for m in ops.get("unreceived").messages] == [
        ("approval", "event-1", True, "received"),
        ("tip", "event-2", 1, "closed"),
        ("tip", "event-3", 2, "unreceived"),
    ]
    assert ops.get("lock-wanted").blocked_by == ops.Blocker("account-1", "lock-held")
    assert ops.get("kept").steps[1].standing == "stands"
    assert ops.get("late").steps[1].result == '"receipt-1"'
    parked = ops.get("encrypted-parked")
    assert parked.values["attributes"] == {"customer": SECRET}
    assert parked.failed_step.error == "ConnectionError: refund says no"
    assert ops.get("encrypted-flow").messages[0].data == SECRET
    forgotten = ops.get("forgotten")
    assert (forgotten.forgotten, forgotten.labels, forgotten.state, forgotten.result) == (True, {}, [], None)


def test_recovery_finishes_what_is_due_with_the_recorded_values_keys_and_attempts(old, shop):
    report = recover()
    assert (report.failed, list(report.skipped)) == (["mixed", "stranger", "revised"], ["unloadable"])
    for id, (stored_status, _, _) in STORED.items():
        status, expected = RECOVERED.get(id, (stored_status, []))
        assert ops.get(id).status == status, id
        assert_requests(id, expected)
    assert saga.handle("flow-asleep").result() == ("paid", Decimal("19.90"))
    for id, changes in {"atomic-uncommitted": [], "atomic-committed": [(-30,), (30,)]}.items():
        key = ops.get(id).steps[0].key
        assert shop.execute("SELECT change FROM points WHERE step_key = ?", [key]).fetchall() == changes


def test_what_waits_for_a_person_a_message_or_a_lock_can_be_finished(old):
    with pytest.raises(DuplicateTransaction):
        Order().run("forgotten")
    with pytest.raises(Busy):
        Order().run("new", lock="account-2", lock_wait=0)
    assert [saga.send(id, "approval", True, key="event-1") for id in ("unreceived", "forgotten")] == [
        False
    ] * 2
    assert saga.send("flow-waiting", "approval", True)
    with saga.resume("lock-held") as tx:
        tx.saga.charge()
    ops.retry("encrypted-parked", reason="the bank is back")
    ops.undo("kept", reason="the order was a mistake")
    recover()
    assert_requests("flow-waiting", forward("ship", first=3))
    assert_requests("lock-held", forward("charge", first=1))
    assert_requests("lock-wanted", forward("reserve", "charge", "ship"))
    assert_requests(
        "encrypted-parked",
        [("refund", 3, "1:compensate:0", v1.RECEIPT), ("release", 1, "0:compensate:0", (SECRET, "stock-1"))],
    )
    assert_requests("kept", [RELEASE])
    assert ops.get("kept").in_doubt == ["charge"]


def test_it_can_be_brought_under_one_key(old):
    assert ops.rekey().unreadable == {}
    configure(keys=[NEW_KEY])
    assert [record.id for record in ops.find() if record.unopened or record.damage] == []
