"""Flows on the command line."""

import json
import re
import shlex
from datetime import datetime, timedelta

import pytest

from sagadsl import Rejected, flow, ops, saga
from tests.engine.flows.kit import Job, deploy, fresh_world, work, world

__all__ = ["fresh_world"]
APP = ("--app", "tests.engine.flows.kit")
WHY = ("--reason", "checked")
SECRET = "4242-secret"
TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\dZ"
pytestmark = pytest.mark.usefixtures("store")


def approval(job):
    return job.do("a"), flow.receive_any("yes", "no", timeout="3d")


def submit(body, id="job", **options):
    deploy(body)
    return Job().submit(id, **options)


def test_recover_list_and_show_say_what_a_flow_waits_for(cli):
    submit(approval)
    submit(approval, "later", delay="1h")
    done = cli("recover", *APP)
    waits = f"for 'yes' or 'no' until {TIME}"
    assert re.fullmatch(
        f"job: suspended, waits {waits}\n0 recovered, 0 failed, 0 skipped, 1 suspended.\n", done.stdout
    )
    assert "Still queued or suspended: 2 transactions" in done.stderr
    assert re.search(f"WAITS.*\njob .* suspended .* {waits}\n$", cli("list", "--status", "suspended").stdout)
    assert re.search(f"later .* queued .* for a worker, due {TIME}", cli("list", "--status", "Queued").stdout)
    shown = cli("show", "job").stdout
    assert re.search(f"^waits +{waits}$", shown, re.M) and "sagadsl undo job" in shown
    assert "tried again" not in shown and "sagadsl recover" not in shown
    record = cli.json("show", "job")
    until, due = map(datetime.fromisoformat, (record["wait"]["until"], record["due_at"]))
    assert record["wait"]["names"] == ["yes", "no"] and abs(until - due) < timedelta(minutes=1)
    counts = cli.json("stats")["counts"]
    assert (counts["queued"], counts["suspended"]) == (1, 1)
    saga.send("job", "other")
    assert cli.json("recover", *APP) == {"recovered": [], "failed": [], "skipped": {}, "suspended": ["job"]}


@pytest.mark.parametrize("fails", [False, True])
def test_messages_results_and_stored_errors_appear_only_with_values(cli, fails):
    error = LookupError("declined")
    error.body = f"{SECRET}-error"
    world.faults["card"] = [error]

    def body(job):
        flow.patched("v2")
        flow.receive("paid", timeout=None)
        if fails:
            job.do("card")
        return f"{SECRET}-result"

    submit(body)
    saga.send("job", "paid", f"{SECRET}-message", key="evt_1")
    saga.send("job", "extra", f"{SECRET}-extra")
    work()
    text = cli("show", "job").stdout
    assert re.search(f"1 +paid +received +{TIME} +evt_1\n +2 +extra +unreceived", text)
    assert re.search("^patches +v2$", text, re.M)
    hidden = [
        text,
        *(cli(*words, "--json").stdout for words in (["show", "job"], ["list"])),
        cli("list").stdout,
    ]
    record = ops.get("job")
    assert SECRET not in "".join(hidden) + repr((record, record.steps, record.messages, record.history))
    record = cli.json("show", "job", "--values")
    assert record["result"] == (None if fails else f"{SECRET}-result")
    assert record["messages"][0]["value"] == f"{SECRET}-message"
    assert (f"{SECRET}-error" in json.dumps(record)) == fails
    text = cli("show", "job", "--values").stdout
    assert f"{SECRET}-message" in text and (f"{SECRET}-result" in text) != fails


def test_the_suggested_command_closes_an_unreceived_message(cli):
    submit(lambda job: None)
    saga.send("job", "paid")
    work()
    assert "unreceived: paid#1" in cli("list", "--attention").stdout
    assert "--message" in cli.error("resolve", "job", "paid", *WHY, exit=1)
    [command] = [command for command in cli.json("show", "job")["next"] if "resolve" in command]
    assert cli(*shlex.split(command)[1:]).stdout == "job: completed\n"
    assert cli.json("list", "--attention") == []
    assert re.search("message_closed +by .*: WHY  message #1, 'paid'", cli("show", "job").stdout)


@pytest.mark.parametrize("state", ["queued", "suspended", "unloadable"])
def test_undo_rolls_back_a_flow_that_has_no_owner(cli, state):
    submit(approval)
    if state != "queued":
        work()
    if state == "unloadable":
        deploy(lambda job: job.tell("other"))
        saga.send("job", "yes")
        assert "does not fit" in cli("recover", *APP, exit=1).stdout
    assert cli("undo", "job", *WHY, *APP).stdout == "job: compensated\n"
    assert world.ledger == ([] if state == "queued" else ["a", "-a"])
    assert ops.get("job").attention == (["unreceived"] if state == "unloadable" else [])


@pytest.mark.parametrize(("action", "mailed"), [(["retry"], ["mail"]), (["skip", "--step", "tell"], [])])
def test_a_flow_goes_on_from_the_step_that_failed_past_its_pivot(cli, action, mailed):
    world.faults["mail"] = [ConnectionError()] * 2
    submit(lambda job: (job.ship(), job.tell("mail"), job.do("after"), flow.sleep("1d")))
    assert work().status == "completion_failed"
    assert cli(action[0], "job", *action[1:], *WHY, *APP).stdout.startswith("job: suspended, waits until ")
    assert (world.ledger, ops.get("job").attention) == (["ship", *mailed, "after"], [])
    assert "past its pivot" in cli.error("undo", "job", *WHY, exit=1)


@pytest.mark.parametrize("rounds", [30, pytest.param(1000, marks=pytest.mark.slow)])
def test_a_flow_that_has_polled_for_long_stays_readable(cli, rounds):
    def body(job):
        for number in range(rounds):
            job.look("dns")
            if number == rounds // 2:
                job.do("once")
            flow.sleep(0)
        raise Rejected("never ready")

    submit(body)
    work()
    shown = cli("show", "job", "--values").stdout
    assert len(shown.splitlines()) < 100 and "more like these (--all shows them)" in shown
    assert "do returned" in shown and re.search("do +undo +compensated", shown)
    assert len(re.findall(r"look#\d+ returned", cli("show", "job", "--all").stdout)) == rounds


@pytest.mark.slow
def test_so_does_one_that_was_suspended_in_each_round(cli):
    submit(lambda job: [(job.look("dns"), flow.receive("tick", timeout=None)) for _ in range(50)])
    for _ in range(49):
        work()
        saga.send("job", "tick")
    shown = cli("show", "job").stdout
    assert sum(entry.kind == "claimed" for entry in ops.get("job").history) == 49
    assert len(shown.splitlines()) < 100 and "took over" not in shown
