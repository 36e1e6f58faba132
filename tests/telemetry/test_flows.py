"""The telemetry of a flow that is suspended and replayed, through the real SDK."""

import logging
from collections import Counter
from contextlib import suppress

from opentelemetry.trace import StatusCode

from sagadsl import Worker, configure, flow, ops, recover, saga
from tests.engine.flows.kit import Job, deploy, fresh_world, work, world
from tests.support.servers import eventually
from tests.telemetry.test_spans_metrics_and_logs import Backend

__all__ = ["fresh_world"]


def three_parts(job):
    flow.parallel(lambda: job.do("a"), lambda: job.do("b"))
    with suppress(TimeoutError):
        job.do("flaky")
    with suppress(TimeoutError):
        job.tell("lost")
    flow.receive("first", timeout="3d")
    job.do("c")
    flow.receive("second", timeout=None)
    job.do("d")


def run_in_parts(backend):
    deploy(three_parts)
    world.faults = {"flaky": [TimeoutError()], "lost": [TimeoutError()]}
    with backend.tracer.start_as_current_span("request"):
        Job().submit("job")
    for message in ("first", "second"):
        assert work().status == "suspended"
        saga.send("job", message)
    assert work().status == "completed"
    return [span for span in backend.spans if span.name == "saga Job"]


def gauges(backend, *names):
    """A worker creates its gauges one by one after its first look, and till then there may be no metrics."""
    eventually(lambda: backend.reader.get_metrics_data() and set(names) <= backend.metrics.keys())
    return [backend.metrics[name].data.data_points[0].value for name in names]


def test_each_part_links_to_the_submitter_and_to_the_part_before(store):
    backend = Backend()
    submitted, *parts = run_in_parts(backend)
    assert submitted.parent.span_id == backend.span("request").context.span_id
    ids = [span.context.span_id for span in (submitted, *parts)]
    links = [[link.context.span_id for link in part.links] for part in parts]
    assert links == [[ids[0]], [ids[0], ids[1]], [ids[0], ids[2]]]
    assert len({span.context.trace_id for span in (submitted, *parts)}) == 4
    steps = Counter(span.parent.span_id for span in backend.spans if span.name.startswith("step "))
    assert [steps[id] for id in ids] == [0, 4, 1, 1]


def test_neither_a_suspension_nor_a_caught_failure_is_an_error_of_the_saga(store):
    spans = run_in_parts(Backend())
    outcomes = [span.attributes["saga.outcome"] for span in spans]
    assert outcomes == ["queued", "suspended", "suspended", "completed"]
    assert {span.status.status_code for span in spans} == {StatusCode.UNSET}
    assert not any("error.type" in span.attributes for span in spans)


def test_replay_repeats_no_span_counter_log_line_or_alert(store, caplog):
    backend, alerts = Backend(), []
    configure(on_alert=alerts.append)
    with caplog.at_level(logging.DEBUG, "sagadsl"):
        run_in_parts(backend)
    spans = Counter(span.name for span in backend.spans)
    assert (spans["step do"], spans["step tell"], spans["compensate do"]) == (5, 1, 1)
    assert backend.counts("saga.step.attempts", "saga.outcome") == {("completed",): 4, ("failed",): 2}
    assert backend.counts("saga.compensation.attempts") == {(): 1}
    assert backend.counts("saga.transactions", "saga.outcome") == {("completed",): 1}
    lines = Counter(record.getMessage().split()[0] for record in caplog.records)
    assert (lines["saga.step.attempt"], lines["saga.compensation.attempt"]) == (6, 1)
    assert (lines["saga.step.in_doubt"], [alert.cause for alert in alerts]) == (1, ["in_doubt"])


def test_a_flow_that_diverges_leaves_no_span(store):
    backend = Backend()
    deploy(lambda job: (job.do("a"), flow.receive("go", timeout=None)))
    Job().submit("job")
    work()
    before = backend.spans
    deploy(lambda job: job.do("a"))
    saga.send("job", "go")
    assert work().unloadable and backend.spans == before


def test_the_gauges_count_a_waiting_flow_as_unfinished_and_no_more(store):
    backend = Backend()
    deploy(lambda job: flow.sleep("3d"))
    Job().submit("job")
    work()
    configure(alert_after=0.001)
    with Worker():
        assert gauges(backend, "saga.unfinished", "saga.attention", "saga.compensating.age") == [1, 0, 0]


def test_the_gauges_show_work_that_is_due_and_not_taken_and_a_message_that_was_never_received(store):
    backend = Backend()
    deploy(lambda job: flow.receive("paid", timeout=None))
    Job().submit("later", delay="3d")
    Job().submit("job", lock="account")
    work()
    for _ in range(2):
        saga.send("job", "paid")
    assert ops.stats().unreceived == 0
    work()
    Job().submit("holder", lock="account")
    recover()
    assert ops.stats().queue_age == 0
    Job().submit("in line", lock="account")
    with Worker():
        unreceived, queue_age = gauges(backend, "saga.unreceived", "saga.queue.age")
    assert unreceived == 1
    assert 0 < queue_age <= ops.stats().queue_age
