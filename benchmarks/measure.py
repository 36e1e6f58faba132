"""One measurement, in a process of its own: callers that each start a saga as soon as their last one ends."""

import asyncio
import json
import os
import pkgutil
import sys
import threading
from time import perf_counter, process_time
from typing import NamedTuple

CONTENDERS = {
    "with": "ours:prepare",
    "run": "ours:prepare",
    "bare": "bare:prepare",
    "dbos": "peers:prepare_dbos",
    "simple-saga": "peers:prepare_simple_saga",
}
WARM_UP = 0.3


class Case(NamedTuple):
    contender: str
    store: str | None  # sqlite or postgres
    callers: int = 1
    asyncio: bool = False
    fails: bool = False
    sdk: bool = False


def with_threads(saga, callers, seconds):
    latencies, end = [], perf_counter() + seconds

    def caller():
        while (start := perf_counter()) < end:
            saga()
            latencies.append(perf_counter() - start)

    threads = [threading.Thread(target=caller) for _ in range(callers)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return latencies


async def with_tasks(saga, callers, seconds):
    latencies, end = [], perf_counter() + seconds

    async def caller():
        while (start := perf_counter()) < end:
            await saga()
            latencies.append(perf_counter() - start)

    await asyncio.gather(*(caller() for _ in range(callers)))
    return latencies


def measure(case, store, seconds):
    saga = pkgutil.resolve_name(f"{__package__}.{CONTENDERS[case.contender]}")(case, store)
    runner = asyncio.Runner()

    def load(seconds):
        if case.asyncio:
            return runner.run(with_tasks(saga, case.callers, seconds))
        return with_threads(saga, case.callers, seconds)

    load(WARM_UP)
    began, cpu = perf_counter(), process_time()
    latencies = sorted(load(seconds))
    count = len(latencies)
    return {
        "rate": count / (perf_counter() - began),
        "cpu": (process_time() - cpu) / count,
        "p50": latencies[count // 2],
        "p99": latencies[count * 99 // 100],
    }


def fail(crash):
    sys.excepthook(*crash[:3])
    os._exit(1)


if __name__ == "__main__":
    threading.excepthook = fail
    fields, store, seconds = json.loads(sys.argv[1])
    print(json.dumps(measure(Case(*fields), store, seconds)), flush=True)
    os._exit(0)  # DBOS's threads would keep the process alive
