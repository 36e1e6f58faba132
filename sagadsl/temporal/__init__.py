"""The same saga classes on Temporal.

    async with temporal.worker(client, task_queue="trips", sagas=[Trip]):
        outcome = await temporal.run(client, Trip("A. Traveller"), id="trip-42", task_queue="trips")

A transaction is a workflow, and each attempt of a step, compensation or confirm is an activity.
"""

from importlib.util import find_spec

if find_spec("temporalio") is None:
    raise ModuleNotFoundError(
        'sagadsl.temporal needs temporalio. Install the extra: pip install ".[temporal]"', name="temporalio"
    )

from sagadsl.temporal.actions import resolve, retry, skip
from sagadsl.temporal.calling import Outcome, RolledBack, Stopped, run, wait
from sagadsl.temporal.records import Record, find, get
from sagadsl.temporal.serving import WORKFLOWS, worker

__all__ = [
    "WORKFLOWS",
    "Outcome",
    "Record",
    "RolledBack",
    "Stopped",
    "find",
    "get",
    "resolve",
    "retry",
    "run",
    "skip",
    "wait",
    "worker",
]
