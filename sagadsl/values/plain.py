"""A stored value as plain JSON types, for scripts and displays. This needs none of the user's classes."""

import json
from collections.abc import Callable
from typing import Any

from sagadsl.core.errors import Unloadable
from sagadsl.core.text import to_json
from sagadsl.values import codec

_LONGEST_NUMBER = 3000  # hex digits, beyond which Python refuses to write a number in decimal
_BOOKKEEPING = ("__undeclared__", "__pydantic_fields_set__")
_NESTED_FIELDS = ("__pydantic_extra__", "__pydantic_private__")


def plain(text: str | None) -> Any:
    """A text that cannot be read, because it is damaged, is returned as it is."""
    try:
        return None if text is None else _plain(json.loads(text, parse_constant=str))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, Unloadable):
        return text


def _plain(tree: Any) -> Any:
    if type(tree) is list:
        return list(map(_plain, tree))
    if type(tree) is not dict:
        return tree
    if not any(key[:1] == "$" for key in tree):
        return {key: _plain(item) for key, item in tree.items()}
    [(tag, body)] = tree.items()
    if tag in _FROM_VALUE:
        return _FROM_VALUE[tag](codec.decode(to_json(tree)))
    return _FROM_BODY.get(tag, _plain)(body)


def _mapping(pairs: list[list[Any]]) -> Any:
    """JSON has only text for keys. If two keys would become one, the pairs stay a list."""
    items = [[_plain(key), _plain(item)] for key, item in pairs]
    found = {key if isinstance(key, str) else to_json(key): item for key, item in items}
    return found if len(found) == len(items) else items


def _fields(body: list[Any]) -> Any:
    return attributes({name: _plain(item) for name, item in body[1].items()})


def attributes(found: Any) -> Any:
    """An object's plain fields, less what the codec or pydantic keeps about them."""
    if not isinstance(found, dict):
        return found
    own = {name: item for name, item in found.items() if name not in (*_BOOKKEEPING, *_NESTED_FIELDS)}
    for name in _NESTED_FIELDS:
        own |= found[name] if isinstance(found.get(name), dict) else {}
    return own


_FROM_VALUE: dict[str, Callable[[Any], Any]] = {
    "$str": lambda text: text,
    "$datetime": lambda moment: moment.isoformat(),
    "$time": lambda moment: moment.isoformat(),
    "$timedelta": lambda length: length.total_seconds(),
}
# Any other tag has a body that is the value already: text for a Decimal, a list for a set, base64 for bytes.
_FROM_BODY: dict[str, Callable[[Any], Any]] = {
    "$int": lambda digits: int(digits, 16) if len(digits) < _LONGEST_NUMBER else digits,
    "$dict": _mapping,
    "$ordereddict": _mapping,
    "$object": _fields,
    "$namedtuple": _fields,
    "$enum": lambda body: body[1] if isinstance(body[1], str) else _plain(body[1][0]),
    "$registered": lambda body: _plain(body[1]),
    "$resource": lambda name: f"<resource {name}>",
}
