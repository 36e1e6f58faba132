"""Holding what is unfinished in a restored store, and releasing it."""

import signal
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from sagadsl import ActionRefused, UsageError, configure, ops, recover, saga, step
from tests.ops import shop
from tests.ops.shop import Order, effects
from tests.ops.test_rivals import interrupted
from tests.support.servers import eventually


@pytest.mark.slow
def test_recovery_leaves_what_is_held_alone_until_it_is_released(store):
    shop.crash("a")
    eventually(lambda: ops.stats().waiting)  # Its owner is known to be dead.
    Order().run("finished")
    assert ops.hold(reason="restored from Monday", actor="on-call") == 1
    assert ops.hold(reason="again") == 0
    assert (recover().recovered, effects("a")) == ([], ["reserve", "charge"])
    [record] = ops.find(attention=True)
    assert (record.id, record.attention, record.actions) == ("a", ["held"], ["resolve", "release"])
    assert record.held == "Held by on-call: restored from Monday"

    record = ops.release("a", reason="nothing was shipped", actor="on-call")
    last = record.history[-1]
    assert (last.kind, last.actor, last.reason) == ("hold_lifted", "on-call", "nothing was shipped")
    assert (record.held, ops.find(held=True)) == (None, [])
    assert (recover().recovered, effects("a")) == (["a"], ["reserve", "charge", "refund", "release"])
    with pytest.raises(ActionRefused, match="not held"):
        ops.release("a", reason="twice")


@pytest.mark.parametrize("leave", [shop.crash, shop.park, shop.pause])
def test_one_that_finished_in_the_original_is_closed_with_nothing_undone(store, leave):
    leave("a")
    before = effects("a")
    ops.hold(reason="restored")
    for action in (ops.retry, ops.skip, ops.undo):
        with pytest.raises(ActionRefused, match="release it first"):
            action("a", reason="because")
    with pytest.raises(ActionRefused, match="force"):
        ops.resolve("a", reason="it completed")
    record = ops.resolve("a", force=True, reason="it completed")
    assert (record.status, record.held, record.attention) == ("resolved", None, [])
    assert (recover().recovered, effects("a")) == ([], before)


def test_a_release_on_a_copied_file_lasts(sqlite_store, tmp_path):
    copy, order = tmp_path / "copy.db", Order()
    with order.transaction(id="a"):
        order.reserve()
        with closing(sqlite3.connect(sqlite_store)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    assert (recover(store=copy).recovered, ops.get("a", store=copy).attention) == ([], ["held"])
    ops.release("a", reason="the original is lost", store=copy)
    recover(store=copy)
    assert ops.get("a", store=copy).held is None


def test_an_owner_that_is_alive_keeps_its_transaction_through_a_hold_and_a_release(store):
    with (order := Order()).transaction(id="a"):
        order.reserve()
        ops.hold(reason="by mistake")
        ops.release("a", reason="it was no snapshot")
        order.charge()
    assert (ops.get("a").status, ops.get("a").attention) == ("completed", [])


def test_each_hold_alerts_once(store):
    alerts = []
    configure(on_alert=alerts.append)
    shop.pause("a")
    for reason in ("first", "second"):
        ops.hold(reason=reason, actor="on-call")
        recover(), recover()
        ops.release("a", reason="checked")
    assert [(alert.cause, alert.detail) for alert in alerts] == [
        ("held", "Held by on-call: first"),
        ("held", "Held by on-call: second"),
    ]


def test_of_two_releases_at_once_one_is_refused(store):
    shop.pause("a")
    ops.hold(reason="restored")
    release = partial(ops.release, "a", reason="checked")
    with interrupted(store, release) as slow, pytest.raises(ActionRefused, match="has changed"):
        release(store=slow)
    assert [entry.kind for entry in ops.get("a").history].count("hold_lifted") == 1


def test_a_hold_needs_a_reason():
    with pytest.raises(UsageError, match="reason"):
        ops.hold(reason=" ")


@pytest.mark.parametrize(
    "act",
    [partial(action, "a") for action in (ops.retry, ops.skip, ops.resolve, ops.undo, ops.release)]
    + [ops.hold, partial(ops.prune, 0)],
)
def test_an_action_is_refused_in_a_signal_handler_that_has_interrupted_the_library(act):
    @saga
    class Signalled:
        @step
        def work(self):
            signal.raise_signal(signal.SIGUSR1)

    shop.park("a")
    before = ops.get("a").revision
    previous = signal.signal(signal.SIGUSR1, lambda number, frame: act(reason="shutting down"))
    try:
        with pytest.raises(UsageError, match="signal handler"):
            Signalled().run()
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert (ops.get("a").revision, ops.get("a").held) == (before, None)
