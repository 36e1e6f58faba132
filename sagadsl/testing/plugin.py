"""The pytest plugin: two fixtures, and a temporary store in place of the default one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pytest

from sagadsl.engine.configuration import testruns

if TYPE_CHECKING:
    from sagadsl.testing.spans import Spans


def _begin_run(config: pytest.Config) -> ExitStack:
    run = ExitStack()
    config.add_cleanup(run.close)
    run.enter_context(testruns.under_pytest())
    return run


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """This comes before a conftest or pytest-django can load the application."""
    _begin_run(early_config)


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> None:
    """Name the temporary store for subprocesses.

    By now a conftest has had its chance to name another, and each of xdist's workers has its own.
    """
    run = _begin_run(session.config)  # A plugin that a conftest names has missed the hook above.
    store, patch = str(testruns.default_store()), run.enter_context(pytest.MonkeyPatch.context())
    patch.setenv(testruns.PYTEST_STORE, store)
    if not os.environ.get("SAGADSL_STORE", "").strip():
        patch.setenv("SAGADSL_STORE", store)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call() -> None:
    """A test module or a fixture may have set Django up, which subprocesses must know."""
    testruns.stand_in_folder()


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
