"""The work, written with sagadsl: three steps that do nothing and return a small dict."""

from contextlib import suppress

import sagadsl
from sagadsl import Rejected, Saga, saga, step


@saga
class Order(Saga):
    def __init__(self, fails):
        self.fails = fails

    @step
    def reserve(self):
        return {"id": 1, "state": "reserved"}

    @reserve.compensate
    def release(self, result): ...

    @step
    def charge(self):
        return {"id": 2, "state": "charged"}

    @charge.compensate
    def refund(self, result): ...

    @step
    def ship(self):
        if self.fails:
            raise Rejected
        return {"id": 3, "state": "shipped"}

    @ship.compensate
    def recall(self, result): ...


@saga
class AsyncOrder(Saga):
    def __init__(self, fails):
        self.fails = fails

    @step
    async def reserve(self):
        return {"id": 1, "state": "reserved"}

    @reserve.compensate
    async def release(self, result): ...

    @step
    async def charge(self):
        return {"id": 2, "state": "charged"}

    @charge.compensate
    async def refund(self, result): ...

    @step
    async def ship(self):
        if self.fails:
            raise Rejected
        return {"id": 3, "state": "shipped"}

    @ship.compensate
    async def recall(self, result): ...


def start_sdk():
    """The real SDK, batching spans for an exporter that drops them."""
    from opentelemetry import metrics, trace
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter

    tracers = TracerProvider()
    tracers.add_span_processor(BatchSpanProcessor(SpanExporter()))
    trace.set_tracer_provider(tracers)
    metrics.set_meter_provider(MeterProvider([InMemoryMetricReader()]))


def prepare(case, store):
    sagadsl.configure(**({"store": store} if store else {"durable": False}))
    if case.sdk:
        start_sdk()
    fails = case.fails

    def block():
        order = Order(fails)
        with suppress(Rejected), order.transaction():
            order.reserve()
            order.charge()
            order.ship()

    def run():
        with suppress(Rejected):
            Order(fails).run()

    async def async_block():
        order = AsyncOrder(fails)
        with suppress(Rejected):
            async with order.transaction():
                await order.reserve()
                await order.charge()
                await order.ship()

    async def async_run():
        with suppress(Rejected):
            await AsyncOrder(fails).run_async()

    if case.contender == "run":
        return async_run if case.asyncio else run
    return async_block if case.asyncio else block
