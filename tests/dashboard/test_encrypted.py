"""A dashboard over an encrypted store, with and without its key."""

import pytest

from sagadsl import configure, ops, recover
from tests.privacy import app
from tests.privacy.conftest import fresh_app  # noqa: F401


@pytest.fixture
def ids(store):
    configure(keys=[app.OLD])
    return app.fill()


def test_with_the_key_values_and_errors_are_shown(ids, visitor):
    page = visitor.transaction("parked", values=1)
    assert f"no refund for {app.SECRET}" in page.text and f"receipt of {app.SECRET}" in page.text
    assert "Encrypted" not in page.text


def test_without_the_key_it_lists_shows_and_acts(ids, visitor):
    configure(keys=[])
    assert sorted(visitor.open("/", status="all").ids) == sorted(ids)
    for page in [visitor.open("/retry-all"), *(visitor.transaction(id, values=1) for id in ids)]:
        assert page.code == 200 and app.SECRET not in page.text and "<encrypted>" in page.text
    assert ops.get("parked").unopened in visitor.transaction("parked").one(cls="summary").text
    for id, button in {"parked": "Retry", "paused": "Undo"}.items():
        assert visitor.act(visitor.transaction(id), button).code == 200
    assert (
        "erased" in visitor.act(visitor.transaction("approved"), "Erase", sure="on").one(role="status").text
    )
    configure(keys=[app.OLD])
    assert {"parked", "paused"} <= set(recover().recovered)


def test_without_the_key_a_message_is_refused_and_the_trail_claims_none(ids, visitor):
    configure(keys=[])
    page = visitor.act(visitor.transaction("stranded"), "Send", name="answer", value='"yes"')
    assert page.code == 400 and "SAGADSL_KEYS" in page.one(role="alert").text
    assert not page.all("li", "deed")
