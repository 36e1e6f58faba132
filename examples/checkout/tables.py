"""The shop's own database."""

from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.ext.asyncio import AsyncEngine, async_sessionmaker
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Session = async_sessionmaker()


class Table(DeclarativeBase): ...


class Product(Table):
    __tablename__ = "products"
    sku: Mapped[str] = mapped_column(primary_key=True)
    cents: Mapped[int]
    free: Mapped[int]
    held: Mapped[int] = mapped_column(default=0)


class Shipment(Table):
    """The warehouse sends a parcel as soon as it sees a row, so a row cannot be taken back."""

    __tablename__ = "shipments"
    order: Mapped[str] = mapped_column(primary_key=True)
    sku: Mapped[str]
    quantity: Mapped[int]


async def set_up(engine: AsyncEngine) -> None:
    Session.configure(bind=engine)
    async with engine.begin() as db:
        await db.run_sync(Table.metadata.create_all)
        await db.execute(insert(Product).values(sku="teapot", cents=2450, free=10).on_conflict_do_nothing())
