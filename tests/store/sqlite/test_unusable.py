"""A store that cannot be used says where and why, is left as it was, and lets no step run unrecorded."""

import fcntl
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from sagadsl import OwnershipLost, StoreUnavailable, configure, current, ops, recover, saga, step
from sagadsl.engine.configuration import settings
from sagadsl.store.location import close_stores
from sagadsl.store.sql import Life
from tests.support.servers import eventually

calls = []


@pytest.fixture(autouse=True)
def no_calls_yet():
    calls.clear()


@step
def book(name, during=None):
    calls.append(f"book {name}")
    return name


@book.compensate
def cancel(name):
    calls.append(f"cancel {name}")


def execute(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def newer_store(path):
    with saga.transaction(store=path):
        pass
    close_stores()
    execute(path, "PRAGMA user_version = 99")


def torn_store(path):
    newer_store(path)
    execute(path, "PRAGMA user_version = 2")
    os.truncate(path, 6000)


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


STRANGERS = {
    "text": (lambda path: path.write_text("id,amount\n" * 500), "not a sagadsl store"),
    "one byte": (lambda path: path.write_text("7"), "not a sagadsl store"),
    "pipe": (os.mkfifo, "not a sagadsl store"),
    "folder": (Path.mkdir, "it is a folder"),
    "database": (lambda path: execute(path, "CREATE TABLE orders (id)"), "another SQLite database"),
    "database in WAL mode": (
        lambda path: execute(path, "PRAGMA journal_mode = WAL; CREATE TABLE orders (id)"),
        "another SQLite database",
    ),
    "newer release": (newer_store, "version 99, from a newer release.*Upgrade sagadsl"),
    "cut short": (torn_store, "damaged.*backup"),
}


@pytest.mark.parametrize("kind", STRANGERS)
async def test_a_file_that_is_not_a_store_of_this_release_is_refused_untouched(mode, kind, sqlite_store):
    path = Path(sqlite_store)
    make, cause = STRANGERS[kind]
    make(path)
    before, message = snapshot(path.parent), f"The store {path} cannot be used: .*{cause}"
    with pytest.raises(StoreUnavailable, match=message):
        async with mode.block(saga.transaction()):
            book("flight")
    with pytest.raises(StoreUnavailable, match=message):
        await mode.recover()
    with pytest.raises(StoreUnavailable, match=message):
        ops.find()
    assert calls == []
    close_stores()  # A thread still looks at the file now and then, and SQLite makes a WAL for each look.
    assert snapshot(path.parent) == before


def test_an_empty_file_becomes_a_store(sqlite_store):
    Path(sqlite_store).touch()  # as tempfile leaves it
    with saga.transaction(id="t"):
        book("flight")
    assert ops.get("t").status == "completed"


@pytest.mark.parametrize("rest", ["store.db", "deeper/store.db"])
def test_a_path_through_a_file_is_refused(tmp_path, rest):
    (tmp_path / "notes").touch()
    with (
        pytest.raises(StoreUnavailable, match=f"notes/{rest} cannot be used: a part of its path is a file"),
        saga.transaction(store=tmp_path / "notes" / rest),
    ):
        book("flight")
    assert calls == []


BOOK = """
@step
def book(n):
    note("book", n)

@book.compensate(tolerant=True)
def cancel(n):
    note("cancel", n)
"""


@pytest.fixture
def open_folder():
    """A folder that another user can reach, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield folder


def test_a_read_only_folder_or_file_is_named(scripts, open_folder):
    printed = scripts.run(
        BOOK,
        f"top = {open_folder!r}",
        """
        import pwd
        from pathlib import Path
        from sagadsl.store.location import close_stores

        for name in ("folder", "file"):
            with saga.transaction(store=f"{top}/{name}/store.db"):
                pass
        close_stores()
        os.mkdir(f"{top}/empty")
        if os.geteuid() == 0:  # root may write anywhere
            nobody = pwd.getpwnam("nobody")
            for path in Path(top).rglob("*"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
            os.setuid(nobody.pw_uid)
        for path, bits in (("empty", 0o500), ("folder", 0o500), ("file/store.db", 0o400)):
            os.chmod(f"{top}/{path}", bits)
        note = print
        for name in ("empty", "empty/new", "folder", "file"):
            try:
                with saga.transaction(store=f"{top}/{name}/store.db"):
                    book(name)
            except StoreUnavailable as error:
                print(error)
        """,
    )
    for name, line in zip(("empty", "empty/new", "folder", "file"), printed.splitlines(), strict=True):
        assert line.startswith(f"The store {os.path.realpath(open_folder)}/{name}/store.db cannot be used")
        assert "the file or its folder is read-only" in line
    assert os.listdir(f"{open_folder}/empty") == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
def test_a_command_run_by_root_does_not_lock_the_owner_out(sqlite_store):
    with saga.transaction():
        pass
    close_stores()
    shutil.rmtree(f"{sqlite_store}-locks")  # as after restoring the file from a backup
    os.chown(sqlite_store, 4242, 4242)
    ops.find()
    assert os.stat(f"{sqlite_store}-locks").st_uid == 4242


def test_when_files_cannot_grow_every_step_that_ran_is_on_record_and_undone(scripts, sqlite_store):
    scripts.write("app", "from kit import *", BOOK)
    printed = scripts.run(
        """
        import resource
        from app import book
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
        try:
            with saga.transaction(id="t"):
                for n in range(1000):
                    book(n)
        except StoreUnavailable as error:
            print(error)
        """
    )
    assert f"The store {sqlite_store} cannot be used" in printed
    assert "disk may be full" in printed
    booked = scripts.ledger
    assert 1 < len(booked) < 1000
    assert scripts.run("import app; print(recover().recovered)") == "['t']\n"
    undone = [line.replace("cancel", "book") for line in scripts.ledger[len(booked) :]]
    assert undone[-len(booked) :] == booked[::-1]


async def test_a_full_disk_is_named_and_the_transaction_recovered_once_there_is_room(
    mode, sqlite_store, connections
):
    with pytest.raises(StoreUnavailable, match=f"{sqlite_store} cannot be used: the disk is full"):
        async with mode.block(saga.transaction(id="t")):
            book("flight")
            connections[0].execute("PRAGMA max_page_count = 1")  # SQLite now answers as on a full disk
            book("hotel", "x" * 100_000)
    assert calls == ["book flight"]
    connections[0].execute("PRAGMA max_page_count = 100000")
    assert (await mode.recover()).recovered == ["t"]
    assert calls == ["book flight", "cancel flight"]


@contextmanager
def another_program_writes(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def a_frozen_process_has_the_turn(path):
    folder = os.open(f"{path}-locks", os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


@pytest.mark.parametrize("outage", [another_program_writes, a_frozen_process_has_the_turn])
async def test_an_outage_is_sticky_and_the_transaction_is_released_when_it_ends(mode, outage, sqlite_store):
    ops.find()
    configure(lease=0.1)
    with pytest.raises(StoreUnavailable, match="outcome of transaction 't' is unknown") as at_the_end:
        async with mode.block(saga.transaction(id="t")):
            book("flight")
            with outage(sqlite_store), pytest.raises(StoreUnavailable, match=sqlite_store):
                book("hotel")
            with pytest.raises(StoreUnavailable):
                book("car")
    assert at_the_end.value.saga_id == "t"
    assert calls == ["book flight"]
    configure(lease=15)
    eventually(lambda: ops.get("t").owner is None)  # by itself, though this process lives on
    assert (await mode.recover()).recovered == ["t"]
    assert calls == ["book flight", "cancel flight"]
    assert ops.get("t").in_doubt == []


def test_no_compensation_starts_while_the_store_is_down(sqlite_store):
    configure(lease=0.1)
    outage = another_program_writes(sqlite_store)
    with pytest.raises(StoreUnavailable) as caught, saga.transaction(id="t"):
        book("flight")
        outage.__enter__()
        raise KeyError("trigger")
    assert isinstance(caught.value.__context__, KeyError)
    assert calls == ["book flight"]
    outage.__exit__(None, None, None)
    configure(lease=15)
    assert recover().recovered == ["t"]
    assert calls == ["book flight", "cancel flight"]


def test_a_result_that_met_an_outage_still_reaches_the_compensation(sqlite_store):
    configure(lease=0.1)
    outage = another_program_writes(sqlite_store)

    @step
    def charge():
        outage.__enter__()
        return f"receipt for {current().id}"

    @charge.compensate
    def refund(receipt):
        calls.append(receipt)

    with pytest.raises(StoreUnavailable), saga.transaction(id="t"):
        charge()
    outage.__exit__(None, None, None)
    configure(lease=15)
    assert recover().recovered == ["t"]
    assert calls == ["receipt for t"]


def test_an_operator_can_read_while_a_frozen_process_has_the_turn(sqlite_store):
    with saga.transaction(id="t"):
        pass
    close_stores()
    configure(lease=0.1)
    with a_frozen_process_has_the_turn(sqlite_store):
        assert ops.get("t").status == "completed"


def test_nothing_is_recorded_into_a_deleted_store(tmp_path):
    configure(store=tmp_path / "data/store.db")
    with pytest.raises(OwnershipLost, match=r"no longer in the store .*data/store\.db"), saga.transaction():
        book("flight")
        shutil.rmtree(tmp_path / "data")
        book("hotel")
    with saga.transaction(id="next"):
        book("car")
    close_stores()
    assert calls == ["book flight", "book car"]
    assert [record.id for record in ops.find()] == ["next"]


@pytest.mark.parametrize(("has_settled", "is_backed_up"), [(False, False), (True, False), (True, True)])
def test_a_lock_file_that_is_replaced_by_its_copy_is_held_again_before_the_next_step(
    sqlite_store, monkeypatch, has_settled, is_backed_up
):
    """Nobody holds the copy, so every other process would take this one for dead."""
    store = settings.active().open_store()
    own = Path(f"{store.path}-locks", store.owner)
    if has_settled:
        monkeypatch.setattr("sagadsl.store.sqlite.locks.posix._is_past", lambda stamp: True)
    with saga.transaction():
        book("flight")
        book("hotel")
        if is_backed_up:  # A backup made of hard links keeps the original from being deleted.
            os.link(own, store.path.parent / "backup")
        stamp = own.parent.stat().st_ctime
        os.replace(shutil.copy(own, store.path.parent / "copy"), own)
        while has_settled and own.parent.stat().st_ctime == stamp:  # as if the clock had moved on
            own.parent.touch()
        assert store._file.locks.life(store.owner) is Life.DEAD
        book("car")
        assert store._file.locks.life(store.owner) is Life.ALIVE
