"""Time the longest possible flow, and its rollback, on Temporal: `python -m benchmarks.long_flow`."""

import asyncio
import time
from contextlib import suppress

from sagadsl import Saga, flow, saga, step, temporal
from sagadsl.core.trail import MOST_CALLS
from tests.support.temporal import DevServer
from tests.temporal.engines import InTurns

done, undone = [], []


@saga
class Long(Saga):
    @flow
    def main(self):
        for number in range(MOST_CALLS + 1):  # The last call is one too many, and fails the flow.
            self.take(number)

    @step
    def take(self, number):
        done.append(number)
        return number

    @take.compensate
    def give_back(self, number):
        undone.append(number)


async def measure(engine):
    async with engine.serving(Long):
        began = time.perf_counter()
        with suppress(temporal.RolledBack):
            await engine.run(Long())
        took = time.perf_counter() - began
    assert undone[::-1] == done == list(range(MOST_CALLS))
    print(f"{MOST_CALLS:,} steps and their undos: {took:.0f} s, {len(await engine.histories())} runs")


if __name__ == "__main__":
    server = DevServer()
    try:
        asyncio.run(measure(InTurns(server.address)))
    finally:
        server.stop()
