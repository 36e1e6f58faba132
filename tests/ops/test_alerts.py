"""A person is told once for each transaction and cause."""

import asyncio
import logging
import shlex
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from sagadsl import CompensationExhausted, OwnershipLost, Worker, configure, current, ops, recover, saga, step
from sagadsl.engine.configuration import settings
from sagadsl.store.location import close_stores, new_store
from tests.ops import shop
from tests.ops.shop import AT_ONCE, Order, SoldOut, Ticket, effects
from tests.support.servers import ROOT, eventually

DIES_BEFORE_TELLING = """
import os
from sagadsl.engine.configuration import settings
from tests.ops import shop
settings.active().open_store().claim_alert = lambda *_: os.kill(os.getpid(), 9)
shop.park("a")
"""
DIES_WHILE_TELLING = """
import os
from sagadsl import configure
from sagadsl.engine.live import alerts
from tests.ops import shop
alerts.CLAIM_HOLD = 0
configure(on_alert=lambda alert: os.kill(os.getpid(), 9))
shop.park("a")
"""
ELSEWHERE = """
import os
from sagadsl import saga, step
@step
def book(): os.kill(os.getpid(), 9)
with saga.transaction(id="a"): book()
"""


@step
def flaky(failures):
    pass


@flaky.compensate(max_attempts=None, backoff=AT_ONCE)
def undo_flaky(failures):
    if current().attempt <= failures:
        raise ConnectionError


@pytest.fixture
def alerts():
    heard = []
    configure(on_alert=heard.append)
    return heard


def told(alerts):
    return [(alert.id, alert.cause, alert.step) for alert in alerts]


def crash(program):
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == -signal.SIGKILL


async def test_a_failure_and_a_doubt_each_alert_once_however_often_recovery_runs(store, mode, alerts):
    for service in ("charge", "release"):
        shop.set_fault(service)
    with pytest.raises(CompensationExhausted):
        await mode.run(Order(), "a")
    await mode.recover()
    await mode.recover()
    assert told(alerts) == [("a", "in_doubt", "charge"), ("a", "failed", "reserve")]
    assert (alerts[1].saga, alerts[1].status) == ("tests.ops.shop.Order", "compensation_failed")


@pytest.mark.parametrize("is_first_closed", [False, True])
def test_a_doubt_is_news_once_an_earlier_one_has_been_closed(store, alerts, is_first_closed):
    @step
    def book():
        raise TimeoutError

    @step
    def charge():
        raise TimeoutError

    with saga.transaction("a"):
        with suppress(TimeoutError):
            book()
        flaky(0)
        if is_first_closed:
            ops.resolve("a", step="book", outcome="no_effect", reason="looked it up")
        with suppress(TimeoutError):
            charge()
    assert told(alerts) == [("a", "in_doubt", "book"), *[("a", "in_doubt", "charge")] * is_first_closed]


def test_a_clean_end_or_a_clean_rollback_alerts_nobody(alerts):
    Order().run("a")
    shop.run(Order(), "b", ship="refuses")
    shop.pause("c")
    recover()
    assert alerts == []


def test_failing_to_complete_alerts(alerts):
    shop.run(Ticket(), "t", take="down")
    assert [(alert.cause, alert.status) for alert in alerts] == [("failed", "completion_failed")]


def test_failing_again_after_a_retry_is_news(store, alerts):
    shop.park("a")
    ops.retry("a", reason="try again")
    shop.set_fault("refund")
    recover()
    recover()
    assert told(alerts) == [("a", "failed", "charge")] * 2


def test_an_alert_that_comes_after_the_retry_does_not_silence_the_next_failure(store, alerts, monkeypatch):
    def claim_too_late(*args):
        monkeypatch.setattr(opened, "claim_alert", claim)
        ops.retry("a", reason="try again")
        return claim(*args)

    claim = (opened := settings.active().open_store()).claim_alert
    monkeypatch.setattr(opened, "claim_alert", claim_too_late)
    shop.park("a")
    assert alerts == []
    shop.set_fault("refund")
    recover()
    assert told(alerts) == [("a", "failed", "charge")]


@pytest.mark.parametrize(("failures", "expected"), [(8, []), (9, ["retrying"]), (20, ["retrying"])])
def test_endless_retries_alert_once_after_alert_after_attempts(alerts, failures, expected):
    with saga.transaction() as tx:
        flaky(failures)
        tx.abort("changed my mind")
    assert [alert.cause for alert in alerts] == expected


def test_a_rollback_that_outlasts_alert_after_alerts_once(alerts):
    configure(alert_after=0)
    with saga.transaction(id="a") as tx:
        flaky(4)
        tx.abort("changed my mind")
    assert told(alerts) == [("a", "overdue", "flaky")]


def test_a_worker_alerts_on_a_compensation_that_hangs(store, alerts):
    configure(alert_after=0)
    shop.set_fault("refund", "hangs")
    with ThreadPoolExecutor() as pool:
        pool.submit(shop.run, Order(), "a", ship="refuses")
        try:
            eventually(lambda: shop.keys("a", "refund"))
            with Worker(concurrency=1):
                eventually(lambda: alerts)
        finally:
            shop.mend("refund")
    assert [(alert.id, alert.cause) for alert in alerts] == [("a", "overdue")]


def test_what_a_process_did_not_live_to_tell_is_told_once_by_its_rivals(store, alerts):
    def recover_as_another_process(_):
        with closing(new_store(store)) as own:
            recover(store=own)

    crash(DIES_BEFORE_TELLING)
    with ThreadPoolExecutor() as pool:
        list(pool.map(recover_as_another_process, range(3)))
    assert told(alerts) == [("a", "failed", "charge")]


def test_an_alert_whose_sender_died_is_sent_again_until_it_is_through(store, alerts, monkeypatch):
    monkeypatch.setattr("sagadsl.engine.live.alerts.CLAIM_HOLD", 0)
    crash(DIES_WHILE_TELLING)
    shop.mend("ship", "refund")
    shop.park("b")
    for _ in range(2):
        recover()
    assert told(alerts) == [("b", "failed", "charge"), ("a", "failed", "charge")]


def test_a_transaction_that_cannot_be_loaded_alerts_once_with_the_cause(alerts):
    crash(ELSEWHERE)
    for _ in range(2):
        assert list(recover().skipped) == ["a"]
    assert told(alerts) == [("a", "unloadable", None)]
    assert "Unknown step '__main__.book'" in alerts[0].message
    assert ops.get("a").attention == ["unloadable"]


def test_a_late_outcome_alerts_and_is_a_doubt_that_an_operator_closes(sqlite_store, alerts):
    shop.set_fault("charge", "hangs")
    with ThreadPoolExecutor() as pool:
        owner = pool.submit(Order().run, "a")
        try:
            eventually(lambda: shop.keys("a", "charge"))
            with closing(sqlite3.connect(sqlite_store)) as database, database:
                database.execute("UPDATE saga_transactions SET owner = 'taken-for-dead'")
            recover()
            ops.resolve("a", "charge", reason="no charge at the bank, so far")
        finally:
            shop.mend("charge")
    assert isinstance(owner.exception(), OwnershipLost)
    assert told(alerts) == [("a", "in_doubt", "charge"), ("a", "late_outcome", "charge")]
    record = ops.get("a")
    assert (record.attention, record.steps[1].result) == (["late_outcome"], '"receipt-77"')
    assert ops.prune(0) == 0
    assert ops.resolve("a", "charge", reason="refunded by hand").attention == []


def test_without_a_store_the_hook_is_still_told(alerts):
    configure(durable=False)
    shop.park("a")
    assert told(alerts) == [("a", "failed", "charge")]


@pytest.mark.parametrize("error", [RuntimeError("a secret"), StopIteration(), SystemExit(3)], ids=repr)
async def test_a_broken_hook_changes_nothing_and_the_alert_is_still_logged(mode, caplog, error):
    @mode.function
    def hook(alert):
        raise error

    configure(on_alert=hook)
    shop.set_fault("charge")
    with pytest.raises(ConnectionError, match="charge is down"):
        await mode.run(Order(), "a")
    assert (ops.get("a").status, effects("a")) == ("compensated", ["reserve", "release"])
    errors = [record.getMessage() for record in caplog.records if record.levelno == logging.ERROR]
    assert [message.split()[0] for message in errors] == ["saga.alert", "saga.alert.hook_failed"]
    assert "a secret" not in caplog.text


@pytest.mark.parametrize("kind", ["sync", "async"])
async def test_a_hook_that_hangs_is_left_behind(mode, kind, monkeypatch, caplog):
    monkeypatch.setattr("sagadsl.engine.live.alerts.HOOK_PATIENCE", 0.05)
    over = threading.Event()
    configure(on_alert=lambda alert: over.wait() if kind == "sync" else asyncio.sleep(3600))
    shop.set_fault("charge")
    with pytest.raises(ConnectionError):
        await mode.run(Order(), "a")
    over.set()
    assert effects("a") == ["reserve", "release"]
    assert "saga.alert.hook_failed" in caplog.text


async def test_a_hook_may_be_async_read_the_record_and_run_a_saga_of_its_own(mode):
    seen = []

    async def hook(alert):
        seen.append(ops.get(alert.id).in_doubt)
        await Ticket().run_async("page")

    configure(on_alert=hook)
    shop.set_fault("charge")
    async with mode.block((order := Order()).transaction(id="a")):
        with suppress(ConnectionError):
            order.charge()
        order.reserve()
    assert seen == [["charge"]]
    assert [step.name for step in ops.get("a").steps] == ["charge", "reserve"]
    assert ops.get("page").status == "completed"


def test_an_alert_is_one_line_without_values_or_exception_text(alerts):
    with pytest.raises(SoldOut), saga.transaction(id="a\n\x1b[2J", name="x\x1b[2J"):
        shop.set_fault("charge")
        with suppress(ConnectionError):
            Order().charge()
        raise SoldOut
    assert str(alerts[0]).isprintable()
    assert "card-4242" not in repr(alerts) and "is down" not in repr(alerts)


def test_a_process_that_finds_waiting_work_says_so_once_with_a_command_fit_to_paste(tmp_path, caplog):
    path = str(tmp_path / "my store's.db")
    configure(store=path)
    shop.park("a")
    ops.retry("a", reason="but no worker runs")
    close_stores()
    Order().run()
    Order().run()
    [summary] = [r.saga["summary"] for r in caplog.records if "saga.recovery.needed" in r.getMessage()]
    assert shlex.split(summary.partition("run: ")[2])[-2:] == ["--store", path]
