import io
import pickle
import re
import traceback
from enum import Enum
from urllib.error import HTTPError

import httpx
import pydantic
import pytest
from sqlalchemy.exc import IntegrityError

from sagadsl import DeadlineExceeded
from sagadsl.values import errors


@pytest.mark.parametrize(
    "error",
    [
        ConnectionError("The provider hung up."),
        DeadlineExceeded("It ran past its timeout."),
        OSError(104, "Connection reset"),
        FileNotFoundError(2, "No such file", "invoice.pdf"),
        UnicodeDecodeError("utf-8", b"\xff", 0, 1, "invalid start byte"),
        ImportError("No module named 'fax'", name="fax"),
        KeyError("sku"),
    ],
    ids=repr,
)
def test_a_stored_error_comes_back_with_its_class_and_its_text(error):
    copy = errors.decode(errors.encode(error))
    assert (type(copy), str(copy)) == (type(error), str(error))


class Response:
    status = 503


class ApiError(Exception):
    def __init__(self):
        self.response = Response()

    def __str__(self):
        return f"status {self.response.status}"


@pytest.mark.parametrize("is_whole", [True, False])
@pytest.mark.parametrize("error", [ApiError(), HTTPError("/pay", 503, "Down", {}, io.BytesIO())], ids=str)
def test_a_copy_can_be_logged_without_what_it_has_lost(error, is_whole):
    copy = errors.decode(errors.encode(error, is_whole))
    for each in (copy, errors.decode(errors.encode(copy)), pickle.loads(pickle.dumps(copy))):
        assert isinstance(each, type(error))
        assert traceback.format_exception(each) == traceback.format_exception_only(error)
        assert type(error).__name__ in repr(each)


def test_a_validation_error_comes_back_as_one_without_its_input():
    class Reply(pydantic.BaseModel):
        amounts: list[int]

    with pytest.raises(pydantic.ValidationError) as caught:
        Reply(amounts=[1, "{lots}"])
    copy = errors.decode(errors.encode(caught.value))
    [before], [after] = caught.value.errors(), copy.errors()
    assert isinstance(copy, pydantic.ValidationError)
    assert after == {name: before[name] for name in ("type", "loc", "msg")} | {"input": None}
    assert "validation error for Reply" in str(copy)


def test_a_class_that_watches_its_subclasses_gets_none_for_that():
    subclasses = []

    class Registered(ApiError):
        def __init_subclass__(cls):
            subclasses.append(cls)

    assert (type(errors.decode(errors.encode(Registered()))), subclasses) == (Registered, [])


def test_an_error_keeps_the_error_that_it_holds():
    copy = errors.decode(errors.encode(IntegrityError("INSERT", {}, KeyError("u_a"))))
    assert (type(copy), repr(copy.orig)) == (IntegrityError, "KeyError('u_a')")


def test_a_group_whose_member_holds_it_is_stored():
    group = ExceptionGroup("all", [member := ValueError("one")])
    member.group = group
    assert repr(errors.decode(errors.encode(group))) == repr(group)


def test_classes_that_one_function_has_made_are_not_taken_for_each_other():
    def make():
        class Refusal(OSError): ...

        return Refusal

    paid, declined = make(), make()
    in_another_process = re.sub("#[0-9a-f]+", "#0", errors.encode(declined()))
    assert not isinstance(errors.decode(in_another_process), paid)


def test_of_a_response_the_status_code_is_kept():
    request = httpx.Request("GET", "http://shop.example")
    error = httpx.HTTPStatusError("Declined", request=request, response=httpx.Response(402))
    copy = errors.decode(errors.encode(errors.decode(errors.encode(error))))
    assert copy.response.status_code == 402
    with pytest.raises(AttributeError, match="Read text in the step"):
        copy.response.text  # noqa: B018


class Why(Enum):
    FUNDS = 1


def test_a_caller_that_lacks_the_type_of_an_argument_gets_the_text():
    stored = errors.encode(KeyError(Why.FUNDS)).replace(":Why", ":Unknown")
    assert repr(errors.decode(stored, is_strict=False)) == "KeyError('<Why.FUNDS: 1>')"
