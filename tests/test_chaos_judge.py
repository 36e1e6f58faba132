"""The chaos run is only as good as its judge."""

import subprocess
import sys

import pytest

from chaos.ledger import Ledger, Line, Record, judge
from tests.support.servers import ROOT

ALL_DONE = "do reserve r, do charge c, do ship s"


def verdict(story, status, *listed):
    lines = [Line(verb, "a", *rest) for verb, *rest in map(str.split, story.split(", "))]
    return judge(lines, {"a": Record(status, frozenset(listed))} if status else {})


@pytest.mark.parametrize(
    ("story", "record", "fates"),
    [
        (f"{ALL_DONE}, do ship s, told completed - sure", ["completed"], {"standing": 3}),
        ("do reserve r, undo_if_done ship s, undo reserve r, undo reserve r", ["compensated"], {"undone": 1}),
        ("undo_if_done reserve r, do reserve r", ["compensated", "reserve"], {"listed": 1}),
        ("do reserve r, do charge c, undo charge c", ["compensation_failed"], {"listed": 1, "undone": 1}),
    ],
)
def test_effects_that_stand_are_undone_or_are_listed_pass(story, record, fates):
    assert verdict(story, *record) == (fates, [])


@pytest.mark.parametrize(
    ("story", "record", "fault"),
    [
        ("do reserve r", [None], "on no list"),
        ("do reserve r", ["compensated", "charge"], "on no list"),
        ("undo_if_done reserve r, do reserve r", ["compensated"], "on no list"),
        ("do reserve r, undo reserve r", ["compensating"], "never ended"),
        ("undo charge c", ["compensated"], "never happened"),
        (f"{ALL_DONE}, do ship other", ["completed"], "two keys"),
        ("do reserve r, do charge c, undo reserve r, undo charge c", ["compensated"], "order"),
        ("do reserve r, do charge c pivot, undo reserve r", ["completion_failed"], "pivot"),
        (f"{ALL_DONE}, undo charge c", ["completed"], "undone"),
        ("do reserve r, do charge c", ["completed"], "missing"),
        ("do reserve r held, do charge c, do ship s", ["completed"], "unconfirmed"),
        ("do reserve r, told completed, undo reserve r", ["compensated"], "was told"),
        ("do reserve r, told compensated - sure", ["compensated", "reserve"], "every outcome was known"),
    ],
)
def test_each_broken_promise_is_found(story, record, fault):
    [found] = verdict(story, *record)[1]
    assert fault in found


def test_the_ledger_hands_out_each_line_once(tmp_path):
    writer, reader = Ledger(tmp_path / "ledger"), Ledger(tmp_path / "ledger")
    writer.add("do", "a", "reserve", "r")
    assert (reader.news(), reader.news()) == ([Line("do", "a", "reserve", "r")], [])


def test_the_judge_shares_no_code_with_the_library():
    code = "import sys, chaos.__main__; sys.exit('sagadsl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
