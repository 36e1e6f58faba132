"""Generated programs that mix every feature, under generated faults, judged by the ledger."""

import copy
import itertools
import os
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.sweep.ledger import BUDGET, Do
from tests.sweep.programs import (
    Abort,
    Catch,
    Gather,
    Impatient,
    Program,
    Raise,
    Savepoint,
    Sequence,
    TaskGroup,
    Together,
)
from tests.sweep.simulation import Blow, Simulation
from tests.sweep.sweep import SCOPE

pytestmark = pytest.mark.timeout(3600)

EXAMPLES = int(os.environ.get("SAGADSL_EXAMPLES", 500 if SCOPE else 40))


def mostly(usual, weight, *others):
    return st.sampled_from([usual] * weight + list(others))


steps = st.builds(
    Do,
    name=st.just(""),
    undo=mostly("tolerant", 3, "strict", None),
    confirm=mostly(False, 3, True),
    pivot=mostly(False, 11, True),
    attempts=mostly(1, 3, 2),
    service=mostly("works", 12, "refuses", "is down", "loses replies", "loses one reply"),
    handler_failures=mostly(0, 20, 1, 1, BUDGET),
    once=mostly(False, 4, True),
    ignores=mostly(False, 4, True),
    is_paced=mostly(False, 4, True),
)
block_options = st.fixed_dictionaries({"locks": mostly(False, 2, True), "has_labels": mostly(False, 4, True)})
run_options = st.fixed_dictionaries({"joins": mostly(False, 2, True), "is_delayed": mostly(False, 2, True)})
FORMS = [
    Savepoint,
    Together,
    Gather,
    TaskGroup,
    Catch,
    lambda *body: Catch(Savepoint(*body)),
    lambda *body: Catch(Savepoint(*body, Raise())),
    lambda *body: Savepoint(*body, Abort()),
]


def groups(parts):
    body, moments = st.lists(parts, min_size=1, max_size=3), st.tuples(st.integers(0, 12), st.integers(0, 3))
    usual = st.builds(lambda form, body: form(*body), st.sampled_from(FORMS), body)
    impatient = st.builds(lambda body, after: Impatient(Savepoint(*body), after=after), body, moments)
    return st.booleans().flatmap(lambda plain: usual if plain else usual | impatient)


shallow = steps | groups(steps)
bodies = st.lists(steps | groups(shallow | groups(shallow)), min_size=1, max_size=3)


def named(node, numbers):
    if isinstance(node, Do):
        return replace(node, name=f"s{next(numbers)}")
    node = copy.copy(node)
    node.body = tuple(named(part, numbers) for part in node.body)
    return node


@st.composite
def programs(draw):
    numbers, operator = itertools.count(), draw(mostly(None, 4, "undo", "retry"))
    options = draw(block_options)
    if draw(mostly(False, 3, True)):
        options |= draw(run_options) | {"submitted": draw(st.booleans())}
        script = named(Sequence(*draw(st.lists(steps, min_size=1, max_size=5))), numbers)
        return Program((script,), True, draw(st.sampled_from([None, 3600])), operator=operator, **options)
    blocks = [draw(bodies) for _ in range(draw(mostly(1, 3, 2, 3)))]
    blocks[-1] += draw(mostly([], 3, [Raise()], [Abort()]))
    blocks = tuple(named(Sequence(*body), numbers) for body in blocks)
    return Program(blocks, last_pause=draw(mostly(None, 9, 1e-6)), operator=operator, **options)


blow_lists = st.lists(st.tuples(st.integers(0, 99), st.sampled_from(Blow)), min_size=1, max_size=3)


def simulations(place, program, mode, blows):
    """Add the blows one by one, each at a point that the run reaches after the one before."""
    aimed, first = {}, 0
    yield (latest := Simulation(place, program, mode))
    for position, blow in blows:
        if first < len(latest.points):
            first += position % (len(latest.points) - first) + 1
            aimed = aimed | {first - 1: blow}
            yield (latest := Simulation(place, program, mode, aimed))


@settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
@given(program=programs(), blows=blow_lists)
def test_no_program_forgets_an_effect_or_undoes_one_wrongly(place, mode, program, blows):
    for simulation in simulations(place, program, mode, blows):
        assert not simulation.objections, str(simulation)
