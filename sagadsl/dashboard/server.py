"""The dashboard as a server of its own."""

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress

import uvicorn

from sagadsl import ops
from sagadsl.core.errors import SagaError, UsageError
from sagadsl.dashboard.access import Access
from sagadsl.dashboard.app import build
from sagadsl.ops.actions import os_user
from sagadsl.store.location import Location


def _listen(host: str, port: int, require_token: bool) -> socket.socket:
    if type(port) is not int or not 0 <= port <= 65535:
        raise UsageError(f"port must be from 1 to 65535, or 0 for any free one, not {port!r}.")
    try:
        # IPv4 first: it is what most clients try for a name that has both.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not require_token and not ipaddress.ip_address(address[0]).is_loopback:
            raise UsageError(
                f"Without a token, anyone who can reach {host} could undo transactions. "
                "Keep the token, or listen on 127.0.0.1."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SagaError(
            f"The dashboard cannot listen on {host!r}, port {port}: {cause}. "
            "Choose another host or port; port 0 picks a free one."
        ) from None


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(
    store: Location | None = None,
    host: str = "127.0.0.1",
    port: int = 8642,
    token: str | None = None,
    require_token: bool = True,
    *,
    hosts: str | Iterable[str] = (),
    trace_url: str | None = None,
) -> None:
    """Print the address to open, and serve the dashboard until the process is interrupted."""
    host = host.strip().strip("[]")
    names = [*(hosts.split(",") if isinstance(hosts, str) else hosts), socket.gethostname()]
    access = Access(token, require_token, [*names, host] if host and ":" not in host else names)
    app = build(access, store, os_user(), trace_url)
    ops.find(limit=1, store=store)  # a mistyped store is an error now, not on the first page
    # No access log: the first request holds the token.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    with _listen(host, port, require_token) as listener, suppress(KeyboardInterrupt):
        # A token that was given outlives this process, so it stays out of the output, which may be logged.
        secret = f"?token={access.token}" if access.generated else ""
        hint = " and sign in with your token" if access.required and not secret else ""
        print(f"Open {_address(listener)}{secret}{hint}\nPress Ctrl+C to stop the dashboard.", flush=True)
        uvicorn.Server(config).run([listener])
