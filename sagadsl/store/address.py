"""Reading a store's address.

Almost any text can name a file, and a store in a file named after a mistyped URL works until the day
that it is needed. So text is a path only if it plainly looks like one. No error repeats an address
that is not understood, because it may hold a password.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from sagadsl.core.concurrency.imports import preload
from sagadsl.core.errors import UsageError
from sagadsl.core.text import QUOTES

# A SQLite file, or the parameters of a PostgreSQL store.
Address = Path | dict[str, str]

_URL = re.compile(r"(?i)(?:jdbc:)?(?P<scheme>[a-z][a-z0-9]+)(?:\+\w+)?:(?P<slashes>/*)")
_CONNINFO = re.compile(r"(?s)(\w+\s*=.*\s)?(host|hostaddr|dbname|user|password|port|service)\s*=")
_PLAIN_NAME = re.compile(r"[\w .,+()\x80-\U0010ffff-]+")
_SUFFIXES = (".db", ".db3", ".sqlite", ".sqlite3")
_UNKNOWN = (
    "That store is of no known kind (it is not shown, as it may hold a password). Write "
    "postgresql://user:password@host/database, or a path that starts with /, ./ or ~/, or a plain one that "
    "ends in .db, such as data/sagas.db. If it is a variable that nothing has expanded, pass its value."
)
_REMOTE = (
    "That store is on a network share, where SQLite's locks are not safe. Name a file on a local disk, or "
    "postgresql://user:password@host/database, in SAGADSL_STORE or configure(store=)."
)


def parse(location: object) -> Address:
    text = os.fspath(location) if isinstance(location, str | os.PathLike) else None
    if not isinstance(text, str):
        raise UsageError(f"A store is a path or a URL, not {type(location).__name__}.")
    if not isinstance(location, str):
        return _file(text, certain=True)
    # An environment file passes on its quotes, and a Windows editor starts a file with a byte order mark.
    text = text.removeprefix("\ufeff").strip().strip(QUOTES).strip()
    url = _URL.match(text)
    if url is None:
        if _CONNINFO.match(text):
            return _postgres(text)
        _refuse_a_share(text)
        is_database = text.lower().endswith(_SUFFIXES) or os.path.isfile(text)
        return _file(text, certain=_is_anchored(text) or (_is_plain(text) and is_database))
    scheme, slashes = url["scheme"].lower(), len(url["slashes"])
    if scheme in ("postgres", "postgresql") and slashes >= 2:
        return _postgres(text)
    if scheme in ("sqlite", "sqlite3", "file"):
        path = _path_in_url(scheme, slashes, text[url.end() :])
        return _file(path, certain=_is_anchored(path) or _is_plain(path))
    raise UsageError(_UNKNOWN)


def _refuse_a_share(path: str) -> None:
    """Only Windows has drives. One that is no letter is a server and its share, or a device."""
    drive, _ = os.path.splitdrive(path)
    if drive and not re.fullmatch(r"([\\/]{2}[?.][\\/])?(\w:|Volume\{.*)", drive):
        raise UsageError(_REMOTE)


def _is_anchored(text: str) -> bool:
    """Whether the text says where it starts from, as only a path does."""
    path = os.path.expanduser(text).replace(os.sep, "/")
    # A URL that has lost its scheme begins like this too, but with a host.
    if path.startswith("//") and not os.path.splitdrive(path)[0]:
        return os.path.isdir("/" + path.lstrip("/").partition("/")[0])
    return path.startswith(("/", "./", "../")) or os.path.isabs(path)


def _is_plain(text: str) -> bool:
    return text.isprintable() and all(map(_PLAIN_NAME.fullmatch, text.replace(os.sep, "/").split("/")))


def _path_in_url(scheme: str, slashes: int, rest: str) -> str:
    path, _, query = rest.partition("?")
    if "mode=memory" in query:
        return ":memory:"
    if scheme == "file" and slashes == 2:
        path = re.sub("^localhost/", "/", path)
    # As in SQLAlchemy, sqlite:///name is relative and sqlite:////name absolute.
    elif slashes and (scheme == "file" or slashes not in (2, 3)):
        path = "/" + path
    path = unquote(path)
    # A drive is where a path starts, so the slash in file:///C:/name is no part of it.
    return path[1:] if path.startswith("/") and os.path.splitdrive(path[1:])[0] else path


def _file(text: str, *, certain: bool) -> Path:
    if not text or text.lower().endswith(":memory:"):
        raise UsageError(
            "A store needs a file or a database, to outlive a crash. For none, use durable=False."
        )
    if text.endswith(("/", os.sep)) and (certain or _is_plain(text[:-1])):
        raise UsageError("That store is a folder. Name a file in it, such as store.db.")
    # Path() and os.path.join() make a folder of a URL's scheme.
    if not certain or "\0" in text or re.search(r"[A-Za-z]\w+:/", text.replace(os.sep, "/")):
        raise UsageError(_UNKNOWN)
    _refuse_a_share(text)
    path = os.path.realpath(os.path.expanduser(text))
    _refuse_a_share(path)  # A mapped drive or a link may lead to one.
    return Path(path)


def _postgres(text: str) -> dict[str, str]:
    preload("sagadsl.store.postgres.url", "sagadsl.store.postgres.store")
    try:
        from sagadsl.store.postgres.url import connection_parameters
    except ImportError as error:
        raise UsageError(
            "A PostgreSQL store needs psycopg: install sagadsl with the extra `postgres`."
        ) from error
    return connection_parameters(text)
