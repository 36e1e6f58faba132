"""Leaving a new transaction in the store for a worker."""

from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency.imports import preload
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import DuplicateTransaction, UsageError
from sagadsl.core.status import Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine import frameworks
from sagadsl.engine.configuration import testruns
from sagadsl.engine.frameworks import django, temporal
from sagadsl.engine.live.runner import Runner
from sagadsl.engine.requests import joining
from sagadsl.engine.requests.handle import Handle
from sagadsl.engine.requests.opening import Opening
from sagadsl.store.sqlite.store import SqliteStore


async def submit(
    runtime: Runtime, opening: Opening, delay: Duration | None, connection: object
) -> Handle[Any]:
    refuse_in_flow("submit()")
    if connection is None:
        frameworks.refuse_open_database_transaction("submit() without connection=")
        if not runtime.blocks:
            await frameworks.refuse_database_transaction_around_the_loop("submit() without connection=")
    frameworks.refuse_transaction_here(True, awaited=not runtime.blocks)
    temporal.refuse_submission(opening.independent or opening.store is not None or connection is not None)
    if not opening.is_durable():
        raise UsageError("submit() leaves the transaction in a store, so it does not go with durable=False.")
    wait = 0.0 if delay is None else seconds(delay, "delay", zero=True)
    runner = await opening.new_runner(runtime, submitted=True)
    error = None
    try:
        runner.instances.save_all()
        due_in = wait if opening.timeout is None else min(wait, opening.timeout)
        runner.history.record(events.STATUS, facts={"to": Status.QUEUED, "due_in": due_in})
        if connection is None:
            await _write(runtime, runner, opening.joins)
        else:
            await _write_through(runtime, runner, opening.joins, connection)
    except BaseException as raised:
        error = raised
        raise
    finally:
        runner.close()
        runner.observer.end(Status.QUEUED, runner.history, error)
    assert runner.store is not None
    runner.store.tell_workers()
    return Handle(runner.settings, runner.store, runner.id)


async def _write(runtime: Runtime, runner: Runner, joins: bool) -> None:
    try:
        return await runner.commit(runtime)
    except DuplicateTransaction:
        if not joins:
            raise
    await runtime.offload(joining.load_first, runner)


async def _write_through(runtime: Runtime, runner: Runner, joins: bool, connection: object) -> None:
    store, journal = runner.store, runner.journal
    assert store is not None and journal is not None
    store.remove_user(journal)
    if testruns.stand_in_folder() and getattr(connection, "vendor", None) == "postgresql":
        return _write_to_stand_in(runner, joins, connection)
    if isinstance(store, SqliteStore):
        raise UsageError(
            "connection= needs a PostgreSQL store in that connection's database, and the store is the "
            f"SQLite file {store.name}. Name one with configure(store=), or submit after the commit."
        )
    # These need psycopg, which is there if the store is PostgreSQL's.
    preload("sagadsl.store.postgres.borrowed")
    from sagadsl.store.postgres.borrowed import Borrowed
    from sagadsl.store.postgres.store import PostgresStore

    assert isinstance(store, PostgresStore)
    first = await Borrowed(runtime, connection).write(runtime, store, journal.next_write())
    if first is not None and not joins:
        raise journal.duplicate(first.status)
    if first is not None:
        joining.require_repeat(runner, *first)


def _write_to_stand_in(runner: Runner, joins: bool, connection: object) -> None:
    """In a Django test run the store is a file, so the write is held back until the caller commits."""
    store, journal = runner.store, runner.journal
    assert store is not None and journal is not None
    if (first := store.header(runner.id)) is None:
        write = journal.next_write()
        django.on_commit_in_a_test(connection, lambda: store.apply([write], False))
    elif joins:
        joining.load_first(runner)
    else:
        raise journal.duplicate(first.status)
