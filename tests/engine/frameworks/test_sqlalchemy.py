"""Steps that share a SQLAlchemy session or connection. There are five in stock, and no orders."""

import asyncio
import sqlite3
import threading
from contextlib import asynccontextmanager, closing, nullcontext, suppress

import psycopg
import pytest
from sqlalchemy import NullPool, create_engine, event, insert, select, text, update
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession, async_scoped_session, async_sessionmaker, create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, scoped_session, sessionmaker

from sagadsl import Backoff, CompensationExhausted, DeadlineExceeded, Rejected, Saga, UsageError, saga, step

UNTOUCHED = (5, [])
TAKE = "UPDATE stock SET free = free - 1"


class Base(DeclarativeBase): ...


class Stock(Base):
    __tablename__ = "stock"
    id: Mapped[int] = mapped_column(primary_key=True)
    free: Mapped[int]


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(primary_key=True)


class Declined(Rejected): ...


class Shop:
    """One test body drives the sync and the async classes. The work that it is given gets the sync ones."""

    def __init__(self, mode, url, connect):
        self.mode, self._connect = mode, connect
        self.engine = (create_async_engine if mode.is_async else create_engine)(url, poolclass=NullPool)
        with closing(connect()) as database:
            database.execute("DROP TABLE IF EXISTS stock")
            database.execute("DROP TABLE IF EXISTS orders")
            database.execute("CREATE TABLE stock (id INTEGER PRIMARY KEY, free INTEGER)")
            database.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY)")
            database.execute("INSERT INTO stock VALUES (1, 5)")
            database.commit()
        if url.startswith("sqlite"):  # The driver begins no transaction for a savepoint, or for WITH.

            @event.listens_for(getattr(self.engine, "sync_engine", self.engine), "begin")
            def begin(connection):
                if connection.get_execution_options().get("isolation_level") != "AUTOCOMMIT":
                    connection.exec_driver_sql("BEGIN")

    @property
    def books(self):
        with closing(self._connect()) as database:
            free = database.execute("SELECT sum(free) FROM stock").fetchone()[0]
            return free, [id for (id,) in database.execute("SELECT id FROM orders ORDER BY id")]

    def session(self, bind=None, **options):
        kind = AsyncSession if self.mode.is_async else Session
        return self.mode.block(kind(bind or self.engine, **options))

    def connection(self):
        return self.mode.block(self.engine.connect())

    async def do(self, shared, work):
        return await shared.run_sync(work) if self.mode.is_async else work(shared)

    def function(self, body):
        """Make an `async def` that awaits only this shop into a function of the mode's kind."""

        def blocking():
            return self.mode.drive(body())

        return body if self.mode.is_async else blocking

    def working(self, shared, work, name="undo"):
        async def body():
            await self.do(shared, work)

        function = self.function(body)
        function.__name__ = function.__qualname__ = name
        return function

    def step(self, shared, work, undo=None, **options):
        made = step(**options)(self.working(shared, work, "work"))
        if undo:
            made.compensate(self.working(shared, undo))
        return made

    @asynccontextmanager
    async def transaction(self, **options):
        async with self.mode.block(saga.transaction(**options)) as self.tx:
            yield self.tx

    async def run(self, *steps, **options):
        async with self.transaction(**options):
            for each in steps:
                await self.mode.result(each())


@pytest.fixture(params=["sqlite", "postgres"])
def shop(request, mode, tmp_path):
    if request.param == "sqlite":
        path = tmp_path / "shop.db"
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA journal_mode = WAL")
        return Shop(mode, f"sqlite{'+aiosqlite' * mode.is_async}:///{path}", lambda: sqlite3.connect(path))
    url = request.getfixturevalue("postgres").url(request.getfixturevalue("shared_database"))
    return Shop(mode, url.replace("postgresql:", "postgresql+psycopg:"), lambda: psycopg.connect(url))


def refused():
    return pytest.raises(UsageError, match=r"SQLAlchemy writes.*commit\(\)")


def commit(shared):
    shared.commit()


def take(shared):
    shared.execute(update(Stock).values(free=Stock.free - 1))


def put_back(shared):
    shared.execute(update(Stock).values(free=Stock.free + 1))


def take_loaded(session):
    session.get(Stock, 1).free -= 1


def add_order(session):
    session.add(Order(id=1))


def take_in_savepoint(shared):
    with shared.begin_nested():
        take(shared)


def take_in_failed_savepoint(shared):
    with suppress(Declined), shared.begin_nested():
        take_in_savepoint(shared)
        raise Declined


def decline(shared):
    raise Declined


def sql(statement):
    return lambda shared: shared.execute(text(statement))


def all_of(*works):
    return lambda shared: [work(shared) for work in works]


CORE_WRITES = {
    "update": take,
    "many rows": lambda shared: shared.execute(insert(Order).returning(Order.id), [{"id": 1}, {"id": 2}]),
    "text": sql(f"/* select */ -- one\n {TAKE.lower()}"),
    "returning": lambda shared: shared.execute(text(f"{TAKE} RETURNING free")).all(),
    "with": sql(f"WITH one AS (SELECT 1) {TAKE}"),
    "released savepoint": take_in_savepoint,
    "before a failed savepoint": all_of(take, take_in_failed_savepoint),
    "after a failed savepoint": all_of(take_in_failed_savepoint, take),
    "after a commit": all_of(commit, take),
}
ORM_WRITES = CORE_WRITES | {
    "added": add_order,
    "changed": take_loaded,
    "deleted": lambda session: session.delete(session.get(Stock, 1)),
    "merged": lambda session: session.merge(Stock(id=1, free=4)),
    "flushed": all_of(take_loaded, Session.flush),
    "bulk": lambda session: session.bulk_save_objects([Order(id=1)]),
    "on its connection": lambda session: session.connection().exec_driver_sql(TAKE),
}
NO_WRITES = {
    "select": lambda shared: shared.execute(select(Stock).with_for_update()).all(),
    "words": sql("SELECT replace('; UPDATE x', 'x', 'y') AS \"delete\" -- ; INSERT"),
    "no rows": sql(f"{TAKE} WHERE free > 9"),
    "rolled back": all_of(take, lambda shared: shared.rollback()),
    "failed savepoint": take_in_failed_savepoint,
    "same value": lambda session: setattr(session.get(Stock, 1), "free", 5),
    "expunged": all_of(add_order, Session.expunge_all),
}


async def test_a_step_that_leaves_writes_in_a_shared_session_fails_and_nobody_can_commit_them(shop):
    for name, write in ORM_WRITES.items():
        async with shop.session() as session:
            # The request has loaded the row already, so changing it sends no statement at all.
            loaded = await shop.do(session, lambda session: session.get(Stock, 1))
            with refused():
                await shop.run(shop.step(session, write, undo=all_of(put_back, commit)))
            await shop.do(session, commit)
        assert (shop.books, len(shop.tx.in_doubt)) == (UNTOUCHED, 1), (name, loaded)


async def test_so_does_one_that_leaves_them_on_a_core_connection(shop):
    for name, write in CORE_WRITES.items():
        async with shop.connection() as connection:
            with refused():
                await shop.run(shop.step(connection, write, undo=all_of(put_back, commit)))
            await shop.do(connection, commit)
        assert shop.books == UNTOUCHED, name


@pytest.mark.parametrize("opened, write", [("session", add_order), ("session", take), ("connection", take)])
async def test_a_step_that_closes_its_own_session_without_a_commit_fails(shop, opened, write):
    async def forgetful():
        async with getattr(shop, opened)() as own:
            await shop.do(own, write)

    async def giving_up():
        with suppress(Declined):
            async with getattr(shop, opened)() as own:
                await shop.do(own, all_of(write, decline))

    await shop.run(step(shop.function(giving_up)))
    with refused():
        await shop.run(step(shop.function(forgetful)))
    assert shop.books == UNTOUCHED


async def test_a_step_may_catch_a_database_error_and_close_its_session(shop):
    async def create_unless_there():
        async with shop.session() as own:
            with suppress(IntegrityError):
                await shop.do(own, all_of(take, sql("INSERT INTO stock VALUES (1, 1)"), commit))

    await shop.run(step(shop.function(create_unless_there)))
    assert (shop.tx.status, shop.books) == ("completed", UNTOUCHED)


async def test_the_step_is_neither_retried_nor_taken_as_rejected_since_it_may_have_charged_a_card(shop):
    bank = []
    async with shop.session() as session:
        pay = shop.step(
            session, all_of(lambda _: bank.append("charge"), add_order), rejects=Exception, max_attempts=3
        )
        pay.compensate(tolerant=True)(shop.working(session, lambda _: bank.append("refund")))
        with refused():
            await shop.run(pay)
    assert (bank, shop.tx.status, shop.tx.in_doubt) == (["charge", "refund"], "compensated", [])


@pytest.mark.parametrize(
    "failing, error",
    [
        (all_of(add_order, decline), Declined),
        (all_of(take, decline), Declined),
        (all_of(take_loaded, decline), Declined),
        (all_of(lambda session: session.add(Stock(id=1, free=1)), Session.flush), IntegrityError),
        (sql("SELECT nothing FROM stock"), DBAPIError),
    ],
)
async def test_a_step_that_raises_leaves_nothing_for_a_compensation_to_commit_or_trip_on(
    shop, failing, error
):
    async with shop.session() as session:
        reserve = shop.step(session, all_of(take, commit), undo=all_of(put_back, commit))
        with pytest.raises(error):
            await shop.run(reserve, shop.step(session, failing), max_compensation_attempts=1)
    assert (shop.tx.status, shop.books) == ("compensated", UNTOUCHED)


async def test_a_retry_does_not_commit_the_failed_attempts_writes_as_well(shop):
    replies = [lambda _: 1 / 0, commit]
    async with shop.session() as session:
        flaky = all_of(take, lambda session: replies.pop(0)(session))
        await shop.run(shop.step(session, flaky, max_attempts=2, backoff=Backoff(0.001)))
    assert shop.books == (4, [])


async def test_a_compensation_that_does_not_commit_is_not_taken_as_done(shop):
    async with shop.session() as session:
        reserve = shop.step(session, all_of(take, commit), undo=put_back)
        with pytest.raises(CompensationExhausted) as raised:
            await shop.run(reserve, shop.step(session, decline), max_compensation_attempts=1)
        await shop.do(session, commit)
    assert "The compensation of" in str(raised.value.__cause__)
    assert (shop.tx.status, shop.books) == ("compensation_failed", (4, []))


async def test_a_step_that_writes_nothing_needs_no_commit(shop):
    for name, work in NO_WRITES.items():
        async with shop.session() as session:
            await shop.run(shop.step(session, work))
        assert (shop.tx.status, shop.books) == ("completed", UNTOUCHED), name


async def test_steps_may_share_a_session_if_each_commits(shop):
    async with shop.session() as session:
        read = NO_WRITES["select"]
        works = [take, take_loaded, take_in_savepoint, add_order]
        await shop.run(*[shop.step(session, all_of(work, commit, read)) for work in works])
    assert shop.books == (2, [1])


async def test_autocommit_needs_no_commit(shop):
    async with shop.session(shop.engine.execution_options(isolation_level="AUTOCOMMIT")) as session:
        await shop.run(shop.step(session, take))
    assert shop.books == (4, [])


async def test_what_the_caller_has_pending_is_left_alone_even_if_a_steps_read_flushes_it(shop):
    async with shop.session() as session:
        await shop.do(session, add_order)
        await shop.run(shop.step(session, NO_WRITES["select"]))
        with refused():
            await shop.run(shop.step(session, take_loaded))
        await shop.do(session, commit)
    assert shop.books == (5, [1])


@pytest.mark.parametrize("joining", ["create_savepoint", "conditional_savepoint"])
async def test_a_test_may_join_its_sessions_into_an_external_transaction(shop, joining):
    async with shop.connection() as connection:
        await shop.do(connection, lambda connection: connection.begin())
        async with shop.session(connection, join_transaction_mode=joining) as session:

            async def in_its_own_session():
                async with shop.session(connection, join_transaction_mode=joining) as own:
                    await shop.do(own, all_of(take, commit))

            def free(session):
                return session.scalar(select(Stock.free))

            reserve = shop.step(session, all_of(take_loaded, commit, free), undo=all_of(put_back, commit))
            await shop.run(reserve, step(shop.function(in_its_own_session)))
            with pytest.raises(Declined):
                await shop.run(reserve, shop.step(session, decline))
            assert await shop.do(session, free) == 3
            with refused():  # So the test finds what would go wrong in production.
                await shop.run(shop.step(session, take))
    assert shop.books == UNTOUCHED


async def test_a_scoped_session_is_watched_too(shop, mode):
    if mode.is_async:
        scoped = async_scoped_session(async_sessionmaker(shop.engine), asyncio.current_task)
    else:
        scoped = scoped_session(sessionmaker(shop.engine))

    async def reserve():
        await mode.result(scoped.execute(text(TAKE)))

    with refused():
        await shop.run(step(shop.function(reserve)))
    await mode.result(scoped.commit())
    await mode.result(scoped.remove())
    assert shop.books == UNTOUCHED


async def test_the_librarys_threads_give_back_the_connections_of_their_scoped_sessions(tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/shop.db")
    scoped, three_threads = scoped_session(sessionmaker(engine)), threading.Barrier(3, timeout=30)

    @saga
    class Quote(Saga):
        @step
        def look_up(self):
            three_threads.wait()
            return scoped.scalar(text("SELECT 1"))

    await asyncio.gather(*[Quote().run_async() for _ in range(3)])
    assert engine.pool.checkedout() == 0
    engine.dispose()


@pytest.mark.parametrize("mode", ["async"], indirect=True)
class TestTasksAndThreads:
    async def test_a_step_that_is_cut_off_leaves_nothing_behind(self, shop):
        async with shop.session() as session:

            @step(timeout=0.2)
            async def stall():
                add_order(session)
                await asyncio.Event().wait()

            with pytest.raises(DeadlineExceeded):
                await shop.run(stall)
            await session.commit()
        assert shop.books == UNTOUCHED

    async def test_what_a_step_has_another_task_or_thread_write_is_its_own(self, shop):
        async with shop.session() as session:

            @step
            async def in_a_task():
                await asyncio.create_task(session.run_sync(take))

            @step
            async def in_a_thread():
                await asyncio.to_thread(add_order, session)

            for each in (in_a_task, in_a_thread):
                with refused():
                    await shop.run(each)
            await session.commit()
        assert shop.books == UNTOUCHED

    async def test_a_task_that_a_step_leaves_running_commits_in_its_own_time(self, shop):
        written, go_on, tasks = asyncio.Event(), asyncio.Event(), []

        async def audit():
            async with shop.session() as own:
                await own.run_sync(all_of(add_order, Session.flush))
                written.set()
                await go_on.wait()
                await own.commit()

        @step
        async def start_audit():
            tasks.append(asyncio.create_task(audit()))
            await written.wait()

        await shop.run(start_audit)
        go_on.set()
        await tasks[0]
        assert shop.books == (5, [1])


@pytest.mark.parametrize("commits", ["connection", "session"])
async def test_a_session_in_a_steps_own_connection_transaction_needs_the_connections_commit(shop, commits):
    def work(connection):
        connection.begin()
        with Session(connection) as session:
            session.add(Order(id=1))
            session.flush() if commits == "connection" else session.commit()
        if commits == "connection":
            connection.commit()

    async with shop.connection() as connection:
        with nullcontext() if commits == "connection" else pytest.raises(UsageError, match="not committed"):
            await shop.run(shop.step(connection, work))
    assert shop.books == ((5, [1]) if commits == "connection" else UNTOUCHED)


async def test_an_error_that_a_savepoint_has_contained_does_not_excuse_a_missing_commit(shop):
    def work(session):
        session.execute(text(TAKE))
        with suppress(IntegrityError), session.begin_nested():
            session.execute(insert(Stock).values(id=1, free=1))
        session.close()

    async with shop.session() as session:
        with pytest.raises(UsageError, match="not committed"):
            await shop.run(shop.step(session, work))
    assert shop.books == UNTOUCHED
