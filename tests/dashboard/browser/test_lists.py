"""Finding transactions, and a list that stays current or says that it is not."""

import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from sagadsl import Saga, configure, ops, recover, saga, step
from sagadsl.dashboard import listing
from tests.dashboard import shop
from tests.dashboard.browser.person import await_refresh, elsewhere, ids, search, submit, visit
from tests.dashboard.shop import provider

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("site")]


def park(*names):
    for id in names:
        elsewhere(shop.park, id)


def finish(id):
    elsewhere(ops.retry, id, reason="fixed")
    elsewhere(recover)


def test_part_of_an_id_or_of_a_label_is_found_and_a_long_id_shows_its_end(page):
    long = "order-" + "0123456789" * 9 + "-10452"
    park("order-10452", long, "order-7")
    elsewhere(shop.Checkout().run, "labelled", labels={"customer": "Acme-17"})
    search(page, " 10452 ")
    expect(ids(page)).to_have_text([long, "order-10452"])
    for width in [320, 1400]:
        page.set_viewport_size({"width": width, "height": 800})
        assert ids(page).first.evaluate("id => id.scrollWidth <= id.clientWidth")
    search(page, "acme")
    expect(ids(page)).to_have_text(["labelled"])
    expect(page.locator(".list")).to_contain_text("customer=Acme-17")
    search(page, "order-8")
    expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()


def test_a_list_refreshes_and_keeps_the_focus(page):
    park("a", "b", "c")
    page.reload()
    page.get_by_role("button", name="Filter").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    finish("c")
    await_refresh(page)
    expect(ids(page)).to_have_text(["b", "a"])
    expect(page.locator(":focus")).to_have_text("b")
    finish("b")
    await_refresh(page)
    expect(page.locator(":focus")).to_have_text("a")

    page.get_by_label("Saga").fill("Check")
    finish("a")
    await_refresh(page)
    expect(page.get_by_role("heading", name="Nothing needs attention")).to_be_visible()
    expect(page.get_by_label("Saga")).to_be_focused()
    expect(page.get_by_label("Saga")).to_have_value("Check")
    expect(page.locator("#live")).to_have_text("Live")


def test_a_list_says_since_when_and_why_it_is_stale(page, site, tmp_path):
    def is_stale(why):
        await_refresh(page)
        expect(page.locator("#live")).to_have_text("Out of date")
        expect(page.locator("#stale")).to_contain_text(re.compile(rf"as of [\d-]+ [\d:]+ UTC\. {why}"))

    park("a")
    page.reload()
    ids(page).select_text()
    park("b")
    is_stale("Updates wait while text is selected")
    page.evaluate("getSelection().empty()")
    site.stop()
    is_stale("The server is not answering")
    site.start()
    await_refresh(page)
    expect(ids(page)).to_have_text(["b", "a"])
    expect(page.locator("#stale")).to_be_hidden()
    configure(store=tmp_path)  # A folder is no store.
    is_stale("The store is not answering")


def test_a_server_that_hangs_is_not_shown_as_live(page):
    page.route(page.url, lambda route: None)
    with page.expect_request(page.url):
        page.clock.fast_forward(10_000)
    page.clock.fast_forward(10_000)
    expect(page.locator("#stale")).to_contain_text("The server is slow to answer")


@pytest.fixture(params=["Pacific/Kiritimati", "Etc/GMT+12"])
def far_from_utc(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


def test_a_time_is_read_in_the_zone_that_the_page_shows_and_echoed(page, far_from_utc):
    park("order-1")
    changed = elsewhere(ops.get, "order-1").updated_at
    day, later = f"{changed:%Y-%m-%d}", changed + timedelta(minutes=1)
    for typed, echo, found in [
        (day, f"{day} 00:00:00", 1),
        (f"{changed:%Y-%m-%d %H:%M:%S} UTC", f"{changed:%Y-%m-%d %H:%M:%S}", 1),
        (f"{changed:%Y-%m-%d %H:%M}", f"{changed:%Y-%m-%d %H:%M}:00", 1),
        (f"{later:%Y-%m-%d %H:%M}", f"{later:%Y-%m-%d %H:%M}:00", 0),
        ("0001-01-01", "0001-01-01 00:00:00", 1),
        ("9999-12-31T23:59-12:00", f"{datetime.max.replace(tzinfo=UTC):%Y-%m-%d %H:%M:%S}", 0),
    ]:
        assert visit(page, since=typed).status == 200, typed
        expect(page.locator(".echo")).to_have_text(f"Changed since {echo} UTC")
        expect(ids(page)).to_have_count(found)


def test_an_old_order_whose_undo_fails_now_comes_first(page):
    elsewhere(shop.complete, "old")
    park("newer", "newest")
    elsewhere(ops.undo, "old", reason="returned")
    provider.down = {"refund": ConnectionError()}
    elsewhere(recover)
    page.reload()
    expect(ids(page)).to_have_text(["old", "newest", "newer"])


def test_counts_follow_the_filters_and_pages_turn_both_ways(page, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 2)
    elsewhere(shop.fail_to_confirm, "payout")
    park(*"abcde")
    visit(page, saga="Checkout")
    expect(page.get_by_role("link", name="Needs attention 5")).to_be_visible()
    expect(page.get_by_role("link", name="Completion failed 0")).to_be_visible()
    assert page.locator("#sagas option[value=Payout]").count() == 1
    for link, shown in [("Older", "cb"), ("Older", "a"), ("Newer", "cb"), ("Newer", "ed")]:
        page.get_by_role("link", name=link).click()
        expect(ids(page)).to_have_text(list(shown))
    expect(page.get_by_role("link", name="Newer")).to_have_count(0)


def test_a_finished_retry_ends_on_good_news(page):
    park("a")
    visit(page, "retry-all", saga="Checkout")
    page.get_by_label("Reason").fill("payments are back")
    submit(page.get_by_role("form", name="Retry all"))
    expect(page.locator("main")).to_contain_text("1 transaction waiting for recovery")
    elsewhere(recover)
    await_refresh(page)
    expect(page.get_by_role("heading", name="None of these needs attention")).to_be_visible()
    expect(page.locator("main .banner")).to_have_count(0)


class Stuck(Saga):
    @step
    def charge(self): ...

    @step.compensate
    def refund(self):
        raise ConnectionError

    @step
    def ship(self):
        raise shop.NoCourier


def test_sagas_with_like_names_are_told_apart(page):
    for number, name in enumerate(["shop.Order", "eu.shop.Order", "checkout v1.2"]):
        kind = saga(name=name, **shop.QUICK)(type(f"Stuck{number}", (Stuck,), {"__module__": __name__}))
        elsewhere(shop.run, kind(), f"order-{number}")
    page.reload()
    expect(page.locator(".list th small")).to_have_text(["checkout v1.2", "eu.shop.Order", "shop.Order"])
    page.get_by_role("link", name="Retry all").click()
    page.locator(".groups li", has_text="order-0").get_by_role("link", name="Only this saga").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Retry 1 failed transaction")
    page.get_by_label("Reason").fill("payments are back")
    submit(page.get_by_role("form", name="Retry all"))
    assert [record.id for record in elsewhere(ops.find, status="compensating")] == ["order-0"]


def test_held_work_is_released_all_at_once(page):
    for id in "ab":
        elsewhere(shop.Checkout().submit, id)
    elsewhere(ops.hold, reason="restored from a snapshot")
    page.reload()
    page.get_by_role("link", name="Release all held").click()
    expect(page.locator("main")).to_contain_text("may undo the steps")
    page.get_by_label("Reason").fill("the original is gone")
    page.get_by_label("I have checked").check()
    submit(page.get_by_role("form", name="Release all"))
    expect(page.get_by_role("status")).to_contain_text("Release recorded for 2 transactions")
    assert sorted(elsewhere(recover).recovered) == ["a", "b"]
    visit(page, "transaction", id="a")
    expect(page.locator(".trail .deed p")).to_contain_text("on-call released the transaction")
    expect(page.locator(".trail .deed q")).to_have_text("the original is gone")
