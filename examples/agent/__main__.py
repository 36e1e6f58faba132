"""An agent books three trips: one is refused, one is cut off by a kill, and one is approved."""

import asyncio
import os
import subprocess
import sys
import tempfile

from examples.agent import agency
from examples.agent.planner import decide, propose
from examples.agent.script import scripted
from sagadsl import ops, recover_async

WISH = "A weekend in Venice, please."


def show(moment: str, id: str) -> None:
    print(f"  {moment + ':':<11}{ops.get(id).status}; {', '.join(agency.bookings()) or 'nothing booked'}")


async def ask(id: str, customer: str, approved: bool) -> None:
    print(f"  agent:     {await propose(id, customer, WISH, scripted())}")
    show("proposed", id)
    await decide(id, approved)
    show("answered", id)


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SAGADSL_STORE=f"{folder}/sagas.db", BOOKINGS=f"{folder}/bookings")
        os.mkdir(os.environ["BOOKINGS"])

        print("1. The customer says no")
        await ask("trip-1", "c-1", approved=False)

        print("2. SIGKILL while the model thinks")
        subprocess.run([sys.executable, "-m", "examples.agent", "doomed"])
        show("killed", "trip-2")
        await recover_async()
        show("recovered", "trip-2")

        print("3. The customer says yes")
        await ask("trip-3", "c-3", approved=True)

        print(f"Transactions that need attention: {len(ops.find(attention=True))}")


if __name__ == "__main__":
    is_doomed = sys.argv[1:] == ["doomed"]
    asyncio.run(propose("trip-2", "c-2", WISH, scripted(dies=True)) if is_doomed else main())
