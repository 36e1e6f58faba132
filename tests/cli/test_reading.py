"""list, show, stats and schema."""

import os
import re
import subprocess
from contextlib import suppress

import pytest
from opentelemetry.sdk.trace import TracerProvider

from sagadsl import configure, ops, saga, step
from tests.cli.conftest import APP
from tests.ops import shop
from tests.ops.damage import damage
from tests.ops.shop import Order, Ticket
from tests.ops.test_actions import fail_past_the_pivot
from tests.ops.test_queries import one_of_each
from tests.ops.test_rivals import two_charges_parked, two_doubts
from tests.support.servers import PASSWORD

HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b31m\r\nstatus\x7f\u202e"


def suggested(cli, *words):
    """The arguments of each suggested command, as a real shell splits them."""
    echo = "sagadsl() { printf '%s\\0' \"$@\"; }; "
    lines = re.findall(r"(?m)^  (sagadsl .*)", cli("show", *words).stdout)
    printed = [subprocess.run(["bash", "-c", echo + line], capture_output=True, check=True) for line in lines]
    return [os.fsdecode(done.stdout).split("\0")[:-1] for done in printed]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--status COMPLETED", "done"),
        ("--status Compensation-Failed --status paused", "paused parked"),
        ("--status failed", "stuck parked"),
        ("--saga ticket", "stuck"),
        ("--attention", "stuck parked doubt"),
        ("--attention --status compensated --saga Order --since 2H", "doubt"),
        ("--since 2999-01-01", ""),
        ("--limit 2", "paused stuck"),
        ("--limit ALL", "paused stuck parked doubt undone done"),
    ],
)
def test_list_prints_the_same_transactions_as_a_table_and_as_an_array(cli, options, expected):
    one_of_each()
    rows = cli("list", *options.split()).stdout.splitlines()[1:]
    assert [row.split()[0] for row in rows] == expected.split()
    assert [record["id"] for record in cli.json("list", *options.split())] == expected.split()


def test_a_list_that_is_cut_short_says_so_on_stderr(cli):
    shop.park("a", "b")
    assert "There are more" in cli("list", "--limit", 1, "--json").stderr
    assert cli("list", "--limit", 2, "--json").stderr == ""


def test_a_doubt_is_shown_wherever_the_status_is(cli):
    shop.run(Order(), "a", charge="down")
    for words in (["list"], ["show", "a"]):
        assert re.search("compensated.*in doubt: charge", cli(*words).stdout)
    assert cli.json("list")[0]["in_doubt"] == cli.json("show", "a")["in_doubt"] == ["charge"]


def test_show_has_the_steps_attempts_errors_and_trace_id(cli):
    configure(tracer_provider=TracerProvider())
    shop.park("a")
    shown, record = cli("show", "a").stdout, cli.json("show", "a")
    assert re.search(r"charge +refund +compensation_failed +1, undo 2 .*refund is down", shown)
    assert re.search(r"undo charge failed \(attempt 2\) +ConnectionError: refund is down", shown)
    assert re.search(r"trace id +([0-9a-f]{32})", shown)[1] == record["trace_id"]
    assert [(s["name"], s["stands"]) for s in record["steps"]] == [
        ("reserve", True),
        ("charge", True),
        ("ship", False),
    ]


def test_stored_values_are_printed_only_with_values(cli):
    with (order := Order()).transaction(id="a"):
        order.charge(cents="1234.56")
    secrets = ("card-4242", "1234.56", "receipt-77")
    for form in ([], ["--json"]):
        plain = cli("list", *form).output + cli("show", "a", *form).output
        assert [secret for secret in secrets if secret in plain] == []
        assert all(secret in cli("show", "a", "--values", *form).stdout for secret in secrets)
    record = cli.json("show", "a", "--values")
    assert record["steps"][0]["arguments"] == {"cents": "1234.56"}
    assert record["state"][0]["attributes"] == {"card": "card-4242"}


@pytest.mark.parametrize(
    ("prepare", "verbs"),
    [
        (shop.park, "retry skip resolve resolve"),
        (two_charges_parked, "retry skip resolve resolve"),
        (two_doubts, "resolve " * 6 + "undo"),
        (fail_past_the_pivot, "skip resolve resolve"),
        (lambda id: shop.run(Ticket(), id, mail="down"), "retry skip" + " resolve" * 5),
        (shop.pause, "undo"),
        (lambda id: Ticket().run(id), ""),
    ],
)
def test_every_command_that_show_suggests_is_accepted(cli, prepare, verbs):
    for number in range(max(1, len(verbs.split()))):
        prepare(id := f"case-{number}")
        commands = suggested(cli, id)
        assert [command[0] for command in commands] == verbs.split()
        if commands:
            cli(*commands[number])
            assert "WHY" in [entry.reason for entry in ops.get(id).history]


def test_show_suggests_recovery_for_what_waits_for_it(cli):
    shop.park("a")
    ops.retry("a", reason="but no worker runs")
    [command] = suggested(cli, "a", *APP)
    assert "a: compensated" in cli(*command).stdout


@pytest.mark.parametrize("id", ["it's $(echo x) `echo y`; é!", "--all", HOSTILE + "'\\é"], ids=ascii)
def test_a_suggested_command_reaches_exactly_that_id_and_store(cli, tmp_path, id):
    configure(store=(path := tmp_path / "the shop's.db"))
    shop.park(id, "bystander")
    cli(*suggested(cli, "--store", path, "--", id)[0])
    assert [record.id for record in ops.find(status="compensating")] == [id]


@step(name=f"step{HOSTILE}")
def hostile(text):
    raise ValueError(text)


def test_control_characters_in_stored_text_never_reach_the_terminal(cli):
    shop.set_fault("refund")
    with suppress(Exception), saga.transaction(id=HOSTILE, name=HOSTILE, actor=HOSTILE):
        Order(HOSTILE).charge(HOSTILE)
        hostile(HOSTILE)
    printed = ""
    for form in ([], ["--json"]):
        printed += cli("retry", HOSTILE, "--reason", HOSTILE, *APP, *form, exit=1).output
        printed += cli("retry", "--all", "--reason", HOSTILE, *form).output
        printed += cli("recover", *APP, *form, exit=1).output
        printed += cli("list", *form).output + cli("show", HOSTILE, "--values", *form).output
    printed += cli.error("resolve", HOSTILE, "--reason", "x", exit=1)
    printed += cli.error("skip", HOSTILE, "--step", HOSTILE, "--reason", "x", exit=1)
    assert r"step\x1b]0;title\x07" in printed
    assert re.sub("\x1b\\[[01]m|\n", "", printed).isprintable()  # but for its own bold headings
    assert not re.search("(?m)^status\\\\x7f", printed)


def test_a_damaged_record_is_listed_and_shown(cli, sqlite_store):
    shop.park("a")
    damage(sqlite_store, facts="{", value="{")
    assert "compensation_failed" in cli("list").stdout
    assert "is damaged at event 1" in cli("show", "a", "--values").stdout
    assert cli.json("show", "a", "--values")["next"] == ["sagadsl resolve a --force --reason WHY"]


def test_stats_name_the_store_and_no_output_has_its_password(store, cli):
    one_of_each()
    stats = cli.json("stats", "--store", store)
    assert (stats["total"], stats["attention"], stats["counts"]["compensated"]) == (6, 3, 2)
    printed = cli("stats", "--store", store).output + cli("show", "parked", "--store", store).output
    printed += cli.error("show", "nobody", "--store", store, exit=1)
    assert re.search("need attention +3", printed)
    assert stats["store"] in printed and PASSWORD not in printed


@pytest.mark.slow
def test_the_printed_schema_makes_a_store(postgres, cli):
    database = postgres.new_database()
    assert "holds no sagadsl store" in cli.error("list", "--store", postgres.url(database), exit=1)
    postgres.execute(cli("schema").stdout, database)
    assert cli.json("list", "--store", postgres.url(database)) == []
    assert cli.json("schema")["sql"] == cli("schema").stdout
