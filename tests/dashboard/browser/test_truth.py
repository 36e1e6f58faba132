"""What a transaction's page tells a person who is about to move money, and what its forms do."""

import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pytest
from playwright.sync_api import expect

from sagadsl import Saga, SagaError, flow, ops, recover, saga, step
from tests.dashboard import shop
from tests.dashboard.browser.person import await_refresh, elsewhere, group, open_form, submit, visit
from tests.dashboard.shop import provider
from tests.engine.flows.kit import Job, deploy, fresh_world, work, world
from tests.ops import shop as other_shop
from tests.ops.conftest import world as other_world  # noqa: F401
from tests.ops.struggling import leave_retrying, running
from tests.support.servers import ROOT

__all__ = ["fresh_world"]
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("site")]


def open_page(page, id="job", **query):
    visit(page, "transaction", id=id, **query)


def run_job(body, **faults):
    def run():
        world.faults = faults
        deploy(body)
        Job().submit("job")
        work()

    elsewhere(run)


def catching(call):
    with suppress(TimeoutError):
        call()


@pytest.mark.parametrize("charge_returns", [False, True])
def test_a_charge_whose_refund_gave_up_may_stand_and_both_keys_are_given(page, charge_returns):
    faults = {"-charge": [TimeoutError()] * 2} | ({} if charge_returns else {"charge": [TimeoutError()]})
    run_job(lambda job: (job.do("charge"), job.do("ship")), ship=[LookupError()], **faults)
    open_page(page)
    expect(group(page, "May stand")).to_have_count(1)
    expect(group(page, "Known to stand")).to_have_count(0)
    look_up = page.get_by_role("region", name="Look up first")
    expect(look_up.locator(".whole")).to_have_text([world.keys[0], world.keys[-1]])
    expect(page.locator("summary", has_text="Skip")).to_contain_text(
        "is not in effect, or once you have undone"
    )


def test_closing_a_doubt_asks_for_the_outcome(page):
    elsewhere(shop.run, shop.Payout(), "job", transfer=TimeoutError())
    open_page(page)
    form = open_form(page, "Close the doubt about transfer", "it did ship")
    expect(form.get_by_role("radio", checked=True)).to_have_count(0)
    assert not form.evaluate("form => form.checkValidity()")
    form.get_by_label("It stands").check()
    submit(form)
    expect(group(page, "Known to stand")).to_have_text(["hold", "transfer"])
    expect(page.locator(".trail .deed")).to_contain_text("closed the doubt about transfer · it stands")


def test_a_charge_that_was_found_to_stand_is_listed_again_after_an_undo(page):
    def caught():
        checkout, provider.down = shop.Checkout(), {"charge": TimeoutError()}
        with checkout.transaction(id="job"):
            catching(checkout.charge)

    elsewhere(caught)
    open_page(page)
    form = open_form(page, "Close the doubt about charge")
    form.get_by_label("It stands").check()
    submit(form)
    submit(open_form(page, "Undo"))
    elsewhere(recover)
    visit(page)
    page.get_by_role("link", name="job").click()
    expect(page.locator("#verdict")).to_have_text("It was rolled back, but not every step was undone.")
    expect(group(page, "Known to stand")).to_have_text(["charge"])


def many_calls(number, failing):
    faults = {f"-{index}": [ConnectionError("no refund")] * 2 for index in failing}
    run_job(lambda job: [*map(job.do, map(str, range(number))), job.do("x")], x=[LookupError()], **faults)


def test_the_page_of_a_refusal_tells_of_a_change_and_reloads_without_sending_again(page):
    many_calls(3, failing=[1, 0])
    open_page(page)
    form = open_form(page, "Skip")
    elsewhere(ops.skip, "job", "#1", reason="refunded it")
    submit(form)
    page.wait_for_load_state()
    elsewhere(work)
    await_refresh(page)
    expect(page.locator("#stale")).to_contain_text("The transaction has changed since")
    with page.expect_navigation() as reloading:
        page.locator("#stale").get_by_role("button").click()
    assert reloading.value.request.method == "GET"
    expect(page.locator("#verdict")).to_contain_text("undo#0 gave up")


def test_a_page_is_refreshed_as_soon_as_its_pause_ends(page):
    many_calls(2, failing=[0])
    open_page(page)
    page.get_by_role("button", name="Live").click()
    elsewhere(ops.skip, "job", "#0", reason="refunded it")
    page.get_by_role("button", name="Paused").click()
    expect(page.locator("#stale")).to_contain_text("The transaction has changed since")


def test_so_is_one_that_the_back_button_brings_out_of_the_browsers_memory(page):
    many_calls(2, failing=[0])
    open_page(page)
    elsewhere(ops.skip, "job", "#0", reason="refunded it")
    # A browser that is driven by a test keeps no pages, so the test sends the event of one that does.
    assert page.locator("#live").evaluate(
        "live => (dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true})), live.ariaBusy)"
    )
    expect(page.locator("#stale")).to_contain_text("The transaction has changed since")


def test_the_second_of_two_people_is_not_handed_a_form_aimed_at_the_next_call(page):
    many_calls(13, failing=[10, 9])
    open_page(page)
    expect(page.locator("#verdict")).to_contain_text("undo#10 gave up")
    form = open_form(page, "Skip", "refunded the tenth")
    expect(form.get_by_role("button")).to_have_text("Skip undo#10 and go on")
    elsewhere(ops.skip, "job", "#10", reason="refunded it", actor="colleague")
    elsewhere(work)
    await_refresh(page)
    expect(page.locator("#stale")).to_contain_text("The transaction has changed since")
    expect(page.locator("#verdict")).to_contain_text("undo#10 gave up")
    submit(form)
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    expect(page.locator("#verdict")).to_contain_text("undo#9 gave up")
    expect(page.locator("details[open]")).to_have_count(0)
    assert page.locator("input[name=reason]").evaluate_all("all => all.every(one => !one.value)")
    expect(group(page, "May stand")).to_have_text(["do#9"])
    expect(page.locator(".trail .deed")).to_contain_text("colleague skipped undo#10")


KILLED = """
import os
from tests.dashboard import shop
shop.provider.call = lambda name: name == "charge" and os.kill(os.getpid(), {})
shop.complete("job")
"""


def test_a_killed_process_is_not_said_to_be_going_forward(page):
    assert subprocess.run([sys.executable, "-c", KILLED.format(int(signal.SIGKILL))], cwd=ROOT).returncode
    visit(page, status="running")
    expect(page.locator(".list")).to_contain_text("Waiting for recovery")
    open_page(page)
    expect(page.locator("#verdict")).to_have_text("It is waiting for recovery to take it over.")
    expect(page.locator(".timeline .outcome b")).to_have_text(["Done", "No outcome"])
    expect(page.locator(".steps .badge")).to_have_text(["Done", "Outcome unknown"])
    elsewhere(recover)
    await_refresh(page)
    expect(page.locator(".timeline")).to_contain_text("Another process took over")


def test_backing_off_between_attempts_is_no_takeover(page):
    elsewhere(leave_retrying, "job")
    elsewhere(ops.skip, "job", "refund", reason="by hand")
    elsewhere(recover)
    open_page(page)
    expect(page.locator("#verdict")).to_have_text("It was rolled back.")
    expect(page.locator("main")).not_to_contain_text("took over", ignore_case=True)


def test_names_reasons_and_errors_read_as_typed(page):
    name, reason = "夜\u3000勤", "100\u00a0€ back \U0001f469\u200d\U0001f4bb"
    elsewhere(shop.park, "job", "declined\n  code: 51")
    open_page(page)
    assert page.locator(".summary .error").first.inner_text() == "ConnectionError: declined\n  code: 51"
    form = open_form(page, "Retry", reason)
    form.get_by_label("Your name").fill(name)
    submit(form)
    assert page.locator(".trail .deed strong").text_content() == name
    assert page.locator(".trail .deed q").text_content() == reason


def test_a_failure_in_the_middle_of_a_long_history_is_kept(page):
    def long_block():
        job, world.faults = Job(), {"-150": [ConnectionError("no refund")] * 2}
        with suppress(SagaError), job.transaction(id="job"):
            for number in range(300):
                job.do(str(number))
            raise RuntimeError

    elsewhere(long_block)
    open_page(page)
    expect(page.locator(".timeline li", has_text="undo#150")).to_contain_text("Failed · 2 attempts")
    expect(page.locator(".steps li", has_text="no refund")).to_contain_text("#150")
    expect(page.locator(".trail")).to_contain_text("undo#150 gave up")
    assert page.locator(".timeline li").count() < 40


def test_a_skipped_confirm_does_not_read_as_confirmed(page):
    elsewhere(shop.fail_to_confirm, "job")
    open_page(page)
    submit(open_form(page, "Skip"))
    elsewhere(recover)
    await_refresh(page)
    expect(page.locator(".steps li").first).to_contain_text("Confirm skipped")
    expect(page.locator("main")).not_to_contain_text("Confirmed")
    expect(page.locator(".notice")).to_have_count(0)


@saga
@dataclass
class Line(Saga):
    sku: str

    @step
    def pick(self): ...


def test_a_pause_has_its_name_and_end_and_every_instance_its_values(page):
    def pause():
        with Line("first").transaction(id="job") as tx:
            for number in range(25):
                Line(f"sku-{number}").pick()
            tx.pause("3d", name="approval")

    elsewhere(pause)
    due = elsewhere(ops.get, "job").due_at
    open_page(page)
    expect(page.locator(".summary")).to_contain_text(f"at 'approval' until {due:%Y-%m-%d %H:%M:%S}")
    page.get_by_role("link", name="Show stored values").click()
    expect(page.locator("pre", has_text="sku-")).to_have_count(25)


def test_a_waiting_flow_shows_its_branches_and_is_sent_its_message(page):
    def body(job):
        flow.parallel(partial(job.do, "a"), partial(job.tell, "b"))
        job.do(str(flow.receive("approval", timeout="3d")["amount"]))

    run_job(body)
    open_page(page)
    expect(page.locator(".summary")).to_contain_text("for 'approval' until")
    expect(page.locator(".timeline li", has_text="tell")).to_contain_text("branch 1.2")
    form = open_form(page, "Send a message", "approved by phone")
    form.get_by_label("Value").fill("{amount: 5}")
    submit(form)
    expect(page.get_by_role("alert")).to_contain_text("JSON")
    expect(form.get_by_label("Value")).to_have_value("{amount: 5}")
    form.get_by_label("Value").fill('{"amount": 5}')
    submit(form)
    assert (elsewhere(work).status, world.ledger[-1]) == ("completed", "5")
    await_refresh(page)
    expect(page.get_by_role("region", name="Messages").locator(".badge")).to_have_text("Received")
    expect(page.locator(".trail .deed")).to_contain_text(
        "on-call sent the message 'approval' approved by phone"
    )


def test_a_flow_that_has_diverged_says_where(page):
    run_job(lambda job: (job.do("a"), flow.receive("approval", timeout=None)))
    deploy(lambda job: job.tell("a"))
    elsewhere(saga.send, "job", "approval")
    why = elsewhere(work).unloadable
    open_page(page)
    assert "tell" in why
    expect(page.locator(".summary")).to_contain_text(why)
    expect(page.get_by_role("region", name="Messages").locator(".badge")).to_have_text("Not yet received")


def test_a_lock_leads_to_its_holder_and_back_and_running_work_is_cancelled(page):
    with running("first", lock="account"):
        elsewhere(other_shop.Order().submit, "second", lock="account")
        open_page(page, "second")
        page.locator(".summary").get_by_role("link", name="first").click()
        expect(page.locator(".summary").get_by_role("link", name="second")).to_be_visible()
        submit(open_form(page, "Cancel and undo", "the customer rang"))
        expect(page.get_by_role("status")).to_contain_text("The process that runs it rolls it back")
    await_refresh(page)
    expect(page.locator("#verdict")).to_have_text("It was rolled back.")
    expect(page.locator(".trail .deed")).to_contain_text("the customer rang")


def test_a_transaction_is_forgotten(page):
    elsewhere(shop.Checkout().run, "job", labels={"customer": "a-stored-label"})
    open_page(page, values=1)
    expect(page.locator("main")).to_contain_text("a-stored-argument")
    form = open_form(page, "Forget", "erasure request 12")
    form.get_by_label("never be undone").check()
    submit(form)
    open_page(page, values=1)
    expect(page.locator("main")).not_to_contain_text("a-stored-")
    expect(page.locator(".trail .deed")).to_contain_text("erasure request 12")
    expect(page.locator("summary")).to_have_count(0)
