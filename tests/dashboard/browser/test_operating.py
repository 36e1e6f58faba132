"""An operator's work, on a dashboard that `sagadsl dashboard` serves."""

from urllib.parse import urlencode, urljoin

import pytest
from playwright.sync_api import expect

from sagadsl import ops, recover
from tests.dashboard import shop
from tests.dashboard.browser.person import elsewhere, go_to, open_form
from tests.dashboard.shop import HTML, provider

pytestmark = pytest.mark.slow


def act(page, action, reason):
    open_form(page, action, reason).get_by_role("button").dblclick()
    expect(page.get_by_role("status")).to_contain_text(f"{action} recorded")


def outage():
    shop.complete("order-fine")
    for number in range(200):
        shop.park(f"order-{number}")


def test_an_operator_clears_up_after_an_outage(start_dashboard, page):
    elsewhere(outage)
    referers = []
    page.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    page.goto(start_dashboard().link)
    expect(page.get_by_role("link", name="Needs attention 200")).to_be_visible()
    found = page.locator("a.id").all_inner_texts()
    while page.get_by_role("link", name="Older").count():
        with page.expect_navigation():
            page.get_by_role("link", name="Older").click()
        found += page.locator("a.id").all_inner_texts()
    assert found == [f"order-{number}" for number in reversed(range(200))]

    page.get_by_role("link", name="order-7", exact=True).click()
    expect(page.locator(".summary")).to_contain_text("ConnectionError: payments answered 503")
    expect(page.get_by_role("region", name="Known to stand").locator("li")).to_have_text(["reserve"])
    expect(page.get_by_role("region", name="Undone").locator("li")).to_have_text(["award"])

    page.get_by_role("link", name="Needs attention").click()
    page.get_by_role("link", name="Retry all").click()
    page.get_by_label("Reason").fill("payments are back")
    page.get_by_label("Your name").fill("night shift")
    page.get_by_role("button", name="Retry 200 transactions").click()
    expect(page.get_by_role("status")).to_contain_text("Retry recorded for 200 transactions")
    provider.down = {("order-7", "refund"): ConnectionError("the card is closed")}
    assert len(elsewhere(recover).recovered) == 199

    page.reload()
    expect(page.locator("a.id")).to_have_text(["order-7"])
    go_to(page, "order-7")
    act(page, "Skip", "refunded by bank transfer")
    go_to(page, "order-fine")
    act(page, "Undo", "the customer cancelled")
    assert sorted(elsewhere(recover).recovered) == ["order-7", "order-fine"]

    for id, trail in {
        "order-fine": ["night shift asked to undo the transaction the customer cancelled"],
        "order-7": [
            "night shift retried refund payments are back",
            "night shift skipped refund refunded by bank transfer",
        ],
    }.items():
        page.goto(urljoin(page.url, f"/transaction?id={id}"))
        expect(page.locator(".trail .deed > div")).to_have_text(trail)
    page.get_by_role("link", name="Needs attention").click()
    expect(page.get_by_role("heading", name="Nothing needs attention")).to_be_visible()
    assert ops.stats().counts["compensated"] == 201
    refunded = sorted(id for id, name in provider.calls if name == "refund")
    assert refunded == sorted({*found, "order-fine"} - {"order-7"})
    assert not any("token" in referer for referer in referers)


def test_awkward_text_runs_no_script_and_fits_any_screen(start_dashboard, page):
    ids = [HTML, "..", "W" * 255]
    for id in ids:
        elsewhere(shop.park, id, HTML + "e" * 500, HTML + "v" * 500)
    page.goto(start_dashboard().link)
    urls = ["/", "/retry-all", *(f"/transaction?{urlencode({'id': id, 'values': 1})}" for id in ids)]
    for url in urls:
        page.goto(urljoin(page.url, url))
        expect(page.locator("main")).to_contain_text(HTML)
        for width in [320, 800, 1400]:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, url
