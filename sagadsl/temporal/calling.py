"""Starting a transaction on Temporal, and waiting for how it ends."""

import asyncio
import math
import time
from functools import cached_property
from typing import Any, Generic, Never, TypeVar

from temporalio import workflow
from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from sagadsl.core import events
from sagadsl.core.definitions import SAGAS, SagaDefinition
from sagadsl.core.errors import (
    CompensationPending,
    CompletionFailed,
    DefinitionError,
    DuplicateTransaction,
    RecordedError,
    SagaError,
    UsageError,
)
from sagadsl.core.history import History
from sagadsl.core.loop import CompensationResult, StepResult
from sagadsl.core.options import label
from sagadsl.core.status import ACTIVE, FAILED, Status
from sagadsl.core.text import type_name
from sagadsl.core.times import Duration, optional_seconds
from sagadsl.dsl import declarations
from sagadsl.dsl.sagas import Saga, SagaMeta
from sagadsl.engine import settings
from sagadsl.engine.scope import Stage, open_scope
from sagadsl.engine.transaction import Transaction
from sagadsl.store.journal import new_uid
from sagadsl.telemetry import Observer
from sagadsl.temporal import messages, refusals
from sagadsl.temporal.messages import Order, Values
from sagadsl.temporal.records import STEPS, Record, memo_of, read, steps_of
from sagadsl.temporal.server import reaching, unknown
from sagadsl.values import codec, objects

S = TypeVar("S")
FIRST_LOOK, LONGEST_LOOK = 0.01, 1.0  # seconds between looks at a workflow


class RolledBack(SagaError):
    """The transaction failed and was undone. The exception that began this stayed on the worker."""

    saga_id: str
    saga_name: str
    status: Status
    in_doubt: list[str]
    not_undone: list[str]
    trigger: str  # "Type: text"
    trigger_type: str
    trigger_text: str


class Stopped(SagaError):
    """A person ended the transaction, by resolving it or terminating its workflow. Steps may stand."""

    saga_id: str
    saga_name: str
    status: Status
    standing: list[str]


class Outcome(Generic[S]):
    """A transaction that succeeded. Values are decoded when used, so reading them cannot hide that."""

    def __init__(self, record: Record, values: Values) -> None:
        self.id = record.id
        self.status = record.status
        self.in_doubt = record.in_doubt
        self.not_undone = record.not_undone
        self._name = record.saga
        self._values = values

    @cached_property
    def results(self) -> dict[str, Any]:
        """Each step's result as it was recorded, by name."""
        return {name: codec.decode(text) for name, text in self._values["results"]}

    @cached_property
    def saga(self) -> S:
        """A copy of the instance, with the attributes that the steps left it."""
        cls = SAGAS.find(self._values["saga"]).cls
        return objects.rebuild(cls, codec.decode(self._values["state"]))  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<Outcome {self.id!r} of {self._name}: {self.status}>"


def _named(value: object) -> str:
    return f"the class {value.__name__}" if isinstance(value, type) else f"an instance of {type_name(value)}"


def runnable(cls: object) -> SagaDefinition:
    """The definition of a saga class, if Temporal can serve it."""
    if not isinstance(cls, SagaMeta):
        raise UsageError(f"sagas= takes classes decorated with @saga, not {_named(cls)}.")
    saga = cls.__saga__
    if saga.flow is not None:
        raise DefinitionError(
            f"{saga.name} has the flow {saga.flow.attribute!r}, and flows do not run on Temporal. Run it on "
            "a SQLite or PostgreSQL store with submit() or run(), or remove @flow to take its steps in order."
        )
    if saga.durable is False:
        raise UsageError(f"{saga.name} has durable=False, and Temporal records every value. Leave it out.")
    refusals.refuse_declarations(saga)
    try:
        saga.script  # noqa: B018
    except DefinitionError as error:
        why = "Only run() works on Temporal: the code of a `with` block lives in the caller's process."
        raise DefinitionError(
            f"{str(error).replace(', or call the steps in a `with` block', '')} {why}"
        ) from None
    return saga


def _definition(instance: object) -> SagaDefinition:
    if isinstance(instance, Transaction):
        raise UsageError(
            "A `with` block cannot run on Temporal, nor pause there: its code lives in the caller's process, "
            "where no worker can carry it on. Pass the saga's instance; its steps are taken as by run()."
        )
    if not isinstance(instance, Saga):
        raise UsageError(
            f"temporal.run takes an instance of a class decorated with @saga, not {_named(instance)}."
        )
    if workflow.in_workflow():
        raise UsageError(
            "temporal.run talks to the server, so call it from an activity, not from a workflow."
        )
    if (block := open_scope()) is not None and block.root.stage is not Stage.ENDED:
        raise UsageError(
            "temporal.run cannot join the `with` block that is open, so that block's failure would not undo "
            "it. Call it inside a step that has a compensation, or outside the block."
        )
    return runnable(type(instance))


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
    """Take every step in a workflow, and wait. Cancelling this call leaves the workflow running."""
    refusals.refuse_options(unsupported)
    declarations.refuse_unknown(unsupported, ("id", *declarations.keywords(run)))
    saga, config, uid = _definition(instance), settings.active(), new_uid()
    id = uid if id is None else label(id, "A transaction's id")
    task_queue = label(task_queue, "task_queue")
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
        actor=None if actor is None else label(actor, "actor"),
        trace=None,
    )
    observer = Observer(config.telemetry, saga.name, id)
    order["trace"] = observer.traceparent
    record = error = None
    try:
        await _start(client, id, task_queue, order, saga)
        record = await _settle(client, id, saga.hand_off_after)
        return await _outcome(client, record)
    except BaseException as raised:
        error = raised
        raise
    finally:
        observer.end(record.status if record else Status.RUNNING, _doubts(record), error)


def _doubts(record: Record | None) -> History:
    history = History()
    for index, name in enumerate(record.in_doubt if record else ()):
        history.record(events.STARTED, index, events.FORWARD, {"name": name})
        history.record(events.IN_DOUBT, index, None, {"name": name})
    return history


async def _start(client: Client, id: str, task_queue: str, order: Order, saga: SagaDefinition) -> None:
    try:
        with reaching(id):
            await client.start_workflow(
                order["name"],
                order,
                id=id,
                task_queue=task_queue,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                memo=memo_of(order["name"], History(), {}, None, False, 0) | {STEPS: steps_of(saga)},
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


async def wait(client: Client, id: str) -> Outcome[Any]:
    """Wait for a transaction that has been started, and return or raise as `run` would."""
    id = label(id, "A transaction's id")
    return await _outcome(client, await _settle(client, id, None))


async def _settle(client: Client, id: str, hand_off_after: float | None) -> Record:
    """Wait until the workflow closes or parks, or hands off.

    A parked workflow has no result to wait on, and an update would take one of the ten places that operators
    need. So this looks at the memo, ever more rarely.
    """
    began, leave_at = time.monotonic(), math.inf
    while True:
        record, now = await read(client, id), time.monotonic()
        if record is None:
            raise unknown(client, id)
        if not record.open or record.status in FAILED or (now >= leave_at and record.status in ACTIVE):
            return record
        if hand_off_after is not None and record.status is not Status.RUNNING:
            leave_at = min(leave_at, now + hand_off_after)
        await asyncio.sleep(max(FIRST_LOOK, min((now - began) / 10, LONGEST_LOOK, leave_at - now)))


async def _outcome(client: Client, record: Record) -> Outcome[Any]:
    handle = client.get_workflow_handle(record.id)
    with reaching(record.id):
        if record.status is Status.COMPLETED:
            return Outcome(record, await handle.result())
        if record.status is Status.COMPLETING and record.open:
            return Outcome(record, await handle.query("values"))
    if record.status is Status.COMPENSATION_FAILED and record.open:
        step, cause = str(record.failed_step), RecordedError(str(record.error))
        CompensationResult([StepResult(0, step, "failed", record.attempts or 0, cause)]).raise_if_failed(
            saga_id=record.id, saga_name=record.saga, trigger=RecordedError(str(record.trigger))
        )
    raise _error(record)


def _error(record: Record) -> SagaError:
    title, trigger = f"{record.saga} {record.id!r}", record.trigger or ""
    facts: dict[str, Any] = {"saga_id": record.id, "saga_name": record.saga, "status": record.status}
    if record.terminated or record.status is Status.RESOLVED:
        how = f"terminated while {record.status}" if record.terminated else "resolved by an operator"
        return Stopped(
            f"{title} was {how}, so it is neither completed nor undone. "
            f"Steps that stand, or may: {', '.join(record.standing) or 'none'}.",
            standing=record.standing,
            **facts,
        )
    if record.status is Status.COMPLETION_FAILED:
        what = f"{record.failed_step} did not succeed" if record.failed_step else "it failed past its pivot"
        confirm = "the confirm of " if record.failed_direction == events.CONFIRM else ""
        failure = CompletionFailed(
            f"{title} can neither be completed nor undone: {confirm}{what}. It waits for an operator.",
            step_name=record.failed_step,
            **facts,
        )
        failure.__cause__ = RecordedError(record.error or trigger)
        return failure
    if record.status is Status.COMPENSATING:
        message = f"{title} is still being undone after hand_off_after. Its workflow carries on."
        return CompensationPending(message, trigger=RecordedError(trigger), **facts)
    kind, _, text = trigger.partition(": ")
    doubts = f" (in doubt: {', '.join(record.in_doubt)})" if record.in_doubt else ""
    return RolledBack(
        f"{title} was rolled back{doubts} after {trigger}",
        in_doubt=record.in_doubt,
        not_undone=record.not_undone,
        trigger=trigger,
        trigger_type=kind,
        trigger_text=text,
        **facts,
    )
