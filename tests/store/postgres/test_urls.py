"""The URLs that people paste work, and their passwords show nowhere."""

import logging
import traceback
from contextlib import suppress
from urllib.parse import quote

import pytest

import sagadsl
from sagadsl import SagaError, StoreUnavailable, UsageError, Worker, ops, saga, step
from sagadsl.engine.configuration import settings
from tests.support.servers import PASSWORD, free_port

SECRET = "Zq7hunter2"


@step
def ping():
    return "pong"


def transact():
    with saga.transaction() as tx:
        ping()
    return tx


@pytest.mark.parametrize(
    "spelling",
    [
        "postgres://saga:{password}@{place}/{database}",
        "PostgreSQL://saga:{password}@{place}/{database}?SSLMode=disable",
        "postgresql+psycopg://saga:{password}@{place}/{database}?",
        "POSTGRESQL+ASYNCPG://saga:{password}@{place}/{database}?ssl=false&prepared_statement_cache_size=0",
        "postgresql://saga:{password}@{place}/{database}?pgbouncer=true&schema=public&connection_limit=1",
        "jdbc:postgresql://{place}/{database}?user=saga&password={password}&currentSchema=public",
        ' "postgresql://saga:{password}@{place}/{database}"\n',
        "postgresql://saga:{password}@127.0.0.1:{unused},{place}/{database}",
        "host=127.0.0.1 port={port} dbname={database} user=saga password={password}",
    ],
)
def test_a_pasted_url_reaches_the_same_store(postgres, database, spelling):
    place = {"place": f"127.0.0.1:{postgres.port}", "port": postgres.port, "unused": free_port()}
    sagadsl.configure(store=spelling.format(password=PASSWORD, database=database, **place))
    assert ops.get(transact().id, store=postgres.url(database)).status == "completed"


@pytest.mark.parametrize("form", ["raw", "encoded", "parameter", "keyword"])
def test_a_password_may_hold_special_characters(postgres, database, connect, form):
    password, place = "p@ss://w#rd?%z+é", f"127.0.0.1:{postgres.port}/{database}"
    postgres.execute(f"CREATE ROLE odd_{form} LOGIN SUPERUSER PASSWORD '{password}'")
    store = connect(
        {
            "raw": f"postgresql://odd_raw:{password}@{place}",
            "encoded": f"postgresql://odd_encoded:{quote(password, safe='')}@{place}",
            "parameter": f"postgresql://odd_parameter@{place}?password={password}",
            "keyword": f"host=127.0.0.1 port={postgres.port} dbname={database} user=odd_keyword "
            f"password={password}",
        }[form]
    )
    assert store.header("absent") is None
    assert store.name == f"postgresql://odd_{form}@{place}"


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("postgresql://saga:{secret}@{place}/{database}", "authentication failed"),
        ("postgresql://saga:{secret}@x/y@{place}/{database}", "authentication failed"),
        ("postgresql://saga:{secret}%zz@{place}/{database}", "authentication failed"),
        ("postgresql://saga@{place}/{database}?password={secret}", "authentication failed"),
        ("postgresql://saga:{right}@{place}/nowhere", "does not exist"),
        ("postgresql://saga:{secret}@127.0.0.1:{unused}/shop", "refused"),
        ("postgresql://saga:{secret}@{place}/shop?sslmode=require", "SSL"),
        ("postgresql://saga:{secret}@{place}/shop?sslmode=sometimes", "sslmode"),
        ("postgresql://saga:{secret}@{place}/shop?colour=red", "cannot be read"),
        ("postgresql://saga:{secret}?a={secret}@{place}/shop", "cannot be read"),
        ("postgresql://saga:{secret}/shop", "cannot be read"),
        ("postgresql://saga:{secret}@[::1/shop", "cannot be read"),
        ("host=127.0.0.1 password=two {secret}", "cannot be read"),
        ("dbname=postgresql://saga:{secret}@{place}/shop", "cannot be read"),
        ("postgressql://saga:{secret}@{place}/shop", "no known kind"),
        ("DATABASE_URL=postgresql://saga:{secret}@{place}/shop", "not shown"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_password(postgres, shared_database, caplog, url, complaint):
    place = {"place": f"127.0.0.1:{postgres.port}", "unused": free_port(), "database": shared_database}
    url = url.format(secret=SECRET, right=PASSWORD, **place)
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "psycopg")
    shown = []
    with suppress(UsageError):
        sagadsl.configure(lease=0.05)
        sagadsl.configure(store=url)
        store = settings.active().open_store()
        shown += [repr(settings.active()), repr(store), store.name, repr(Worker(store=url))]
    for use in (lambda: saga.transaction(id="a", store=url).__enter__(), lambda: sagadsl.recover(store=url)):
        with pytest.raises((UsageError, StoreUnavailable), match=complaint) as raised:
            use()
        shown += traceback.format_exception(raised.value)
        error = raised.value
        while error is not None:  # an error tracker also reads a context that is suppressed
            assert isinstance(error, SagaError)
            shown += [repr(error), repr(vars(error))]
            error = error.__cause__ or error.__context__
    text = "".join(shown) + caplog.text
    assert SECRET not in text and PASSWORD not in text


@pytest.mark.parametrize("place", ["db", "[::1]:6432", "one:5432,two:5433", "%2Frun%2Fpostgresql"])
def test_a_store_goes_by_its_url_without_the_password(connect, place):
    assert connect(f"postgres://app:{SECRET}@{place}/shop").name == f"postgresql://app@{place}/shop"


def test_a_worker_refuses_a_wrong_password_at_once_and_waits_for_a_server_that_is_down(postgres):
    sagadsl.configure(lease=0.05)
    wrong = postgres.url("postgres").replace(PASSWORD, SECRET)
    with pytest.raises(StoreUnavailable, match="authentication failed"), Worker(store=wrong):
        pass
    with Worker(store=f"postgresql://saga@127.0.0.1:{free_port()}/shop"):
        pass
