"""`sagadsl check`, before a deploy."""

from contextvars import Context
from enum import Enum

import pytest

from sagadsl import flow, ops, recover, saga
from sagadsl.engine.recovery import check
from tests.engine.flows.kit import AsyncJob, Job, deploy, fresh_world, refuse, work, world

__all__ = ["fresh_world"]
APP = ("--app", "tests.engine.flows.kit")


def original(job):
    return job.do("a"), flow.receive("go", timeout=None), job.do("b")


def snapshot():
    return [(r.id, r.revision, r.attention, r.owner) for r in ops.find()], world.ledger[:]


@pytest.fixture
def where(store):
    return (*APP, "--store", store)


def test_code_that_fits_passes_and_nothing_runs_or_is_written(cli, where):
    deploy(original)
    for id in ("waiting", "woken", "done"):
        Job().submit(id)
    saga.send("done", "go")
    recover()
    saga.send("woken", "go")
    Job().submit("queued")
    before = snapshot()
    assert cli("check", *where).stdout == "Checked 3 unfinished transactions: none would be stranded.\n"
    assert cli.json("check", *where) == {"checked": 3, "stranded": []}
    assert cli.json("check", "--saga", "AsyncJob", *where)["checked"] == 0
    assert "no saga 'Jbo'" in cli("check", "--saga", "Jbo", *where, exit=2).stderr
    assert snapshot() == before


@pytest.mark.parametrize(
    ("changed", "difference"),
    [
        (lambda job: (job.tell("new"), original(job)), "the step tell, where its history has the step do"),
        (lambda job: job.do("other"), "another value for 'name'"),
        (lambda job: (job.do("a"), refuse()), "Rejected"),
        (lambda job: (job.do("a"), job.typo), "AttributeError"),
    ],
)
def test_each_flow_that_would_be_stranded_is_named_with_the_difference(cli, where, changed, difference):
    deploy(original)
    Job().submit("job")
    work()
    before = snapshot()
    deploy(changed)
    line, summary = cli("check", *where, exit=1).stdout.splitlines()
    assert line.startswith("job (suspended): ") and difference in line
    assert summary == "Checked 1 unfinished transaction: 1 would be stranded."
    [found] = cli.json("check", *where, exit=1)["stranded"]
    assert (found["id"], found["status"]) == ("job", "suspended") and difference in found["why"]
    assert snapshot() == before


class Colour(Enum):
    RED = 1


def test_a_message_that_has_yet_to_be_received_is_read_too(cli, where, monkeypatch):
    deploy(original)
    Job().submit("job")
    work()
    saga.send("job", "later", Colour.RED)
    monkeypatch.delitem(Colour._member_map_, "RED")
    assert "Colour' has lost a member" in cli("check", *where, exit=1).stdout


def test_a_step_in_flight_is_not_taken_for_an_interrupted_one(cli, where):
    @deploy
    def body(job):
        try:
            job.do("a")
        except Exception as error:
            return error.response

    found = []
    world.gates["a"] = lambda: found.append(Context().run(cli.json, "check", *where))
    Job().run()
    assert found == [{"checked": 1, "stranded": []}]


def test_a_patch_mends_it(cli, where):
    deploy(original)
    Job().submit("job")
    work()
    deploy(lambda job: (flow.patched("tell") and job.tell("new"), original(job)))
    assert cli.json("check", *where)["stranded"] == []


def test_async_flows_and_their_branches_are_replayed(cli, where):
    async def body(job, second="b"):
        await flow.parallel_async(lambda: job.do_async("a"), lambda: job.do_async(second))
        await flow.sleep_async("3d")

    deploy(body)
    AsyncJob().submit("job")
    work()
    before = snapshot()
    assert cli.json("check", *where)["stranded"] == []
    deploy(lambda job: body(job, "c"))
    assert "another value" in cli("check", *where, exit=1).stdout
    assert snapshot() == before


def test_a_flow_that_waits_for_an_operator_is_checked_and_not_retried(cli, where):
    deploy(lambda job: (job.do("a"), job.ship(), job.tell("mail")))
    world.faults["mail"] = [ConnectionError()] * 2
    Job().submit("job")
    assert work().status == "completion_failed"
    before = snapshot()
    assert cli.json("check", *where) == {"checked": 1, "stranded": []}
    deploy(lambda job: (job.ship(), job.tell("mail")))
    assert "job (completion_failed)" in cli("check", *where, exit=1).stdout
    assert snapshot() == before


def test_a_paused_block_whose_step_is_gone_is_named_on_any_page(cli, where, monkeypatch):
    monkeypatch.setattr(check, "PAGE", 2)
    for number in range(5):
        with Job().transaction(f"block-{number}") as tx:
            tx.saga.do("a")
            tx.pause(timeout="1h")
    assert cli.json("check", *where) == {"checked": 5, "stranded": []}
    monkeypatch.setattr(Job.__saga__.steps["do"], "compensation", None)
    assert len(cli.json("check", *where, exit=1)["stranded"]) == 5


def test_it_needs_the_application(cli):
    assert "--app" in cli.error("check", exit=2)
