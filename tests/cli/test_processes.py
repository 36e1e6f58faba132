"""The real command: finding the application and the store, signals, and a terminal."""

import getpass
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from sagadsl import configure, ops
from tests.cli.conftest import APP
from tests.ops import shop
from tests.ops.shop import Order, effects
from tests.support.servers import ROOT, eventually, free_port, listens

SCRIPT = """
import sagadsl
sagadsl.configure(store="own.db")
print("noise on import")
if __name__ == "__main__":
    set_fault("ship", "kills")
    Order().run("a")
"""


def finished(process, exit=0):
    out, err = process.communicate(timeout=60)
    assert process.returncode == exit, err
    assert "Traceback" not in err
    return out, err


@pytest.fixture
def application(tmp_path, monkeypatch):
    """Writes `source` to a new module in the working directory, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(source):
        (tmp_path / "application.py").write_text(source)
        return "application"

    yield write
    sys.modules.pop("application", None)


def test_the_installed_command_recovers_a_killed_script_from_its_own_store(tmp_path):
    (tmp_path / "orders.py").write_text(Path(shop.__file__).read_text() + SCRIPT)
    assert subprocess.run([sys.executable, "orders.py"], cwd=tmp_path).returncode == -signal.SIGKILL
    command = [
        shutil.which("sagadsl", path=Path(sys.executable).parent),
        "recover",
        "--app",
        "orders",
        "--json",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout) == {"recovered": ["a"], "failed": [], "skipped": {}, "suspended": []}
    assert effects("a") == ["reserve", "charge", "refund", "release"]


def test_store_beats_the_application_which_beats_the_environment(cli, application):
    Order().run("environment")
    for name in ("option", "application"):
        configure(store=f"{name}.db")
        Order().run(name)
    app = application("import sagadsl; sagadsl.configure(store='application.db')")
    for words, expected in [
        ("list", "environment"),
        ("--store option.db list", "option"),
        ("list --store sqlite:///option.db", "option"),
        ("--store application.db list --store option.db", "option"),
        (f"--app {app} list", "application"),
        (f"list --app {app}.py", "application"),
        (f"list --app ./{app}:app --store option.db", "option"),
    ]:
        sys.modules.pop(app, None)
        assert [record["id"] for record in cli.json(*words.split())] == [expected], words


@pytest.mark.parametrize(
    "words",
    [
        "list",
        "show a",
        "stats",
        "retry --all --reason x",
        "undo a --reason x",
        "prune --older-than 1d",
        "recover --app tests.ops.shop",
        "dashboard",
    ],
)
def test_a_mistyped_store_is_an_error_and_is_not_created(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert "typo/store.db" in cli.error(*words.split(), "--store", "typo/store.db", exit=1)
    assert "no store there" in cli.error(*words.split(), exit=1)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("import a_missing_dependency", "No module named 'a_missing_dependency' (/"),
        ("\n{}['API_KEY']", "application.py, line 2"),
        ("def", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_an_application_that_cannot_be_imported_stops_an_action_before_any_change(
    cli, application, source, told
):
    shop.park("a")
    [line] = cli.error("retry", "a", "--reason", "x", "--app", application(source), exit=1).splitlines()
    assert told in line
    assert ops.get("a").status == "compensation_failed"


def test_what_the_application_prints_or_logs_stays_out_of_json(spawn, tmp_path):
    (tmp_path / "noisy.py").write_text("import structlog; structlog.configure(); print('hello')")
    shop.park("a")
    process = spawn("retry", "a", "--reason", "x", *APP, "--app", tmp_path / "noisy.py", "--json")
    out, err = finished(process)
    assert json.loads(out)["status"] == "compensated"
    assert "hello" in err and "saga.operator.retry" in err


@pytest.mark.parametrize("words", ["hold", "forget a", "prune --older-than 0s"])
def test_an_application_with_a_quiet_log_does_not_hide_an_action(spawn, tmp_path, words):
    Order().run("a")
    (tmp_path / "quiet.py").write_text("import logging; logging.basicConfig()")
    _, logged = finished(spawn(*words.split(), "--reason", "asked for", "--app", tmp_path / "quiet.py"))
    assert f"saga.operator.{words.split()[0]}" in logged


def test_recovery_with_the_wrong_application_exits_with_1_and_names_the_saga(spawn):
    shop.park("a")
    ops.retry("a", reason="try again")
    out, _ = finished(spawn("recover", "--app", "json"), exit=1)
    assert "a: skipped. Unknown saga 'tests.ops.shop.Order'" in out


def test_on_sigterm_a_worker_lets_the_attempt_end_and_exits_with_0(store, spawn, cli):
    shop.park("a")
    ops.retry("a", reason="try again")
    shop.set_fault("refund", "hangs")
    worker = spawn("worker", *APP)
    eventually(lambda: len(shop.keys("a", "refund")) == 3)
    worker.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(0.2)
    shop.mend("refund")
    out, err = finished(worker)
    assert (out, "saga.worker.stopped" in err) == ("", True)
    cli("recover", *APP)  # at once: the worker has let go
    assert effects("a") == ["reserve", "charge", "refund", "release"]


SIGNALLED_WHILE_STARTING = """
import os, signal, threading
from sagadsl.cli import main
from tests.ops import shop
from tests.support.servers import eventually

start, started = threading.Thread.start, []

def start_slowly(thread):
    start(thread)
    started.append(thread.name)
    if thread.name == "sagadsl-worker" and started.count(thread.name) == 4:
        eventually(lambda: len(shop.keys("a", "refund")) == 3)
        threading.Timer(0.3, shop.mend, ["refund"]).start()
        os.kill(os.getpid(), signal.SIGTERM)

threading.Thread.start = start_slowly
main()
"""


def test_a_signal_while_a_worker_starts_lets_the_attempt_end_too():
    shop.park("a")
    ops.retry("a", reason="try again")
    shop.set_fault("refund", "hangs")
    command = [sys.executable, "-c", SIGNALLED_WHILE_STARTING, "worker", *APP]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "saga.worker.stopped" in ended.stderr.splitlines()[-1]
    assert "refund" in effects("a")


def test_a_worker_creates_its_store_and_stops_on_ctrl_c(spawn, sqlite_store):
    worker = spawn("worker", *APP)
    assert "saga.worker.started" in worker.stderr.readline()
    worker.send_signal(signal.SIGINT)
    finished(worker)
    assert ops.find(store=sqlite_store) == []


def test_long_work_draws_a_progress_bar_only_in_a_terminal(spawn):
    def on_a_terminal(*words):
        screen, terminal = pty.openpty()
        process, drawn = spawn(*words, stderr=terminal), b""
        os.close(terminal)
        with open(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux's way to say "closed"
            while chunk := reader.read(4096):
                drawn += chunk
        assert process.wait() == 0
        return drawn.decode()

    shop.park(*"abc")
    assert finished(spawn("retry", "--all", "--limit", 0, "--reason", "x", *APP))[1] == ""
    drawn = on_a_terminal("retry", "--all", "--reason", "x", *APP)
    assert "Retrying" in drawn and "Recovering" in drawn and drawn.count("3/3") >= 2
    drawn = on_a_terminal("prune", "--older-than", "0s", "--reason", "tidying")
    assert "Pruning" in drawn and f"actor={getpass.getuser()!r} reason='tidying'" in drawn


def test_a_closed_pipe_or_an_ascii_terminal_is_no_crash(spawn):
    Order().run("größe-☃")
    assert r"gr\xf6\xdfe-\u2603" in finished(spawn("list", env={"PYTHONIOENCODING": "cp932"}))[0]
    process = spawn("list", "--json")
    process.stdout.close()
    assert process.stderr.read() == ""


def test_the_dashboard_prints_its_address_and_serves(spawn):
    Order().run("a")
    port = free_port()
    server = spawn("dashboard", "--port", port, "--token", "a-token-for-this-test", stderr=subprocess.STDOUT)
    assert f"127.0.0.1:{port}" in server.stdout.readline()
    eventually(lambda: listens(port))
    assert str(port) in finished(spawn("dashboard", "--port", port), exit=1)[1]


def test_the_dashboard_without_its_extra_says_what_to_install(cli, monkeypatch):
    Order().run("a")
    for name in [name for name in sys.modules if name.startswith(("sagadsl.dashboard", "starlette"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "starlette", None)
    assert "extra `dashboard`" in cli.error("dashboard", exit=1)
