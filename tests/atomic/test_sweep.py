"""Atomic steps under every fault, judged by the books alone."""

import json
import os
from collections import defaultdict

import pytest

from tests.support.servers import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
FRAMEWORKS = ["sqlalchemy", "sqlalchemy-async", "django"]


@pytest.fixture
def sweep(books, scripts, monkeypatch):
    if books.is_postgres:
        monkeypatch.setenv("SAGADSL_STORE", books.location)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)

    def sweep(framework, plan):
        """Return each case's status, and what each recovery left alone."""
        printed = scripts.run(arguments=["-m", "tests.atomic.sweep", framework, books.location, plan])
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


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_books_are_exact_and_nothing_is_in_doubt_after_any_fault(sweep, framework):
    statuses, skipped = sweep(framework, "faults")
    assert skipped == [{}]
    assert len(statuses) > 100
    assert statuses["block: reply lost 0"] == statuses["run: kill after 1"] == "compensated"
    assert statuses["block: late 1"] == "compensated"
    # The retry of a payment, and a pivot, find their answers in the barrier.
    assert statuses["block: reply lost 1"] == statuses["flow: kill after 1"] == "completed"
    assert statuses["run: reply lost 2"] == statuses["run: kill after 2"] == "completed"
    assert statuses["run: refused 2"] == "compensated"


def test_nor_does_a_kill_after_any_commit_of_the_store_change_that(sweep, books):
    statuses, skipped = sweep("django" if books.is_postgres else "sqlalchemy", "store")
    assert (len(statuses) > 30, skipped) == (True, [{}])


@pytest.mark.parametrize("plan", ["added", "added to the barrier"])
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_deploy_may_add_the_decorator_in_mid_flight(sweep, framework, plan):
    statuses, skipped = sweep(framework, plan)
    assert (len(statuses) > 12, skipped) == (True, [{}])


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_after_its_removal_what_only_the_barrier_knows_is_left_to_code_that_has_it(sweep, framework):
    statuses, (without, with_it_again) = sweep(framework, "removed")
    assert "failing block: kill after 2" in without
    assert all("Put atomic back" in why for why in without.values())
    assert (len(statuses) > 15, with_it_again) == (True, {})
