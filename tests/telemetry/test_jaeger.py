"""Traces, as a real Jaeger shows them. This one predates OTLP, so it is fed through its Zipkin port."""

import pytest
from opentelemetry.exporter.zipkin.json import ZipkinExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from examples.trip_booking.client import SoldOut
from examples.trip_booking.providers import running
from examples.trip_booking.trip import Trip
from sagadsl import configure, ops
from tests.support.servers import eventually
from tests.telemetry import backends


def trace_a_rollback(jaeger):
    """There is no car, and the hotel's cancellation fails twice. Returns the trace's id."""
    tracers = TracerProvider(resource=Resource({"service.name": "trips"}))
    tracers.add_span_processor(BatchSpanProcessor(ZipkinExporter(endpoint=jaeger.zipkin)))
    configure(tracer_provider=tracers)
    with running() as providers:
        providers["car"].reset(free=0)
        providers["hotel"].reset(failing_cancellations=2)
        with pytest.raises(SoldOut):
            Trip("A. Traveller").run("trip-42")
    tracers.shutdown()
    return ops.get("trip-42").trace_id


@pytest.mark.slow
def test_a_rollback_with_its_retries_is_one_trace_under_the_id_that_the_store_has(tmp_path):
    with backends.jaeger(tmp_path) as jaeger:
        trace_id = trace_a_rollback(jaeger)

        def whole():
            found = backends.fetch(f"{jaeger.url}/api/traces", service="trips", tags='{"saga.id": "trip-42"}')
            return found if found and sum(len(trace["spans"]) for trace in found) >= 8 else None

        [trace] = eventually(whole)

    assert int(trace["traceID"], 16) == int(trace_id, 16)
    root, *attempts = sorted(trace["spans"], key=lambda span: (span["startTime"], -span["duration"]))
    tags = [{tag["key"]: tag["value"] for tag in span["tags"]} for span in (root, *attempts)]
    assert [
        (span["operationName"], tag.get("saga.attempt"), tag["saga.outcome"], "error" in tag)
        for span, tag in zip((root, *attempts), tags, strict=True)
    ] == [
        ("saga Trip", None, "compensated", True),
        ("step flight", "1", "completed", False),
        ("step hotel", "1", "completed", False),
        ("step car", "1", "rejected", True),
        ("compensate hotel", "1", "failed", True),
        ("compensate hotel", "2", "failed", True),
        ("compensate hotel", "3", "compensated", False),
        ("compensate flight", "1", "compensated", False),
    ]
    assert {span["references"][0]["spanID"] for span in attempts} == {root["spanID"]}
    assert "A. Traveller" not in str(trace)
