import asyncio
import itertools
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta

import psycopg
import pytest
from psycopg.rows import dict_row

from sagadsl import UsageError, barrier

FORWARD, UNDO, CONFIRM = "forward", "compensate", "confirm"
KINDS = ["sqlite", "sqlite-begin", "sqlite-wal-begin", "postgres", "postgres-begin"]
if sys.version_info >= (3, 12):
    KINDS += ["sqlite-modern", "sqlite-modern-begin"]


class Service:
    """A database that has never seen the barrier. The "begin" kinds are in autocommit mode."""

    def __init__(self, kind, location):
        self.kind, self.location, self.explicit = kind, location, kind.endswith("begin")
        with closing(self.connect()) as connection:
            if "wal" in kind:
                connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("DROP TABLE IF EXISTS sagadsl_barrier")
            connection.execute("DROP TABLE IF EXISTS work")
            connection.execute("CREATE TABLE work (step_key TEXT, direction TEXT)")
            connection.commit()

    def connect(self):
        if self.kind.startswith("postgres"):
            return psycopg.connect(self.location, autocommit=self.explicit)
        if "modern" in self.kind:
            return sqlite3.connect(self.location, timeout=60, autocommit=self.explicit)
        return sqlite3.connect(self.location, timeout=60, isolation_level=None if self.explicit else "")

    @contextmanager
    def transaction(self, commit=True):
        with closing(self.connect()) as connection:
            if self.explicit:
                connection.execute("BEGIN")
            yield connection
            if commit:
                connection.execute("COMMIT") if self.explicit else connection.commit()

    def call(self, key, direction, commit=True, before=lambda: None, after=lambda: None):
        with self.transaction(commit) as connection:
            before()
            if admitted := barrier.enter(connection, key, direction):
                connection.execute(f"INSERT INTO work VALUES ('{key}', '{direction}')")
            after()
        return admitted

    def work(self, key):
        with self.transaction() as connection:
            rows = connection.execute(f"SELECT direction FROM work WHERE step_key = '{key}'")
            return sorted((direction for (direction,) in rows), reverse=True)


@pytest.fixture(scope="session")
def service_database(postgres):
    return postgres.new_database()


@pytest.fixture
def url(postgres, service_database):
    postgres.execute("DROP TABLE IF EXISTS sagadsl_barrier", service_database)
    return postgres.url(service_database)


@pytest.fixture(params=KINDS)
def service(request, tmp_path):
    on_postgres = request.param.startswith("postgres")
    return Service(request.param, request.getfixturevalue("url") if on_postgres else tmp_path / "service.db")


@pytest.fixture
def memory():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def test_repeats_empty_undos_and_late_calls_are_absorbed(service):
    stories = [
        [(FORWARD, True), (FORWARD, False), (UNDO, True), (UNDO, False), (FORWARD, False), (CONFIRM, False)],
        [(UNDO, False), (FORWARD, False), (UNDO, False), (CONFIRM, False)],
        [(FORWARD, True), (CONFIRM, True), (CONFIRM, False), (FORWARD, False), (UNDO, False)],
    ]
    with service.transaction() as connection:
        for key, story in enumerate(stories):
            assert [(way, barrier.enter(connection, f"key-{key}", way)) for way, _ in story] == story


def test_work_that_was_rolled_back_counts_as_never_done(service):
    assert service.call("again", FORWARD, commit=False)
    assert service.call("again", FORWARD)
    assert service.call("again", UNDO, commit=False)
    assert service.call("again", UNDO)
    assert service.work("again") == [FORWARD, UNDO]

    assert service.call("refused", FORWARD, commit=False)
    assert not service.call("refused", UNDO)


@pytest.mark.parametrize("commit", [True, False])
def test_the_first_call_neither_commits_nor_breaks_the_callers_transaction(service, commit):
    with service.transaction(commit) as connection:
        connection.execute("INSERT INTO work VALUES ('k', 'before')")
        assert barrier.enter(connection, "k", FORWARD)
        connection.execute("INSERT INTO work VALUES ('k', 'after')")
    assert service.work("k") == (["before", "after"] if commit else [])
    assert service.call("k", FORWARD) is not commit


def test_a_connection_can_go_on_after_its_new_table_was_rolled_back(service):
    with closing(service.connect()) as connection:
        for _ in range(2):
            if service.explicit:
                connection.execute("BEGIN")
            connection.execute("INSERT INTO work VALUES ('k', 'before')")
            assert barrier.enter(connection, "k", FORWARD)
            connection.execute("ROLLBACK") if service.explicit else connection.rollback()


@pytest.mark.parametrize("keys", ["aaaaaa", "abcdef"])
def test_threads_can_make_the_first_call_together(service, keys):
    together = threading.Barrier(len(keys))
    with ThreadPoolExecutor(len(keys)) as pool:
        answers = list(pool.map(lambda key: service.call(key, FORWARD, before=together.wait), keys))
    assert answers.count(True) == len(set(keys))


@pytest.mark.parametrize("first_commits", [True, False])
def test_a_forward_call_and_two_undos_net_to_zero_in_every_order(service, first_commits):
    """The first holds its transaction open until the other two are on their way in."""
    for place in range(3):
        first, *rivals = [FORWARD if turn == place else UNDO for turn in range(3)]
        key, inside = f"key-{place}", threading.Barrier(3)
        with ThreadPoolExecutor(3) as pool:
            calls = [pool.submit(service.call, key, first, first_commits, after=inside.wait)]
            calls += [pool.submit(service.call, key, way, before=inside.wait) for way in rivals]
        for call in calls:
            call.result()
        if not first_commits:
            assert service.work(key) in ([], [FORWARD, UNDO])
        else:
            assert service.work(key) == ([FORWARD, UNDO] if first == FORWARD else [])
        assert not service.call(key, FORWARD)


def test_a_free_for_all_nets_to_zero(service):
    together, keys = threading.Barrier(3), [f"key-{number}" for number in range(6)]
    orders = itertools.permutations([FORWARD, UNDO, UNDO])
    with ThreadPoolExecutor(3) as pool:
        for key, order in zip(keys, orders, strict=True):
            for call in [pool.submit(service.call, key, way, before=together.wait) for way in order]:
                call.result()
            assert service.work(key) in ([], [FORWARD, UNDO])


def test_autocommit_with_no_transaction_is_refused_and_records_nothing(service):
    with closing(service.connect()) as connection:
        if service.explicit:
            with pytest.raises(UsageError, match=r"autocommit.*BEGIN"):
                barrier.enter(connection, "k", FORWARD)
        else:  # the driver opens one, and closing rolls it back
            assert barrier.enter(connection, "k", FORWARD)
    assert service.call("k", FORWARD)


def test_prune_forgets_old_keys_only(service):
    with service.transaction() as connection:
        assert barrier.prune(connection, older_than="30d") == 0
        for key in ("old", "undone lately"):
            barrier.enter(connection, key, FORWARD)
        connection.execute("UPDATE sagadsl_barrier SET at = at - 31 * 86400")
        barrier.enter(connection, "undone lately", UNDO)
        barrier.enter(connection, "new", FORWARD)
    with service.transaction() as connection:
        assert barrier.prune(connection, older_than=timedelta(days=32)) == 0
        assert barrier.prune(connection, older_than="30d") == 1
    assert [service.call(key, FORWARD) for key in ("old", "undone lately", "new")] == [True, False, False]


def test_a_confirm_is_done_once_even_if_its_step_was_pruned(memory):
    barrier.enter(memory, "k", FORWARD)
    assert barrier.prune(memory, older_than=0) == 1
    assert [barrier.enter(memory, "k", way) for way in (CONFIRM, CONFIRM, FORWARD)] == [True, False, False]


def test_keys_stay_text_and_directions_may_be_in_any_case(service):
    key = "'; DROP TABLE work; -- %s ? {now}"
    with service.transaction() as connection:
        assert barrier.enter(connection, key, "Forward")
        assert barrier.enter(connection, key, " COMPENSATE ")
    assert service.work("k") == []


@pytest.mark.parametrize(
    ("key", "direction", "message"),
    [
        (None, FORWARD, "step_key must be text"),
        ("", FORWARD, "1 to 255"),
        ("k" * 256, FORWARD, "1 to 255"),
        ("k\0", FORWARD, "NUL"),
        ("k", "cancel", "'forward', 'compensate' or 'confirm', not 'cancel'"),
    ],
)
def test_bad_input_is_refused(memory, key, direction, message):
    with pytest.raises(UsageError, match=message):
        barrier.enter(memory, key, direction)


def test_something_other_than_a_connection_is_refused_with_where_to_find_one(memory):
    with pytest.raises(UsageError, match=r"a sqlite3\.Cursor.*SQLAlchemy"):
        barrier.enter(memory.cursor(), "k", FORWARD)
    with pytest.raises(UsageError, match="blocking, so call enter"):
        asyncio.run(barrier.enter_async(memory, "k", FORWARD))


async def test_async_psycopg_connections_have_the_same_barrier(url):
    async with await psycopg.AsyncConnection.connect(url) as connection:
        answers = [await barrier.enter_async(connection, "k", way) for way in (FORWARD, UNDO, UNDO, FORWARD)]
        assert answers == [True, True, False, False]
        assert await barrier.prune_async(connection, older_than=0) == 1
        with pytest.raises(UsageError, match="await enter_async"):
            barrier.enter(connection, "k", FORWARD)


def test_psycopgs_factories_and_pipeline_mode_change_nothing(url):
    options = {"row_factory": dict_row, "cursor_factory": psycopg.RawCursor, "autocommit": True}
    with psycopg.connect(url, **options) as connection, connection.pipeline():
        with connection.transaction():
            answers = [barrier.enter(connection, "k", way) for way in (FORWARD, FORWARD, UNDO, UNDO)]
        connection.execute("SELECT 1")
        with pytest.raises(UsageError, match="autocommit"):
            barrier.enter(connection, "k", FORWARD)
    assert answers == [True, False, True, False]


def test_an_undo_that_cannot_see_the_forward_call_fails_rather_than_skips(url):
    service = Service("postgres", url)
    service.call("other", FORWARD)
    with closing(service.connect()) as connection:
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        connection.execute("SELECT count(*) FROM work")
        service.call("k", FORWARD)
        with pytest.raises(psycopg.errors.SerializationFailure):
            barrier.enter(connection, "k", UNDO)
        connection.rollback()
        assert barrier.enter(connection, "k", UNDO)


def test_a_role_that_may_not_create_tables_uses_one_made_from_the_schema(url):
    with closing(psycopg.connect(url)) as connection:
        connection.execute(barrier.SCHEMA)
        connection.execute("CREATE ROLE barrier_user")
        connection.execute("GRANT SELECT, INSERT, UPDATE ON sagadsl_barrier TO barrier_user")
        connection.execute("SET LOCAL ROLE barrier_user")
        assert barrier.enter(connection, "k", FORWARD)
        assert barrier.enter(connection, "k", UNDO)


def test_it_works_through_pgbouncer(url, pgbouncer, service_database):
    through = pgbouncer.url(service_database)
    with psycopg.connect(through) as one, psycopg.connect(through) as other:
        for number in range(8):
            assert barrier.enter(one, f"key-{number}", FORWARD)
            one.commit()
            assert barrier.enter(other, f"key-{number}", UNDO)
            other.commit()
