"""The person on call, after a provider's outage."""

import getpass

import pytest

from tests.cli.conftest import APP
from tests.ops import shop
from tests.ops.shop import Order, effects

pytestmark = pytest.mark.slow

USER = getpass.getuser()


def test_200_parked_transactions_are_found_read_and_finished(store, cli):
    parked = [f"order-{number}" for number in range(200)]
    Order().run("fraud")
    shop.park(*parked)

    found = cli.json("list", "--attention")
    assert [record["id"] for record in found] == parked[::-1]
    assert {(r["status"], r["failed_step"]) for r in found} == {("compensation_failed", "charge")}

    shown = cli("show", "order-7").stdout
    assert "ConnectionError: refund is down" in shown
    assert "sagadsl skip order-7 --step charge --reason" in shown

    cli("skip", "order-7", "--step", "charge", "--reason", "refunded at the counter", *APP)
    retried = cli("retry", "--all", "--saga", "order", "--since", "2h", "--reason", "the bank is back", *APP)
    assert retried.stdout.endswith("Retried 199 transactions.\n")
    undone = cli("undo", "fraud", "--reason", "a stolen card", *APP)
    assert undone.stdout == "fraud: compensated\n"
    assert "Known to stand: ship" in undone.stderr

    assert cli.json("list", "--attention") == []
    assert cli.json("stats")["counts"]["compensated"] == 201
    assert effects("order-7") == ["reserve", "charge", "release"]
    assert effects("fraud") == ["reserve", "charge", "ship", "refund", "release"]
    assert all(effects(id) == ["reserve", "charge", "refund", "release"] for id in set(parked) - {"order-7"})
    for id, kind, reason in [
        ("order-7", "skipped", "refunded at the counter"),
        ("order-8", "retried", "the bank is back"),
        ("fraud", "undo_requested", "a stolen card"),
    ]:
        trail = cli.json("show", id)["history"]
        assert [(e["kind"], e["actor"], e["reason"]) for e in trail if e["actor"]] == [(kind, USER, reason)]
        assert f"by {USER}: {reason}" in cli("show", id).stdout
