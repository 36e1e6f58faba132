"""Metrics and the shipped alert rules, in a real Prometheus. This one predates OTLP, so it scrapes."""

import re
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.sdk.metrics import MeterProvider
from prometheus_client import start_http_server

from sagadsl import Worker, configure
from tests.ops import shop
from tests.ops.shop import Order
from tests.support.servers import ROOT, eventually, program
from tests.telemetry import backends
from tests.telemetry.backends import RULES


def test_promtool_accepts_the_rules_and_they_pass_their_unit_tests():
    for words in (["check", "rules", RULES], ["test", "rules", Path(__file__).with_name("alerts_test.yml")]):
        done = subprocess.run([program("promtool"), *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_runbook_names_every_rule():
    runbook = (ROOT / "docs/operations/runbook.md").read_text()
    assert [name for name in re.findall(r"alert: (\w+)", RULES.read_text()) if name not in runbook] == []


@pytest.mark.slow
def test_the_counters_can_be_queried_and_the_rules_name_series_that_exist(tmp_path):
    def value(expression):
        """After a scrape that has timed out, no series has a value until the next."""
        query = partial(backends.fetch, f"{api}/query", query=expression)
        return float(eventually(lambda: (query() or {}).get("result"), timeout=60)[0]["value"][1])

    def known_words():
        series = backends.fetch(f"{api}/series", **{"match[]": '{__name__=~"saga_.*"}'})
        return {word for labels in series or () for word in (*labels, labels["__name__"])}

    with ExitStack() as stack:
        meters = MeterProvider([PrometheusMetricReader()])
        stack.callback(meters.shutdown)
        configure(meter_provider=meters)
        exporter, _ = start_http_server(0, "127.0.0.1")
        stack.callback(exporter.server_close)
        stack.callback(exporter.shutdown)
        api = stack.enter_context(backends.prometheus(tmp_path, scraping=exporter.server_port))
        Order().run("done")
        shop.run(Order(), "undone", ship="refuses")
        shop.park("a", "b", "c")
        stack.enter_context(Worker(concurrency=1))

        assert value("saga_attention") == 3
        for outcome, expected in {"completed": 1, "compensated": 1, "compensation_failed": 3}.items():
            assert (
                value(f'saga_transactions_total{{saga_name="Order", saga_outcome="{outcome}"}}') == expected
            )
        assert value("sum(saga_step_attempts_total)") == 15
        assert value('saga_compensation_attempts_total{saga_step_name="charge", saga_outcome="failed"}') == 6
        assert value("sum(saga_duration_seconds_count)") == 5

        assert value("saga_unreceived") == 0  # The gauges are created one by one, and this is the last.
        known = eventually(known_words)
        for page in (RULES, ROOT / "docs/operations/monitoring.md"):
            assert set(re.findall(r"\bsaga_\w+", page.read_text())) - known == set(), page.name
        assert value('ALERTS{alertname="SagaNeedsAttention", job="shop"}') == 1
