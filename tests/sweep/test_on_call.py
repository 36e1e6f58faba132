"""What an operator is told, judged by the ledger: at every ending, and after each action that they take."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagadsl.core import attention, events
from sagadsl.core.standing import Account, Standing, Verdict
from tests.support.modes import Mode
from tests.sweep.ledger import BUDGET, Do
from tests.sweep.on_call import OnCall
from tests.sweep.programs import Catch, Raise
from tests.sweep.scenarios import BARE, FLOW_SCENARIOS, HELD, PIVOT, SCENARIOS, A, B, block, flow, script
from tests.sweep.simulation import Blow, Simulation
from tests.sweep.sweep import SCOPE, blows_at, sweep
from tests.sweep.test_generated import blow_lists, programs, simulations
from tests.sweep.test_generated_flows import flows, generated

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
BLOCKING = Mode(is_async=False)

NEVER_MADE = Do("charge", service="is down", handler_failures=BUDGET)
LOST_CHARGE = Do("charge", undo="strict", service="loses replies")
# These end with a person, even if nothing else goes wrong.
TROUBLE = {
    "never-charged": block(A, NEVER_MADE),
    "refund-gives-up": script(A, replace(B, handler_failures=BUDGET), Do("last", service="refuses")),
    "charge-in-doubt": script(A, LOST_CHARGE),
    "caught-charge": block(A, Catch(LOST_CHARGE)),
    "caught-charge-in-a-flow": flow(Catch(LOST_CHARGE), B),
    "pivot-times-out": script(A, replace(PIVOT, service="loses replies"), BARE),
    "pivot-is-down": block(HELD, replace(PIVOT, service="is down")),
    "block-fails-past-its-pivot": block(HELD, PIVOT, Raise()),
    "step-after-the-pivot": flow(PIVOT, replace(BARE, service="loses replies")),
    "confirm-gives-up": script(replace(HELD, handler_failures=BUDGET), A),
}
PROGRAMS = TROUBLE | {name: program for name, (program, _) in (SCENARIOS | FLOW_SCENARIOS).items()}


class Woken(Exception):
    pass


class BeforeRecovery(Simulation):
    """The person gets there first, and finds what a dead process has left."""

    def after_a_death(self):
        raise Woken

    def _play(self):
        with suppress(Woken):
            super()._play()


def complaints(found, seed=0):
    for number, simulation in enumerate(found):
        person = OnCall(simulation, random.Random(f"{seed} {number}"))
        if person.attend():
            yield str(person)


def assert_no_complaint(found, seed=0):
    if complaint := next(complaints(found, seed), None):
        pytest.fail(complaint, pytrace=False)


def some(plans, seed, count):
    count = {"": count, "wide": 2 * count, "all": len(plans)}[SCOPE]
    return random.Random(seed).sample(plans, min(count, len(plans)))


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_ending_of_the_sweep_is_told_truly_and_its_advice_is_safe(place, name):
    """By default each program gets a seeded sample of the blows."""
    count = 24 if name in TROUBLE else 8
    endings = sweep(
        place,
        PROGRAMS[name],
        BLOCKING,
        singles=lambda plans: some(plans, name, count),
        doubles=lambda plans: (
            plans if SCOPE == "all" else random.Random(name).sample(plans, min(3, len(plans)))
        ),
    )
    assert_no_complaint(endings)


@pytest.mark.parametrize("name", TROUBLE)
def test_whichever_advice_is_followed(place, name):
    assert_no_complaint(Simulation(place, TROUBLE[name], BLOCKING) for _ in range(12))


@pytest.mark.parametrize("name", [*TROUBLE, "run-rollback", "run-pivot", "confirm", "flow-savepoint"])
def test_so_is_what_a_dead_process_leaves_before_any_recovery(place, name):
    points = Simulation(place, PROGRAMS[name], BLOCKING).points
    deaths = [{n: blow} for n, blow in blows_at(points) if blow in (Blow.DIE_BEFORE, Blow.DIE_AFTER)]
    wrecks = (BeforeRecovery(place, PROGRAMS[name], BLOCKING, blows) for blows in some(deaths, name, 16))
    assert_no_complaint(wrecks)


def test_it_is_the_same_on_a_server(open_place, postgres):
    place = open_place(postgres.url(postgres.new_database()))
    endings = (Simulation(place, program, BLOCKING) for program in [*TROUBLE.values()] * 3)
    assert_no_complaint(endings)


@generated
@given(program=programs() | flows(operators=("undo", "retry")), blows=blow_lists, seed=st.integers())
def test_every_ending_of_a_generated_program_is_too(place, mode, program, blows, seed):
    assert_no_complaint(simulations(place, program, mode, blows), seed)


# The judge bites: each of these puts back a piece of what release 0.1.0 said.


def is_caught(place, name, objection):
    found = complaints(Simulation(place, TROUBLE[name], BLOCKING) for _ in range(40))
    return any(objection in complaint.partition("\n")[0] for complaint in found)


def as_in_the_first_release(account, call):
    """Its dashboard sorted the steps by their state."""
    state = account.state(call, has_owner=False)
    if call.stands or call.settled == events.NOT_UNDONE or state == "in_doubt":
        is_unsure = state in ("in_doubt", "unknown", "running", "failed")
        return Verdict(Standing.MAY_STAND if is_unsure else Standing.STANDS)
    dealt_with = {"compensated": Standing.UNDONE, "skipped": Standing.BY_HAND, "resolved": Standing.BY_HAND}
    return Verdict(dealt_with.get(state, Standing.NO_EFFECT))


@pytest.mark.parametrize(
    ("name", "objection"),
    [
        ("never-charged", "charge is shown as standing, and does not"),
        ("pivot-times-out", "pivot stands, and is shown as gone"),
    ],
)
def test_an_unknown_outcome_that_is_stated_as_a_fact_is_caught(place, monkeypatch, name, objection):
    monkeypatch.setattr(Account, "verdict", as_in_the_first_release)
    assert is_caught(place, name, objection)


def test_work_by_hand_without_a_look_up_is_caught(place, monkeypatch):
    monkeypatch.setattr("sagadsl.cli.records.look_ups", lambda record: [])
    assert is_caught(place, "never-charged", "charge was refunded by hand, and was not in effect")


def test_an_undo_that_passes_over_a_closed_doubt_is_caught(place, monkeypatch):
    def without_kept(*arguments, **options):
        found = changes(*arguments, **options)
        found.lower(attention.KEPT)
        return found

    changes = attention.changes
    monkeypatch.setattr(attention, "changes", without_kept)
    assert is_caught(place, "caught-charge", "the refund of charge was missed")
