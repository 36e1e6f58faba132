"""A copy of `tenant.py` that can be edited, with the worker and the commands that run on it."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Self

SOURCE = Path(__file__).with_name("tenant.py")
ROOT = Path(__file__).parents[2]
SAGADSL = [sys.executable, "-B", "-m", "sagadsl"]


class Deployment:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._environment = os.environ | {"PYTHONPATH": str(ROOT)}
        self._worker: subprocess.Popen[bytes] | None = None
        (folder / SOURCE.name).write_text(SOURCE.read_text())

    def edit(self, before: str, insert: list[str]) -> None:
        """Make a new release, which is the first with these lines added to the flow."""
        added = "".join(f"{line}\n        " for line in insert)
        (self._folder / SOURCE.name).write_text(SOURCE.read_text().replace(before, added + before))

    def check(self) -> subprocess.CompletedProcess[str]:
        command = [*SAGADSL, "check", "--app", SOURCE.stem]
        return subprocess.run(
            command, cwd=self._folder, env=self._environment, capture_output=True, text=True
        )

    def start_worker(self) -> None:
        command = [*SAGADSL, "worker", "--app", SOURCE.stem, "--poll", "50ms"]
        with open(self._folder / "worker.log", "ab") as log:
            self._worker = subprocess.Popen(
                command, cwd=self._folder, env=self._environment, stdout=log, stderr=log
            )

    def kill_worker(self) -> None:
        if self._worker is not None:
            self._worker.kill()
            self._worker.wait()

    def log(self) -> str:
        return (self._folder / "worker.log").read_text()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill_worker()
