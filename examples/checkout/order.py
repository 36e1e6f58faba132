"""The saga, and the webhook's way into it."""

import os
from dataclasses import dataclass

import httpx
from sqlalchemy import Update, update
from sqlalchemy.ext.asyncio import AsyncSession

from examples.checkout.tables import Product, Session, Shipment
from sagadsl import NotReceiving, Rejected, Saga, Status, current, flow, saga, step
from sagadsl.sqlalchemy import atomic

BEING_UNDONE = (Status.COMPENSATING, Status.COMPENSATED, Status.COMPENSATION_FAILED)


class OutOfStock(Rejected): ...


class CardDeclined(Rejected): ...


@saga(resume_within="1h")  # Every step is safe to repeat, so one that a crash cut off is sent again.
@dataclass
class Order(Saga):
    id: str
    sku: str
    quantity: int
    saved_card: str | None  # the provider's token for it
    payments: httpx.AsyncClient  # a resource, so the store holds only its name

    @flow
    async def main(self) -> None:
        await self.request_payment(await self.reserve())
        # This setting is no attribute, or a request that is repeated after it changes would be another order.
        await flow.receive_async("paid", timeout=os.environ.get("PAY_WITHIN", "15m"))
        await self.ship()

    @step
    @atomic(Session)
    async def reserve(self, session: AsyncSession) -> int:
        """Hold the goods, and return their price in cents."""
        hold = self._move(free=-self.quantity, held=self.quantity).where(Product.free >= self.quantity)
        if (cents := await session.scalar(hold.returning(Product.cents))) is None:
            raise OutOfStock("Out of stock.")
        return self.quantity * cents

    @reserve.compensate
    @atomic(Session)
    async def release(self, session: AsyncSession) -> None:
        await session.execute(self._move(free=self.quantity, held=-self.quantity))

    @reserve.confirm
    @atomic(Session)
    async def sell(self, session: AsyncSession) -> None:
        await session.execute(self._move(free=0, held=-self.quantity))

    def _move(self, free: int, held: int) -> Update:
        return (
            update(Product).filter_by(sku=self.sku).values(free=Product.free + free, held=Product.held + held)
        )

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
    @atomic(Session)
    async def ship(self, session: AsyncSession) -> None:
        session.add(Shipment(order=self.id, sku=self.sku, quantity=self.quantity))


async def take_payment(payments: httpx.AsyncClient, payment_id: str) -> None:
    """Act on a webhook. It is acknowledged afterwards, so a crash in here only causes another delivery.

    Prune an order only once neither its request nor its webhook can be repeated.
    """
    # Anyone can post a webhook, and an old one can be out of date. So ask the provider.
    answer = await payments.get(f"/payments/{payment_id}")
    if answer.status_code == 404 or answer.raise_for_status().json()["state"] != "paid":
        return
    try:
        await saga.send_async(answer.json()["order"], "paid", key=payment_id)
    except NotReceiving as order:
        if order.status is Status.RESOLVED:  # Only the person who closed it knows whether it was shipped.
            raise
        if order.status in BEING_UNDONE:  # The money may have come after the compensation looked for it.
            await cancel_or_refund(payments, payment_id)


async def cancel_or_refund(payments: httpx.AsyncClient, payment_id: str) -> None:
    """Withdraw the request, and send back what has been paid by now. Safe to repeat.

    It has no idempotency key: a replay of "nothing to refund" would keep a late payment.
    """
    (await payments.post(f"/payments/{payment_id}/cancel")).raise_for_status()
