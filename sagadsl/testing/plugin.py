"""The pytest plugin: two fixtures, and nothing for tests that ask for neither."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from sagadsl.testing.spans import Spans


@pytest.fixture
def saga_store() -> Iterator[str]:
    """The path of an empty store for this test. Backoff takes no time, and settings are restored after."""
    from sagadsl.testing.sandbox import isolated

    with isolated() as path:
        yield path


@pytest.fixture
def saga_spans(saga_store: str) -> Spans:
    """The finished spans of this test's transactions, as a sequence that grows. Implies saga_store."""
    from sagadsl.testing.spans import Spans

    return Spans()
