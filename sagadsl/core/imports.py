"""Importing an optional dependency when a transaction first needs it.

If a signal handler raises during an import, Python can keep its import lock for ever, and every other thread
then hangs at its next import. Handlers run only on the main thread, so another thread does the importing.
"""

import importlib
import threading
from contextlib import suppress
from functools import cache

from sagadsl.core import threads


def _import_each(names: tuple[str, ...]) -> None:
    with suppress(Exception):  # The caller's own import statement raises it again.
        for name in names:
            importlib.import_module(name)


@cache
def _import_in_a_thread(names: tuple[str, ...]) -> None:
    thread = threading.Thread(target=_import_each, args=(names,), name="sagadsl-import", daemon=True)
    threads.try_to_start(thread)  # Without it, the caller imports them itself.
    threads.join(thread)


def preload(*names: str) -> None:
    """Call this before the statements that import from these modules, which then find them loaded."""
    if threading.current_thread() is threading.main_thread():
        _import_in_a_thread(names)
