import asyncio
import os
from pathlib import Path

from temporalio.client import Client

# page: async def main


async def connected():
    await main(await Client.connect(os.environ["TEMPORAL_ADDRESS"]))


asyncio.run(connected())
assert sorted(path.read_text() for path in Path("bookings").iterdir()) == [
    "flight to Lisbon",
    "hotel in Lisbon",
]
