import asyncio
import itertools
import sqlite3
import time
from contextlib import closing
from uuid import uuid4

import httpx
import pytest
from sqlalchemy import NullPool
from sqlalchemy.ext.asyncio import create_async_engine

import sagadsl
from examples.checkout import order as order_module
from examples.checkout import shop, tables
from examples.checkout.order import Order, take_payment
from examples.checkout.servers import Server
from sagadsl import ops, resource
from sagadsl.testing import verify
from tests.examples.kills import killed
from tests.support.servers import eventually

SEVEN_ORDERS = """\
1. Ordered, sent again, then paid
  again:    202, the same address
  ordered:  order suspended; payment open; 9 free, 1 held, 0 shipped
  paid:     order completed; payment paid; 9 free, 0 held, 1 shipped
2. The webhook comes before the order waits for it
  paid:     order completed; payment paid; 8 free, 0 held, 2 shipped
3. The webhook comes twice at once
  ordered:  order suspended; payment open; 7 free, 1 held, 2 shipped
  paid:     order completed; payment paid; 7 free, 0 held, 3 shipped
4. More than the shop has
  after:    order compensated; payment none; 7 free, 0 held, 3 shipped
  reason:   Out of stock.
5. A declined card, and the same request again
  after:    order compensated; payment none; 7 free, 0 held, 3 shipped
  reason:   The card was declined.
  again:    202, the same address
  after:    order compensated; payment none; 7 free, 0 held, 3 shipped
  reason:   The card was declined.
6. SIGKILL right after the 202
  paid:     order completed; payment paid; 6 free, 0 held, 4 shipped
7. The money comes after the order has expired
  expired:  order compensated; payment cancelled; 6 free, 0 held, 4 shipped
  reason:   Not paid in time.
  paid:     order compensated; payment refunded; 6 free, 0 held, 4 shipped
  reason:   Not paid in time.
"""


@pytest.fixture(scope="module")
def provider():
    """It sends no webhooks, so each test decides when they come."""
    with Server("provider") as server:
        server.start()
        yield server


class World:
    def __init__(self, path, provider):
        self.path, self.provider = path, provider

    async def open(self):
        """Its clients keep no connection, so there is nothing to close."""
        engine = create_async_engine(f"sqlite+aiosqlite:///{self.path}", poolclass=NullPool)
        await tables.set_up(engine)
        options = {"headers": {"Connection": "close"}, "timeout": 60, "trust_env": False, "verify": False}
        self.payments = resource("payments", httpx.AsyncClient(base_url=self.provider.url, **options))

    def order(self, id):
        return Order(id, "teapot", 1, None, self.payments)

    async def place(self, id):
        """Take an order as far as its wait, and return the id of its payment."""
        await self.order(id).submit_async(id, on_duplicate="join")
        await sagadsl.recover_async()
        return self.payment(id)[0]

    def payment(self, id):
        """The id and the state of the order's payment."""
        found = self.provider.http.get("/payments", params={"order": id}).json()
        assert len(found) <= 1
        return next(((key, payment["state"]) for key, payment in found.items()), (None, None))

    def pay(self, payment_id):
        self.provider.http.post(f"/payments/{payment_id}/pay").raise_for_status()

    def sql(self, statement):
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(statement).fetchone()

    def restock(self):
        self.sql("DELETE FROM shipments")
        self.sql("UPDATE products SET free = 10, held = 0")

    def stock(self):
        """Free, held and shipped."""
        return self.sql("SELECT free, held, (SELECT count(*) FROM shipments) FROM products")


@pytest.fixture
def world(tmp_path, provider):
    return World(tmp_path / "shop.db", provider)


@pytest.fixture
def id():
    return str(uuid4())


@pytest.fixture
def browser(world, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"sqlite+aiosqlite:///{world.path}")
    monkeypatch.setenv("PAYMENTS_URL", world.provider.url)
    return httpx.AsyncClient(transport=httpx.ASGITransport(shop.app), base_url="http://shop")


def post(browser, key, **basket):
    return browser.post("/orders", json={"sku": "teapot", **basket}, headers={"Idempotency-Key": key})


def answer(response):
    return response.status_code, response.headers["Location"], response.json()


@pytest.mark.slow
def test_seven_orders_with_repeats_a_kill_and_early_repeated_and_late_webhooks(demonstrate):
    assert demonstrate("checkout") == SEVEN_ORDERS


@pytest.mark.parametrize("story", ["pay expire", "pay expire webhook", "expire pay webhook webhook"])
async def test_an_expired_order_is_refunded_whichever_notices_first(world, id, story, saga_store):
    await world.open()
    payment = await world.place(id)
    for event in story.split():
        if event == "pay":
            world.pay(payment)
        elif event == "webhook":
            await take_payment(world.payments, payment)
        else:
            with pytest.raises(sagadsl.NoMessage):
                await sagadsl.saga.handle(id).result_async()  # The store's clock jumps to the deadline.
    assert world.payment(id)[1] == "refunded"
    assert (ops.get(id).status, world.stock(), ops.get(id).attention) == ("compensated", (10, 0, 0), [])


async def test_a_webhook_refunds_no_order_that_a_person_has_sent_on_or_closed(world, id, saga_store):
    await world.open()
    sent_on, closed = await world.place(id), await world.place(other := str(uuid4()))
    world.pay(sent_on)
    ops.send(id, "paid", reason="The webhook is late.")
    await sagadsl.recover_async()
    await take_payment(world.payments, sent_on)

    world.pay(closed)
    ops.hold(reason="It was restored.")
    ops.resolve(other, force=True, reason="It was shipped in the original.")
    with pytest.raises(sagadsl.NotReceiving):
        await take_payment(world.payments, closed)
    assert (ops.get(id).status, world.payment(id)[1], world.payment(other)[1]) == (
        "completed",
        "paid",
        "paid",
    )


@pytest.mark.slow
async def test_a_payment_between_the_deadline_and_the_rollback_is_refunded_and_listed(world, id, monkeypatch):
    monkeypatch.setenv("PAY_WITHIN", "3s")
    await world.open()
    payment = await world.place(id)
    eventually(lambda: ops.get(id).due_at.timestamp() < time.time())
    world.pay(payment)
    await take_payment(world.payments, payment)
    await sagadsl.recover_async()
    assert (world.payment(id)[1], world.stock()) == ("refunded", (10, 0, 0))
    assert (ops.get(id).status, ops.get(id).attention) == ("compensated", ["unreceived"])


async def test_a_double_click_orders_once_and_bad_requests_and_webhooks_change_nothing(world, id, browser):
    async with shop.lifespan(shop.app), browser:
        clicks = await asyncio.gather(post(browser, id), post(browser, id))
        assert [answer(click) for click in clicks] == [(202, f"/orders/{id}", {"order": id})] * 2
        await asyncio.to_thread(eventually, lambda: ops.get(id).status == "suspended")
        for payment in (world.payment(id)[0], str(uuid4())):
            assert (await browser.post("/webhooks/paid", json={"payment": payment})).status_code == 204
        assert (await post(browser, id, quantity=2)).status_code == 422
        assert (await post(browser, str(uuid4()), quantity=-1)).status_code == 422
        assert (await browser.post("/orders", json={"sku": "teapot"})).status_code == 422
        assert (await browser.get(f"/orders/{uuid4()}")).status_code == 404
    assert ([record.status for record in ops.find()], world.stock()) == (["suspended"], (9, 1, 0))


async def test_a_repeat_of_a_declined_order_gets_the_first_answer_and_runs_nothing(world, id, browser):
    declined = {"status": "compensated", "reason": "The card was declined."}
    async with shop.lifespan(shop.app), browser:
        first = await post(browser, id, saved_card="expired")
        await asyncio.to_thread(eventually, lambda: ops.get(id).status == "compensated")
        revision = ops.get(id).revision
        assert answer(await post(browser, id, saved_card="expired")) == answer(first)
        assert (await browser.get(first.headers["Location"])).json() == declined
    assert (ops.get(id).revision, world.stock()) == (revision, (10, 0, 0))


@pytest.mark.slow
def test_orders_that_were_answered_with_202_are_shipped_after_a_kill(world):
    settings = {"DATABASE_URL": f"sqlite+aiosqlite:///{world.path}", "PAYMENTS_URL": world.provider.url}
    keys = [str(uuid4()) for _ in range(5)]
    with Server("shop") as server:
        server.start(**settings)
        assert [post(server.http, key).status_code for key in keys] == [202] * 5
        server.kill()
        server.start(**settings)
        for key in keys:
            world.pay(payment := eventually(lambda key=key: world.payment(key)[0]))
            server.http.post("/webhooks/paid", json={"payment": payment}).raise_for_status()
        eventually(lambda: len(ops.find(status="completed")) == 5)
    assert (world.stock(), ops.find(attention=True)) == ((5, 0, 5), [])


@pytest.mark.slow
def test_after_a_kill_between_any_two_lines_an_accepted_order_is_shipped_once(world):
    async def buy(id):
        """Go on from wherever the order is. The provider delivers until it is acknowledged."""
        await sagadsl.recover_async()
        payment, state = world.payment(id)
        if state == "open":
            world.pay(payment)
        await take_payment(world.payments, payment)
        await sagadsl.recover_async()

    asyncio.run(world.open())
    for line in itertools.count(1):
        id = str(uuid4())
        world.restock()
        asyncio.run(world.order(id).submit_async(id))
        if not killed(lambda id=id: asyncio.run(buy(id)), line, of=[order_module]):
            break
        asyncio.run(buy(id))
        assert (ops.get(id).status, world.payment(id)[1]) == ("completed", "paid"), line
        assert (world.stock(), ops.find(attention=True)) == ((9, 0, 1), []), line
    assert line > 20


@pytest.mark.slow
def test_verify_passes_the_order(world):
    asyncio.run(world.open())

    def setup():
        world.restock()
        return str(uuid4())

    async def run(id):
        handle = await world.order(id).submit_async(id)
        await sagadsl.saga.send_async(id, "paid")
        await handle.result_async()

    def observe(id):
        return {"stock": world.stock(), "is_payable": world.payment(id)[1] == "open"}

    report = verify(setup, run, observe, late=True)
    assert all("Order.ship" in case.name for case in report.for_a_person)
    assert sum("lands-late" in case.name for case in report) == 2
