"""Checking the options that users type: numbers of attempts, ids, keys and labels. `times` reads times."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from itertools import islice
from typing import Final
from uuid import UUID

from sagadsl.core.errors import UsageError

MAX_ID_LENGTH = 255
MOST_KEYS = 100
MOST_LABELS = 16


class Unset(Enum):
    """An option that was not given, where None has a meaning of its own."""

    UNSET = "unset"


UNSET: Final = Unset.UNSET


def require_bool(value: object, option: str) -> bool:
    if not isinstance(value, bool):  # The text "false" must not count as true.
        raise UsageError(f"{option} must be True or False, not {value!r}.")
    return value


def checked_attempts(value: int | None, option: str) -> int | None:
    if value is not None and (type(value) is not int or value < 1):
        raise UsageError(
            f"{option} counts the first attempt, so it must be 1 or more (None: without end), not {value!r}."
        )
    return value


def checked_name(value: object, option: str) -> str:
    """Return an id, a name or a key as the text that every store can hold."""
    if isinstance(value, UUID) or type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise UsageError(f"{option} must be text, not {type(value).__name__}.")
    if not 0 < len(value) <= MAX_ID_LENGTH:
        raise UsageError(f"{option} must have 1 to {MAX_ID_LENGTH} characters, not {len(value)}.")
    if re.search("[\0\ud800-\udfff]", value):
        raise UsageError(f"{option} holds a NUL or a lone surrogate, which no store can keep. Remove it.")
    return str.__str__(value)


def lock_keys(value: object) -> list[str]:
    """Return the keys of `lock=`, which is one key or several, sorted and each once."""
    is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    given = islice(value, MOST_KEYS + 1) if isinstance(value, Iterable) and is_several else [value]
    keys = [checked_name(key, "A key of lock=") for key in given]
    if len(keys) > MOST_KEYS:
        raise UsageError(f"lock= takes at most {MOST_KEYS} keys. Use one key that stands for them all.")
    return sorted(set(keys))


def label_pairs(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise UsageError(
            f"labels must be a dict, such as {{'customer': 'c-17'}}, not {type(value).__name__}."
        )
    if len(value) > MOST_LABELS:
        raise UsageError(f"labels takes at most {MOST_LABELS} pairs, not {len(value)}.")
    pairs = {
        checked_name(name, "A label's name"): checked_name(text, f"The label {name!r}")
        for name, text in value.items()
    }
    if any("=" in name for name in pairs):
        raise UsageError("A label's name cannot hold '=', which ends the name in `--label name=value`.")
    return pairs
