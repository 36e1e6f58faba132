"""Several stores in one PostgreSQL database."""

import subprocess
import sys
from urllib.parse import quote

import pytest

from sagadsl import StoreUnavailable, UsageError, ops, recover, saga, step

undone = []


@step
def charge(order):
    return order


@charge.compensate
def refund(order):
    undone.append(order)


@step
def notify():
    raise TimeoutError


def pause(id, store, timeout="1h"):
    with saga.transaction(id=id, store=store) as tx:
        charge(id)
        tx.pause(timeout)


def ids(store):
    return [record.id for record in ops.find(store=store)]


def date_from_the_first_release(postgres, name):
    """Make all that the usual store holds look as it does after `sagadsl migrate`."""
    changes = "migrated = date_part('epoch', now()), identity = sagadsl.saga_identity(tableoid, NULL)"
    postgres.execute(f"UPDATE sagadsl.saga_schema SET {changes}", name)


def printed_sql(store):
    return subprocess.check_output([sys.executable, "-m", "sagadsl", "schema", "--store", store], text=True)


@pytest.fixture
def name(postgres):
    undone.clear()
    return postgres.new_database()


@pytest.fixture
def url(postgres, name):
    return postgres.url(name)


@pytest.mark.parametrize("shops", ["?schema=shop", "?schema=public", ""])
def test_one_application_never_recovers_anothers_work(url, shops):
    recover(store=f"{url}?schema=billing")
    pause("order", url + shops, timeout=0.001)
    assert recover(store=f"{url}?schema=billing").recovered == []
    assert (undone, ids(f"{url}?schema=billing")) == ([], [])
    assert recover(store=url + shops).recovered == undone == ["order"]


def test_each_spelling_of_a_schema_leads_to_its_store(url):
    pause("own", f"{url}?schema=shop")
    pause("usual", url)
    assert ids(f"{url}?schema=public") == ids(f"{url}?schema=sagadsl") == ids(f"{url}?schema=") == ["usual"]
    assert ids(f"jdbc:{url}?currentSchema=Shop,public") == ["own"]


@pytest.mark.parametrize("schema", ["Shop-EU", "注文 2", "a\"; b' $$ ? \\1 %s saga_x sagadsl --"])
def test_a_schemas_name_is_only_text(postgres, name, url, schema):
    store = f"{url}?schema={quote(schema, safe='')}"
    with pytest.raises(TimeoutError), saga.transaction(id="a", store=store):
        notify()
    ops.resolve("a", reason="checked", store=store)
    assert ops.prune(0, store=store) == 1
    assert ops.stats(store=store).store.endswith(f"/{name}?schema={quote(schema, safe='')}")
    made = postgres.execute("SELECT schemaname FROM pg_tables WHERE tablename = 'saga_log'", name)
    assert made == [(f"sagadsl_{schema}",)]


def test_a_name_that_the_server_would_cut_short_is_refused(url):
    with pytest.raises(UsageError, match="at most 55 bytes"):
        pause("a", f"{url}?schema={'é' * 28}")


@pytest.mark.parametrize("work", ["paused", "in doubt"])
def test_work_from_when_the_schema_was_ignored_is_not_left_behind(postgres, name, url, work):
    if work == "paused":
        pause("old", url)
    else:
        with pytest.raises(TimeoutError), saga.transaction(id="old", store=url):
            notify()
    date_from_the_first_release(postgres, name)
    store = f"{url}?schema=shop"
    for use in (lambda: pause("new", store), lambda: recover(store=store), lambda: ids(store)):
        with pytest.raises(
            StoreUnavailable, match=r"unfinished transactions.*take the schema out of the URL"
        ):
            use()
    assert ids(url) == ["old"]


def test_finished_work_from_then_and_unfinished_work_since_are_no_obstacle(postgres, name, url):
    with saga.transaction(id="old", store=url):
        charge("old")
    date_from_the_first_release(postgres, name)
    pause("since", url)
    pause("new", f"{url}?schema=shop")
    assert ids(f"{url}?schema=shop") == ["new"]


def test_the_printed_sql_creates_the_urls_store_and_earlier_work_is_still_mentioned(
    postgres, name, url, caplog
):
    pause("old", url)
    date_from_the_first_release(postgres, name)
    postgres.execute(printed_sql(f"{url}?schema=Shop"), name)
    pause("new", f"{url}?schema=Shop")
    assert ids(f"{url}?schema=Shop") == ["new"]
    assert "holds unfinished transactions" in caplog.text
