"""From a stored transaction back to one that can run, or to the reason why it cannot."""

from typing import TypeVar

from sagadsl.core import events
from sagadsl.core.definitions import FUNCTION_STEPS
from sagadsl.core.errors import DefinitionError, Unloadable
from sagadsl.core.events import COMPENSATE, CONFIRM, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.status import Status
from sagadsl.core.text import type_name
from sagadsl.engine.block import Block
from sagadsl.engine.execution import Execution
from sagadsl.engine.instances import ROOT, Instances
from sagadsl.engine.settings import Settings
from sagadsl.store.base import Store, Stored
from sagadsl.store.journal import Journal, new_token

E = TypeVar("E", bound=Execution)


def restore(cls: type[E], settings: Settings, store: Store, stored: Stored, *, resuming: bool = False) -> E:
    """Load all that the transaction may need, so that nothing turns out to be missing halfway.

    The execution's first commit claims the transaction.
    """
    header = stored.header
    history = stored.replay()
    journal = Journal.taking(store, header)
    execution = cls(settings, journal, header.uid, header.id, str(history.opening.get("name", header.saga)))
    execution.history = history
    execution.instances = Instances(journal, None, stored.states)
    try:
        _load(execution, execution.instances, resuming)
    except Unloadable:
        raise
    except DefinitionError as error:
        raise Unloadable(str(error)) from None
    except Exception as error:
        raise Unloadable(
            f"The record of {header.id!r} is damaged ({type_name(error)} while loading it)."
        ) from error
    # The mark tells this claim from a rival's that is alike in all else.
    execution.record(events.CLAIMED, data={"by": store.owner, "mark": new_token()})
    return execution


def _load(execution: Execution, instances: Instances, resuming: bool) -> None:
    history = execution.history
    status = history.status
    scripted = bool(history.opening.get("run")) and status is not Status.COMPENSATING
    instance = instances.rebuild(ROOT) if (scripted or resuming) and instances.has(ROOT) else None
    execution.root = root = Block(execution, None, instance)
    execution.threaded = not resuming
    if scripted and root.saga is not None and root.saga.script:
        execution.script = root.saga
    directions = [] if status is Status.COMPLETING else [COMPENSATE]
    if status is Status.COMPLETING or resuming or scripted:
        directions.append(CONFIRM)
    for call in history.calls:
        if call.stands or scripted:
            _attach(execution, instances, call, directions)
            root.outputs[call.definition] = call
        if call.effect is DONE and (resuming or (scripted and _goes_forward(execution))):
            execution.results[call.name] = execution.recorded_result(call)
    if history.pivot_returned:
        _check_remaining_steps(execution)


def _check_remaining_steps(execution: Execution) -> None:
    """A deploy may have given a step of `run()` a parameter whose step this transaction never took."""
    taken = set(execution.root.outputs)
    for step in execution.remaining()[0]:
        assert execution.script is not None
        sources = execution.script.script[step]
        if lacking := step.lacking([name for name, source in sources.items() if source in taken]):
            raise Unloadable(
                f"{step.title} wants the result of {sources[lacking[0]].name}, which is not among the "
                "earlier steps of this transaction. Give the parameter a default."
            )
        taken.add(step)


def _goes_forward(execution: Execution) -> bool:
    script = execution.script
    return script is not None and (script.resume_within is not None or execution.history.pivot_returned)


def _attach(execution: Execution, instances: Instances, call: Call, directions: list[Direction]) -> None:
    if "code" in call.intent:
        call.definition = FUNCTION_STEPS.find(call.intent["code"])
    else:
        call.instance = instance = instances.rebuild(call.intent.get("slot", ROOT))
        call.definition = instance.__saga__.step(call.name)
    call.name = call.definition.name
    for direction in directions if call.stands else ():
        role = "compensation" if direction is COMPENSATE else "confirm"
        if call.definition.handler(direction) is not None:
            execution.prepare(call, direction)
            execution.budget(call, direction)
        elif role in call.intent:
            raise Unloadable(
                f"{call.definition.title} had the {role} {call.intent[role]!r} when it ran, "
                "and has none now. Put it back until this transaction has finished."
            )
