"""Labels, locks, and actions on transactions that are still moving."""

import pytest

from sagadsl import SagaError, ops, recover
from tests.ops import shop
from tests.ops.conftest import world  # noqa: F401
from tests.ops.struggling import leave_retrying, running


def test_a_running_transaction_is_undone_although_a_step_ran_since_the_page(store, visitor):
    with running("o") as (take_a_step, _):
        page = visitor.transaction("o")
        take_a_step()
        page = visitor.act(page, "Undo this transaction")
        assert "The process that runs it rolls it back" in page.text
        assert "Its undo has been asked for" in page.one("h2", id="verdict").text
        assert page.offers == []
        assert "Undo asked for" in visitor.open("/", status="running").text
    assert shop.effects("o") == ["reserve", "charge", "refund", "release"]


def test_a_compensation_that_keeps_failing_can_be_skipped(store, visitor):
    leave_retrying("o")
    page = visitor.transaction("o")
    assert page.offers == ["skip", "resolve"]
    assert "refund will not be called again" in page.text
    visitor.act(page, "Skip refund and go on")
    recover()
    assert (ops.get("o").status, shop.effects("o")) == ("compensated", ["reserve", "charge", "release"])


def test_labels_are_text_and_filter_the_list(store, visitor):
    nasty = '"><b>x</b>&a=1, b'
    shop.Order().run("a", labels={"note": nasty, "region": "eu"})
    shop.Order().run("b", labels={"region": "eu"})
    page = visitor.transaction("a")
    found = visitor.open(page.link(f"note={nasty}"))
    assert found.ids == ["a"]
    assert "<b>x</b>" not in page.response.text + found.response.text
    assert visitor.open("/", status="all", label=["region=eu", ""]).ids == ["b", "a"]
    assert visitor.open("/", status="all", label=["region=eu", f"note={nasty}"]).ids == ["a"]
    assert "name=value" in visitor.open("/", label="region").one(role="alert").text


def test_retry_all_keeps_to_the_labels_of_its_list(store, visitor):
    shop.park("plain")
    shop.set_fault("ship", "refuses")
    shop.set_fault("refund")
    with pytest.raises(SagaError):
        shop.Order().run("eu", labels={"region": "eu"})
    page = visitor.open(visitor.open("/", label="region=eu").link("Retry all failed"))
    visitor.act(page, "Retry 1 transaction")
    assert (ops.get("eu").status, ops.get("plain").status) == ("compensating", "compensation_failed")


def test_a_page_names_its_keys_and_links_to_who_is_in_the_way(store, visitor):
    with running("first", lock="account"):
        shop.Order().submit("second", lock="account")
        page = visitor.transaction("second")
        assert "It is waiting for a lock." in page.text
        assert "It holds 'account'" in visitor.open(page.link("first")).text
        assert "account, behind first" in visitor.open("/", status="queued").text
