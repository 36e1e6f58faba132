"""What a form says before it is sent, where the obvious reading of it would cost money."""

from sagadsl import ops, recover
from tests.ops import shop
from tests.ops.conftest import world  # noqa: F401
from tests.ops.test_standing import complete_with_a_doubt


def test_the_undo_form_names_a_charge_that_it_will_not_refund(visitor):
    complete_with_a_doubt("a")
    ops.resolve("a", "charge", outcome="stands", reason="the bank has it")
    form = visitor.transaction("a").one("form", aria_label="Undo").text
    assert "Compensates reserve." in form and "left to a person: charge" in form


def test_the_retry_form_offers_a_new_key_for_a_step_that_may_have_been_undone_by_hand(visitor):
    shop.run(shop.Ticket(), "t", mail="down")
    ops.resolve("t", "mail", reason="recalled")
    page = visitor.transaction("t")
    assert "if you undid mail by hand" in page.one("form", aria_label="Retry").text
    visitor.act(page, "Retry", new_key="on")
    recover()
    assert len(set(shop.keys("t", "mail"))) == 2
