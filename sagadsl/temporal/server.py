"""Calls to the Temporal server, and what its absence means."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from temporalio.client import (
    Client,
    WorkflowExecutionDescription,
    WorkflowHandle,
    WorkflowHistoryEventAsyncIterator,
    WorkflowUpdateRPCTimeoutOrCancelledError,
)
from temporalio.service import RPCError, RPCStatusCode

from sagadsl.core.errors import StoreUnavailable, UnknownTransaction

# The SDK's own time limit on a call comes back as CANCELLED, and a connection that breaks as UNKNOWN.
OUTAGES = frozenset(
    {
        RPCStatusCode.UNAVAILABLE,
        RPCStatusCode.DEADLINE_EXCEEDED,
        RPCStatusCode.CANCELLED,
        RPCStatusCode.UNKNOWN,
        RPCStatusCode.RESOURCE_EXHAUSTED,
    }
)
# A workflow waits for this many seconds for a worker that has died, before Temporal offers it to another.
DEAD_WORKER_WAIT = 10.0
PAGE_RETRY_PAUSES = (0.0, 0.1, 0.2, 0.4)  # seconds before each repeat of a request for a page of history


def unreachable(id: str | None) -> StoreUnavailable:
    about = "" if id is None else f" The outcome for {id!r} is unknown: look it up with temporal.get()."
    return StoreUnavailable(f"Temporal cannot be reached.{about}", saga_id=id, transient=True)


@contextmanager
def reaching(id: str | None) -> Iterator[None]:
    """Temporal takes the place of the store, so its absence is told in the same way."""
    try:
        yield
    except RPCError as error:
        if error.status not in OUTAGES:
            raise
        raise unreachable(id) from error


def unknown(client: Client, id: str) -> UnknownTransaction:
    return UnknownTransaction(
        f"There is no transaction {id!r} in the namespace {client.namespace!r}. "
        "Its retention period may have passed."
    )


async def describe(client: Client, workflow_id: str) -> WorkflowExecutionDescription | None:
    """The latest run of a workflow, if there is one."""
    try:
        return await client.get_workflow_handle(workflow_id).describe()
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return None


async def fetch_next_page(pages: WorkflowHistoryEventAsyncIterator) -> None:
    """A busy server now and then refuses a long poll's valid token, as if the history had changed branch.

    The same token is sent again. If the branch has really changed, what was read may be void, and the
    server goes on refusing.
    """
    for pause in PAGE_RETRY_PAUSES:
        try:
            return await pages.fetch_next_page()
        except RPCError as error:
            if error.status is not RPCStatusCode.INVALID_ARGUMENT:
                raise
        await asyncio.sleep(pause)
    await pages.fetch_next_page()


async def update(handle: WorkflowHandle[Any, Any], name: str, argument: object, id: str | None = None) -> Any:
    try:
        return await handle.execute_update(name, argument, id=id)
    except WorkflowUpdateRPCTimeoutOrCancelledError as error:
        if isinstance(error.__cause__, asyncio.CancelledError):  # the SDK swallows the task's cancellation
            raise error.__cause__ from None
        raise RPCError("The update timed out.", RPCStatusCode.DEADLINE_EXCEEDED, b"") from error
