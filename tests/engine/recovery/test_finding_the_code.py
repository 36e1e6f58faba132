"""A crash, then a deploy: the recovering process has other code than the one that died."""

import shutil

import pytest

from sagadsl import ops
from tests.engine.recovery.test_after_a_kill import RECOVERED

APP = """
from kit import *
from dataclasses import dataclass

airline = resource("airline", object())

@dataclass
class Ticket:
    seat: str

@step
def notify():
    return "message"

@notify.compensate
def retract(message):
    note("retract", message)

@saga
class Trip(Saga):
    @step
    def flight(self, client, city):
        return Ticket("4A")

    @flight.compensate
    def cancel_flight(self, ticket, city):
        note("cancel", ticket.seat, city)

    @step
    def hotel(self):
        pass

    @hotel.compensate
    def cancel_hotel(self):
        note("cancel hotel")

def crash():
    with Trip().transaction(id="t") as tx:
        notify()
        tx.saga.flight(airline, "Lisbon")
        tx.saga.hotel()
        die()
"""
UNDONE = ["cancel hotel", "cancel 4A Lisbon", "retract message"]


def edited(changes):
    source = APP
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    return source


@pytest.fixture
def crashed(scripts):
    scripts.write("app", APP)
    scripts.crash("import app; app.crash()")


def test_edited_bodies_and_additions_strand_nothing(crashed, scripts, recovery):
    changes = {
        'return Ticket("4A")': "raise SystemExit",
        'note("cancel hotel")': 'note("the new body")',
        "cancel_flight": "refund_flight",
        "seat: str": "seat: str\n    meal: str = 'none'",
        "client, city):": "client, city, bags=1):",
        "ticket, city):": "ticket, city, bags):",
        "ticket.seat, city": "ticket.seat, city, bags, ticket.meal",
        "class Trip(Saga):": "class Trip(Saga):\n    @step\n    def visa(self): pass",
    }
    scripts.write("app", edited(changes))
    assert recovery() == RECOVERED
    assert scripts.ledger == ["the new body", "cancel 4A Lisbon 1 none", "retract message"]


# What the deploy changes, what recovery says, and the change that mends it.
DEPLOYS = {
    "step renamed": (
        {"flight": "plane"},
        "Trip has no step 'flight'. If it was renamed, give it aliases=['flight']",
        {"@step\n    def plane": "@step(aliases=['flight'])\n    def plane"},
    ),
    "module-level step renamed": (
        {"notify": "announce"},
        "Unknown step 'app.notify'",
        {"@step\ndef announce": "@step(aliases=['app.notify'])\ndef announce"},
    ),
    "saga renamed": (
        {"Trip": "Journey"},
        "Unknown saga 'app.Trip'",
        {"@saga": "@saga(aliases=['Trip'])"},
    ),
    "type renamed": (
        {"Ticket": "Pass"},
        "register_type(TheClass, aliases=['app:Ticket'])",
        {"def crash": "register_type(Pass, aliases=['app:Ticket'])\ndef crash"},
    ),
    "resource renamed": (
        {'"airline"': '"carrier"'},
        "Unknown resource 'airline'",
        {"def crash": "resource('airline', airline)\ndef crash"},
    ),
    "compensation removed": (
        {"@flight.compensate": "# removed"},
        "had the compensation 'cancel_flight' when it ran",
        {"# removed": "@flight.compensate"},
    ),
    "field renamed": (
        {"seat: str": "place: str = 'unknown'"},
        "has the field 'seat' and no 'place'",
        {"place: str = 'unknown'": "seat: str\n    place: str = 'unknown'"},
    ),
    "parameter renamed": (
        {"city": "town"},
        "wants the argument 'town'",
        {"town": "city"},
    ),
}


@pytest.mark.parametrize(("changes", "cause", "mend"), DEPLOYS.values(), ids=DEPLOYS)
@pytest.mark.slow
def test_what_cannot_be_loaded_is_left_whole_until_it_is_mended(
    crashed, scripts, recovery, changes, cause, mend
):
    scripts.write("app", edited(changes))
    report = recovery()
    assert (report["recovered"], report["failed"]) == ([], [])
    assert cause in report["skipped"]["t"]
    assert scripts.ledger == []  # not even the part that could be loaded
    assert (ops.get("t").status, ops.get("t").attention) == ("running", ["unloadable"])

    scripts.write("app", edited(changes | mend))
    assert recovery() == RECOVERED
    assert scripts.ledger == UNDONE
    assert (ops.get("t").status, ops.get("t").attention) == ("compensated", [])


@pytest.mark.slow
def test_a_moved_module_is_not_imported_or_guessed_and_aliases_mend_it(crashed, scripts, recovery):
    scripts.write("app", "raise SystemExit('recovery imported the old module')")
    scripts.write("travel", APP)
    assert "aliases=['app.notify']" in recovery("import travel")["skipped"]["t"]
    mend = {
        "@saga": "@saga(aliases=['app.Trip'])",
        "@step\ndef": "@step(aliases=['app.notify'])\ndef",
        "def crash": "register_type(Ticket, aliases=['app.Ticket'])\ndef crash",
    }
    scripts.write("travel", edited(mend))
    assert recovery("import travel") == RECOVERED
    assert scripts.ledger == UNDONE


SHOP = """
from kit import *

@saga
class Order(Saga):
    @step
    def reserve(self):
        pass

    @reserve.compensate
    def release(self):
        note(current().id, "released by", __name__, "Order")

@saga
class Return(Saga):
    @step
    def reserve(self):
        pass

    @reserve.compensate
    def release(self):
        note(current().id, "released by", __name__, "Return")
"""


def test_a_saga_with_a_name_of_its_own_may_move_freely(scripts, recovery):
    named = SHOP.replace("@saga\nclass Order", "@saga(name='order')\nclass Order")
    scripts.write("books", named)
    scripts.crash("import books\nwith books.Order().transaction(id='t') as tx: tx.saga.reserve(); die()")
    scripts.write("moved", named.replace("class Order", "class Purchase"))
    assert recovery("import moved") == RECOVERED
    assert scripts.ledger == ["t released by moved Order"]


@pytest.mark.slow
def test_sagas_with_steps_of_one_name_never_run_each_other_s_compensations(scripts, recovery):
    scripts.write("books", SHOP)
    scripts.write("games", SHOP)
    scripts.run(
        """
        import books, games

        def crash(id, *instances):
            with instances[0].transaction(id=id):
                for instance in instances:
                    instance.reserve()
                die()

        join(fork(crash, "a", books.Order()), fork(crash, "b", books.Return(), games.Order(), books.Order()))
        """
    )
    report = recovery("import books")
    assert (report["recovered"], list(report["skipped"])) == (["a"], ["b"])
    assert recovery("import games, books")["recovered"] == ["b"]
    assert scripts.ledger == [
        "a released by books Order",
        "b released by books Order",
        "b released by games Order",
        "b released by books Return",
    ]


MAIN = """
if __name__ == "__main__":
    recover() if "recover" in sys.argv else crash()
"""


@pytest.mark.parametrize(
    ("module", "arguments"),
    [("app", ["app.py"]), ("shop.app", ["-m", "shop.app"]), ("shop.app", ["shop/app.py"])],
    ids=["script", "module", "script in a package"],
)
def test_a_script_is_recovered_by_its_importable_name(scripts, recovery, tmp_path, module, arguments):
    scripts.write("shop/__init__")
    shutil.copy(tmp_path / "kit.py", tmp_path / "shop")
    scripts.write(module.replace(".", "/"), APP, MAIN)
    scripts.crash(arguments=arguments)
    assert ops.get("t").saga == f"{module}.Trip"
    assert recovery(f"import {module}") == RECOVERED
    assert scripts.ledger == UNDONE


@pytest.mark.slow
def test_a_script_recovers_what_it_crashed_in_as_a_module(crashed, scripts):
    scripts.write("app", APP, MAIN)
    scripts.run(arguments=["app.py", "recover"])
    assert scripts.ledger == UNDONE
