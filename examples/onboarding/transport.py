"""JSON over HTTP on loopback, for both the fake cloud and the webhook."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.request import ProxyHandler, build_opener


class TryLater(Exception):
    """Makes a server answer 503."""


def post(url: str, **body: object) -> Any:
    without_proxy = build_opener(ProxyHandler({}))
    with without_proxy.open(url, json.dumps(body).encode(), timeout=60) as response:
        return json.load(response)


@contextmanager
def serving(routes: Mapping[str, Callable[..., object]]) -> Iterator[str]:
    """Serve each function at its path, with the request's fields as its arguments. Yield the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            except (ConnectionError, ValueError):  # The caller was killed before it had sent everything.
                return
            try:
                status, answer = HTTPStatus.OK, routes[self.path](**arguments)
            except TryLater:
                status, answer = HTTPStatus.SERVICE_UNAVAILABLE, None
            with suppress(ConnectionError):  # The caller may have been killed.
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
