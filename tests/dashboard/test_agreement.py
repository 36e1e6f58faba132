"""The page says what `sagadsl show` says, whose words the sweep judges by its ledger."""

import random

import pytest

from sagadsl import ops
from sagadsl.cli.charts import path_chart
from sagadsl.dashboard import create_app
from tests.dashboard.visitor import Visitor
from tests.sweep.conftest import hurried, open_place, place  # noqa: F401
from tests.sweep.on_call import GONE, THERE, UNSURE, OnCall, names
from tests.sweep.simulation import Simulation
from tests.sweep.sweep import blows_at
from tests.sweep.test_on_call import BLOCKING, PROGRAMS, TROUBLE, BeforeRecovery

pytestmark = pytest.mark.slow
HEADINGS = [
    (THERE, ["Known to stand"]),
    (UNSURE, ["May stand"]),
    (GONE, ["Undone", "Undone by hand", "Had no effect"]),
]


class WithABrowser(OnCall):
    def __init__(self, simulation, chance, visitor):
        super().__init__(simulation, chance)
        self.visitor = visitor

    def _read(self):
        super()._read()
        screen, page = self.screen, self.visitor.transaction(self.simulation.id, values=1, whole=1)
        for rows, headings in HEADINGS:
            groups = [heading for heading in headings if page.all("section", aria_label=heading)]
            listed = {name for heading in groups for name in names(", ".join(page.group(heading)))}
            assert listed == screen.lists(rows), screen.text
        assert {key.text for part in page.all(cls="look-ups") for key in part.all(cls="whole")} == screen.keys
        for sentence, command in screen.choices:
            assert command.startswith(("recover", "show")) or sentence in page.one(cls="actions").text
        record = ops.get(self.simulation.id, store=self.simulation.place.onlooker)
        assert path_chart(record).count(":::doubt") == sum(s.standing == "may_stand" for s in record.steps)


@pytest.mark.parametrize("name", [*TROUBLE, "flow-savepoint", "flow-waits"])
def test_at_each_ending_and_after_each_action(place, name):  # noqa: F811
    chance, program = random.Random(name), PROGRAMS[name]
    visitor = Visitor(create_app(place.onlooker, require_token=False))
    plans = [{n: blow} for n, blow in blows_at(Simulation(place, program, BLOCKING).points)]
    with visitor.client:
        for number, plan in enumerate([{}, *chance.sample(plans, 4)]):
            simulation = (BeforeRecovery if number % 2 else Simulation)(place, program, BLOCKING, plan)
            person = WithABrowser(simulation, chance, visitor)
            assert person.attend() == [], person
