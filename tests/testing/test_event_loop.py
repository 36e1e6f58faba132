"""`verify` with async clients that outlive a case."""

import asyncio

import pytest

from sagadsl import UsageError, current, saga, step
from sagadsl.testing import verify
from tests.support.scripts import scripts  # noqa: F401

SEATS = """
    from sqlalchemy import text
    from sqlalchemy.ext.asyncio import create_async_engine
    from sagadsl.testing import verify

    engine = create_async_engine(sys.argv[1].replace("postgresql:", "postgresql+asyncpg:"))

    async def execute(statement, **values):
        async with engine.begin() as connection:
            result = await connection.execute(text(statement), values)
            return result.scalar() if result.returns_rows else None

    @saga
    class Booking:
        @step
        async def hold(self):
            await execute("INSERT INTO seats VALUES (:key)", key=current().key)

        @hold.compensate(tolerant=True)
        async def release(self):
            await execute("DELETE FROM seats WHERE key = :key", key=current().step_key)

    async def setup():
        await execute("CREATE TABLE IF NOT EXISTS seats (key text)")
        await execute("DELETE FROM seats")

    def check():
        return verify(setup, lambda _: Booking().run_async(), lambda _: execute("SELECT count(*) FROM seats"))

    async def from_an_async_test():
        print(await check())

    print(check())
    asyncio.run(from_an_async_test())
"""


@pytest.mark.slow
def test_an_engine_at_module_level_serves_every_case_of_every_verify(scripts, postgres):  # noqa: F811
    scripts.write("seats", "from kit import *", SEATS)
    printed = scripts.run(arguments=["seats.py", postgres.url(postgres.new_database())])
    assert printed.count("cases passed") == 2


def booking_through(lock, holds):
    """A lock that two tasks have competed for belongs to their loop, as a connection does."""

    async def compete():
        async with lock:
            await asyncio.sleep(0)

    async def use():
        await asyncio.gather(compete(), compete())

    @saga
    class Booking:
        @step
        async def hold(self):
            await use()
            holds.add(current().key)

        @hold.compensate(tolerant=True)
        async def release(self):
            holds.discard(current().step_key)

    return use, lambda: verify(holds.clear, lambda _: Booking().run_async(), lambda _: len(holds))


def test_a_lock_that_outlives_the_cases_gets_a_verdict():
    _, check = booking_through(asyncio.Lock(), set())
    assert len(check()) == len(check()) > 10


async def test_a_client_that_belongs_to_the_tests_own_loop_is_refused_with_the_fix():
    use, check = booking_through(asyncio.Lock(), set())
    await use()
    with pytest.raises(UsageError, match=r"engine\.dispose"):
        await check()


def test_a_task_that_a_case_leaves_behind_ends_before_the_next():
    tasks = []

    @step
    async def note(notes):
        notes.append(1)

    @note.compensate(tolerant=True)
    async def erase(notes):
        notes.clear()

    async def setup():
        assert all(task.cancelled() for task in tasks)
        tasks.append(asyncio.create_task(asyncio.Event().wait()))
        return []

    async def run(notes):
        async with saga.transaction():
            await note(notes)

    assert len(verify(setup, run, len)) == len(tasks)
