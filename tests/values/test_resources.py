"""A resource's name leads to the object that the step had, or the mistake is refused."""

import sqlite3
import threading
from dataclasses import dataclass

import httpx
import pytest
from sqlalchemy.orm import Session

from sagadsl import Saga, UnstorableValue, UsageError, ops, resource, saga, step
from tests.support.scripts import scripts

__all__ = ["scripts"]
UNDONE = []


class Client:
    pass


class RunContext:
    pass


@step
def use(value): ...


@use.compensate
def undo_use(value):
    UNDONE.append(value)


@pytest.fixture(autouse=True)
def nothing_undone():
    UNDONE.clear()


@saga
@dataclass
class Holding(Saga):
    client: Client

    @step
    def act(self): ...

    @act.compensate
    def undo(self):
        UNDONE.append(self.client)


def test_a_name_cannot_be_rebound_under_an_open_transaction():
    first, refusals = resource("per request", Client()), []

    def second_request():
        with pytest.raises(UsageError, match="in use by an open transaction") as refused:
            resource("per request", Client())
        refusals.append(refused.value)

    with saga.transaction() as tx:
        use(first)
        (thread := threading.Thread(target=second_request)).start()
        thread.join()
        assert resource("per request", first) is first
        tx.abort()
    assert (len(refusals), UNDONE) == (1, [first])
    resource("per request", Client())  # The name is free again.


def test_a_resource_in_the_state_is_held_too():
    holding = Holding(resource("in state", Client()))
    with holding.transaction():
        holding.act()
        with pytest.raises(UsageError, match="in use by an open transaction"):
            resource("in state", Client())


def test_an_object_that_was_replaced_before_its_step_is_refused():
    first = resource("replaced", Client())
    resource("replaced", Client())
    with pytest.raises(UnstorableValue, match="no longer stands for"), saga.transaction():
        use(first)
    assert UNDONE == []


def test_registering_equal_text_again_is_no_rebinding():
    key = resource("same key", "sk_same")
    with saga.transaction():
        use(key)
        assert resource("same key", "".join(["sk_", "same"])) is key


@pytest.mark.parametrize("literal", ["root-pw", b"root-pw", ("root", "root-pw"), "~", b"~"], ids=repr)
def test_the_literal_behind_a_resource_is_refused_and_never_stored(literal):
    secret = resource(f"literal {literal!r}", literal)
    assert secret == literal and secret is not literal
    with pytest.raises(UnstorableValue, match="use what resource"), saga.transaction():
        use({"nested": [literal]})
    with saga.transaction(id="t") as tx:
        use(secret)
        tx.abort()
    assert len(UNDONE) == 1 and UNDONE[0] is secret
    assert '"$resource"' in ops.get("t").steps[0].arguments


@pytest.mark.slow
def test_plain_text_is_not_taken_for_a_password_that_equals_it(scripts):
    scripts.write(
        "app",
        """
        from kit import *
        PASSWORD = resource("password", "admin" if "old" in sys.argv else "n3w-secret")

        @step
        def grant(role, password): ...

        @grant.compensate
        def revoke(role, password):
            note("revoked", role, "with", password)
        """,
    )
    scripts.crash(
        """
        sys.argv.append("old")
        from app import *
        with saga.transaction():
            try:
                grant("admin", PASSWORD)
            except UnstorableValue:
                note("refused")
            grant("".join(["ad", "min"]), PASSWORD)
            die()
        """
    )
    scripts.run("import app; recover()")
    assert scripts.ledger == ["refused", "revoked admin with n3w-secret"]


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (Session, "Open one in each step"),
        (lambda: sqlite3.connect(":memory:"), "Open one in each step"),
        (RunContext, "Pass the values that the step needs"),
    ],
    ids=["session", "connection", "context"],
)
def test_what_belongs_to_one_request_is_not_advised_to_become_a_resource(make, advice):
    with pytest.raises(UnstorableValue, match=advice) as refused, saga.transaction():
        use(value := make())
    getattr(value, "close", int)()
    assert "resource(" not in str(refused.value)


def test_the_advice_for_a_reply_is_to_record_a_part_of_it():
    @step
    def fetch():
        return httpx.Response(200)

    with pytest.raises(UnstorableValue, match=r"record=") as refused, saga.transaction():
        fetch()
    assert "resource(" not in str(refused.value)
