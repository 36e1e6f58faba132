"""A migration happens entirely or not at all, whenever it is killed and whoever else is there."""

import itertools
import json
import multiprocessing
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import suppress

import psycopg
import pytest

from sagadsl import StoreUnavailable, ops, recover
from sagadsl.store.migration import migrate
from tests.formats.conftest import Database, Sqlite
from tests.formats.test_version_1 import RECOVERED, STORED
from tests.formats.v1.app import Order
from tests.support.servers import Postgres, eventually, program

pytestmark = pytest.mark.slow


def histories(location):
    return [(r.id, r.held, r.damage, r.attention, r.state, r.history) for r in ops.find(store=location)]


def expected_histories(place):
    place.restore()
    migrate(place.location)
    return histories(place.location)


def assert_all_or_nothing(place, untouched, expected):
    """Return whether the killed migration had committed."""
    has_committed = place.dump() != untouched
    assert migrate(place.location) == (None if has_committed else len(STORED))
    assert histories(place.location) == expected
    return has_committed


def migrate_until_statement(location, number):
    connect, statements = sqlite3.connect, itertools.count()

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA cache_size = 1")  # Uncommitted pages reach the disk, as in a large store.
        connection.set_trace_callback(
            lambda sql: next(statements) == number and os.kill(os.getpid(), signal.SIGKILL)
        )
        return connection

    sqlite3.connect = traced
    migrate(location)


def test_a_kill_before_each_statement_on_sqlite_leaves_all_or_nothing(tmp_path):
    expected, outcomes = expected_histories(Sqlite(tmp_path / "whole.db")), []
    for number in itertools.count():
        place = Sqlite(tmp_path / f"{number}.db")
        place.restore()
        untouched = place.dump()
        process = multiprocessing.get_context("fork").Process(
            target=migrate_until_statement, args=(place.location, number)
        )
        process.start()
        process.join()
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL
        outcomes.append(assert_all_or_nothing(place, untouched, expected))
    assert outcomes == sorted(outcomes) and outcomes.count(False) > 40 and True in outcomes


@pytest.mark.timeout(600)
def test_a_kill_at_each_write_to_the_disk_on_sqlite_leaves_all_or_nothing(tmp_path):
    strace, expected, outcomes = program("strace"), expected_histories(Sqlite(tmp_path / "whole.db")), []
    code = "import sys; from sagadsl.store.migration import migrate; migrate(sys.argv[1])"
    for number in itertools.count(1):
        place = Sqlite(tmp_path / f"{number}.db")
        place.restore()
        untouched = place.dump()
        kill = ["-e", "trace=pwrite64", "-e", f"inject=pwrite64:signal=KILL:when={number}"]
        done = subprocess.run([strace, "-o", os.devnull, *kill, sys.executable, "-c", code, place.location])
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        outcomes.append(assert_all_or_nothing(place, untouched, expected))
    assert outcomes == sorted(outcomes) and set(outcomes) == {False, True}


# Every statement that copies rows lies between two that change the schema, and this stops after the nth.
STOP = """
CREATE SEQUENCE public.statements;
CREATE FUNCTION public.stop() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
    IF nextval('public.statements')::text = current_setting('test.stop_at', true) THEN
        PERFORM pg_sleep(600);
    END IF;
END $$;
CREATE EVENT TRIGGER stop ON ddl_command_end EXECUTE FUNCTION public.stop();
"""
STOPPED = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"


def stopping_at(database, number):
    return f"{database.location}?options=-c%20test.stop_at%3D{number}"


def is_up(server):
    with suppress(psycopg.OperationalError):
        return server.execute(STOPPED) == []


def kill_at(database, number):
    """Kill the client and the server's process after that statement. Return False if there was none."""
    server = database.server
    database.execute("SELECT setval('public.statements', 1, false)")
    client = multiprocessing.get_context("fork").Process(
        target=migrate, args=(stopping_at(database, number),)
    )
    client.start()
    eventually(lambda: server.execute(STOPPED) or not client.is_alive())
    stopped = server.execute(STOPPED)
    if stopped:
        client.kill()
        os.kill(stopped[0][0], signal.SIGKILL)
        eventually(lambda: is_up(server))
    client.join()
    return bool(stopped)


@pytest.mark.timeout(600)
def test_a_kill_after_each_statement_on_postgres_leaves_nothing(postgres):
    expected = expected_histories(Database(postgres))
    server = Postgres()  # The kill of one of its processes restarts a server, so this one is not shared.
    try:
        server.execute("ALTER SYSTEM SET fsync = off")  # It is the processes that die, and not the machine.
        server.control("reload")
        database = Database(server)
        database.restore()
        database.execute(STOP)

        def dump():
            return [line for line in database.dump().splitlines() if "setval" not in line]

        untouched, number = dump(), 1
        while kill_at(database, number):
            assert dump() == untouched
            number += 1
        assert number > 40
        assert histories(database.location) == expected
    finally:
        server.stop()


def test_ctrl_c_cancels_a_migration_on_postgres(frozen_database, spawn, cli):
    frozen_database.execute(STOP)
    process = spawn("migrate", "--store", stopping_at(frozen_database, 30))
    eventually(lambda: frozen_database.server.execute(STOPPED))
    process.send_signal(signal.SIGINT)
    assert process.wait() == 1
    assert cli.json("migrate")["converted"] == len(STORED)


def at_once(*works):
    context = multiprocessing.get_context("fork")
    line, results = context.Barrier(len(works)), context.SimpleQueue()
    processes = [context.Process(target=lambda w=work: (line.wait(), results.put(w()))) for work in works]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * len(works)
    return [results.get() for _ in works]


def test_a_disk_that_fills_up_leaves_the_old_store(tmp_path):
    place = Sqlite(tmp_path / "full.db")
    place.restore()
    untouched = place.dump()

    def migrate_with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(place.location),) * 2)
        with pytest.raises(StoreUnavailable, match=r"cannot be migrated.*full"):
            migrate(place.location)

    at_once(migrate_with_little_room)
    assert place.dump() == untouched
    assert migrate(place.location) == len(STORED)


def test_of_several_migrators_exactly_one_converts(frozen):
    results = at_once(*[lambda: migrate(frozen.location)] * 4)
    assert sorted(results, key=bool) == [None, None, None, len(STORED)]
    assert sorted(recover().recovered) == sorted(RECOVERED)


def test_a_process_of_this_release_is_refused_until_the_migration_has_committed(frozen, spawn):
    refusals, process = set(), None
    for number in itertools.count():
        try:
            Order().run(f"new-{number}")
            break
        except StoreUnavailable as error:
            refusals.add("`sagadsl migrate`" in str(error))
        process = process or spawn("migrate", "--json")
        assert process.poll() in (None, 0)
    assert json.loads(process.communicate()[0])["converted"] == len(STORED)
    assert refusals == {True}
    assert [(r.id, r.status) for r in ops.find() if r.id not in STORED] == [(f"new-{number}", "completed")]
    assert sorted(recover().recovered) == sorted(RECOVERED)
