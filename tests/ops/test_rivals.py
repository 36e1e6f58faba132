"""Two operators at once, and a repeated click."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import pytest

from sagadsl import ActionRefused, CompensationExhausted, NotPaused, ops, recover, saga
from sagadsl.core import events
from sagadsl.store.location import new_store, shared_store
from tests.ops import shop
from tests.ops.shop import Order, SoldOut, Ticket, effects

SITUATIONS = {
    "retry": (shop.park, ops.retry),
    "skip": (shop.park, partial(ops.skip, step="charge")),
    "close": (shop.park, partial(ops.resolve, force=True)),
    "doubt": (lambda id: shop.run(Order(), id, charge="down"), partial(ops.resolve, step="charge")),
    "undo": (Order().run, ops.undo),
}


def actions_taken(id):
    return [entry for entry in ops.get(id).history if entry.actor]


def interrupted(location, rival):
    """A store of its own, as another process has, where `rival` acts between its read and its first write."""
    store, rivals = new_store(location), [rival]

    def after_the_rival(write, *arguments):
        while rivals:
            rivals.pop()()
        return write(*arguments)

    store.apply, store.note = partial(after_the_rival, store.apply), partial(after_the_rival, store.note)
    return closing(store)


def two_charges_parked(id):
    shop.set_fault("refund")
    with pytest.raises(CompensationExhausted), (order := Order()).transaction(id=id):
        order.charge(1)
        order.charge(2)
        raise SoldOut


def two_doubts(id):
    shop.set_fault("charge")
    with (order := Order()).transaction(id=id):
        for _ in range(2):
            with suppress(ConnectionError):
                order.charge()


def ends_late(location, id, index):
    """Leave the note of an owner who was taken for dead, and whose step has now returned."""
    record, store = ops.get(id), shared_store(location)
    facts = {"name": record.steps[index].name, "ending": events.RETURNED}
    note = events.LATE_OUTCOME, index, None, facts, "1"
    assert store.note(record.cursor, len(store.load(id).notes) + 1, note)


def test_of_operators_who_act_at_once_exactly_one_succeeds(store):
    def attempt(action, id, start):
        with closing(new_store(store)) as own:
            own.open()
            start.wait()
            with suppress(ActionRefused):
                return action(id, reason="the same words", store=own)

    with ThreadPoolExecutor(3) as pool:
        for id, (prepare, action) in SITUATIONS.items():
            prepare(id)
            start = threading.Barrier(3)
            attempts = [pool.submit(attempt, action, id, start) for _ in range(3)]
            assert sum(attempt.result() is not None for attempt in attempts) == 1, id
            assert len(actions_taken(id)) == 1, id


def test_an_action_is_refused_if_a_rival_got_in_between_its_read_and_its_write(store):
    for id, (prepare, action) in SITUATIONS.items():
        prepare(id)
        act = partial(action, id, reason="the same words")
        with interrupted(store, act) as slow, pytest.raises(ActionRefused, match="has changed"):
            act(store=slow)
        assert len(actions_taken(id)) == 1, id


def test_a_slow_skip_does_not_land_on_the_step_that_failed_next(store):
    def rival():
        ops.skip("a", "charge", reason="refunded by hand")
        shop.set_fault("release")
        assert recover().failed == ["a"]

    shop.park("a")
    with interrupted(store, rival) as slow, pytest.raises(ActionRefused):
        ops.skip("a", "charge", reason="refunded by hand", store=slow)
    with pytest.raises(ActionRefused, match="not the failed step"):
        ops.skip("a", "charge", reason="refunded by hand")
    assert ops.get("a").failed_step.name == "reserve"


@pytest.mark.parametrize("name", ["charge", "refund", "CHARGE"])
def test_a_repeated_skip_does_not_land_on_another_call_of_the_same_step(name):
    two_charges_parked("a")
    ops.skip("a", name, reason="refunded by hand")
    recover()
    with pytest.raises(ActionRefused, match="charge#0"):
        ops.skip("a", name, reason="refunded by hand")
    assert ops.skip("a", "charge#0", reason="this one too").status == "compensating"


@pytest.mark.parametrize("step", ["charge", None])
def test_a_repeated_resolve_does_not_close_a_doubt_that_came_later(step):
    shop.set_fault("charge")
    with (order := Order()).transaction(id="a"):
        with suppress(ConnectionError):
            order.charge()
        order.reserve()
        ops.resolve("a", step, reason="no charge at the bank")
        with suppress(ConnectionError):
            order.charge()
    with pytest.raises(ActionRefused, match="charge#2"):
        ops.resolve("a", step, reason="no charge at the bank")
    assert ops.resolve("a", "charge#2", reason="nor this time").in_doubt == []


def test_a_click_on_a_stale_page_is_refused_although_the_status_is_the_same_again(store):
    shop.park("a")
    seen = ops.get("a").revision
    ops.retry("a", reason="click", revision=seen)
    shop.set_fault("refund")
    recover()
    with pytest.raises(ActionRefused, match="has changed"):
        ops.retry("a", reason="click", revision=seen)
    assert len(actions_taken("a")) == 1


def test_a_revision_does_not_carry_over_to_a_new_transaction_with_the_same_id():
    Order().run("a")
    seen = ops.get("a").revision
    ops.prune(0)
    Order().run("a")
    with pytest.raises(ActionRefused, match="has changed"):
        ops.undo("a", reason="click", revision=seen)


def test_two_operators_may_close_different_doubts_at_once(store):
    two_doubts("a")
    with interrupted(store, partial(ops.resolve, "a", 0, reason="first")) as slow:
        assert ops.resolve("a", 1, reason="second", store=slow).in_doubt == []
    assert [(entry.step_index, entry.reason) for entry in actions_taken("a")] == [(0, "first"), (1, "second")]


def test_a_slow_resolve_does_not_land_on_a_new_transaction_with_the_same_id(store):
    def rival():
        ops.resolve("a", reason="checked")
        ops.prune(0)
        shop.run(Order(), "a", charge="down")

    shop.run(Order(), "a", charge="down")
    with interrupted(store, rival) as slow, pytest.raises(ActionRefused):
        ops.resolve("a", "charge", reason="checked", store=slow)
    assert ops.get("a").in_doubt == ["charge"]


def test_of_an_undo_and_a_resume_exactly_one_wins(store):
    def resume(id):
        with saga.resume(id, wait=0) as tx:
            tx.saga.charge()

    shop.pause("resumed")
    with interrupted(store, partial(resume, "resumed")) as slow, pytest.raises(ActionRefused):
        ops.undo("resumed", reason="abandoned", store=slow)
    shop.pause("undone")
    ops.undo("undone", reason="abandoned")
    with pytest.raises(NotPaused):
        resume("undone")
    recover()
    assert (effects("resumed"), effects("undone")) == (["reserve", "charge"], ["reserve", "release"])


def test_a_resolve_closes_the_late_outcomes_that_it_saw_and_no_other(store):
    shop.park("a")
    ends_late(store, "a", 0)
    with interrupted(store, partial(ends_late, store, "a", 1)) as slow:
        record = ops.resolve("a", force=True, reason="written off", store=slow)
    assert (record.status, record.attention, record.in_doubt) == ("resolved", ["late_outcome"], ["charge"])
    assert ops.prune(0) == 0
    with pytest.raises(ActionRefused, match="charge#1"):
        ops.resolve("a", force=True, reason="written off")
    assert ops.resolve("a", "charge", reason="refunded too").attention == []


def test_a_skip_closes_its_steps_late_outcome_only_if_it_saw_it(store):
    for id in ("seen", "unseen"):
        shop.run(Ticket(), id, issue="down")
    ends_late(store, "seen", 1)
    assert ops.skip("seen", "issue", reason="issued by hand").attention == []
    with interrupted(store, partial(ends_late, store, "unseen", 1)) as slow:
        assert ops.skip("unseen", "issue", reason="issued by hand", store=slow).attention == ["late_outcome"]
