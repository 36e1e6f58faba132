"""Shows the library's spans as a tree. An application would export them to its tracing backend."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import sagadsl


@contextmanager
def printed_trace() -> Iterator[None]:
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    sagadsl.configure(tracer_provider=provider)
    yield
    spans = sorted(exporter.get_finished_spans(), key=lambda span: span.start_time)
    for root in (span for span in spans if span.parent is None):
        _show("", root)
        children = [span for span in spans if span.parent == root.context]
        for child in children:
            _show("`- " if child is children[-1] else "|- ", child)


def _show(branch: str, span: ReadableSpan) -> None:
    facts = span.attributes
    notes = [facts["saga.outcome"]]
    if "error.type" in facts:
        notes.append(facts["error.type"].rpartition(".")[2])
    if facts.get("saga.attempt", 1) > 1:
        notes.append(f"attempt {facts['saga.attempt']}")
    if span.links:
        notes.append("linked to the trace of the killed process")
    milliseconds = (span.end_time - span.start_time) / 1e6
    print(f"  {branch + span.name:<22}{milliseconds:5.0f} ms  {', '.join(notes)}")
