"""Values as tagged JSON, coming back equal and of the same type.

JSON's own types stand for themselves. Anything else is an object with the one key "$tag". Reading
imports nothing, and builds only enums, named tuples, data classes and registered types.
"""

import json
import math
from base64 import b64decode, b64encode
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from json.encoder import encode_basestring_ascii as quote
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import Unloadable, UnstorableValue, UsageError
from sagadsl.core.text import printable, to_json, type_name
from sagadsl.values import objects, resources
from sagadsl.values.refusals import Refused, Role, refusal, too_big
from sagadsl.values.resources import Holder

T = TypeVar("T")
MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 100
IMMUTABLE = frozenset({str, int, float, bool, type(None), bytes, Decimal, UUID, date, datetime})
_FEW = 32
_SMALL = 4096  # bytes within which a repeated part is cheaper to encode again than to remember


class _Conversion(NamedTuple):
    tag: str
    dump: Callable[[Any], Any]  # to simpler values, which are encoded in turn
    load: Callable[[Any], Any]


def _is_zone(key: str) -> bool:
    try:
        return bool(ZoneInfo(key))
    except (LookupError, ValueError):  # A zone that was read from a file may have any key.
        return False


def _dump_clock(value: datetime | time) -> list[Any]:
    zone: Any = None
    if isinstance(value.tzinfo, ZoneInfo) and value.tzinfo.key and _is_zone(value.tzinfo.key):
        zone = value.tzinfo.key
    elif (offset := value.utcoffset()) is not None:
        named = type(value.tzinfo) is timezone and value.tzname() != timezone(offset).tzname(None)
        zone = [offset // timedelta(microseconds=1), *([value.tzname()] if named else [])]
    return [value.replace(tzinfo=None).isoformat(), value.fold, zone]


def _load_clock(cls: type[datetime] | type[time], text: str, fold: int, zone: Any) -> datetime | time:
    if isinstance(zone, str):
        zone = ZoneInfo(zone)
    elif zone is not None:
        zone = timezone(timedelta(microseconds=zone[0]), *zone[1:])
    return cls.fromisoformat(text).replace(fold=fold, tzinfo=zone)


def _base64(value: bytes) -> str:
    return b64encode(value).decode()


_SCALARS: dict[type, _Conversion] = {
    int: _Conversion("int", hex, lambda text: int(text, 16)),  # Python limits long decimal numbers.
    float: _Conversion("float", repr, float),
    # JSON would join two lone surrogates into one character.
    str: _Conversion(
        "str",
        lambda text: _base64(text.encode(errors="surrogatepass")),
        lambda text: b64decode(text, validate=True).decode(errors="surrogatepass"),
    ),
    bytes: _Conversion("bytes", _base64, lambda text: b64decode(text, validate=True)),
    bytearray: _Conversion("bytearray", _base64, lambda text: bytearray(b64decode(text, validate=True))),
    Decimal: _Conversion("decimal", str, Decimal),
    UUID: _Conversion("uuid", str, UUID),
    date: _Conversion("date", date.isoformat, date.fromisoformat),
    datetime: _Conversion("datetime", _dump_clock, lambda parts: _load_clock(datetime, *parts)),
    time: _Conversion("time", _dump_clock, lambda parts: _load_clock(time, *parts)),
    timedelta: _Conversion(
        "timedelta", lambda d: [d.days, d.seconds, d.microseconds], lambda p: timedelta(*p)
    ),
    type(Path()): _Conversion("path", Path.as_posix, Path),  # Every system reads these slashes.
    PurePosixPath: _Conversion("posixpath", str, PurePosixPath),
    PureWindowsPath: _Conversion("windowspath", str, PureWindowsPath),
}
_COLLECTIONS: dict[type, str] = {tuple: "tuple", set: "set", frozenset: "frozenset"}
_MAPPINGS: dict[type, str] = {dict: "dict", OrderedDict: "ordereddict"}
# What each item adds to the text at the least, so that a long value is refused by its length alone.
_LEAST_BYTES: dict[type, int] = {
    **dict.fromkeys((str, bytes, bytearray), 1),
    **dict.fromkeys((list, *_COLLECTIONS), 2),
    **dict.fromkeys(_MAPPINGS, 5),
}
_LOADERS: dict[str, Callable[[Any], Any]] = {
    **{conversion.tag: conversion.load for conversion in _SCALARS.values()},
    **{tag: cls for cls, tag in (_COLLECTIONS | _MAPPINGS).items()},
}

_registered: dict[type, _Conversion] = {}


def register_type(
    cls: type[T],
    *,
    dump: Callable[[T], Any] | None = None,
    load: Callable[[Any], T] | None = None,
    aliases: Iterable[str] = (),
) -> None:
    """Store `cls` as what `dump` returns, and rebuild it with `load`. `aliases` are its former names."""
    if not isinstance(cls, type) or cls in _SCALARS or cls in (bool, list, *_COLLECTIONS, *_MAPPINGS):
        raise UsageError(f"register_type takes a class that is not stored already, not {cls!r}.")
    name = objects.class_name(cls)
    if callable(dump) and callable(load):
        _registered[cls] = _Conversion(name, dump, load)
    elif dump or load or not (objects.kind_of(cls) or issubclass(cls, Exception)):
        raise UsageError(f"register_type({cls.__name__}) needs both dump= and load=, as functions.")
    objects.add_names(cls, [aliases] if isinstance(aliases, str) else aliases)


def is_registered(cls: type) -> bool:
    return cls in _registered


def _is_text(value: str) -> bool:
    try:
        return value.isascii() or bool(value.encode())
    except UnicodeEncodeError:
        return False


class _Encoder:
    room = MAX_BYTES  # bytes that are left, so that a huge value is refused before its text is built
    has_classes = False
    _seen: dict[tuple[int, int], tuple[object, Any, int]] | None = None

    def __init__(self, role: Role, holder: Holder | None) -> None:
        self._role = role
        self._holder = holder
        self.sagas: dict[int, object] = {}  # those that it has met, by the id() of their subtrees

    def _spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise too_big()

    def encode(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if resources.names and id(value) in resources.names:
            return {"$resource": resources.name_to_store(value, self._holder)}
        self.room -= len(value) * _LEAST_BYTES[cls] if cls in _LEAST_BYTES else 0
        if self.room < 0:
            raise too_big()
        if (
            (cls is str and _is_text(value))
            or (cls is int and -(2**63) <= value < 2**63)
            or value is None
            or cls is bool
            or (cls is float and math.isfinite(value))
        ):
            return value
        if scalar := _SCALARS.get(cls):
            simple = scalar.dump(value)
            if cls in _LEAST_BYTES:  # Its length was counted above.
                return {f"${scalar.tag}": simple}
            self._spend(len(scalar.tag) + 5)
            return {f"${scalar.tag}": self.encode(simple, 0)}
        if depth >= MAX_DEPTH:
            raise Refused(f"more than {MAX_DEPTH} levels, or a value that contains itself", "Flatten it.")
        if self.room > MAX_BYTES - _SMALL:
            return self._container(value, depth + 1)
        return self._container_once(value, depth + 1)

    def _container_once(self, value: Any, depth: int) -> Any:
        """Encode a container, or use the tree that it had the last time that it was met.

        A few lists that each hold the next twice would spell out to gigabytes. This way their size is added
        up, and refused, without building that text.
        """
        if self._seen is None:
            self._seen = {}
        if seen := self._seen.get((id(value), depth)):
            self._spend(seen[2])
            return seen[1]
        room = self.room
        tree = self._container(value, depth)
        # The value is held, so that no other object gets its id().
        self._seen[id(value), depth] = value, tree, room - self.room
        return tree

    def _container(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if cls is dict:
            return self._mapping(value, depth)
        if cls is list:
            return [self.encode(item, depth) for item in value[:]]
        if cls in _COLLECTIONS:
            return {f"${_COLLECTIONS[cls]}": [self.encode(item, depth) for item in list(value)]}
        if cls in _MAPPINGS:
            return self._pairs(value, depth)
        return self._instance(value, depth)

    def _mapping(self, value: dict[Any, Any], depth: int) -> Any:
        encoded = {}
        items = value.copy().items()  # Another thread may be changing it.
        for key, _ in items:
            if type(key) is not str or key[:1] == "$" or not _is_text(key) or id(key) in resources.names:
                return self._pairs(value, depth)
        for key, item in items:
            self.room -= len(key)
            encoded[key] = self.encode(item, depth)
        return encoded

    def _pairs(self, value: dict[Any, Any], depth: int) -> Any:
        pairs = [[self.encode(key, depth), self.encode(item, depth)] for key, item in value.copy().items()]
        return {f"${_MAPPINGS[type(value)]}": pairs}

    def _instance(self, value: Any, depth: int) -> Any:
        cls = type(value)
        kind = "registered" if cls in _registered else objects.kind_of(cls)
        if kind is None:
            raise refusal(value, self._role)
        self.has_classes = True
        class_name = objects.class_name(cls)
        self._spend(len(class_name))
        if kind == "registered":
            body = self.encode(_registered[cls].dump(value), depth)
        elif kind == "enum":
            # By name, since a member's value may be anything. A combination of flags has no name.
            named = cls.__members__.get(value.name) is value
            body = value.name if named else [self.encode(value.value, depth)]
        else:
            body = {}
            fields = (
                zip(cls._fields, value, strict=True)
                if kind == "namedtuple"
                else objects.attributes(value).items()
            )
            for name, item in fields:
                self.room -= len(name) + 4
                try:
                    body[name] = self.encode(item, depth)
                except Refused as refused:
                    refused.path = f".{name}{refused.path}"[:100]
                    raise
        tree = {f"${kind}": [class_name, body]}
        if objects.is_a_saga(cls):
            self.sagas[id(tree)] = value
        return tree


def _simple_text(value: Any) -> str | None:
    """The text of a small number or a short piece of ASCII text, as the encoder would write it."""
    cls = type(value)
    if cls is str:
        is_simple = len(value) < _SMALL and value.isascii() and id(value) not in resources.names
        return quote(value) if is_simple else None
    if cls is int:
        return repr(value) if -(2**63) <= value < 2**63 else None
    if cls is bool:
        return "true" if value else "false"
    return "null" if value is None else None


def simple_dict_text(value: dict[Any, Any]) -> str | None:
    """The text of a small dict of simple values. Most arguments and results are one, and need no encoder."""
    if len(value) > _FEW or id(value) in resources.names:
        return None
    parts = []
    for key, item in value.copy().items():  # Another thread may be changing it.
        key_text, text = _simple_text(key), _simple_text(item)
        if text is None or key_text is None or key_text[0] != '"' or key_text[1] == "$":
            return None
        parts.append(f"{key_text}:{text}")
    return "{" + ",".join(parts) + "}"


def encode(
    value: Any,
    where: str,
    role: Role = Role.STATE,
    holder: Holder | None = None,
    note_sagas: Callable[[Any, dict[int, object]], None] | None = None,
) -> str:
    """Return the value as ASCII text. `where` names it in an error.

    If there are sagas in it, `note_sagas` gets its JSON tree, and the sagas by the id() of their subtrees.
    """
    if text := simple_dict_text(value) if type(value) is dict else _simple_text(value):
        return text
    encoder = _Encoder(role, holder)
    try:
        tree = encoder.encode(value, 0)
        text = to_json(tree)
        if len(text) > MAX_BYTES:
            raise too_big()
        if encoder.has_classes:  # If it cannot be read back, find out now and not during a rollback.
            decode_tree(json.loads(text))
        if encoder.sagas and note_sagas is not None:
            note_sagas(tree, encoder.sagas)
        return text
    except Refused as refused:
        raise UnstorableValue(
            f"{where}{refused.path} holds {refused.what}, which cannot be stored for crash recovery. "
            f"{refused.fix}"
        ) from None
    except Exception as error:
        pass_on(error)
        raise UnstorableValue(
            f"{where} holds a {type_name(value)} that could not be written and read back "
            f"({type_name(error)}). Give the class working dump= and load= with sagadsl.register_type()."
        ) from error


def encode_each(
    values: Mapping[str, Any], prefix: str, role: Role = Role.STATE, holder: Holder | None = None
) -> dict[str, str]:
    """Encode arguments or attributes, each as a value of its own."""
    return {name: encode(value, prefix + name, role, holder) for name, value in values.items()}


def needs_pairs(names: Iterable[str]) -> bool:
    """A name that starts with a dollar sign would be read as a tag."""
    return any(name[:1] == "$" for name in names)


def join(texts: Mapping[str, str]) -> str:
    """Make one encoded dict of encoded values."""
    text = ",".join([f"{quote(name)}:{text}" for name, text in texts.items()])
    if '"$' in text and needs_pairs(texts):
        return '{"$dict":[' + ",".join([f"[{quote(name)},{text}]" for name, text in texts.items()]) + "]}"
    return "{" + text + "}"


def trees_of_fields(text: str) -> dict[str, Any]:
    """The JSON of each value that `join` has put together."""
    whole = json.loads(text)
    return dict(whole.get("$dict", whole))


def encode_fields(
    values: Mapping[str, Any], prefix: str, role: Role = Role.STATE, holder: Holder | None = None
) -> str:
    return join(encode_each(values, prefix, role, holder))


def copies_of_changed(values: Mapping[str, Any], recorded: Mapping[str, str]) -> dict[str, Any]:
    """Return a fresh copy, as recorded, of each value that is no longer what `encode_each` saw."""

    def has_changed(name: str) -> bool:
        try:
            return encode(values[name], name) != recorded[name]
        except UnstorableValue:
            return True

    return {name: decode(text) for name, text in recorded.items() if has_changed(name)}


def decode_tree(tree: Any) -> Any:
    """A part may be an object already, as a held saga that has been put back is. That is left as it is."""
    if type(tree) is list:
        return list(map(decode_tree, tree))
    if type(tree) is not dict:
        return tree
    if not any(key[:1] == "$" for key in tree):
        return {key: decode_tree(item) for key, item in tree.items()}
    [(key, body)] = tree.items()
    tag = key[1:]
    if tag in _LOADERS:
        return _LOADERS[tag](decode_tree(body))
    if tag != "resource":
        return _decode_instance(tag, *body)
    return resources.find(body)


def _decode_instance(tag: str, name: str, body: Any) -> Any:
    cls: Any = objects.find_class(name)
    if tag == "registered":
        if cls not in _registered:
            raise Unloadable(f"The type {name!r} is not registered. Call register_type() before recovering.")
        return _registered[cls].load(decode_tree(body))
    if tag != objects.kind_of(cls):
        raise Unloadable(
            f"A stored value is damaged, or its class has changed: {name!r} is no {printable(tag)}."
        )
    if tag == "enum":
        if isinstance(body, str) and body not in cls.__members__:
            raise Unloadable(
                f"A stored value is damaged, or the enum {name!r} has lost a member. If one was renamed, "
                "keep its old name as a second member with the same value."
            )
        return cls[body] if isinstance(body, str) else cls(*decode_tree(body[:1]))
    fields = {key: decode_tree(item) for key, item in body.items()}
    if tag == "namedtuple":
        return objects.rebuild_tuple(cls, fields)
    return objects.rebuild(cls, fields)


def decode(text: str) -> Any:
    try:
        if "\ufffd" in text:  # What is written is ASCII, so this stands for bytes that could not be read.
            raise UnicodeError
        return decode_tree(json.loads(text))
    except Unloadable:
        raise
    except Exception as error:  # Its text may quote the value, so only its class is named.
        pass_on(error)
        raise Unloadable(
            f"A stored value is damaged, or its class has changed ({type_name(error)} while reading it)."
        ) from error
