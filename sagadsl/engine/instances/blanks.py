"""Telling the kinds of change apart that a block makes to a saga, by whether a value is blank.

To fill in a blank attribute is to tell an undo something. To clear one after the last step is to tidy up. To
replace one before a failed step is called again is to give the new call another input.
"""

from collections.abc import Mapping
from typing import Any

from sagadsl.values import objects

_BLANK_TEXTS = frozenset({"null", '""', "[]", "{}"})


def _is_blank(value: object) -> bool:
    return value is None or (type(value) in (str, list, dict, set, tuple) and not value)


def was_cleared(instance: object, texts: Mapping[str, str]) -> bool:
    """Whether an attribute is blank that had a value when these texts were recorded."""
    now = objects.attributes(instance)
    return any(text not in _BLANK_TEXTS and _is_blank(now.get(name)) for name, text in texts.items())


def replaced_inputs(instance: object, before: Mapping[str, Any]) -> dict[str, Any]:
    """The earlier values of the attributes that have another one now, unless they were blank."""
    found = {}
    for name, value in objects.attributes(instance).items():
        earlier = before.get(name, getattr(type(instance), name, None))
        is_a_descriptor = name not in before and hasattr(type(earlier), "__get__")
        if (
            earlier is not value
            and name != objects.UNDECLARED
            and not (is_a_descriptor or _is_blank(earlier))
        ):
            found[name] = earlier
    return found
