"""The names under which the store knows code, and finding that code again."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from sagadsl.core.errors import Unloadable

T = TypeVar("T")
SCRIPT_MODULES = ("__main__", "__mp_main__")


@cache
def script_name(file: str) -> str:
    """The name under which a Python file would be imported."""
    path = Path(file).absolute()
    parts = [Path(_name_on_disk(path)).stem]
    while ((path := path.parent) / "__init__.py").exists():
        parts.insert(0, _name_on_disk(path))
    return ".".join(parts)


def _name_on_disk(path: Path) -> str:
    """Windows and macOS run a script whose name is typed in any letter case, but import it in only one."""
    with suppress(OSError):
        if path.name not in (names := os.listdir(path.parent)):
            return next((name for name in names if name.lower() == path.name.lower()), path.name)
    return path.name


def module_name(name: str) -> str:
    """A script is `__main__` only in the process that crashed, so it goes by its importable name."""
    if name not in SCRIPT_MODULES:
        return name
    module = sys.modules.get(name)
    if spec := getattr(module, "__spec__", None):
        return str(spec.name)
    file = getattr(module, "__file__", None)
    return script_name(file) if file else "__main__"


class Source(NamedTuple):
    """A module or a script, as it was loaded."""

    imported_as: str | None  # None for a script
    file: str | None  # None for code that was typed in

    @staticmethod
    def of(namespace: dict[str, Any]) -> "Source":
        name, file = getattr(namespace.get("__spec__"), "name", None), namespace.get("__file__")
        has_file = isinstance(file, str) and not file.startswith("<")  # Piped code has the file "<stdin>".
        return Source(name, os.path.abspath(str(file)) if has_file else None)


# Where the application has defined sagas and steps. The list only grows, so its length tells of a change.
SOURCES: list[Source] = []
# Each of these may refuse a new source, by raising before any of its code can be found by name.
SOURCE_CHECKS: list[Callable[[Source], None]] = []


def _note_source(module: str) -> None:
    """Note the code that is making a definition.

    It is found on the stack, since a profiler or a plugin loader runs files that `sys.modules` does not
    hold. If the module is not running, as in `step(shutil.copy)`, the definition is its caller's.
    """
    if module.partition(".")[0] == "sagadsl":
        return
    frame, caller = inspect.currentframe(), None
    while frame is not None and (name := str(frame.f_globals.get("__name__"))) != module:
        package = name.partition(".")[0]
        if caller is None and package != "sagadsl" and package not in sys.stdlib_module_names:
            caller = frame
        frame = frame.f_back
    if (frame := frame or caller) and (source := Source.of(frame.f_globals)) not in SOURCES:
        for check in SOURCE_CHECKS:
            check(source)
        SOURCES.append(source)


class Registry(Generic[T]):
    """Finds a saga or a module-level step by its stored reference, and never guesses between two.

    A reference is a name, then whatever tells apart definitions that share it: the place, when
    `name=` was given; or a random mark, for code defined inside a function, where each definition
    may close over different things.
    """

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._by_name: dict[str, dict[str, T]] = {}
        self._by_alias: dict[str, dict[str, T]] = {}
        self._by_mark: WeakValueDictionary[str, T] = WeakValueDictionary()
        self._repeated: set[str] = set()

    def __iter__(self) -> Iterator[T]:
        return iter([item for found in self._by_name.values() for item in found.values()])

    def add(self, item: T, module: str, qualname: str, name: str | None, aliases: Iterable[str]) -> list[str]:
        _note_source(module)
        module = module_name(module)
        place = f"{module}.{qualname}"
        reference = [place] if name is None else [name, place]
        if name is None and "<locals>" in qualname:
            if self._by_name.get(place):
                self._repeated.add(place)
            reference.append(("again-" if place in self._repeated else "first-") + os.urandom(6).hex())
            self._by_mark[reference[1]] = item
        self._by_name.setdefault(reference[0], {})[place] = item
        for alias in aliases:
            for spelling in (alias, alias.replace(":", "."), f"{module}.{alias}"):
                self._by_alias.setdefault(spelling, {})[place] = item
        return reference

    def remove(self, item: T) -> None:
        """Take back a definition that is about to be added again in its final form."""
        for table in (self._by_name, self._by_alias):
            for found in table.values():
                for place in [place for place, other in found.items() if other is item]:
                    del found[place]

    def former_names(self, item: T) -> list[str]:
        """Its aliases, except those that something else goes by now."""
        aliases = [alias for alias, found in self._by_alias.items() if item in found.values()]
        return [alias for alias in aliases if not self._by_name.get(alias)]

    def find(self, reference: list[str]) -> T:
        name, detail = reference[0], reference[-1]
        if (item := self._by_mark.get(detail)) is not None:
            return item
        found = self._by_name.get(name) or self._by_alias.get(name)
        if not found:
            raise Unloadable(
                f"Unknown {self._kind} {name!r}. Import the module that defines it; if it was renamed or "
                f"moved, give it aliases=[{name!r}]."
            )
        if name not in self._repeated and not (detail != name and detail.startswith("again-")):
            if detail in found:
                return found[detail]
            if len(found) == 1:
                return next(iter(found.values()))
        if len(aliased := self._by_alias.get(name, {})) == 1:
            return next(iter(aliased.values()))
        raise Unloadable(
            f"More than one {self._kind} goes by the name {name!r}, and the wrong one could undo the wrong "
            f"thing. Define each once, with a name= of its own, and give the right one aliases=[{name!r}]."
        )
