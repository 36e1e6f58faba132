"""The rule of an atomic step, through SQLAlchemy. `test_sweep.py` has the kills."""

import asyncio
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine, event, text
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, scoped_session, sessionmaker

import sagadsl
from sagadsl import (
    Backoff,
    CompensationExhausted,
    CompletionFailed,
    DefinitionError,
    NoTransaction,
    Rejected,
    Saga,
    UnstorableValue,
    UsageError,
    barrier,
    current,
    flow,
    ops,
    saga,
    step,
    temporal,
)
from sagadsl.dsl.steps import declared_step
from sagadsl.sqlalchemy import atomic
from sagadsl.testing import alone, inject, verify
from sagadsl.values.encryption import new_key
from tests.barrier.conftest import Books
from tests.barrier.frameworks import Sqlalchemy
from tests.support.proxy import Proxy
from tests.temporal.engines import InTurns

OLD_SCHEMA = """CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL
)"""
AT_ONCE = Backoff(base=0.001)


class Base(DeclarativeBase): ...


class Entry(Base):
    __tablename__ = "entries"
    id: Mapped[int] = mapped_column(primary_key=True)
    what: Mapped[str]


@pytest.fixture
def sessions(books):
    return Sqlalchemy(books.location, is_async=False).sessions


def paired(sessions, work=lambda session: None, **options):
    """A step that adds an entry and then does `work`, with a compensation that names the step's result."""

    @step(**options)
    @atomic(sessions)
    def take(session, what="take"):
        session.add(Entry(what=what))
        return work(session)

    @take.compensate(max_attempts=2, backoff=AT_ONCE)
    @atomic(sessions)
    def put_back(session, result):
        assert current().outcome_known
        session.add(Entry(what=f"undo {result!r}"))

    return take


def undone(take):
    with saga.transaction() as tx:
        take()
        tx.abort()
    return tx


def test_a_compensation_gets_the_recorded_result_of_a_step_whose_reply_was_lost(books, sessions):
    take = paired(
        sessions, lambda session: {"sum": Decimal("1.50"), "card": "4242"}, record=lambda r: r["sum"]
    )
    with inject(take, when="after"), pytest.raises(ConnectionError), saga.transaction() as tx:
        take()
    assert (books.entries, tx.in_doubt) == (["take", "undo Decimal('1.50')"], [])
    assert books.sql("SELECT direction, result FROM sagadsl_barrier") == [("compensate", "")]


def test_with_keys_the_result_is_nowhere_in_clear_and_opens_only_in_its_own_row(books, sessions):
    sagadsl.configure(keys=[new_key()])
    take = paired(sessions, lambda session: {"card": "MARKER-4242"})
    with saga.transaction():
        take()
    [row] = books.sql("SELECT * FROM sagadsl_barrier")
    assert "MARKER" not in str(row)
    assert books.is_postgres or b"MARKER" not in Path(books.location).read_bytes()

    with inject(take, when="after"), pytest.raises(CompensationExhausted) as caught, saga.transaction():
        try:
            take()
        finally:
            books.sql(f"UPDATE sagadsl_barrier SET result = '{row[-1]}'")
    assert "moved here" in str(caught.value.__cause__)
    assert books.entries == ["take", "take"]

    with inject(take, when="after"), pytest.raises(ConnectionError), saga.transaction():
        take()
    assert books.entries[-1] == "undo {'card': 'MARKER-4242'}"


def test_record_sees_a_flushed_row_once_and_a_repeat_gets_what_it_made(books, sessions):
    seen = []

    def add(session):
        session.add(row := Entry(what="row"))
        return row

    take = paired(
        sessions, add, record=lambda row: seen.append(row) or row.id, max_attempts=2, backoff=AT_ONCE
    )
    with saga.transaction():
        assert take().what == "row"
    with inject(take, when="after", times=1), saga.transaction() as tx:
        assert take() == 4
        tx.abort()
    assert (books.entries, len(seen)) == (["take", "row", "take", "row", "undo 4"], 2)


@pytest.mark.parametrize("durable", [True, False])
def test_a_step_that_raises_has_had_no_effect_even_as_a_pivot(books, sessions, durable):
    take = paired(sessions)

    @step(pivot=True, max_attempts=2, backoff=AT_ONCE)
    @atomic(sessions)
    def ship(session):
        session.add(Entry(what="ship"))
        session.flush()
        raise KeyError(current().attempt)

    with pytest.raises(KeyError, match="2"), saga.transaction(durable=durable) as tx:
        take()
        ship()
    assert (tx.status, tx.in_doubt, books.entries) == ("compensated", [], ["take", "undo None"])
    if durable:
        assert [(s.state, s.standing) for s in ops.get(tx.id).steps][1] == ("raised", "no_effect")


@pytest.mark.parametrize("options", [{}, {"record": lambda result: result.missing}])
def test_a_result_that_cannot_be_kept_takes_the_work_back(books, sessions, options):
    take = paired(sessions, lambda session: threading.Lock(), **options)
    with pytest.raises(UnstorableValue), saga.transaction() as tx:
        take()
    assert (books.entries, tx.in_doubt) == ([], [])


@pytest.mark.parametrize(
    "commit",
    [
        Session.commit,
        lambda s: s.commit(),
        lambda s: s.connection().commit(),
        lambda s: s.get_transaction().commit(),
    ],
)
def test_the_function_cannot_commit_half_of_its_work(books, sessions, commit):
    def work(session):
        session.flush()
        commit(session)
        raise Rejected

    with pytest.raises((Rejected, UsageError)), saga.transaction():
        paired(sessions, work)()
    assert books.entries == []


@pytest.mark.parametrize(
    "commit", [lambda s: s.connection().connection.commit(), lambda s: s.execute(text("COMMIT"))]
)
def test_a_step_that_commits_on_the_driver_and_then_raises_goes_to_a_person(books, sessions, commit):
    def work(session):
        session.flush()
        commit(session)
        raise ValueError

    with pytest.raises(CompensationExhausted), saga.transaction() as tx:
        paired(sessions, work)()
    [taken] = ops.get(tx.id).steps
    assert (books.entries, taken.standing) == (["take"], "may_stand")
    assert "committed by itself" in taken.error


def test_a_commit_that_is_left_in_the_function_and_a_savepoint_do_no_harm(books, sessions):
    def work(session):
        session.commit()
        with pytest.raises(IntegrityError), session.begin_nested():
            session.execute(text("INSERT INTO entries (id) VALUES (1)"))
        with session.begin_nested():
            session.add(Entry(what="more"))

    undone(paired(sessions, work))
    assert books.entries == ["take", "more", "undo None"]


@pytest.mark.parametrize("end", [Session.rollback, Session.close])
def test_writes_after_the_function_has_ended_its_transaction_are_refused(books, sessions, end):
    def work(session):
        end(session)
        session.add(Entry(what="unguarded"))
        session.commit()
        session.connection().commit()

    with pytest.raises(UsageError, match="ended or broke"), saga.transaction():
        paired(sessions, work)()
    assert books.entries == []


def test_an_error_that_the_function_has_swallowed_cannot_pass_for_a_commit(books, sessions):
    def work(session):
        session.flush()
        with pytest.raises(IntegrityError):
            session.execute(text("INSERT INTO entries (id) VALUES (1)"))

    if not books.is_postgres:  # SQLite goes on after a failed statement.
        undone(paired(sessions, work))
        assert books.entries == ["take", "undo None"]
        return
    with pytest.raises(Exception, match="aborted"), saga.transaction():
        paired(sessions, work)()
    assert books.entries == []


def test_rejects_cannot_hide_a_step_that_has_committed(books, sessions):
    @event.listens_for(sessions, "after_commit", once=True)
    def lose_the_reply(session):
        raise OperationalError("COMMIT", None, Exception())

    with pytest.raises(OperationalError), saga.transaction():
        paired(sessions, lambda session: 7, rejects=OperationalError)()
    assert books.entries == ["take", "undo 7"]


@pytest.mark.slow
@pytest.mark.parametrize("books", ["postgres"], indirect=True)
async def test_a_reply_that_the_network_loses(books, postgres, mode):
    class LosingCommits(Proxy):
        def _is_doomed(self, request):
            return b"COMMIT" in request and self.dropped < 2

    proxy = LosingCommits(postgres)
    framework = Sqlalchemy(proxy.url(books.location.rpartition("/")[2]), mode.is_async)

    @step
    @framework.atomic
    @framework.function
    def take(session):
        return framework.post(session, "", "take")

    @take.compensate(backoff=AT_ONCE)
    @framework.atomic
    @framework.function
    def put_back(session, entry):
        return framework.post(session, "", f"undo {entry}")

    with pytest.raises(Exception, match="connection"):
        async with mode.block(saga.transaction()) as tx:
            await mode.result(take())
    proxy.close()
    assert (books.entries, tx.status, tx.in_doubt, proxy.dropped) == (
        ["take", "undo 1"],
        "compensated",
        [],
        2,
    )


async def test_an_async_step_that_is_cut_off_is_rolled_back(books):
    framework = Sqlalchemy(books.location, is_async=True)

    @step
    @framework.atomic
    async def take(session):
        await framework.post(session, "", "take")
        task.cancel()
        await asyncio.sleep(100)

    async def order():
        async with saga.transaction(id="order"):
            await take()

    with pytest.raises(asyncio.CancelledError):
        await (task := asyncio.create_task(order()))
    books.sql("DELETE FROM entries WHERE false")  # No lock is left.
    assert (books.entries, ops.get("order").attention) == ([], [])


def test_once_per_and_an_operators_new_key_repeat_nothing(books, sessions):
    take = paired(sessions, lambda session: 7, once_per="what")

    @saga(max_compensation_attempts=1)
    class Order(Saga):
        @step(pivot=True)
        @atomic(sessions)
        def ship(self, session):
            session.add(Entry(what="ship"))

    with saga.transaction():
        assert [take("a"), take("b"), take("a")] == [7] * 3
    with inject(Order.ship, when="after"), pytest.raises(CompletionFailed):
        Order().run(id="order")
    ops.retry("order", new_key=True, reason="a test")
    assert (sagadsl.recover().recovered, books.entries) == (["order"], ["a", "b", "ship"])


def test_a_submitted_flow_undoes_atomic_branches_and_savepoints(books, sessions):
    take = paired(sessions, lambda session: 7)

    @saga
    class Order(Saga):
        @flow
        def main(self):
            flow.parallel(lambda: take("branch"), lambda: take("branch"))
            with saga.transaction() as savepoint:
                take("inner")
                savepoint.abort()
            flow.receive("go", timeout=None)
            raise Rejected

    handle = Order().submit()
    sagadsl.recover()
    saga.send(handle.id, "go")
    sagadsl.recover()
    assert (handle.status, books.entries) == ("compensated", ["branch", "branch", "inner", *["undo 7"] * 3])


@pytest.mark.slow
@pytest.mark.parametrize("books", ["postgres"], indirect=True)
def test_a_step_can_submit_work_with_its_rows_exactly_once(books, sessions):
    @saga
    class Mail(Saga):
        @step
        def send(self): ...

    def submit(session):
        Mail().submit(connection=session)
        if current().attempt == 1:
            raise ConnectionError

    sagadsl.configure(store=books.location)
    take = paired(sessions, submit, max_attempts=3, backoff=AT_ONCE)
    with inject(take, when="after", times=1), saga.transaction():
        take()
    assert (books.entries, len(ops.find(status="queued"))) == (["take"], 1)


def test_a_step_whose_row_is_gone_is_left_to_a_person(books, sessions):
    take = paired(sessions)
    with pytest.raises(CompensationExhausted) as caught, saga.transaction():
        take()
        with sessions.begin() as session:
            assert barrier.prune(session, older_than=0) == 1
        raise Rejected
    assert "pruned" in str(caught.value.__cause__)
    assert books.entries == ["take"]


@pytest.mark.slow
@pytest.mark.parametrize("books", ["sqlite"], indirect=True)
def test_a_call_from_before_the_decorator_is_neither_repeated_nor_guessed_at(books, scripts):
    order = """
        from sqlalchemy import create_engine, text
        from sqlalchemy.orm import sessionmaker
        from sagadsl.sqlalchemy import atomic
        from kit import *
        sessions = sessionmaker(create_engine({url!r}))
        INSERT = text("INSERT INTO entries (what) VALUES (:what)")

        @saga(resume_within="1h")
        class Order(Saga):
            @step
            {decorator}
            def take(self, session=None):
                if session is not None:
                    return session.execute(INSERT, dict(what="again")) and None
                with sessions.begin() as session:
                    session.execute(INSERT, dict(what="take"))
                die()

            @take.compensate
            {decorator}
            def put_back(self, session=None):
                session.execute(INSERT, dict(what="undo"))
    """
    url = f"sqlite:///{books.location}"
    scripts.write("shop", order.format(url=url, decorator=""))
    scripts.crash("import shop; shop.Order().submit(id='submitted'); recover()")
    scripts.crash("import shop; shop.Order().run(id='run')")
    scripts.write("shop", order.format(url=url, decorator="@atomic(sessions)"))
    scripts.run("import shop; recover()")
    assert books.entries == ["take", "take"]
    assert [ops.get(id).in_doubt for id in ("run", "submitted")] == [["take"]] * 2


def test_a_tolerance_that_came_from_a_removed_barrier_undoes_nothing(books, sessions):
    @step
    @atomic(sessions)
    def take(session): ...

    @take.compensate(tolerant=True, max_attempts=1)
    @atomic(sessions)
    def put_back(session):
        session.add(Entry(what="undo"))

    del declared_step(take).intent["atomic"]  # Its calls are recorded as they were before the deploy.
    with sessions.begin() as session:
        barrier.enter(session, "an earlier call", "forward")
    with inject(take), pytest.raises(CompensationExhausted) as caught, saga.transaction():
        take()
    assert "never took effect" in str(caught.value.__cause__)
    assert books.entries == []


def test_steps_upgrade_the_table_of_version_1_side_by_side_and_its_rows_still_count(books, sessions):
    books.sql(OLD_SCHEMA)
    with sessions.begin() as session:
        assert barrier.enter(session, "old", "forward")
    take, together = paired(sessions), threading.Barrier(4)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (together.wait(), undone(take)), range(4)))
    assert sorted(books.entries) == ["take"] * 4 + ["undo None"] * 4
    with sessions.begin() as session:
        assert [barrier.enter(session, "old", way) for way in ("forward", "compensate")] == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize("books", ["postgres"], indirect=True)
def test_a_role_that_may_not_upgrade_the_table_is_told_what_to_run(books, sessions):
    books.sql(
        f"{OLD_SCHEMA}; CREATE ROLE clerk; GRANT ALL ON entries, entries_id_seq, sagadsl_barrier TO clerk"
    )
    event.listen(sessions, "after_begin", lambda *args: args[2].execute(text("SET ROLE clerk")))
    take = paired(sessions)
    with pytest.raises(Exception, match=r"barrier\.UPGRADE"):
        undone(take)
    books.sql(barrier.UPGRADE)
    undone(take)
    assert books.entries == ["take", "undo None"]


def test_an_override_and_its_super_share_one_transaction(books, sessions):
    @saga
    class Order(Saga):
        @step
        @atomic(sessions)
        def take(self, count, *, session):
            session.add(Entry(what=f"take {count}"))
            return count

        @take.compensate
        @atomic(sessions)
        def put_back(self, taken, session):
            session.add(Entry(what=f"undo {taken}"))

    class Gift(Order):
        @atomic(sessions)
        def take(self, session, count):
            session.add(Entry(what="wrap"))
            return super().take(count) + 1

    assert list(inspect.signature(Gift().take).parameters) == ["count"]
    with inject(Gift.take, when="after"), pytest.raises(ConnectionError), (gift := Gift()).transaction():
        gift.take(2)
    assert books.entries == ["wrap", "take 2", "undo 3"]
    with pytest.raises(DefinitionError, match=r"put_back is atomic and Plain\.take is not"):

        class Plain(Order):
            def take(self, count): ...

    with pytest.raises(DefinitionError, match="take is atomic and put_back is not"):

        class Other(Order):
            def put_back(self, taken): ...


def test_a_scoped_session_is_the_steps_own_while_it_runs(books, sessions):
    scoped = scoped_session(sessions)
    callers = scoped()
    undone(paired(scoped, lambda session: scoped.add(Entry(what="scoped")) or scoped.commit()))
    assert (books.entries, scoped()) == (["take", "scoped", "undo None"], callers)


def test_a_step_cannot_remove_its_scoped_session_and_commit_through_the_next(books, sessions):
    scoped = scoped_session(sessions)

    def remove_and_go_on(session):
        scoped.remove()
        scoped.add(Entry(what="round the barrier"))
        scoped.commit()

    with pytest.raises(UsageError, match="may not close or remove"), saga.transaction() as tx:
        paired(scoped, remove_and_go_on)()
    assert (books.entries, tx.in_doubt) == ([], [])


def test_a_step_that_removes_its_scoped_session_as_it_fails_keeps_its_error(books, sessions):
    scoped = scoped_session(sessions)

    def fail_tidily(session):
        try:
            raise KeyError
        finally:
            scoped.remove()

    with pytest.raises(KeyError), saga.transaction() as tx:
        paired(scoped, fail_tidily)()
    assert (books.entries, tx.in_doubt) == ([], [])


def test_a_listeners_database_error_is_not_taken_for_a_lost_reply(books, sessions):
    def write_elsewhere(_):
        with sessions() as other:
            other.execute(text("INSERT INTO no_such_table VALUES (1)"))

    @step(pivot=True)
    @atomic(sessions)
    def ship(session):
        event.listen(session, "after_commit", write_elsewhere)

    with pytest.raises(sagadsl.CompletionFailed) as raised, saga.transaction():
        ship()
    assert "no_such_table" in str(raised.value.__cause__)


def test_a_pivot_whose_commit_a_listener_refuses_has_had_no_effect(books, sessions):
    def refuse(session):
        raise KeyError("over the limit")

    @step(pivot=True)
    @atomic(sessions)
    def ship(session):
        session.add(Entry(what="ship"))
        event.listen(session, "before_commit", refuse)

    with pytest.raises(KeyError), saga.transaction() as tx:
        paired(sessions)()
        ship()
    assert (tx.status, tx.in_doubt, books.entries) == ("compensated", [], ["take", "undo None"])


def test_a_test_can_roll_everything_back(books, sessions):
    with sessions.kw["bind"].connect() as connection:
        connection.execute(text("INSERT INTO entries (what) VALUES ('fixture')"))
        sessions.configure(bind=connection, join_transaction_mode="create_savepoint")
        undone(paired(sessions))
        assert connection.scalar(text("SELECT count(*) FROM entries")) == 3
    assert books.entries == []


@pytest.mark.slow
@pytest.mark.parametrize("books", ["sqlite"], indirect=True)
def test_verify_finds_nothing_wrong_with_functions_that_are_not_idempotent(books, sessions):
    @saga
    @dataclass
    class Order(Saga):
        @step(max_attempts=2, record=lambda row: row.id)
        @atomic(sessions)
        def take(self, session):
            session.add(row := Entry(what="take"))
            return row

        @take.compensate
        @atomic(sessions)
        def put_back(self, session, id):
            session.delete(session.get(Entry, id))

        @take.confirm
        @atomic(sessions)
        def sell(self, session):
            session.add(Entry(what="sell"))

    report = verify(
        lambda: books.sql("DELETE FROM entries"), lambda _: Order().run(), lambda _: books.entries, late=True
    )
    assert report.for_a_person == []
    assert any("lands-late" in case.name for case in report)


def test_mistakes_in_definitions_are_named(tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/books.db")
    sessions, others = sessionmaker(engine), sessionmaker(engine)

    def new():
        def work(session): ...

        return work

    def undo(session): ...

    async def awaited(session): ...

    for message, mistake in {
        "not a sqlalchemy.engine": lambda: atomic(engine),
        "not a sqlalchemy.orm": lambda: atomic(sessions()),
        r"Write @atomic\(Session\)": lambda: atomic(new()),
        "needs a parameter 'session'": lambda: atomic(sessions)(lambda db: None),
        "an async_sessionmaker": lambda: atomic(sessions)(awaited),
        "Put it below": lambda: atomic(sessions)(step(new())),
        "twice": lambda: atomic(others)(atomic(sessions)(new())),
        "work is atomic and undo is not": lambda: step(atomic(sessions)(new())).compensate(undo),
        "undo is atomic and work is not": lambda: step(new()).confirm(atomic(sessions)(undo)),
        "Give both the same": lambda: step(atomic(sessions)(new())).compensate(atomic(others)(undo)),
    }.items():
        with pytest.raises(DefinitionError, match=message):
            mistake()


def test_mistakes_in_calls_are_named_and_write_nothing(books, sessions):
    @atomic(sessions)
    def helper(session):
        session.add(Entry(what="helper"))

    @step
    def plain():
        helper()

    with pytest.raises(NoTransaction, match="Put @step"):
        helper()
    engine = sessions.kw["bind"]
    for error, message, mistake in [
        (UsageError, "outside an atomic function", plain),
        (TypeError, "session", lambda: paired(sessions)(session=sessions())),
        (UsageError, "another database", lambda: paired(sessionmaker(engine), lambda session: helper())()),
        (UsageError, "must return a new session", lambda: paired(sessions.begin)()),
        (
            UsageError,
            "autocommit",
            lambda: paired(sessionmaker(engine.execution_options(isolation_level="AUTOCOMMIT")))(),
        ),
    ]:
        with pytest.raises(error, match=message), saga.transaction():
            mistake()
    assert books.entries == []


@pytest.mark.parametrize("books", ["sqlite"], indirect=True)
def test_another_database_is_refused_before_the_function_runs(books, sessions):
    """The refusal goes by the dialect's name alone, so this needs no server."""
    sessions.kw["bind"].dialect.name = "mysql"
    with pytest.raises(UsageError, match="this database is mysql"), saga.transaction() as tx:
        paired(sessions, lambda session: pytest.fail("It has run."))()
    assert (tx.status, tx.in_doubt, books.entries) == ("compensated", [], [])
    with pytest.raises(UsageError, match="this database is mysql"), sessions.begin() as session:
        barrier.enter(session, "key", "forward")
    assert books.sql("SELECT name FROM sqlite_master") == [("entries",)]


def test_a_session_may_read_another_database_but_not_write_to_it(books, sessions, tmp_path):
    other = Books(str(tmp_path / "other.db"))
    sessions.configure(binds={Entry: create_engine(f"sqlite:///{other.location}", poolclass=NullPool)})

    @step
    @atomic(sessions)
    def look(session):
        session.execute(text("INSERT INTO entries (what) VALUES ('looked')"))
        return session.get(Entry, 1)

    with pytest.raises(UsageError, match="another bind"), saga.transaction() as tx:
        assert look() is None
        paired(sessions)()
    assert (books.entries, other.entries, tx.in_doubt) == (["looked"], [], [])


async def test_temporal_refuses_an_atomic_step_without_a_flow(sessions):
    @saga
    class Order(Saga):
        @step
        @atomic(sessions)
        def take(self, session): ...

    with pytest.raises(DefinitionError, match=r"Order\.take is atomic.*barrier\.enter"):
        temporal.worker(None, task_queue="orders", sagas=[Order])
    for start in (temporal.run, temporal.submit):
        with pytest.raises(DefinitionError, match=r"Order\.take is atomic.*needs a @flow"):
            await start(None, Order(), id="order", task_queue="orders")


@pytest.mark.slow
async def test_a_flow_on_temporal_undoes_an_atomic_step_whose_reply_was_lost(books, sessions, dev_server):
    take, engine = paired(sessions, lambda session: 7), InTurns(dev_server.address)

    @saga
    class Order(Saga):
        @flow
        def main(self):
            take()

    with inject(take, when="after"):
        async with engine.serving(Order):
            assert (await engine.rolled_back(Order())).in_doubt == []
    assert books.entries == ["take", "undo 7"]


@pytest.mark.slow
@pytest.mark.parametrize("books", ["sqlite"], indirect=True)
async def test_so_does_an_async_flow_whose_steps_run_on_the_workers_loop(books, dev_server):
    framework, engine = Sqlalchemy(books.location, is_async=True), InTurns(dev_server.address)

    @saga
    class Order(Saga):
        @step
        @framework.atomic
        async def take(self, session):
            session.add(Entry(what="take"))
            return 7

        @take.compensate
        @framework.atomic
        async def put_back(self, session, result):
            session.add(Entry(what=f"undo {result}"))

        @flow
        async def main(self):
            await self.take()

    with inject(Order.take, when="after"):
        async with engine.serving(Order):
            assert (await engine.rolled_back(Order())).in_doubt == []
    assert books.entries == ["take", "undo 7"]


def test_alone_runs_a_compensation_whose_step_the_test_has_not_run(books, sessions):
    @step
    @atomic(sessions)
    def take(session): ...

    @take.compensate
    @atomic(sessions)
    def put_back(session, what):
        session.add(Entry(what=what))

    alone(put_back, id="unknown", outcome_known=False)("never")
    alone(put_back)("once")
    alone(put_back)("twice")
    assert books.entries == ["once"]
