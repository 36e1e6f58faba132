# pyright: reportUnnecessaryTypeIgnoreComment=true
"""Only type-checked, by mypy and pyright. Both report an ignore comment that silences nothing."""

from dataclasses import dataclass
from typing import Any, assert_type
from uuid import uuid4

from sagadsl import (
    Busy,
    CompensableStep,
    CompensationExhausted,
    CompensationResult,
    Handle,
    Saga,
    Status,
    Transaction,
    run_compensation,
    saga,
    step,
)


@saga(name="order", max_compensation_attempts=None, hand_off_after="30s")
@dataclass(frozen=True)
class Order(Saga):
    total: int

    @step
    def charge(self) -> str:
        return "paid"


@saga
class Plain:
    @step
    def charge(self) -> str:
        return "paid"


async def transactions_know_their_saga() -> None:
    assert_type(Order(1).run(), Transaction[Order])
    assert_type(await Order(1).run_async(uuid4(), timeout=5), Transaction[Order])
    assert_type(list(Order.steps), list[str])
    with Order(1).transaction(id="t", actor="on-call") as tx:
        assert_type(tx.saga, Order)
        assert_type(tx.status, Status)
        assert_type(tx.in_doubt, list[str])
        assert_type(tx.compensation, CompensationResult | None)
        assert_type(tx.bind(tx.saga.charge)(), str)
    async with saga.transaction(name="batch", durable=False) as batch:
        assert_type(batch, Transaction[None])
        assert_type(Plain().charge(), str)
    with saga.resume("t", wait=1) as resumed:
        assert_type(resumed, Transaction[Any])


async def requests_lock_label_and_join(connection: object) -> None:
    labels = {"customer": "c-17"}
    assert_type(Order(1).run("t", on_duplicate="join", lock="a", labels=labels), Transaction[Order])
    assert_type(Order(1).submit(on_duplicate="join", connection=connection, delay="1h"), Handle[Any])
    assert_type(await Order(1).submit_async(lock={"a", "b"}, labels={"order": 7}), Handle[Any])
    try:
        with saga.transaction(lock=["a", 7, uuid4()], lock_wait="2s"):
            pass
    except Busy as busy:
        assert_type((busy.key, busy.holder), tuple[str, str])


def a_block_may_return() -> str:
    with saga.transaction():
        return Order(1).charge()


def the_loop_and_its_error() -> None:
    try:
        result = run_compensation([CompensableStep(0, "charge", run=lambda attempt: None)])
        assert_type(result.failed_step, str | None)
    except CompensationExhausted as error:
        assert_type(error.attempts, int)


def mistakes_are_caught(tx: Transaction[Order]) -> None:
    Order("1")  # type: ignore[arg-type]
    Order(1).run(timeout=[])  # type: ignore[arg-type]
    Order(1).run(retries=3)  # type: ignore[call-arg]
    Order(1).transaction(durable="no")  # type: ignore[arg-type]
    saga.transaction(max_compensation_attempts="3")  # type: ignore[arg-type]
    saga(retries=3)  # type: ignore[call-overload]
    tx.bind(tx.saga.charge)(1)  # type: ignore[call-arg]
    Order(1).run(on_duplicate="ignore")  # type: ignore[arg-type]
    Order(1).run(connection=None)  # type: ignore[call-arg]
    Order(1).run(lock=1.5)  # type: ignore[arg-type]
    Order(1).run(labels=["customer"])  # type: ignore[arg-type]
    Order(1).transaction(on_duplicate="join")  # type: ignore[call-arg]
    saga.transaction(backoff=lambda error: 1)  # type: ignore[arg-type]
    tx.pause()  # type: ignore[call-arg]
