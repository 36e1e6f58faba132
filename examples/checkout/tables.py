"""The shop's own database."""

from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Table(DeclarativeBase):
    @classmethod
    async def add_once(cls, session: AsyncSession, **values: object) -> bool:
        """Add a row unless its primary key is taken, and return whether it was added."""
        return bool((await session.execute(insert(cls).values(values).on_conflict_do_nothing())).rowcount)


class Product(Table):
    __tablename__ = "products"
    sku: Mapped[str] = mapped_column(primary_key=True)
    cents: Mapped[int]
    free: Mapped[int]
    held: Mapped[int] = mapped_column(default=0)


class Reservation(Table):
    __tablename__ = "reservations"
    key: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[str]  # held, then sold or released


class Shipment(Table):
    """The warehouse sends a parcel as soon as it sees a row, so a row cannot be taken back."""

    __tablename__ = "shipments"
    order: Mapped[str] = mapped_column(primary_key=True)
    sku: Mapped[str]
    quantity: Mapped[int]


async def set_up(session: AsyncSession) -> None:
    await (await session.connection()).run_sync(Table.metadata.create_all)
    await Product.add_once(session, sku="teapot", cents=2450, free=10)
