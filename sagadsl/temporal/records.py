"""A transaction as an operator sees it. It is read from its workflow's memo or history, with no worker."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any

from temporalio.client import Client, WorkflowExecution, WorkflowExecutionStatus

from sagadsl import ops
from sagadsl.core import attention, events
from sagadsl.core.concurrency.runtime import AWAITING
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import UnknownTransaction
from sagadsl.core.events import Event
from sagadsl.core.history import History
from sagadsl.core.operators.situation import Situation
from sagadsl.core.options import checked_name
from sagadsl.core.standing import Account
from sagadsl.core.status import FAILED, FINISHED, Status
from sagadsl.store.searching import is_in
from sagadsl.temporal.flows.store import WorkflowStore, following
from sagadsl.temporal.flows.workflow import FLOW_WORKFLOW
from sagadsl.temporal.server import describe, reaching, unknown

IN_DOUBT_WORKFLOW = "sagadsl.in_doubt"
DOUBTS_PREFIX = f"{IN_DOUBT_WORKFLOW}/"  # before a transaction's id, the id of that workflow
# The memo's key for the names of the steps and their handlers. The caller writes it, and it never changes.
STEPS = "sagadsl.steps"
ANSWERED, STANDING = "saga.answered", "saga.standing"


@dataclass(frozen=True)
class Record:
    id: str
    saga: str
    status: Status
    open: bool  # whether its workflow is running
    terminated: bool  # whether that was ended from outside, so that `status` is only the last it had
    trigger: str | None = field(default=None, repr=False)  # why it stopped going forward
    failed_step: str | None = None  # what gave up; the next three say more
    failed_direction: str | None = None
    attempts: int | None = None
    error: str | None = field(default=None, repr=False)
    standing: list[str] = field(default_factory=list)  # the steps whose effect is, or may be, there
    in_doubt: list[str] = field(default_factory=list)
    not_undone: list[str] = field(default_factory=list)
    unloadable: str | None = None  # why the last worker that was asked could not make the attempt
    overdue: bool = False
    details: ops.Record | None = field(default=None, repr=False, compare=False)  # if it ran in turns
    revision: int = field(default=0, repr=False)  # the number of operator actions
    answered: list[str] = field(default_factory=list, repr=False)  # the steps whose doubts were closed
    kept_in_place: list[str] = field(default_factory=list, repr=False)  # what it counted on when resolved
    _steps: list[dict[str, str]] = field(default_factory=list, repr=False, compare=False)  # see STEPS

    @property
    def attention(self) -> list[str]:
        """Why a person is needed."""
        if self.details is not None and not self.terminated:
            return self.details.attention
        messages = self.details.messages if self.details else []
        causes = {
            attention.FAILED: self.open and self.status in FAILED,
            attention.IN_DOUBT: self.in_doubt,
            attention.OVERDUE: self.open and self.overdue,
            "terminated": self.terminated and self.standing,
            attention.UNLOADABLE: self.open and self.unloadable,
            attention.UNRECEIVED: any(message.state in ("pending", "unreceived") for message in messages),
        }
        return [cause for cause, holds in causes.items() if holds]


def _counted_on(record: Record) -> list[str]:
    """The steps of a closed workflow whose effects stay, whatever is said of their doubts."""
    return record.standing if record.status is Status.COMPLETED else record.kept_in_place


def situation(record: Record) -> Situation:
    """As much of the history as the memo tells. Once a workflow has closed, there is no other to act on."""
    named = [*record.standing, *record.in_doubt, *record.answered, *filter(None, [record.failed_step])]
    intents = {step["name"]: step for step in record._steps}
    intents |= {name: {"name": name} for name in named if name not in intents}
    history = History()
    history.record(events.BEGAN, facts={"run": True})
    for index, (name, intent) in enumerate(intents.items()):
        history.record(events.STARTED, index, events.FORWARD, intent)
        if name in _counted_on(record):
            history.record(events.RETURNED, index, events.FORWARD)
            continue
        history.record(events.FAILED if name in record.standing else events.WITHDRAWN, index, events.FORWARD)
        if name in record.in_doubt:
            history.record(events.IN_DOUBT, index, None, {"name": name})
        if name == record.failed_step:
            history.record(events.GAVE_UP, index, events.Direction(str(record.failed_direction)))
    doubts = {call.index: call.name for call in history.calls if call.name in record.in_doubt}
    answered = [call.index for call in history.calls if call.name in record.answered]
    return Situation(record.id, record.status, history, doubts, answered)


def steps_of(saga: SagaDefinition) -> list[dict[str, str]]:
    keys = ("name", "compensation", "confirm")
    return [{key: step.intent[key] for key in keys if key in step.intent} for step in saga.steps.values()]


def memo_of(
    saga: str,
    history: History,
    doubts: Mapping[int, str],
    unloadable: str | None,
    overdue: bool,
    revision: int,
    answers: Iterable[Event] = (),
) -> dict[str, Any]:
    account = Account(history, doubts, answers)
    facts: dict[str, Any] = {
        "saga": saga,
        "status": str(history.status),
        "trigger": history.trigger,
        "standing": [call.name for call in account.left()],
        "in_doubt": list(doubts.values()),
        "not_undone": history.names(events.NOT_UNDONE),
        "unloadable": unloadable,
        "overdue": overdue,
        "revision": revision,
    }
    if history.status is Status.RESOLVED:  # Any other doubt will be about a late effect.
        in_doubt = (history.calls[index] for index in doubts)
        facts["kept_in_place"] = [call.name for call in in_doubt if account.counts_on(call)]
    if history.stuck is not None:
        call, direction = history.stuck
        facts |= {
            "failed_step": call.name,
            "failed_direction": str(direction),
            "attempts": call.spent(direction),
            "error": call.error,
        }
    return {_key(name): value for name, value in facts.items() if value}


def _key(name: str) -> str:
    return "saga.name" if name == "saga" else f"saga.{name}"


def flow_record(store: WorkflowStore) -> Record:
    follower = store.follower
    found = ops.get(follower.id, store=store)
    failed, direction = found.failed_step, found.failed_direction
    attempts = failed and {
        events.FORWARD: failed.attempts,
        events.COMPENSATE: failed.compensation_attempts,
        events.CONFIRM: failed.confirm_attempts,
    }
    return Record(
        found.id,
        follower.run.start["name"],
        found.status,
        open=not follower.run.is_last,
        terminated=follower.is_terminated,
        trigger=found.trigger,
        failed_step=failed.name if failed else None,
        failed_direction=direction and str(direction),
        attempts=attempts[direction] if attempts and direction else None,
        error=failed.error if failed else None,
        standing=[step.name for step in found.steps if step.stands],
        in_doubt=found.in_doubt,
        not_undone=found.not_undone,
        unloadable=found.unloadable,
        overdue=attention.OVERDUE in found.attention,
        details=found,
    )


async def has_turns(client: Client, id: str) -> bool:
    """Whether it is a flow or was submitted, so that its workflow's history is its store."""
    with reaching(id):
        execution = await describe(client, id)
    if execution is None:
        raise unknown(client, id)
    return execution.workflow_type == FLOW_WORKFLOW


async def _record(client: Client, execution: WorkflowExecution) -> Record | None:
    if execution.workflow_type == FLOW_WORKFLOW:
        with suppress(UnknownTransaction):  # It has just been deleted.
            async with following(client, execution.id) as store:
                return await AWAITING.offload(flow_record, store)
        return None
    if _key("status") not in execution.raw_info.memo.fields:  # some other workflow
        return None
    memo: Mapping[str, Any] = await execution.memo()
    facts = {f.name: memo[_key(f.name)] for f in fields(Record) if _key(f.name) in memo}
    status, is_open = Status(facts.pop("status")), execution.status is WorkflowExecutionStatus.RUNNING
    terminated = not is_open and status not in FINISHED
    return Record(
        execution.id, status=status, open=is_open, terminated=terminated, _steps=memo.get(STEPS, []), **facts
    )


async def read(client: Client, workflow_id: str) -> Record | None:
    """What one workflow says, if there is such a workflow."""
    with reaching(workflow_id.removeprefix(DOUBTS_PREFIX)):
        execution = await describe(client, workflow_id)
    return None if execution is None else await _record(client, execution)


def _joined(id: str, own: Record | None, kept: Record | None) -> Record | None:
    """A finished transaction has left its doubts to another workflow, which may outlive it."""
    doubts = kept.in_doubt if kept and kept.open else []
    left = (kept.standing if kept else []) + doubts
    if own is None:
        return kept and replace(kept, id=id, open=False, terminated=False, standing=left, in_doubt=doubts)
    if own.details is not None:
        return own
    closed = own.in_doubt if own.status in FINISHED and not own.open else []
    settled = kept.answered if kept and own.status is Status.RESOLVED else []
    gone = [name for name in closed + settled if name not in _counted_on(own)]
    return replace(
        own,
        in_doubt=list(dict.fromkeys([name for name in own.in_doubt if name not in closed] + doubts)),
        standing=list(dict.fromkeys([name for name in own.standing if name not in gone] + left)),
        answered=own.answered + (kept.answered if kept else []),
    )


async def _latest(client: Client, id: str) -> Record | None:
    return _joined(id, await read(client, id), await read(client, DOUBTS_PREFIX + id))


async def get(client: Client, id: str) -> Record:
    """Return one transaction, or raise UnknownTransaction."""
    id = checked_name(id, "A transaction's id")
    record = await _latest(client, id)
    if record is None:
        raise unknown(client, id)
    return record


async def find(
    client: Client, *, attention: bool | None = None, task_queue: str | None = None, search: str | None = None
) -> list[Record]:
    """Return the transactions that are unfinished or need a person. Temporal's list lags a little.

    `search` is any part of an id, in any letter case.
    """
    found: dict[str, Record] = {}
    part = checked_name(search, "search").strip() if search else ""
    with reaching(None):
        async for execution in client.list_workflows("ExecutionStatus IN ('Running', 'Terminated')"):
            id = execution.id.removeprefix(DOUBTS_PREFIX)
            if task_queue not in (None, execution.task_queue) or not is_in(id, part):
                continue
            record = await _listed(client, execution)
            is_unsettled = record is not None and (record.status not in FINISHED or record.attention)
            if record is not None and is_unsettled and attention in (None, bool(record.attention)):
                found[id] = record
    return list(found.values())


async def _listed(client: Client, execution: WorkflowExecution) -> Record | None:
    """The transaction that an entry of Temporal's list stands for."""
    record = await _record(client, execution)
    if record is None or record.details is not None:
        return record
    id = record.id.removeprefix(DOUBTS_PREFIX)
    if id == record.id and record.open:
        return _joined(id, record, await read(client, DOUBTS_PREFIX + id))
    # A reset terminates one run and starts another, so only the latest run can tell.
    return await _latest(client, id)
