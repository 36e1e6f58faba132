from tests.support.trip_fixtures import async_trip, book, ledger, new_trip, real_waits, waits  # noqa: F401
