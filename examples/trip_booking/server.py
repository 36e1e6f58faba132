"""One provider's process: its books behind HTTP, and the trouble that it can be told to make.

Started as `python -m examples.trip_booking.server NAME DATABASE`, it prints its URL, and serves until its
standard input closes. So it never outlives the process that started it.
"""

import json
import sys
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from examples.trip_booking.books import AlreadyCancelled, Books, NothingFree


class Outage(Exception): ...


REFUSALS = {
    NothingFree: HTTPStatus.CONFLICT,
    AlreadyCancelled: HTTPStatus.GONE,
    Outage: HTTPStatus.SERVICE_UNAVAILABLE,
}


class Service:
    def __init__(self, books: Books) -> None:
        self.books = books
        self.released = threading.Event()
        self.reset()

    def book(self, key: str, customer: str) -> dict[str, str]:
        self._stall("request")
        reference = self.books.book(key, customer)
        self._stall("reply")
        return {"reference": reference}

    def cancel(self, key: str) -> None:
        if self.failing_cancellations > 0:
            self.failing_cancellations -= 1
            raise Outage
        self.books.cancel(key)

    # For the demonstration and the tests.

    def reset(self, free: int = 5, failing_cancellations: int = 0, stall: str | None = None) -> None:
        self.release()
        self.books.start_afresh(free)
        self.failing_cancellations, self.stall, self.released = (
            failing_cancellations,
            stall,
            threading.Event(),
        )
        self.log: list[str] = []

    def release(self) -> None:
        self.released.set()

    def report(self) -> dict[str, Any]:
        return self.books.read() | {"log": self.log}

    def _stall(self, what: str) -> None:
        if self.stall == what:
            self.log.append("stalled")
            self.released.wait()


class Handler(BaseHTTPRequestHandler):
    service: Service

    def do_POST(self) -> None:
        action = self.path.removeprefix("/")
        if action not in ("book", "cancel", "reset", "release", "report"):
            return self.send_error(HTTPStatus.NOT_FOUND)
        try:
            arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        except (ConnectionError, ValueError):  # The caller was killed before it had sent everything.
            return
        log = self.service.log
        try:
            status, answer = HTTPStatus.OK, getattr(self.service, action)(**arguments)
        except tuple(REFUSALS) as refusal:
            status, answer = REFUSALS[type(refusal)], None
        if action in ("book", "cancel"):
            log.append(f"{action} {status.value}")
        with suppress(ConnectionError):  # The caller may have been killed.
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


if __name__ == "__main__":
    Handler.service = Service(Books(*sys.argv[1:]))
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_address[1]}", flush=True)
    sys.stdin.read()
