import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.scripts import scripts  # noqa: F401

SHOP = """
from kit import *

@step
def charge():
    note("charge", current().id)

@charge.compensate(tolerant=True)
def refund():
    note("refund", current().id)

def order(id, then=int):
    with saga.transaction(id=id):
        charge()
        then()
"""


@pytest.fixture
def shop(scripts):  # noqa: F811
    """Programs that can import the module `shop`."""
    scripts.write("shop", SHOP)
    return scripts


@pytest.fixture
def command(tmp_path):
    """Starts the installed command in the test's folder."""
    started = []

    def start(*words, stdout=subprocess.PIPE):
        program = shutil.which("sagadsl", path=Path(sys.executable).parent)
        pipes = {"stdout": stdout, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
        started.append(subprocess.Popen([program, *map(str, words)], cwd=tmp_path, env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def output(command):
    """Runs the installed command, and returns what it printed."""

    def run(*words, status=0):
        process = command(*words)
        printed, complaints = process.communicate()
        assert process.returncode == status, printed + complaints
        return complaints if status else printed

    return run
