"""Finished transactions cost the unfinished ones nothing, and a backlog needs no more memory than a page."""

import gc
import re
import sqlite3
from collections import Counter
from contextlib import suppress

import pytest

import sagadsl
from benchmarks.bulk import connection, fill
from sagadsl import Worker, ops, saga
from sagadsl.engine.workers import piles
from sagadsl.store.location import close_stores
from sagadsl.store.records import Header
from tests.engine.workers.shop import Order, fail, orphans, status
from tests.support.servers import eventually

FINISHED = 5_000


def daily_work(world):
    """All that runs without a person asking, and the operator's look at what needs attention."""
    Order().run(id="a")
    with (order := Order()).transaction(id="paused") as tx:
        order.reserve()
        tx.pause(1000)
    with saga.resume("paused"):
        pass
    orphans(1, prefix="strange", reference="next_release.Order")
    [id] = orphans(1)
    world.on["release"] = fail
    sagadsl.configure(on_alert=(alerts := []).append)
    with Worker(poll=0.05):
        eventually(lambda: status(id) == "compensation_failed" and len(alerts) == 2)
    sagadsl.recover()
    assert len(ops.find(attention=True)) == 2
    assert ops.find(status="paused") == []
    assert len(ops.find(saga="next_release.Order")) == 1
    close_stores()


@pytest.mark.slow
def test_on_sqlite_every_query_searches_an_index(sqlite_store, world, monkeypatch):
    def traced(*args, **options):
        made = connect(*args, **options)
        made.set_trace_callback(statements.add)
        return made

    fill(sqlite_store, FINISHED)
    close_stores()
    statements, connect = set(), sqlite3.connect
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", traced)
        daily_work(world)

    queries = [
        sql for sql in statements if re.match(r"(?s)\s*(WITH|SELECT|INSERT|UPDATE|DELETE).*saga_", sql)
    ]
    assert len(queries) > 20
    with connection(sqlite_store) as database:
        for sql in queries:
            plan = [row[-1] for row in database.execute(f"EXPLAIN QUERY PLAN {sql}")]
            assert not [
                line
                for line in plan
                if re.match(r"SCAN (t|l|m|saga_(?!flags|owners|identity|encryption)\w+)\b", line)
            ], (sql, plan)
            # A search can still be of a range that holds everything, so count the steps too.
            database.set_progress_handler(lambda: True, FINISHED)
            database.execute("BEGIN")
            with suppress(sqlite3.IntegrityError):
                database.execute(sql).fetchall()
            database.set_progress_handler(None, 0)
            database.execute("ROLLBACK")


@pytest.mark.parametrize("analysed", [False, True])
@pytest.mark.slow
def test_on_postgres_every_query_searches_an_index(postgres, database, world, monkeypatch, analysed):
    from psycopg import RawCursor

    from sagadsl.store.postgres.line import Line

    def traced(line, sql, values, *rest):
        if values is not None:
            statements[sql.decode()] = [None if value is None else value.decode() for value in values]
        return execute(line, sql, values, *rest)

    fill(postgres.url(database), FINISHED)
    if analysed:
        postgres.execute("ANALYZE sagadsl.saga_transactions, sagadsl.saga_log", database)
    statements, execute = {}, Line.execute
    monkeypatch.setattr(Line, "execute", traced)
    daily_work(world)

    rows_read = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
                   WHERE relnamespace = 'sagadsl'::regnamespace"""
    assert len(statements) > 15
    with connection(postgres.url(database)) as server:
        for sql, values in statements.items():
            with server.transaction(force_rollback=True):
                [(before,)] = server.execute(rows_read)
                plan = "\n".join(
                    row for (row,) in RawCursor(server).execute(f"EXPLAIN ANALYZE {sql}", values)
                )
                [(after,)] = server.execute(rows_read)  # which also sees inside the function that writes
            assert not re.search(r"Seq Scan on saga_(transactions|log)", plan), (sql, plan)
            assert after - before < FINISHED / 10, (sql, plan)


@pytest.mark.slow
def test_a_backlog_behind_pages_of_unloadable_transactions_is_drained_a_page_at_a_time(
    store, world, monkeypatch
):
    def alive():
        gc.collect()
        return Counter(type(item) for item in gc.get_objects())

    monkeypatch.setattr(piles, "PAGE", 10)
    orphans(15, prefix="strange", reference="next_release.Order")
    orphans(60)
    gc.freeze()  # what earlier tests left is not counted, whenever it is freed
    held = []
    world.on["release"] = lambda: len(world.calls) in (1, 60) and held.append(alive())
    with Worker(concurrency=1):
        eventually(lambda: len(held) == 2)

    counts = ops.stats().counts
    assert (counts["compensated"], counts["running"]) == (60, 15)
    for kinds in held:
        assert kinds[Header] < 35  # a page of work, and the unloadable ones' alerts
        assert kinds[Order] == 1
