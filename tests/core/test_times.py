"""A time means one thing wherever it is typed, and one that could mean two is refused."""

import sqlite3
import time
from contextlib import closing

import pytest

from sagadsl import Backoff, UsageError, barrier, configure, ops, saga, step


@step
def book():
    pass


def pause(timeout):
    with saga.transaction() as tx:
        book()
        tx.pause(timeout)


def prune_the_barrier(age):
    with closing(sqlite3.connect(":memory:")) as connection:
        barrier.prune(connection, age)


PLACES = {
    "pause": pause,
    "timeout": lambda text: saga.transaction(timeout=text),
    "lease": lambda text: configure(lease=text),
    "backoff": lambda text: Backoff(cap=text),
    "prune": ops.prune,
    "barrier": prune_the_barrier,
    "since": lambda text: ops.find(since=text),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("text", "fix"), [("6M", "'6min' or '6mo'"), ("1y 6m", "'6mo'"), ("6m 15d", "'6mo'"), ("24", r"'\d+h'")]
)
def test_an_ambiguous_length_is_refused_everywhere_with_the_fix(place, text, fix):
    with pytest.raises(UsageError, match=fix):
        PLACES[place](text)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("15m", 900),
        (" 1H 30M ", 5400),
        ("1d, 30m", 88200),
        ("2m30s", 150),
        ("6 Months", 180 * 86400),
        ("6MIN", 360),
        (".5s", 0.5),
        ("250ms", 0.25),
        ("0", 0),
    ],
)
def test_a_length_with_one_meaning_is_read_however_it_is_typed(text, seconds):
    assert Backoff(cap=text).cap == seconds


@pytest.mark.parametrize("text", ["1h30", "1,5h", "1:30", "-5m", "5 parsecs", "m", ""])
def test_what_is_no_length_is_refused(text):
    with pytest.raises(UsageError, match="such as '90s'"):
        Backoff(cap=text)


def test_a_deadline_given_as_a_timestamp_is_not_taken_for_decades():
    with pytest.raises(UsageError, match="Unix timestamp"):
        pause(time.time() + 3600)


@pytest.mark.parametrize(
    "since",
    ["20261231", "2026", "202612310930", time.time() * 1000, "2026-05-17+02:00", "05/06/2026", "0001-01-01"],
    ids=["date", "year", "minute", "milliseconds", "zone", "slashes", "year 1"],
)
def test_an_unclear_moment_is_refused_with_the_fix(since):
    with pytest.raises(UsageError, match="2026-05-17T09:30Z"):
        ops.find(since=since)


@pytest.mark.parametrize(
    "since", ["2001-05-17 09:30 UTC", "2001-05-17T09:30+02:00", "1000000001", "1 day ago"]
)
def test_a_moment_with_one_meaning_is_read(since):
    pause("1h")
    assert len(ops.find(since=since)) == 1


@pytest.fixture
def central_europe():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_a_local_time_that_comes_twice_needs_its_zone(central_europe):
    with pytest.raises(UsageError, match="Add the zone"):
        ops.find(since="2025-10-26 02:30")
    assert ops.find(since="2025-10-26 02:30+01:00") == ops.find(since="2025-10-26 03:30") == []
