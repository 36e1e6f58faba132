"""Keeps one request's block out of the next request on the same connection.

uvicorn starts each request in a copy of the context in which its connection last began to read. After a large
body, that is the context of whoever read the body. If it was a block, the next request would take itself to
be inside that block, and behind a proxy it is another customer's.
"""

import sys
from functools import wraps
from typing import Any

from sagadsl.core.context import inside
from sagadsl.engine.frameworks.sqlalchemy.hooks import watching

_unhooked = {f"uvicorn.protocols.http.{name}_impl" for name in ("h11", "httptools", "zttp", "zttp_h2")}


def start_requests_outside_any_block() -> None:
    """Hook the protocols that are loaded by now. Two threads may both hook one, which does no harm."""
    for name in list(_unhooked):
        if (cycle := getattr(sys.modules.get(name), "RequestResponseCycle", None)) is not None:
            _hook(cycle)
            _unhooked.discard(name)


def _hook(cycle: Any) -> None:
    run_request = cycle.run_asgi

    @wraps(run_request)
    async def run_outside(*args: Any, **kwargs: Any) -> Any:
        inside.set(None)  # The request has a task of its own, so nothing else sees this.
        watching.set(None)  # Otherwise a step that read the body would discard this request's writes.
        return await run_request(*args, **kwargs)

    cycle.run_asgi = run_outside
