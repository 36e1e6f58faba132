"""submit(connection=): the application's rows and the transaction commit together, or neither does."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session

import sagadsl
from sagadsl import DuplicateTransaction, UsageError, ops, recover
from tests.engine.flows.kit import Job, deploy, world


@pytest.fixture(params=["postgres", pytest.param("pgbouncer", marks=pytest.mark.slow)])
def url(request, postgres, shared_database, monkeypatch):
    postgres.execute("DROP SCHEMA IF EXISTS sagadsl CASCADE", shared_database)
    url = request.getfixturevalue(request.param).url(shared_database)
    monkeypatch.setenv("SAGADSL_STORE", url)
    sagadsl.configure(store=url)
    deploy(lambda job: job.do(f"n{job.size}"))
    return url


def for_sqlalchemy(url):
    return url.replace("postgresql://", "postgresql+psycopg://")


@pytest.fixture(params=["psycopg", "session", "connection"])
def connection(request, url):
    if request.param == "psycopg":
        with psycopg.connect(url, row_factory=psycopg.rows.dict_row, prepare_threshold=None) as made:
            yield made
        return
    engine = sqlalchemy.create_engine(for_sqlalchemy(url), connect_args={"prepare_threshold": None})
    with Session(engine) if request.param == "session" else engine.connect() as made:
        yield made
    engine.dispose()


def test_it_runs_if_and_only_if_the_database_transaction_commits(connection):
    Job(1).submit("100% :odd ? $1 é", connection=connection)
    connection.rollback()
    Job(2).submit("100% :odd ? $1 é", connection=connection, lock="a", labels={"a": "b"})
    assert recover().recovered == []
    connection.commit()
    assert (len(recover().recovered), len(ops.find(labels={"a": "b"})), world.ledger) == (1, 1, ["n2"])


def test_a_duplicate_leaves_the_transaction_usable(connection):
    Job(1).submit("job", connection=connection)
    with pytest.raises(DuplicateTransaction) as caught:
        Job(1).submit("job", connection=connection)
    with pytest.raises(DuplicateTransaction, match="'size'"):
        Job(2).submit("job", connection=connection, on_duplicate="join")
    handle = Job(1).submit("job", connection=connection, on_duplicate="join")
    connection.commit()
    recover()
    assert (caught.value.status, handle.result(timeout=0)) == ("queued", "N1")


def test_two_requests_with_one_id_wait_for_each_other(url):
    with psycopg.connect(url) as first, psycopg.connect(url) as second, ThreadPoolExecutor() as pool:
        Job().submit("job", connection=first)
        repeat = pool.submit(Job().submit, "job", connection=second, on_duplicate="join")
        first.commit()
        assert repeat.result().id == "job"
    assert recover().recovered == ["job"]


async def test_async_connections_and_sessions(url):
    engine = create_async_engine(for_sqlalchemy(url), connect_args={"prepare_threshold": None})
    async with await psycopg.AsyncConnection.connect(url) as connection, AsyncSession(engine) as session:
        for size, one in enumerate([connection, session]):
            with pytest.raises(UsageError, match="submit_async"):
                Job(size).submit(connection=one)
            await Job(9).submit_async(connection=one)
            await one.rollback()
            await Job(size).submit_async(connection=one)
            await one.commit()
    await engine.dispose()
    await sagadsl.recover_async()
    assert sorted(world.ledger) == ["n0", "n1"]


def test_inside_djangos_atomic(url, scripts):
    scripts.run("""
        import django, psycopg
        from django.conf import settings

        given = psycopg.conninfo.conninfo_to_dict(os.environ["SAGADSL_STORE"])
        database = {name.upper(): given.get(name, "") for name in ("user", "password", "host", "port")}
        database |= {"ENGINE": "django.db.backends.postgresql", "NAME": given["dbname"]}
        settings.configure(DATABASES={"default": database})
        django.setup()
        from django.db import connection, transaction

        @saga
        class Order:
            @step
            def charge(self):
                note(current().id)

        for id in "rolled back", "committed":
            with transaction.atomic():
                try:
                    Order().submit(id)
                except UsageError as error:
                    assert "connection=" in str(error)
                Order().submit(id, connection=connection)
                transaction.set_rollback(id == "rolled back")
        recover()
    """)
    assert scripts.ledger == ["committed"]


def test_another_database_is_refused_and_stays_usable(url, postgres):
    for has_a_store in False, True:
        other = postgres.url(postgres.new_database())
        if has_a_store:
            recover(store=other)
        with psycopg.connect(other) as connection:
            with pytest.raises(UsageError, match="does not hold the store"):
                Job().submit(connection=connection)
            assert connection.execute("SELECT 1").fetchall() == [(1,)]
    with pytest.raises(UsageError, match="not a sqlite3"):
        Job().submit(connection=sqlite3.connect(":memory:"))


def test_a_sqlite_store_is_refused():
    with pytest.raises(UsageError, match="PostgreSQL"):
        Job().submit(connection=object())
