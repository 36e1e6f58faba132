"""Deleting what is finished, and nothing else."""

import signal
import subprocess
import sys
from functools import partial

import pytest

from sagadsl import DuplicateTransaction, UsageError, configure, ops
from sagadsl.ops import actions
from sagadsl.store.location import shared_store
from tests.ops import shop
from tests.ops.shop import Order, Ticket
from tests.ops.test_queries import ids, one_of_each
from tests.ops.test_rivals import interrupted
from tests.support.servers import ROOT

KILLED_AFTER_ONE_PAGE = """
import os
from sagadsl import ops
ops.actions.PRUNE_PAGE = 2
ops.prune(0, progress=lambda deleted: os.kill(os.getpid(), 9))
"""


def test_only_what_is_finished_old_and_needs_no_attention_is_deleted(store, monkeypatch):
    monkeypatch.setattr(actions, "PRUNE_PAGE", 1)
    one_of_each()
    with (order := Order()).transaction(id="live"):
        order.reserve()
        assert ops.prune("1h") == 0
        assert ops.prune(0) == 2
        assert ids() == ["live", "paused", "stuck", "parked", "doubt"]
    ops.resolve("doubt", reason="checked")
    ops.resolve("parked", force=True, reason="written off")
    assert ops.prune(0) == 3
    assert ids() == ["paused", "stuck"]


def test_age_counts_from_the_last_thing_an_operator_did(store, monkeypatch):
    shop.run(Order(), "a", charge="down")
    closed = ops.resolve("a", reason="checked").history[-1].at.timestamp()
    for late, deleted in ((-1e-5, 0), (1e-5, 1)):
        monkeypatch.setattr(shared_store(store), "now", partial(float, closed + 3600 + late))
        assert ops.prune("1h") == deleted


def test_after_a_kill_during_a_prune_a_reused_id_inherits_nothing(store):
    alerts = []
    configure(on_alert=alerts.append)
    for id in "abcd":
        shop.run(Order("old card"), id, charge="down")
        ops.resolve(id, reason="checked")
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_ONE_PAGE], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL

    assert [(record.id, record.damage) for record in ops.find()] == [("d", None), ("c", None)]
    with pytest.raises(DuplicateTransaction):
        Ticket().run("c")
    shop.run(Order("new card"), "a", charge="down")
    record = ops.get("a")
    assert record.in_doubt == ["charge"]
    assert [entry for entry in record.history if entry.actor] == []
    assert "old card" not in str(record.state)
    assert len(set(shop.keys("a", "charge"))) == 2
    assert [alert.id for alert in alerts] == [*"abcd", "a"]


def test_an_undo_that_loses_to_a_prune_is_refused_and_leaves_nothing(store):
    Order().run("a")
    with interrupted(store, lambda: ops.prune(0)) as slow, pytest.raises(ops.ActionRefused):
        ops.undo("a", reason="fraud", store=slow)
    assert ids() == []


@pytest.mark.parametrize("age", [-1, None, "", "a while"])
def test_an_age_that_makes_no_sense_deletes_nothing(age):
    Order().run("a")
    with pytest.raises(UsageError, match="older_than"):
        ops.prune(age)
    assert ids() == ["a"]


@pytest.mark.parametrize("age", ["30", "6M"])
def test_an_age_that_may_mean_days_or_months_is_not_taken_for_seconds_or_minutes(age):
    with pytest.raises(UsageError, match="Spell out the unit"):
        ops.prune(age)
