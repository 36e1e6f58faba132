import json
import logging
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from sagadsl.cli import main
from sagadsl.engine.configuration import settings
from tests.ops.conftest import world  # noqa: F401
from tests.support.servers import ROOT

APP = ("--app", "tests.ops.shop")


class Terminal:
    """Runs a command in this process, with the settings that a new process would have."""

    def __call__(self, *words, exit=0):
        with settings.using(settings.Settings()):
            result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, color=True)
        assert result.exit_code == exit, result.output
        return result

    def json(self, *words, exit=0):
        return json.loads(self(*words, "--json", exit=exit).stdout)

    def error(self, *words, exit):
        result = self(*words, exit=exit)
        assert result.stdout == ""
        return result.stderr


@pytest.fixture
def cli(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(logging.getLogger("sagadsl"), "handlers", [logging.NullHandler()])
    return Terminal()


@pytest.fixture
def spawn():
    """Starts the real command."""
    started = []

    def start(*words, env=(), **options):
        options = {"cwd": ROOT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [sys.executable, "-m", "sagadsl", *map(str, words)]
        started.append(subprocess.Popen(command, env=os.environ | dict(env), **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
