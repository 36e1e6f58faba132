"""The workflow of a transaction whose attempts are activities, and the one that remembers its doubts.

Neither runs any of the user's code, so there is nothing for the SDK's sandbox to guard.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import ApplicationError

from sagadsl.core.errors import ActionRefused
from sagadsl.core.operators.verbs import CHANGED
from sagadsl.core.standing import Answer
from sagadsl.core.status import FAILED, FINISHED, Status
from sagadsl.engine.live.outcomes import recorded_results
from sagadsl.temporal.base import TransactionWorkflow, raise_unless_completed
from sagadsl.temporal.failures import CANCELLED
from sagadsl.temporal.messages import CHECK_AND_ACT, Order, Values
from sagadsl.temporal.procedure import Deterministic, Reconsider, Renew, WorkflowProcedure
from sagadsl.temporal.records import ANSWERED, IN_DOUBT_WORKFLOW, STANDING

RUNTIME = Deterministic()


@workflow.defn(dynamic=True, sandboxed=False)
class SagaWorkflow(TransactionWorkflow):
    """Dynamic, so that a workflow's type is its saga's name, whichever sagas the worker has."""

    @workflow.init
    def __init__(self, args: Sequence[RawValue]) -> None:
        order: Order = workflow.payload_converter().from_payload(args[0].payload) if args else None  # type: ignore[assignment]
        if not (isinstance(order, dict) and "rules" in order):
            # Like any unknown workflow, this fails only the task, and another worker may know better.
            raise LookupError(f"This worker has no workflow {workflow.info().workflow_type!r}.")
        super().__init__()
        self._procedure = WorkflowProcedure(order, self.lifeline, self.is_cancelled)
        self._parked = self._closing = False

    @workflow.run
    async def run(self, args: Sequence[RawValue]) -> Any:
        procedure = self._procedure
        procedure.note_release()
        work = asyncio.create_task(self._work())
        watch = asyncio.create_task(procedure.watch_for_overdue(work.done))

        def is_done() -> bool:
            return work.done() and watch.done() and workflow.all_handlers_finished()

        await self.wait_despite_cancellation(is_done)
        try:
            work.result()
        except Renew:
            workflow.continue_as_new(procedure.continued(), memo=dict(workflow.memo()))
        status, trigger = procedure.history.status, procedure.history.trigger or ""
        was_cancelled, error_type = trigger == CANCELLED and self.is_cancelled(), trigger.partition(": ")[0]
        raise_unless_completed(status, was_cancelled, f"Rolled back after {error_type}.")
        return self._values()

    async def _work(self) -> None:
        procedure = self._procedure
        history = procedure.history
        try:
            while history.status not in FINISHED:
                with suppress(Reconsider):
                    if history.status is Status.RUNNING:
                        error = await procedure.play(RUNTIME) or procedure.obstacle()
                        procedure.decide(None if error is None else procedure.describe(error), error)
                        procedure.note_decision()
                        procedure.forget_misses()
                    await procedure.conclude(RUNTIME)
                if history.status in FAILED:
                    await self._park()
            procedure.end_overdue()
            await procedure.report([], closing=True)
        finally:
            self._closing = True

    async def _park(self) -> None:
        procedure = self._procedure
        procedure.end_overdue()
        await procedure.report([])
        self._parked = True
        workflow.set_current_details(
            f"**{procedure.history.status}**: waiting for an operator. See the memo."
        )
        await workflow.wait_condition(lambda: not self._parked)
        workflow.set_current_details("")

    def _values(self) -> Values:
        procedure = self._procedure
        results = recorded_results(procedure.history)
        return Values(saga=procedure.order["saga"], results=results, state=procedure.order["state"])

    @workflow.query
    def values(self) -> Any:
        return self._values()

    @workflow.update
    async def settled(self, hand_off: bool) -> Any:
        """Callers of 0.1.0 waited in this, so their workflows' histories need it for replay."""
        procedure = self._procedure
        notes, patience = procedure.notes, procedure.order["hand_off_after"] if hand_off else None

        def news() -> bool:
            return self._parked or self._closing

        await workflow.wait_condition(lambda: news() or notes.decided_at is not None)
        if patience is not None and notes.decided_at is not None:
            patience = max(0.001, notes.decided_at + patience - workflow.time())
        try:
            if not news():
                await workflow.wait_condition(news, timeout=patience)
        except TimeoutError:
            return self._values()
        return None

    def _act(self, action: Any) -> list[str]:
        procedure = self._procedure
        closed = procedure.act(action)
        self._parked = self._parked and procedure.history.status in FAILED
        procedure.show()
        return closed

    def _fits(self, action: Any) -> None:
        """An action is meant for the memo that its process has read, so of two rivals one wins."""
        procedure = self._procedure
        now = procedure.history.status, procedure.notes.revision
        if (action["status"], action["revision"]) != now or (now[0] in FAILED and not self._parked):
            raise ApplicationError(CHANGED, type="ActionRefused")
        try:
            procedure.check(action)
        except ActionRefused as refusal:
            raise ApplicationError(str(refusal), type="ActionRefused") from None

    @workflow.update(name=CHECK_AND_ACT)
    def check_and_act(self, action: Any) -> list[str]:
        return self._act(action)

    @workflow.update
    def act(self, action: Any) -> None:
        """The histories of 0.1.0 have their actions under this name."""
        self._act(action)

    check_and_act.validator(_fits)
    act.validator(_fits)


@workflow.defn(name=IN_DOUBT_WORKFLOW, sandboxed=False)
class InDoubtWorkflow:
    """Stays open until a person has resolved each step: Temporal deletes closed workflows after a while."""

    def __init__(self) -> None:
        self._steps: list[str] = []

    @workflow.run
    async def run(self) -> None:
        while self._steps:
            with suppress(asyncio.CancelledError):
                await workflow.wait_condition(lambda: not self._steps)

    @workflow.signal
    def doubt(self, steps: list[str]) -> None:
        self._steps += [step for step in steps if step not in self._steps]
        workflow.upsert_memo({"saga.in_doubt": list(self._steps)})

    @workflow.update
    def act(self, action: Any) -> None:
        self._steps.remove(action["step"])
        answered = [*workflow.memo().get(ANSWERED, []), action["step"]]
        memo = {"saga.in_doubt": list(self._steps), ANSWERED: answered}
        standing = [step for step in workflow.memo().get(STANDING, []) if step != action["step"]]
        if action.get("outcome") == Answer.STANDS:
            standing.append(action["step"])
        workflow.upsert_memo(memo | {STANDING: standing})

    @act.validator
    def _fits(self, action: Any) -> None:
        if action["step"] not in self._steps:
            raise ApplicationError(CHANGED, type="ActionRefused")
