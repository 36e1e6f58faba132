"""Labels, locks, and actions on transactions that are still moving."""

import shlex

import pytest

from sagadsl import ops
from tests.cli.conftest import APP
from tests.ops import shop
from tests.ops.struggling import leave_retrying, running


@pytest.mark.parametrize("app", [(), APP])
def test_the_undo_of_a_running_transaction_is_reported_as_asked_for(store, cli, app):
    with running("o"):
        assert "sagadsl undo o" in cli("show", "o").stdout
        result = cli("undo", "o", "--reason", "not wanted", *app)
        assert result.stdout == "o: running, waits for its owner to stop and undo it\n"
        assert "Its owner rolls it back" in result.stderr
        for words in (("list",), ("show", "o")):
            assert "for its owner to stop and undo it" in cli(*words).stdout
        assert cli.json("show", "o")["undo_pending"] is True
        assert "asked for already" in cli.error("undo", "o", "--reason", "again", exit=1)
    assert ops.get("o").status == "compensated"


def test_show_suggests_a_skip_that_works_between_attempts(store, cli):
    leave_retrying("o")
    shown = cli.json("show", "o")
    assert shown["retried_step"] == "charge"
    [skip] = [command for command in shown["next"] if command.startswith("sagadsl skip")]
    assert cli(*shlex.split(skip)[1:], *APP).stdout == "o: compensated\n"


def test_labels_filter_the_list_and_are_shown_as_text(store, cli):
    shop.Order().run("a", labels={"customer": "c=1", "note": "\x1b[2J"})
    shop.Order().run("b", labels={"customer": "c=1", "region": "eu"})

    def listed(*labels):
        return [record["id"] for record in cli.json("list", *(f"--label={label}" for label in labels))]

    assert listed("customer=c=1") == ["b", "a"]
    assert listed("customer=c=1", "region=eu") == ["b"]
    assert listed("customer=c") == []
    assert r"customer=c=1, note=\x1b[2J" in cli("show", "a").stdout
    assert cli.json("show", "b")["labels"] == {"customer": "c=1", "region": "eu"}
    assert "name=value" in cli.error("list", "--label", "customer", exit=2)
    assert "given twice" in cli.error("list", "--label", "a=1", "--label", "a=2", exit=2)


def test_show_names_the_keys_and_who_is_in_the_way(store, cli):
    with running("first", lock="account"):
        shop.Order().submit("second", lock="account")
        assert "holds 'account'" in cli("show", "first").stdout
        assert "for the lock 'account', behind 'first'" in cli("list").stdout
        shown = cli.json("show", "second")
        assert (shown["lock"], shown["blocked_by"]) == (["account"], {"key": "account", "id": "first"})
        assert "sagadsl show first" in shown["next"]
