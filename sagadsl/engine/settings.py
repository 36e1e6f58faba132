"""The process's settings. A transaction keeps the ones it began with."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from opentelemetry.metrics import MeterProvider
from opentelemetry.trace import TracerProvider

from sagadsl.core.errors import UsageError
from sagadsl.core.options import UNSET, Duration, Unset, seconds
from sagadsl.core.runtime import AWAITING, BLOCKING, Runtime
from sagadsl.store.base import DEFAULT_LEASE, Store
from sagadsl.store.location import Location, pinned, shared_store
from sagadsl.telemetry import Telemetry

if TYPE_CHECKING:
    from sagadsl.engine.alerts import Alert

DEFAULT_STORE = os.path.join(".sagadsl", "store.db")


@dataclass(frozen=True)
class Settings:
    store: Location | None = field(default=None, repr=False)
    durable: bool = True
    lease: float = DEFAULT_LEASE
    on_alert: "Callable[[Alert], object] | None" = None
    alert_after_attempts: int = 8
    alert_after: float = 600.0
    error_messages: bool = False
    tracer_provider: TracerProvider | None = None
    meter_provider: MeterProvider | None = None
    blocking: Runtime = BLOCKING
    awaiting: Runtime = AWAITING

    @cached_property
    def telemetry(self) -> Telemetry:
        return Telemetry(self.tracer_provider, self.meter_provider, self.error_messages)

    @cached_property
    def _stores(self) -> dict[Location, Store]:
        return {}

    def open_store(self, location: Location | None = None) -> Store:
        if location is not None:
            store = shared_store(location)
        else:
            location = self.store or os.environ.get("SAGADSL_STORE", "").strip() or DEFAULT_STORE
            # Remembered, so that a chdir cannot scatter the records over several stores.
            known = self._stores.get(location)
            if known is None or known.closed:
                known = self._stores[location] = shared_store(getattr(known, "path", location))
            store = known
        store.lease = self.lease
        return store


_active = Settings()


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


def switch(value: object, option: str) -> bool:
    if not isinstance(value, bool):  # the text "false" must not count as true
        raise UsageError(f"{option} must be True or False, not {value!r}.")
    return value


def configure(
    *,
    store: Location | Unset | None = UNSET,
    durable: bool | Unset = UNSET,
    lease: Duration | Unset = UNSET,
    on_alert: "Callable[[Alert], object] | Unset | None" = UNSET,
    alert_after_attempts: int | Unset = UNSET,
    alert_after: Duration | Unset = UNSET,
    error_messages: bool | Unset = UNSET,
    tracer_provider: TracerProvider | Unset | None = UNSET,
    meter_provider: MeterProvider | Unset | None = UNSET,
) -> None:
    """Change the settings that are given, for transactions that begin from now on."""
    changes: dict[str, Any] = {name: value for name, value in locals().items() if value is not UNSET}
    global _active
    if store is not UNSET and store is not None:
        changes["store"] = pinned(store)
    for name in changes.keys() & {"durable", "error_messages"}:
        switch(changes[name], name)
    for name in changes.keys() & {"lease", "alert_after"}:
        changes[name] = seconds(changes[name], name, zero=name == "alert_after")
    if on_alert is not UNSET and on_alert is not None and not callable(on_alert):
        raise UsageError(f"on_alert must be a function that takes an Alert, not {type(on_alert).__name__}.")
    if alert_after_attempts is not UNSET and (
        type(alert_after_attempts) is not int or alert_after_attempts < 0
    ):
        raise UsageError(f"alert_after_attempts must be a whole number, not {alert_after_attempts!r}.")
    settings = replace(_active, **changes)
    if store is UNSET:
        settings._stores.update(_active._stores)
    _active = settings
