"""The shop's web application. It reads DATABASE_URL, PAYMENTS_URL, PAY_WITHIN and SAGADSL_STORE."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated
from uuid import UUID

import httpx
from fastapi import FastAPI, Header, HTTPException, Response
from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import create_async_engine

from examples.checkout import tables
from examples.checkout.order import Order, take_payment
from sagadsl import (
    DuplicateTransaction,
    NoMessage,
    Rejected,
    Status,
    UnknownTransaction,
    Worker,
    resource,
    saga,
)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    engine = create_async_engine(os.environ["DATABASE_URL"])
    await tables.set_up(engine)
    async with httpx.AsyncClient(base_url=os.environ["PAYMENTS_URL"], timeout=30, trust_env=False) as client:
        app.state.payments = resource("payments", client)
        async with Worker():  # It runs the orders, also those that a killed server had accepted.
            yield
    await engine.dispose()


app = FastAPI(lifespan=lifespan)


class Basket(BaseModel):
    sku: str
    quantity: int = Field(1, ge=1, le=1000)
    saved_card: str | None = None


class Webhook(BaseModel):
    payment: UUID


@app.post("/orders", status_code=202)
async def post_order(
    basket: Basket, idempotency_key: Annotated[UUID, Header()], response: Response
) -> dict[str, str]:
    """The key is the order's id, so a double click or a retry orders once, and gets the same answer."""
    id = str(idempotency_key)
    order = Order(id, basket.sku, basket.quantity, basket.saved_card, app.state.payments)
    try:
        await order.submit_async(id, on_duplicate="join")  # It is on disk before the answer leaves.
    except DuplicateTransaction:
        raise HTTPException(422, "This Idempotency-Key was used for another basket.") from None
    response.headers["Location"] = f"/orders/{id}"
    return {"order": id}


@app.get("/orders/{id}")
def get_order(id: UUID) -> dict[str, str]:  # not async, because a handle's status blocks
    try:
        handle = saga.handle(id)
    except UnknownTransaction:
        raise HTTPException(404, "No such order.") from None
    status = handle.status
    if status is Status.COMPENSATED:
        try:
            handle.result()  # This raises what the order failed with, however often it is asked.
        except Rejected as refusal:
            return {"status": status, "reason": str(refusal)}
        except NoMessage:
            return {"status": status, "reason": "Not paid in time."}
        except Exception:  # Its text is not meant for a customer.
            return {"status": status, "reason": "The shop could not fill the order."}
    return {"status": status}


@app.post("/webhooks/paid", status_code=204)
async def paid(webhook: Webhook) -> None:
    await take_payment(app.state.payments, str(webhook.payment))


@app.get("/products/{sku}")
async def get_product(sku: str) -> dict[str, int]:
    async with tables.Session() as session:
        if (product := await session.get(tables.Product, sku)) is None:
            raise HTTPException(404, "No such product.")
        shipped = await session.scalar(select(func.sum(tables.Shipment.quantity)).filter_by(sku=sku))
        return {"free": product.free, "held": product.held, "shipped": shipped or 0}
