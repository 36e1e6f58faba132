"""From what a user typed to a store."""

import atexit
import os
import re
import threading
import weakref
from importlib import resources
from pathlib import Path
from urllib.parse import unquote

from sagadsl.core.errors import UsageError
from sagadsl.store.base import Store

if os.name == "posix":  # now, because a child that is forked in the middle of an import waits for it for ever
    from sagadsl.store.sqlite import SqliteStore

Location = str | os.PathLike[str] | Store

_URL = re.compile(r"(?i)(?:jdbc:)?(?P<scheme>[a-z][a-z0-9]+)(?:\+\w+)?:(?P<slashes>/*)")
_CONNINFO = re.compile(r"(?s)(\w+\s*=.*\s)?(host|hostaddr|dbname|user|password|port|service)\s*=")
# Taken for a path, these would make a local store, and perhaps a folder named after a password.
_SERVER = re.compile(
    r"(?i)://|^[^/]*:(/|\d+(/|$))|^([^/]*//)?[^/]*:[^/]*@|^(jdbc|postgres\w*):|^[^/]*password\s*="
)


class _Registry:
    """The stores that one process shares."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.by_place: weakref.WeakValueDictionary[object, Store] = weakref.WeakValueDictionary()
        self.kept: set[Store] = set()  # A retired store lives only as long as something refers to it.


# A forked child keeps its parent's registry untouched: to close a connection would close the parent's.
_registries: dict[int, _Registry] = {}


def _registry() -> _Registry:
    pid = os.getpid()
    return _registries.get(pid) or _registries.setdefault(pid, _Registry())


def postgres_schema() -> str:
    return resources.files(__package__).joinpath("postgres.sql").read_text()


def _parse(location: str | os.PathLike[str]) -> Path | dict[str, str]:
    text = os.fspath(location) if isinstance(location, str | os.PathLike) else None
    if not isinstance(text, str):
        raise UsageError(f"A store is a path or a URL, not {type(location).__name__}.")
    if isinstance(location, str):
        text = text.strip().strip("\"'")  # as `docker --env-file` passes them on
    url = _URL.match(text)
    scheme = url["scheme"].lower() if url else None
    if (url and url["slashes"][:2] == "//" and scheme in ("postgres", "postgresql")) or (
        not url and _CONNINFO.match(text)
    ):
        try:
            from sagadsl.store.postgres_url import connection_parameters
        except ImportError as error:
            raise UsageError(
                "A PostgreSQL store needs psycopg: install sagadsl with the extra `postgres`."
            ) from error
        return connection_parameters(text)
    if url and scheme in ("sqlite", "sqlite3", "file"):
        return _file(_path_in_url(scheme, len(url["slashes"]), text[url.end() :]))
    if _SERVER.search(text):
        raise UsageError(
            "That store URL is of no known kind (it is not shown, as it may hold a password). Use a file "
            "path, sqlite:///path or postgresql://user:password@host/database."
        )
    return _file(text)


def _path_in_url(scheme: str, slashes: int, rest: str) -> str:
    path, _, query = rest.partition("?")
    if "mode=memory" in query:
        return ":memory:"
    if scheme == "file" and slashes == 2:
        return unquote(re.sub("^localhost/", "/", path))
    # As in SQLAlchemy, sqlite:///name is relative and sqlite:////name absolute.
    relative = slashes == 0 or (scheme != "file" and slashes in (2, 3))
    return unquote(path if relative else "/" + path)


def _file(text: str) -> Path:
    if not text or text.lower().endswith(":memory:") or "\0" in text:
        raise UsageError(
            "A store needs a file or a database, to outlive a crash. For none, use durable=False."
        )
    if text.endswith("/"):
        raise UsageError(f"The store {text!r} is a folder. Name a file in it, such as {text + 'store.db'!r}.")
    if re.match(r"\$[{(\w]", text):  # a file of that name would look like a working store
        raise UsageError(f"The store {text!r} names a variable that nothing has expanded. Pass its value.")
    return Path(os.path.realpath(os.path.expanduser(text)))


def _build(place: Path | dict[str, str]) -> Store:
    if isinstance(place, dict):
        from sagadsl.store.postgres import PostgresStore

        return PostgresStore(place)
    if os.name != "posix":
        raise UsageError("sagadsl's stores need Linux or macOS. On Windows, use WSL, or durable=False.")
    return SqliteStore(place)


def new_store(location: str | os.PathLike[str]) -> Store:
    """A store object with connections and an identity of its own, as another process would have."""
    return _build(_parse(location))


def pinned(location: Location) -> Location:
    """Check a location, and make a path absolute so that a later chdir cannot move the store."""
    if isinstance(location, Store):
        return location
    place = _parse(location)
    return place if isinstance(place, Path) else location


def shared_store(location: Location) -> Store:
    """This process's one store object for a location. It connects when it is first used."""
    if isinstance(location, Store):
        location.retired = False
        return location
    registry = _registry()
    with registry.lock:  # A fork waits for the lock too, and so for psycopg's import.
        place = _parse(location)
        key = place if isinstance(place, Path) else frozenset(place.items())
        store = registry.by_place.get(key)
        if store is None or store.closed:
            registry.kept = {other for other in registry.kept if not other.closed}
            store = registry.by_place[key] = _build(place)
        store.retired = False
        registry.kept.add(store)
        return store


def retire(store: Store) -> None:
    """Close a store's connections, lease and threads once its last transaction, worker or recovery has ended.

    The object stays usable, and connects again if it is needed. Asking `shared_store` for it ends the
    retirement. A store that was not made by `shared_store` is left to whoever made it.
    """
    registry = _registry()
    with registry.lock:
        shared = store in registry.by_place.values()
        registry.kept.discard(store)
    if shared:
        store.retire()


@atexit.register
def close_stores() -> None:
    for registry in list(_registries.values()):
        for store in list(registry.by_place.values()):
            store.close()
    _registry().kept.clear()


if os.name == "posix":
    os.register_at_fork(
        before=lambda: _registry().lock.acquire(), after_in_parent=lambda: _registry().lock.release()
    )
