"""What the command line exports when the standard `OTEL_*` variables are set."""

import sys

import pytest
from opentelemetry.sdk.trace import TracerProvider

from sagadsl import configure, ops
from tests.cli.conftest import APP
from tests.cli.test_processes import finished
from tests.ops import shop
from tests.support.servers import eventually
from tests.telemetry import backends
from tests.telemetry.backends import attributes

OWN_TRACING = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export

trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter()))
"""


@pytest.fixture
def receiver():
    with backends.otlp_receiver() as got:
        yield got


@pytest.fixture
def original():
    """The id of a trace whose rollback stopped, and now waits for recovery."""
    configure(tracer_provider=TracerProvider())
    shop.park("a")
    return ops.retry("a", reason="the bank is back").trace_id


def test_a_worker_exports_metrics_and_a_trace_linked_to_the_original(receiver, original, spawn):
    environment = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url,
        "OTEL_EXPORTER_OTLP_HEADERS": "x-team=payments",
        "OTEL_SERVICE_NAME": "shop-worker",
        "OTEL_METRIC_EXPORT_INTERVAL": "100",
        "OTEL_BSP_SCHEDULE_DELAY": "3600000",  # so that only the flush on stopping sends spans
    }
    worker = spawn("worker", *APP, env=environment)
    wanted = {"saga.transactions", "saga.attention", "saga.unfinished", "saga.compensating.age"}
    eventually(lambda: wanted <= {metric.name for metric, _ in receiver.metrics}, timeout=60)
    worker.terminate()
    finished(worker)

    *attempts, root = [span for span, _ in receiver.spans]
    assert [span.name for span in (root, *attempts)] == [
        "saga Order",
        "compensate charge",
        "compensate reserve",
    ]
    assert attributes(attempts[0])["saga.attempt"] == 3
    assert {span.parent_span_id for span in attempts} == {root.span_id}
    assert [link.trace_id.hex() for link in root.links] == [original]
    assert (root.parent_span_id, root.trace_id.hex() == original) == (b"", False)

    [point] = [m for m, _ in receiver.metrics if m.name == "saga.transactions"][-1].sum.data_points
    assert (point.as_int, attributes(point)["saga.outcome"]) == (1, "compensated")
    for _, resource in receiver.spans + receiver.metrics:
        assert resource["service.name"] == "shop-worker" and resource["service.instance.id"]
    assert {headers["x-team"] for headers in receiver.headers} == {"payments"}


def test_recover_exports_only_the_signal_that_has_an_endpoint(receiver, original, spawn):
    finished(spawn("recover", *APP, env={"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{receiver.url}/v1/traces"}))
    assert {resource["service.name"] for _, resource in receiver.spans} == {"sagadsl"}
    assert receiver.metrics == []


@pytest.mark.parametrize(
    ("variable", "value", "shown", "left_out"),
    [
        ("OTEL_METRICS_EXPORTER", "console", '"saga.transactions"', '"saga Order"'),
        ("OTEL_TRACES_EXPORTER", " Console", '"saga Order"', '"saga.transactions"'),
    ],
)
def test_an_exporter_that_is_named_needs_no_endpoint(original, spawn, variable, value, shown, left_out):
    out, err = finished(spawn("recover", *APP, env={variable: value}))
    assert shown in out and left_out not in out
    assert err == ""


def test_each_signal_goes_to_the_exporters_named_for_it(receiver, original, spawn):
    environment = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url,
        "OTEL_TRACES_EXPORTER": "otlp, console",
        "OTEL_METRICS_EXPORTER": "none",
    }
    out, _ = finished(spawn("recover", *APP, env=environment))
    assert '"saga Order"' in out and "saga Order" in [span.name for span, _ in receiver.spans]
    assert receiver.metrics == []


def test_a_provider_of_the_applications_own_is_left_in_place(receiver, original, spawn, tmp_path):
    (tmp_path / "traced.py").write_text(OWN_TRACING)
    environment = {"OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url, "PYTHONPATH": str(tmp_path)}
    out, _ = finished(spawn("recover", *APP, "--app", "traced", env=environment))
    assert '"saga Order"' in out and receiver.spans == []
    assert "saga.transactions" in [metric.name for metric, _ in receiver.metrics]


@pytest.mark.parametrize(("protocol", "fix"), [("http/protobuf", "extra `otlp`"), ("pigeon", "grpc")])
def test_the_lack_of_an_exporter_is_told_and_holds_up_no_compensation(
    cli, receiver, monkeypatch, protocol, fix
):
    for module in ("trace_exporter", "metric_exporter"):
        monkeypatch.setitem(sys.modules, f"opentelemetry.exporter.otlp.proto.http.{module}", None)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
    shop.park("a")
    result = cli("retry", "a", "--reason", "the bank is back", *APP)
    assert result.stdout == "a: compensated\n"
    assert "telemetry is not exported" in result.stderr and fix in result.stderr
