"""An exception as a stored value, so that another process can raise it again.

It comes back without `__init__`, as its class or the nearest base that can be found by name, with its `args`
and those of its attributes that can be stored. It keeps the errors that it holds and a group's members,
unless they are too many to store. Tracebacks and causes are not kept.
"""

import json
from collections.abc import Mapping
from typing import Any

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import RecordedError, Unloadable, UnstorableValue
from sagadsl.core.text import error_text, to_json
from sagadsl.values import codec, error_classes, foreign_errors, objects
from sagadsl.values.error_classes import Members

MAX_PART = 64 * 1024  # An attribute beyond this is a response's body or the like, and is left out.
# The built-in classes keep these outside the instance's `__dict__`.
_BUILT_IN_FIELDS: Mapping[type, tuple[str, ...]] = {
    OSError: ("errno", "strerror", "filename", "filename2"),
    StopIteration: ("value",),
    UnicodeError: ("encoding", "object", "start", "end", "reason"),
}


def _text_if_storable(value: object) -> str | None:
    try:
        text = codec.encode(value, "An error")
    except UnstorableValue:
        return None
    return text if len(text) <= MAX_PART else None


def encode(error: Exception, is_whole: bool = True) -> str:
    """Unless it is to be whole, only its class and its text are kept."""
    if not is_whole:
        return codec.join(_parts(error, None, {}))
    fields = _fields(error)
    parts = _parts(error, error.args, fields)
    extras = {
        "held": {name: _encode_held(each) for name, each in fields.items() if isinstance(each, Exception)},
        "response": foreign_errors.outline_of_response(fields.get("response")),
        "complaints": foreign_errors.complaints(error),
    }
    parts |= {name: text for name, value in extras.items() if value and (text := _text_if_storable(value))}
    if isinstance(error, ExceptionGroup):
        group = _group_text(error, are_whole=True) or _group_text(error, are_whole=False)
        parts |= {"group": group} if group else {}
    return codec.join(parts)


def _encode_held(error: Exception) -> str:
    """Of the attributes of an error within an error, such as SQLAlchemy's `orig`, only its codes are kept."""
    codes = {name: value for name, value in _fields(error).items() if type(value) is int}
    return codec.join(_parts(error, error.args, codes))


def _parts(error: Exception, args: tuple[Any, ...] | None, fields: Mapping[str, Any]) -> dict[str, str]:
    """Its text takes the place of `args` that cannot be stored. It is stored apart only if they lack it."""
    texts = {name: _text_if_storable(value) for name, value in fields.items()}
    classes = [objects.class_name(cls) for cls in type(error).__mro__ if issubclass(cls, Exception)]
    text_as_args = codec.encode((error_text(error),), "An error")
    parts = {
        "classes": to_json(classes),
        "args": (args is not None and _text_if_storable(args)) or text_as_args,
        "attributes": codec.join({name: text for name, text in texts.items() if text is not None}),
    }
    return parts if parts["args"] == text_as_args else parts | {"text_as_args": text_as_args}


def _fields(error: Exception) -> dict[str, Any]:
    fields = objects.attributes(error)
    for cls, names in _BUILT_IN_FIELDS.items():
        if isinstance(error, cls):
            fields |= {name: getattr(error, name, None) for name in names}
            # One that was never set reads as None. If it were set to that, it would show in the error's text.
            fields = {name: value for name, value in fields.items() if name not in names or value is not None}
    return {name: value for name, value in fields.items() if not name.startswith("__")}


def _group_text(group: ExceptionGroup[Exception], are_whole: bool) -> str | None:
    """Even members that have lost their attributes are caught by `except*`."""
    members = [encode(member, are_whole or isinstance(member, ExceptionGroup)) for member in group.exceptions]
    return _text_if_storable([group.message, members])


def decode(text: str, also: type[Exception] | None = None, *, is_strict: bool = True) -> Exception:
    """With `also`, the error is an instance of that class too, so that either `except` clause catches it.

    A replay needs the whole error. Others may leave out the values whose types they lack.
    """
    try:
        parts = _read(json.loads(text), is_strict)
        if also is None and (invalid := foreign_errors.validation_error(parts.get("complaints"))):
            return invalid
        error = _rebuild(parts, also, {})
        said = next(iter(parts.get("text_as_args", parts["args"])), "")
        repairs = error_classes.repairs(error, str(said))
        return _rebuild(parts, also, repairs) if repairs else error
    except (ValueError, LookupError, TypeError, AttributeError) as damage:
        raise Unloadable(f"A stored error is damaged ({type(damage).__name__} while reading it).") from None


def _read(stored: dict[str, Any], is_strict: bool) -> dict[str, Any]:
    """Decode each part, and put the held errors and the response back among the attributes."""
    if not is_strict:
        stored["attributes"] = {name: part for name, part in stored["attributes"].items() if _loads(part)}
        if not _loads(stored["args"]):
            stored["args"] = stored.get("text_as_args", [])
    parts = {name: codec.decode(to_json(part)) for name, part in stored.items()}
    for name, held in parts.get("held", {}).items():
        parts["attributes"].setdefault(name, decode(held, is_strict=False))
    if "response" in parts:
        parts["attributes"]["response"] = foreign_errors.RecordedResponse(*parts["response"])
    return parts


def lost_class(text: str) -> str | None:
    """The name of a stored error's class, if this process cannot find that."""
    name: str = json.loads(text)["classes"][0]
    return name.partition("#")[0] if error_classes.find(name) is None else None


def _loads(stored: Any) -> bool:
    try:
        codec.decode(to_json(stored))
    except Unloadable:
        return False
    return True


def _rebuild(parts: Mapping[str, Any], also: type[Exception] | None, repairs: Members) -> Exception:
    contents: tuple[Any, ...] = ()
    if "group" in parts:
        message, members = parts["group"]
        contents = message, [decode(member) for member in members]
    blanks = (_blank(name, also, contents, repairs) for name in parts["classes"])
    error = next((blank for blank in blanks if blank is not None), (also or RecordedError)())
    BaseException.args.__set__(error, contents or parts["args"])  # type: ignore[attr-defined]
    for name, value in parts["attributes"].items():
        _set_if_possible(error, name, value)
    return error


def _blank(
    class_name: str, also: type[Exception] | None, contents: tuple[Any, ...], repairs: Members
) -> Exception | None:
    """An instance that nothing has initialised. A group cannot be made without its `contents`."""
    try:
        if (cls := error_classes.find(class_name)) is None:
            return None
        built_in = next(base for base in cls.__mro__ if base.__module__ == "builtins")
        if also is not None or repairs:
            members = {"__reduce__": lambda error: (decode, (encode(error),)), **repairs}
            cls = error_classes.namesake((cls,) if also is None else (cls, also), members)
        return built_in.__new__(cls, *contents) if issubclass(cls, Exception) else None
    except Exception as error:
        pass_on(error)
        return None


def _set_if_possible(error: Exception, name: str, value: Any) -> None:
    try:
        object.__setattr__(error, name, value)
    except AttributeError:  # The base that stands in for its class has a read-only property of this name.
        return
