"""Generated flows: under any faults, against a run without a crash, and with their code changed."""

import copy
import itertools
import random
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from sagadsl import ops
from sagadsl.core import events
from sagadsl.engine.flows.inbox import Inbox
from sagadsl.engine.flows.replay import Replay
from sagadsl.engine.flows.scope import FlowScope
from tests.sweep.flows import (
    MUTATIONS,
    Look,
    Parallel,
    Patched,
    Receive,
    ReceiveEarly,
    ReceiveNothing,
    Sleep,
    Slip,
    Slipping,
)
from tests.sweep.ledger import Do
from tests.sweep.programs import Abort, Catch, Raise, Savepoint, Sequence
from tests.sweep.scenarios import FLOW_SCENARIOS, flow
from tests.sweep.simulation import Blow, Simulation
from tests.sweep.sweep import sweep
from tests.sweep.test_generated import (
    EXAMPLES,
    block_options,
    blow_lists,
    mostly,
    run_options,
    simulations,
    steps,
)

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
# Each example is many runs, so shrinking one would take minutes.
generated = settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))

WAITS = (Sleep, Receive, ReceiveEarly, ReceiveNothing)
FORMS = [
    Savepoint,
    Parallel,
    Patched,
    Catch,
    lambda *body: Parallel(*body, limit=2),
    lambda *body: Catch(Parallel(*body)),
    lambda *body: Catch(Parallel(*body, Raise())),
    lambda *body: Slipping(Parallel(*body, Slip())),
    lambda *body: Slipping(Parallel(Parallel(Sequence(*body[:1], Slip()), *body[1:]))),
    lambda *body: Catch(Savepoint(*body)),
    lambda *body: Catch(Savepoint(*body, Raise())),
    lambda *body: Savepoint(*body, Abort()),
]
others = st.sampled_from([Look(), Sleep(), Receive(), ReceiveEarly(), Catch(ReceiveNothing())])
leaves = st.booleans().flatmap(lambda is_step: steps if is_step else steps | others)


def groups(parts):
    return st.builds(
        lambda form, body: form(*body), st.sampled_from(FORMS), st.lists(parts, min_size=1, max_size=3)
    )


shallow = leaves | groups(leaves)
bodies = st.lists(leaves | groups(shallow | groups(shallow)), min_size=2, max_size=4)


def fit_for_a_flow(node, numbers, one_at_a_time, in_branch=False):
    """Name its steps, and take the waits, pivots and once_per out of its branches."""
    if isinstance(node, Do):
        node = replace(node, pivot=False, once=False) if in_branch else node
        return replace(node, name=f"s{next(numbers)}")
    if in_branch and isinstance(node, WAITS):
        return Look()
    node, in_branch = copy.copy(node), in_branch or isinstance(node, Parallel)
    node.body = tuple(fit_for_a_flow(part, numbers, one_at_a_time, in_branch) for part in node.body)
    if one_at_a_time and isinstance(node, Parallel):
        node.limit = 1
    return node


@st.composite
def flows(draw, operators=(), one_at_a_time=False):
    body = Sequence(*draw(bodies), *draw(mostly([], 4, [Raise()], [ReceiveNothing()])))
    return flow(
        *fit_for_a_flow(body, itertools.count(), one_at_a_time).body,
        submitted=draw(mostly(True, 2, False)),
        sync_steps=draw(mostly(False, 2, True)),
        resume_within=draw(st.sampled_from([None, 3600])),
        operator=draw(mostly(None, 4, *operators)),
        **draw(block_options),
        **draw(run_options),
    )


@generated
@given(program=flows(operators=("undo", "retry", "cancel")), blows=blow_lists)
def test_no_flow_forgets_an_effect_or_undoes_one_wrongly(place, mode, program, blows):
    for simulation in simulations(place, program, mode, blows):
        assert not simulation.objections, str(simulation)


# A crash between steps changes nothing.


def crashes_between_steps(clean):
    """A death after each write that leaves no attempt in progress."""
    writes = [(number, point[2]) for number, point in enumerate(clean.points) if point[0] == "write"]
    return [{number: Blow.DIE_AFTER} for number, last_event in writes if last_event != events.STARTED]


def outcome(simulation):
    ending, ledger = simulation.ending, simulation.ledger
    return ending.status, ending.in_doubt, ledger.effects, ledger.attempts, ledger.kept


def crashes_that_matter(place, program, mode):
    clean = Simulation(place, program, mode)
    crashed = (Simulation(place, program, mode, blows) for blows in crashes_between_steps(clean))
    return [str(other) for other in crashed if other.objections or outcome(other) != outcome(clean)]


@settings(generated, max_examples=max(1, EXAMPLES // 4))
@given(program=flows(one_at_a_time=True))
def test_a_flow_that_crashes_between_steps_has_the_same_effects_as_one_that_does_not(place, mode, program):
    """Branches take turns here. Side by side, even two runs without a crash would differ."""
    assert crashes_that_matter(place, program, mode)[:1] == []


@pytest.mark.parametrize("name", ["flow-branches", "flow-savepoint-in-a-branch"])
def test_branches_that_are_killed_anywhere_all_get_to_their_end(place, mode, name):
    program, _ = FLOW_SCENARIOS[name]
    clean = Simulation(place, program, mode)
    for number, blow in itertools.product(range(1, len(clean.points)), [Blow.DIE_BEFORE, Blow.DIE_AFTER]):
        crashed = Simulation(place, program, mode, {number: blow})
        assert (crashed.ending.status, crashed.ledger.standing) == ("completed", clean.ledger.standing), (
            crashed
        )


# A flow that diverges never acts.


class BadDeploy(Simulation):
    """After the first death, code that differs at a step of the history gets one turn."""

    was_deployed = False

    def __init__(self, *arguments, kind, choice):
        self._kind, self._choice = kind, choice
        super().__init__(*arguments)

    def after_a_death(self):
        stored = self._stored()
        if self.was_deployed or stored is None or stored.header.status not in ("running", "suspended"):
            return
        history = stored.replay()
        names = [call.name for call in history.calls if not call.reads_only]
        if not names or history.stuck:  # Once a compensation has given up, nothing is replayed.
            return
        self.was_deployed, before = True, self.ledger.attempts
        self.caller.mutation = self._kind, names[self._choice % len(names)]
        self.surroundings.end_the_wait()
        self._in(process := self._start(), self.mode.drive, self.mode.recover())
        process.die()
        record = ops.get(self.id, store=self.place.onlooker)
        self.ledger.require(self.ledger.attempts == before, f"it acted with {self.caller.mutation}")
        self.ledger.require(
            record.unloadable, f"{self.caller.mutation} left it {record.status}, and not listed"
        )
        self.caller.mutation = None
        self.alerts[:] = [alert for alert in self.alerts if alert.cause != "unloadable"]


@settings(generated, max_examples=max(1, EXAMPLES // 4))
@given(
    program=flows(),
    blow=st.sampled_from([Blow.DIE_BEFORE, Blow.DIE_AFTER, Blow.POWER_CUT_AFTER]),
    seed=st.integers(),
)
def test_a_flow_that_diverges_runs_and_undoes_nothing_and_goes_on_under_its_own_code(
    place, mode, program, blow, seed
):
    count, choices = len(Simulation(place, program, mode).points), random.Random(seed)
    for kind in MUTATIONS:
        blows = {choices.randrange(count): blow}
        simulation = BadDeploy(place, program, mode, blows, kind=kind, choice=choices.randrange(100))
        assert not simulation.objections, str(simulation)


def bad_deploys(place, mode, kind, name="flow-waits"):
    program, _ = FLOW_SCENARIOS[name]
    for blows in crashes_between_steps(Simulation(place, program, mode)):
        yield BadDeploy(place, program, mode, blows, kind=kind, choice=0)


@pytest.mark.parametrize("kind", MUTATIONS)
def test_each_kind_of_change_is_noticed_wherever_the_flow_was_left(place, mode, kind):
    deployed = [
        simulation
        for simulation in bad_deploys(place, mode, kind, "flow-savepoint")
        if simulation.was_deployed
    ]
    assert len(deployed) > 3
    assert [str(simulation) for simulation in deployed if simulation.objections] == []


# These checks bite.


def has_objection(simulations, text):
    return any(text in objection for simulation in simulations for objection in simulation.objections)


@pytest.mark.parametrize("kind", ["a refusal", "a return"])
def test_a_flow_that_may_end_before_its_history_does_is_caught(place, mode, monkeypatch, kind):
    monkeypatch.setattr(Replay, "check_fit", lambda replay, asked: None)
    assert has_objection(
        bad_deploys(place, mode, kind), "it acted with" if kind == "a refusal" else "not listed"
    )


def test_arguments_that_are_not_compared_are_caught(place, mode, monkeypatch):
    monkeypatch.setattr("sagadsl.engine.flows.scope.other_argument", lambda *arguments: None)
    assert has_objection(bad_deploys(place, mode, "another argument"), "it acted with")


def test_a_replay_that_tries_a_failed_step_again_is_caught(place, mode, monkeypatch):
    program = flow(Catch(Do("a", service="refuses")), Do("b"))
    assert not crashes_that_matter(place, program, mode)
    monkeypatch.setattr(
        FlowScope,
        "_is_to_be_tried_again",
        lambda scope, call: call.ending == "rejected" and not scope.replay.trail.left,
    )
    assert crashes_that_matter(place, program, mode)


def test_a_replay_that_forgets_what_it_received_is_caught(place, mode, monkeypatch):
    monkeypatch.setattr("sagadsl.engine.flows.replay.Inbox", lambda runner, received: Inbox(runner, set()))
    receive = Receive()
    assert has_objection([Simulation(place, flow(receive, Sleep(), receive), mode)], "received twice")


def test_a_replay_that_loses_the_steps_of_an_open_savepoint_is_caught(place, mode, monkeypatch):
    run_step = FlowScope.run_step

    async def forgetful(scope, *arguments):
        is_replayed = scope.replay.trail.left
        outcome = await run_step(scope, *arguments)
        if is_replayed and not scope.replay.is_live:
            scope.calls.pop()
        return outcome

    monkeypatch.setattr(FlowScope, "run_step", forgetful)
    assert has_objection(sweep(place, FLOW_SCENARIOS["flow-savepoint"][0], mode), "is forgotten")
