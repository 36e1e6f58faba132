"""The crash sweep.

SAGADSL_SWEEP=wide tries every single blow on every store, and `all` every pair of blows too.
"""

import random
import re
import sys
from functools import partial
from itertools import product
from pathlib import Path

import pytest

from sagadsl.core.events import MAY_BE_LOST
from sagadsl.core.history import History
from sagadsl.engine.live.owner import Owner
from sagadsl.engine.live.repeats import Repeats
from sagadsl.store.journal import Journal
from tests.support.modes import Mode
from tests.sweep import ledger
from tests.sweep.scenarios import FLOW_SCENARIOS, REQUEST_SCENARIOS, SCENARIOS
from tests.sweep.simulation import Blow, SimulatedProcess, Simulation
from tests.sweep.sweep import SCOPE, sweep

pytestmark = pytest.mark.timeout(3600 if SCOPE else 120)
ALL_SCENARIOS = SCENARIOS | FLOW_SCENARIOS | REQUEST_SCENARIOS


def check(place, name, mode, **by_default):
    program, status = ALL_SCENARIOS[name]
    wide = {"doubles": partial(along_the_longest_recovery, chance=random.Random(f"{name} {mode.is_async}"))}
    choices = {"": wide | by_default, "wide": wide, "all": {}}[SCOPE]
    clean, *struck = sweep(place, program, mode, **choices)
    assert clean.ending.status == status
    assert struck
    assert [str(simulation) for simulation in (clean, *struck) if simulation.objections][:3] == []


def along_the_longest_recovery(plans, chance):
    """One blow at each of its points."""
    recoveries = {}
    for plan in plans:
        first, (number, _) = plan.items()
        recoveries.setdefault(first, {}).setdefault(number, []).append(plan)
    return [chance.choice(plans) for plans in max(recoveries.values(), key=len, default={}).values()]


@pytest.mark.parametrize("driver", ["blocking", pytest.param("async", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow if n % 2 else []) for n, name in enumerate(SCENARIOS)]
)
def test_no_fault_loses_an_effect_on_sqlite(place, driver, name):
    """By default both modes are struck at every point, and share the blows at each between them."""
    mode = Mode(driver == "async")
    check(place, name, mode, singles=lambda plans: plans[mode.is_async :: 2])


@pytest.mark.slow
@pytest.mark.parametrize("name", FLOW_SCENARIOS)
def test_no_fault_loses_an_effect_of_a_flow_or_of_submitted_work(place, mode, name):
    check(place, name, mode, singles=lambda plans: plans[mode.is_async :: 2])


@pytest.mark.slow
@pytest.mark.parametrize("name", REQUEST_SCENARIOS)
def test_no_fault_frees_a_key_early_or_gives_a_repeat_another_answer(place, mode, name):
    check(place, name, mode, singles=lambda plans: plans[mode.is_async :: 2])


SERVERS = list(product(["postgres", "pgbouncer"], ["blocking", "async"]))


def is_on_every_server(name):
    """Flows and requests have many more points, so under `wide` they share the servers and modes out."""
    return SCOPE == "all" or (SCOPE == "wide" and name in SCENARIOS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "server", "driver"),
    [
        (name, *server)
        for n, name in enumerate(ALL_SCENARIOS)
        for server in (SERVERS if is_on_every_server(name) else [SERVERS[n % len(SERVERS)]])
    ],
)
def test_no_fault_loses_an_effect_on_a_server(request, open_place, database, name, server, driver):
    """By default each scenario gets a few seeded blows, on one server in one mode."""
    place = open_place(request.getfixturevalue(server).url(database))

    def few(plans):
        return random.Random(name).sample(plans, min(2, len(plans)))

    check(place, name, Mode(driver == "async"), singles=few, doubles=few)


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


def strike(place, mode, name, point, blow):
    """Run a scenario with one blow, at the last of its points that begins like `point`."""
    program, _ = SCENARIOS[name]
    points = Simulation(place, program, mode).points
    number = max(n for n, other in enumerate(points) if other[: len(point)] == point)
    return Simulation(place, program, mode, {number: blow})


@pytest.mark.parametrize("point", [("call", "compensate", "b"), ("call", "compensate", "a")])
def test_a_power_cut_after_an_undo_never_lets_the_transaction_go_forward(place, mode, point):
    simulation = strike(place, mode, "resume-rollback", point, Blow.POWER_CUT_AFTER)
    effects = [what for what, _ in simulation.ledger.lines if what in ("do", "undo")]
    assert effects == ["do", "do", "undo", "undo", "undo"]
    assert (simulation.ending.status, simulation.objections) == ("compensated", [])


@pytest.mark.parametrize("name", ["block", "run"])
@pytest.mark.parametrize("blow", [Blow.FAIL_AFTER, Blow.OUTAGE_AFTER, Blow.DIE_AFTER], ids=repr)
def test_nothing_is_undone_when_the_reply_to_the_commit_of_completed_is_lost(
    every_store, open_place, mode, name, blow
):
    simulation = strike(open_place(every_store), mode, name, ("write", "completed"), blow)
    assert (simulation.ending.status, simulation.ledger.did("try undo")) == ("completed", [])
    assert simulation.objections == []


def test_a_woken_owners_late_step_is_put_in_doubt(every_store, open_place, mode):
    simulation = strike(open_place(every_store), mode, "block", ("call", "forward", "a"), Blow.FREEZE)
    assert [line for line in simulation.ledger.lines if line[0] in ("do", "undo")] == [
        ("undo", "a"),
        ("do", "a"),
    ]
    assert (simulation.ending.in_doubt, simulation.objections) == ({"a"}, [])


# The harness bites.


def first_objection(place, mode, name, text):
    simulations = sweep(place, ALL_SCENARIOS[name][0], mode, doubles=lambda plans: [])
    assert next(simulations).objections == []
    return next((s for s in simulations if any(text in objection for objection in s.objections)), None)


@pytest.mark.parametrize("weakening", ["left out", "not flushed"])
def test_the_sweep_fails_without_the_intent_write(place, mode, monkeypatch, weakening):
    async def nothing():
        pass

    def left_out(commit, instead):
        return lambda journal: (
            instead() if journal.events[-1][:3:2] == ("started", "forward") else commit(journal)
        )

    if weakening == "left out":
        monkeypatch.setattr(Journal, "commit", left_out(Journal.commit, lambda: None))
        monkeypatch.setattr(Journal, "commit_async", left_out(Journal.commit_async, nothing))
    else:
        monkeypatch.setattr("sagadsl.store.journal.MAY_BE_LOST", MAY_BE_LOST | {"started"})
    [blow] = first_objection(place, mode, "block", "is forgotten").blows.values()
    assert weakening == "left out" or blow.trouble == "power"


def test_the_sweep_fails_without_fencing(place, mode, monkeypatch):
    start = SimulatedProcess.__init__

    def start_unfenced(process, simulation):
        start(process, simulation)
        apply = process.really_apply

        def let_through(write):
            header = process.store.header(simulation.id) if write.seq > 0 else None
            return write._replace(seq=header.version + 1, follows=header.writer) if header else write

        process.really_apply = lambda writes, flush: apply([let_through(write) for write in writes], flush)

    monkeypatch.setattr(SimulatedProcess, "__init__", start_unfenced)
    assert list(first_objection(place, mode, "block", "completed without a").blows.values()) == [Blow.FREEZE]


def test_the_sweep_fails_if_an_owner_ignores_a_request_for_an_undo(place, mode, monkeypatch):
    monkeypatch.setattr(Owner, "stop", lambda owner, reason: None)
    monkeypatch.setattr(
        History, "undo_request", property(lambda history: None, lambda history, request: None)
    )
    assert first_objection(place, mode, "block", "it was cancelled, and is completed")


def test_the_sweep_fails_if_a_repeat_of_a_step_in_doubt_gets_a_new_key(place, mode, monkeypatch):
    monkeypatch.setattr(Repeats, "links", lambda *arguments: {})
    assert "once: its do key changed" in Simulation(place, ALL_SCENARIOS["locked-block"][0], mode).objections


def test_the_ledger_shares_no_code_with_the_library():
    imported = re.findall(r"(?m)^\s*(?:from|import) (\w+)", Path(ledger.__file__).read_text())
    assert set(imported) <= sys.stdlib_module_names
