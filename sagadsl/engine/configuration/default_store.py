"""The store of a process that names none.

It belongs to the application: a store holds the names of code, and whoever recovers it runs their own
code of those names. So it is found from where the sagas are defined, whatever the working directory.
Once a process has used it, it stays, and whatever would split or lose the records is refused.
"""

import logging
import math
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from sagadsl import system
from sagadsl.core.errors import UsageError
from sagadsl.core.naming import SOURCE_CHECKS, SOURCES, Source
from sagadsl.core.status import UNFINISHED
from sagadsl.engine.configuration import testruns
from sagadsl.engine.configuration.homes import IN_FOLDER, installed_in, nearest_store, store_of
from sagadsl.store.location import new_store
from sagadsl.store.migration import sqlite as migration
from sagadsl.store.records import Query
from sagadsl.telemetry import log

# Hosts whose disks go with the process, by a variable that each of them sets.
_HOSTS_WITHOUT_A_DISK = {
    "AWS_LAMBDA_FUNCTION_NAME": "AWS Lambda",
    "K_SERVICE": "Cloud Run",
    "CLOUD_RUN_JOB": "Cloud Run",
    "CLOUD_RUN_WORKER_POOL": "Cloud Run",
    "GAE_INSTANCE": "App Engine",
    "DYNO": "Heroku",
}
_CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv")
_CONTAINER_VARIABLES = ("KUBERNETES_SERVICE_HOST", "ECS_CONTAINER_METADATA_URI_V4")

# An empty file beside a store, dated when the folder's own application first took it as its default.
# Anything older may have been put there by another program that only had that working directory.
_ADOPTED = "adopted"
# A file beside an installed package's store, which names the `site-packages` folder whose code uses it.
# It is no link, because Windows lets few users make one.
_INSTALLATION = "installation"

_in_use: Path | None = None
_sources_seen = 0
_may_migrate = True


def use() -> Path:
    """The default store's path, for a process that is going to work in it."""
    global _in_use, _sources_seen
    if _in_use is None or _sources_seen != len(SOURCES):
        sources, path = len(SOURCES), find()
        # A command, or a process with no sagas, is somebody's tool, and the store is not its own to convert.
        if sources and _may_migrate:
            _migrate(path)
        first_use, _in_use, _sources_seen = _in_use is None, path, sources
        if sources:
            _adopt(path, SOURCES[0])
        else:
            SOURCE_CHECKS.append(_confirm_guess)
        if first_use:
            _warn_in_a_container(path)
    return _in_use


@contextmanager
def never_migrating() -> Iterator[None]:
    """For a command, which may import an application but is not that application."""
    global _may_migrate
    earlier, _may_migrate = _may_migrate, False
    try:
        yield
    finally:
        _may_migrate = earlier


def find() -> Path:
    """The default store's path. Nothing is created."""
    _refuse_a_host_without_a_disk()
    stores = {_store_for(source): source for source in list(SOURCES)}
    if len(stores) > 1:
        choices = [f"{path} (for {source.file or 'code with no file'})" for path, source in stores.items()]
        raise UsageError(
            "There is no single default store, since the sagas and steps come from several folders: it "
            f"could be {' or '.join(choices)}. Name one in SAGADSL_STORE or configure(store=)."
        )
    if stores:
        path, source = stores.popitem()
        _refuse_another_installations_store(path, source)
    else:
        path = _in_use or testruns.in_place_of_default(_without_sagas())
    if _in_use is None:
        _refuse_to_leave_work_behind(path)
    return path


def _store_for(source: Source) -> Path:
    return testruns.in_place_of_default(store_of(source) or _under_working_directory())


def _confirm_guess(source: Source) -> None:
    """A worker or a block that began before any saga was imported must not meet another store's code."""
    if not SOURCES and (path := _store_for(source)) != _in_use:
        raise UsageError(
            f"This process began to use the store {_in_use} before it had any sagas, and now defines some "
            f"whose default store is {path}. Import them first, or name a store in SAGADSL_STORE or "
            "configure(store=)."
        )


@cache
def _under_working_directory() -> Path:
    """The store of code with no file. It is remembered, so that a later chdir does not move it."""
    return Path.cwd() / IN_FOLDER


def _without_sagas() -> Path:
    """A command, or a script that only uses `ops`, looks for the application around it."""
    main = Source.of(vars(sys.modules["__main__"]))
    beside_script = None if main.imported_as == "sagadsl.__main__" else store_of(main)
    # An installed program, such as a web server, says nothing about which application it serves.
    if beside_script is None or not beside_script.match(str(IN_FOLDER)):
        return nearest_store(Path.cwd()) or Path.cwd() / IN_FOLDER
    if os.path.exists(beside_script):
        return beside_script
    return nearest_store(Path.cwd()) or nearest_store(beside_script.parent.parent) or beside_script


def _refuse_a_host_without_a_disk() -> None:
    for variable, host in _HOSTS_WITHOUT_A_DISK.items():
        if os.environ.get(variable):
            raise UsageError(
                f"The default store is a local file, which {host} ({variable} is set) discards in the very "
                "crash that the store is for. Set SAGADSL_STORE to a PostgreSQL URL."
            )


def _warn_in_a_container(path: Path) -> None:
    if any(map(os.path.exists, _CONTAINER_FILES)) or any(map(os.environ.get, _CONTAINER_VARIABLES)):
        folder = next(filter(os.path.exists, path.parents))
        if folder.stat().st_dev == os.stat("/").st_dev:  # A volume is another device.
            summary = (
                f"The default store {path} is lost when this container is replaced. For real work, set "
                "SAGADSL_STORE to a file on a volume or to a PostgreSQL URL."
            )
            log(logging.WARNING, "saga.store.ephemeral", {"summary": summary})


def _migrate(path: Path) -> None:
    if (converted := migration.migrate(path)) is not None:
        summary = f"Converted {converted} transaction(s) in {path}, which sagadsl 0.1.0 can no longer use."
        log(logging.INFO, "saga.store.migrated", {"summary": summary})


def _adopt(path: Path, source: Source) -> None:
    # If the folder cannot be written, the store's first write says so, with the cause and the fix.
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.with_name(_ADOPTED).touch(0o600, exist_ok=False)
    if (folder := installed_in(source)) and _installation_of(path) is None:
        with suppress(OSError):
            # It is put in place whole, since a part of it could name another folder.
            draft = path.with_name(f"{_INSTALLATION}-{os.getpid()}")
            draft.write_bytes(os.fsencode(folder))
            draft.replace(path.with_name(_INSTALLATION))


def _installation_of(path: Path) -> Path | None:
    """The folder whose code has taken this store, unless that environment has been deleted."""
    try:
        folder = os.fsdecode(path.with_name(_INSTALLATION).read_bytes())
    except OSError:
        return None
    return Path(folder).resolve() if os.path.exists(folder) else None


def _refuse_another_installations_store(path: Path, source: Source) -> None:
    """Two environments may each have a package `app`, or be the staging and the live copy of one."""
    if (folder := installed_in(source)) and (other := _installation_of(path)) not in (None, folder):
        raise UsageError(
            f"The default store {path} belongs to the package of the same name in {other}, whose "
            "work this code must not undo. Name a store in SAGADSL_STORE or configure(store=). If this "
            f"installation replaces that one, delete the file {path.with_name(_INSTALLATION)}."
        )


def _refuse_to_leave_work_behind(path: Path) -> None:
    """Version 0.1.0 kept its default store under the working directory, where nobody would look again."""
    if not os.path.exists(IN_FOLDER) or not os.path.getsize(IN_FOLDER):
        return
    earlier = IN_FOLDER.resolve()
    if earlier == path.resolve():
        return
    mark = earlier.with_name(_ADOPTED)
    adopted = mark.stat().st_mtime if mark.exists() else math.inf
    option = f"--store {system.shell_word(str(earlier))}"
    if migration.is_old(earlier):
        left = migration.count_open_work(earlier, created_before=adopted)
        first = f"It has the format of sagadsl 0.1.0, so run `sagadsl migrate {option}`. Then set"
    else:
        left, first = _count_open_work(earlier, created_before=adopted), "Set"
    if left:
        raise UsageError(
            f"This application's default store is {path}, but {earlier} under the working directory holds "
            f"{left} transaction(s) that are unfinished or need attention. {first} SAGADSL_STORE to that "
            f"file to go on using it, or finish them first: see `sagadsl list {option}`, and run "
            f"`sagadsl recover --app YOUR_MODULE {option}`."
        )


def _count_open_work(path: Path, created_before: float) -> int:
    queries = Query(UNFINISHED, limit=sys.maxsize), Query(attention=True, limit=sys.maxsize)
    with closing(new_store(path)) as store:
        headers = [header for query in queries for header in store.find(query, overdue_after=0)]
    return len({header.id for header in headers if header.created < created_before})
