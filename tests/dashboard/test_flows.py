"""Flows on the dashboard."""

import pytest

from sagadsl import flow, ops, saga
from tests.engine.flows.kit import Job, deploy, fresh_world, work, world

__all__ = ["fresh_world"]
SECRET = "4242-secret"
pytestmark = pytest.mark.usefixtures("store")


def submit(body, id="job", **options):
    deploy(body)
    Job().submit(id, **options)


def approval(job):
    job.do("a"), flow.patched("v2"), flow.receive("approval", timeout="3d")
    return f"{SECRET}-result"


def test_waiting_flows_are_listed_by_status_with_what_they_wait_for(visitor):
    submit(approval)
    submit(approval, "later", delay="1h")
    work()
    home = visitor.open("/")
    assert home.ids == []
    suspended, queued = (visitor.open(home.link(name)) for name in ("Suspended", "Queued"))
    assert suspended.ids == ["job"] and "for 'approval' until 2" in suspended.text
    assert queued.ids == ["later"] and "Waiting for a worker" in queued.text
    page = visitor.transaction("job")
    assert "Its flow is waiting." in page.text and "Waits for 'approval' until" in page.text
    assert "Patches v2" in page.text and page.timeline[-1].startswith("Waited for approval")


def test_messages_and_the_result_are_sent_only_with_the_stored_values(visitor):
    submit(approval)
    saga.send("job", "approval", f"{SECRET}-message")
    saga.send("job", "<b>paid</b>", key="evt_2")
    work()
    page = visitor.transaction("job")
    rows = [row.text for row in page.one("section", aria_labelledby="messages").all("li")]
    assert rows[0].endswith("Received") and rows[1].endswith("key evt_2 Never received")
    assert SECRET not in page.response.text + visitor.open("/").response.text
    assert "<b>paid" not in page.response.text
    shown = visitor.open(page.link("Show stored values")).text
    assert f"{SECRET}-message" in shown and f"{SECRET}-result" in shown


def test_a_stored_error_is_not_sent(visitor):
    error = TimeoutError("slow")
    error.body = SECRET
    world.faults["dns"] = [error] * 20
    submit(lambda job: job.look("dns"))
    work()
    page = visitor.transaction("job")
    assert SECRET not in page.response.text
    assert page.group("Known to stand") == [] and "Only reads" in page.one("ol", "steps").text


def test_an_unreceived_message_is_closed(visitor):
    submit(lambda job: None)
    saga.send("job", "paid")
    work()
    assert "1 message never received" in visitor.open("/").text
    page = visitor.transaction("job")
    assert page.offers == ["close_message", "undo"]
    assert visitor.act(page, "Close the message", message=None).code == 400
    assert "on-call closed message #1, 'paid'" in visitor.act(page, "Close the message").text
    assert visitor.act(page, "Close the message").code == 409
    assert visitor.open("/").ids == []


@pytest.mark.parametrize("state", ["queued", "suspended", "unloadable"])
def test_a_flow_that_has_no_owner_is_undone(visitor, state):
    submit(approval)
    if state != "queued":
        work()
    if state == "unloadable":
        deploy(lambda job: None)
        saga.send("job", "approval")
        assert work().unloadable
    page = visitor.transaction("job")
    assert sorted(page.offers[:2]) == ["send", "undo"]
    assert page.offers[2:] == ["resolve"] * (state == "unloadable")
    assert "waiting for recovery to roll it back" in visitor.act(page, "Undo this").text
    assert (work().status, world.ledger) == ("compensated", [] if state == "queued" else ["a", "-a"])


@pytest.mark.parametrize(("button", "mailed"), [("Retry", ["mail"]), ("Skip tell and go on", [])])
def test_a_flow_is_moved_on_past_its_pivot(visitor, button, mailed):
    world.faults["mail"] = [ConnectionError()] * 2
    submit(lambda job: (job.ship(), job.tell("mail"), job.do("after")))
    work()
    assert visitor.act(visitor.transaction("job"), button).code == 200
    assert (work().status, world.ledger) == ("completed", ["ship", *mailed, "after"])


def test_a_flow_that_has_polled_for_long_is_folded(visitor):
    submit(
        lambda job: [(job.look("dns"), flow.sleep(0), number == 20 and job.do("a")) for number in range(40)]
    )
    work()
    page = visitor.transaction("job")
    assert len(page.timeline) < 20 and any(row.startswith("forward do") for row in page.timeline)
    whole = visitor.open(page.link("more steps"))
    assert len(whole.one("ol", "steps").all("li")) == len(ops.get("job").steps) == 41


def test_a_message_is_sent_once_and_not_from_a_stale_page(visitor):
    submit(lambda job: [job.do(flow.receive("approval", timeout=None)) for _ in range(3)])
    work()
    first = visitor.transaction("job")
    assert visitor.act(first, "Send", value='"a"', key="evt_1").code == 200
    assert visitor.act(first, "Send", value='"a"').code == 409
    assert "It has approval#1 already" in visitor.transaction("job").text
    work()
    second = visitor.transaction("job")
    assert "Nothing was sent" in visitor.act(second, "Send", key="evt_1").one(role="status").text
    saga.send("job", "approval", "b")
    work()
    assert visitor.act(second, "Send", value='"late"').code == 409
    assert (work().status, world.ledger) == ("suspended", ["a", "b"])


def test_each_unreceived_message_has_its_own_advice(visitor):
    submit(lambda job: flow.receive("paid", timeout=None))
    for name in ("paid", "paid", "tip", "tip"):
        saga.send("job", name)
    work()
    offered = visitor.transaction("job").one(cls="actions").text
    assert "paid#2. Refund nothing if it only repeats paid#1" in offered
    assert "tip#3, such as by a refund" in offered
    assert "tip#4. Refund nothing if it only repeats tip#3" in offered


@pytest.mark.parametrize("name", ["approval ", "a\tb"])
def test_a_message_is_sent_under_the_name_that_the_form_offers(visitor, name):
    submit(lambda job: flow.receive(name, timeout="3d"))
    work()
    visitor.act(visitor.transaction("job"), "Send the message")
    work()
    assert ops.get("job").status == "completed"


@pytest.mark.parametrize(
    ("news", "status"),
    [
        (lambda job: job.do("b"), "compensated"),
        (lambda job: job.look("b"), "compensated"),
        (lambda job: job.tell("b"), "suspended"),
        (lambda job: flow.receive("approval", timeout="1d"), "suspended"),
    ],
    ids=["a step that can be undone", "a look", "a step that cannot", "a message"],
)
def test_waiting_work_is_not_cancelled_once_it_has_done_what_the_page_could_not_show(visitor, news, status):
    submit(lambda job: (news(job), flow.receive("never", timeout="1d")))
    page = visitor.transaction("job")
    saga.send("job", "approval")
    work()
    visitor.act(page, "Undo this transaction")
    work()
    assert ops.get("job").status == status
