"""Stores of schema version 1, as users have them, can be migrated, read and recovered."""

import re
import sqlite3
from contextlib import closing
from datetime import date
from uuid import UUID, uuid5

import pytest

from sagadsl import DuplicateTransaction, ops, recover, saga
from sagadsl.store.location import new_store
from tests.formats.dumps import pg_dump
from tests.formats.v1 import app
from tests.formats.v1.app import VALUES, Order

FAILED, OVERDUE = ["failed"], ["overdue"]
# id: saga, status, attention, the states of its steps
STORED = {
    "completed": ("Order", "completed", [], "done done done"),
    "compensated": ("Order", "compensated", [], "compensated compensated rejected"),
    "resolved": ("Order", "resolved", [], "done compensation_failed rejected"),
    "doubt-closed": ("Order", "compensated", [], "compensated resolved"),
    "in-doubt": ("Order", "compensated", ["in_doubt"], "compensated in_doubt"),
    "parked": ("Order", "compensation_failed", FAILED, "done compensation_failed rejected"),
    "retried": ("Order", "compensating", OVERDUE, "done done rejected"),
    "skipped": ("Order", "compensating", OVERDUE, "done skipped rejected"),
    "undone": ("Order", "compensating", OVERDUE, "done done done"),
    "in-backoff": ("PatientOrder", "compensating", OVERDUE, "done done rejected"),
    "paused": ("Order", "paused", [], "done"),
    "pause-expired": ("Order", "paused", OVERDUE, "done"),
    "crashed-block": ("values", "running", OVERDUE, "done done running"),
    "crashed-resumable": ("ResumableOrder", "running", OVERDUE, "done done running"),
    "crashed-past-pivot": ("Ticket", "completing", OVERDUE, "done done running"),
    "confirm-owed": ("Ticket", "completing", OVERDUE, "done done done"),
    "confirm-failed": ("Ticket", "completion_failed", FAILED, "confirm_failed done done"),
}
RELEASE = ("release", 1, "0:compensate:0", ("c-1", "stock-1"))
RECALL = ("recall", 1, "2:compensate:0", (None,))
RECEIPT = (1999, "receipt-1")
# id: the status after recovery, and its requests: service, attempt, what the key is made of, what it is given
RECOVERED = {
    "retried": ("compensated", [("refund", 3, "1:compensate:1", RECEIPT), RELEASE]),
    "skipped": ("compensated", [RELEASE]),
    "undone": ("compensated", [RECALL, ("refund", 1, "1:compensate:0", RECEIPT), RELEASE]),
    "in-backoff": ("compensated", [("refund", 2, "1:compensate:0", RECEIPT), RELEASE]),
    "pause-expired": ("compensated", [RELEASE]),
    "crashed-block": (
        "compensated",
        [
            RECALL,
            ("release", 1, "1:compensate:0", (VALUES, "stock-1")),
            ("drop", 1, "0:compensate:0", (VALUES, VALUES)),
        ],
    ),
    "crashed-resumable": ("completed", [("ship", 2, "2:forward:0", ("receipt-1",))]),
    "crashed-past-pivot": (
        "completed",
        [("mail", 2, "2:forward:0", ("ticket-1",)), ("take", 1, "0:confirm:0", ("seat-1",))],
    ),
    "confirm-owed": ("completed", [("take", 2, "0:confirm:0", ("seat-1",))]),
}


@pytest.fixture
def old(frozen, cli):
    """The configured store is a migrated copy of version 1's."""
    assert cli.json("migrate")["converted"] == len(STORED)
    return frozen.location


def assert_requests(id, expected):
    uid = UUID(ops.get(id).cursor)
    keyed = [(id, service, attempt, str(uuid5(uid, key)), given) for service, attempt, key, given in expected]
    # As text, which shows types, zones and NaN where == does not.
    assert repr([request for request in app.requests if request[0] == id]) == repr(keyed)


def test_every_record_reads_as_it_was_written(old):
    records = ops.find()[::-1]
    assert [record.id for record in records] == list(STORED)
    assert {
        r.id: (
            r.saga.removeprefix(f"{app.__name__}."),
            r.status,
            r.attention,
            " ".join(s.state for s in r.steps),
        )
        for r in records
    } == STORED
    assert {(r.damage, r.actor, r.history[-1].at.date()) for r in records} == {
        (None, "shop", date(2020, 1, 1))
    }
    assert [(r.id, e.kind, e.step, e.actor, e.reason) for r in records for e in r.history if e.reason] == [
        (id, kind, step, "operator", "checked with the bank")
        for id, kind, step in [
            ("resolved", "resolved", None),
            ("doubt-closed", "doubt_closed", "charge"),
            ("retried", "retried", "charge"),
            ("skipped", "skipped", "charge"),
            ("undone", "undo_requested", None),
        ]
    ]
    parked = ops.get("parked")
    charge = parked.failed_step
    assert parked.trigger.endswith("Rejected: ship says no")
    assert parked.state == [("tests.formats.v1.app.Order", '{"customer":"c-1"}')]
    assert (charge.name, charge.compensation, charge.compensation_attempts) == ("charge", "refund", 2)
    assert (charge.error, charge.result) == ("ConnectionError: refund says no", '"receipt-1"')
    assert ops.get("in-doubt").in_doubt == ["charge"]
    assert set(re.findall(r'{"\$(\w+)":', ops.get("crashed-block").steps[0].result)) == VALUES.keys() - {
        "json"
    }


def test_recovery_finishes_what_is_due_with_the_recorded_values_keys_and_attempts(old):
    report = recover()
    assert (sorted(report.recovered), report.failed, report.skipped) == (sorted(RECOVERED), [], {})
    for id, (_, stored_status, _, _) in STORED.items():
        status, requests = RECOVERED.get(id, (stored_status, []))
        assert ops.get(id).status == status, id
        assert_requests(id, requests)


def test_what_waits_for_a_person_or_a_webhook_can_be_finished(old):
    with saga.resume("paused") as tx:
        assert (tx.saga, tx.results) == (Order("c-1"), {"reserve": "stock-1"})
        tx.saga.charge()
    ops.retry("parked", reason="the bank is back")
    ops.retry("confirm-failed", reason="the bank is back")
    ops.resolve("in-doubt", "charge", reason="no charge at the bank")
    recover()
    assert_requests("paused", [("charge", 1, "1:forward:0", ())])
    assert_requests("parked", [("refund", 3, "1:compensate:0", RECEIPT), RELEASE])
    assert_requests("confirm-failed", [("take", 3, "0:confirm:0", ("seat-1",))])
    with pytest.raises(DuplicateTransaction):
        Order().run("completed")
    Order().run("new")
    assert ops.prune(0) == len(STORED) + 1


def sqlite_schema(path):
    with closing(sqlite3.connect(path)) as connection:
        marks = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchall()
        return marks + connection.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()


def test_a_migrated_store_has_the_schema_of_a_new_one(old, request, tmp_path):
    if old.startswith("postgresql:"):
        postgres = request.getfixturevalue("postgres")
        new, schema = postgres.url(postgres.new_database()), lambda url: pg_dump(url, "--schema-only")
    else:
        new, schema = tmp_path / "new.db", sqlite_schema
    with closing(new_store(new)) as store:
        store.open()
    assert schema(new) == schema(old)
