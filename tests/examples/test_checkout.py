import asyncio
import itertools
import sqlite3
import time
from contextlib import closing
from functools import partial
from uuid import uuid4

import httpx
import pytest
from sqlalchemy import NullPool
from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine

import sagadsl
from examples.checkout import order as order_module
from examples.checkout import shop, tables
from examples.checkout.order import Order, place, take_payment
from examples.checkout.servers import Server
from sagadsl import ops, resource, saga
from sagadsl.testing import verify
from tests.examples.kills import killed
from tests.support.servers import eventually

SIX_ORDERS = """\
1. Ordered, then paid
  ordered:  order paused; payment open; 9 free, 1 held, 0 shipped
  paid:     order completed; payment paid; 9 free, 0 held, 1 shipped
2. The webhook comes before the order has paused
  paid:     order completed; payment paid; 8 free, 0 held, 2 shipped
3. The webhook comes twice at once
  paid:     order completed; payment paid; 7 free, 0 held, 3 shipped
4. More than the shop has
  refused:  Out of stock.
  after:    order compensated; payment not requested; 7 free, 0 held, 3 shipped
5. SIGKILL while the order is paused; the customer pays while the shop is down
  paid:     order completed; payment paid; 6 free, 0 held, 4 shipped
6. The money comes after the order has expired
  expired:  order compensated; payment cancelled; 6 free, 0 held, 4 shipped
  paid:     order compensated; payment refunded; 6 free, 0 held, 4 shipped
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
        self.sessions = resource("sessions", async_sessionmaker(engine))
        async with self.sessions.begin() as session:
            await tables.set_up(session)
        options = {"headers": {"Connection": "close"}, "timeout": 60, "trust_env": False, "verify": False}
        self.payments = resource("payments", httpx.AsyncClient(base_url=self.provider.url, **options))

    def order(self, id):
        return Order(id, "teapot", 1, self.sessions, self.payments)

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


@pytest.mark.slow
def test_six_orders_with_early_repeated_and_late_webhooks_and_a_kill(demonstrate):
    assert demonstrate("checkout") == SIX_ORDERS


async def test_a_webhook_that_comes_before_the_pause_ships_once_the_order_has_paused(world, id):
    await world.open()
    asked = asyncio.Event()

    async def webhook():
        await asked.wait()
        while not await take_payment(world.payments, world.payment(id)[0]):
            pass

    delivery = asyncio.create_task(webhook())
    order = world.order(id)
    async with order.transaction(id=id) as tx:
        world.pay(await order.request_payment(await order.reserve(), False))
        asked.set()
        assert not (await asyncio.wait([delivery], timeout=0.1))[0]
        tx.pause(timeout="1h")
    await delivery
    assert (ops.get(id).status, world.payment(id)[1], world.stock()) == ("completed", "paid", (9, 0, 1))


async def test_a_webhook_is_not_acknowledged_while_the_order_could_go_either_way(world, id, monkeypatch):
    await world.open()
    world.pay(payment := await place(world.order(id), "1h"))
    monkeypatch.setattr(saga, "resume", partial(saga.resume, wait=0))
    async with saga.resume(id) as rival:
        assert not await take_payment(world.payments, payment)
        assert world.payment(id)[1] == "paid"
        rival.abort("the parcel cannot be sent")
    assert await take_payment(world.payments, payment)
    assert (world.payment(id)[1], world.stock()) == ("refunded", (10, 0, 0))


@pytest.mark.parametrize(
    "story", ["pay worker", "pay worker webhook", "pay webhook", "worker pay webhook webhook"]
)
async def test_an_expired_order_is_refunded_whichever_notices_first(world, id, story):
    await world.open()
    payment = await place(world.order(id), "1ms")
    eventually(lambda: ops.get(id).due_at.timestamp() < time.time())
    for event in story.split():
        if event == "pay":
            world.pay(payment)
        elif event == "webhook":
            assert await take_payment(world.payments, payment)
        else:
            await sagadsl.recover_async()
    assert world.payment(id)[1] == "refunded"
    await sagadsl.recover_async()
    assert (ops.get(id).status, world.stock()) == ("compensated", (10, 0, 0))


async def test_the_shop_ignores_a_double_click_and_webhooks_for_unpaid_or_unknown_payments(
    world, id, monkeypatch
):
    monkeypatch.setenv("DATABASE_URL", f"sqlite+aiosqlite:///{world.path}")
    monkeypatch.setenv("PAYMENTS_URL", world.provider.url)
    browser = httpx.AsyncClient(transport=httpx.ASGITransport(shop.app), base_url="http://shop")
    async with shop.lifespan(shop.app), browser:
        clicks = await asyncio.gather(*(browser.put(f"/orders/{id}", json={"sku": "teapot"}) for _ in "12"))
        assert sorted(click.status_code for click in clicks) == [201, 409]
        for payment in (world.payment(id)[0], str(uuid4())):
            assert (await browser.post("/webhooks/paid", json={"payment": payment})).status_code == 204
        for basket, status in [({"sku": "teapot", "quantity": -1}, 422), ({"sku": "kettle"}, 409)]:
            assert (await browser.put(f"/orders/{uuid4()}", json=basket)).status_code == status
    assert (ops.get(id).status, world.stock()) == ("paused", (9, 1, 0))


@pytest.mark.slow
def test_after_a_kill_between_any_two_lines_an_order_is_shipped_or_refunded_or_listed(world):
    async def buy(id):
        world.pay(payment := await place(world.order(id), "1h"))
        await take_payment(world.payments, payment)

    async def restart(id):
        """The customer pays in any case, and the provider delivers until it is acknowledged."""
        await sagadsl.recover_async()
        payment, state = world.payment(id)
        if state in ("open", "cancelled"):
            world.pay(payment)
        assert payment is None or await take_payment(world.payments, payment)
        statuses = [record.status for record in ops.find(limit=1) if record.id == id]
        if statuses == ["completion_failed"]:  # killed at the pivot, so a person sees to the parcel
            assert [record.id for record in ops.find(attention=True)] == [id]
            world.sql(f"INSERT OR IGNORE INTO shipments VALUES ('{id}', 'teapot', 1)")
            ops.skip(id, step="ship", reason="The parcel has gone.")
            await sagadsl.recover_async()
        return statuses[0] if statuses else "never begun"

    asyncio.run(world.open())
    seen = set()
    for line in itertools.count(1):
        id = str(uuid4())
        world.restock()
        if not killed(lambda id=id: asyncio.run(buy(id)), line, of=[order_module]):
            break
        seen.add(status := asyncio.run(restart(id)))
        if status in ("completed", "completion_failed"):
            assert (world.payment(id)[1], world.stock()) == ("paid", (9, 0, 1)), line
        else:
            assert (world.payment(id)[1] or "refunded", world.stock()) == ("refunded", (10, 0, 0)), line
        assert ops.find(attention=True) == []
    assert seen == {"never begun", "compensated", "completion_failed", "completed"}


@pytest.mark.slow
def test_verify_passes_the_order(world):
    asyncio.run(world.open())

    def setup():
        world.restock()
        return str(uuid4())

    async def run(id):
        world.pay(payment := await place(world.order(id), "1h"))
        await take_payment(world.payments, payment)

    def observe(id):
        state = world.payment(id)[1]
        return {"stock": world.stock(), "payment": state if state in ("open", "paid") else None}

    report = verify(setup, run, observe, late=True)
    assert all("Order.ship" in case.name for case in report.for_a_person)
    assert sum("lands-late" in case.name for case in report) == 2
