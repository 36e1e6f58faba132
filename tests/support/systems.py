"""What the tests need to know of the system that they run on."""

import os
import sys

import pytest

WINDOWS = sys.platform == "win32"
KILLED = 9 if WINDOWS else -9  # the exit status after `kill`

# Most tests fork, or start servers that Windows lacks. There, `pytest` collects only these.
FOR_WINDOWS = (
    "tests/systems",
    "tests/privacy/test_erasure.py",
    "tests/store/sqlite/test_location.py",
    "tests/store/test_conformance.py",
    "tests/store/test_copies.py",
    "tests/store/test_messages.py",
)

posix_only = pytest.mark.skipif(WINDOWS, reason="Windows cannot do that")


def kill(process):
    """SIGKILL, or on Windows TerminateProcess."""
    os.kill(process.pid, 9)
