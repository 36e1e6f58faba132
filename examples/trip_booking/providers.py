"""Starting, steering and stopping the three providers.

with running() as providers:
    providers["car"].reset(free=0)
    Trip("A. Traveller").run()
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from examples.trip_booking.client import Client

ROOT = Path(__file__).parents[2]


class Provider(Client):
    def reset(self, free: int = 5, failing_cancellations: int = 0, stall: str | None = None) -> None:
        """Empty the books. `stall` holds up each booking's "request" or "reply" until `release()`."""
        self.post("/reset", free=free, failing_cancellations=failing_cancellations, stall=stall)

    def release(self) -> None:
        self.post("/release")

    def report(self) -> dict[str, Any]:
        """Return what is `free`, the `bookings` as (customer, state), and the `log` of requests."""
        return self.post("/report")

    def wait_for(self, entry: str) -> None:
        """Wait until the log has an entry, such as "stalled" or "cancel 200"."""
        deadline = time.monotonic() + 60
        while entry not in self.report()["log"]:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.url} never logged {entry!r}")
            time.sleep(0.02)


@contextmanager
def running() -> Iterator[dict[str, Provider]]:
    """Run the "flight", "hotel" and "car" providers, with their URLs in the environment for `Trip`."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        processes, providers = {}, {}
        for name in ("flight", "hotel", "car"):
            command = [sys.executable, "-m", "examples.trip_booking.server", name, f"{folder}/{name}.db"]
            process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            stack.enter_context(process)  # At the end this closes its input, and waits until it has gone.
            processes[name] = process
        for name, process in processes.items():
            if not (url := process.stdout.readline().decode().strip()):
                raise RuntimeError(f"The {name} provider did not start.")
            providers[name] = Provider(url)
            os.environ[f"{name.upper()}_URL"] = url
            stack.callback(os.environ.pop, f"{name.upper()}_URL", None)
        yield providers
