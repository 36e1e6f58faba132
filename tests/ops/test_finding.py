"""Searching, naming a saga, and the order of a list."""

# ruff: noqa: RUF001

from datetime import UTC, datetime

import pytest

from sagadsl import UsageError, configure, ops, saga
from sagadsl.core.times import moment
from sagadsl.ops import queries
from sagadsl.store import finding
from sagadsl.store.searching import is_in
from tests.ops import shop
from tests.ops.shop import Order
from tests.ops.struggling import running
from tests.ops.test_queries import ids, one_of_each

IDS = [
    *("order-10452", "order-20452", "100%", "a_b", "axb", "back\\slash", "x[1]*?", "it's!", "(a|b).+^$"),
    *("ЗАКАЗ-7", "Éclair", "cafe\u0301", "Straße", "ΟΔΟΣ", "İzmir", "注文-1"),
]
FOUND = {
    "10452": ["order-10452"],
    " 10452\n": ["order-10452"],
    "0452": ["order-20452", "order-10452"],
    "ORDER-1": ["order-10452"],
    "%": ["100%"],
    "_": ["a_b"],
    "a_b": ["a_b"],
    "\\": ["back\\slash"],
    "[1]*?": ["x[1]*?"],
    "*": ["x[1]*?"],
    "'S!": ["it's!"],
    "|B).+^$": ["(a|b).+^$"],
    "заказ": ["ЗАКАЗ-7"],
    "éCLAIR": ["Éclair"],
    "CAFÉ": ["cafe\u0301"],
    "STRASSE": ["Straße"],
    "straße": ["Straße"],
    "οδος": ["ΟΔΟΣ"],
    "izmir": ["İzmir"],
    "文": ["注文-1"],
    "ЗАКАТ": [],
    "' OR 1=1 --": [],
}


def begin(id, name=None, **labels):
    with saga.transaction(id=id, name=name, labels=labels):
        pass


def test_any_part_of_an_id_is_found_in_any_letter_case_and_no_character_is_a_wildcard(store):
    for id in IDS:
        begin(id)
    assert {text: ids(search=text) for text in FOUND} == FOUND
    assert ids(search=10452) == ["order-10452"]


def test_the_search_that_needs_no_database_finds_the_same():
    assert {text: [id for id in reversed(IDS) if is_in(id, text.strip())] for text in FOUND} == FOUND


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_with_another_encoding_can_be_searched(postgres, encoding):
    postgres.execute(f"CREATE DATABASE {encoding} TEMPLATE template0 ENCODING '{encoding}'")
    configure(store=postgres.url(encoding.lower()))
    for id in ("Invoice-É", "other"):
        begin(id)
    assert ids(search="invoice-é") == ["Invoice-É"]


@pytest.mark.parametrize("order", ["began", "changed"])
def test_labels_are_searched_too_and_pages_neither_repeat_nor_drop_a_match(store, monkeypatch, order):
    monkeypatch.setattr(queries, "PAGE", 2)
    begin("müller-1")
    begin("a", customer="Müller", contact="müller@example.com")
    begin("b", customer="Meier")
    begin("müller-2", customer="MÜLLER")
    begin("c", customer="Hans Müller")
    begin("müller-3")
    assert ids(search="MÜLL", order=order) == ["müller-3", "c", "müller-2", "a", "müller-1"]
    assert ids(search="customer=me", order=order) == ids(search="=ME", order=order) == ["b"]
    assert ids(search="contac", order=order) == ids(search="act=", order=order) == ["a"]
    assert ids(search="müll", labels={"customer": "MÜLLER"}, order=order) == ["müller-2"]
    assert ids(search="müll", status="failed", order=order) == []


@pytest.mark.parametrize("wrong", [{"search": ""}, {"search": " "}, {"search": "x" * 999}, {"order": "up"}])
def test_a_search_that_would_match_everything_or_nothing_by_mistake_is_refused(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        ops.find(**wrong)


def test_an_old_transaction_that_has_just_changed_comes_first_by_change(store, monkeypatch):
    for number in range(7):
        Order().run(f"order-{number}", labels={"shop": "north"})
    for number in (3, 0):
        ops.undo(f"order-{number}", reason="fraud")
    expected = [f"order-{number}" for number in (0, 3, 6, 5, 4, 2, 1)]
    monkeypatch.setattr(queries, "PAGE", 2)
    for filters in ({}, {"search": "order"}, {"search": "nort"}, {"saga": Order}, {"since": "1h"}):
        assert ids(order="changed", **filters) == expected
        assert ids(order="changed", limit=1, **filters) == expected[:1]
    page = ops.find(order="changed", limit=3)
    assert [record.updated_at for record in page] == sorted((r.updated_at for r in page), reverse=True)
    ops.undo(page[-1].id, reason="It moves to the top, and the next page stays as it was.")
    assert ids(order="changed", before=page[-1].cursor) == expected[3:]
    with pytest.raises(UsageError, match="cursor"):
        ids(order="changed", before=ops.get("order-1").cursor)


def test_a_full_name_is_exact_and_short_names_tell_sagas_apart(store):
    names = ["shop.Order", "eu.shop.Order", "us.store.Order", "shop.Refund", "checkout v1.2"]
    for name in names:
        begin(name, name)
    assert ids(saga="shop.Order") == ids(saga="SHOP.order") == ["shop.Order"]
    assert ids(saga="Order") == ["us.store.Order", "eu.shop.Order", "shop.Order"]
    assert (ids(saga="checkout v1.2"), ids(saga="2")) == (["checkout v1.2"], [])
    short = ["shop.Order", "eu.shop.Order", "store.Order", "Refund", "checkout v1.2"]
    assert ops.sagas() == dict(zip(names, short, strict=True))
    assert [ids(saga=name) for name in short] == [[name] for name in names]


def test_a_class_is_exact_even_if_only_a_namesake_has_transactions():
    begin("stranger", "eu.tests.ops.shop.Order")
    assert ids(saga=Order) == []


def test_counts_obey_the_filters(store):
    one_of_each()
    shop.park("parked-too")
    begin("labelled", shop="north")
    for filters, counts, attention in (
        ({"saga": "Ticket"}, {"completion_failed": 1}, 1),
        ({"saga": "Ticket", "since": "2999-01-01"}, {}, 0),
        ({"labels": {"shop": "north"}, "since": "1h"}, {"completed": 1}, 0),
    ):
        stats = ops.stats(**filters)
        assert ({status: n for status, n in stats.counts.items() if n}, stats.attention) == (
            counts,
            attention,
        )


def test_a_display_can_have_a_time_read_in_the_zone_that_it_shows():
    midnight = datetime(2026, 12, 31, tzinfo=UTC).timestamp()
    for typed in ("2026-12-31", "2026-12-31 00:00:00", "2026-12-31 00:00:00Z", "2026-12-31T02:00+02:00"):
        assert moment(typed, "since", 0, UTC) == midnight
    assert ids(since=datetime.fromtimestamp(max(0, moment("0001-01-01", "since", 0, UTC)), UTC)) == []


def test_matches_behind_many_that_do_not_are_found_in_both_orders(store):
    begin("first", customer="rare")
    Order().run("rare-2")
    begin("third", customer="rare")
    for number in range(finding.LATEST_PAGES * 2):
        begin(f"other-{number}", customer="usual")
    assert ids(search="rare", limit=2) == ["third", "rare-2"]
    ops.undo("first", reason="fraud")
    assert ids(search="rare", limit=2, order="changed") == ["first", "third"]


def test_a_step_of_a_running_transaction_counts_as_a_change(store):
    with running("old") as (take_a_step, _):
        Order().run("new")
        take_a_step()
        assert ids(order="changed", limit=1) == ["old"]
