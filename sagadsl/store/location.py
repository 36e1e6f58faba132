"""From what a user typed to a store."""

import atexit
import os
import re
import threading
from importlib import resources
from pathlib import Path
from urllib.parse import unquote

from sagadsl.core.errors import UsageError
from sagadsl.store.base import Store

Location = str | os.PathLike[str] | Store

_open: dict[object, Store] = {}
_inherited: list[Store] = []
_lock = threading.Lock()


def postgres_schema() -> str:
    return resources.files(__package__).joinpath("postgres.sql").read_text()


def _parse(location: str | os.PathLike[str]) -> Path | dict[str, str]:
    if not isinstance(location, str | os.PathLike):
        raise UsageError(f"A store is a path or a URL, not {type(location).__name__}.")
    text = os.fspath(location).strip().strip("\"'")
    url = re.match(r"(?i)(?:jdbc:)?([a-z][a-z0-9]+)(?:\+\w+)?:(/+)", text)
    scheme = url[1].lower() if url else None
    if (url and url[2][:2] == "//" and scheme in ("postgres", "postgresql")) or re.match(
        r"(host|hostaddr|dbname|user|password|port|service)\s*=", text
    ):
        try:
            from sagadsl.store.postgres_url import connection_parameters
        except ImportError as error:
            raise UsageError(
                "A PostgreSQL store needs psycopg: install sagadsl with the extra `postgres`."
            ) from error
        return connection_parameters(text)
    if url and scheme in ("sqlite", "sqlite3"):  # as in SQLAlchemy: three slashes are relative, four absolute
        text = ("/" if len(url[2]) not in (2, 3) else "") + text[url.end() :].partition("?")[0]
    elif url and scheme == "file":
        text = "/" + unquote(text[url.end() :])
    elif url or re.match(r"[^/]*:[^/]*@", text):
        raise UsageError(
            "That store URL is of no known kind (it is not shown, as it may hold a password). Use a file "
            "path, sqlite:///path or postgresql://user:password@host/database."
        )
    if not text or text.endswith(":memory:") or "\0" in text:
        raise UsageError(
            "A store needs a file or a database, to outlive a crash. For none, use durable=False."
        )
    return Path(os.path.realpath(os.path.expanduser(text)))


def _build(place: Path | dict[str, str]) -> Store:
    if isinstance(place, dict):
        from sagadsl.store.postgres import PostgresStore

        return PostgresStore(place)
    if os.name != "posix":
        raise UsageError("sagadsl's stores need Linux or macOS. On Windows, use WSL, or durable=False.")
    from sagadsl.store.sqlite import SqliteStore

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
        return location
    place = _parse(location)
    key = place if isinstance(place, Path) else frozenset(place.items()), os.getpid()
    with _lock:
        if key not in _open or _open[key].closed:
            _open[key] = _build(place)
        return _open[key]


@atexit.register
def close_stores() -> None:
    for key, store in list(_open.items()):
        if key[1] == os.getpid():  # type: ignore[index]
            del _open[key]
            store.close()


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()
    for store in _open.values():
        store.closed = True
        _inherited.append(store)  # kept, because closing a connection here would close the parent's
    _open.clear()


if os.name == "posix":
    os.register_at_fork(after_in_child=_after_fork)
