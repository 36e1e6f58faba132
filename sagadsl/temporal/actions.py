"""Operator actions. Each applies only to the state that it was checked against, so of two rivals one wins."""

import asyncio
import logging
from typing import Any

from temporalio.client import Client, WorkflowUpdateFailedError, WorkflowUpdateRPCTimeoutOrCancelledError
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from sagadsl.core import events
from sagadsl.core.errors import ActionRefused, StoreUnavailable
from sagadsl.core.options import require_bool
from sagadsl.core.status import FAILED
from sagadsl.engine import settings
from sagadsl.ops.actions import signed
from sagadsl.telemetry import log
from sagadsl.temporal.messages import Action
from sagadsl.temporal.records import DOUBTS_PREFIX, Record, get, reaching, read
from sagadsl.temporal.workflows import CHANGED

# A dead worker's workflows wait 10 s for it before Temporal offers them to another.
_STICKY_WAIT = 10.0


async def update(client: Client, workflow_id: str, name: str, argument: object) -> Any:
    try:
        return await client.get_workflow_handle(workflow_id).execute_update(name, argument)
    except WorkflowUpdateRPCTimeoutOrCancelledError as error:
        if isinstance(error.__cause__, asyncio.CancelledError):  # the SDK swallows the task's cancellation
            raise error.__cause__ from None
        raise RPCError("The update timed out.", RPCStatusCode.DEADLINE_EXCEEDED, b"") from error


class _Action:
    def __init__(self, verb: str, client: Client, record: Record, signature: dict[str, Any]) -> None:
        self.verb = verb
        self.client = client
        self.record = record
        self.signature = signature

    @classmethod
    async def on(cls, verb: str, client: Client, id: str, reason: str, actor: str | None) -> "_Action":
        signature = signed(reason, actor)
        return cls(verb, client, await get(client, id), signature)

    def refusal(self, why: str) -> ActionRefused:
        return ActionRefused(f"Cannot {self.verb} {self.record.id!r}: {why}.")

    def require_open(self) -> None:
        if self.record.terminated:
            standing = ", ".join(self.record.standing) or "none"
            raise self.refusal(
                f"its workflow was terminated. Deal by hand with the steps that may stand ({standing}), "
                "then delete the workflow"
            )

    def require_parked(self) -> None:
        self.require_open()
        if self.record.status not in FAILED:
            raise self.refusal(f"it is {self.record.status}, not failed")

    async def send(self, kind: str, step: str | None = None, new_key: bool = False, to: str = "") -> Record:
        record, signature = self.record, self.signature
        action = Action(
            kind=kind,
            status=str(record.status),
            revision=record.revision,
            step=step,
            new_key=new_key,
            actor=signature["actor"],
            reason=signature["reason"],
        )
        with reaching(record.id):
            try:
                async with asyncio.timeout(_STICKY_WAIT + settings.active().lease):
                    await update(self.client, to or record.id, "act", action)
            except TimeoutError:
                raise StoreUnavailable(
                    f"No worker answered for {record.id!r}. Start one, then look with temporal.get(): "
                    f"the {self.verb} may still take effect.",
                    saga_id=record.id,
                ) from None
            except WorkflowUpdateFailedError as error:
                refused = isinstance(error.cause, ApplicationError) and error.cause.type == "ActionRefused"
                raise self.refusal(CHANGED) if refused else error from None
            except RPCError as error:
                raise self.refusal(CHANGED) if error.status is RPCStatusCode.NOT_FOUND else error from None
        fields = {"saga.name": record.saga, "saga.id": record.id, "actor": signature["actor"]}
        log(logging.INFO, f"saga.operator.{self.verb}", fields)
        return await get(self.client, record.id)


def _named(step: str | None, names: list[str]) -> str | None:
    text = "" if step is None else str(step).strip()
    found = [text] if text in names else [name for name in names if name.lower() == text.lower()]
    return found[0] if len(found) == 1 else None


async def retry(
    client: Client, id: str, new_key: bool = False, *, reason: str, actor: str | None = None
) -> Record:
    """Give what gave up a fresh budget. A new key gets past a provider that replays its error."""
    new_key = require_bool(new_key, "new_key")
    action = await _Action.on("retry", client, id, reason, actor)
    action.require_parked()
    return await action.send(events.RETRIED, new_key=new_key)


async def skip(
    client: Client, id: str, step: str | None = None, *, reason: str, actor: str | None = None
) -> Record:
    """Say that the failed step was dealt with by hand, so that the workflow goes on past it."""
    action = await _Action.on("skip", client, id, reason, actor)
    action.require_parked()
    failed = action.record.failed_step
    if failed is None:
        raise action.refusal("no step has given up, so retry it")
    if _named(step, [failed]) is None:  # otherwise a repeated command would skip the next failure too
        raise action.refusal(f"name the step that was dealt with (the failed step is {failed})")
    return await action.send(events.SKIPPED, failed)


async def resolve(
    client: Client,
    id: str,
    step: str | None = None,
    force: bool = False,
    *,
    reason: str,
    actor: str | None = None,
) -> Record:
    """Close a step's doubt, or close a failed transaction for good."""
    force = require_bool(force, "force")
    action = await _Action.on("resolve", client, id, reason, actor)
    record = action.record
    if step is None and record.status in FAILED and (record.open or record.terminated):
        action.require_open()
        if record.standing and not force:
            raise action.refusal(
                f"these steps still stand: {', '.join(record.standing)}. "
                "Deal with them by hand, then resolve it with force"
            )
        return await action.send(events.RESOLVED)
    if not record.in_doubt:
        action.require_open()
        raise action.refusal(f"it is {record.status}, and no step is in doubt")
    only = step is None and len(record.in_doubt) == 1
    name = record.in_doubt[0] if only else _named(step, record.in_doubt)
    if name is None:
        raise action.refusal(f"name one of the steps in doubt ({', '.join(record.in_doubt)})")
    kept = await read(client, DOUBTS_PREFIX + record.id)
    if kept and kept.open and name in kept.in_doubt:
        return await action.send(events.DOUBT_CLOSED, name, to=kept.id)
    action.require_open()
    return await action.send(events.DOUBT_CLOSED, name)
