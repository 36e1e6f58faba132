"""Atomic steps under every fault, judged by the books alone.

By default the frameworks and the databases share the cases out. With SAGADSL_SWEEP=all, each plays them all.
"""

import itertools
import json
import os
from collections import defaultdict

import pytest

from tests.support.servers import ROOT
from tests.sweep.sweep import SCOPE

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
FRAMEWORKS = ["sqlalchemy", "sqlalchemy-async", "django"]
DATABASES = ["sqlite", "postgres"]
IS_WHOLE = SCOPE == "all"
# The retry of a payment, and a pivot, find their answers in the barrier.
ENDINGS = {
    "block: reply lost 0": "compensated",
    "block: reply lost 1": "completed",
    "block: late 1": "compensated",
    "flow: kill after 1": "completed",
    "run: kill after 1": "compensated",
    "run: kill after 2": "completed",
    "run: reply lost 2": "completed",
    "run: refused 2": "compensated",
}


def shared_among(*players):
    """Parametrize a test by a framework, a database, and their share of the cases."""
    if IS_WHOLE:
        frameworks = dict.fromkeys(framework for framework, _ in players)
        cases = [(framework, database, (0, 1)) for framework in frameworks for database in DATABASES]
    else:
        cases = [(*player, (share, len(players))) for share, player in enumerate(players)]
    ids = [f"{framework}-{database}" for framework, database, _ in cases]
    return pytest.mark.parametrize(("framework", "books", "share"), cases, ids=ids, indirect=["books"])


def on_databases(*databases):
    return shared_among(*zip(FRAMEWORKS, databases, strict=True))


@pytest.fixture
def sweep(framework, books, share, scripts, monkeypatch):
    if books.is_postgres:
        monkeypatch.setenv("SAGADSL_STORE", books.location)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)

    def sweep(plan, more_than):
        """Return each case's status, and what each recovery left alone."""
        arguments = [framework, books.location, plan, *map(str, share)]
        printed = scripts.run(arguments=["-m", "tests.barrier.sweep", *arguments])
        *skipped, endings = map(json.loads, printed.splitlines())
        entries = defaultdict(list)
        for owner, *entry in books.sql("SELECT owner, id, what, about FROM entries ORDER BY id"):
            entries[owner].append(entry)
        assert entries.keys() <= endings.keys()
        wrong = {
            id: (*ending, entries[id])
            for id, ending in endings.items()
            if not is_exact(id, *ending, entries[id])
        }
        assert wrong == {}
        assert len(endings) > more_than / share[1]
        return {id: status for id, (status, _) in endings.items()}, skipped

    return sweep


def is_exact(id, status, attention, entries):
    numbers, names, abouts = zip(*entries, strict=True) if entries else ((), (), ())
    if attention:
        return False
    if status == "completed":
        expected = ("reserve", "pay", *(() if "block" in id else ("ship", "bill")), "sell")
        return "failing" not in id and names == expected and abouts == (None, *numbers[:-2], numbers[0])
    done = len(entries) // 2
    is_mirrored = (
        names == ("reserve", "pay")[:done] + ("undo",) * done and abouts[done:] == numbers[:done][::-1]
    )
    return status == "compensated" and is_mirrored


@shared_among(*itertools.product(FRAMEWORKS, DATABASES), ("django-async", "postgres"))
def test_the_books_are_exact_and_nothing_is_in_doubt_after_any_fault(sweep):
    statuses, skipped = sweep("faults", more_than=100)
    assert skipped == [{}]
    for id in ENDINGS if IS_WHOLE else ENDINGS.keys() & statuses.keys():
        assert (id, statuses[id]) == (id, ENDINGS[id])


@shared_among(("sqlalchemy", "sqlite"), ("django", "postgres"))
def test_nor_does_a_kill_after_any_commit_of_the_store_change_that(sweep):
    assert sweep("store", more_than=30)[1] == [{}]


@on_databases("sqlite", "postgres", "sqlite")
def test_a_deploy_may_add_the_decorator_in_mid_flight(sweep):
    assert sweep("added", more_than=12)[1] == [{}]


@on_databases("postgres", "sqlite", "postgres")
def test_also_to_steps_that_ask_the_barrier_themselves(sweep):
    assert sweep("added to the barrier", more_than=12)[1] == [{}]


@on_databases("sqlite", "sqlite", "postgres")
def test_after_its_removal_what_only_the_barrier_knows_is_left_to_code_that_has_it(sweep):
    statuses, (without, with_it_again) = sweep("removed", more_than=15)
    assert without and all("Put atomic back" in why for why in without.values())
    assert ("failing block: kill after 2" in without) == ("failing block: kill after 2" in statuses)
    assert with_it_again == {}
