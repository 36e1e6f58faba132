"""Runs the shop or the provider under uvicorn, on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Self

import httpx

ROOT = Path(__file__).parents[2]


class Server:
    """It keeps the listening socket, as a proxy would: requests wait while the process starts or restarts."""

    def __init__(self, module: str) -> None:
        self._app = f"examples.checkout.{module}:app"
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._process: subprocess.Popen[bytes] | None = None
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.http = httpx.Client(
            base_url=self.url, headers={"Connection": "close"}, timeout=60, trust_env=False
        )

    def start(self, **environment: str) -> None:
        fd = self._socket.fileno()
        command = [sys.executable, "-m", "uvicorn", self._app, "--fd", str(fd), "--log-level", "warning"]
        self._process = subprocess.Popen(command, cwd=ROOT, env=os.environ | environment, pass_fds=[fd])

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()
        self.http.close()
        self._socket.close()
