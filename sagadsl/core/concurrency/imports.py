"""Importing an optional dependency when a transaction first needs it.

If a signal handler raises during an import, Python can keep its import lock for ever, and every other thread
then hangs at its next import. Handlers run only on the main thread, so another thread does the importing.
"""

import importlib
import threading
from contextlib import suppress
from functools import cache, partial

from sagadsl.core.concurrency import threads


def _import_each(names: tuple[str, ...]) -> None:
    with suppress(Exception):  # The caller's own import statement raises it again.
        for name in names:
            importlib.import_module(name)


@cache
def _import_in_a_thread(names: tuple[str, ...]) -> None:
    """If there is no thread to be had, the caller imports them itself."""
    threads.start_if_possible(partial(_import_each, names), "sagadsl-import").wait()


def preload(*names: str) -> None:
    """Call this before the statements that import from these modules, which then find them loaded."""
    if threading.current_thread() is threading.main_thread():
        _import_in_a_thread(names)
