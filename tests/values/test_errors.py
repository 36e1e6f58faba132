import io
import pickle
import traceback
from urllib.error import HTTPError

import pydantic
import pytest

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
