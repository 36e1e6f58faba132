"""The shop's web application. It reads DATABASE_URL, PAYMENTS_URL, PAY_WITHIN and SAGADSL_STORE."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

import httpx
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine

from examples.checkout import tables
from examples.checkout.order import Order, OutOfStock, place, take_payment
from sagadsl import DuplicateTransaction, UnknownTransaction, Worker, ops, resource


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    engine = create_async_engine(os.environ["DATABASE_URL"])
    app.state.sessions = resource("sessions", async_sessionmaker(engine))
    async with app.state.sessions.begin() as session:
        await tables.set_up(session)
    async with httpx.AsyncClient(base_url=os.environ["PAYMENTS_URL"], timeout=30, trust_env=False) as client:
        app.state.payments = resource("payments", client)
        async with Worker():  # undoes expired orders, and finishes what a killed server left
            yield
    await engine.dispose()


app = FastAPI(lifespan=lifespan)


class Basket(BaseModel):
    sku: str
    quantity: int = Field(1, ge=1, le=1000)
    saved_card: bool = False


class Webhook(BaseModel):
    payment: UUID


@app.put("/orders/{id}", status_code=201)
async def put_order(id: UUID, basket: Basket) -> dict[str, str]:
    """The browser picks the id, so that a double click orders once."""
    order = Order(str(id), basket.sku, basket.quantity, app.state.sessions, app.state.payments)
    try:
        return {"payment": await place(order, os.environ.get("PAY_WITHIN", "15m"), basket.saved_card)}
    except DuplicateTransaction as earlier:
        raise HTTPException(409, f"This order exists, and is {earlier.status}.") from None
    except OutOfStock:
        raise HTTPException(409, "Out of stock.") from None


@app.post("/webhooks/paid", status_code=204)
async def paid(webhook: Webhook) -> None:
    if not await take_payment(app.state.payments, str(webhook.payment)):
        raise HTTPException(503, "The order is not settled yet. Send this again.")


@app.get("/orders/{id}")
def get_order(id: UUID) -> dict[str, str]:  # not async, because `ops` blocks
    try:
        return {"status": ops.get(str(id)).status}
    except UnknownTransaction:
        raise HTTPException(404, "No such order.") from None


@app.get("/products/{sku}")
async def get_product(sku: str) -> dict[str, int]:
    async with app.state.sessions() as session:
        if (product := await session.get(tables.Product, sku)) is None:
            raise HTTPException(404, "No such product.")
        shipped = await session.scalar(select(func.sum(tables.Shipment.quantity)).filter_by(sku=sku))
        return {"free": product.free, "held": product.held, "shipped": shipped or 0}
