"""Many large values at once need little more room than the values themselves."""

import os
import sqlite3
from contextlib import closing

import pytest

from sagadsl import saga, step

MIB = 1024 * 1024
COUNT, SIZE = 40, 3 * MIB
CROWD = f"""
import tracemalloc

text = "x" * {SIZE}
line = asyncio.Barrier({COUNT})

@step
async def upload(argument):
    await line.wait()
    return text if argument is None else None

async def one(argument):
    async with saga.transaction():
        await upload(argument)

async def crowd(argument):
    await asyncio.gather(*(one(argument) for _ in range({COUNT})))

def wal_size():
    return os.path.getsize("store.db-wal") if os.path.exists("store.db-wal") else 0

def watch():
    while True:
        sizes.append(wal_size())
        time.sleep(0.005)

configure(lease=120)
sizes = [0]
threading.Thread(target=watch, daemon=True).start()
tracemalloc.start()
"""


@pytest.mark.slow
@pytest.mark.parametrize("argument", ["text", "None"], ids=["arguments", "results"])
def test_a_crowd_of_large_values_is_committed_a_few_at_a_time(store, scripts, argument):
    printed = scripts.run(
        CROWD, f"asyncio.run(crowd({argument})); print(tracemalloc.get_traced_memory()[1], max(sizes))"
    )
    memory, wal = map(int, printed.split())
    assert memory < COUNT * SIZE + 64 * MIB  # Each open transaction keeps what it has recorded.
    assert wal < 32 * MIB


@step
def upload(text):
    pass


def test_the_wal_shrinks_again_after_a_long_reader(sqlite_store):
    def transact(size):
        with saga.transaction():
            upload("x" * size)

    transact(1)
    with closing(sqlite3.connect(sqlite_store, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM saga_transactions").fetchall()
        for _ in range(20):
            transact(MIB)
        assert os.path.getsize(f"{sqlite_store}-wal") > 20 * MIB
    transact(1)
    assert os.path.getsize(f"{sqlite_store}-wal") <= 8 * MIB
