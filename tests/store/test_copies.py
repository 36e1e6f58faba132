"""A copy of a store knows nothing of what happened since, so recovery must not act on it unasked."""

import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from sagadsl import NotPaused, StoreUnavailable, ops, saga
from sagadsl.store.location import close_stores
from tests.support.servers import end_leases, eventually, program
from tests.support.systems import KILLED, kill, posix_only

APP = """
from kit import *

@step
def charge():
    note("charge", current().id)

@charge.compensate(tolerant=True)  # A restart of the server may lose the result.
def refund():
    note("refund", current().id)

def order(id, then):
    with saga.transaction(id=id):
        charge()
        open("open", "w").close()
        then()
"""


class Shop:
    """The application's processes, of which this one is never the store's user for long."""

    def __init__(self, scripts):
        self.scripts = scripts
        scripts.write("app", APP)

    def start(self, store, afterwards=""):
        """Start a process, and wait until its order is charged."""
        code = f"configure(store={str(store)!r})\norder('t', lambda: wait_for('go on'))\n{afterwards}"
        self.owner = self.scripts.start("from app import *", code)
        eventually((self.scripts.folder / "open").exists)

    def complete(self, status=0):
        self.scripts.signal("go on")
        self.scripts.finish(self.owner, status)

    def crash(self, store):
        self.start(store)
        kill(self.owner)
        self.scripts.finish(self.owner, KILLED)

    def recover(self, store):
        end_leases(store)
        self.scripts.run(f"import app; recover(store={str(store)!r})")
        return "refund t" in self.scripts.ledger

    def assert_held(self, store):
        assert not self.recover(store)
        assert [(record.id, record.attention) for record in ops.find(attention=True, store=store)] == [
            ("t", ["held"])
        ]
        ops.release("t", reason="checked", store=store)
        close_stores()
        self.assert_recovered(store)

    def assert_recovered(self, store):
        eventually(lambda: self.recover(store))
        assert (ops.get("t", store=store).status, ops.find(attention=True, store=store)) == (
            "compensated",
            [],
        )


@pytest.fixture
def shop(scripts):
    return Shop(scripts)


# SQLite.


@pytest.fixture
def original(tmp_path):
    return tmp_path / "data/store.db"


def back_up(source, target):
    """What the shell's `.backup` and `.restore` do."""
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        one.backup(other)


def dump_and_restore(source, target):
    """What the shell's `.dump` and `.read` do."""
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        other.executescript("\n".join(one.iterdump()))


def copy_the_files(source, target):
    for ending in ("", "-wal"):
        shutil.copyfile(f"{source}{ending}", f"{target}{ending}")


def copy_the_folder(source, target):
    shutil.copytree(source.parent, target.parent, dirs_exist_ok=True)


def overwrite(source, target):
    """This keeps the file's number, as a disk may that is given a new file in place of a deleted one."""
    for ending in ("-wal", "-shm"):
        target.with_name(target.name + ending).unlink(missing_ok=True)
    shutil.copyfile(source, target)


def overwrite_and_clear_the_locks(source, target):
    overwrite(source, target)
    shutil.rmtree(f"{target}-locks")


@pytest.mark.parametrize("copy", [back_up, dump_and_restore, copy_the_files, copy_the_folder])
def test_a_copy_does_not_undo_what_has_since_completed(shop, original, tmp_path, copy):
    (tmp_path / "elsewhere").mkdir()
    shop.start(original)
    copy(original, tmp_path / "elsewhere/store.db")
    shop.complete()
    shop.assert_held(tmp_path / "elsewhere/store.db")


@pytest.mark.parametrize("restore", [back_up, overwrite, overwrite_and_clear_the_locks])
@pytest.mark.parametrize(("ending", "status"), [("", 0), ("die()", KILLED)], ids=["exit", "kill"])
@pytest.mark.slow
def test_nor_does_a_backup_that_is_put_in_the_original_s_place(
    shop, original, tmp_path, restore, ending, status
):
    shop.start(original, ending)
    back_up(original, tmp_path / "backup.db")
    shop.complete(status)
    restore(tmp_path / "backup.db", original)
    shop.assert_held(original)


def test_nor_does_one_from_a_pause_when_no_process_was_running(shop, original, tmp_path):
    pause, resume = pause_and_resume(original)
    shop.scripts.run(pause)
    back_up(original, tmp_path / "backup.db")
    shop.scripts.run(resume)
    back_up(tmp_path / "backup.db", original)
    record = ops.get("t", store=original)
    assert (record.status, record.attention) == ("paused", ["held"])


def pause_and_resume(store):
    """Return the code of each, for a script."""
    start = f"from app import *; configure(store={str(store)!r})\n"
    pause = "with saga.transaction(id='t') as tx: charge(); tx.pause(3600)"
    return start + pause, start + "with saga.resume('t'): pass"


def test_the_same_backup_is_held_each_time_that_it_is_put_back(shop, original, tmp_path):
    pause, resume = pause_and_resume(original)
    shop.scripts.run(pause)
    back_up(original, tmp_path / "backup.db")
    shop.scripts.run(resume)
    for _ in range(2):
        back_up(tmp_path / "backup.db", original)
        ops.release("t", reason="checked", store=original)
        close_stores()
        assert ops.get("t", store=original).held is None
        close_stores()


def test_so_is_one_from_before_an_operators_action(shop, original, tmp_path):
    shop.scripts.run(pause_and_resume(original)[0])
    back_up(original, tmp_path / "backup.db")
    ops.undo("t", reason="cancelled", store=original)
    close_stores()
    back_up(tmp_path / "backup.db", original)
    assert ops.get("t", store=original).attention == ["held"]


def test_a_process_that_outlives_a_restore_does_not_resume_what_it_has_finished(original, tmp_path):
    with saga.transaction(id="t", store=original) as tx:
        tx.pause(3600)
    back_up(original, tmp_path / "backup.db")
    with saga.resume("t", store=original):
        pass
    back_up(tmp_path / "backup.db", original)
    with pytest.raises(NotPaused, match="held"), saga.resume("t", store=original):
        pass


def rename(store):
    for path in list(store.parent.glob("store.db*")):
        if path.is_file():
            path.rename(path.with_name(path.name.replace("store", "renamed")))
    return store.with_name("renamed.db")


def move_the_folder(store):
    return store.parent.rename(store.parent.with_name("moved")) / store.name


def vacuum(store):
    with closing(sqlite3.connect(store)) as connection:
        connection.executescript("VACUUM; ANALYZE")
    return store


def clear_the_locks(store):
    shutil.rmtree(f"{store}-locks")
    return store


def empty_the_locks(store):
    for path in store.parent.glob("store.db-locks/*"):
        path.unlink()
    return store


def add_a_stray_folder(store):
    (store.parent / "store.db-locks/@eaDir").mkdir()  # Some file servers put one into every folder.
    return store


@pytest.mark.parametrize(
    "change", [rename, move_the_folder, vacuum, clear_the_locks, empty_the_locks, add_a_stray_folder]
)
def test_a_crash_is_recovered_in_a_file_that_is_still_the_original(shop, original, change):
    shop.crash(original)
    shop.assert_recovered(change(original))


def test_a_prune_of_what_a_dead_owner_finished_last_is_no_restore(shop, original):
    shop.scripts.crash(
        f"from app import *; configure(store={str(original)!r}); order('done', int); order('t', die)"
    )
    assert ops.prune(0, store=original) == 1
    shop.assert_recovered(original)


@posix_only
@pytest.mark.parametrize("change", [clear_the_locks, empty_the_locks])
def test_a_live_owner_whose_lock_file_is_deleted_keeps_its_transaction(shop, original, change):
    shop.start(original)
    assert not shop.recover(change(original))
    shop.complete()
    record = ops.get("t", store=original)
    assert (record.status, record.attention, shop.scripts.ledger) == ("completed", [], ["charge t"])


def test_a_copy_is_held_once_and_its_later_crashes_are_recovered(shop, original, tmp_path):
    shop.scripts.run(f"from app import *; configure(store={str(original)!r}); order('done', int)")
    (tmp_path / "open").unlink()
    back_up(original, tmp_path / "copy.db")
    shop.crash(tmp_path / "copy.db")
    shop.assert_recovered(tmp_path / "copy.db")


# PostgreSQL.


def dump(url):
    return subprocess.check_output([program("pg_dump"), "--clean", "--if-exists", url])


def restore(script, url):
    command = [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]
    subprocess.run(command, input=script, check=True, stdout=subprocess.DEVNULL)


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("place", ["another database", "the same"])
def test_a_restored_dump_does_not_undo_what_has_since_completed(shop, postgres, place):
    url = postgres.url(postgres.new_database())
    shop.start(url)
    script = dump(url)
    shop.complete()
    target = url if place == "the same" else postgres.url(postgres.new_database())
    restore(script, target)
    shop.assert_held(target)


@posix_only
@pytest.mark.slow
def test_a_look_at_a_dump_that_is_half_restored_does_not_use_up_its_hold(shop, postgres):
    url, target = (postgres.url(postgres.new_database()) for _ in range(2))
    shop.start(url)
    script = dump(url)
    shop.complete()
    middle = script.index(b"COPY sagadsl.saga_transactions")
    guard = b"".join(re.findall(rb"(?m)^\\restrict .*\n", script))  # A newer pg_dump pairs this with its end.
    restore(script[:middle], target)
    with pytest.raises(StoreUnavailable, match="still being restored"):
        ops.find(store=target)
    restore(guard + script[middle:], target)
    shop.assert_held(target)


@posix_only
@pytest.mark.slow
def test_a_database_that_was_cloned_from_a_template_is_held(shop, postgres):
    name = postgres.new_database()
    shop.crash(postgres.url(name))
    postgres.execute(f"CREATE DATABASE {name}_clone TEMPLATE {name}")
    shop.assert_held(postgres.url(f"{name}_clone"))


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("change", ["vacuum", "restart", "rename"])
def test_a_crash_is_recovered_in_a_database_that_is_still_the_original(shop, postgres, change):
    name = postgres.new_database()
    shop.crash(postgres.url(name))
    if change == "vacuum":
        postgres.execute("VACUUM FULL FREEZE", name)
    elif change == "restart":
        postgres.control("restart", "-m", "immediate")
    else:
        postgres.execute(f"ALTER DATABASE {name} RENAME TO {name}_renamed")
        name += "_renamed"
    shop.assert_recovered(postgres.url(name))


@posix_only
@pytest.mark.slow
def test_a_crash_is_recovered_on_a_promoted_standby(shop, replicated):
    primary, standby = replicated
    shop.crash(primary.url("postgres"))
    primary.control("stop", "-m", "immediate")
    standby.control("promote")
    shop.assert_recovered(standby.url("postgres"))
