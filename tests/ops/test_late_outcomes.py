"""An owner is taken for dead in the middle of an attempt, which ends after an operator has been at work."""

import sqlite3
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from sagadsl import ActionRefused, Backoff, OwnershipLost, Rejected, Saga, configure, ops, recover, saga, step
from sagadsl.ops.advice import advice
from tests.support.trips import PATIENCE, Gate

WHY = {"reason": "looked it up"}
plans = defaultdict(deque)  # what each function's next attempts do


def attempt(name):
    if plans[name]:
        plans[name].popleft()()


def down():
    raise ConnectionError


@saga(max_compensation_attempts=2, backoff=Backoff(base=0), resume_within="1h")
class Stay(Saga):
    @step
    def book(self):
        attempt("book")

    @book.compensate(tolerant=True)
    def cancel(self):
        attempt("cancel")

    @book.confirm
    def keep(self):
        attempt("keep")


def booked(then_fails=False):
    with suppress(Rejected), (stay := Stay()).transaction(id="a"):
        stay.book()
        if then_fails:
            raise Rejected


@pytest.fixture
def alerts():
    configure(on_alert=(found := []).append)
    return found


@pytest.fixture
def freeze(sqlite_store):
    """Have some work stop in a function and lose its transaction. What is returned wakes it."""
    plans.clear()
    gates = []

    def freeze(name, work):
        gates.append(gate := Gate())
        plans[name].append(gate.block)
        owner = pool.submit(work)
        assert gate.reached.wait(PATIENCE)
        with closing(sqlite3.connect(sqlite_store)) as database, database:
            database.execute("UPDATE saga_transactions SET owner = 'taken-for-dead'")

        def wake():
            gate.open()
            with suppress(OwnershipLost):
                owner.result(PATIENCE)

        return wake

    with ThreadPoolExecutor() as pool:
        yield freeze
        for gate in gates:
            gate.open()


def answers():
    return [piece.outcome for piece in advice(ops.get("a")) if piece.verb == "resolve" and piece.step]


def test_a_late_effect_is_looked_up_only_after_an_undo_that_had_begun(freeze):
    wake = freeze("book", booked)
    plans["cancel"] += [down, down]
    recover()
    wake()
    assert answers() == []
    with pytest.raises(ActionRefused, match="may have come before its late effect"):
        ops.resolve("a", "book", **WHY)
    ops.retry("a", **WHY)
    recover()
    assert (ops.get("a").attention, answers()) == (["late_outcome"], ["no_effect", "undone", "stands"])


def test_each_replaced_owners_attempt_is_listed_and_alerts(freeze, alerts):
    wake_first, wake_second = freeze("book", lambda: Stay().run("a")), freeze("book", recover)
    ops.undo("a", **WHY)
    recover()
    wake_first()
    assert ops.resolve("a", "book", outcome="no_effect", **WHY).attention == []
    wake_second()
    assert ops.get("a").attention == ["late_outcome"]
    assert [alert.cause for alert in alerts] == ["late_outcome"] * 2


def test_an_effect_that_lands_after_the_transaction_was_resolved_may_be_undone_by_hand(freeze):
    wake = freeze("book", booked)
    plans["cancel"] += [down, down]
    recover()
    ops.resolve("a", force=True, outcome="undone", **WHY)
    wake()
    assert answers() == ["no_effect", "undone", "stands"]
    record = ops.resolve("a", "book", outcome="undone", **WHY)
    assert (record.attention, record.steps[0].standing) == ([], "by_hand")


@pytest.mark.parametrize("handler", ["cancel", "keep"])
@pytest.mark.parametrize("action", ["skip", "new key", "resolve"])
def test_a_late_undo_or_confirm_is_listed_if_an_operator_has_stood_in(freeze, alerts, handler, action):
    wake = freeze(handler, lambda: booked(then_fails=handler == "cancel"))
    plans[handler].append(down)
    recover()
    {
        "skip": lambda: ops.skip("a", "book", **WHY),
        "new key": lambda: ops.retry("a", new_key=True, **WHY),
        "resolve": lambda: ops.resolve("a", force=True, outcome="stands", **WHY),
    }[action]()
    recover()
    wake()
    record = ops.get("a")
    assert record.attention == ["late_outcome"] and "by hand" in record.steps[0].why
    assert all(f"whether {handler} has acted twice" in piece.when for piece in advice(record) if piece.step)
    assert record.steps[0].keys[1].key in alerts[-1].detail
    assert ops.resolve("a", "book", outcome=answers()[-1], **WHY).attention == []


@pytest.mark.parametrize("handler", ["cancel", "keep"])
def test_one_that_the_new_owner_has_repeated_under_its_key_needs_nobody(freeze, alerts, handler):
    wake = freeze(handler, lambda: booked(then_fails=handler == "cancel"))
    recover()
    wake()
    assert (ops.get("a").attention, alerts) == ([], [])
