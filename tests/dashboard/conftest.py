import re
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from sagadsl.dashboard import create_app
from tests.dashboard.shop import provider
from tests.dashboard.visitor import TOKEN, Visitor


@pytest.fixture(autouse=True)
def _fresh(monkeypatch):
    provider.reset()
    monkeypatch.delenv("SAGADSL_DASHBOARD_TOKEN", raising=False)


@pytest.fixture
def stranger():
    """Has not signed in to a dashboard over the configured store."""
    visitor = Visitor(create_app(token=TOKEN))
    with visitor.client:
        yield visitor


@pytest.fixture
def visitor(stranger):
    return stranger.sign_in()


@contextmanager
def _dashboard(*options):
    command = [Path(sys.executable).with_name("sagadsl"), "dashboard", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.greeting = process.stdout.readline()
            assert process.greeting, process.stderr.read()
            process.link = re.search(r"http://\S+", process.greeting)[0]
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


@pytest.fixture
def start_dashboard():
    """Runs `sagadsl dashboard` on a free port. The process's `link` is the address that it printed."""
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(_dashboard(*options))
