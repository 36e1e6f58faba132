import sagadsl
from agency import SoldOut
from sagadsl import ActionRefused, Cancelled, StillRunning, ops, saga
from trips import Trip

# page: def post_trip

assert post_trip("c-17", "a", "Rome") == post_trip("c-17", "a", "Rome")
post_trip("c-17", "b", "Venice")
assert get_trip("c-17", "a") == {"state": "pending"}
assert len(sagadsl.recover().recovered) == 2
assert [get_trip("c-17", key)["state"] for key in "ab"] == ["booked", "sold out"]

post_trip("c-18", "a", "Atlantis")
sagadsl.recover()
assert get_trip("c-18", "a") == {"state": "failed"}
post_trip("c-18", "b", "Rome")
ops.hold(reason="It was restored.")
ops.resolve("c-18:b", force=True, reason="It went on in the original.")
assert get_trip("c-18", "b") == {"state": "under review"}

import os

import psycopg

DATABASE_URL = os.environ["DATABASE_URL"]
with psycopg.connect(DATABASE_URL) as db:
    db.execute("CREATE TABLE trips (id text PRIMARY KEY, city text)")

sagadsl.configure(store=DATABASE_URL)

# page: connection=db

assert sagadsl.recover().recovered == ["c-17:c"]

# page: def delete_trip

post_trip("c-17", "d", "Rome")
assert (delete_trip("c-17", "d"), delete_trip("c-17", "c"), delete_trip("c-17", "unknown")) == (202, 202, 409)
sagadsl.recover()
assert get_trip("c-17", "d") == get_trip("c-17", "c") == {"state": "cancelled"}
assert delete_trip("c-17", "d") == 409

assert [record.id for record in ops.find(labels={"customer": "c-17"})] == ["c-17:d"]
