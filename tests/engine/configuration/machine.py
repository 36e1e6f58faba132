"""Applications in folders of their own, run as real processes that are given no store."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

# `note` appends to a ledger that survives a kill. With the argument `crash`, the process dies after charging.
SAGAS = """
import os, sys
import sagadsl

def note(*words):
    with open(os.environ["LEDGER"], "a") as ledger:
        print(*words, file=ledger)

@sagadsl.step
def charge(id):
    note("charge", id)

@charge.compensate
def refund(id):
    note("refund", id)

def order(id):
    with sagadsl.saga.transaction(id=id):
        charge(id)
        if "crash" in sys.argv:
            os.kill(os.getpid(), 9)
"""
MAIN = """
if __name__ == "__main__":
    sagadsl.recover() if sys.argv[1] == "recover" else order(sys.argv[1])
"""


class Machine:
    def __init__(self, root):
        self.root = root.resolve()
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SAGADSL_", "PYTEST_", "XDG_"))
        } | {"HOME": str(self.root / "home"), "LEDGER": str(self.root / "ledger")}

    def write(self, path, *parts):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(map(textwrap.dedent, parts)))
        return file

    def python(self, *words, cwd=".", status=0, path=None, input=None, **variables):
        (self.root / cwd).mkdir(parents=True, exist_ok=True)
        if path:
            inherited = self.environment.get("PYTHONPATH")
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(self.root / path), inherited]))
        done = subprocess.run(
            [sys.executable, *map(str, words)],
            cwd=self.root / cwd,
            env=self.environment | variables,
            input=input,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def crash(self, *words, **options):
        return self.python(*words, "crash", status=-signal.SIGKILL, **options)

    def refusal(self, *words, **options):
        """The last line of the traceback that the program ends with."""
        return self.python(*words, status=1, **options).stderr.splitlines()[-1]

    def listed(self, *words, **options):
        printed = self.python("-m", "sagadsl", "list", "--json", *words, **options).stdout
        return {record["id"]: record["status"] for record in json.loads(printed)}

    @property
    def ledger(self):
        path = Path(self.environment["LEDGER"])
        return path.read_text().splitlines() if path.exists() else []

    @property
    def stores(self):
        return sorted(str(path.relative_to(self.root)) for path in self.root.rglob("*.db"))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
