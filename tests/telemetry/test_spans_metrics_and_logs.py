"""Spans, metrics and logs, as the real OpenTelemetry SDK and structlog deliver them."""

import asyncio
import logging
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import pytest
import structlog
from opentelemetry import trace
from opentelemetry.sdk.metrics import ExemplarFilter, MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF
from opentelemetry.trace import StatusCode

from sagadsl import CompensationExhausted, CompletionFailed, SagaError, Status, configure, ops, saga, step
from tests.support.trip_fixtures import *  # noqa: F403
from tests.support.trips import TOLERANT, Boom, Crashed, SoldOut, crash

BOOM, SOLD_OUT = (f"tests.support.trips.{name}" for name in ("Boom", "SoldOut"))
SECRET = "4242-4242-secret"


class Backend:
    def __init__(self):
        self.exporter, self.reader = InMemorySpanExporter(), InMemoryMetricReader()
        self.tracers = TracerProvider(shutdown_on_exit=False)
        self.tracers.add_span_processor(SimpleSpanProcessor(self.exporter))
        self.tracer = self.tracers.get_tracer("app")
        meters = MeterProvider([self.reader], shutdown_on_exit=False)
        configure(tracer_provider=self.tracers, meter_provider=meters)

    @property
    def spans(self):
        return self.exporter.get_finished_spans()

    def span(self, name):
        [span] = [span for span in self.spans if span.name == name]
        return span

    @property
    def metrics(self):
        [resource] = self.reader.get_metrics_data().resource_metrics
        return {metric.name: metric for scope in resource.scope_metrics for metric in scope.metrics}

    def counts(self, metric, *labels):
        counts = Counter()
        for point in self.metrics[metric].data.data_points:
            counts[*(point.attributes.get(label) for label in labels)] += (
                getattr(point, "count", 0) or point.value
            )
        return counts


@pytest.fixture
def backend():
    return Backend()


@pytest.fixture
def events():
    """What an application that has configured structlog would log."""
    capture = structlog.testing.LogCapture()
    structlog.configure(processors=[structlog.contextvars.merge_contextvars, capture])
    yield capture.entries
    structlog.reset_defaults()


@pytest.fixture
def rollback(mode, new_trip, ledger):
    """The hotel works at its second attempt, there is no car, and the hotel's undo fails once."""

    async def rollback():
        ledger.before("hotel", Boom())
        ledger.before("car", SoldOut())
        ledger.before("undo hotel", KeyError())
        with pytest.raises(SoldOut):
            await mode.run(new_trip(hotel={"max_attempts": 2}), "t")
        assert (ledger.undos, ledger.standing) == (["hotel", "hotel", "flight"], [])
        assert ops.get("t").status is Status.COMPENSATED

    return rollback


async def test_a_transaction_has_one_span_for_each_attempt(mode, backend, rollback):
    await rollback()
    *attempts, root = backend.spans
    facts = ("saga.step.index", "saga.attempt", "saga.outcome", "error.type")
    assert [(span.name, *map(span.attributes.get, facts)) for span in attempts] == [
        ("step flight", 0, 1, "completed", None),
        ("step hotel", 1, 1, "failed", BOOM),
        ("step hotel", 1, 2, "completed", None),
        ("step car", 2, 1, "rejected", SOLD_OUT),
        ("compensate hotel", 1, 1, "failed", "KeyError"),
        ("compensate hotel", 1, 2, "compensated", None),
        ("compensate flight", 0, 1, "compensated", None),
    ]
    for span in attempts:
        assert span.parent == root.context
        assert (span.attributes["saga.name"], span.attributes["saga.id"]) == ("Trip", "t")
        assert span.name.endswith(" " + span.attributes["saga.step.name"])
        failed = "error.type" in span.attributes
        assert span.status.status_code is (StatusCode.ERROR if failed else StatusCode.UNSET)
    assert (root.name, root.parent, root.status.status_code) == ("saga Trip", None, StatusCode.ERROR)
    assert root.attributes == {
        "saga.name": "Trip",
        "saga.id": "t",
        "saga.outcome": "compensated",
        "saga.in_doubt": False,
        "error.type": SOLD_OUT,
    }
    assert ops.get("t").trace_id == f"{root.context.trace_id:032x}"


@pytest.mark.parametrize("durable", [True, False])
async def test_spans_nest_with_the_applications_own(mode, backend, new_trip, ledger, book, durable):
    def own_span(name):
        return lambda: backend.tracer.start_span(name).end()

    trip = new_trip(flight={"confirm": {}, "max_attempts": 2})
    ledger.before("flight", Boom(), own_span("in the step"))
    ledger.before("confirm flight", own_span("in the confirm"))
    with backend.tracer.start_as_current_span("request") as request:
        async with mode.block(trip.transaction(durable=durable)):
            await book(trip.flight)
            own_span("in the block")()
        assert trace.get_current_span() is request
    names = {span.context.span_id: span.name for span in backend.spans}
    assert {span.name: names[span.parent.span_id] for span in backend.spans if span.parent} == {
        "saga Trip": "request",
        "in the block": "saga Trip",
        "step flight": "saga Trip",
        "in the step": "step flight",
        "confirm flight": "saga Trip",
        "in the confirm": "confirm flight",
    }
    assert backend.span("confirm flight").attributes["saga.outcome"] == "confirmed"
    assert backend.span("saga Trip").status.status_code is StatusCode.UNSET


async def test_concurrent_transactions_keep_their_traces_apart(backend, async_trip):
    trip = async_trip(hotel={"is_async": False})
    await asyncio.gather(*(trip.run_async(id) for id in "abc"))
    traces = Counter((span.attributes["saga.id"], span.context.trace_id) for span in backend.spans)
    assert list(traces.values()) == [4, 4, 4] and len({trace_id for _, trace_id in traces}) == 3


@pytest.mark.parametrize(("undo", "in_doubt"), [({}, True), (TOLERANT, False)])
async def test_a_doubt_shows_on_the_spans(mode, backend, new_trip, ledger, undo, in_doubt):
    ledger.after("hotel", Boom())
    with pytest.raises(Boom):
        await mode.run(new_trip(hotel={"undo": undo}))
    for name in ("step hotel", "saga Trip"):
        assert backend.span(name).attributes["saga.in_doubt"] is in_doubt


async def test_past_a_pivot_a_tolerant_compensation_prevents_no_doubt(mode, backend, new_trip, ledger):
    ledger.after("hotel", Boom())
    with pytest.raises(CompletionFailed):
        trip = new_trip(flight={"pivot": True}, hotel={"undo": TOLERANT})
        async with mode.block(trip.transaction()):
            await mode.result(trip.flight())
            await mode.result(trip.hotel())
    for name in ("step hotel", "saga Trip"):
        assert backend.span(name).attributes["saga.in_doubt"] is True


async def test_recovery_starts_a_new_trace_linked_to_the_original(mode, backend, new_trip, ledger):
    ledger.after("hotel", crash)
    with pytest.raises(Crashed):
        await mode.run(new_trip(), "t")
    original = backend.span("saga Trip").context
    backend.exporter.clear()
    with backend.tracer.start_as_current_span("cron") as cron:
        await mode.recover()
    root = backend.span("saga Trip")
    assert root.parent is None and root.context.trace_id not in (original.trace_id, cron.context.trace_id)
    assert [(link.context.trace_id, link.context.span_id) for link in root.links] == [original[:2]]
    assert backend.span("compensate flight").parent == root.context
    assert (root.attributes["saga.outcome"], root.attributes["saga.in_doubt"]) == ("compensated", True)
    assert backend.counts("saga.transactions", "saga.outcome") == {("compensated",): 1}


async def test_a_resumed_block_is_linked_and_counted_once(mode, backend):
    async with mode.block(saga.transaction(id="t", name="order")) as tx:
        tx.pause(timeout=60)
    async with mode.block(saga.resume("t")):
        pass
    first, second = backend.spans
    assert [span.attributes["saga.outcome"] for span in backend.spans] == ["paused", "completed"]
    assert (second.name, second.links[0].context.span_id) == ("saga order", first.context.span_id)
    assert backend.counts("saga.transactions", "saga.outcome") == {("completed",): 1}


async def test_counters_and_histograms_count_every_attempt(mode, backend, rollback, new_trip):
    await rollback()
    await mode.run(new_trip())
    for metric in ("saga.transactions", "saga.duration"):
        assert backend.counts(metric, "saga.name", "saga.outcome") == {
            ("Trip", "compensated"): 1,
            ("Trip", "completed"): 1,
        }
    for kind in ("attempts", "duration"):
        assert backend.counts(f"saga.step.{kind}", "saga.step.name", "saga.outcome", "error.type") == {
            ("flight", "completed", None): 2,
            ("hotel", "failed", BOOM): 1,
            ("hotel", "completed", None): 2,
            ("car", "rejected", SOLD_OUT): 1,
            ("car", "completed", None): 1,
        }
        assert backend.counts(f"saga.compensation.{kind}", "saga.step.name", "saga.outcome") == {
            ("hotel", "failed"): 1,
            ("hotel", "compensated"): 1,
            ("flight", "compensated"): 1,
        }
    points = [point for metric in backend.metrics.values() for point in metric.data.data_points]
    labels = {label for point in points for label in point.attributes}
    assert labels == {"saga.name", "saga.step.name", "saga.outcome", "error.type"}
    duration = backend.metrics["saga.step.duration"]
    assert duration.unit == "s" and duration.data.data_points[0].explicit_bounds[0] == 0.01


async def test_structlog_events_carry_the_spans_fields_and_the_trace_id(mode, backend, events, rollback):
    await rollback()
    assert [(event["event"], event["log_level"]) for event in events if "error.type" in event] == [
        ("saga.step.attempt", "info"),
        ("saga.step.attempt", "info"),
        ("saga.compensation.attempt", "warning"),
        ("saga.transaction", "info"),
    ]
    for span, event in zip(backend.spans, events, strict=True):
        expected = {key: value for key, value in span.attributes.items() if key != "saga.in_doubt"}
        assert event.items() >= expected.items()
        assert event["trace_id"] == f"{span.context.trace_id:032x}"


async def test_a_users_log_lines_get_the_fields_inside_an_attempt_only(mode, events, new_trip, ledger):
    def say():
        structlog.get_logger().info("own")

    ledger.before("flight", say)
    ledger.before("hotel", SoldOut())
    ledger.before("undo flight", Boom(), say)
    with structlog.contextvars.bound_contextvars(request="r1"):
        with pytest.raises(SoldOut):
            await mode.run(new_trip(), "t")
        say()
    own = {"event": "own", "log_level": "info", "request": "r1"}
    fields = own | {"saga.name": "Trip", "saga.id": "t", "saga.step.name": "flight", "saga.step.index": 0}
    assert [event for event in events if event["event"] == "own"] == [
        fields | {"saga.attempt": 1},
        fields | {"saga.attempt": 2},
        own,
    ]


async def test_without_structlog_configured_events_go_to_logging(mode, rollback, caplog, capsys):
    caplog.set_level(logging.DEBUG, "sagadsl")
    await rollback()
    assert not structlog.is_configured() and capsys.readouterr().out == ""
    assert [record.name for record in caplog.records] == ["sagadsl"] * 8
    [warning] = [record for record in caplog.records if record.levelno >= logging.WARNING]
    assert warning.getMessage().startswith("saga.compensation.attempt saga.name='Trip' saga.id='t'")
    assert warning.saga["saga.step.name"] == "hotel"


PROGRAM = """
import sys, structlog
from sagadsl import saga, step

@step
def charge():
    raise KeyError

with saga.transaction():
    try:
        charge()
    except KeyError:
        pass
assert not [name for name in sys.modules if name.startswith("opentelemetry.sdk")]

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
trace.set_tracer_provider(TracerProvider())
with saga.transaction():
    assert trace.get_current_span().name == "saga transaction"
"""


def test_a_bare_program_warns_on_stderr_and_picks_up_a_late_global_provider():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "saga.step.in_doubt" in done.stderr


@pytest.fixture
def handle_secrets(mode, backend, caplog):
    """Take a secret down every path, and return all the telemetry as text."""

    @saga(max_compensation_attempts=2)
    @dataclass
    class Payment:
        card: str

        @step
        @mode.function
        def hold(self, token):
            return token

        @hold.compensate
        def release(self, token):
            if token.endswith("!"):
                self.unstorable = iter([token])
                raise Boom(token)

        @step(max_attempts=2)
        def charge(self):
            raise Boom(self.card) from KeyError(self.card)

    async def handle():
        caplog.set_level(logging.DEBUG)
        configure(alert_after_attempts=0, on_alert=lambda alert: int(SECRET))
        for token in (SECRET, SECRET + "!"):
            for ending in ("fail", "abort", "crash", "unstorable"):
                payment = Payment(SECRET)
                with suppress(Boom, Crashed, SagaError):
                    async with mode.block(payment.transaction()) as tx:
                        await mode.result(payment.hold(token))
                        if ending == "unstorable":
                            await mode.result(payment.hold({SECRET: iter(SECRET)}))
                        payment.charge() if ending == "fail" else crash() if ending == "crash" else tx.abort(
                            token
                        )
                await mode.recover()
        assert len(ops.find(status="compensation_failed")) == 4
        spans = "".join(span.to_json() for span in backend.spans)
        return spans, backend.reader.get_metrics_data().to_json(), repr([vars(r) for r in caplog.records])

    return handle


@pytest.mark.parametrize("sink", ["logging", "structlog"])
async def test_no_secret_reaches_a_span_a_metric_or_a_log(mode, handle_secrets, request, sink):
    events = request.getfixturevalue("events") if sink == "structlog" else []
    spans, metrics, records = await handle_secrets()
    for text in (spans, metrics, records + repr(events)):
        assert BOOM in text
        assert SECRET not in text


async def test_error_messages_adds_exception_text_to_spans_and_logs_only(mode, handle_secrets):
    configure(error_messages=True)
    assert [SECRET in text for text in await handle_secrets()] == [True, False, True]


def broken(*args, **kwargs):
    raise RuntimeError("telemetry is broken")


@pytest.mark.parametrize("part", ["export", "on_start", "on_end", "sampler", "get_tracer", "unsampled"])
async def test_broken_tracing_changes_nothing(mode, backend, rollback, part):
    if part == "export":
        backend.exporter.export = broken
    elif part.startswith("on_"):
        backend.tracers.add_span_processor(type("Broken", (SpanProcessor,), {part: broken})())
    elif part == "get_tracer":
        backend.tracers.get_tracer = broken
    else:
        sampler = ALWAYS_OFF if part == "unsampled" else type("Broken", (), {"should_sample": broken})()
        configure(tracer_provider=TracerProvider(sampler, shutdown_on_exit=False))
    await rollback()
    assert trace.get_current_span() is trace.INVALID_SPAN


async def test_broken_metrics_change_nothing(mode, backend, rollback):
    exemplars = type("Broken", (ExemplarFilter,), {"should_sample": broken})()
    configure(meter_provider=MeterProvider([InMemoryMetricReader()], exemplar_filter=exemplars))
    await rollback()
    assert len(backend.spans) == 8


@pytest.mark.parametrize("sink", ["logging", "structlog"])
async def test_a_broken_log_processor_or_alert_hook_changes_nothing(
    mode, new_trip, ledger, caplog, monkeypatch, request, sink
):
    caplog.set_level(logging.DEBUG, "sagadsl")
    monkeypatch.setattr(logging.getLogger("sagadsl"), "filters", [broken])
    if sink == "structlog":
        request.addfinalizer(structlog.reset_defaults)
        structlog.configure(processors=[broken])
    configure(on_alert=broken)
    ledger.before("car", Boom())
    ledger.before("undo flight", Boom(), times=5)
    with pytest.raises(CompensationExhausted):
        await mode.run(new_trip(), "t")
    assert (ops.get("t").status, ledger.standing) == (Status.COMPENSATION_FAILED, ["flight"])
