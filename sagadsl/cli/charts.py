"""Mermaid flowcharts: of what a saga may do, and of what one transaction did."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sagadsl.core import events
from sagadsl.core.definitions import SagaDefinition, StepDefinition
from sagadsl.core.history import DONE, UNKNOWN
from sagadsl.core.operators import verbs
from sagadsl.core.standing import Standing
from sagadsl.core.trail import MAIN, are_in_sequence
from sagadsl.core.undo import Fate, fate
from sagadsl.ops import Record, folding, timeline, wording
from sagadsl.ops.timeline import Ending, Row

MOST_UNFOLDED = 60  # rows of a path
_SYNTAX = re.compile(r"[^\w .,()]|(?<=direction) ")  # Mermaid obeys "direction LR" even within quotes.
_UNDO_STYLE = "classDef undo stroke:#c2410c,stroke-dasharray:4"
_DOUBT_STYLE = "classDef doubt stroke:#eba72a,stroke-width:3px"


def _text(*lines: str) -> str:
    """A name can be any text, and none of it may be read as Mermaid or HTML."""
    escaped = (_SYNTAX.sub(lambda found: f"#{ord(found[0])};", line) for line in lines if line)
    return '"' + "<br>".join(escaped) + '"'


# What a saga may do.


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
        elif fate(step, UNKNOWN) is Fate.IN_DOUBT:
            yield f"step{i} -. fails, and is in doubt unless rejected .-> {onward}"
        else:
            yield f"step{i} -. fails .-> {onward}"
        onward = f"undo{i}" if undoes_success else onward
    if pivot < len(steps):
        yield f"step{pivot} -. rejected .-> {onward}"
    is_final = verbs.why_final(pivot < len(steps), any(step.confirm for step in steps))
    if onward != "compensated" and not is_final:
        yield f"completed -. operator undo .-> {onward}"
    stuck = [f"step{i}" for i in range(pivot, len(steps))]
    for node in stuck + [f"confirm{i}" for i, step in enumerate(steps) if step.confirm]:
        yield f"{node} -. fails .-> completion_failed([completion_failed])"


def _around_flow(saga: SagaDefinition, flow: str, steps: list[StepDefinition]) -> Iterator[str]:
    """The flow's code decides which steps run and when, so no arrow joins two of them."""
    yield f"start([{_text(saga.name)}]) --> flow[[{_text(f'{flow} (flow)')}]]"
    if steps:
        yield f"subgraph steps [{_text('In whatever order the flow calls them')}]"
        yield "direction LR"
        for i, step in enumerate(sorted(steps, key=lambda step: step.name)):
            yield f"step{i}{_shape(step)}"
            if step.compensation and not step.pivot:
                yield f"step{i} -. undone by .-> undo{i}({_text(step.compensation.name)}):::undo"
            if step.confirm:
                yield f"step{i} -- confirmed by --> confirm{i}[{_text(step.confirm.name)}]"
        yield "end"
        yield "flow -- may call --> steps"
    has_pivot = any(step.pivot for step in steps)
    yield "flow -- returns --> completed([completed])"
    # The flow may also call a pivot that is not of its class.
    yield f"flow -. fails before {'the' if has_pivot else 'any'} pivot .-> compensated([compensated])"
    if has_pivot:
        yield "flow -. fails at or past the pivot .-> completion_failed([completion_failed])"
        yield "flow -. the pivot is rejected .-> compensated"
    if any(step.confirm for step in steps):
        yield "flow -. a confirm fails .-> completion_failed([completion_failed])"


def saga_chart(saga: SagaDefinition) -> str:
    steps = list(saga.steps.values())
    if saga.flow is None:
        lines = ["flowchart TD", *_forward(saga, steps), *_back(steps)]
    else:
        lines = ["flowchart LR", *_around_flow(saga, saga.flow.attribute, steps)]
    return "\n    ".join([*lines, _UNDO_STYLE])


# What one transaction did.


class _Node(NamedTuple):
    shape: str
    first: int  # These two are positions in the history.
    last: int
    branch: str = MAIN

    def precedes(self, other: "_Node") -> bool:
        """Branches that happened to run one after the other are still drawn side by side."""
        return self.last < other.first and are_in_sequence(self.branch, other.branch)


def _last_position(row: Row, end: int) -> int:
    """An attempt with no ending lasts until its process has lost the transaction, or else to the end."""
    if not row.attempts:
        return row.first
    return row.attempts[-1].last or row.attempts[-1].cut_off_after or end


def _row_shape(row: Row, is_latest: bool) -> str:
    if row.step is None:
        return f"[/{_text(row.name)}/]"
    name = row.name + timeline.call_number(row.step)
    ending = "done" if row.ending in (Ending.UNDONE, Ending.CONFIRMED) else row.ending.lower()
    if len(row.attempts) > 1:
        ending += f", {len(row.attempts):,} attempts"
    if row.direction != events.FORWARD:
        return f"({_text(name, ending)})" + ":::undo" * (row.direction == events.COMPENSATE)
    standing = row.step.standing if is_latest and row.step.effect else None
    now = f"now: {wording.STANDING[standing].lower()}" if standing else ""
    text = _text(name + " (pivot)" * row.step.pivot, ending, now)
    shape = "{{" + text + "}}" if row.step.pivot else f"[{text}]"
    return f"{shape}:::doubt" if standing is Standing.MAY_STAND else shape


def _branch_of_all(rows: Sequence[Row]) -> str:
    """Rows from several branches of one flow.parallel are drawn as a further branch of it."""
    shared = []
    for parts in zip(*(row.branch.split("/") for row in rows), strict=False):
        if len(set(parts)) > 1:
            parallels = {part.partition(".")[0] for part in parts}
            shared += [f"{parallels.pop()}.{rows[0].first}+"] if len(parallels) == 1 else []
            break
        shared.append(parts[0])
    return "/".join(shared)


def _nodes(record: Record) -> Iterator[_Node]:
    rows, end = timeline.rows(record), len(record.history)
    latest = {row.step.index: row for row in rows if row.step and row.direction == events.FORWARD}
    yield _Node(f"([{_text(record.id, record.saga)}])", -1, -1)
    seen = 0
    for item in folding.folded(rows, timeline.likeness) if len(rows) > MOST_UNFOLDED else rows:
        if isinstance(item, int):
            left_out = rows[seen : seen + item]
            last = max(_last_position(row, end) for row in left_out)
            shape = f"[[{_text(f'{item:,} more like these')}]]"
            yield _Node(shape, left_out[0].first, last, _branch_of_all(left_out))
            seen += item
        else:
            is_latest = item.step is not None and latest.get(item.step.index) is item
            yield _Node(_row_shape(item, is_latest), item.first, _last_position(item, end), item.branch)
            seen += 1
    yield _Node(f"([{_text(record.status, wording.headline(record))}])", end + 1, end + 1)


def path_chart(record: Record) -> str:
    """An arrow says that one thing had ended before the other began. No arrow repeats what others imply."""
    nodes = list(_nodes(record))
    lines = ["flowchart TD", *(f"n{number}{node.shape}" for number, node in enumerate(nodes))]
    leading_to: list[set[int]] = []
    for number, node in enumerate(nodes):
        earlier: set[int] = set()
        for other in reversed(range(number)):
            if other not in earlier and nodes[other].precedes(node):
                lines.append(f"n{other} --> n{number}")
                earlier |= {other, *leading_to[other]}
        leading_to.append(earlier)
    return "\n    ".join([*lines, _UNDO_STYLE, _DOUBT_STYLE])
