"""`hold` and `release`, and how held transactions are shown."""

from datetime import UTC, datetime

from sagadsl import ops
from sagadsl.dashboard import create_app
from tests.cli.conftest import APP
from tests.dashboard.visitor import Visitor
from tests.ops import shop
from tests.support.servers import eventually


def test_a_held_transaction_is_shown_with_its_reason_and_what_to_do(cli):
    shop.crash("a")
    assert "Held 1 transaction." in cli("hold", "--reason", "restored from Monday").stdout
    assert "restored from Monday" in cli("list", "--attention").stdout
    shown = cli("show", "a").stdout
    assert "restored from Monday" in shown and "finished in the original" in shown
    found = cli.json("show", "a")
    assert (found["attention"], found["held"].endswith("restored from Monday")) == (["held"], True)
    assert found["next"] == [
        "sagadsl release a --reason WHY",
        "sagadsl resolve a --force --reason WHY",
        "sagadsl resolve a --force --outcome undone --reason WHY",
    ]


def test_recover_says_that_it_left_held_work_and_a_release_with_the_app_finishes_it(cli):
    shop.crash("a")
    assert cli.json("hold", "--reason", "restored") == {"held": 1}
    assert "Left 1 held transaction alone" in cli("recover", *APP).stderr
    assert cli.json("release", "a", "--reason", "checked", *APP)["status"] == "compensated"
    assert "held" not in cli("recover", *APP).stderr


def test_a_release_with_the_app_undoes_a_pause_that_has_expired(cli):
    with (order := shop.Order()).transaction(id="a") as tx:
        order.reserve()
        tx.pause(0.001)
    cli("hold", "--reason", "restored")
    eventually(lambda: ops.get("a").due_at < datetime.now(UTC))
    assert cli.json("release", "a", "--reason", "checked", *APP)["status"] == "compensated"


def test_a_release_that_ends_in_a_failure_gives_the_cause_although_no_step_raised(cli):
    shop.set_fault("issue", "kills")
    shop.run_until_killed("Ticket", "a")
    cli("hold", "--reason", "restored")
    said = cli("release", "a", "--reason", "checked", *APP, exit=1).stderr
    assert "a failed at issue; in doubt: issue: its process died or let go of it" in said


def test_release_all_takes_those_that_are_held_and_match(cli):
    shop.park("failed")
    shop.pause("paused")
    cli("hold", "--reason", "restored")
    shop.pause("later")
    assert "Released 1 transaction." in cli("release", "--all", "--status", "paused", "--reason", "x").stdout
    assert [record["id"] for record in cli.json("release", "--all", "--reason", "checked")] == ["failed"]
    assert "not held" in cli.error("release", "later", "--reason", "checked", exit=1)
    assert "either one ID or --all" in cli.error("release", "--reason", "checked", exit=2)


def test_the_dashboard_lists_a_held_transaction_and_releases_it():
    shop.pause("a")
    ops.hold(reason="restored from Monday")
    visitor = Visitor(create_app(require_token=False))
    assert "restored from Monday" in visitor.open("/").text
    page = visitor.transaction("a")
    assert page.offers == ["release", "resolve"]
    assert "restored from Monday" in page.text and "finished in the original" in page.text
    assert "on-call released the transaction" in visitor.act(page, "Release").text
    assert ops.get("a").held is None
