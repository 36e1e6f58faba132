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
