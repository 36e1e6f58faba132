"""The workflow of a flow. It starts a turn whenever one is due, and does what the turn's reply says."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NotRequired, TypedDict

from temporalio import workflow
from temporalio.common import RawValue, RetryPolicy
from temporalio.exceptions import ActivityError

from sagadsl.engine.frameworks.temporal import TURN
from sagadsl.temporal.base import TransactionWorkflow, raise_unless_completed
from sagadsl.temporal.heartbeats import FOR_EVER, last_heartbeat, until

FLOW_WORKFLOW = "sagadsl.flow"
# These are in seconds.
LONGEST_TIMER = 365 * 86400.0
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 60.0  # after a turn that got nowhere
# Temporal repeats a turn that raises, which adds nothing to the history. One that times out may be alive.
RETRIES = RetryPolicy(
    maximum_interval=timedelta(seconds=LONGEST_PAUSE), non_retryable_error_types=["TemporalTimeout:Heartbeat"]
)


class Start(TypedDict):
    """A run's input."""

    saga: list[str]  # its reference
    name: str
    lease: float
    record: str | None  # of the run before
    command: dict[str, Any] | None  # to be performed first


class TurnReply(TypedDict):
    heard: int  # how many of the run's signals and cancellations the turn has taken into account
    memo: dict[str, Any]
    due: float | None  # when the next turn is needed, if no signal comes first
    got_nowhere: bool
    ending: NotRequired[str]  # the status with which to close
    record: NotRequired[str]  # with which to continue as new


@workflow.defn(name=FLOW_WORKFLOW, sandboxed=False)
class FlowWorkflow(TransactionWorkflow):
    _signals = 0

    def _has_news_since(self, reply: TurnReply) -> bool:
        return self._signals + self.is_cancelled() > reply["heard"]

    @workflow.run
    async def run(self, start: Any) -> None:
        while True:
            turns = asyncio.create_task(self._take_turns(start["lease"]))
            await self.wait_despite_cancellation(turns.done)
            # Temporal lets no run end with a signal that it has not been shown, so none is ever lost.
            if not self._has_news_since(reply := turns.result()):
                break
        if "record" in reply:
            following = start | {"record": reply["record"], "command": None}
            workflow.continue_as_new(following, memo=dict(workflow.memo()))
        raise_unless_completed(reply["ending"], self.is_cancelled(), "It was rolled back.")

    async def _take_turns(self, lease: float) -> TurnReply:
        """Return the reply of the turn that would have this run end."""
        pause = FIRST_PAUSE
        while True:
            if (reply := await self._turn(lease)) is None:
                await workflow.sleep(FIRST_PAUSE)
                continue
            if news := {key: new for key, new in reply["memo"].items() if workflow.memo().get(key) != new}:
                workflow.upsert_memo(news)
            if "ending" in reply or "record" in reply:
                return reply
            if reply["got_nowhere"]:
                await self._rest(reply, pause)
                pause = min(pause * 2, LONGEST_PAUSE)
            else:
                due, pause = reply["due"], FIRST_PAUSE
                await self._rest(reply, None if due is None else min(due - workflow.time(), LONGEST_TIMER))

    async def _rest(self, reply: TurnReply, seconds: float | None) -> None:
        if not self._has_news_since(reply) and (seconds is None or seconds > 0):
            timer = None if seconds is None else seconds + 0.001  # The server rounds to milliseconds.
            await until(lambda: self._has_news_since(reply), timer)

    async def _turn(self, lease: float) -> TurnReply | None:
        """None means that its worker is gone."""
        reply: TurnReply | None
        try:
            reply = await workflow.execute_activity(
                TURN,
                activity_id=self.lifeline.new_ticket(),
                start_to_close_timeout=FOR_EVER,
                heartbeat_timeout=timedelta(seconds=lease),
                retry_policy=RETRIES,
            )
        except ActivityError as error:
            reply = None if last_heartbeat(error.cause) is None else await self.lifeline.late_reply(lease)
        self.lifeline.give_up()
        return reply

    @workflow.signal(dynamic=True)
    def count(self, name: str, args: Sequence[RawValue]) -> None:
        self._signals += 1
