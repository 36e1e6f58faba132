"""Operator actions. Each applies only to the state that it was checked against, so of two rivals one wins."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from temporalio.client import Client, WorkflowUpdateFailedError
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from sagadsl import ops
from sagadsl.core.concurrency.runtime import AWAITING
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import ActionRefused, StoreUnavailable, UnknownTransaction
from sagadsl.core.operators import actions, verbs
from sagadsl.core.operators.actions import Action
from sagadsl.core.operators.spelling import MOST_NAMED
from sagadsl.core.options import checked_name, require_bool
from sagadsl.core.standing import Answer, parse_outcome
from sagadsl.core.status import Status
from sagadsl.engine.configuration import settings
from sagadsl.ops.acting import log_action
from sagadsl.ops.actions import signed
from sagadsl.temporal import messages
from sagadsl.temporal.flows.store import following
from sagadsl.temporal.records import DOUBTS_PREFIX, Record, flow_record, get, has_turns, read, situation
from sagadsl.temporal.server import DEAD_WORKER_WAIT, reaching, update


async def _act(client: Client, id: str, action: Action, on_store: Callable[..., object]) -> Record:
    """`on_store` is the same action as a call of `ops`, for a workflow whose history is its store."""
    refuse_in_flow(f"temporal.{action.verb}")
    id = checked_name(id, "A transaction's id")
    is_on_store = False
    with suppress(UnknownTransaction):  # Its doubts may have outlived its workflow.
        is_on_store = await has_turns(client, id)
    if not is_on_store:
        return await _act_by_update(client, id, action)
    async with following(client, id) as store:
        if store.follower.is_terminated:
            raise _terminated(await AWAITING.offload(flow_record, store), action)
        await AWAITING.offload(partial(on_store, store=store, **action.signature))
        return await AWAITING.offload(flow_record, store)


async def _act_by_update(client: Client, id: str, action: Action) -> Record:
    record = await get(client, id)
    if action.message is not None:
        raise situation(record).refusal(action.verb, "it has no flow, and so no messages")
    if action.verb == verbs.UNDO and record.status is Status.COMPLETED:
        why = "its workflow has closed. Only a flow, or what temporal.submit began, can be undone after that"
        raise situation(record).refusal(action.verb, why)
    kept = await read(client, DOUBTS_PREFIX + record.id)
    kept_doubts = kept.in_doubt if kept and kept.open else []
    if record.open:
        closed = await _send(client, record.id, messages.CHECK_AND_ACT, record, action, kept_doubts)
        if set(closed) & set(kept_doubts):
            action = replace(action, outcome=await _outcome_to_keep(client, record, action))
    else:
        closed = _doubts_closed_after_the_end(record, action, kept_doubts)
    for name in closed:
        if name in kept_doubts:
            await _send(client, DOUBTS_PREFIX + record.id, "act", record, replace(action, step=name))
    log_action(action.verb, record.saga, record.id, action.signature)
    return await get(client, record.id)


async def _outcome_to_keep(client: Client, before: Record, action: Action) -> Answer | None:
    """What the workflow of doubts is told of an action that the transaction's own workflow has taken."""
    after = await read(client, before.id)
    if after is None or after.status is not Status.RESOLVED or before.status is Status.RESOLVED:
        return None  # That workflow has the answer, and alone knows how long it holds: it may undo the step.
    # It was closed as a whole, and knows nothing of a late effect. Unless that is undone, it stays listed.
    return None if action.outcome is Answer.UNDONE else Answer.STANDS


def _doubts_closed_after_the_end(record: Record, action: Action, kept_doubts: list[str]) -> list[str]:
    """A closed workflow takes no action, but the doubts that another workflow keeps can still be closed."""
    now = situation(record)
    is_about_a_doubt = action.verb == verbs.RESOLVE and (action.step is not None or not now.is_closable)
    if record.terminated and not (is_about_a_doubt and kept_doubts):
        raise _terminated(record, action)
    if now.is_closable and action.step is None and len(kept_doubts) == 1:
        action = replace(action, step=kept_doubts[0])  # Its workflow was deleted, so only the doubt is left.
    plan = actions.plan(action, now)
    closed = [now.doubts[index] for index in plan.closes]
    if plan.note is None or closed[0] not in kept_doubts:
        raise _terminated(record, action) if record.terminated else now.refusal(action.verb, verbs.CHANGED)
    return closed


def _terminated(record: Record, action: Action) -> ActionRefused:
    return ActionRefused(
        f"Cannot {action.verb} {record.id!r}: its workflow was terminated. Deal by hand with the steps that "
        f"may stand ({', '.join(record.standing[:MOST_NAMED]) or 'none'}), then delete the workflow."
    )


async def _send(
    client: Client,
    workflow_id: str,
    name: str,
    record: Record,
    action: Action,
    kept_doubts: Sequence[str] = (),
) -> Any:
    """The workflow checks the action against its history, and answers with the doubts that it closes."""
    message = messages.Action(
        kind=messages.KINDS[action.verb],
        status=str(record.status),
        revision=record.revision,
        step=None if action.step is None else str(action.step),
        new_key=action.new_key,
        actor=action.signature["actor"],
        reason=action.signature["reason"],
        outcome=action.outcome,
        force=action.force,
        kept=list(kept_doubts),
    )
    changed = situation(record).refusal(action.verb, verbs.CHANGED)
    with reaching(record.id):
        try:
            async with asyncio.timeout(DEAD_WORKER_WAIT + settings.active().lease):
                return await update(client.get_workflow_handle(workflow_id), name, message)
        except TimeoutError:
            raise StoreUnavailable(
                f"No worker answered for {record.id!r}. Start one, then look with temporal.get(): "
                f"the {action.verb} may still take effect.",
                saga_id=record.id,
            ) from None
        except WorkflowUpdateFailedError as error:
            if "expected but not found" in str(error.cause):  # These are the SDK's words.
                why = "a worker of its task queue runs sagadsl 0.1.0. Replace all of them first"
                raise situation(record).refusal(action.verb, why) from None
            if not (isinstance(error.cause, ApplicationError) and error.cause.type == "ActionRefused"):
                raise
            why = error.cause.message
            raise changed if why == verbs.CHANGED else ActionRefused(why) from None
        except RPCError as error:
            raise changed if error.status is RPCStatusCode.NOT_FOUND else error from None


async def retry(
    client: Client, id: str, new_key: bool = False, *, reason: str, actor: str | None = None
) -> Record:
    """Give what gave up a fresh budget. A new key gets past a provider that replays its error."""
    action = Action(verbs.RETRY, signed(reason, actor), new_key=require_bool(new_key, "new_key"))
    return await _act(client, id, action, partial(ops.retry, id, new_key))


async def skip(
    client: Client, id: str, step: str | int | None = None, *, reason: str, actor: str | None = None
) -> Record:
    """Say that the failed step was dealt with by hand, so that the workflow goes on past it."""
    return await _act(
        client, id, Action(verbs.SKIP, signed(reason, actor), step), partial(ops.skip, id, step)
    )


async def resolve(
    client: Client,
    id: str,
    step: str | int | None = None,
    force: bool = False,
    *,
    outcome: str | None = None,
    message: str | int | None = None,
    reason: str,
    actor: str | None = None,
) -> Record:
    """Close a step's doubt or an unreceived message, or close a failed transaction for good."""
    signature, force = signed(reason, actor), require_bool(force, "force")
    action = Action(
        verbs.RESOLVE, signature, step, force=force, message=message, outcome=parse_outcome(outcome)
    )
    return await _act(
        client, id, action, partial(ops.resolve, id, step, force, outcome=outcome, message=message)
    )


async def undo(client: Client, id: str, *, reason: str, actor: str | None = None) -> Record:
    """Have it compensated. A flow or a submitted saga can be undone even once it has completed."""
    return await _act(client, id, Action(verbs.UNDO, signed(reason, actor)), partial(ops.undo, id))
