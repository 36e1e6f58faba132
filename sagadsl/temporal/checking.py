"""Finding out, before a deploy, which flows on Temporal this code could not carry on."""

from contextlib import suppress

from temporalio.client import Client

from sagadsl.core.concurrency.runtime import AWAITING
from sagadsl.core.errors import UnknownTransaction
from sagadsl.engine.configuration import settings
from sagadsl.engine.recovery.check import check_unfinished
from sagadsl.temporal.flows.store import WorkflowStore, following
from sagadsl.temporal.flows.workflow import FLOW_WORKFLOW
from sagadsl.temporal.server import reaching


async def check(client: Client, *, task_queue: str) -> dict[str, str]:
    """Return why each flow or submitted saga would be stranded, by id. Nothing runs or is written."""
    stranded: dict[str, str] = {}
    query = f"WorkflowType = '{FLOW_WORKFLOW}' AND ExecutionStatus = 'Running'"
    with reaching(None):
        ids = [one.id async for one in client.list_workflows(query) if one.task_queue == task_queue]
    for id in ids:
        with suppress(UnknownTransaction):  # It has just been deleted.
            async with following(client, id) as store:
                stranded |= await AWAITING.offload(_stranded_in, store)
    return stranded


def _stranded_in(store: WorkflowStore) -> dict[str, str]:
    return {header.id: why for header, why in check_unfinished(settings.active(), store) if why}
