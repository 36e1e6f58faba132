"""A saga class as a Mermaid flowchart."""

import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import pairwise

import click

from sagadsl.cli.output import json_option, say_json
from sagadsl.cli.target import Target, import_app, with_target
from sagadsl.core.definitions import SagaDefinition, StepDefinition
from sagadsl.core.errors import UsageError
from sagadsl.core.history import DONE, UNKNOWN
from sagadsl.core.undo import Fate, fate
from sagadsl.dsl.sagas import Saga, SagaMeta


def _text(name: str) -> str:
    """A name can be any text, and none of it may be read as Mermaid or HTML."""
    return '"' + re.sub(r"[^\w .()]", lambda found: f"#{ord(found[0])};", name) + '"'


def _shape(step: StepDefinition) -> str:
    if step.pivot:
        return "{{" + _text(f"{step.name} (pivot)") + "}}"
    return f"[{_text(step.name if step.effect else f'{step.name} (no effect)')}]"


def _forward(saga: SagaDefinition, steps: list[StepDefinition]) -> Iterator[str]:
    yield f"start([{_text(saga.name)}])"
    path = {f"step{i}": _shape(step) for i, step in enumerate(steps)}
    path |= {f"confirm{i}": f"[{_text(s.confirm.name)}]" for i, s in enumerate(steps) if s.confirm}
    path["completed"] = "([completed])"
    for before, after in pairwise(["start", *path]):
        yield f"{before} --> {after}{path[after]}"


def _back(steps: list[StepDefinition]) -> Iterator[str]:
    pivot = next((i for i, step in enumerate(steps) if step.pivot), len(steps))
    yield "compensated([compensated])"
    onward = "compensated"  # where the rollback goes once it has dealt with this step
    for i, step in enumerate(steps[:pivot]):
        undo = step.compensation
        undoes_success = fate(step, DONE) is Fate.COMPENSATE
        if undo and undoes_success:
            yield f"undo{i}({_text(undo.name)}):::undo -.-> {onward}"
        if fate(step, UNKNOWN) is Fate.COMPENSATE:
            yield f"step{i} -. fails .-> undo{i}"
            yield f"step{i} -. rejected .-> {onward}"
        else:
            yield f"step{i} -. fails .-> {onward}"
        onward = f"undo{i}" if undoes_success else onward
    if pivot < len(steps):
        yield f"step{pivot} -. rejected .-> {onward}"
    elif onward != "compensated" and not any(step.confirm for step in steps):
        yield f"completed -. operator undo .-> {onward}"
    stuck = [f"step{i}" for i in range(pivot, len(steps))]
    for node in stuck + [f"confirm{i}" for i, step in enumerate(steps) if step.confirm]:
        yield f"{node} -. fails .-> completion_failed([completion_failed])"


def _around_flow(saga: SagaDefinition, flow: str, steps: list[StepDefinition]) -> Iterator[str]:
    """The order of the steps is up to the flow's code, so the chart claims none."""
    yield f"start([{_text(saga.name)}]) --> flow[[{_text(f'{flow} (flow)')}]]"
    for i, step in enumerate(steps):
        yield f"flow -- may call --> step{i}{_shape(step)}"
        if step.compensation and not step.pivot:
            yield f"step{i} -. undone by .-> undo{i}({_text(step.compensation.name)}):::undo"
        if step.confirm:
            yield f"step{i} -- confirmed by --> confirm{i}[{_text(step.confirm.name)}]"
    yield "flow -- returns --> completed([completed])"
    yield "flow -. fails .-> compensated([compensated])"
    if any(step.pivot for step in steps):
        yield "flow -. fails past the pivot .-> completion_failed([completion_failed])"


def mermaid(saga: SagaDefinition) -> str:
    steps = list(saga.steps.values())
    if saga.flow is None:
        lines = ["flowchart TD", *_forward(saga, steps), *_back(steps)]
    else:
        lines = ["flowchart LR", *_around_flow(saga, saga.flow.attribute, steps)]
    return "\n    ".join([*lines, "classDef undo stroke:#c2410c,stroke-dasharray:4"])


def _find(reference: str) -> SagaDefinition:
    module, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not module or name in ("", "py"):
        raise UsageError(f"Name the saga as MODULE:Class, such as shop.sagas:Checkout, not {reference!r}.")
    found: object = (loaded := import_app(module))
    for part in name.split("."):
        found = getattr(found, part, None)
    if not isinstance(found, SagaMeta):
        sagas = [n for n, value in vars(loaded).items() if type(value) is SagaMeta and value is not Saga]
        raise UsageError(f"{module} has no saga {name!r}. Its sagas: {', '.join(sagas) or 'none'}.")
    return found.__saga__


@click.command()
@click.argument("reference", metavar="MODULE:Class")
@json_option
@with_target
def diagram(target: Target, reference: str, as_json: bool) -> None:
    """Print a saga's forward and undo paths as a Mermaid flowchart."""
    with redirect_stdout(sys.stderr):  # what an import prints must not end up in the chart
        target.load()
        saga = _find(reference)
    if as_json:
        steps = [
            {"name": step.name, "pivot": step.pivot, "effect": step.effect}
            | {"compensation": step.intent.get("compensation"), "confirm": step.intent.get("confirm")}
            for step in saga.steps.values()
        ]
        flow = saga.flow and saga.flow.attribute
        say_json({"saga": saga.name, "flow": flow, "steps": steps, "mermaid": mermaid(saga)})
    else:
        click.echo(mermaid(saga))
