"""Application servers that fork after the application has used the store."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from sagadsl import ops
from tests.support.servers import eventually, free_port, listens, program

SHOP = """
from kit import *

@step
def book(id):
    if id.startswith("crowd"):  # All ten are in a step at once, and so commit at once.
        note(id)
        while len(open("ledger").readlines()) < 10:
            time.sleep(0.01)

@book.compensate(tolerant=True)
def cancel(id):
    note("cancel", id)

def transact(id):
    with saga.transaction(id=id):
        book(id)
        if id == "fatal":
            die()
        book("second")
"""
WSGI = """
transact("master")

def application(environ, start_response):
    id = environ["PATH_INFO"][1:]
    answer = recover().recovered if id == "recover" else transact(id) or os.getpid()
    start_response("200 OK", [])
    return [str(answer).encode()]
"""


@contextmanager
def serving(scripts, name, arguments):
    port = free_port()
    scripts.write("shop", SHOP, WSGI)
    command = [program(name), *arguments.format(address=f"127.0.0.1:{port}").split()]
    with subprocess.Popen(command, cwd=scripts.folder, process_group=0) as server:

        def get(id):
            with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{id}", timeout=20) as reply:
                return reply.read().decode()

        try:
            eventually(lambda: listens(port))
            yield get
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def statuses():
    return {record.id: record.status for record in ops.find()}


@pytest.mark.slow
def test_gunicorn_with_gevent_serves_ten_requests_at_once_after_a_preload(store, scripts):
    pytest.importorskip("gevent")
    ids = [f"crowd-{number}" for number in range(10)]
    with serving(scripts, "gunicorn", "-k gevent --preload -b {address} shop") as get:
        list(ThreadPoolExecutor(10).map(get, ids))
    assert statuses() == dict.fromkeys(["master", *ids], "completed")


@pytest.mark.slow
@pytest.mark.parametrize("hooks", ["", "--py-call-osafterfork", "--py-call-uwsgi-fork-hooks"])
def test_each_uwsgi_worker_owns_its_own_transactions(store, scripts, monkeypatch, hooks):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(os.path.abspath, sys.path)))
    scripts.write("kit", (scripts.folder / "kit.py").read_text(), "configure(lease=2)")
    options = f"--master --processes 3 --enable-threads --need-app --module shop {hooks}"
    ids = [f"order-{number}" for number in range(30)]
    with serving(scripts, "uwsgi", "--http-socket {address} " + options) as get:
        list(ThreadPoolExecutor(6).map(get, ids))
        with pytest.raises(ConnectionError):
            get("fatal")
        eventually(lambda: get("recover") == "['fatal']", 15)
        get("last")
    assert scripts.ledger == ["cancel fatal"]
    assert statuses() == dict.fromkeys(["master", *ids, "last"], "completed") | {"fatal": "compensated"}


# The C library's fork runs none of Python's hooks, like uWSGI's, and lets a test put events in order.
RAW_FORK = """
import ctypes

def raw_fork(work):
    if (pid := ctypes.PyDLL(None).fork()) == 0:
        work()
        sys.exit()
    return pid

def mark(file):
    open(file, "w").close()
"""


def test_a_childs_commits_outlive_the_end_of_its_parent(store, scripts):
    parent = scripts.start(
        SHOP,
        RAW_FORK,
        """
        def child():
            transact("before")
            mark("child is ready")
            wait_for("parent is gone")
            transact("after")
            die()

        transact("parent")
        raw_fork(child)
        wait_for("child is ready")
        """,
    )
    parent.wait()
    scripts.signal("parent is gone")
    scripts.finish(parent)
    assert statuses() == dict.fromkeys(["parent", "before", "after"], "completed"), scripts.stderr


@pytest.mark.parametrize("late", [[], ["late"]], ids=["only exits", "uses the store"])
def test_a_child_does_not_delete_what_a_killed_sibling_committed_after_their_parent_ended(scripts, late):
    parent = scripts.start(
        SHOP,
        RAW_FORK,
        f"""
        reading, writing = os.pipe()

        def killed():
            wait_for("parent is gone")
            transact("fatal")

        def sibling():
            os.close(writing)
            os.read(reading, 1)  # This returns when the other two have ended.
            for id in {late}:
                transact(id)

        transact("parent")
        raw_fork(killed)
        raw_fork(sibling)
        """,
    )
    parent.wait()
    scripts.signal("parent is gone")
    scripts.finish(parent)
    assert statuses() == dict.fromkeys(["parent", *late], "completed") | {"fatal": "running"}, scripts.stderr
    eventually(lambda: ops.stats().waiting == 1)  # A dying process may close its pipes before its lock file.


def test_a_child_forked_in_the_middle_of_a_write_refuses_the_file_and_harms_nothing(scripts):
    scripts.run(
        SHOP,
        RAW_FORK,
        """
        import fcntl

        def child():
            try:
                transact("child")
            except StoreUnavailable as error:
                note("lazy-apps" in str(error))

        transact("first")
        writing, forked = threading.Event(), threading.Event()

        def stop_in_the_write(frame, event, function):
            if function is fcntl.flock:
                writing.set()
                forked.wait()

        threading.setprofile(stop_in_the_write)
        thread = threading.Thread(target=transact, args=("thread",), daemon=True)
        thread.start()
        writing.wait()
        os.waitpid(raw_fork(child), 0)
        forked.set()
        thread.join()
        """,
    )
    assert scripts.ledger == ["True"]
    assert statuses() == {"first": "completed", "thread": "completed"}
