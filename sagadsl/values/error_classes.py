"""The class as which a stored error comes back."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NoReturn

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import Unloadable
from sagadsl.values import objects

Members = Mapping[str, Any]
_MARK = "__saga_namesake__"


def find(name: str) -> type | None:
    """A class that a library generates, as botocore does, is in no module. It is found among all errors.

    If there are several of its name, the copy must be caught as any of them. One from a `class` statement in
    a function is not looked for, since each call may give that name another meaning.
    """
    with suppress(Unloadable):
        return objects.find_class(name)
    plain, is_generated, _ = name.partition("#")
    if not is_generated or "<locals>" in plain:
        return None
    namesakes = [cls for cls in _all_errors() if objects.plain_name(cls) == plain]
    if len(namesakes) > 1:
        with suppress(TypeError):  # Not all classes can be combined.
            return namesake(tuple(namesakes), {})
    return namesakes[0] if len(namesakes) == 1 else None


def _all_errors() -> list[type]:
    found: list[type] = [Exception]
    for cls in found:  # The list grows meanwhile.
        subclasses: list[type] = type.__subclasses__(cls)
        found += [each for each in subclasses if _MARK not in vars(each)]
    return list(dict.fromkeys(found))


def namesake(bases: tuple[type, ...], members: Members) -> type:
    """A subclass that goes by the name of its first base, and is stored as that."""
    names = {"__module__": bases[0].__module__, "__qualname__": bases[0].__qualname__, _MARK: True}
    return type(bases[0].__name__, bases, {**names, **members})


def repairs(copy: Exception, text: str) -> Members:
    """What a subclass must replace, so that this copy can be logged. `text` is what the original said."""
    cls = type(copy)
    hooks = ("__init_subclass__" in vars(base) for base in cls.__mro__ if base.__module__ != "builtins")
    if type(cls) is not type or any(hooks):
        return {}  # These could refuse a subclass, or put it in a registry in place of the real class.
    members: dict[str, Any] = {}
    if not _works(lambda: repr(copy) and (str(copy) or not text)):
        members["__str__"] = lambda error: text
        members["__repr__"] = lambda error: f"{cls.__name__}({text!r})"
    if not _works(lambda: getattr(copy, "__notes__", None) or True):  # Every traceback asks for these.
        members["__getattr__"] = _no_attribute
    return members


def _works(test: Callable[[], object]) -> bool:
    try:
        return bool(test())
    except Exception as error:
        pass_on(error)
        return False


def _no_attribute(error: Exception, name: str) -> NoReturn:
    what = f"This {type(error).__name__} is a recorded copy, which has no attribute {name!r}."
    raise AttributeError(what, name=name, obj=error)
