from contextlib import suppress

from sagadsl.testing import inject
from trips import Trip

Trip("Rome").run("trip-1")
with inject(Trip.hotel, TimeoutError), suppress(TimeoutError):
    Trip("Rome").run("trip-2")
for number in (3, 4, 7):
    outage = inject(Trip.cancel_hotel, ConnectionError("the hotel does not answer"))
    with outage, suppress(Exception), Trip("Rome").transaction(f"trip-{number}") as tx:
        tx.saga.flight(), tx.saga.hotel()
        raise LookupError("no car")

# The actions that the page gives in its prose.
import subprocess

for action in ("resolve trip-2 --step hotel --outcome no_effect", "undo trip-1 --app trips"):
    subprocess.run(["sagadsl", *action.split(), "--reason", "a test"], check=True)
