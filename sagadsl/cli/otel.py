"""Having the OpenTelemetry SDK set itself up from the standard `OTEL_*` variables."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from sagadsl.cli.output import say
from sagadsl.engine.configuration import settings


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _exporters(signal: str) -> str:
    """Those that the user named. An endpoint alone asks for OTLP, and nothing else does."""
    endpoint = _variable(f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT") or _variable("OTEL_EXPORTER_OTLP_ENDPOINT")
    return _variable(f"OTEL_{signal}_EXPORTER").lower() or ("otlp" if endpoint else "none")


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    """The changes are for the SDK alone, and not for the programs that a compensation starts."""
    earlier = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes.keys() - earlier.keys():
            del os.environ[name]
        os.environ.update(earlier)


def _start_sdk() -> None:
    # The SDK takes long to import, and most commands have no use for it. This class is its entry for
    # launchers, which `opentelemetry-instrument` uses too.
    from opentelemetry.sdk._configuration import _OTelSDKConfigurator
    from opentelemetry.sdk.resources import Resource

    # Without an instance id, two workers would overwrite each other's counters.
    attributes = {"service.instance.id": str(uuid.uuid4()), **Resource.create().attributes}
    if str(attributes["service.name"]).startswith("unknown_service"):
        attributes["service.name"] = "sagadsl"
    _OTelSDKConfigurator().configure(resource_attributes=attributes)  # type: ignore[no-untyped-call]


def export_telemetry() -> None:
    """Export each signal that is asked for, unless the application has a provider of its own for it."""
    telemetry = settings.active().telemetry
    telemetry.connect()
    exporters = {
        "OTEL_TRACES_EXPORTER": "none" if telemetry.tracer else _exporters("TRACES"),
        "OTEL_METRICS_EXPORTER": "none" if telemetry.instruments else _exporters("METRICS"),
    }
    if set(exporters.values()) == {"none"}:
        return
    # The SDK's own default is gRPC, which the extra `otlp` does not install.
    protocol = _variable("OTEL_EXPORTER_OTLP_PROTOCOL").lower() or "http/protobuf"
    try:
        with _environment(exporters | {"OTEL_EXPORTER_OTLP_PROTOCOL": protocol}):
            _start_sdk()
    except Exception as error:  # Compensations are not held up for the lack of an exporter.
        say(
            f"Warning: telemetry is not exported: {error}. Check the OTEL_* variables, and install the "
            "exporter: sagadsl's extra `otlp` for http/protobuf, or opentelemetry-exporter-otlp-proto-grpc "
            "for grpc.",
            err=True,
        )
