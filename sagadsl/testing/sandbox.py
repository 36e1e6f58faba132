"""Keeping a test apart from the application's store, and letting its stand-ins through the codec."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

from sagadsl.engine import settings
from sagadsl.store.codec import temporary_resource
from sagadsl.store.location import shared_store
from sagadsl.testing.injection import Injector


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
def isolated() -> Iterator[str]:
    """Use an empty store, with no backoff waits and no alert hook, then restore the settings.

    Yields the store's path, which subprocesses find in SAGADSL_STORE.
    """
    with tempfile.TemporaryDirectory(prefix="sagadsl-") as folder:
        path = str(Path(folder, "store.db"))
        store = shared_store(path)
        own = replace(settings.active(), store=path, on_alert=None, **Injector().runtimes())
        earlier, os.environ["SAGADSL_STORE"] = os.environ.get("SAGADSL_STORE"), path
        try:
            store.open()
            with settings.using(own), mocks_as_resources():
                yield path
        finally:
            store.close()
            os.environ.pop("SAGADSL_STORE", None)
            os.environ.update({} if earlier is None else {"SAGADSL_STORE": earlier})
