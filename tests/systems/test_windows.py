"""What only Windows has: drives, shares, consoles, and files that cannot be deleted while they are open."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from sagadsl import UsageError, configure, ops, saga, system
from sagadsl.store.location import close_stores, shared_store
from sagadsl.store.sqlite.locks import SystemLocks, windows
from tests.support.servers import eventually


def transact(id):
    with saga.transaction(id=id):
        pass


@pytest.mark.parametrize(
    "spelling",
    [
        r"{drive}{back}\my data\s.db",
        "{drive}{forward}/my data/s.db",
        r"{back}\my data\s.db",
        r".\my data\s.db",
        r"my data\s.db",
        r'"{drive}{back}\my data\s.db"',
        r"\\?\{drive}{back}\my data\s.db",
        "sqlite:///{drive}{forward}/my data/s.db",
        r"sqlite:///{drive}{back}\my data\s.db",
        "sqlite:////{drive}{forward}/my data/s.db",
        "file:///{drive}{forward}/my%20data/s.db",
    ],
)
def test_a_path_may_be_spelled_as_on_windows(tmp_path, monkeypatch, spelling):
    monkeypatch.chdir(tmp_path)
    drive, back = os.path.splitdrive(tmp_path)
    configure(store=spelling.format(drive=drive, back=back, forward=back.replace("\\", "/")))
    transact("t")
    assert os.listdir() == ["my data"]
    assert ops.get("t", store=tmp_path / "my data/s.db").status == "completed"


def test_letter_case_makes_no_other_store(sqlite_store):
    assert shared_store(sqlite_store.upper()) is shared_store(sqlite_store.lower())


@pytest.mark.parametrize(
    "share",
    [r"\\{}\s.db", "//{}/s.db", r"\\?\UNC\{}\s.db", r"sqlite:///\\{}\s.db", Path(r"\\files\data\s.db")],
)
def test_a_network_share_is_refused_without_a_look_at_it(share, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(UsageError, match="network share"):
        for name in ("isfile", "isdir", "realpath"):
            patch.delattr(os.path, name)
        configure(store=share.format(r"files\data") if isinstance(share, str) else share)


def test_a_script_that_is_started_in_another_letter_case_can_be_recovered(shop, output):
    shop.write("orders", (shop.folder / "shop.py").read_text(), "if __name__ == '__main__': order('t', die)")
    shop.crash(arguments=["ORDERS.py"])
    assert "1 recovered" in output("recover", "--app", "Orders.py")


def test_a_living_owners_lock_file_cannot_be_cleared_away(shop, sqlite_store, output):
    owner = shop.start("from shop import *; order('t', lambda: wait_for('go on'))")
    eventually(lambda: shop.ledger)
    shutil.rmtree(f"{sqlite_store}-locks", ignore_errors=True)
    assert output("recover", "--app", "shop").startswith("0 recovered")
    shop.signal("go on")
    shop.finish(owner)
    assert (ops.get("t").status, ops.get("t").attention) == ("completed", [])


def test_a_lock_file_that_another_program_has_open_is_retired_later(shop, sqlite_store):
    shop.crash("from shop import *; order('done'); die()")
    [file] = Path(f"{sqlite_store}-locks").glob("*-*-*")
    with open(file):  # as a virus scanner does
        transact("one")
        close_stores()
    assert file.exists()
    transact("two")
    assert not file.exists()


def test_those_who_look_at_a_dead_owner_together_all_find_it_dead(tmp_path):
    onlookers = [SystemLocks(tmp_path / "locks", tmp_path.stat()) for _ in range(4)]
    (tmp_path / "locks/dead").touch()
    seen = []
    threads = [
        threading.Thread(target=lambda locks=locks: seen.extend([locks.life("dead").name for _ in range(50)]))
        for locks in onlookers
    ]
    with ExitStack() as stack:
        for thread, locks in zip(threads, onlookers, strict=True):
            thread.start()
            stack.callback(locks.close)
            stack.callback(thread.join)
    assert seen == ["DEAD"] * 200


def test_ctrl_c_as_a_turn_ends_does_not_strand_it(sqlite_store, monkeypatch):
    def interrupted(descriptor):
        monkeypatch.undo()
        raise KeyboardInterrupt

    store = shared_store(sqlite_store)
    store.open()
    monkeypatch.setattr(windows, "unlock_descriptor", interrupted)
    with pytest.raises(KeyboardInterrupt):
        store.wait_for_senders("uid")
    other = SystemLocks(Path(f"{sqlite_store}-locks"), os.stat(sqlite_store))
    other.take_turn(0)
    other.close()


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\store.db", r"C:\data\store.db"),
        ("order 7 & co's", '"order 7 & co\'s"'),
        ('$(calc) "x"', '"`$(calc) ""x"""'),
        ("a\x1b", '"a$([char]::ConvertFromUtf32(27))"'),
    ],
)
def test_a_suggested_command_is_quoted_for_windows_shells(word, quoted):
    assert system.shell_word(word) == quoted


def in_a_console(scripts, code):
    """Run the code in a console of its own, which is not shown."""
    scripts.write("console", "from kit import *\nimport ctypes, msvcrt, subprocess", code)
    options = {"cwd": scripts.folder, "creationflags": subprocess.CREATE_NO_WINDOW, "capture_output": True}
    done = subprocess.run([sys.executable, "-X", "utf8", "console.py"], encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_console_shows_letters_and_no_codes(scripts):
    transact("größe-Ж")
    screen = in_a_console(
        scripts,
        """
        console = os.open("CONOUT$", os.O_RDWR)
        subprocess.run([sys.executable, "-m", "sagadsl", "list"], stdout=console, check=True)
        text, count = ctypes.create_unicode_buffer(1001), ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(console))
        ctypes.windll.kernel32.ReadConsoleOutputCharacterW(handle, text, 1000, 0, ctypes.byref(count))
        print(text.value)
        """,
    )
    assert screen.startswith("ID ")
    assert "größe-Ж" in screen and "[0m" not in screen


def test_a_worker_stops_in_good_order_at_ctrl_c(shop):
    shop.crash("from shop import *; order('t', die)")
    log = in_a_console(
        shop,
        """
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)  # Ctrl-C may have been inherited as off.
        signal.signal(signal.SIGINT, lambda *_: None)
        command = [sys.executable, "-m", "sagadsl", "worker", "--app", "shop"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as worker:
            while "refund" not in open("ledger").read() and worker.poll() is None:
                time.sleep(0.05)
            os.kill(0, signal.CTRL_C_EVENT)  # This goes to the processes of this console.
            print(worker.stderr.read(), worker.wait())
        """,
    )
    assert "saga.worker.stopped" in log and log.endswith(" 0\n")


def test_and_so_it_does_at_ctrl_break(shop, output):
    """Wine cannot send that key, so the worker raises its signal."""
    breaking = """
        from shop import *

        @step
        def press():
            signal.raise_signal(signal.SIGBREAK)

        @saga
        class Break(Saga):
            @flow
            def main(self):
                time.sleep(1)
                press()

        Break().submit("b")
    """
    shop.write("breaking", breaking)
    output("worker", "--app", "breaking", "--concurrency", 1)
    assert [step.state for step in ops.get("b").steps] == ["done"]


def test_recovery_runs_async_code_on_the_loop_that_the_application_chooses(shop, postgres, output):
    app = f"""
        from kit import *
        import psycopg

        asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())

        @step
        def insert(): ...

        @insert.compensate(tolerant=True)
        async def delete():
            async with await psycopg.AsyncConnection.connect({postgres.url("postgres")!r}) as connection:
                note(*await (await connection.execute("SELECT 'deleted'")).fetchone())

        async def crash():
            async with saga.transaction():
                insert()
                die()
    """
    shop.write("app", app)
    shop.crash("from app import *; asyncio.run(crash())")
    output("recover", "--app", "app")
    assert shop.ledger == ["deleted"]
