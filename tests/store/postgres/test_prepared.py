"""Commits are prepared statements, but only in a session that is this process's own."""

import pytest

import sagadsl
from sagadsl import ops
from sagadsl.engine.configuration import settings
from tests.engine.workers.shop import Order
from tests.support.systems import posix_only

PREPARED = b"SELECT count(*) FROM pg_prepared_statements WHERE name LIKE 'sagadsl%'"


def on_the_commits_line(sql):
    return settings.active().open_store()._commits.execute(sql, None, False, 5)


def complete(id):
    order = Order()
    with order.transaction(id=id):
        order.reserve()
        order.ship()
    assert ops.get(id).status == "completed"


@pytest.mark.parametrize(
    ("server", "expected"), [("postgres", b"2"), pytest.param("pgbouncer", b"0", marks=posix_only)]
)
def test_commits_are_prepared_unless_there_is_a_pooler(request, database, world, server, expected):
    sagadsl.configure(store=request.getfixturevalue(server).url(database))
    complete("a")
    complete("b")
    # PgBouncer hands out its sessions in turn, so this sees each of them.
    assert {on_the_commits_line(PREPARED).get_value(0, 0) for _ in range(6)} == {expected}


def test_a_new_connection_prepares_them_again(database, world):
    complete("a")
    settings.active().open_store()._commits.close()
    complete("b")
    assert on_the_commits_line(PREPARED).get_value(0, 0) == b"2"


def test_a_session_that_loses_its_statements_costs_no_step_and_is_given_no_more(database, world):
    """So it goes behind a pooler that passes the server's own greeting on."""
    world.on["reserve"] = lambda: on_the_commits_line(b"DEALLOCATE ALL")
    complete("a")
    complete("b")
    assert world.calls == ["reserve a", "ship a", "reserve b", "ship b"]
    assert on_the_commits_line(PREPARED).get_value(0, 0) == b"0"
