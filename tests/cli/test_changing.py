"""retry, skip, resolve, undo and prune."""

import pytest

from sagadsl import ops
from tests.cli.conftest import APP
from tests.ops import shop
from tests.ops.shop import Order, Ticket, effects
from tests.ops.test_actions import fail_past_the_pivot
from tests.ops.test_queries import ids, one_of_each

WHY = ("--reason", "because")


@pytest.mark.parametrize(
    "words",
    [
        "retry a",
        "skip a --step charge",
        "resolve a --force",
        "undo a",
        "retry a --reason=",
        "retry --reason x",
        "retry a --all --reason x",
        "retry a --saga Order --reason x",
        "retry --all --revision 1 --reason x",
        "retry --all --status completed --reason x",
        "retry --all --since soon --reason x",
        "retry a --reason x --app no_such_module",
        "skip a charge --step charge --reason x",
        "list --status don",
        "list --limit -1",
        "list --store mysql://host/db",
        "list --store=",
        "prune",
        "retry --all --since 20261231 --reason x",
        "prune --older-than 30",
        "prune --older-than 6M",
        "recover",
        "worker",
        "worker --app tests.ops.shop --concurrency 0",
        "worker --app tests.ops.shop --poll often",
        "dashboard --token x --no-token",
        "frobnicate",
    ],
)
def test_a_mistyped_command_exits_with_2_and_changes_nothing(cli, words):
    shop.park("a")
    before = ops.get("a").revision
    assert "Error: " in cli.error(*words.split(), exit=2)
    assert ops.get("a").revision == before


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("retry nobody", "no transaction 'nobody'"),
        ("retry a --revision stale", "has changed"),
        ("skip a", "the failed step is charge"),
        ("skip a reserve", "not the failed step"),
        ("resolve a", "still stand: reserve; these steps may stand: charge"),
        ("undo a", "it is compensation_failed"),
    ],
)
def test_a_refusal_exits_with_1_and_gives_the_reason_on_one_line(cli, words, why):
    shop.park("a")
    [line] = cli.error(*words.split(), *WHY, "--json", exit=1).splitlines()
    assert why in line


def test_without_app_an_action_is_left_to_the_next_recovery(cli):
    shop.park("a")
    result = cli("retry", "a", *WHY, "--revision", cli.json("show", "a")["revision"])
    assert (result.stdout, effects("a")) == ("a: compensating\n", ["reserve", "charge"])
    assert "sagadsl recover --app" in result.stderr
    assert cli.json("recover", *APP) == {"recovered": ["a"], "failed": [], "skipped": {}, "suspended": []}


def test_with_app_only_what_the_command_changed_is_run(cli):
    shop.park("a", "other")
    ops.retry("other", reason="for the next recovery")
    assert cli.json("retry", "a", *WHY, *APP)["status"] == "compensated"
    assert ops.get("other").status == "compensating"


def test_a_retry_that_fails_again_exits_with_1_and_says_why(cli):
    shop.park("a")
    shop.set_fault("refund")
    result = cli("retry", "a", "--new-key", *WHY, *APP, exit=1)
    assert result.stdout == "a: compensation_failed\n"
    assert "ConnectionError: refund is down" in result.stderr
    assert len(set(shop.keys("a", "refund"))) == 2


@pytest.mark.parametrize(
    ("filters", "retried"),
    [
        ("", "t b a"),
        ("--saga Ticket", "t"),
        ("--status COMPENSATION_FAILED --limit 1", "b"),
        ("--since 0s", ""),
    ],
)
def test_retry_all_takes_the_failed_transactions_that_match(cli, filters, retried):
    shop.park("a", "b")
    shop.run(Ticket(), "t", take="down")
    shop.run(Order(), "doubt", charge="down")
    assert [record["id"] for record in cli.json("retry", "--all", *filters.split(), *WHY)] == retried.split()
    assert ids(status="compensating,completing") == retried.split()


def test_retry_all_goes_on_past_a_refusal_and_exits_with_1(cli):
    shop.park("a")
    fail_past_the_pivot("block")
    result = cli("retry", "--all", *WHY, *APP, exit=1)
    assert result.stdout == "a: compensated\nRetried 1 transaction; 1 refused.\n"
    assert "Cannot retry 'block'" in result.stderr


def test_resolve_closes_a_doubt_or_with_force_a_transaction(cli):
    one_of_each()
    assert cli("resolve", "doubt", "--step", "charge", *WHY).stdout == "doubt: compensated\n"
    assert cli("resolve", "parked", "--force", *WHY, *APP).stdout == "parked: resolved\n"
    assert ids(attention=True) == ["stuck"]


def test_prune_takes_durations_as_people_type_them(cli):
    one_of_each()
    for age in ("30d", "30 Days", "1h 30m", "1y", "6 months"):
        assert cli.json("prune", "--older-than", age) == {"deleted": 0}
    assert cli("prune", "--older-than", "0", *WHY).stdout == "Deleted 2 transactions.\n"
    assert ids() == ["paused", "stuck", "parked", "doubt"]


def test_an_action_that_leaves_a_step_in_doubt_says_so(cli):
    shop.run(Order(), "a", ship="down", refund="down")
    result = cli("skip", "a", "charge", *WHY, *APP)
    assert result.stdout == "a: compensated (in doubt: ship)\n"
    assert "sagadsl resolve --step" in result.stderr
    assert cli("resolve", "a", "--step", "ship", "--outcome", "undone", *WHY).stderr == ""
