"""A Temporal worker that serves sagas."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from temporalio.client import Client
from temporalio.worker import Worker

from sagadsl.core.errors import UsageError
from sagadsl.core.options import checked_name
from sagadsl.temporal.activities import Activities
from sagadsl.temporal.flows.turns import Turns
from sagadsl.temporal.flows.workflow import FlowWorkflow
from sagadsl.temporal.heartbeats import OwnHeartbeatsOnly
from sagadsl.temporal.refusals import refuse_options, runnable
from sagadsl.temporal.workflows import InDoubtWorkflow, SagaWorkflow

WORKFLOWS = (SagaWorkflow, FlowWorkflow, InDoubtWorkflow)  # for temporalio's Replayer


def worker(client: Client, *, task_queue: str, sagas: Iterable[type], **options: Any) -> Worker:
    """Return a worker for `async with` or `await .run()`. The options are those of temporalio's Worker."""
    refuse_options(options, "worker")
    definitions = [runnable(cls) for cls in ([sagas] if isinstance(sagas, type) else sagas)]
    if not definitions:
        raise UsageError("sagas= is empty. List the saga classes that this worker serves.")
    if own := options.keys() & {"workflows", "activities"}:
        raise UsageError(
            f"temporal.worker takes no {min(own)}=: one that is named like a saga or a step would be called "
            "in its place. Serve them with a Worker of their own, on another task queue."
        )
    activities = Activities(client, definitions)
    defaults: dict[str, Any] = {
        # Cutting a step off makes its outcome unknown, so a deployment waits for it.
        "graceful_shutdown_timeout": timedelta(seconds=25),
        # The activities pace their own heartbeats; the SDK would hold each back for most of the lease.
        "max_heartbeat_throttle_interval": timedelta(milliseconds=100),
    }
    return Worker(
        client,
        task_queue=checked_name(task_queue, "task_queue"),
        workflows=WORKFLOWS,
        activities=[activities.attempt, activities.report, Turns(client, definitions).turn],
        interceptors=[OwnHeartbeatsOnly(), *options.pop("interceptors", ())],
        **defaults | options,
    )
