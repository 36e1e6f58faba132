"""Records the histories that `test_replay` replays: python -m tests.temporal.recording RELEASE [NAME...]

Never record one in place of one that was released.
"""

import asyncio
import functools
import json
import socket
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

from sagadsl import Backoff, Rejected, SagaError, configure, flow, step
from tests.support.temporal import DevServer
from tests.temporal.engines import InTurns, OnTemporal
from tests.temporal.test_same_endings import World, order
from tests.temporal.test_same_flows import Shop, until, waits_for_payment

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


async def flow_with_waits(engine):
    """With a message, a timer, and a cancellation."""
    shop = Shop(lambda order: [flow.sleep(0.2), waits_for_payment(order), flow.sleep("1d")])
    async with engine.serving(shop.Order, build_id="recorded"):
        await engine.submit(shop.Order())
        await engine.send("paid")
        await until(
            engine, lambda record: record.status == "suspended" and record.messages[0].state == "received"
        )
        await engine.handle.cancel()
        await engine.settled()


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


async def record(address, release, *only):
    configure(alert_after_attempts=1)
    for scenario in (failing_again, forced_in_doubt, past_the_pivot, pivot_left_out, flow_with_waits):
        if only and scenario.__name__ not in only:
            continue
        await scenario(engine := (InTurns if scenario is flow_with_waits else OnTemporal)(address))
        [history] = await engine.histories()
        events = json.loads(history.to_json(), object_hook=without_local_details)["events"]
        lines = ",\n".join(json.dumps(event, separators=(",", ":")) for event in events)
        with (HISTORIES / f"{release}-{scenario.__name__}.json").open("x") as file:
            file.write(f'{{"events":[\n{lines}\n]}}\n')


if __name__ == "__main__":
    socket.gethostname = lambda: "recorded"  # An owner's name begins with it.
    server = DevServer()
    try:
        asyncio.run(record(server.address, *sys.argv[1:]))
    finally:
        server.stop()
