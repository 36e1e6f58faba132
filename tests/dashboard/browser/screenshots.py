"""Photographs every kind of page, wide and narrow: `python -m tests.dashboard.browser.screenshots FOLDER`.

The docs' images are `stopped-top.png` and `list-top.png`. They look best with the font Inter installed.
"""

import logging
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from opentelemetry.sdk.trace import TracerProvider
from playwright.sync_api import sync_playwright

from sagadsl import Backoff, Rejected, Saga, configure, flow, ops, recover, saga, step
from tests.dashboard.browser.conftest import FLAGS, Site
from tests.dashboard.browser.person import elsewhere, visit
from tests.dashboard.visitor import TOKEN
from tests.support.servers import program

BRISK = Backoff(base=0.01, cap=0.05)
down = {}


class NoCourier(Rejected):
    __module__ = "shop"


def call(name):
    time.sleep(0.02 + len(name) / 500 if down else 0)
    if name in down:
        raise down[name]


@saga(name="shop.Checkout", backoff=BRISK, max_compensation_attempts=5)
@dataclass
class Checkout(Saga):
    cents: int = 4200

    @step
    def reserve_stock(self):
        call("reserve_stock")

    @step.compensate
    def release_stock(self):
        call("release_stock")

    @step
    def charge_card(self):
        call("charge_card")
        return {"charge": "ch_3Nq", "cents": self.cents}

    @step.compensate
    def refund_card(self):
        call("refund_card")

    @step
    def award_points(self):
        call("award_points")

    @step.compensate
    def revoke_points(self):
        call("revoke_points")

    @step(pivot=True)
    def book_courier(self):
        call("book_courier")


@saga(name="shop.Wholesale", backoff=BRISK)
@dataclass
class Wholesale(Checkout):
    @flow
    def main(self):
        if "deploy" in down:
            self.charge_card()
        flow.parallel(self.reserve_stock, self.award_points)
        if not flow.receive("approval", timeout="3d", default=False):
            raise Rejected("not approved")
        self.charge_card()


def order(number, **faults):
    down.update(faults)
    with suppress(Exception):
        Checkout().run(f"order-{number}", labels={"customer": f"c-{number % 97}"}, actor="storefront")
    down.clear()


def fill_the_store():
    no_courier = NoCourier("no courier serves postcode IV27 4HP")
    for number in range(48000, 48240):
        order(number)
    for name in ("diverged", "late"):
        Wholesale().submit(f"wholesale-{name}")
    recover()
    saga.send("wholesale-late", "approval", False)
    saga.send("wholesale-late", "paid", {"cents": 4200}, key="evt_81")
    recover()
    saga.send("wholesale-diverged", "approval", True)
    down["deploy"] = None
    recover()
    down.clear()
    order(48255, charge_card=TimeoutError("the bank did not answer within 10 s"))
    order(48257, book_courier=TimeoutError("the courier did not answer within 10 s"))
    for number in (48258, 48260, 48261):
        order(
            number, book_courier=no_courier, refund_card=TimeoutError("the bank did not answer within 10 s")
        )


def add_waiting_work():
    Wholesale().submit("wholesale-311", lock="account-7", labels={"customer": "c-7", "region": "eu"})
    recover()
    Checkout().submit("order-6f1c2d9e-41b7-4a0e-9d53-0c8e7b5a10452", lock="account-7")


def main(folder):
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        configure(store=f"{scratch}/shop.db", tracer_provider=TracerProvider())
        site = Site()
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)
        page = browser.new_page(device_scale_factor=1.5, viewport={"width": 1320, "height": 800})

        def shoot(name, path=None, form=None, **query):
            if path is not None:
                visit(page, path, **query)
            if form:
                page.locator("summary strong", has_text=form).first.click()
            page.mouse.move(0, 0)
            for size, width in {"narrow": 390, "wide": 1320}.items():
                page.set_viewport_size({"width": width, "height": 800})
                page.screenshot(path=folder / f"{name}-{size}.png", full_page=True, scale="css")
            if name in ("stopped", "list"):
                page.locator(".store").evaluate("path => path.remove()")  # It is a scratch folder's.
                page.screenshot(path=folder / f"{name}-top.png")

        elsewhere(add_waiting_work)
        elsewhere(fill_the_store)
        page.goto(f"http://127.0.0.1:{site.port}/")
        shoot("sign-in")
        shoot("list", "", token=TOKEN)
        shoot("search", "search", id="10452")
        shoot("filtered", "", status="all", search="o", label="region=eu", since="today")
        shoot("retry-all", "retry-all")
        shoot("stopped", "transaction", id="order-48261")
        shoot("resolve", "transaction", "Resolve", id="order-48261", values=1)
        shoot("doubt", "transaction", "Close the doubt", id="order-48257")
        shoot("completed", "transaction", "Forget", id="order-48001")
        shoot("waiting", "transaction", "Send", id="wholesale-311")
        shoot("queued", "search", "Cancel", id="order-6f1c2d9e-41b7-4a0e-9d53-0c8e7b5a10452")
        shoot("diverged", "transaction", id="wholesale-diverged")
        shoot("unreceived", "transaction", "Close a message", id="wholesale-late")
        elsewhere(ops.hold, reason="restored from last night's snapshot", actor="dba")
        shoot("release-all", "release-all")
        shoot("held", "transaction", "Release", id="wholesale-311")
        page.click("#live")
        shoot("stale")
        site.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
