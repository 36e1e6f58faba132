"""The same saga classes on Temporal.

    async with temporal.worker(client, task_queue="trips", sagas=[Trip]):
        outcome = await temporal.run(client, Trip("A. Traveller"), id="trip-42", task_queue="trips")

A transaction is a workflow. When `run` takes a saga's steps in order, each attempt of a step, compensation or
confirm is an activity: see `procedure`. A flow, and whatever is submitted, runs in turns: see `flows`.
"""

from importlib.util import find_spec

if find_spec("temporalio") is None:
    raise ModuleNotFoundError(
        'sagadsl.temporal needs temporalio. Install the extra: pip install ".[temporal]"', name="temporalio"
    )

from sagadsl.temporal.actions import resolve, retry, skip, undo
from sagadsl.temporal.calling import run, send, submit
from sagadsl.temporal.checking import check
from sagadsl.temporal.outcomes import Outcome, RolledBack, Stopped
from sagadsl.temporal.records import Record, find, get
from sagadsl.temporal.serving import WORKFLOWS, worker
from sagadsl.temporal.waiting import Handle, wait

__all__ = [
    "WORKFLOWS",
    "Handle",
    "Outcome",
    "Record",
    "RolledBack",
    "Stopped",
    "check",
    "find",
    "get",
    "resolve",
    "retry",
    "run",
    "send",
    "skip",
    "submit",
    "undo",
    "wait",
    "worker",
]
