"""A transaction as an operator sees it. It is read from the workflow's memo, so it needs no worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from temporalio.client import Client, WorkflowExecution, WorkflowExecutionStatus

from sagadsl.core import attention, events
from sagadsl.core.actions import Situation
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.history import History
from sagadsl.core.options import label
from sagadsl.core.standing import left_standing
from sagadsl.core.status import FAILED, FINISHED, Status
from sagadsl.temporal.server import describe, reaching, unknown

IN_DOUBT_WORKFLOW = "sagadsl.in_doubt"
DOUBTS_PREFIX = f"{IN_DOUBT_WORKFLOW}/"  # before a transaction's id, the id of that workflow
# The memo's key for the names of the steps and their handlers. The caller writes it, and it never changes.
STEPS = "sagadsl.steps"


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
    revision: int = field(default=0, repr=False)  # the number of operator actions
    _steps: list[dict[str, str]] = field(default_factory=list, repr=False, compare=False)  # see STEPS

    @property
    def attention(self) -> list[str]:
        """Why a person is needed."""
        causes = {
            attention.FAILED: self.open and self.status in FAILED,
            attention.IN_DOUBT: self.in_doubt,
            attention.OVERDUE: self.open and self.overdue,
            "terminated": self.terminated and self.standing,
            attention.UNLOADABLE: self.open and self.unloadable,
        }
        return [cause for cause, holds in causes.items() if holds]


def situation(record: Record) -> Situation:
    """As much of the history as the memo tells, which is enough to name a step and to refuse an action."""
    named = [*record.standing, *record.in_doubt, *filter(None, [record.failed_step])]
    intents = {step["name"]: step for step in record._steps}
    intents |= {name: {"name": name} for name in named if name not in intents}
    history = History()
    history.record(events.BEGAN, facts={"run": True})
    for index, (name, intent) in enumerate(intents.items()):
        history.record(events.STARTED, index, events.FORWARD, intent)
        history.record(events.FAILED if name in record.standing else events.WITHDRAWN, index, events.FORWARD)
        if name == record.failed_step:
            history.record(events.GAVE_UP, index, events.Direction(str(record.failed_direction)))
    doubts = {call.index: call.name for call in history.calls if call.name in record.in_doubt}
    return Situation(record.id, record.status, history, doubts)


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
) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "saga": saga,
        "status": str(history.status),
        "trigger": history.trigger,
        "standing": left_standing(history, doubts),
        "in_doubt": list(doubts.values()),
        "not_undone": history.names(events.NOT_UNDONE),
        "unloadable": unloadable,
        "overdue": overdue,
        "revision": revision,
    }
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


async def _record(execution: WorkflowExecution) -> Record | None:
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
    """What one workflow's memo says, if there is such a workflow."""
    with reaching(workflow_id.removeprefix(DOUBTS_PREFIX)):
        execution = await describe(client, workflow_id)
    return None if execution is None else await _record(execution)


def _joined(id: str, own: Record | None, kept: Record | None) -> Record | None:
    """A finished transaction has left its doubts to another workflow, which may outlive it."""
    doubts = kept.in_doubt if kept and kept.open else []
    if own is None:
        return kept and replace(kept, id=id, open=False, terminated=False, standing=doubts, in_doubt=doubts)
    closed = own.in_doubt if own.status in FINISHED and not own.open else []
    return replace(
        own,
        in_doubt=list(dict.fromkeys([name for name in own.in_doubt if name not in closed] + doubts)),
        standing=list(dict.fromkeys([name for name in own.standing if name not in closed] + doubts)),
    )


async def _latest(client: Client, id: str) -> Record | None:
    return _joined(id, await read(client, id), await read(client, DOUBTS_PREFIX + id))


async def get(client: Client, id: str) -> Record:
    """Return one transaction, or raise UnknownTransaction."""
    id = label(id, "A transaction's id")
    record = await _latest(client, id)
    if record is None:
        raise unknown(client, id)
    return record


async def find(
    client: Client, *, attention: bool | None = None, task_queue: str | None = None
) -> list[Record]:
    """Return the transactions that are unfinished or have a step in doubt. Temporal's list lags a little."""
    found: dict[str, Record | None] = {}
    with reaching(None):
        async for execution in client.list_workflows("ExecutionStatus IN ('Running', 'Terminated')"):
            if task_queue not in (None, execution.task_queue) or not (record := await _record(execution)):
                continue
            id = record.id.removeprefix(DOUBTS_PREFIX)
            if id == record.id and record.open:
                found.setdefault(id, record)
            # A reset terminates one run and starts another, so only the latest run can tell.
            elif id == record.id or record.open:
                found[id] = await _latest(client, id)
    unsettled = (one for one in found.values() if one and (one.status not in FINISHED or one.attention))
    return [record for record in unsettled if attention in (None, bool(record.attention))]
