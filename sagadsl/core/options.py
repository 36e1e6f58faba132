"""Reading the options that users type: times, budgets, ids."""

import math
import re
from datetime import timedelta
from enum import Enum
from typing import Final
from uuid import UUID

from sagadsl.core.errors import UsageError

Duration = float | timedelta | str
MAX_ID_LENGTH = 255


class Unset(Enum):
    """An option that was not given, where None has a meaning of its own."""

    UNSET = "unset"


UNSET: Final = Unset.UNSET

_UNITS = {
    spelling: size
    for size, spellings in {
        0.001: "ms millisecond milliseconds",
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        604800: "w wk wks week weeks",
        30 * 86400: "mo month months",
        365 * 86400: "y yr yrs year years",
    }.items()
    for spelling in spellings.split()
}
_AMOUNT = r"(\d+\.?\d*|\.\d+)\s*([a-z]+|$)[\s,]*"


def _parse(text: str) -> float:
    text = text.strip().lower()
    if len(text) > 100 or not re.fullmatch(f"(?:{_AMOUNT})+", text):
        return math.nan
    parts = re.findall(_AMOUNT, text)
    bare = "s" if len(parts) == 1 else "?"  # "1h30" could mean minutes or seconds
    return sum(float(amount) * _UNITS.get(unit or bare, math.nan) for amount, unit in parts)


def seconds(value: Duration, option: str, *, zero: bool = False) -> float:
    """Return a number, a timedelta or text such as "1h 30m" as seconds."""
    result = math.nan
    if isinstance(value, timedelta):
        result = value.total_seconds()
    elif isinstance(value, str):
        result = _parse(value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        result = float(value)
    if not (0 < result < math.inf or (zero and result == 0)):
        least = "zero or more" if zero else "more than zero"
        raise UsageError(
            f"{option} must be a time of {least}, not {value!r}. "
            "Give seconds, a timedelta, or text such as '90s', '15m', '2h' or '30d'."
        )
    return result


def optional_seconds(value: Duration | None, option: str) -> float | None:
    return None if value is None else seconds(value, option)


def budget(value: int | None, option: str) -> int | None:
    if value is not None and (type(value) is not int or value < 1):
        raise UsageError(
            f"{option} counts the first attempt, so it must be 1 or more (None: without end), not {value!r}."
        )
    return value


def label(value: object, option: str) -> str:
    """Return an id or a name as the text that every store can hold."""
    if isinstance(value, UUID) or type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise UsageError(f"{option} must be text, not {type(value).__name__}.")
    if not 0 < len(value) <= MAX_ID_LENGTH:
        raise UsageError(f"{option} must have 1 to {MAX_ID_LENGTH} characters, not {len(value)}.")
    if re.search("[\0\ud800-\udfff]", value):
        raise UsageError(f"{option} holds a NUL or a lone surrogate, which no store can keep. Remove it.")
    return str.__str__(value)
