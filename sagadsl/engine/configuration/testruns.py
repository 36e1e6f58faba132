"""Keeping a test run out of the application's store, with no set-up.

A test's transaction names rows of a test database. If a real worker ever found it, it would undo the
real rows that have the same keys. So a test run has a temporary folder for its stores:

- Under pytest, a file there takes the place of the default store. A store that is named is used.
- A Django test run loads the application's own settings, so there every store gets a stand-in, as
  every database does.

Subprocesses learn of both from the environment.
"""

import atexit
import hashlib
import multiprocessing
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from sagadsl import system
from sagadsl.store.base import Store
from sagadsl.store.location import close_stores_in, shared_store

STAND_INS = "SAGADSL_TEST_FOLDER"
PYTEST_STORE = "SAGADSL_TEST_STORE"
_DJANGO_PROGRAMS = ("manage.py", "django-admin", "django-admin.py", "django/__main__.py")
# Known before Django starts, since an application may start a worker while it loads.
_IS_DJANGO_TEST_COMMAND = sys.argv[1:2] == ["test"] and any(map(Path(sys.argv[0]).match, _DJANGO_PROGRAMS))

_pytest_runs = 0
_announced = False  # whether STAND_INS was set here, and not by a parent process


@cache
def _own_folder() -> Path:
    folder, maker = Path(tempfile.mkdtemp(prefix="sagadsl-tests-")).resolve(), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == maker:  # A forked child runs its parent's exit hooks.
            close_stores_in(folder)  # Windows deletes no file that is open.
            shutil.rmtree(folder, ignore_errors=True)

    return folder


@contextmanager
def under_pytest() -> Iterator[None]:
    global _pytest_runs
    _pytest_runs += 1
    try:
        yield
    finally:
        _pytest_runs -= 1
        stand_in_folder()


def default_store() -> Path | None:
    """What takes the place of the default store, or None outside a test run."""
    folder = stand_in_folder() or (_own_folder() if _pytest_runs else None)
    return folder and folder / "store.db"


def in_place_of_default(path: Path) -> Path:
    """Protect the application's store from a subprocess whose test has taken SAGADSL_STORE away.

    An application that the test has written into a temporary folder keeps its own.
    """
    substitute = os.environ.get(PYTEST_STORE)
    if not substitute or path.is_relative_to(Path(tempfile.gettempdir()).resolve()):
        return path
    return Path(substitute)


def stand_in_folder() -> Path | None:
    """The folder for a Django test run's stores, or None outside one. This also tells subprocesses."""
    global _announced
    if _announced and not _django_is_testing():
        _announced = False
        os.environ.pop(STAND_INS, None)
    if folder := os.environ.get(STAND_INS):
        return Path(folder)
    if not _django_is_testing():
        return None
    _announced, os.environ[STAND_INS] = True, str(_own_folder())
    return _own_folder()


def variables_for_child() -> dict[str, str]:
    """What a child that is being started must have in its environment."""
    folder = stand_in_folder()
    if folder is None:
        return {}
    # Under --parallel each worker has a database of its own, whose keys the others use too.
    callers = {frame.f_code.co_qualname for frame, _ in traceback.walk_stack(None)}
    if "ParallelTestSuite.run" in callers and multiprocessing.parent_process() is None:
        return {STAND_INS: tempfile.mkdtemp(prefix="worker-", dir=folder)}
    return {STAND_INS: str(folder)}


def stand_in(store: Store, folder: Path) -> Store:
    """The same empty store for each use of a real one, which is never connected to."""
    if Path(store.name).is_relative_to(folder):
        return store
    digest = hashlib.sha256(os.fsencode(os.path.normcase(store.name))).hexdigest()
    substitute = shared_store(folder / f"{digest[:16]}.db")
    substitute.open()  # The real one may exist, so an operator's call must not find this one missing.
    return substitute


def _django_is_testing() -> bool:
    if _IS_DJANGO_TEST_COMMAND:
        return True
    if "django.test" not in sys.modules and not _pytest_runs:
        return False
    if not getattr(getattr(sys.modules.get("django.conf"), "settings", None), "configured", False):
        return False
    if _pytest_runs:
        return "django.test" in sys.modules or "DJANGO_SETTINGS_MODULE" in os.environ
    if getattr(sys.modules["__main__"].__spec__, "name", None) == "unittest.__main__":
        return True
    # The runner must be there too: people also set up the test environment in a shell, on real data.
    state = getattr(sys.modules.get("django.test.utils"), "_TestState", None)
    return "django.test.runner" in sys.modules and hasattr(state, "saved_data")


def _on_connection(**details: object) -> None:
    stand_in_folder()


# A test may start a subprocess before it uses a store itself, so the run is announced as early as it can be
# seen: now, or when a runner that a script starts later connects to its test database.
stand_in_folder()
if _signals := sys.modules.get("django.db.backends.signals"):
    _signals.connection_created.connect(_on_connection)
system.register_at_fork(after_in_child=lambda: os.environ.update(variables_for_child()))
