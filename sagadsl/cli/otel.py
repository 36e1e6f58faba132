"""Setting up the OpenTelemetry SDK from the standard `OTEL_*` variables."""

import importlib
import os
import uuid
from typing import Any

from opentelemetry import metrics, trace

from sagadsl.cli.output import say
from sagadsl.engine import settings

_PACKAGES = {"http/protobuf": "http", "grpc": "grpc"}


def _option(signal: str, name: str) -> str:
    general = os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")
    return (os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_{name}") or general).strip()


def _exporter(signal: str, module: str, cls: str) -> Any:
    """The signal's exporter, if one is wanted. Compensations are not held up for the lack of one."""
    if not _option(signal, "ENDPOINT") or os.environ.get(f"OTEL_{signal}_EXPORTER", "").lower() == "none":
        return None
    protocol = _option(signal, "PROTOCOL").lower() or "http/protobuf"
    if package := _PACKAGES.get(protocol):
        try:
            return getattr(
                importlib.import_module(f"opentelemetry.exporter.otlp.proto.{package}.{module}"), cls
            )()
        except ImportError:
            fix = (
                "sagadsl with the extra `otlp`"
                if package == "http"
                else "opentelemetry-exporter-otlp-proto-grpc"
            )
            why = f"install {fix}"
        except ValueError as error:
            why = f"check the OTEL_* variables ({error})"
    else:
        why = f"set OTEL_EXPORTER_OTLP_PROTOCOL to {' or '.join(_PACKAGES)}, not {protocol!r}"
    say(f"Warning: no {signal.lower()} are exported: {why}.", err=True)
    return None


def export_telemetry() -> None:
    """Export each signal that has an endpoint, unless the application has a provider of its own for it."""
    if not (_option("TRACES", "ENDPOINT") or _option("METRICS", "ENDPOINT")):
        return
    # The SDK takes long to import, and most commands have no use for it.
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    # Without an instance id, two workers would overwrite each other's counters.
    attributes = {"service.instance.id": str(uuid.uuid4()), **Resource.create().attributes}
    if str(attributes["service.name"]).startswith("unknown_service"):
        attributes["service.name"] = "sagadsl"
    resource, active = Resource(attributes), settings.active()

    own = bool(active.tracer_provider) or not isinstance(
        trace.get_tracer_provider(), trace.ProxyTracerProvider
    )
    if not own and (spans := _exporter("TRACES", "trace_exporter", "OTLPSpanExporter")):
        tracers = TracerProvider(resource=resource)
        tracers.add_span_processor(BatchSpanProcessor(spans))
        trace.set_tracer_provider(tracers)
    own = bool(active.meter_provider) or isinstance(metrics.get_meter_provider(), MeterProvider)
    if not own and (points := _exporter("METRICS", "metric_exporter", "OTLPMetricExporter")):
        metrics.set_meter_provider(MeterProvider([PeriodicExportingMetricReader(points)], resource))
