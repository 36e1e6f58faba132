"""The saga, and the two blocks that drive it: before the payment, and after."""

from dataclasses import dataclass

import httpx
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker

from examples.checkout.tables import Product, Reservation, Shipment
from sagadsl import NotPaused, Rejected, Saga, Status, current, saga, step

UNDONE = {Status.COMPENSATING, Status.COMPENSATED, Status.COMPENSATION_FAILED}
SHIPPING = {Status.COMPLETING, Status.COMPLETED, Status.COMPLETION_FAILED}


class OutOfStock(Rejected): ...


@saga
@dataclass
class Order(Saga):
    id: str
    sku: str
    quantity: int
    sessions: async_sessionmaker  # these two are resources, so the store holds only their names
    payments: httpx.AsyncClient

    # Each function commits a session of its own. The reservation's row lets each take effect once.

    @step
    async def reserve(self) -> int:
        """Hold the goods, and return their price in cents."""
        async with self.sessions.begin() as session:
            if await Reservation.add_once(session, key=current().key, state="held"):
                hold = update(Product).where(Product.sku == self.sku, Product.free >= self.quantity)
                hold = hold.values(free=Product.free - self.quantity, held=Product.held + self.quantity)
                if not (await session.execute(hold)).rowcount:
                    raise OutOfStock(self.sku)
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
    async def request_payment(self, cents: int, saved_card: bool) -> str:
        """Return the payment's id, which is the step's key."""
        request = {"order": self.id, "cents": cents, "saved_card": saved_card}
        (await self.payments.put(f"/payments/{current().key}", json=request)).raise_for_status()
        return current().key

    @request_payment.compensate(tolerant=True)
    async def withdraw_request(self) -> None:
        await cancel_or_refund(self.payments, current().step_key)  # it may be paid, with no webhook yet

    @step(pivot=True, max_attempts=3)
    async def ship(self) -> None:
        async with self.sessions.begin() as session:
            await Shipment.add_once(session, order=self.id, sku=self.sku, quantity=self.quantity)


async def place(order: Order, pay_within: str, saved_card: bool = False) -> str:
    """Return the id of the payment to make. Unless it is made in time, the order is undone."""
    async with order.transaction(id=order.id) as tx:
        payment_id = await order.request_payment(await order.reserve(), saved_card)
        tx.pause(timeout=pay_within)
    return payment_id


async def take_payment(payments: httpx.AsyncClient, payment_id: str) -> bool:
    """Act on a webhook, and return whether it is dealt with. If not, the provider must send it again.

    Nothing is acknowledged before it is done, so a crash anywhere in here only causes another delivery.
    """
    # Anyone can post a webhook, and an old one can be out of date. So ask the provider.
    answer = await payments.get(f"/payments/{payment_id}")
    if answer.status_code == 404 or answer.raise_for_status().json()["state"] != "paid":
        return True
    try:
        async with saga.resume(answer.json()["order"]) as tx:  # an early webhook waits here for the pause
            await tx.saga.ship()
    except NotPaused as order:
        if order.status in UNDONE:  # the money may have come after the compensation looked for it
            await cancel_or_refund(payments, payment_id)
        elif order.status not in SHIPPING:  # such as running, which could yet go either way
            return False
    return True


async def cancel_or_refund(payments: httpx.AsyncClient, payment_id: str) -> None:
    """Withdraw the request, and send back what has been paid by now. Safe to repeat.

    It has no idempotency key: a replay of "nothing to refund" would keep a late payment.
    """
    (await payments.post(f"/payments/{payment_id}/cancel")).raise_for_status()
