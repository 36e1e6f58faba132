"""The saga, and the webhook's way into it."""

import os
from dataclasses import dataclass

import httpx
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker

from examples.checkout.tables import Product, Reservation, Shipment
from sagadsl import NotReceiving, Rejected, Saga, current, flow, saga, step


class OutOfStock(Rejected): ...


class CardDeclined(Rejected): ...


@saga(resume_within="1h")  # Every step is idempotent, so one that a crash cut off is sent again.
@dataclass
class Order(Saga):
    id: str
    sku: str
    quantity: int
    saved_card: str | None  # the provider's token for it
    sessions: async_sessionmaker  # these two are resources, so the store holds only their names
    payments: httpx.AsyncClient

    @flow
    async def main(self) -> None:
        await self.request_payment(await self.reserve())
        # This setting is no attribute, or a request that is repeated after it changes would be another order.
        await flow.receive_async("paid", timeout=os.environ.get("PAY_WITHIN", "15m"))
        await self.ship()

    # Each function commits a session of its own. The reservation's row lets each take effect once.

    @step
    async def reserve(self) -> int:
        """Hold the goods, and return their price in cents."""
        async with self.sessions.begin() as session:
            if await Reservation.add_once(session, key=current().key, state="held"):
                hold = update(Product).where(Product.sku == self.sku, Product.free >= self.quantity)
                hold = hold.values(free=Product.free - self.quantity, held=Product.held + self.quantity)
                if not (await session.execute(hold)).rowcount:
                    raise OutOfStock("Out of stock.")
            return self.quantity * await session.scalar(select(Product.cents).filter_by(sku=self.sku))

    @reserve.compensate(tolerant=True)
    async def release(self) -> None:
        async with self.sessions.begin() as session:
            # If the reservation has not landed yet, this row makes sure that it never does.
            await Reservation.add_once(session, key=current().step_key, state="released")
            await self._end_hold(session, "released", freed=self.quantity)

    @reserve.confirm
    async def sell(self) -> None:
        async with self.sessions.begin() as session:
            await self._end_hold(session, "sold", freed=0)

    async def _end_hold(self, session: AsyncSession, state: str, freed: int) -> None:
        ending = update(Reservation).filter_by(key=current().step_key, state="held").values(state=state)
        if (await session.execute(ending)).rowcount:
            counts = {"held": Product.held - self.quantity, "free": Product.free + freed}
            await session.execute(update(Product).filter_by(sku=self.sku).values(counts))

    @step
    async def request_payment(self, cents: int) -> None:
        """The payment's id is the step's key."""
        request = {"order": self.id, "cents": cents, "saved_card": self.saved_card}
        answer = await self.payments.put(f"/payments/{current().key}", json=request)
        if answer.status_code == 402:
            raise CardDeclined("The card was declined.")
        answer.raise_for_status()

    @request_payment.compensate(tolerant=True)
    async def withdraw_request(self) -> None:
        await cancel_or_refund(self.payments, current().step_key)  # it may be paid, with no webhook yet

    @step(pivot=True, max_attempts=3)
    async def ship(self) -> None:
        async with self.sessions.begin() as session:
            await Shipment.add_once(session, order=self.id, sku=self.sku, quantity=self.quantity)


async def take_payment(payments: httpx.AsyncClient, payment_id: str) -> None:
    """Act on a webhook. It is acknowledged afterwards, so a crash in here only causes another delivery."""
    # Anyone can post a webhook, and an old one can be out of date. So ask the provider.
    answer = await payments.get(f"/payments/{payment_id}")
    if answer.status_code == 404 or answer.raise_for_status().json()["state"] != "paid":
        return
    try:
        await saga.send_async(answer.json()["order"], "paid", key=payment_id)
    except NotReceiving:  # The money may have come after the compensation looked for it.
        await cancel_or_refund(payments, payment_id)


async def cancel_or_refund(payments: httpx.AsyncClient, payment_id: str) -> None:
    """Withdraw the request, and send back what has been paid by now. Safe to repeat.

    It has no idempotency key: a replay of "nothing to refund" would keep a late payment.
    """
    (await payments.post(f"/payments/{payment_id}/cancel")).raise_for_status()
