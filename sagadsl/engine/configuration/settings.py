"""The process's settings. A transaction keeps the ones it began with."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from opentelemetry.metrics import MeterProvider
from opentelemetry.trace import TracerProvider

from sagadsl.core.attention import Alert
from sagadsl.core.concurrency.runtime import AWAITING, BLOCKING, Runtime
from sagadsl.core.errors import UsageError
from sagadsl.core.options import UNSET, Unset, require_bool
from sagadsl.core.times import Duration, seconds
from sagadsl.engine.configuration import children, default_store, testruns
from sagadsl.engine.configuration.waiting import Waiting
from sagadsl.store.base import DEFAULT_LEASE, Store
from sagadsl.store.location import Location, pinned, retire, shared_store, shared_stores
from sagadsl.telemetry import Telemetry
from sagadsl.values import encryption
from sagadsl.values.encryption import Keys


@dataclass(frozen=True)
class Settings:
    store: Location | None = field(default=None, repr=False)
    keys: Keys | None = None
    durable: bool = True
    lease: float = DEFAULT_LEASE
    on_alert: Callable[[Alert], object] | None = None
    alert_after_attempts: int = 8
    alert_after: float = 600.0
    error_messages: bool = False
    tracer_provider: TracerProvider | None = None
    meter_provider: MeterProvider | None = None
    blocking: Runtime = BLOCKING
    awaiting: Runtime = AWAITING
    waiting: Waiting = field(default_factory=Waiting)

    @cached_property
    def telemetry(self) -> Telemetry:
        return Telemetry(self.tracer_provider, self.meter_provider, self.error_messages)

    @cached_property
    def _stores(self) -> dict[Location, Store]:
        return {}

    def named_store(self) -> Location | None:
        return self.store or os.environ.get("SAGADSL_STORE", "").strip() or None

    def keyring(self) -> Keys | None:
        """The keys that were configured, or else those of SAGADSL_KEYS."""
        return self.keys or encryption.from_environment()

    def open_store(self, location: Location | None = None) -> Store:
        if location is not None:
            return self._ready(shared_store(location), location)
        location = self.named_store() or testruns.default_store() or default_store.use()
        return self._ready(self._remembered(location), location)

    def existing_location(self) -> Location:
        return self.named_store() or testruns.default_store() or default_store.find()

    def existing_store(self) -> Store:
        """Like `open_store`, but a missing store is an error, and nothing is created or migrated."""
        location = self.existing_location()
        store = self._ready(self._remembered(location), location)
        store.open(create=False)
        return store

    def _ready(self, store: Store, location: Location) -> Store:
        # A store object has been through here already, or is the test kit's own.
        if store is not location and (folder := testruns.stand_in_folder()):
            store = testruns.stand_in(store, folder)
        # The keys may have changed since these settings were made, so the store gets the newest.
        store.take_settings(self.lease, _active_keys)
        return store

    def _remembered(self, location: Location) -> Store:
        """The store that the location first led to, so that a chdir cannot scatter the records."""
        known = self._stores.get(location)
        if known is None or known.closed:
            known = self._stores[location] = shared_store(getattr(known, "path", location))
        return known


_active = Settings()


def _active_keys() -> Keys | None:
    return _active.keyring()


def active() -> Settings:
    return _active


@contextmanager
def using(settings: Settings) -> Iterator[None]:
    """Put settings in force for the whole process, and the earlier ones back afterwards."""
    global _active
    earlier, _active = _active, settings
    try:
        yield
    finally:
        _active = earlier


@contextmanager
def changing(**changes: Any) -> Iterator[None]:
    """Like `using`, for a few fields. Whatever else is configured meanwhile stays."""
    global _active
    earlier = {name: getattr(_active, name) for name in changes}
    _active = replace(_active, **changes)
    try:
        yield
    finally:
        _active = replace(_active, **earlier)


def configure(
    *,
    store: Location | Unset | None = UNSET,
    keys: Sequence[str | bytes] | str | bytes | Keys | Unset | None = UNSET,
    durable: bool | Unset = UNSET,
    lease: Duration | Unset = UNSET,
    on_alert: Callable[[Alert], object] | Unset | None = UNSET,
    alert_after_attempts: int | Unset = UNSET,
    alert_after: Duration | Unset = UNSET,
    error_messages: bool | Unset = UNSET,
    tracer_provider: TracerProvider | Unset | None = UNSET,
    meter_provider: MeterProvider | Unset | None = UNSET,
) -> None:
    """Change the settings that are given, for transactions that begin from now on. Keys apply at once."""
    if keys is not UNSET and keys is not None:
        # Error trackers show the variables of a frame that raises, so the keys' text goes first.
        parsed, keys = encryption.parse(keys, "keys="), None
        if isinstance(parsed, UsageError):
            raise parsed
        keys = parsed
        del parsed
    changes: dict[str, Any] = {name: value for name, value in locals().items() if value is not UNSET}
    global _active
    if store is not UNSET and store is not None:
        changes["store"] = pinned(store)
    if _has_parents_store and children.is_starting():
        changes.pop("store", None)  # The parent ran this line too, and has had the last word since.
    if _has_parents_keys and children.is_starting():
        changes.pop("keys", None)
    for name in changes.keys() & {"durable", "error_messages"}:
        require_bool(changes[name], name)
    for name in changes.keys() & {"lease", "alert_after"}:
        changes[name] = seconds(changes[name], name, zero=name == "alert_after")
    if on_alert is not UNSET and on_alert is not None and not callable(on_alert):
        raise UsageError(f"on_alert must be a function that takes an Alert, not {type(on_alert).__name__}.")
    if alert_after_attempts is not UNSET and (
        type(alert_after_attempts) is not int or alert_after_attempts < 0
    ):
        raise UsageError(f"alert_after_attempts must be a whole number, not {alert_after_attempts!r}.")
    settings = replace(_active, **changes)
    if "store" not in changes:
        settings._stores.update(_active._stores)
    earlier, _active = _active, settings
    if "store" in changes:
        _retire_replaced(earlier, settings.named_store())
        children.give_to_each(_pack_for_child)
    if "keys" in changes:
        for opened in shared_stores():
            opened.change_keys(settings.keyring())
        children.give_to_each(_pack_for_child)


def _retire_replaced(earlier: Settings, new: Location | None) -> None:
    """The earlier store may have come from `configure`, from SAGADSL_STORE or by default."""
    replaced = set(earlier._stores.values())
    if earlier.store is not None:
        replaced.add(shared_store(earlier.store))
    for store in replaced:
        if new is None or shared_store(new) is not store:
            retire(store)


# A child of `multiprocessing` uses its parent's store and keys, however it is started.

_has_parents_store = _has_parents_keys = False


def _pack_for_child() -> children.Invocation | None:
    variables = testruns.variables_for_child()
    if named := os.environ.get("SAGADSL_STORE", "").strip():
        # A relative path means the file that it led to here, even if the working directory has changed.
        variables["SAGADSL_STORE"] = str(getattr(_active._stores.get(named), "path", named))
    store = _active.store.name if isinstance(_active.store, Store) else _active.store
    if encryption.VARIABLE in os.environ:  # A fork server has the environment that it began with.
        variables[encryption.VARIABLE] = os.environ[encryption.VARIABLE]
    keys = _active.keys
    return (_take_from_parent, (store, keys, variables)) if store or keys or variables else None


def _take_from_parent(store: Location | None, keys: Keys | None, variables: dict[str, str]) -> None:
    global _active, _has_parents_store, _has_parents_keys
    os.environ.update(variables)
    if store is not None:
        _active, _has_parents_store = replace(_active, store=store), True
    if keys is not None:
        _active, _has_parents_keys = replace(_active, keys=keys), True


children.give_to_each(_pack_for_child)
