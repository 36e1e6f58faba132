"""Keeping a test apart from the application's store, and letting its stand-ins through the codec."""

import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

from sagadsl.engine.configuration import settings, testruns
from sagadsl.store.location import new_store, shared_store
from sagadsl.testing.injection import Injector
from sagadsl.testing.observations import attributes
from sagadsl.testing.time_travel import TimeTravel
from sagadsl.values.resources import temporary_resource

WORLD_DEPTH, WORLD_WIDTH = 4, 100
_CODE = (type, ModuleType)


@contextmanager
def mocks_as_resources() -> Iterator[None]:
    """A mock makes more mocks as it is used, so each is registered as it is made."""
    make = mock.NonCallableMock.__new__

    def make_resource(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        made = make(cls, *args, **kwargs)
        stack.enter_context(temporary_resource(made))
        return made

    with (
        ExitStack() as stack,
        mock.patch.object(mock.NonCallableMock, "__new__", staticmethod(make_resource)),
    ):
        yield


@contextmanager
def world_as_resources(world: object) -> Iterator[None]:
    """A test's world stands for outside systems, so recovery must reach it and not a copy.

    That goes for the world, its members, and the objects a little below. Deeper containers are data.
    """
    level = [world]
    seen: set[int] = set()
    with ExitStack() as stack:
        for depth in range(WORLD_DEPTH):
            level = [part for part in level if id(part) not in seen and not isinstance(part, _CODE)]
            seen.update(map(id, level))
            for part in level:
                if _is_mutable(part) and (depth < 2 or not isinstance(part, dict | list | set)):
                    stack.enter_context(temporary_resource(part))
            level = [member for part in level for member in islice(_members(part), WORLD_WIDTH)]
        yield


def _members(value: object) -> Iterable[object]:
    if isinstance(value, list | tuple):
        return value
    return (value if isinstance(value, dict) else attributes(value)).values()


def _is_mutable(value: object) -> bool:
    frozen = getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False)
    by_identity = type(value).__hash__ in (None, object.__hash__)
    return value is not None and by_identity and not frozen and not hasattr(type(value), "__saga__")


class ScratchStore:
    """One SQLite file for many trials, since making a store costs more than a trial does."""

    def __init__(self, folder: str) -> None:
        self.path = Path(folder, "store.db")
        with closing(new_store(self.path)) as store:
            store.open()
        # While this connection is open, no other is the last, which would flush as it closes.
        self._file = sqlite3.connect(self.path)
        self._file.execute("PRAGMA synchronous = OFF")
        self._blank = sqlite3.connect(":memory:")
        self._file.backup(self._blank)

    def empty(self) -> None:
        # In this order the log stays short, and is restarted here, where that takes no flush.
        self._file.execute("PRAGMA wal_checkpoint").fetchall()
        self._blank.backup(self._file)

    def close(self) -> None:
        self._blank.close()
        self._file.close()


@contextmanager
def isolated() -> Iterator[str]:
    """Use an empty store, with no backoff waits and no alert hook, then restore the settings.

    Yields the store's path, which subprocesses find in SAGADSL_STORE.
    """
    # In a Django test run, a store anywhere else would be taken for the application's and get a stand-in.
    with tempfile.TemporaryDirectory(prefix="sagadsl-", dir=testruns.stand_in_folder()) as folder:
        path = str(Path(folder, "store.db"))
        store = shared_store(path)
        own = replace(
            settings.active(), store=path, on_alert=None, waiting=TimeTravel(), **Injector().runtimes()
        )
        earlier, os.environ["SAGADSL_STORE"] = os.environ.get("SAGADSL_STORE"), path
        try:
            store.open()
            with settings.using(own), mocks_as_resources():
                yield path
        finally:
            store.close()
            os.environ.pop("SAGADSL_STORE", None)
            os.environ.update({} if earlier is None else {"SAGADSL_STORE": earlier})
