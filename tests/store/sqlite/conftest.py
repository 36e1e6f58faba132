import sqlite3

import pytest

from tests.support.scripts import scripts

__all__ = ["scripts"]


@pytest.fixture
def connections(monkeypatch):
    """The SQLite connections that are made from now on."""
    made, connect = [], sqlite3.connect

    def watched(*args, **kwargs):
        made.append(connect(*args, **kwargs))
        return made[-1]

    monkeypatch.setattr(sqlite3, "connect", watched)
    return made
