"""Stores that release 0.1.0 writes during the test, and its processes beside a migration."""

import json
import signal
import subprocess
import sys

import psycopg
import pytest

from sagadsl import configure, ops, recover
from tests.formats.test_version_1 import RECOVERED, STORED, assert_requests
from tests.formats.v1 import app
from tests.support.servers import ROOT, end_leases, eventually

pytestmark = pytest.mark.slow

# Both releases run this, so it uses only what 0.1.0 documented.
DESCRIBE = """
import json
from sagadsl import ops

def fields(thing, names):
    return {name: getattr(thing, name) for name in names.split()}

print(json.dumps({
    record.id: fields(record, "saga status owner created_at updated_at due_at in_doubt attention unloadable "
                              "damage trigger actor state cursor")
    | {"steps": [fields(step, "index name state key attempts compensation_attempts confirm_attempts error "
                              "arguments result") for step in record.steps],
       "history": [fields(entry, "at kind step step_index direction attempt details value")
                   for entry in record.history]}
    for record in ops.find()
}, default=str))
"""
WAITING_STEP = """
@step
def wait():
    print("in a step")
    input()

def work(id):
    with (order := app.Order()).transaction(id=id):
        order.reserve()
        wait()
"""


def described_now():
    return json.loads(subprocess.check_output([sys.executable, "-c", DESCRIBE], cwd=ROOT))


def migrated(cli):
    """On PostgreSQL, a process that was killed counts as alive until its lease has run out."""
    eventually(lambda: "in progress" not in cli.attempt("migrate"))
    assert cli.json("migrate")["converted"] is None


@pytest.fixture
def cli(cli, spawn):
    cli.attempt = lambda *words: spawn(*words).communicate()[1]
    return cli


def test_every_record_comes_out_the_same_and_unfinished_work_keeps_its_keys(place, release, cli):
    release.run("write.fill(os.environ['SAGADSL_STORE'])")
    end_leases(place.location)
    before = json.loads(release.run(DESCRIBE))
    migrated(cli)
    assert list(before) == list(STORED)[::-1]
    assert described_now() == before
    due = RECOVERED.keys() - {"in-backoff", "pause-expired"}  # Their time has not come.
    assert sorted(recover().recovered) == sorted(due)
    for id in due:
        assert ops.get(id).status == RECOVERED[id][0]
        assert_requests(id, RECOVERED[id][1])


def test_takeovers_late_outcomes_flags_and_alerts_come_out_the_same(place, release, cli):
    release.run(
        """
        import multiprocessing, time
        from sagadsl.engine import settings

        def crash(work, service):
            process = multiprocessing.get_context("fork").Process(
                target=write.live, args=("x", lambda id: work(), {service: "kills"}))
            process.start()
            process.join()
            while not ops.stats().waiting:
                time.sleep(0.02)

        @step
        def unknown_later(): ...

        @unknown_later.compensate
        def undo(): ...

        def unloadable():
            with saga.transaction(id="unloadable") as tx:
                unknown_later()
                tx.pause(timeout=0.001)

        configure(lease=1, on_alert=lambda alert: None)
        crash(lambda: app.Order().run("claimed"), "ship")
        crash(recover, "refund")
        store = settings.active().open_store()
        store.release_orphans()
        write.live("alerted", write.run(app.Order), write.PARKED)
        app.faults.clear()
        app.Order().run("late")
        unloadable()
        store = settings.active().open_store()
        store.flag_unloadable(store.header("unloadable"), 'Zoë\\'s "step" is gone')
        late = (-1, "late_outcome", 1, None, '{"name":"charge","ending":"returned"}', '"receipt-2"')
        assert store.note(store.header("late").uid, late)
        """
    )
    before = json.loads(release.run(DESCRIBE))
    assert (before["claimed"]["owner"], before["claimed"]["status"]) == (None, "compensating")
    assert {"claimed", "released"} & {entry["kind"] for entry in before["claimed"]["history"]} == {"claimed"}
    migrated(cli)
    [claim] = [entry for entry in before["claimed"]["history"] if entry["kind"] == "claimed"]
    claim["details"]["took_over"] = True  # This release points out a claim that followed no release.
    assert described_now() == before
    assert ops.get("unloadable").unloadable == 'Zoë\'s "step" is gone'
    alerts = []
    configure(on_alert=alerts.append)
    assert recover().recovered == ["claimed"]
    assert_requests(
        "claimed",
        [
            ("refund", 2, "1:compensate:0", (1999, "receipt-1")),
            ("release", 1, "0:compensate:0", ("c-1", "stock-1")),
        ],
    )
    assert {(alert.id, alert.cause) for alert in alerts} == {
        ("late", "late_outcome"),
        ("unloadable", "unloadable"),
    }
    assert ops.resolve("late", "charge", reason="refunded by hand").attention == []


def test_it_is_refused_while_a_process_of_the_release_owns_work(place, release, cli):
    process = release.start(f"{WAITING_STEP}\nwork('live'); print('done'); input()")
    assert process.stdout.readline() == "in a step\n"
    before = place.dump()
    assert "0.1.0 still has transactions in progress" in cli.error("migrate", exit=1)
    assert place.dump() == before
    print(file=process.stdin, flush=True)
    assert process.stdout.readline() == "done\n"
    assert cli.json("migrate")["converted"] == 1
    assert ops.get("live").status == "completed"


def test_the_work_of_a_killed_process_is_recovered_and_not_held(place, release, cli):
    code = "configure(lease=1); app.faults['ship'] = 'kills'; app.Order().run('killed')"
    assert release.start(code).wait() == -signal.SIGKILL
    migrated(cli)
    assert ops.get("killed").held is None
    assert recover().recovered == ["killed"]
    assert [request[1] for request in app.requests] == ["recall", "refund", "release"]


def test_afterwards_a_process_of_the_release_runs_no_step_even_if_it_was_connected(frozen, release, cli):
    attempts = """
        def resume():
            with saga.resume("paused") as tx:
                tx.saga.charge()

        app.requests.clear()
        for work in (lambda: app.Order().run("after"), resume, recover, lambda: ops.prune(0)):
            try:
                work()
            except SagaError as error:
                print(type(error).__name__)
        print(app.requests)
    """
    idle = release.start(f"\n        app.Order().run('before'); print('idle'); input(){attempts}")
    assert idle.stdout.readline() == "idle\n"
    cli("migrate")
    before = frozen.dump()
    refused = ["StoreUnavailable"] * 4 + ["[]"]
    assert idle.communicate("\n")[0].split() == refused
    assert release.run(attempts).split() == refused
    assert frozen.dump() == before


def test_a_process_of_the_release_that_keeps_starting_work_either_finishes_it_or_never_begins(
    place, release, cli
):
    process = release.start(
        """
        import itertools, time
        began = time.monotonic()
        for number in itertools.count():
            app.requests.clear()
            try:
                app.Order().run(f"order-{number}")
            except StoreUnavailable:
                print(number, len(app.requests))
                break
            if not number:
                print("going")
            # This leaves moments in which it owns nothing. They grow until a migration meets one.
            time.sleep(max(0.01, (time.monotonic() - began - 2) / 5))
        """
    )
    assert process.stdout.readline() == "going\n"
    migrated(cli)
    completed, steps_of_the_refused = map(int, process.communicate()[0].split())
    assert steps_of_the_refused == 0
    assert [(r.status, r.damage) for r in ops.find()] == [("completed", None)] * completed


def test_a_write_of_the_release_that_waits_for_the_migration_runs_no_step(frozen_database, release, spawn):
    def waiting_for(event):
        return frozen_database.server.execute(f"SELECT 1 FROM pg_stat_activity WHERE wait_event = '{event}'")

    frozen_database.execute(
        """CREATE FUNCTION public.wait() RETURNS event_trigger LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_advisory_xact_lock(7); END';
           CREATE EVENT TRIGGER wait ON ddl_command_end EXECUTE FUNCTION public.wait()"""
    )
    process = release.start(
        """
        app.Order().run("before"); app.requests.clear(); print("idle"); input()
        try:
            app.Order().run("during")
        except StoreUnavailable:
            print(app.requests)
        """
    )
    assert process.stdout.readline() == "idle\n"
    with psycopg.connect(frozen_database.location) as gate:
        gate.execute("SELECT pg_advisory_xact_lock(7)")
        migration = spawn("migrate")
        eventually(lambda: waiting_for("advisory"))
        print(file=process.stdin, flush=True)
        eventually(lambda: waiting_for("relation"))
    assert (migration.wait(), process.communicate()[0]) == (0, "[]\n")
    assert {record.id for record in ops.find()} == {*STORED, "before"}
