"""Sagas for a worker that is killed, and that worker: `python -m tests.temporal.doomed ADDRESS QUEUE`."""

import asyncio
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

from temporalio import activity
from temporalio.client import Client

from examples.onboarding.tenant import Onboard
from examples.trip_booking.trip import Trip
from sagadsl import Rejected, Saga, current, saga, step, temporal
from tests.temporal.engines import NO_WAIT


@saga(backoff=NO_WAIT, max_compensation_attempts=2)
@dataclass
class Order(Saga):
    ledger: Path
    hangs_in: str

    def note(self, name):
        with self.ledger.open("a") as ledger:
            ledger.write(f"{name} {current().attempt} {current().key}\n")
        if name == self.hangs_in and __name__ == "__main__":
            activity.heartbeat()  # without details, this could make the attempt look as if it never began
            threading.Event().wait()

    @step
    def reserve(self):
        self.note("reserve")

    @reserve.compensate
    def release(self):
        self.note("release")

    @step
    def charge(self):
        self.note("charge")

    @charge.compensate
    def refund(self):
        self.note("refund")

    @step
    def ship(self):
        if self.hangs_in == "refund":
            raise Rejected


class Retried(Order):
    @step(max_attempts=2)
    def charge(self):
        self.note("charge")


@saga(resume_within="1h")
class Resumed(Order):
    pass


@saga(resume_within=0.01)
class ResumedTooLate(Order):
    pass


SAGAS = [Trip, Onboard, Order, Retried, Resumed, ResumedTooLate]


async def serve(address, queue):
    # Without a cache no workflow sticks to this worker, which would delay its successor by ten seconds.
    client = await Client.connect(address)
    await temporal.worker(client, task_queue=queue, sagas=SAGAS, max_cached_workflows=0).run()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
