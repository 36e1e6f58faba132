"""Many real processes on one file, and forks."""

import os
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from sagadsl import ops
from tests.support.servers import eventually

APP = """
@step
def book(name):
    note("book", name)

@book.compensate(tolerant=True)
def cancel(name):
    note("cancel", name)

def transact(id):
    with saga.transaction(id=id):
        book(id)
"""


def statuses(**options):
    return {record.id: record.status for record in ops.find(**options)}


@pytest.mark.slow
def test_eight_processes_of_eight_threads_lose_no_commit(scripts, sqlite_store):
    scripts.run(
        APP,
        """
        from concurrent.futures import ThreadPoolExecutor

        def process(p):
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(transact, [f"{p}-{n}" for n in range(64)]))

        at_once(8, process)
        """,
    )
    assert scripts.stderr == ""
    assert Counter(statuses().values()) == {"completed": 8 * 64}
    assert sorted(scripts.ledger) == sorted(f"book {id}" for id in statuses())
    with closing(sqlite3.connect(sqlite_store)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.slow
def test_sixteen_processes_open_an_empty_store_at_once(scripts, tmp_path):
    scripts.run(
        APP,
        """
        for round in range(3):
            configure(store=f"{round}/.sagadsl/store.db")
            at_once(16, transact)
        """,
    )
    for round in range(3):
        found = statuses(store=tmp_path / f"{round}/.sagadsl/store.db")
        assert found == {str(n): "completed" for n in range(16)}


def test_of_twenty_processes_that_start_one_id_one_runs(scripts):
    scripts.run(
        APP,
        """

        def start(n):
            try:
                with saga.transaction(id="order-1"):
                    note("entered")
                    book("order-1")
            except DuplicateTransaction as error:
                assert error.status in ("running", "completed")
                note("duplicate")

        at_once(20, start)
        """,
    )
    assert Counter(scripts.ledger) == {"entered": 1, "book order-1": 1, "duplicate": 19}


@pytest.mark.parametrize("ending", ["sys.exit()", "die()"])
def test_a_child_loses_no_commit_when_its_parent_ends(scripts, ending):
    parent = scripts.start(
        APP,
        f"""
        async def first():  # starts the writer thread, which a child does not inherit
            async with saga.transaction(id="before"):
                book("before")

        asyncio.run(first())
        if os.fork() == 0:
            asyncio.run(saga(type("Empty", (), {{}}))().run_async("child 1"))
            open("child is ready", "w")
            wait_for("parent is gone")
            transact("child 2")
            die()  # so that only what was really committed counts
        wait_for("child is ready")
        transact("after")
        {ending}
        """,
    )
    status = parent.wait()
    scripts.signal("parent is gone")
    scripts.finish(parent, status)
    assert statuses() == dict.fromkeys(["before", "child 1", "after", "child 2"], "completed"), scripts.stderr


def test_a_child_does_not_keep_its_dead_parent_looking_alive(scripts):
    scripts.crash(
        APP,
        """
        parent = os.getpid()
        with saga.transaction(id="parent"):
            book("parent")
            if os.fork() == 0:
                while os.getppid() == parent:
                    time.sleep(0.01)
                note(recover().recovered)
                os._exit(0)
            die()
        """,
    )
    assert scripts.ledger == ["book parent", "cancel parent", "['parent']"]


def test_parent_and_child_own_their_transactions_separately(scripts):
    scripts.run(
        APP,
        """
        def child():
            note("child recovers", recover().recovered)
            with saga.transaction(id="child"):  # no savepoint: the parent's block is not inherited
                book("child")
                die()

        with saga.transaction(id="parent"):
            book("parent")
            join(fork(child))
        note("parent recovers", recover().recovered)
        """,
    )
    assert scripts.ledger == [
        "book parent",
        "child recovers []",
        "book child",
        "cancel child",
        "parent recovers ['child']",
    ]
    assert statuses() == {"parent": "completed", "child": "compensated"}


def test_a_child_can_neither_join_nor_end_an_inherited_block(scripts):
    scripts.run(
        APP,
        """
        def leave_by(ending):
            with saga.transaction(id=ending.__name__) as tx:
                book("flight")
                if pid := os.fork():
                    os.waitpid(pid, 0)
                    note("parent sees", ops.get(tx.id).status, recover().recovered)
                    return book("hotel")
                try:
                    book("in the child")
                except NoTransaction:
                    note("refused")
                ending()
            sys.exit()

        leave_by(int)
        leave_by(sys.exit)
        """,
    )
    assert scripts.stderr == ""
    assert scripts.ledger == ["book flight", "refused", "parent sees running []", "book hotel"] * 2
    assert statuses() == {"int": "completed", "exit": "completed"}


def test_a_child_forked_inside_a_step_records_and_undoes_nothing(scripts):
    scripts.run(
        APP,
        """
        @step
        def convert():
            if (pid := os.fork()) == 0:
                sys.exit()
            os.waitpid(pid, 0)

        with saga.transaction(id="t"):
            book("flight")
            convert()
        """,
    )
    assert scripts.ledger == ["book flight"]
    assert [step.state for step in ops.get("t").steps] == ["done", "done"]


@pytest.mark.slow
def test_forking_while_other_threads_commit_loses_nothing(scripts):
    scripts.run(
        APP,
        """
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(4) as pool:
            ends = pool.map(transact, [f"thread {n}" for n in range(200)])
            children = [fork(transact, f"child {n}") for n in range(10)]
            list(ends)
        assert join(*children) == [0] * 10
        """,
    )
    assert Counter(statuses().values()) == {"completed": 210}


def test_the_lock_files_of_dead_processes_do_not_pile_up(scripts, tmp_path):
    process = scripts.start(
        APP,
        """
        for n in range(5):
            join(fork(lambda: (transact(n), die())))
        transact("last")
        wait_for("counted")
        """,
    )

    def owners():
        marks = [path.name for path in tmp_path.glob("store.db-locks/mark-*")]
        return set(os.listdir(tmp_path / "store.db-locks")) - {"last-owner", *marks}

    eventually(lambda: "book last" in scripts.ledger)
    assert len(owners()) == 1
    scripts.signal("counted")
    scripts.finish(process)
    assert owners() == set()


def test_no_commit_is_lost_after_the_application_has_read_the_store_s_file(scripts):
    scripts.crash(
        APP,
        """
        import subprocess
        transact("before")
        open("store.db", "rb").close()  # as a backup does, which drops SQLite's locks
        subprocess.run([sys.executable, "-c", "import sagadsl; sagadsl.ops.find()"], check=True)
        transact("after")
        die()
        """,
    )
    assert statuses() == {"before": "completed", "after": "completed"}


def test_an_owner_whose_lock_file_was_tidied_away_shows_itself_alive_again(scripts):
    scripts.run(
        APP,
        """
        import shutil
        transact("before")
        shutil.rmtree("store.db-locks")
        with saga.transaction(id="t"):
            book("t")
            join(fork(lambda: note(recover().recovered)))
        """,
    )
    assert scripts.ledger == ["book before", "book t", "[]"]
