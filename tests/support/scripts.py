"""Programs that run as real processes, in the test's folder and on the test's store."""

import os
import signal
import subprocess
import sys
import textwrap
from contextlib import suppress

import pytest

from tests.support.systems import KILLED, WINDOWS

# `note` appends to a ledger that survives a kill and shares no code with the library.
KIT = """
import asyncio, json, multiprocessing, os, signal, sys, threading, time
from sagadsl import *

def _lock_until_closed(file):
    import msvcrt
    os.lseek(file.fileno(), 2**30, os.SEEK_SET)  # No reader comes as far as this byte.
    while True:
        try:
            return msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except OSError:  # Wine gives it no number.
            time.sleep(0.001)

def note(*words):
    with open("ledger", "a") as ledger:
        if sys.platform == "win32":  # There an append is a seek and a write, and can overwrite another.
            _lock_until_closed(ledger)
        ledger.write(" ".join(map(str, words)) + "\\n")

def die():
    os.kill(os.getpid(), 9)

def wait_for(file):
    deadline = time.monotonic() + 100
    while not os.path.exists(file):
        assert time.monotonic() < deadline
        time.sleep(0.01)

def fork(work, *args):
    process = multiprocessing.get_context("fork").Process(target=work, args=args)
    process.start()
    return process

def join(*processes):
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]

def at_once(count, work):
    line = multiprocessing.get_context("fork").Barrier(count)
    assert join(*[fork(lambda n: (line.wait(), work(n)), n) for n in range(count)]) == [0] * count
"""


class Scripts:
    def __init__(self, folder):
        self.folder = folder
        self._started = []
        self.write("kit", KIT)

    def write(self, module, *parts):
        path = self.folder / f"{module}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(textwrap.dedent(part) + "\n" for part in parts), "utf-8")

    def start(self, *parts, arguments=None):
        """Start the code, after `from kit import *`, or else Python with these arguments."""
        code = "\n".join(["from kit import *", *map(textwrap.dedent, parts)])
        process = subprocess.Popen(
            [sys.executable, "-B", *(arguments or ["-c", code])],  # -B: a file may be edited within a second
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=None if WINDOWS else 0,
        )
        self._started.append(process)
        return process

    def finish(self, process, status=0):
        """Wait for the process and its children, and return what they printed."""
        printed, self.stderr = process.communicate()
        assert process.returncode == status, printed + self.stderr
        return printed

    def run(self, *parts, **options):
        return self.finish(self.start(*parts, **options))

    def crash(self, *parts, **options):
        return self.finish(self.start(*parts, **options), KILLED)

    def signal(self, file):
        (self.folder / file).touch()

    @property
    def ledger(self):
        path = self.folder / "ledger"
        return path.read_text().splitlines() if path.exists() else []

    def close(self):
        for process in self._started:
            with process:
                if not process.stdout.closed:  # it, or a child of it, may still be running
                    with suppress(ProcessLookupError):
                        process.kill() if WINDOWS else os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def scripts(tmp_path):
    made = Scripts(tmp_path)
    yield made
    made.close()
