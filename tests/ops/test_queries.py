"""Reading records, and what needs attention."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from sagadsl import StoreUnavailable, UsageError, configure, ops, saga
from sagadsl.ops import queries
from tests.ops import shop
from tests.ops.shop import Order, Ticket


def ids(**filters):
    return [record.id for record in ops.find(**filters)]


def one_of_each():
    Order().run("done")
    shop.run(Order(), "undone", ship="refuses")
    shop.run(Order(), "doubt", charge="down")
    shop.park("parked")
    shop.run(Ticket(), "stuck", take="down")
    shop.pause("paused")


def test_a_record_tells_what_stands_what_was_tried_and_why_it_stopped(store):
    shop.park("a")
    record = ops.get("a")
    assert (record.saga, record.status) == ("tests.ops.shop.Order", "compensation_failed")
    assert record.trigger == "tests.ops.shop.SoldOut: ship"
    assert [(s.name, s.state, s.stands, s.attempts, s.compensation_attempts) for s in record.steps] == [
        ("reserve", "done", True, 1, 0),
        ("charge", "compensation_failed", True, 1, 2),
        ("ship", "rejected", False, 1, 0),
    ]
    assert record.failed_step.error == "ConnectionError: refund is down"
    assert json.loads(record.failed_step.result) == "receipt-77"
    assert [(name, json.loads(text)) for name, text in record.state] == [(record.saga, {"card": "card-4242"})]
    undoing = [(e.step, e.kind, e.attempt) for e in record.history if e.direction == "compensate"]
    assert undoing[:4] == [("charge", kind, n) for n in (1, 2) for kind in ("started", "failed")]
    assert "receipt-77" not in repr([record, record.steps, record.history])


def test_filters_combine_and_the_newest_comes_first(store):
    one_of_each()
    assert ids() == ["paused", "stuck", "parked", "doubt", "undone", "done"]
    assert ids(limit=2) == ["paused", "stuck"]
    assert ids(limit=0) == []
    assert ids(attention=True) == ["stuck", "parked", "doubt"]
    assert ids(attention=False) == ["paused", "undone", "done"]
    assert ids(status="compensated", attention=True, saga=Order, since="1h") == ["doubt"]
    for spelling in ("Compensation-Failed", "COMPENSATION_FAILED", " compensation failed"):
        assert ids(status=spelling) == ["parked"]
    assert ids(status="failed") == ["stuck", "parked"]
    assert ids(status="paused,completed") == ids(status=["paused", "completed"]) == ["paused", "done"]
    for spelling in (
        Ticket,
        "Ticket",
        "ticket",
        "shop.Ticket",
        "tests.ops.shop.Ticket",
        "tests.ops.shop:Ticket",
    ):
        assert ids(saga=spelling) == ["stuck"]
    for stranger in ("icket", "T_cket", "%", "' OR 1=1 --"):
        assert ids(saga=stranger) == []


def test_since_goes_by_the_last_change(store):
    Order().run("changed")
    Order().run("left")
    changed = ops.undo("changed", reason="fraud").updated_at - timedelta(microseconds=2)
    assert ids(since=changed) == ids(since=changed.isoformat().lower()) == ["changed"]
    for spelling in ("2h", "2 Hours ago", "1h 30m", 60, timedelta(days=1), "2001-01-01", "Yesterday"):
        assert ids(since=spelling) == ["left", "changed"]
    assert ids(since=datetime.now(UTC) + timedelta(hours=1)) == []
    assert ids(since=changed.timestamp()) == ids(since=str(changed.timestamp())) == ["changed"]
    assert ids(since=changed.date() - timedelta(2)) == ids(since="40 years") == ["left", "changed"]
    assert ids(since=changed.date() + timedelta(2)) == []


def test_pages_neither_repeat_nor_drop_a_record(store, monkeypatch):
    monkeypatch.setattr(queries, "PAGE", 2)
    for number in range(5):
        with saga.transaction(id=number):
            pass
    assert ids() == ["4", "3", "2", "1", "0"]
    assert ids(limit=3) == ["4", "3", "2"]
    assert ids(before=ops.get(2).cursor) == ["1", "0"]


@pytest.mark.parametrize(
    "wrong",
    [{"status": "don"}, {"since": "soon"}, {"since": "2026-13-45"}, {"limit": -1}, {"attention": "no"}],
    ids=str,
)
def test_a_filter_that_makes_no_sense_is_an_error_and_not_an_empty_list(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        ops.find(**wrong)


def test_what_waits_longer_than_alert_after_is_overdue_but_a_pause_or_a_live_step_is_not(store):
    shop.pause("paused")
    shop.park("waiting")
    ops.retry("waiting", reason="but no worker runs")
    assert ids(attention=True) == []
    configure(alert_after=0)
    with (order := Order()).transaction(id="live"):
        order.reserve()
        assert [(r.id, r.attention) for r in ops.find(attention=True)] == [("waiting", ["overdue"])]


def test_a_record_found_earlier_stays_as_it_was_found():
    shop.park("a")
    [record] = ops.find()
    ops.retry("a", reason="meanwhile")
    assert (record.status, record.damage, record.history[-1].details["to"]) == (
        "compensation_failed",
        None,
        "compensation_failed",
    )


def test_stats_count_statuses_attention_and_waiting_work(store):
    one_of_each()
    ops.undo("done", reason="fraud")
    stats = ops.stats()
    assert {status: number for status, number in stats.counts.items() if number} == {
        "compensating": 1,
        "compensated": 2,
        "compensation_failed": 1,
        "completion_failed": 1,
        "paused": 1,
    }
    assert (stats.attention, stats.waiting) == (3, 1)
    assert stats.compensating_age > 0


def test_a_store_that_is_named_must_exist(tmp_path):
    with pytest.raises(StoreUnavailable, match="no store there"):
        ops.find(store=tmp_path / "typo" / "store.db")
    assert not (tmp_path / "typo").exists()
