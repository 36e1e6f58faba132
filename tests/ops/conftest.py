import pytest


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """Where `shop` keeps its books, in this process and in its children."""
    monkeypatch.setenv("SHOP", str(tmp_path))
