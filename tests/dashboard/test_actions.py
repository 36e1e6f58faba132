from contextlib import suppress

import pytest

from sagadsl import CompensationExhausted, ops, recover
from sagadsl.dashboard import bulk
from tests.dashboard import shop
from tests.dashboard.shop import IDS, provider
from tests.ops.shop import Ticket
from tests.ops.shop import run as run_in_shop


def deeds(id):
    return [(entry.kind, entry.actor, entry.reason) for entry in ops.get(id).history if entry.actor]


def pause(id):
    checkout = shop.Checkout()
    with checkout.transaction(id=id) as tx:
        checkout.reserve()
        tx.pause(timeout=3600)


@pytest.mark.parametrize(
    ("make", "offers", "remark"),
    [
        (shop.park, ["retry", "skip", "resolve"], "A worker or sagadsl recover carries it out"),
        (shop.fail_to_confirm, ["retry", "skip", "resolve"], "capture gave up after 2 attempts"),
        (shop.fail_past_pivot, ["skip", "resolve"], "It cannot be retried"),
        (shop.doubt, ["close_doubt"], "No attempt has shown whether it took effect"),
        (shop.complete, ["undo", "forget"], "Compensates award, charge, reserve, in that order"),
        (pause, ["undo"], "Waits to be resumed until"),
        (lambda id: shop.run(shop.Payout(), id), ["forget"], "cannot be undone: it is past its pivot"),
    ],
)
def test_just_the_actions_that_fit_are_offered(visitor, make, offers, remark):
    make("one")
    page = visitor.transaction("one")
    assert page.offers == offers
    assert remark in page.text
    assert visitor.open("/", status="all").ids == ["one"]


@pytest.mark.parametrize(
    ("make", "button", "kind", "calls"),
    [
        (shop.park, "Retry", "retried", ["refund", "release"]),
        (shop.park, "Skip", "skipped", ["release"]),
        (shop.complete, "Undo", "undo_requested", ["revoke", "refund", "release"]),
    ],
)
def test_an_action_is_recorded_once_and_left_to_recovery(store, visitor, make, button, kind, calls):
    make("order-1")
    provider.reset()
    form = visitor.transaction("order-1")
    page = visitor.act(form, button)
    assert "A worker or sagadsl recover carries it out" in page.one(role="status").text
    assert "waiting for recovery" in page.one(id="verdict").text
    assert "1 transaction waiting for recovery" in visitor.open("/").text
    assert visitor.act(form, button).code == 409
    assert provider.calls == []
    recover()
    assert provider.done_for("order-1") == calls
    assert deeds("order-1") == [(kind, "on-call", "it is safe now")]
    page = visitor.transaction("order-1")
    entry = page.one("ol", "trail").one("li", "deed").text
    assert "on-call" in entry and "it is safe now" in entry
    assert not page.all(role="status")


def test_a_stale_page_cannot_skip_the_step_that_failed_next(store, visitor):
    shop.park("order-1")
    stale = visitor.transaction("order-1")
    visitor.act(stale, "Skip")
    provider.down = {"release": ConnectionError()}
    recover()
    for button, typed in [
        ("Skip", {}),
        ("Retry", {}),
        ("Resolve", {"outcome": "undone"}),
        ("Retry", {"revision": None}),
    ]:
        page = visitor.act(stale, button, **typed)
        assert page.code == 409
        assert "Nothing was changed" in page.one(role="alert").text
    assert "release gave up" in page.one(id="verdict").text
    assert len(deeds("order-1")) == 1


@pytest.mark.parametrize("blank", ["reason", "actor"])
def test_an_action_needs_who_and_why_and_loses_nothing_typed(visitor, blank):
    shop.park("order-1")
    page = visitor.act(visitor.transaction("order-1"), "Retry", new_key="on", **{blank: "  "})
    assert page.code == 400 and deeds("order-1") == []
    visitor.submit(page, "Retry", **{blank: {"reason": "it is safe now", "actor": "on-call"}[blank]})
    assert deeds("order-1") == [("retried", "on-call", "it is safe now")]
    assert "with a new key" in visitor.transaction("order-1").text


def test_the_name_is_remembered_for_the_next_form(visitor):
    shop.park("order-1")
    shop.park("order-2")
    visitor.act(visitor.transaction("order-1"), "Retry", actor="équipe; nuit")
    assert visitor.transaction("order-2").form("Retry")[1]["actor"] == ["équipe; nuit"]


@pytest.mark.parametrize(("new_key", "keys"), [(None, 1), ("on", 2)])
@pytest.mark.parametrize("url", ["/transaction?id=order-1", "/retry-all"])
def test_a_retry_keeps_its_key_unless_asked(visitor, url, new_key, keys):
    shop.park("order-1")
    visitor.act(visitor.open(url), "Retry", new_key=new_key)
    recover()
    assert len({key for name, key in provider.keys if name == "refund"}) == keys


@pytest.mark.parametrize(
    ("outcome", "group", "steps"),
    [("undone", "Undone by hand", ["reserve", "charge"]), ("stands", "Known to stand", ["reserve"])],
)
def test_resolving_asks_what_became_of_the_steps(visitor, outcome, group, steps):
    shop.park("order-1")
    page = visitor.transaction("order-1")
    assert "what is in effect of reserve, charge" in page.text
    assert visitor.act(page, "Resolve").code == 400
    page = visitor.act(page, "Resolve", outcome=outcome)
    assert (ops.get("order-1").status, page.group(group)) == ("resolved", steps)


def test_a_form_that_is_both_stale_and_incomplete_comes_back_empty(visitor):
    shop.park("order-1")
    stale = visitor.transaction("order-1")
    visitor.act(stale, "Skip")
    provider.down = {"release": ConnectionError()}
    recover()
    page = visitor.act(stale, "Skip", actor="")
    assert page.code == 400 and page.form("Skip release")[1]["reason"] == [""]


def test_forgetting_and_releasing_all_need_their_tick(visitor):
    shop.complete("done")
    shop.park("parked")
    ops.hold(reason="restored")
    assert visitor.act(visitor.transaction("done"), "Erase").code == 400
    assert visitor.act(visitor.open("/release-all"), "Release").code == 400
    assert ops.get("parked").held and not ops.get("done").forgotten


def test_retry_all_leaves_out_what_needs_a_new_key(visitor):
    shop.run(shop.Payout(), "payout-1", transfer=TimeoutError())
    visitor.act(visitor.transaction("payout-1"), "Close the doubt", outcome="undone")
    assert "Left out: 1 failed transaction" in visitor.open("/retry-all").text
    assert "with a new key" in visitor.act(visitor.transaction("payout-1"), "Retry").text


def test_closing_a_doubt_closes_that_one_and_not_the_transaction(store, visitor):
    checkout = shop.Checkout()
    provider.down = {"award": TimeoutError(), "refund": ConnectionError()}
    with suppress(CompensationExhausted), checkout.transaction(id="order-1"):
        checkout.charge()
        with suppress(TimeoutError):
            checkout.award()
        checkout.award()
    page = visitor.transaction("order-1")
    second = page.one("form", aria_label="Close the doubt about award#2")
    assert visitor.act(page, second).code == 400  # No outcome is chosen.
    assert visitor.act(page, second, outcome="no_effect").group("Had no effect") == ["award#2"]
    record = ops.get("order-1")
    assert (record.status, list(record.doubts)) == ("compensation_failed", [1])


def test_skipping_a_block_that_failed_past_its_pivot_completes_it(visitor):
    shop.fail_past_pivot("payout-1")
    visitor.act(visitor.transaction("payout-1"), "Skip")
    recover()
    assert visitor.transaction("payout-1").one(id="verdict").text == "It completed."


def test_retry_all_takes_the_filtered_list(store, visitor):
    for id in IDS:
        shop.park(id)
    shop.doubt("doubtful")
    shop.fail_to_confirm("payout-1")
    page = visitor.open(visitor.open("/", saga="checkout").link("Retry all"))
    assert f"{len(IDS)} Checkout at refund" in page.text
    assert f"Retry recorded for {len(IDS)} transactions" in visitor.act(page, "Retry").text
    assert sorted(recover().recovered) == sorted(IDS)
    assert visitor.open("/").ids == ["payout-1", "doubtful"]
    for query in [{"saga": "checkout"}, {"status": "compensated"}]:
        assert "Retry all" not in visitor.open("/", **query).text
        assert "Nothing to retry" in visitor.open("/retry-all", **query).text


def test_retry_all_chooses_no_key_for_a_step_that_may_have_acted(visitor, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP", str(tmp_path))
    for id in ["doubted", "by-hand"]:
        run_in_shop(Ticket(), id, mail="down")
    ops.resolve("by-hand", "mail", reason="recalled")
    page = visitor.open("/retry-all")
    assert "Left out: 1 failed transaction" in page.text
    assert "may act twice under a new key" in visitor.act(page, "Retry", new_key="on").one(role="status").text
    assert {record.status for record in ops.find()} == {"completion_failed"}


def test_retry_all_touches_only_what_it_showed_and_only_once(visitor):
    for id in ["shown", "changed"]:
        shop.park(id)
    shop.fail_past_pivot("unfit")
    page = visitor.open("/retry-all")
    assert "Left out: 1 failed transaction" in page.text
    shop.park("later")
    ops.retry("changed", reason="first", actor="rival")
    provider.down = {"refund": ConnectionError()}
    recover()
    notice = visitor.act(page, "Retry").one(role="status").text
    assert "for 1 transaction." in notice and "Left alone: 1 transaction" in notice
    recover()
    assert visitor.act(page, "Retry").one(role="status").text.startswith("Left alone: 2")
    assert [len(deeds(id)) for id in ["shown", "changed", "later", "unfit"]] == [1, 1, 0, 0]


def test_retry_all_names_each_transaction_and_is_refilled_only_for_the_same_ones(visitor):
    shop.park("first")
    shop.park("second")
    page = visitor.open("/retry-all")
    assert [link.text for link in page.one("details").all("a")] == ["second", "first"]
    assert "new_key" in visitor.act(page, "Retry", actor=" ", new_key="on").form("Retry")[1]
    shop.park("later")
    refused = visitor.act(page, "Retry", actor=" ", new_key="on")
    assert "The list has also changed" in refused.text and "new_key" not in refused.form("Retry")[1]


def test_retry_all_goes_a_batch_at_a_time(visitor, monkeypatch):
    monkeypatch.setattr(bulk, "BATCH", 2)
    for number in range(3):
        shop.park(f"order-{number}")
    page = visitor.open("/retry-all")
    assert "More have failed" in page.text
    assert visitor.act(page, "Retry", reason="").code == 400
    assert visitor.act(page, "Retry").ids == ["order-0"]
    assert visitor.act(visitor.open("/retry-all"), "Retry").ids == []
