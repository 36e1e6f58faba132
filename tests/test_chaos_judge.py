"""The chaos run is only as good as its judge."""

import os
import socket
import subprocess
import sys

import pytest

from chaos.ledger import Ledger, Line, Record, judge
from chaos.vitals import Reading, growth, read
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
        ("submitted", [None], "not in the store"),
        ("told absent", ["compensated"], "was told"),
        (f"{ALL_DONE}, cancelled", ["completed"], "undo was granted"),
        ("sent one, sent two, got one", ["compensated"], "vanished"),
        ("refused one, got one", ["compensated"], "was refused"),
    ],
)
def test_each_broken_promise_is_found(story, record, fault):
    [found] = verdict(story, *record)[1]
    assert fault in found


def test_a_message_may_be_received_or_listed():
    lines = [Line("sent", "a", "one"), Line("sent", "a", "two"), Line("got", "a", "one")]
    assert judge(lines, {"a": Record("compensated", unreceived=frozenset({"two"}))})[1] == []


@pytest.mark.parametrize(
    ("story", "status", "is_shared"),
    [
        ("a do reserve, a undo_if_done reserve, b", "compensated", False),
        ("a do reserve, a undo_if_done reserve, b, a undo_if_done reserve", "compensated", False),
        ("a do reserve, b, a undo_if_done reserve", "compensated", True),
        ("a do reserve, a do charge, b, a do ship", "completed", True),
        ("a do reserve, b", "compensation_failed", True),
        ("b, a do reserve", "compensation_failed", False),
    ],
)
def test_two_holders_of_a_lock_are_found(story, status, is_shared):
    story = story.replace("b", "b do reserve, b do charge, b do ship")
    calls = [Line(verb, id, step, step) for id, verb, step in map(str.split, story.split(", "))]
    records = {"a": Record(status), "b": Record("completed")}
    faults = judge([Line("locks", "a", "account"), Line("locks", "b", "account"), *calls], records)[1]
    assert ["two holders" in fault for fault in faults] == [True] * is_shared
    assert judge([Line("locks", "a", "account"), Line("locks", "b", "other"), *calls], records)[1] == []


@pytest.mark.parametrize("measure", Reading._fields)
def test_a_slow_leak_is_found(measure):
    readings = [Reading(20, 20, 20, 20)._replace(**{measure: 20 + second // 50}) for second in range(600)]
    assert list(growth(readings)) == [f"its {measure} grew from 26 to 30"]


def test_warming_up_and_a_late_burst_are_no_leak():
    levels = [*range(100), *[100] * 450, *[150] * 20, *[100] * 30]
    assert list(growth([Reading(level, level, level, level) for level in levels])) == []


def test_a_reading_sees_a_connection():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        reading = read(os.getpid())
    assert reading.files > reading.connections >= 2


def test_the_ledger_hands_out_each_line_once(tmp_path):
    writer, reader = Ledger(tmp_path / "ledger"), Ledger(tmp_path / "ledger")
    writer.add("do", "a", "reserve", "r")
    assert (reader.news(), reader.news()) == ([Line("do", "a", "reserve", "r")], [])


def test_the_judge_shares_no_code_with_the_library():
    code = "import sys, chaos.__main__; sys.exit('sagadsl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
