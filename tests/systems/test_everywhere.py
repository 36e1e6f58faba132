"""A user's way through the library, in real processes. These tests run on Windows too."""

import http.cookiejar
import json
import os
import re
import urllib.request
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from sagadsl import Saga, Worker, current, flow, ops, saga, step
from sagadsl.store.journal import new_uid
from sagadsl.store.sqlite.locks import SystemLocks
from sagadsl.testing import verify
from tests.support.servers import ROOT, eventually
from tests.support.systems import KILLED, WINDOWS, kill

# Elsewhere, other tests cover most of this in the default suite.
pytestmark = [] if WINDOWS else pytest.mark.slow
both_stores = pytest.mark.parametrize("every_store", ["sqlite", "postgres"], indirect=True)


def test_the_readmes_saga_and_flow_run_on_the_default_store(scripts, monkeypatch):
    monkeypatch.delenv("SAGADSL_STORE")
    monkeypatch.delenv("SAGADSL_TEST_STORE", raising=False)
    blocks = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"))
    scripts.write("readme", *[code for language, code in blocks if language == "python"][:2])
    expected = [code for language, code in blocks if language == "text"][:2]
    assert scripts.run(arguments=["readme.py"]) == "".join(expected)
    assert sorted(os.listdir(scripts.folder / ".sagadsl")) == [
        ".gitignore",
        "adopted",
        "store.db",
        "store.db-locks",
    ]


@both_stores
def test_a_living_owner_is_left_alone_and_a_killed_one_is_recovered(every_store, shop, output):
    owner = shop.start("from shop import *; configure(lease=4); order('t', lambda: wait_for('never'))")
    eventually(lambda: shop.ledger)
    assert output("recover", "--app", "shop").startswith("0 recovered")
    kill(owner)
    shop.finish(owner, KILLED)
    eventually(lambda: "1 recovered" in output("recover", "--app", shop.folder / "shop.py"), 60)
    assert (shop.ledger, ops.get("t").status) == (["charge t", "refund t"], "compensated")


@both_stores
def test_a_worker_recovers_a_crash_and_carries_a_flow_on(every_store, shop, command):
    approval = """
        from shop import *

        @saga
        class Approval(Saga):
            @flow
            def main(self):
                charge()
                return flow.receive("answer", timeout="1h")
    """
    shop.write("approval", approval)
    command("worker", "--app", "approval")
    shop.crash("from approval import *; configure(lease=4); Approval().submit('f'); order('t', die)")
    eventually(lambda: ops.get("f").status == "suspended", 60)
    saga.send("f", "answer", "yes")
    assert saga.handle("f").result(60) == "yes"
    eventually(lambda: ops.get("t").status == "compensated", 60)
    assert sorted(shop.ledger) == ["charge f", "charge t", "refund t"]


def test_processes_that_write_and_recover_at_once_lose_nothing_and_undo_only_the_dead(shop, sqlite_store):
    code = """
        from shop import *
        from concurrent.futures import ThreadPoolExecutor

        note("ready")
        wait_for("go")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: order(f"{os.getpid()}-{n}", recover), range(12)))
    """
    processes = [shop.start(code) for _ in range(3)]
    shop.crash("from shop import *; order('dead', die)")
    eventually(lambda: shop.ledger.count("ready") == 3, 60)
    shop.signal("go")
    for process in processes:
        shop.finish(process)
    assert Counter(record.status for record in ops.find()) == {"completed": 36, "compensated": 1}
    assert [line for line in shop.ledger if line.startswith("refund")] == ["refund dead"]
    assert ops.find(attention=True) == []


def test_the_turn_is_exclusive_and_a_lock_file_shows_life_until_it_is_retired(tmp_path):
    one, other = (SystemLocks(tmp_path / "locks", tmp_path.stat()) for _ in range(2))
    one.take_turn(1)
    with pytest.raises(TimeoutError):
        other.take_turn(0.05)
    other.end_turn()  # This is no error, and frees nothing.
    with pytest.raises(TimeoutError):
        other.take_turn(0)
    assert one.own("one") == one.own("one") == other.folder_id()
    one.witness("uid", 7)
    one.end_turn()
    other.take_turn(0)
    assert (other.owners(), other.witnessed("one")[:2]) == (["one"], ("uid", 7))
    assert [other.life(name).name for name in ("one", "two", "")] == ["ALIVE", "UNSURE", "UNSURE"]
    one.retire("one")
    one.close()
    assert (other.owners(), other.life("last-owner").name) == (["last-owner"], "DEAD")
    other.close()


def test_the_command_takes_an_id_literally_and_prints_any_letter(shop, output):
    (shop.folder / "a file").touch()
    for id in ("a*", "~", "größe-注文"):
        with saga.transaction(id=id):
            pass
        assert json.loads(output("show", id, "--json"))["id"] == id
    assert "größe-注文" in output("list")


def test_a_closed_pipe_ends_the_command_quietly(command):
    with saga.transaction():
        pass
    reader, writer = os.pipe()
    os.close(reader)
    processes = [command("list", stdout=writer), command("list", "--json", stdout=writer)]
    os.close(writer)
    assert [(process.stderr.read(), process.wait()) for process in processes] == [("", 1)] * 2


def test_the_installed_command_looks_for_the_default_store_in_the_working_directory(
    output, tmp_path, monkeypatch
):
    monkeypatch.delenv("SAGADSL_STORE")
    monkeypatch.delenv("SAGADSL_TEST_STORE", raising=False)
    assert str(tmp_path / ".sagadsl") in output("list", status=1)


def test_an_installed_package_keeps_its_store_in_the_users_state_folder(shop, tmp_path, monkeypatch):
    monkeypatch.delenv("SAGADSL_STORE")
    monkeypatch.delenv("SAGADSL_TEST_STORE", raising=False)
    monkeypatch.setenv("LOCALAPPDATA" if WINDOWS else "XDG_STATE_HOME", str(tmp_path / "state"))
    for environment in ("live", "staging"):
        (tmp_path / environment).mkdir()
        shop.write(f"{environment}/site-packages/app", (tmp_path / "shop.py").read_text())
    shop.crash("sys.path.append('live/site-packages'); from app import *; order('t', die)")
    assert (tmp_path / "state/sagadsl/app/store.db").exists()
    shop.finish(shop.start("sys.path.append('staging/site-packages'); import app; recover()"), 1)
    assert "belongs to the package of the same name" in shop.stderr
    assert shop.ledger == ["charge t"]


def test_the_dashboard_command_serves_a_page_and_its_script(command):
    with saga.transaction(id="größe"):
        pass
    address = command("dashboard", "--port", 0).stdout.readline().split()[1]
    cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
    root = address.partition("?")[0]
    browser.open(address).close()
    with browser.open(f"{root}?status=all") as page:
        assert "größe" in page.read().decode()
    with browser.open(f"{root}static/live.js") as script:
        assert script.headers.get_content_type() == "text/javascript"


@saga
class Patient(Saga):
    @step
    def keep(self, value):
        return value

    @keep.compensate(tolerant=True)
    def drop(self): ...

    @flow
    def main(self):
        self.keep([Path("a", "b"), datetime(1950, 1, 1, tzinfo=ZoneInfo("Europe/Lisbon"))])
        flow.sleep(datetime(9000, 1, 1, tzinfo=UTC))


def test_paths_zones_and_far_times_are_recorded_alike_on_every_system(output):
    Patient().submit("p")
    with Worker():
        eventually(lambda: ops.get("p").status == "suspended")
    shown = output("show", "p", "--values", "--json")
    assert all(part in shown for part in ("a/b", "Europe/Lisbon", "9000-01-01"))


def test_transactions_that_begin_in_one_tick_of_a_coarse_clock_keep_their_order():
    uids = [new_uid() for _ in range(2000) if sum(range(500))]
    assert uids == sorted(uids)


def test_verify_runs_and_leaves_no_file_behind(tmp_path, monkeypatch):
    @step
    def book(booked):
        booked.add(current().key)

    @book.compensate(tolerant=True)
    def cancel(booked):
        booked.discard(current().step_key)

    def run(booked):
        with saga.transaction():
            book(booked)

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert verify(setup=set, run=run, observe=len).cases
    assert os.listdir(tmp_path) == []


def test_a_spawned_child_uses_its_parents_store(shop):
    main = """
        from shop import *

        if __name__ == "__main__":
            configure(store="own.db")
            child = multiprocessing.get_context("spawn").Process(target=order, args=("t", die))
            child.start()
            child.join()
            recover()
    """
    shop.write("main", main)
    shop.run(arguments=["main.py"])
    assert shop.ledger == ["charge t", "refund t"]


ATOMIC = """
    from kit import *
    from django.contrib.auth.models import Group
    from sqlalchemy import create_engine, text
    from sqlalchemy.orm import sessionmaker
    import sagadsl.django, sagadsl.sqlalchemy

    Session = sessionmaker(create_engine("sqlite:///db.sqlite3"))

    @step
    @sagadsl.django.atomic
    def make(name):
        return Group.objects.create(name=name).pk

    @make.compensate
    @sagadsl.django.atomic
    def unmake(pk):
        note("deleted", Group.objects.get(pk=pk).name)
        Group.objects.get(pk=pk).delete()

    @step
    @sagadsl.sqlalchemy.atomic(Session)
    def rename(session):
        session.execute(text("UPDATE auth_group SET name = name || '+'"))

    @rename.compensate
    @sagadsl.sqlalchemy.atomic(Session)
    def rename_back(session):
        session.execute(text("UPDATE auth_group SET name = replace(name, '+', '')"))

    def crash():
        with saga.transaction():
            make("staff")
            rename()
            die()
"""


def test_a_django_project_recovers_the_atomic_steps_of_both_frameworks(scripts, output, monkeypatch):
    monkeypatch.setenv("SAGADSL_KEYS", output("keygen").strip())
    scripts.run(arguments=["-m", "django", "startproject", "site_", "."])
    with open(scripts.folder / "site_/settings.py", "a") as settings:
        settings.write("INSTALLED_APPS += ['sagadsl.django', 'site_']")
    scripts.write("site_/sagas", ATOMIC)
    scripts.run(arguments=["manage.py", "migrate"])
    scripts.crash(arguments=["manage.py", "shell", "-c", "from site_.sagas import crash; crash()"])
    assert "1 recovered" in scripts.run(arguments=["manage.py", "sagadsl", "recover"])
    assert scripts.ledger == ["deleted staff"]
