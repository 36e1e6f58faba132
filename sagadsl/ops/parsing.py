"""Statuses, labels and values, as an operator types them."""

import json
import re
from collections.abc import Iterable
from typing import Any

from sagadsl.core.errors import UsageError
from sagadsl.core.options import label_pairs
from sagadsl.core.status import FAILED, Status


def parse_statuses(given: str | Iterable[str] | None) -> set[Status]:
    found: set[Status] = set()
    for text in [given] if isinstance(given, str) else given or ():
        for word in str(text).split(","):
            name = re.sub(r"[\s-]+", "_", word.strip().lower())
            if name == "failed":
                found |= FAILED
            elif name in list(Status):
                found.add(Status(name))
            else:
                raise UsageError(f"There is no status {word!r}. Choose from: {', '.join(Status)}, or failed.")
    return found


def parse_labels(typed: Iterable[str]) -> dict[str, str]:
    """Read `name=value` pairs as an operator types them. A value may hold any text, "=" included."""
    found: dict[str, str] = {}
    for text in typed:
        name, _, value = text.partition("=")
        if not (name and value):
            raise UsageError(f"Give a label as name=value, such as customer=c-17, not {text!r}.")
        if found.setdefault(name, value) != value:
            raise UsageError(f"The label {name!r} is given twice, and a transaction has one value for it.")
    return label_pairs(found)


def parse_value(typed: str) -> Any:
    """Read a message's value as an operator types it. A bare word is refused: as text, "no" would be true."""
    words = {"": None, "none": None, "null": None, "true": True, "false": False}
    if (word := typed.strip().lower()) in words:
        return words[word]
    try:
        value = json.loads(typed)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        raise UsageError(
            'A message\'s value is JSON, such as true, 42, {"amount": 5} or "text" with its double quotes.'
        ) from None
    return value
