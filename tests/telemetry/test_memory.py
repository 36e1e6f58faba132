"""A worker's telemetry keeps nothing from one look at the store to the next."""

import pytest

from tests.support.scripts import scripts  # noqa: F401

SOAK = """
    import gc
    from opentelemetry import metrics
    from sagadsl.engine.workers import worker

    worker.SURVEY = 0  # so that a day's looks at the store need not take a day
    looked = threading.Semaphore(0)
    look = worker._EndlessSweep._gauges
    worker._EndlessSweep._gauges = lambda sweep: (looked.release(), look(sweep))[1]

    def objects_after(looks):
        for _ in range(looks):
            assert looked.acquire(timeout=60)
        gc.collect()
        return sum(type(found).__module__.startswith("opentelemetry") for found in gc.get_objects()
                   if isinstance(type(found).__module__, str))
"""
WITH_THE_SDK = """
    from opentelemetry.sdk.metrics import MeterProvider
    metrics.set_meter_provider(MeterProvider())
"""


@pytest.mark.parametrize("provider", ["", WITH_THE_SDK], ids=["no provider", "the SDK's"])
@pytest.mark.slow
def test_a_worker_retains_no_more_after_many_looks_than_after_a_few(scripts, provider):  # noqa: F811
    printed = scripts.run(SOAK, provider, "with Worker(): print(objects_after(3), objects_after(30))")
    early, late = map(int, printed.split())
    assert late == early


def test_a_provider_that_is_set_while_a_worker_runs_gets_its_gauges(scripts):  # noqa: F811
    late = """
        from opentelemetry.sdk.metrics import MeterProvider
        from opentelemetry.sdk.metrics.export import InMemoryMetricReader

        with Worker():
            objects_after(2)
            metrics.set_meter_provider(MeterProvider([reader := InMemoryMetricReader()]))
            while (data := reader.get_metrics_data()) is None:
                objects_after(1)
            print(data.to_json())
    """
    assert "saga.unfinished" in scripts.run(SOAK, late)
