"""What cannot run on Temporal, and what to do there instead."""

from collections.abc import Iterable

from temporalio import workflow

from sagadsl.core.backoff import ByError
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import DefinitionError, UsageError
from sagadsl.core.text import type_name
from sagadsl.dsl.sagas import Saga, SagaMeta
from sagadsl.engine.blocks.block import Stage
from sagadsl.engine.blocks.scope import open_scope
from sagadsl.engine.configuration import settings
from sagadsl.engine.requests.transaction import Transaction

_ONE_AT_A_TIME = "start the transactions of one key in turn, from a workflow whose id is that key"
_INSTEAD = {
    "lock": _ONE_AT_A_TIME,
    "lock_wait": _ONE_AT_A_TIME,
    "labels": "put what you search by into the id, which Temporal's queries match by WorkflowId",
    "on_duplicate": "catch DuplicateTransaction, and await temporal.wait(client, id) for the first answer",
    "connection": "write the id to a table of your own in that transaction, and start it from there",
    "keys": "give the client a data converter with a PayloadCodec, which encrypts every value and error text",
}


def refuse_options(options: Iterable[str], function: str) -> None:
    for name in options:
        if name in _INSTEAD:
            raise UsageError(
                f"temporal.{function} takes no {name}=, which needs a SQLite or PostgreSQL store. "
                f"On Temporal, {_INSTEAD[name]}."
            )


def refuse_keys() -> None:
    """Values would otherwise go to Temporal in clear, from a process that was told to encrypt them."""
    if settings.active().keyring() is not None:
        raise UsageError(
            "configure(keys=) and SAGADSL_KEYS encrypt only a SQLite or PostgreSQL store, so this process "
            f"cannot use Temporal. Leave them out, and {_INSTEAD['keys']}."
        )


def unserved(saga: SagaDefinition) -> str:
    return f"This worker does not serve {saga.name}. Add it to temporal.worker(sagas=)."


def _named(value: object) -> str:
    return f"the class {value.__name__}" if isinstance(value, type) else f"an instance of {type_name(value)}"


def runnable(cls: object) -> SagaDefinition:
    """The definition of a saga class, if Temporal can serve it."""
    refuse_keys()
    if not isinstance(cls, SagaMeta):
        raise UsageError(f"sagas= takes classes decorated with @saga, not {_named(cls)}.")
    saga = cls.__saga__
    if saga.durable is False:
        raise UsageError(f"{saga.name} has durable=False, and Temporal records every value. Leave it out.")
    _refuse_once_per(saga)
    if saga.flow is not None:
        return saga
    _refuse_what_activities_lack(saga)
    try:
        saga.script  # noqa: B018
    except DefinitionError as error:
        why = "Only run() works on Temporal: the code of a `with` block lives in the caller's process."
        raise DefinitionError(
            f"{str(error).replace(', or call the steps in a `with` block', '')} {why}"
        ) from None
    return saga


def definition(instance: object, function: str) -> SagaDefinition:
    """The saga of an instance, if it can be started from here."""
    refuse_in_flow(f"temporal.{function}")
    if isinstance(instance, Transaction):
        raise UsageError(
            "A `with` block cannot run on Temporal, nor pause there: its code lives in the caller's process, "
            "where no worker can carry it on. Pass the saga's instance; its steps are taken as by run()."
        )
    if not isinstance(instance, Saga):
        raise UsageError(
            f"temporal.{function} takes an instance of a class decorated with @saga, not {_named(instance)}."
        )
    if workflow.in_workflow():
        raise UsageError(
            f"temporal.{function} talks to the server, so call it from an activity, not from a workflow."
        )
    if (block := open_scope()) is not None and block.root.stage is not Stage.ENDED:
        raise UsageError(
            f"temporal.{function} cannot join the `with` block that is open, so that block's failure would "
            "not undo it. Call it inside a step that has a compensation, or outside the block."
        )
    return runnable(type(instance))


def _refuse_once_per(saga: SagaDefinition) -> None:
    for step in saga.steps.values():
        if step.once_per is not None:
            raise DefinitionError(
                f"{step.title} has once_per=, which does not work on Temporal. Leave it out, and give the "
                "provider a key of your own, made from the transaction's id and those arguments."
            )


def _refuse_what_activities_lack(saga: SagaDefinition) -> None:
    backoffs = [(saga.name, saga.policy.backoff)]
    for step in saga.steps.values():
        if step.atomic:
            raise DefinitionError(
                f"{step.title} is atomic, which on Temporal needs a @flow. Or open the database transaction "
                "in the step, ask barrier.enter() first, and give its compensation tolerant=True."
            )
        if step.ignored:
            raise DefinitionError(
                f"{step.title} has ignore=, which on Temporal needs a @flow: otherwise all that a step is "
                "given travels in payloads. Share a client through resource(), and hide secrets with a codec."
            )
        backoffs.append((step.title, step.backoff))
        backoffs += [(f"{saga.name}.{handler.name}", handler.policy.backoff) for handler in step.handlers]
    for title, backoff in backoffs:
        if isinstance(backoff, ByError):
            raise DefinitionError(
                f"{title} has a function as backoff=, which on Temporal needs a @flow: otherwise the "
                "workflow times the waits, and runs none of your code. Give it a sagadsl.Backoff."
            )
