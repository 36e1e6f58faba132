"""Whether a repeat has the same value as the first time: in a replay, a joined request or `once_per`."""

from typing import Any

from sagadsl.values import codec


def are_alike(first: Any, second: Any) -> bool:
    """Two storable values are alike if they are stored as the same text, or are equal.

    Either test alone would be too strict. NaN is not equal to itself, and neither are two copies of an object
    whose class has no `__eq__`. Two equal sets or dicts may be stored in different orders.
    """
    return codec.encode(first, "A value") == codec.encode(second, "A value") or are_equal(first, second)


def are_equal(first: Any, second: Any) -> bool:
    try:
        return bool(first == second)
    except ValueError:  # Arrays compare item by item, and refuse to give one answer.
        return False
