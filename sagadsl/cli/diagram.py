"""The command that draws a saga, or the path that one transaction took."""

import sys
from contextlib import redirect_stdout

import click

from sagadsl import ops
from sagadsl.cli.charts import path_chart, saga_chart
from sagadsl.cli.output import json_option, say_json
from sagadsl.cli.target import Target, import_app, with_target
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import SagaError, UsageError
from sagadsl.dsl.sagas import Saga, SagaMeta


def _find(reference: str) -> SagaDefinition:
    module, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not module or name in ("", "py"):
        raise UsageError(
            f"Name the saga as MODULE:Class, such as shop.sagas:Checkout, not {reference!r}. "
            "To draw a transaction, give its id with --id."
        )
    found: object = (loaded := import_app(module))
    for part in name.split("."):
        found = getattr(found, part, None)
    if not isinstance(found, SagaMeta):
        sagas = [n for n, value in vars(loaded).items() if type(value) is SagaMeta and value is not Saga]
        raise UsageError(f"{module} has no saga {name!r}. Its sagas: {', '.join(sagas) or 'none'}.")
    return found.__saga__


def _about_saga(saga: SagaDefinition) -> dict[str, object]:
    steps = [
        {"name": step.name, "pivot": step.pivot, "effect": step.effect}
        | {"compensation": step.intent.get("compensation"), "confirm": step.intent.get("confirm")}
        for step in saga.steps.values()
    ]
    flow = saga.flow and saga.flow.attribute
    return {"saga": saga.name, "flow": flow, "steps": steps, "mermaid": saga_chart(saga)}


def _about_transaction(record: ops.Record, saga: SagaDefinition | None) -> dict[str, object]:
    if saga and record.saga not in (saga.name, *saga.reference):
        raise UsageError(f"{record.id!r} is a transaction of {record.saga}, not of {saga.name}.")
    if record.damage:
        raise SagaError(record.damage)
    return {"id": record.id, "saga": record.saga, "status": record.status, "mermaid": path_chart(record)}


@click.command()
@click.argument("reference", metavar="[MODULE:Class]", required=False)
@click.option("--id", metavar="ID", help="Draw the path that this transaction took. This needs no code.")
@json_option
@with_target
def diagram(target: Target, reference: str | None, id: str | None, as_json: bool) -> None:
    """Print a saga, or one transaction's path, as a Mermaid flowchart."""
    with redirect_stdout(sys.stderr):  # What an import prints must not end up in the chart.
        target.load()
        saga = None if reference is None else _find(reference)
        if id is not None:
            about = _about_transaction(ops.get(id, store=target.open()), saga)
        elif saga is not None:
            about = _about_saga(saga)
        else:
            raise click.UsageError("Name a saga as MODULE:Class, or a transaction with --id.")
    if as_json:
        say_json(about)
    else:
        click.echo(about["mermaid"])
