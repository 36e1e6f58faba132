"""A history that an earlier release wrote still replays, so an upgrade strands no workflow in flight.

`recording` records them.
"""

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer
from temporalio.workflow import NondeterminismError

from sagadsl import temporal
from tests.temporal.recording import HISTORIES


def replay(text):
    return Replayer(workflows=temporal.WORKFLOWS).replay_workflow(WorkflowHistory.from_json("order", text))


@pytest.mark.parametrize("path", sorted(HISTORIES.glob("*.json")), ids=lambda path: path.stem)
async def test_a_recorded_history_replays_without_the_sagas_code(path):
    assert (await replay(path.read_text())).replay_failure is None


async def test_the_replayer_objects_to_a_history_with_another_activity():
    with pytest.raises(NondeterminismError):
        await replay((HISTORIES / "parked.json").read_text().replace('"release"', '"refund"'))
