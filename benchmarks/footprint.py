"""Memory, in a process of its own: `open` transactions at once, or `many` one after another."""

import asyncio
import gc
import json
import resource
import sys
import tracemalloc

import sagadsl
from benchmarks.ours import AsyncOrder

OPEN = 10_000
MANY = 200_000


async def bytes_per_task(work):
    """Hold OPEN tasks at the same line."""
    arrived, gate = asyncio.Semaphore(0), asyncio.Event()

    async def hold():
        arrived.release()
        await gate.wait()

    gc.collect()
    before = tracemalloc.get_traced_memory()[0]
    tasks = [asyncio.create_task(work(hold)) for _ in range(OPEN)]
    for _ in tasks:
        await arrived.acquire()
    gc.collect()
    held = tracemalloc.get_traced_memory()[0] - before
    gate.set()
    await asyncio.gather(*tasks)
    return held / OPEN


async def three_steps(hold=None):
    order = AsyncOrder(False)
    async with order.transaction():
        await order.reserve()
        await order.charge()
        await order.ship()
        if hold:
            await hold()


async def open_at_once():
    await three_steps()
    tracemalloc.start()
    return await bytes_per_task(three_steps) - await bytes_per_task(lambda hold: hold())


async def one_after_another():
    """The peak resident size in KiB after each tenth of the transactions."""

    async def caller():
        for _ in range(MANY // 10 // 32):
            await three_steps()

    peaks = []
    for _ in range(10):
        await asyncio.gather(*(caller() for _ in range(32)))
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return peaks


if __name__ == "__main__":
    which, store = json.loads(sys.argv[1])
    sagadsl.configure(store=store)
    print(json.dumps(asyncio.run({"open": open_at_once, "many": one_after_another}[which]())))
