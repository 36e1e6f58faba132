"""A saga class, or the path of one transaction, as a Mermaid flowchart."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from sagadsl import flow, ops, saga, step
from tests.engine.flows import kit
from tests.engine.flows.kit import Job, deploy, fresh_world, work

__all__ = ["fresh_world"]


@saga(name='end"] <script>\x1b')
class Awkward:
    @step(name="a --> b; %%")
    def first(self): ...

    @step(name="set direction LR")
    def second(self): ...


def arrows(cli, reference):
    """Each arrow as (from, label, to), by what the nodes say."""
    text = cli("diagram", reference).stdout
    assert text.startswith("flowchart TD\n")
    says = dict(re.findall(r'(\w+)[(\[{]+"(.*?)"', text))
    bare = re.sub(r"(?<=\w)[(\[{].*?[)\]}]+(?![\"\w])|:::undo", "", text)
    found = re.findall(r"(\w+) (?:-->|-\.->|-\. (.*) \.->) (\w+)", bare)
    return {(says.get(start, start), label, says.get(end, end)) for start, label, end in found}


def test_a_failure_leads_back_through_the_compensations_of_earlier_steps(cli):
    assert arrows(cli, "tests.ops.shop:Order") == {
        ("Order", "", "reserve"),
        ("reserve", "", "charge"),
        ("charge", "", "ship"),
        ("ship", "", "completed"),
        ("reserve", "fails, and is in doubt unless rejected", "compensated"),
        ("charge", "fails, and is in doubt unless rejected", "release"),
        ("ship", "fails, and is in doubt unless rejected", "refund"),
        ("completed", "operator undo", "refund"),
        ("refund", "", "release"),
        ("release", "", "compensated"),
    }


def test_nothing_leads_back_from_past_a_pivot_and_a_tolerant_compensation_covers_its_own_step(cli):
    assert {arrow for arrow in arrows(cli, "tests/ops/shop.py:Ticket") if arrow[1]} == {
        ("hold", "fails", "free"),
        ("hold", "rejected", "compensated"),
        ("issue (pivot)", "rejected", "free"),
        ("issue (pivot)", "fails", "completion_failed"),
        ("mail", "fails", "completion_failed"),
        ("take", "fails", "completion_failed"),
    }


def test_names_stay_text(cli):
    labels = re.findall('"(.*)"', cli("diagram", f"{__name__}:Awkward").stdout)
    assert labels == [
        "end#34;#93; #60;script#62;#27;",
        "a #45;#45;#62; b#59; #37;#37;",
        "set direction#32;LR",
    ]


def test_json_has_the_steps_and_the_chart(cli):
    found = cli.json("diagram", "tests.ops.shop.Ticket")
    assert found["steps"][0] == {
        "name": "hold",
        "pivot": False,
        "effect": True,
        "compensation": "free",
        "confirm": "take",
    }
    assert found["mermaid"] + "\n" == cli("diagram", "tests.ops.shop:Ticket").stdout


@pytest.mark.parametrize(
    ("reference", "told"),
    [
        ("shop", "MODULE:Class"),
        ("no_such_module:Order", "no module 'no_such_module'"),
        ("tests.ops.shop:Ordre", "Its sagas: Order, Ticket"),
        ("tests.ops.shop:SoldOut", "has no saga 'SoldOut'"),
    ],
)
def test_what_is_not_a_saga_is_a_usage_error(cli, reference, told):
    assert told in cli.error("diagram", reference, exit=2)


def test_the_chart_of_a_flow_claims_no_order_and_shows_each_way_to_end(cli):
    found = cli.json("diagram", "tests.engine.flows.kit:Job")
    chart = found["mermaid"]
    assert found["flow"] == "main" and not re.search(r"step\d --> ", chart)
    assert re.findall(r'step\d\W+"(.*)"', chart) == ["do", "look (no effect)", "ship (pivot)", "tell"]
    assert 'step0 -. undone by .-> undo0("undo")' in chart
    assert set(re.findall(r"flow -[-.] (.*) [-.]-> (\w+)", chart)) == {
        ("may call", "steps"),
        ("returns", "completed"),
        ("fails before the pivot", "compensated"),
        ("the pivot is rejected", "compensated"),
        ("fails at or past the pivot", "completion_failed"),
    }


def path(cli, id="job"):
    """Each arrow of a transaction's chart, by the first lines of its nodes, and the rest of each node."""
    text = cli("diagram", "--id", id).stdout
    spelled = partial(re.sub, r"#(\d+);", lambda found: chr(int(found[1])))
    nodes = {node: spelled(says).split("<br>") for node, says in re.findall(r'(n\d+)\W+"(.*)"', text)}
    found = {(nodes[start][0], nodes[end][0]) for start, end in re.findall(r"(n\d+) --> (n\d+)", text)}
    return found, {lines[0]: lines[1:] for lines in nodes.values()}


def test_a_path_forks_at_branches_and_shows_waits_and_the_way_back(cli):
    @deploy
    def _(job):
        # With a limit of one they run in turn, and are branches all the same.
        flow.parallel(lambda: (job.do("a"), job.look("b")), lambda: job.tell("c"), limit=1)
        flow.receive("approval", timeout=0, default=None)
        kit.refuse()

    Job().submit("job")
    work()
    found, says = path(cli)
    assert found == {
        ("job", "Submitted"),
        ("Submitted", "do"),
        ("do", "look"),
        ("Submitted", "tell"),
        ("look", "Waited for approval"),
        ("tell", "Waited for approval"),
        ("Waited for approval", "No message came in time"),
        ("No message came in time", "Rollback began"),
        ("Rollback began", "undo"),
        ("undo", "compensated"),
    }
    assert (says["do"], says["look"], says["tell"]) == (
        ["done", "now: undone"],
        ["done"],
        ["done", "now: known to stand"],
    )


def test_a_path_says_what_may_stand_and_what_an_operator_did(cli):
    kit.world.faults = {"a": [TimeoutError()], "-a": [ConnectionError()] * 2}
    deploy(lambda job: job.do("a"))
    Job().submit("job")
    work()
    _, says = path(cli)
    assert (says["do"], says["undo"]) == (["failed", "now: may stand"], ["failed, 2 attempts"])
    ops.retry("job", reason="fixed", actor="on-call")
    work()
    found, says = path(cli)
    assert {("undo", "on-call retried undo"), ("on-call retried undo", "undo")} <= found
    assert says["do"] == ["failed", "now: undone"]


def test_steps_of_a_block_that_overlapped_are_side_by_side(cli):
    steps, both = kit.Job(), threading.Barrier(2, timeout=30)
    kit.world.gates = {"a": both.wait, "b": both.wait}
    with steps.transaction(id="block") as tx, ThreadPoolExecutor() as pool:
        for call in [pool.submit(tx.bind(steps.do), "a"), pool.submit(tx.bind(steps.tell), "b")]:
            call.result()
    ends = {(step, "completed") for step in ("do", "tell")}
    assert path(cli, "block")[0] == {("block", "do"), ("block", "tell"), *ends}


def test_a_long_path_is_folded_within_what_mermaid_draws(cli):
    deploy(lambda job: (flow.parallel(*(partial(job.do, str(n)) for n in range(70)), limit=1), job.ship()))
    Job().submit("job")
    work()
    found, says = path(cli)
    assert len(says) == 11
    assert {("Submitted", "64 more like these"), ("64 more like these", "ship (pivot)")} <= found


def test_a_path_takes_the_sagas_name_too_and_refuses_anothers(cli):
    deploy(lambda job: None)
    Job().submit('"] <job>')
    found = cli.json("diagram", "tests.engine.flows.kit:Job", "--id", '"] <job>')
    assert (found["status"], "<job>" in found["mermaid"]) == ("queued", False)
    assert "not of Order" in cli.error("diagram", "tests.ops.shop:Order", "--id", '"] <job>', exit=2)
    assert "--id" in cli.error("diagram", exit=2)
    assert "no transaction 'gone'" in cli.error("diagram", "--id", "gone", exit=1)
