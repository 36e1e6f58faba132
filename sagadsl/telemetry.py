"""Spans, metrics and log events.

Nothing here may change an outcome, so every call into the application's telemetry is guarded. Nothing
here sees arguments, results or state, and exception text goes out only with `error_messages=True`.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakSet

from opentelemetry import context as otel_context
from opentelemetry import metrics, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.context import Attempt
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, IN_DOUBT
from sagadsl.core.history import UNKNOWN, History
from sagadsl.core.status import FAILED, OVER, Status
from sagadsl.core.text import error_text, type_name
from sagadsl.core.undo import Fate, fate

SCOPE = "sagadsl"
_BUCKETS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300)
_logger = logging.getLogger(SCOPE)
_NOUNS = {FORWARD: "step", COMPENSATE: "compensation", CONFIRM: "confirm"}
_SUCCESSES = {FORWARD: "completed", COMPENSATE: "compensated", CONFIRM: "confirmed"}
# Not the global propagator, which may write another format, or baggage with personal data.
_W3C = TraceContextTextMapPropagator()
Fields = dict[str, Any]
# A counter is given this context, so that it takes no exemplar. The histogram beside it takes that.
_NO_SPAN = trace.set_span_in_context(trace.INVALID_SPAN, otel_context.Context())


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except Exception as failure:
        pass_on(failure)


def _structlog() -> Any:
    """structlog, if the application has configured it. Left alone it would print to stdout."""
    module = sys.modules.get("structlog")
    return module if module and hasattr(module, "is_configured") and module.is_configured() else None


def log(level: int, event: str, fields: Fields) -> None:
    try:
        if structlog := _structlog():
            getattr(structlog.get_logger(SCOPE), logging.getLevelName(level).lower())(event, **fields)
        elif _logger.isEnabledFor(level):
            pairs = " ".join(f"{key}={value!r}" for key, value in fields.items())
            _logger.log(level, "%s %s", event, pairs, extra={"saga": fields})
    except Exception as failure:
        pass_on(failure)


@dataclass(eq=False)
class Gauges:
    """What a worker last read from its store."""

    unfinished: int = 0
    attention: int = 0
    compensating_age: float = 0.0
    queue_age: float = 0.0
    unreceived: int = 0


# A meter keeps only the first callback for a name, so one callback serves every worker.
_gauges: dict[str, Gauges] = {}
_gauged: WeakSet[metrics.Meter] = WeakSet()


def _reader(field: str, combine: Callable[[list[Any]], Any]) -> metrics.CallbackT:
    def read(options: metrics.CallbackOptions) -> Iterable[metrics.Observation]:
        values = [getattr(gauges, field) for gauges in list(_gauges.values())]
        return [metrics.Observation(combine(values))] if values else []

    return read


class _Instruments:
    def __init__(self, meter: metrics.Meter) -> None:
        def histogram(name: str, of: str) -> metrics.Histogram:
            return meter.create_histogram(
                name, "s", f"Duration of {of}", explicit_bucket_boundaries_advisory=_BUCKETS
            )

        self._meter = meter
        self.transactions = meter.create_counter(
            "saga.transactions", "{transaction}", "Transactions, by outcome"
        )
        self.duration = histogram("saga.duration", "a process's work on a transaction")
        self.steps = (
            meter.create_counter("saga.step.attempts", "{attempt}", "Attempts of steps and confirms"),
            histogram("saga.step.duration", "an attempt of a step or confirm"),
        )
        self.compensations = (
            meter.create_counter("saga.compensation.attempts", "{attempt}", "Attempts of compensations"),
            histogram("saga.compensation.duration", "an attempt of a compensation"),
        )

    def add_gauges(self) -> None:
        if self._meter not in _gauged:
            _gauged.add(self._meter)
            gauge = self._meter.create_observable_gauge
            gauge("saga.unfinished", [_reader("unfinished", sum)], "{transaction}", "Not yet finished")
            gauge("saga.attention", [_reader("attention", sum)], "{transaction}", "Waiting for a person")
            gauge("saga.compensating.age", [_reader("compensating_age", max)], "s", "The oldest rollback")
            gauge("saga.queue.age", [_reader("queue_age", max)], "s", "The oldest submitted work that is due")
            gauge("saga.unreceived", [_reader("unreceived", sum)], "{message}", "Accepted and never received")


def _is_real(provider: object) -> bool:
    """The API's own providers record nothing, and skipping them saves most of a step's cost.

    Its stand-in for a provider that is not set yet also keeps every meter that it is asked for.
    """
    return not type(provider).__module__.startswith(("opentelemetry.trace", "opentelemetry.metrics"))


class Telemetry:
    def __init__(
        self,
        tracer_provider: trace.TracerProvider | None = None,
        meter_provider: metrics.MeterProvider | None = None,
        error_messages: bool = False,
    ) -> None:
        self._tracer_provider = tracer_provider
        self._meter_provider = meter_provider
        self.error_messages = error_messages
        self.tracer: trace.Tracer | None = None
        self.instruments: _Instruments | None = None

    def connect(self) -> None:
        """Pick up the global providers, which an application may set at any time."""
        try:
            if self.tracer is None:
                tracers = self._tracer_provider or trace.get_tracer_provider()
                if _is_real(tracers):
                    self.tracer = tracers.get_tracer(SCOPE)
        except Exception as failure:
            pass_on(failure)
        try:
            if self.instruments is None:
                meters = self._meter_provider or metrics.get_meter_provider()
                if _is_real(meters):
                    self.instruments = _Instruments(meters.get_meter(SCOPE))
        except Exception as failure:
            pass_on(failure)

    def publish(self, store: str, gauges: Gauges | None) -> None:
        if gauges is None:
            _gauges.pop(store, None)
            return
        _gauges[store] = gauges
        self.connect()
        if self.instruments is not None:
            with _guarded():
                self.instruments.add_gauges()

    def error_fields(self, error: BaseException) -> Fields:
        message = {"error.message": error_text(error)} if self.error_messages else {}
        return {"error.type": type_name(error), **message}


def _link(traceparent: object) -> list[trace.Link]:
    context = _W3C.extract({"traceparent": str(traceparent)})
    ids = trace.get_current_span(context).get_span_context()
    return [trace.Link(ids)] if ids.is_valid else []


class Observer:
    """The telemetry of one process's work on one transaction."""

    _span: trace.Span | None = None
    _context: otel_context.Context | None = None
    traceparent: str | None = None

    def __init__(
        self,
        telemetry: Telemetry,
        name: str,
        id: str,
        earlier: Iterable[object] = (),
        new_trace: bool = False,
    ) -> None:
        """`earlier` has the traceparents of the work that this carries on."""
        self._telemetry = telemetry
        self._name = name
        self._id = id
        self._began = time.perf_counter()
        telemetry.connect()
        if telemetry.tracer is not None:
            with _guarded():
                parent = otel_context.Context() if new_trace else None
                attributes = {"saga.name": name, "saga.id": id}
                span = telemetry.tracer.start_span(
                    f"saga {name}",
                    parent,
                    attributes=attributes,
                    links=[link for one in earlier for link in _link(one)],
                )
                self._span, self._context = span, trace.set_span_in_context(span, parent)
                headers: dict[str, str] = {}
                _W3C.inject(headers, self._context)
                self.traceparent = headers.get("traceparent")

    @classmethod
    def joining(cls, telemetry: Telemetry, name: str, id: str, traceparent: str | None) -> "Observer":
        """An observer of attempts only, below a span that another process holds."""
        self = cls.__new__(cls)
        self._telemetry, self._name, self._id, self.traceparent = telemetry, name, id, traceparent
        telemetry.connect()
        self._span = trace.INVALID_SPAN
        for link in _link(traceparent):
            self._context = trace.set_span_in_context(trace.NonRecordingSpan(link.context))
        return self

    @cached_property
    def fields(self) -> Fields:
        fields = {"saga.name": self._name, "saga.id": self._id}
        return fields | {"trace_id": self.traceparent[3:35]} if self.traceparent else fields

    def activate(self) -> Any:
        return self._context and otel_context.attach(self._context)

    def deactivate(self, token: Any) -> None:
        if token:
            otel_context.detach(token)

    def begin_attempt(self, attempt: Attempt) -> list[Any] | None:
        """Return what `end_attempt` needs, or None if nobody is listening."""
        tracer = self._telemetry.tracer if self._span is not None else None
        structlog = sys.modules.get("structlog")
        if not (tracer or structlog or self._telemetry.instruments or _logger.isEnabledFor(logging.DEBUG)):
            return None
        try:
            return self._enter_attempt(attempt, tracer, structlog)
        except BaseException:
            self._unbind(attempt)
            raise

    def _enter_attempt(self, attempt: Attempt, tracer: trace.Tracer | None, structlog: Any) -> list[Any]:
        fields = self._attempt_fields(attempt)
        span = token = bound = None
        try:
            if structlog:
                bound = structlog.contextvars.bind_contextvars(**self.fields, **fields)
            if tracer:
                verb = "step" if attempt.direction is FORWARD else attempt.direction
                attributes = {"saga.name": self._name, "saga.id": self._id, **fields}
                span = tracer.start_span(f"{verb} {attempt.step}", self._context, attributes=attributes)
                token = otel_context.attach(trace.set_span_in_context(span))
        except Exception as failure:
            pass_on(failure)
        return [time.perf_counter(), span, token, bound]

    def _unbind(self, attempt: Attempt) -> None:
        """Take an attempt's fields out of structlog's context, after a signal handler has raised halfway.

        Otherwise the thread's later logs would name this attempt.
        """
        if structlog := sys.modules.get("structlog"):
            with _guarded():
                structlog.contextvars.unbind_contextvars(*self.fields, *self._attempt_fields(attempt))

    def _attempt_fields(self, attempt: Attempt) -> Fields:
        return {
            "saga.step.name": attempt.step,
            "saga.step.index": attempt.call.index,
            "saga.attempt": attempt.attempt,
        }

    def end_attempt(
        self,
        attempt: Attempt,
        watch: list[Any] | None,
        error: BaseException | None,
        rejected: bool,
        past_pivot: bool = False,
    ) -> None:
        direction = attempt.direction
        if error is None:
            ending: Fields = {"saga.outcome": _SUCCESSES[direction]}
        else:
            ending = {"saga.outcome": "rejected" if rejected else "failed"}
            ending |= self._telemetry.error_fields(error)
        if watch:
            began, span, token, bound = watch
            try:
                watch.clear()  # If a signal handler interrupts this, it is called again.
                self.deactivate(token)
                if bound:
                    with _guarded():
                        sys.modules["structlog"].contextvars.reset_contextvars(**bound)
            except BaseException:
                self._unbind(attempt)
                raise
            if instruments := self._telemetry.instruments:
                pair = instruments.compensations if direction is COMPENSATE else instruments.steps
                self._measure(*pair, began, {"saga.step.name": attempt.step}, ending)
            if span is not None:
                if direction is FORWARD:
                    call = attempt.call
                    was_rolled_back = attempt.receipt is not None and attempt.receipt.was_rolled_back
                    may_have_acted = not (rejected or was_rolled_back)
                    unknown = error is not None and call.effect_after_error(may_have_acted) is UNKNOWN
                    end = fate(call.definition, UNKNOWN, call, past_pivot=past_pivot)
                    ending["saga.in_doubt"] = unknown and end is Fate.IN_DOUBT
                _close(span, ending, error is not None)
        # A step's caller hears of its failure; nobody hears of a handler's.
        level = logging.DEBUG if error is None else logging.INFO if direction is FORWARD else logging.WARNING
        if _structlog() or _logger.isEnabledFor(level):
            fields = self.fields | self._attempt_fields(attempt) | ending
            log(level, f"saga.{_NOUNS[direction]}.attempt", fields)

    def _measure(
        self,
        counter: metrics.Counter | None,
        histogram: metrics.Histogram,
        began: float,
        labels: Fields,
        ending: Fields,
    ) -> None:
        labels = {"saga.name": self._name, **labels, "saga.outcome": ending["saga.outcome"]}
        if "error.type" in ending:
            labels["error.type"] = ending["error.type"]
        try:
            if counter is not None:
                counter.add(1, labels, _NO_SPAN)
            histogram.record(time.perf_counter() - began, labels)
        except Exception as failure:
            pass_on(failure)

    def end(self, status: Status, history: History, error: BaseException | None) -> None:
        instruments = self._telemetry.instruments
        if not (self._span or instruments or _structlog() or _logger.isEnabledFor(logging.INFO)):
            return
        ending: Fields = {"saga.outcome": str(status), "saga.in_doubt": bool(history.names(IN_DOUBT))}
        if status is Status.SUSPENDED:  # A flow that waits has caught whatever its steps have raised.
            error = None
        if error is not None:
            ending |= self._telemetry.error_fields(error)
        if instruments:
            # Whoever brings the transaction to an end counts it.
            counter = instruments.transactions if status in OVER else None
            self._measure(counter, instruments.duration, self._began, {}, ending)
        if self._span is not None:
            _close(self._span, ending, error is not None or status in FAILED)
        log(logging.INFO, "saga.transaction", self.fields | ending)


def _close(span: trace.Span, ending: Fields, failed: bool) -> None:
    try:
        span.set_attributes(ending)
        if failed:
            span.set_status(trace.StatusCode.ERROR, ending.get("error.message"))
        span.end()
    except Exception as failure:
        pass_on(failure)
