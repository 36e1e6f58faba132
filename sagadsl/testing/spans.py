"""Collecting the spans of a test's transactions."""

from collections.abc import Sequence
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from sagadsl.engine.configuration.settings import configure


class Spans(InMemorySpanExporter, Sequence[ReadableSpan]):
    """The spans that have ended, in that order. The process's global tracer provider is left alone."""

    def __init__(self) -> None:
        super().__init__()
        provider = TracerProvider(ALWAYS_ON, shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(self))
        configure(tracer_provider=provider)

    @property
    def names(self) -> list[str]:
        return [span.name for span in self]

    def __getitem__(self, index: Any) -> Any:
        return self.get_finished_spans()[index]

    def __len__(self) -> int:
        return len(self.get_finished_spans())
