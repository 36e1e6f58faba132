# pyright: reportUnnecessaryTypeIgnoreComment=true
"""Only type-checked, like its neighbours."""

from typing import assert_type

from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker
from sqlalchemy.orm import Session, sessionmaker

from sagadsl import Saga, django, saga, step
from sagadsl.sqlalchemy import atomic

sessions = sessionmaker()
async_sessions = async_sessionmaker()


@step
@atomic(sessions)
def spend(session: Session, points: int) -> str:
    return "entry"


@spend.compensate
@atomic(sessions)
def give_back(session: Session, entry: str) -> None: ...


@step
@atomic(sessions)
def with_the_session_last(points: int, *, session: Session) -> int:
    return points


@step
@django.atomic
def take(count: int) -> int:
    return count


@step
@django.atomic(using="stock")
def take_elsewhere(count: int) -> int:
    return count


@saga
class Order(Saga):
    @step
    @atomic(async_sessions)
    async def reserve(self, session: AsyncSession, count: int) -> int:
        return count

    @reserve.compensate
    @atomic(async_sessions)
    async def release(self, session: AsyncSession, count: int) -> None: ...


async def use(order: Order) -> None:
    assert_type(spend(30), str)
    assert_type(with_the_session_last(30), int)
    assert_type(take(1) + take_elsewhere(count=1), int)
    assert_type(await order.reserve(count=2), int)
    spend("thirty")  # type: ignore[arg-type]
    spend(sessions(), 30)  # type: ignore[arg-type, call-arg]
    take("one")  # type: ignore[arg-type]
    await order.reserve()  # type: ignore[call-arg]
