"""`register_type` and `resource`."""

import gc
from decimal import Decimal
from fractions import Fraction

import pydantic
import pytest

from sagadsl import Unloadable, UnstorableValue, UsageError, register_type, resource
from sagadsl.values import codec
from sagadsl.values.resources import temporary_resource
from tests.values.kinds import Box, round_trip


@pytest.fixture
def money():
    class Money:
        def __init__(self, amount, currency):
            self.amount, self.currency = amount, currency

    return Money


def test_a_registered_type_is_stored_through_its_functions(money):
    register_type(money, dump=lambda m: (m.amount, m.currency), load=lambda parts: money(*parts))
    back = round_trip(Box([money(Decimal("1.50"), "EUR")])).content[0]
    assert (type(back), repr(back.amount), back.currency) == (money, "Decimal('1.50')", "EUR")


def test_registering_does_not_cover_subclasses_which_would_lose_their_type(money):
    register_type(money, dump=vars, load=lambda fields: money(**fields))
    with pytest.raises(UnstorableValue, match="Voucher"):
        codec.encode(type("Voucher", (money,), {})(1, "EUR"), "value")


@pytest.mark.parametrize(
    "functions",
    [{"dump": lambda m: 1 / 0, "load": id}, {"dump": vars, "load": lambda fields: fields["typo"]}],
    ids=["dump", "load"],
)
def test_a_broken_function_shows_when_the_value_is_stored_not_in_the_rollback(money, functions):
    register_type(money, **functions)
    with pytest.raises(UnstorableValue, match="could not be written and read back") as caught:
        codec.encode(money(1, "EUR"), "value")
    assert isinstance(caught.value.__cause__, ZeroDivisionError | KeyError)


def test_a_reader_that_has_not_registered_the_type_says_so():
    with pytest.raises(Unloadable, match=r"'string:Template' is not registered\. Call register_type"):
        codec.decode('{"$registered": ["string:Template", "text"]}')


@pytest.mark.parametrize(
    ("cls", "functions"),
    [
        (Fraction, {}),
        (Fraction, {"dump": str}),
        (Fraction, {"dump": "str", "load": Fraction}),
        (Fraction(1), {"dump": str, "load": Fraction}),
        (Decimal, {"dump": float, "load": Decimal}),
    ],
)
def test_a_registration_that_cannot_work_is_refused(cls, functions):
    with pytest.raises(UsageError, match="register_type"):
        register_type(cls, **functions)


class Client:
    pass


@pytest.mark.parametrize(
    "make",
    [Client, object, lambda: "hunter2-" + str(id(Client)), lambda: pydantic.SecretStr("hunter2")],
    ids=["client", "no weak reference", "text", "secret"],
)
def test_a_resource_is_stored_as_its_name_wherever_it_appears(make):
    value = resource("payments", original := make())
    assert (value, type(value)) == (original, type(original))
    text = codec.encode([value, Box({value: (value,)})], "value")
    assert text.count('"payments"') == 3
    assert "hunter2" not in text

    other = resource("payments", make())  # as the recovering process does
    first, box = codec.decode(text)
    assert first is other
    assert box.content[other][0] is other


def test_a_replaced_resource_does_not_lend_its_name_to_a_later_object():
    for _ in range(100):
        resource("airline", Client())
    gc.collect()
    for stranger in [Client() for _ in range(200)]:
        with pytest.raises(UnstorableValue):
            codec.encode(stranger, "value")


def test_a_temporary_resource_ends_with_its_block_unless_it_was_given_a_name():
    fake, kept = Client(), Client()
    with temporary_resource(fake), temporary_resource(kept):
        assert round_trip(fake) is fake
        resource("kept", kept)
    assert round_trip(kept) is kept
    with pytest.raises(UnstorableValue):
        codec.encode(fake, "value")


def test_an_empty_secret_does_not_claim_every_empty_text():
    resource("api key", "")  # as os.environ.get("API_KEY", "") gives
    text = codec.encode({"note": ""}, "value")
    resource("api key", "the real key")
    assert codec.decode(text) == {"note": ""}


@pytest.mark.parametrize("value", [None, 7, True, 1.5])
def test_a_resource_must_be_an_object_of_its_own(value):
    with pytest.raises(UsageError, match="cannot be told from other values"):
        resource("limit", value)


def test_an_unknown_resource_is_reported_with_the_fix():
    with pytest.raises(Unloadable, match=r"Call sagadsl.resource\('warehouse', ...\) before recovering"):
        codec.decode('{"$resource": "warehouse"}')
