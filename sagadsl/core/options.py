"""Reading the options that users type: budgets and ids. Times are read in `times`."""

import re
from enum import Enum
from typing import Final
from uuid import UUID

from sagadsl.core.errors import UsageError

MAX_ID_LENGTH = 255


class Unset(Enum):
    """An option that was not given, where None has a meaning of its own."""

    UNSET = "unset"


UNSET: Final = Unset.UNSET


def require_bool(value: object, option: str) -> bool:
    if not isinstance(value, bool):  # The text "false" must not count as true.
        raise UsageError(f"{option} must be True or False, not {value!r}.")
    return value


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
