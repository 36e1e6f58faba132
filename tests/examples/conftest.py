import os
import subprocess
import sys

import pytest

from examples.trip_booking.providers import running
from tests.support.servers import ROOT


@pytest.fixture(scope="module")
def started_providers():
    with running() as providers:
        yield providers


@pytest.fixture
def providers(started_providers):
    for provider in started_providers.values():
        provider.reset()
    return started_providers


@pytest.fixture
def demonstrate(tmp_path, sqlite_store):
    """Run an example as its README says, check that it leaves nothing behind, and return what it printed."""

    def run(name, *interpreter_arguments):
        (scratch := tmp_path / "scratch").mkdir(exist_ok=True)
        command = [sys.executable, *(interpreter_arguments or ["-m"]), f"examples.{name}"]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
        environment = os.environ | {"TMPDIR": str(scratch)}
        with subprocess.Popen(command, env=environment, start_new_session=True, **options) as process:
            printed, complaints = process.communicate()
        assert (process.returncode, complaints) == (0, ""), printed + complaints
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)  # no process of its group is left
        assert list(scratch.iterdir()) == []
        assert not os.path.exists(sqlite_store), "it wrote to the user's own store"
        return printed

    return run
