"""What a real crash would erase, and a simulated one must: the variables that a saga's code keeps.

A test's fake services live in the same interpreter and have to survive. So a variable is erased only
if it holds plain data that the saga's own code reads, and is no part of the world.
"""

import copy
import dis
import gc
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from sagadsl.core.definitions import StepDefinition, layers

_UNBOUND = object()
_CONTAINERS = (dict, list, set, deque)
_APPENDS = ("append", "add", "extend")
_MAX_WORLD = 50_000  # objects; a real client leads on to most of the interpreter


@dataclass(frozen=True)
class Variable:
    name: str
    home_id: int  # A dict has no hash, so two variables are compared by this in place of `home`.
    home: dict[str, Any] | CellType | type = field(compare=False)

    def get(self) -> Any:
        if isinstance(self.home, CellType):
            try:
                return self.home.cell_contents
            except ValueError:
                return _UNBOUND
        return (self.home if isinstance(self.home, dict) else vars(self.home)).get(self.name, _UNBOUND)

    def set(self, value: Any) -> None:
        home = self.home
        name = "cell_contents" if isinstance(home, CellType) else self.name
        if isinstance(home, dict) and value is _UNBOUND:
            del home[name]
        elif isinstance(home, dict):
            home[name] = value
        elif value is _UNBOUND:
            delattr(home, name)
        else:
            setattr(home, name, value)


@lru_cache(1024)
def _names(code: CodeType) -> dict[tuple[str, bool], bool]:
    """For each name in the code, and whether it is an attribute's: does the code read it?

    A test's list of calls is only appended to, so it is no memory.
    """
    names: dict[tuple[str, bool], bool] = {}
    previous = None
    for this, following in pairwise(dis.get_instructions(code)):
        if this.opname.endswith(("_GLOBAL", "_DEREF", "_ATTR", "_METHOD")):
            name = this.argval, this.opname.endswith(("_ATTR", "_METHOD"))
            if not (name[1] and previous == "current"):
                reads = this.opname.startswith("LOAD") and following.argval not in _APPENDS
                names[name] = names.get(name, False) or reads
            previous = this.argval
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            names |= {name: reads or names.get(name, False) for name, reads in _names(nested).items()}
    return names


def _variables(function: FunctionType, cls: type | None) -> dict[Variable, bool]:
    """The function's globals and closure, and the attributes that it names of its class or of a module."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    names, found = _names(function.__code__), {}
    owners: list[Any] = list(cls.__mro__[:-1]) if cls else []
    for (name, is_attribute), reads in names.items():
        if not is_attribute:
            home = cells.get(name, function.__globals__)
            found[variable := Variable(name, id(home), home)] = reads
            module = variable.get()
            if isinstance(module, ModuleType) and _is_neighbour(vars(module), function.__globals__):
                owners.append(vars(module))
    for (name, is_attribute), reads in names.items():
        for owner in owners if is_attribute else ():
            variable = Variable(name, id(owner), owner)
            if owner is cls or variable.get() is not _UNBOUND:
                found[variable] = reads
    return found


def _is_neighbour(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether the modules with these namespaces are in one folder."""
    folders = {str(module.get("__file__")).rpartition("/")[0] for module in (one, other)}
    return len(folders) == 1


def _reach(
    root: object, cls: type | None = None
) -> Iterator[tuple[FunctionType, bool, dict[Variable, bool]]]:
    """A function and each helper that it names, which of the two it is, and its variables."""
    own = [layer for layer in layers(getattr(root, "__func__", root)) if type(layer) is FunctionType]
    queue = own[:]
    for function in queue:
        variables = _variables(function, cls)
        yield function, function in own, variables
        for variable in variables:
            helper = variable.get()
            if type(helper) is FunctionType and helper not in queue:  # noqa: SIM102
                if _is_neighbour(helper.__globals__, function.__globals__):
                    queue.append(helper)


def _parts(world: object) -> set[int]:
    """The id() of each object that the world leads to, other than code and saga instances."""
    found, queue = {id(world)}, [world]
    for part in queue:
        if len(found) > _MAX_WORLD:
            break
        for inner in gc.get_referents(part):
            is_code = isinstance(inner, type | ModuleType | FunctionType) or hasattr(type(inner), "__saga__")
            if id(inner) not in found and not is_code:
                found.add(id(inner))
                queue.append(inner)
    return found


def _only_holds_data(cls: type) -> bool:
    """As a namespace or a `threading.local` does. An object with methods may be a fake service."""
    return not issubclass(cls, ModuleType) and not any(
        callable(member) or isinstance(member, classmethod)
        for base in cls.__mro__[:-1]
        for name, member in vars(base).items()
        if name[0] != "_" or name in ("__call__", "__getattr__")
    )


def _contents(value: Any) -> Any:
    return getattr(value, "__dict__", value) if _only_holds_data(type(value)) else value


def _copy(value: Any, depth: int = 5) -> Any:
    """Copy the containers, and share whatever else they hold."""
    if not isinstance(value, _CONTAINERS) or not depth:
        return value
    copied = copy.copy(value)
    if isinstance(copied, dict | list):
        for key, item in list(copied.items() if isinstance(copied, dict) else enumerate(copied)):
            copied[key] = _copy(item, depth - 1)
    return copied


class _Saved:
    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self.value = variable.get()
        self.contents = _copy(_contents(self.value))

    def changed(self) -> bool:
        if self.variable.get() is not self.value:
            return True
        return isinstance(self.contents, _CONTAINERS) and self.contents != _contents(self.value)

    def restore(self) -> None:
        if self.variable.get() is not self.value:
            self.variable.set(self.value)
        live = _contents(self.value)
        if isinstance(live, _CONTAINERS) and live != self.contents:
            live.clear()
            (live.update if isinstance(live, dict | set) else live.extend)(_copy(self.contents))


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | bytes | int | float | tuple)


class Memory:
    """The variables of one trial's sagas, as a new process would have them."""

    def __init__(self, world: object, observer: object) -> None:
        self._world = world
        self._observed = [variable for _, _, variables in _reach(observer) for variable in variables]
        self._saved: dict[Variable, _Saved] = {}
        self._readers: dict[Variable, list[StepDefinition]] = {}
        self._helpers: list[Iterable[Variable]] = []
        self._steps: set[StepDefinition] = set()
        self._read_by_flow: set[Variable] = set()

    def watch_flow(self, flow: object, cls: type) -> list[FunctionType]:
        """Return the flow's code: itself and its helpers. Call this before `watch`.

        A variable that a step sets for the flow is erased. One that only the flow changes is not, since other
        transactions would change it too, and a replay that depends on it should diverge.
        """
        reached = list(_reach(flow, cls))
        for _, _, variables in reached:
            self._read_by_flow.update(variable for variable, reads in variables.items() if reads)
        return [function for function, _, _ in reached]

    def watch(self, step: StepDefinition) -> None:
        """Note the step's variables as they are now, which is how a new process would have them."""
        if step in self._steps:
            return
        self._steps.add(step)
        for function in (step.function, *(handler.function for handler in step.handlers)):
            for _, own, variables in _reach(function, step.saga.cls if step.saga else None):
                if not own:
                    self._helpers.append(variables)
                for variable, reads in variables.items():
                    if variable not in self._saved:
                        self._saved[variable] = _Saved(variable)
                    if reads or variable in self._read_by_flow:
                        self._readers.setdefault(variable, []).append(step)

    async def erase(self, observe: Callable[[], Awaitable[object]]) -> dict[str, list[StepDefinition]]:
        """Put the variables back. Return the names of those that had changed, with who reads them."""
        changed = [variable for variable in self._readers if self._saved[variable].changed()]
        if not changed:
            return {}
        parts = _parts(self._world) | {id(variable.get()) for variable in self._observed}

        def in_world(variable: Variable) -> bool:
            value = variable.get()
            if value is _UNBOUND or isinstance(value, type | ModuleType | FunctionType):
                return False
            return variable in self._observed or (not _is_plain(value) and id(value) in parts)

        # A helper that touches the world is a fake service, and its other variables are its own books.
        services = {v for variables in self._helpers if any(map(in_world, variables)) for v in variables}
        erased, observation = {}, await observe()
        for variable in changed:
            if variable in services or in_world(variable):
                continue
            latest = _Saved(variable)
            self._saved[variable].restore()
            with suppress(Exception):
                if await observe() == observation:
                    erased[variable.name] = self._readers[variable]
                    continue
            latest.restore()
        return erased
