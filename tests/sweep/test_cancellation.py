"""A cancellation at every moment of a savepoint, in a transaction that then goes on."""

from itertools import product

import pytest

from tests.support.modes import Mode
from tests.sweep.programs import Catch, Gather, Impatient, Raise, Savepoint
from tests.sweep.scenarios import LOST, A, C, block
from tests.sweep.simulation import Simulation

BODIES = {"plain": [A], "straggler": [Catch(Gather(A, Raise()))], "debt": [A, Catch(LOST)]}


@pytest.mark.parametrize("name", BODIES)
def test_a_savepoint_that_raises_cancellation_keeps_nothing(place, name):
    kept = set()
    for moment in product(range(14 if name == "debt" else 5), range(0, 6, 1 if name == "straggler" else 2)):
        program = block(Impatient(Savepoint(*BODIES[name]), after=moment), C)
        simulation = Simulation(place, program, Mode(is_async=True))
        assert not simulation.objections, f"{moment}: {simulation}"
        kept.add("a" in simulation.ledger.standing)
    assert kept == {True, False}
