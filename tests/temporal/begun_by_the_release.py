"""Sagas that both 0.1.0 and this release can import, and the process in which 0.1.0 begins them."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

from temporalio.client import Client

from sagadsl import Backoff, Rejected, Saga, configure, current, saga, step, temporal

faults = {}  # by case and function; only the release's process has any


@saga(backoff=Backoff(base=0), max_compensation_attempts=2)
@dataclass
class Order(Saga):
    ledger: Path

    async def note(self, name):
        with self.ledger.open("a") as ledger:
            ledger.write(f"{name} {current().attempt} {current().key}\n")
        fault = faults.get(self.ledger.name, {}).get(name)
        if fault == "hangs":
            await asyncio.Event().wait()
        if fault is not None:
            raise fault

    @step
    async def reserve(self):
        await self.note("reserve")
        return "r-1"

    @reserve.compensate
    async def release(self, result):
        await self.note(f"release({result})")

    @step
    async def charge(self, reserve):
        await self.note("charge")

    @charge.compensate
    async def refund(self):
        await self.note("refund")

    @step
    async def ship(self):
        await self.note("ship")


@saga(resume_within="1h")
class Resumed(Order):
    pass


SAGAS = [Order, Resumed]
CASES = {
    "in-a-step": (Order, {"charge": "hangs"}),
    "resumable": (Resumed, {"charge": "hangs"}),
    "undoing": (Order, {"ship": Rejected(), "refund": "hangs"}),
    "parked": (Order, {"ship": Rejected(), "refund": OSError()}),
    "in-doubt": (Order, {"charge": OSError()}),
    "new-caller": (Order, {"ship": Rejected(), "release(r-1)": "hangs"}),  # The test starts this one.
}


async def begin(address, queue, folder):
    """Bring each case to where its name says, and die when told to."""
    configure(lease=4)  # 0.1.0 gives up on an attempt as soon as its heartbeats are this late.
    client = await Client.connect(address)

    def start(name, cls):
        work = temporal.run(client, cls(Path(folder, name)), id=f"{queue}-{name}", task_queue=queue)
        return asyncio.create_task(work)

    def hangs(name):
        ledger = Path(folder, name)
        last = ledger.read_text().splitlines()[-1:] if ledger.exists() else []
        return any(faults[name].get(line.split()[0]) == "hangs" for line in last)

    # Without a cache no workflow sticks to this worker, which would delay its successor by ten seconds.
    async with temporal.worker(client, task_queue=queue, sagas=SAGAS, max_cached_workflows=0):
        faults.update({name: planned for name, (_, planned) in CASES.items()})
        callers = {name: start(name, cls) for name, (cls, _) in CASES.items() if name != "new-caller"}
        while not all(caller.done() or hangs(name) for name, caller in callers.items()):
            await asyncio.sleep(0.02)
        Path(folder, "ready").touch()
        while not Path(folder, "die").exists():
            await asyncio.sleep(0.02)
        os._exit(0)
