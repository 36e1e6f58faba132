"""Stands in for a payment provider. It posts to WEBHOOK_URL, if that is set, until the shop acknowledges."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass

import httpx
from fastapi import FastAPI, HTTPException


@dataclass
class Payment:
    order: str | None = None
    cents: int = 0
    saved_card: str | None = None  # Any is charged at once, except "expired".
    state: str = "open"  # then cancelled or paid, and after paid perhaps refunded
    acknowledged: int = 0  # webhooks


app = FastAPI()
payments: dict[str, Payment] = {}
deliveries: set[asyncio.Task[None]] = set()


@app.put("/payments/{id}")
async def create(id: str, request: Payment) -> None:
    if request.saved_card == "expired":
        raise HTTPException(402, "Declined.")
    if id not in payments:  # otherwise it is a repeat, or comes after its cancellation
        payments[id] = request
        if request.saved_card:
            await pay(id)
            await asyncio.sleep(0.2)  # the webhook overtakes this answer


@app.post("/payments/{id}/cancel")
async def cancel(id: str) -> None:
    payment = payments.setdefault(id, Payment())
    payment.state = "refunded" if payment.state in ("paid", "refunded") else "cancelled"


@app.post("/payments/{id}/pay")
async def pay(id: str, webhooks: int = 1) -> None:
    """The customer's money arrives. As with a bank transfer, it does so even after a cancellation."""
    payment = await read(id)
    if payment.state not in ("open", "cancelled"):
        raise HTTPException(409, "Paid already.")
    payment.state = "paid"
    for _ in range(webhooks if "WEBHOOK_URL" in os.environ else 0):
        deliveries.add(delivery := asyncio.create_task(deliver(id)))
        delivery.add_done_callback(deliveries.discard)


@app.get("/payments/{id}")
async def read(id: str) -> Payment:
    if id not in payments:
        raise HTTPException(404, "No such payment.")
    return payments[id]


@app.get("/payments")
async def search(order: str) -> dict[str, Payment]:
    return {id: payment for id, payment in payments.items() if payment.order == order}


async def deliver(id: str) -> None:
    async with httpx.AsyncClient(timeout=30, trust_env=False) as client:
        while True:
            with suppress(httpx.HTTPError):
                (await client.post(os.environ["WEBHOOK_URL"], json={"payment": id})).raise_for_status()
                break
            await asyncio.sleep(0.2)
    payments[id].acknowledged += 1
