"""Records the histories that `test_replay` replays: python -m tests.temporal.recording RELEASE

Never record one in place of one that was released.
"""

import asyncio
import functools
import json
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

from sagadsl import Backoff, Rejected, SagaError, configure, step
from tests.support.temporal import DevServer
from tests.temporal.engines import OnTemporal
from tests.temporal.test_same_endings import World, order

HISTORIES = Path(__file__).parent / "histories"


async def operate(engine, Order, *actions):
    async with engine.serving(Order, build_id="recorded"):
        with suppress(SagaError):
            await engine.run(Order())
        for verb, options in actions:
            await engine.act(verb, **options)
            await engine.settled()


async def failing_again(engine):
    """Long struggles, with jitter, that end in a failure after each action."""
    world = World(ship=Rejected(), refund=OSError(), release=OSError())
    Order = order(world, max_compensation_attempts=3, backoff=Backoff(base=0.01))
    await operate(engine, Order, ("retry", {"new_key": True}), ("skip", {"step": "charge"}))


async def forced_in_doubt(engine):
    await operate(engine, order(World(charge=OSError(), release=OSError())), ("resolve", {"force": True}))


async def past_the_pivot(engine):
    Order = order(World(charge=OSError(), announce=OSError()), pivot=True)
    closing, skips = ("resolve", {"step": "charge"}), [("skip", {"step": s}) for s in ("charge", "ship")]
    await operate(engine, Order, closing, ("retry", {}), *skips)


async def pivot_left_out(engine):
    class Order(order(World(ship=Rejected()))):
        @(lambda function: functools.wraps(function)(lambda self: None))
        @step(pivot=True)
        def charge(self): ...

    await operate(engine, Order)


def without_local_details(fields):
    fields = {key: value for key, value in fields.items() if key not in ("identity", "stackTrace")}
    if "applicationFailureInfo" in fields:
        [payload] = fields["applicationFailureInfo"].get("details", {"payloads": [{}]})["payloads"]
        if payload:
            payload["data"] = b64encode(
                json.dumps(json.loads(b64decode(payload["data"])) | {"traceback": ""}).encode()
            ).decode()
    if fields.get("kind") == "TASK_QUEUE_KIND_STICKY":
        fields["name"] = "sticky"
    return fields


async def record(address, release):
    configure(alert_after_attempts=1)
    for scenario in (failing_again, forced_in_doubt, past_the_pivot, pivot_left_out):
        await scenario(engine := OnTemporal(address))
        [history] = await engine.histories()
        events = json.loads(history.to_json(), object_hook=without_local_details)["events"]
        lines = ",\n".join(json.dumps(event, separators=(",", ":")) for event in events)
        with (HISTORIES / f"{release}-{scenario.__name__}.json").open("x") as file:
            file.write(f'{{"events":[\n{lines}\n]}}\n')


if __name__ == "__main__":
    server = DevServer()
    try:
        asyncio.run(record(server.address, sys.argv[1]))
    finally:
        server.stop()
