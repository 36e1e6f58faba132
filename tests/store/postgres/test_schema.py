"""Creating the tables, and living in the application's database."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import sagadsl
from sagadsl import Status, StoreUnavailable, ops, saga, step
from sagadsl.store.postgres.schema import postgres_schema
from tests.store.test_conformance import draft


@step
def charge():
    raise TimeoutError


def use_every_table():
    """Leave a doubt, close it, and prune the transaction."""
    with pytest.raises(TimeoutError), saga.transaction(id="a"):
        charge()
    assert sagadsl.recover() == sagadsl.RecoveryReport()
    assert ops.get("a").in_doubt == ["charge"]
    ops.resolve("a", reason="checked")
    assert ops.prune(0) == 1


@pytest.fixture
def app(postgres, database):
    """Configures the store for the role `app`, which may create nothing."""
    postgres.execute("CREATE ROLE app LOGIN PASSWORD 'app-pw'")
    sagadsl.configure(store=f"postgresql://app:app-pw@127.0.0.1:{postgres.port}/{database}")
    yield
    postgres.execute("DROP OWNED BY app CASCADE; DROP ROLE app", database)


@pytest.mark.parametrize("server", ["postgres", "pgbouncer"])
def test_sixteen_first_users_make_one_schema(request, postgres, database, connect, server):
    stores = [connect(request.getfixturevalue(server).url(database)) for _ in range(16)]
    line = threading.Barrier(16)
    with ThreadPoolExecutor(16) as threads:
        list(threads.map(lambda store: (line.wait(), store.open()), stores))
    assert postgres.execute("SELECT version FROM sagadsl.saga_schema", database) == [(2,)]


def test_a_role_that_may_not_create_tables_works_once_the_printed_sql_has_run(postgres, database, app):
    with pytest.raises(StoreUnavailable, match=r"permission denied.*`sagadsl schema`"):
        use_every_table()
    postgres.execute(postgres_schema(), database)
    with pytest.raises(StoreUnavailable, match=r"permission denied.*rights to grant"):
        use_every_table()
    postgres.execute("".join(re.findall(r"(?m)^-- +(GRANT .*)", postgres_schema())), database)
    use_every_table()


def test_a_role_that_owns_an_empty_schema_creates_the_tables_in_it(postgres, database, app):
    postgres.execute("CREATE SCHEMA sagadsl AUTHORIZATION app", database)
    use_every_table()


def test_a_store_from_a_newer_release_is_refused_untouched(postgres, database):
    postgres.execute(f"{postgres_schema()}\nUPDATE sagadsl.saga_schema SET version = 3", database)
    for use in (use_every_table, sagadsl.recover, ops.find, sagadsl.Worker().__enter__):
        with pytest.raises(StoreUnavailable, match=r"schema version 3.*Upgrade sagadsl"):
            use()
    rows = "(SELECT count(*) FROM sagadsl.saga_transactions) + (SELECT count(*) FROM sagadsl.saga_leases)"
    assert postgres.execute(f"SELECT version, {rows} FROM sagadsl.saga_schema", database) == [(3, 0)]


def test_the_applications_tables_of_the_same_names_are_left_alone(postgres):
    database = postgres.new_database()
    names = re.findall(r"CREATE TABLE sagadsl\.(\w+)", postgres_schema())
    postgres.execute("".join(f"CREATE TABLE {name} AS SELECT 7 AS mine;" for name in names), database)
    outside = """SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace
                 UNION SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace"""
    sagadsl.configure(store=postgres.url(database))

    use_every_table()

    assert sorted(name for (name,) in postgres.execute(outside, database)) == sorted(names)
    mine = postgres.execute(" UNION ALL ".join(f"TABLE {name}" for name in names), database)
    assert mine == [(7,)] * len(names)


def test_a_database_without_an_encoding_takes_any_text(postgres):
    @step(name="请求")
    def request(text):
        raise TimeoutError(text)

    postgres.execute("CREATE DATABASE unencoded ENCODING SQL_ASCII TEMPLATE template0")
    sagadsl.configure(store=postgres.url("unencoded"))
    use_every_table()
    with pytest.raises(TimeoutError), saga.transaction(id="é🧾"):
        request("é🧾\0\ud800")
    record = ops.get("é🧾")
    assert (record.status, record.attention, record.steps[0].name) == ("compensated", ["in_doubt"], "请求")


@pytest.mark.parametrize(
    "setting", ["extra_float_digits=0", "default_transaction_isolation=serializable", "search_path=nowhere"]
)
def test_the_servers_settings_change_nothing(postgres, database, connect, setting):
    store = connect(f"{postgres.url(database)}?options=-c{setting}")
    sagadsl.configure(store=store)
    use_every_table()
    for batch in range(10):  # each has a time of its own, and a rounded one would repeat or skip a row
        store.apply(
            [draft(store, f"{batch}{half}", Status.PAUSED, due_in=0).next_write() for half in "ab"], True
        )
    found = []
    while len(found) <= 20 and (page := store.due(store.now() + 1, found[-1] if found else None, 1)):
        found += page
    assert len(set(found)) == len(found) == 20
