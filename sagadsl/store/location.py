"""The stores that this process has open: one for each address."""

import atexit
import os
import threading
import weakref
from pathlib import Path

from sagadsl import system
from sagadsl.core.concurrency.mutex import guarded
from sagadsl.store.address import Address, parse
from sagadsl.store.base import Store

# This is imported now, because a child that is forked in the middle of an import waits for it for ever.
from sagadsl.store.sqlite.store import SqliteStore

Location = str | os.PathLike[str] | Store


class _Registry:
    """The stores that one process shares."""

    def __init__(self) -> None:
        self.lock = guarded(threading.RLock())
        self.by_place: weakref.WeakValueDictionary[object, Store] = weakref.WeakValueDictionary()
        self.kept: set[Store] = set()  # A retired store lives only as long as something refers to it.


# A forked child keeps its parent's registry untouched: to close a connection would close the parent's.
_registries: dict[int, _Registry] = {}


def _registry() -> _Registry:
    pid = os.getpid()
    return _registries.get(pid) or _registries.setdefault(pid, _Registry())


def _build(place: Address) -> Store:
    if isinstance(place, dict):
        from sagadsl.store.postgres.store import PostgresStore

        return PostgresStore(place)
    return SqliteStore(place)


def new_store(location: str | os.PathLike[str]) -> Store:
    """A store object with connections and an identity of its own, as another process would have."""
    return _build(parse(location))


def pinned(location: Location) -> Location:
    """Check a location, and make a path absolute so that a later chdir cannot move the store."""
    if isinstance(location, Store):
        return location
    place = parse(location)
    return place if isinstance(place, Path) else location


def shared_store(location: Location) -> Store:
    """This process's one store object for a location. It connects when it is first used."""
    if isinstance(location, Store):
        location.end_retirement()
        return location
    registry = _registry()
    with registry.lock:  # A fork waits for the lock too, and so for psycopg's import.
        place = parse(location)
        key = place if isinstance(place, Path) else frozenset(place.items())
        store = registry.by_place.get(key)
        if store is None or store.closed:
            registry.kept = {other for other in registry.kept if not other.closed}
            store = registry.by_place[key] = _build(place)
        store.end_retirement()
        registry.kept.add(store)
        return store


def shared_stores() -> list[Store]:
    registry = _registry()
    with registry.lock:
        return list(registry.by_place.values())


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
def _close_at_exit() -> None:
    for registry in list(_registries.values()):
        for store in list(registry.by_place.values()):
            store.close_at_exit()


def close_stores_in(folder: Path) -> None:
    """At exit, close the stores in a temporary folder before it is deleted."""
    for place, store in list(_registry().by_place.items()):
        if isinstance(place, Path) and place.is_relative_to(folder):
            store.close_at_exit()


def close_stores() -> None:
    """Close every shared store, as the end of the process would."""
    for registry in list(_registries.values()):
        for store in list(registry.by_place.values()):
            store.close()
    _registry().kept.clear()


system.register_at_fork(
    before=lambda: _registry().lock.acquire(), after_in_parent=lambda: _registry().lock.release()
)
