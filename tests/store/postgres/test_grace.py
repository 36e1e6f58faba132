"""For how long an outage excuses the owners that could not renew their leases."""

from types import SimpleNamespace

import pytest

lease = pytest.importorskip("sagadsl.store.postgres.lease", reason="needs psycopg")


def test_a_slow_answer_after_an_outage_neither_shortens_nor_prolongs_its_grace(monkeypatch):
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(lease, "time", clock)
    mine = lease.Lease("me", None, None, lambda: 10.0, None)

    def holders():
        return mine.holders(lambda _: [("other", 105 - clock.now)])  # Its lease runs out during the outage.

    clock.now = 130.0
    mine.note_answer(began=100.0)
    clock.now = 134.0
    mine.note_answer(began=130.5)
    assert holders() == {"other"}
    clock.now = 141.0
    assert holders() == set()
