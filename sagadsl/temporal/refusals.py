"""The options of the native engine that Temporal does not honour, each with what to do there instead."""

from collections.abc import Iterable

from sagadsl.core.backoff import ByError
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import DefinitionError, UsageError

_ONE_AT_A_TIME = "start the transactions of one key in turn, from a workflow whose id is that key"
_INSTEAD = {
    "lock": _ONE_AT_A_TIME,
    "lock_wait": _ONE_AT_A_TIME,
    "labels": "put what you search by into the id, which Temporal's queries match by WorkflowId",
    "on_duplicate": "catch DuplicateTransaction, and await temporal.wait(client, id) for the first answer",
    "connection": "write the id to a table of your own in that transaction, and start it from there",
}


def refuse_options(options: Iterable[str]) -> None:
    for name in options:
        if name in _INSTEAD:
            raise UsageError(
                f"temporal.run takes no {name}=, which needs a SQLite or PostgreSQL store. "
                f"On Temporal, {_INSTEAD[name]}."
            )


def refuse_declarations(saga: SagaDefinition) -> None:
    backoffs = [(saga.name, saga.policy.backoff)]
    for step in saga.steps.values():
        if step.once_per is not None:
            raise DefinitionError(
                f"{step.title} has once_per=, which does not work on Temporal. Leave it out: a workflow "
                "takes each step once, and all attempts of that step share current().key."
            )
        if step.atomic:
            raise DefinitionError(
                f"{step.title} is atomic, which does not work on Temporal. Open the database transaction in "
                "the step, ask barrier.enter() first, and give its compensation tolerant=True."
            )
        if step.ignored:
            raise DefinitionError(
                f"{step.title} has ignore=, which does not work on Temporal, where all that a step is given "
                "travels in payloads. Share a client through resource(), and hide secrets with a codec."
            )
        backoffs.append((step.title, step.backoff))
        backoffs += [(f"{saga.name}.{handler.name}", handler.policy.backoff) for handler in step.handlers]
    for title, backoff in backoffs:
        if isinstance(backoff, ByError):
            raise DefinitionError(
                f"{title} has a function as backoff=, which does not work on Temporal: the workflow times "
                "the waits, and runs none of your code. Give it a sagadsl.Backoff."
            )
