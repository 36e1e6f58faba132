"""An exception as a stored value, so that another process can raise it again.

It comes back without `__init__`, as its class or the nearest base that can be found by name, with its `args`
and those of its attributes that can be stored. A group keeps its members, unless they are too many to store.
Tracebacks and causes are not kept. If it cannot be printed without what it has lost, it shows its old text.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import RecordedError, Unloadable, UnstorableValue
from sagadsl.core.text import error_text, to_json
from sagadsl.values import codec, objects, validation_errors

Methods = Mapping[str, Callable[..., Any]]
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
    fields = objects.attributes(error) if is_whole else {}
    for cls, names in _BUILT_IN_FIELDS.items():
        if is_whole and isinstance(error, cls):
            fields |= {name: getattr(error, name, None) for name in names}
            # One that was never set reads as None. If it were set to that, it would show in the error's text.
            fields = {name: value for name, value in fields.items() if name not in names or value is not None}
    texts = {name: _text_if_storable(value) for name, value in fields.items() if not name.startswith("__")}
    classes = [objects.class_name(cls) for cls in type(error).__mro__ if issubclass(cls, Exception)]
    parts = {
        "classes": to_json(classes),
        "args": (is_whole and _text_if_storable(error.args))
        or codec.encode((error_text(error),), "An error"),
        "attributes": codec.join({name: text for name, text in texts.items() if text is not None}),
    }
    if type(error).__module__ != "builtins":
        parts["text"] = to_json(error_text(error))
    if is_whole and (complaints := validation_errors.dump(error)) and (text := _text_if_storable(complaints)):
        parts["complaints"] = text
    if is_whole and isinstance(error, ExceptionGroup):
        group = _group_text(error, are_whole=True) or _group_text(error, are_whole=False)
        parts |= {"group": group} if group else {}
    return codec.join(parts)


def _group_text(group: ExceptionGroup[Exception], are_whole: bool) -> str | None:
    """Even members that have lost their attributes are caught by `except*`."""
    members = [encode(member, are_whole or isinstance(member, ExceptionGroup)) for member in group.exceptions]
    return _text_if_storable([group.message, members])


def decode(text: str, also: type[Exception] | None = None, *, is_strict: bool = True) -> Exception:
    """With `also`, the error is an instance of that class too, so that either `except` clause catches it.

    A replay needs the whole error. Others may leave out the attributes whose types they lack.
    """
    try:
        stored = json.loads(text)
        if not is_strict:
            stored["attributes"] = {name: part for name, part in stored["attributes"].items() if _loads(part)}
        is_pydantics = "complaints" in stored and also is None
        if is_pydantics and (invalid := validation_errors.load(codec.decode(to_json(stored["complaints"])))):
            return invalid
        error = _rebuild(stored, also, {})
        repairs = _repairs(error, stored["text"]) if "text" in stored else {}
        return _rebuild(stored, also, repairs) if repairs else error
    except (ValueError, LookupError, TypeError, AttributeError) as damage:
        raise Unloadable(f"A stored error is damaged ({type(damage).__name__} while reading it).") from None


def _rebuild(stored: Mapping[str, Any], also: type[Exception] | None, repairs: Methods) -> Exception:
    contents = _group_contents(stored["group"]) if "group" in stored else ()
    blanks = (_blank(name, also, contents, repairs) for name in stored["classes"])
    error = next((blank for blank in blanks if blank is not None), (also or RecordedError)())
    args, attributes = (codec.decode(to_json(stored[part])) for part in ("args", "attributes"))
    BaseException.args.__set__(error, contents or args)  # type: ignore[attr-defined]
    for name, value in attributes.items():
        _set_if_possible(error, name, value)
    return error


def _repairs(error: Exception, text: str) -> Methods:
    """The methods that a subclass must replace for this copy to be logged."""
    if any("__init_subclass__" in vars(base) for base in type(error).__mro__[:-1]):
        return {}  # That could refuse a subclass, or put it in a registry in place of the real one.
    repairs: dict[str, Callable[..., Any]] = {}
    if not _works(lambda: repr(error) and (str(error) or not text)):
        repairs["__str__"] = lambda error: text
        repairs["__repr__"] = lambda error: f"{type(error).__name__}({text!r})"
    if not _works(lambda: getattr(error, "__notes__", None) or True):  # Every traceback asks for these.
        repairs["__getattr__"] = _no_attribute
    return repairs


def _works(test: Callable[[], object]) -> bool:
    try:
        return bool(test())
    except Exception as error:
        pass_on(error)
        return False


def _loads(stored: Any) -> bool:
    try:
        codec.decode(to_json(stored))
    except Unloadable:
        return False
    return True


def _group_contents(stored: Any) -> tuple[str, list[Exception]]:
    message, members = codec.decode(to_json(stored))
    return message, [decode(member) for member in members]


def _blank(
    class_name: str, also: type[Exception] | None, contents: tuple[Any, ...], repairs: Methods
) -> Exception | None:
    """An instance that nothing has initialised. A group cannot be made without its `contents`."""
    try:
        cls = objects.find_class(class_name)
        built_in = next(base for base in cls.__mro__ if base.__module__ == "builtins")
        if also is not None or repairs:
            cls = _namesake(cls, also, repairs)
        return built_in.__new__(cls, *contents) if issubclass(cls, Exception) else None
    except Exception as error:
        pass_on(error)
        return None


def _namesake(cls: type, also: type | None, repairs: Methods) -> type:
    """A subclass that goes by the name of `cls`, and is stored and pickled as that."""
    members: dict[str, Any] = {
        "__module__": cls.__module__,
        "__qualname__": cls.__qualname__,
        "__reduce__": lambda error: (decode, (encode(error),)),
    }
    return type(cls.__name__, (cls,) if also is None else (cls, also), {**members, **repairs})


def _no_attribute(error: Exception, name: str) -> NoReturn:
    raise AttributeError(f"This {type(error).__name__} is a recorded copy, which has no attribute {name!r}.")


def _set_if_possible(error: Exception, name: str, value: Any) -> None:
    try:
        object.__setattr__(error, name, value)
    except AttributeError:  # The base that stands in for its class has a read-only property of this name.
        return
