"""From a stored transaction back to one that can run, or to the reason why it cannot.

All that the transaction may need is loaded now, so that nothing turns out to be missing halfway.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sagadsl.core import script as script_rules
from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.definitions import FUNCTION_STEPS
from sagadsl.core.errors import DefinitionError, Unloadable
from sagadsl.core.events import COMPENSATE, CONFIRM, IN_DOUBT, NOT_UNDONE, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.retries import budget
from sagadsl.core.status import Status
from sagadsl.core.text import type_name
from sagadsl.core.undo import needs_its_barrier
from sagadsl.engine.blocks import script
from sagadsl.engine.blocks.scope import Scope
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.engine.instances.loaded import LoadedInstances
from sagadsl.engine.instances.members import ROOT
from sagadsl.engine.live.patience import Patience
from sagadsl.engine.live.runner import Runner
from sagadsl.store.base import Store
from sagadsl.store.records import Stored


def load(settings: Settings, store: Store, stored: Stored, patience: Patience, *, resuming: bool) -> Scope:
    """Return the transaction's outermost scope. The first commit of its runner claims the transaction."""
    runner = Runner.loaded(settings, store, stored, patience)
    try:
        return _load_code(runner, stored, resuming)
    except Unloadable:
        raise
    except DefinitionError as error:
        raise Unloadable(str(error)) from None
    except Exception as error:
        pass_on(error)
        raise Unloadable(
            f"The record of {runner.id!r} is damaged ({type_name(error)} while loading it)."
        ) from error


def _load_code(runner: Runner, stored: Stored, resuming: bool) -> Scope:
    history, status = runner.history, runner.history.status
    assert isinstance(runner.instances, LoadedInstances)
    instance_in = runner.instances.in_slot
    is_rolling_back = status in (Status.COMPENSATING, Status.COMPENSATION_FAILED)
    scripted = bool(history.opening.get("run")) and not is_rolling_back and history.undo_request is None
    instance = instance_in(ROOT) if (scripted or resuming) and ROOT in stored.states else None
    root = (
        _root_scope(runner, instance) if scripted and instance is not None else Scope(runner, None, instance)
    )
    goes_forward = runner.scripted_saga is not None and (
        runner.scripted_saga.resume_within or runner.keeps_errors or history.pivot_returned
    )
    store = runner.store
    # A rollback is owed whatever the settings. To go forward would be to store new values in clear.
    if store is not None and store.lacks_key and (resuming or root.in_flow or goes_forward):
        raise Unloadable(str(store.no_key("it takes no new step")))
    directions = [] if status is Status.COMPLETING else [COMPENSATE]
    if status is Status.COMPLETING or resuming or scripted:
        directions.append(CONFIRM)
    for call in history.calls:
        if call.stands or scripted:
            _bind(call, instance_in)
            if not root.in_flow:
                root.adopt_call(call)
            if resuming or goes_forward:  # A flow does this only once it fits its history.
                runner.follow_new_pivot(call)
        elif resuming and (call.settled in (IN_DOUBT, NOT_UNDONE) or "once_per" in call.intent):
            # A step with once_per must know these calls for its own. One that is gone cannot be repeated.
            with suppress(Unloadable):
                _bind(call, instance_in)
        if call.stands:
            _check_handlers(runner, call, directions)
        runner.keep_off_loop(call)
        if call.effect is DONE and (resuming or goes_forward):
            runner.results.load(call)
    if (
        history.pivot_returned
        or runner.keeps_errors
        or (scripted and script_rules.is_at_an_atomic_pivot(history))
    ):
        taken = {call.definition for call in root.calls}
        for step in runner.remaining()[0]:
            script_rules.require_results(step, taken)
            taken.add(step)
    return root


def _bind(call: Call, instance_in: Callable[[int], Any]) -> None:
    if "code" in call.intent:
        call.bind(FUNCTION_STEPS.find(call.intent["code"]), None)
    else:
        owner = instance_in(call.intent.get("slot", ROOT))
        call.bind(owner.__saga__.step(call.name), owner)


def _root_scope(runner: Runner, instance: Any) -> Scope:
    """A transaction goes on as it began, also if its saga has gained or lost a flow since."""
    saga, history = instance.__saga__, runner.history
    if not history.opening.get("flow"):
        root = Scope(runner, None, instance)
        if saga.flow is not None and history.status is Status.QUEUED:
            raise Unloadable(
                f"{saga.name} had no flow when it was submitted, and has one now. "
                "Undo it, and submit it again."
            )
        if saga.script:
            runner.follow_script(saga, partial(script.take, root))
        return root
    if history.status is Status.COMPLETING or (history.stuck and history.stuck[1] is CONFIRM):
        return Scope(runner, None, instance)  # The flow has returned.
    if saga.flow is None:
        raise Unloadable(
            f"{saga.name} had a flow when it began, and has none now. Put it back, or undo the transaction."
        )
    runner.instances.freeze(instance)
    return FlowScope(runner, None, instance)


def _check_handlers(runner: Runner, call: Call, directions: list[Direction]) -> None:
    """Raise Unloadable unless each handler that the call may need exists, and can be given its arguments."""
    if call.definition.atomic is None and needs_its_barrier(call):
        raise Unloadable(
            f"{call.definition.title} was atomic when it ran, and is not now, but only the barrier knows "
            "how its last attempt ended. Put atomic back until this transaction has finished."
        )
    for direction in directions:
        role = "compensation" if direction is COMPENSATE else "confirm"
        if call.definition.handler(direction) is not None:
            runner.prepare_handler(call, direction, call.instance)
            budget(call, direction)
        elif role in call.intent:
            raise call.definition.lost_handler(f"the {role} {call.intent[role]!r}")
