"""A history that an earlier release wrote still replays, so an upgrade strands no workflow in flight.

To record another, never in place of one that was released: python -m tests.temporal.test_replay NAME
"""

import asyncio
import json
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer
from temporalio.workflow import NondeterminismError

from sagadsl import Backoff, CompensationExhausted, current, saga, step, temporal
from tests.support.temporal import DevServer
from tests.temporal.engines import OnTemporal

HISTORIES = Path(__file__).parent / "histories"


def replay(text):
    return Replayer(workflows=temporal.WORKFLOWS).replay_workflow(WorkflowHistory.from_json("order", text))


@pytest.mark.parametrize("path", sorted(HISTORIES.glob("*.json")), ids=lambda path: path.stem)
async def test_a_recorded_history_replays_without_the_sagas_code(path):
    assert (await replay(path.read_text())).replay_failure is None


async def test_the_replayer_objects_to_a_history_with_another_activity():
    with pytest.raises(NondeterminismError):
        await replay((HISTORIES / "parked.json").read_text().replace('"release"', '"refund"'))


async def record(address):
    """Retries with jitter, a doubt, a parked compensation, and an operator's retry."""

    @saga(name="Order", max_compensation_attempts=2, backoff=Backoff(base=0.05))
    class Order:
        @step
        def reserve(self):
            return "r-1"

        @reserve.compensate
        def release(self, reservation):
            if current().attempt < 3:
                raise OSError

        @step(max_attempts=2)
        def charge(self):
            raise OSError

    engine = OnTemporal(address)
    async with engine.serving(Order, build_id="recorded"):
        with suppress(CompensationExhausted):
            await engine.run(Order())
        await engine.act("retry")
        await engine.settled()
    [history] = await engine.histories()
    return history.to_json()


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


if __name__ == "__main__":
    server = DevServer()
    try:
        history = json.loads(asyncio.run(record(server.address)), object_hook=without_local_details)
    finally:
        server.stop()
    lines = ",\n".join(json.dumps(event, separators=(",", ":")) for event in history["events"])
    (HISTORIES / f"{sys.argv[1]}.json").write_text(f'{{"events":[\n{lines}\n]}}\n')
