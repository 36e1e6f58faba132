"""Starting a transaction on Temporal, and sending it messages."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any, Never, TypeVar
from uuid import UUID

from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from sagadsl.core.context import refuse_in_flow
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import DuplicateTransaction, NotReceiving
from sagadsl.core.history import History
from sagadsl.core.options import checked_name
from sagadsl.core.status import Status
from sagadsl.core.times import Duration, optional_seconds
from sagadsl.dsl import declarations
from sagadsl.engine.configuration import settings
from sagadsl.engine.requests import sending, submitting
from sagadsl.engine.requests.opening import Opening
from sagadsl.store.journal import new_uid
from sagadsl.telemetry import Observer
from sagadsl.temporal import messages, refusals, waiting
from sagadsl.temporal.flows.replica import Replica
from sagadsl.temporal.flows.store import following
from sagadsl.temporal.flows.workflow import FLOW_WORKFLOW, Start
from sagadsl.temporal.messages import Order
from sagadsl.temporal.outcomes import Outcome
from sagadsl.temporal.records import STEPS, get, has_turns, memo_of, read, situation, steps_of
from sagadsl.temporal.server import reaching
from sagadsl.temporal.waiting import Handle
from sagadsl.values import codec, objects

S = TypeVar("S")


def _refuse_unknown(options: Mapping[str, object], function: Any) -> None:
    refusals.refuse_options(options, function.__name__)
    declarations.refuse_unknown(options, ("id", *declarations.keywords(function)))


async def run(
    client: Client,
    instance: S,
    id: str | None = None,
    *,
    task_queue: str,
    timeout: Duration | None = None,
    actor: str | None = None,
    **unsupported: Never,
) -> Outcome[S]:
    """Run its flow, or without one take every step, and wait. Cancelling this leaves the workflow running."""
    _refuse_unknown(unsupported, run)
    saga = refusals.definition(instance, "run")
    if saga.flow is None:
        return await _run_steps(client, instance, saga, id, task_queue, timeout, actor)
    handle = await submit(client, instance, id, task_queue=task_queue, timeout=timeout, actor=actor)
    return await waiting.wait_for_flow(client, handle.id, saga.hand_off_after)


async def submit(
    client: Client,
    instance: object,
    id: str | None = None,
    *,
    task_queue: str,
    delay: Duration | None = None,
    timeout: Duration | None = None,
    actor: str | None = None,
    **unsupported: Never,
) -> Handle:
    """Start its workflow, and leave it to a worker."""
    _refuse_unknown(unsupported, submit)
    saga, config = refusals.definition(instance, "submit"), settings.active()
    task_queue = checked_name(task_queue, "task_queue")
    with closing(Replica()) as draft:
        opening = Opening(instance, id, True, store=draft, timeout=timeout, actor=actor)
        id = (await submitting.submit(config.awaiting, opening, delay, None)).id
    assert draft.last_command is not None
    messages.within(messages.MAX_RECORDED, draft.last_command["text"], f"The state of {saga.name}")
    start = Start(
        saga=saga.reference, name=saga.name, lease=config.lease, record=None, command=draft.last_command
    )
    await _start(client, FLOW_WORKFLOW, start, id, task_queue, {"saga.name": saga.name})
    return Handle(client, id)


async def send(
    client: Client, id: str, name: str, value: Any = None, *, key: str | int | UUID | None = None
) -> bool:
    """Give a flow a message. Return True once Temporal has it, or False if this `key` is a repeat."""
    refuse_in_flow("temporal.send")
    refusals.refuse_keys()
    id = checked_name(id, "A transaction's id")
    if not await has_turns(client, id):
        raise NotReceiving(
            f"Transaction {id!r} has no flow that could receive {name!r}.",
            saga_id=id,
            status=(await get(client, id)).status,
        )
    async with following(client, id) as store:
        return await sending.send(settings.active().awaiting, id, name, value, key, store)


async def _run_steps(
    client: Client,
    instance: S,
    saga: SagaDefinition,
    id: str | None,
    task_queue: str,
    timeout: Duration | None,
    actor: str | None,
) -> Outcome[S]:
    config, uid = settings.active(), new_uid()
    id = uid if id is None else checked_name(id, "A transaction's id")
    task_queue = checked_name(task_queue, "task_queue")
    state = codec.encode_fields(objects.attributes(instance), f"{saga.name}.")
    order = Order(
        saga=saga.reference,
        name=saga.name,
        uid=uid,
        steps=list(saga.steps),
        rules=[messages.rules_of(step) for step in saga.steps.values()],
        state=messages.within(messages.MAX_RECORDED, state, f"The state of {saga.name}"),
        lease=config.lease,
        timeout=optional_seconds(timeout, "timeout"),
        hand_off_after=saga.hand_off_after,
        resume_within=saga.resume_within,
        actor=None if actor is None else checked_name(actor, "actor"),
        trace=None,
        alert_after=config.alert_after,
    )
    observer = Observer(config.telemetry, saga.name, id)
    order["trace"] = observer.traceparent
    record = error = None
    try:
        memo = memo_of(saga.name, History(), {}, None, False, 0) | {STEPS: steps_of(saga)}
        await _start(client, saga.name, order, id, task_queue, memo)
        record = await waiting.wait_for_steps(client, id, saga.hand_off_after)
        return await waiting.outcome_of_steps(client, record)
    except BaseException as raised:
        error = raised
        raise
    finally:
        history = situation(record).history if record else History()
        observer.end(record.status if record else Status.RUNNING, history, error)


async def _start(
    client: Client, workflow: str, input: Order | Start, id: str, task_queue: str, memo: Mapping[str, Any]
) -> None:
    try:
        with reaching(id):
            await client.start_workflow(
                workflow,
                input,
                id=id,
                task_queue=task_queue,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                memo=memo,
                static_summary=input["name"][:150],
            )
    except WorkflowAlreadyStartedError:
        earlier = await read(client, id)
        holder = "a workflow that is no transaction"
        if earlier is not None:
            holder = f"a transaction that is {'terminated' if earlier.terminated else earlier.status}"
        raise DuplicateTransaction(
            f"The id {id!r} is taken by {holder}, so nothing ran. "
            "Use another id, or temporal.wait() for that transaction's outcome.",
            saga_id=id,
            status=earlier.status if earlier else None,
        ) from None
