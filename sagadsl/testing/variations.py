"""Making a replay differ from the first run in the ways that a real one would.

A real replay comes days later, in a process whose sets have another order. One under `verify` comes a
millisecond later in the same process, so a flow that depends on either would get away with it. Neither
`datetime.now` nor a set's order can be patched. The flow and its helpers are therefore compiled again from
their source, with each call and each iteration going through `Variations`. That changes something only in a
flow's own code, and only while it is being replayed.
"""

import ast
import inspect
import linecache
import random
import secrets
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import date, timedelta
from functools import lru_cache, partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any

from sagadsl.engine.blocks.scope import open_scope
from sagadsl.engine.flows.scope import FlowScope

CHANCE, CLOCK, SET_ORDER = "chance", "the clock", "the order of a set"
LATER = timedelta(days=402, hours=13, minutes=31, seconds=31)  # changes every field of a date and a time
_HOOKS = "__sagadsl_hooks__"
_CLOCKS = {time.time: 1, time.monotonic: 1, time.time_ns: 10**9, time.monotonic_ns: 10**9}  # ticks a second
# These read the clock if they are given no time. Each has the number of arguments that come before the time.
_CALENDARS = {time.localtime: 0, time.gmtime: 0, time.ctime: 0, time.asctime: 0, time.strftime: 1}
_ITERATORS = (list, tuple, iter, enumerate, zip, map, filter)


class _Rewriter(ast.NodeTransformer):
    def _through(self, hook: str, value: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Name(_HOOKS, ast.Load()), hook, ast.Load())
        return ast.copy_location(ast.Call(function, [value], []), value)

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, ast.Call):
            node.func = self._through("called", node.func)
        elif isinstance(node, ast.For | ast.comprehension):
            node.iter = self._through("iterated", node.iter)
        elif isinstance(node, ast.Starred) and isinstance(node.ctx, ast.Load):
            node.value = self._through("iterated", node.value)
        return node


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _identity(code: CodeType) -> object:
    return code.co_qualname, code.co_firstlineno, code.co_freevars


@lru_cache(64)
def _rewritten(filename: str, source: str) -> dict[object, CodeType]:
    """The whole file is compiled, so that each function keeps its closure and its private names."""
    _Rewriter().visit(tree := ast.parse(source))
    ast.fix_missing_locations(tree)
    return {_identity(code): code for code in _nested(compile(tree, filename, "exec"))}


def _has_lasting_hash(value: object) -> bool:
    """Text is hashed with a seed that each process draws, and most objects by their address."""
    if isinstance(value, tuple | frozenset):
        return all(map(_has_lasting_hash, value))
    return isinstance(value, int | float | uuid.UUID)


def _is_replaying() -> bool:
    scope = open_scope()
    return isinstance(scope, FlowScope) and scope.replay.trail.left > 0


def _caller() -> str:
    frame = sys._getframe(2)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


class Variations:
    """Varies the replays of the functions that it is given, until it is closed."""

    def __init__(self) -> None:
        self.suspects: dict[str, str] = {}  # what replayed code has used, and where it first did
        self._exits = ExitStack()
        self._functions: set[FunctionType] = set()

    def vary(self, functions: Iterable[FunctionType]) -> None:
        """A function that has no source file, as at the prompt, is replayed as it is."""
        for function in set(functions) - self._functions:
            self._functions.add(function)
            code, names = function.__code__, function.__globals__
            source = "".join(linecache.getlines(code.co_filename, names))
            if rewritten := _rewritten(code.co_filename, source).get(_identity(code)):
                names[_HOOKS] = self  # It stays, since a closure of the rewritten code may outlive this.
                self._exits.callback(setattr, function, "__code__", code)
                function.__code__ = rewritten

    def close(self) -> None:
        self._exits.close()

    # The rewritten code calls these two.

    def iterated(self, value: Any) -> Any:
        return self._reordered(_caller(), value) if _is_replaying() else value

    def called(self, function: Any) -> Any:
        if not _is_replaying():
            return function
        owner = function.__self__ if isinstance(function, BuiltinMethodType | MethodType) else None
        name = getattr(function, "__name__", None)
        if any(function is clock for clock in _CLOCKS):
            self.suspects.setdefault(CLOCK, _caller())
            return lambda: function() + int(LATER.total_seconds()) * _CLOCKS[function]
        if isinstance(owner, type) and issubclass(owner, date) and name in ("now", "utcnow", "today"):
            self.suspects.setdefault(CLOCK, _caller())
            return lambda *args, **kwargs: function(*args, **kwargs) + LATER
        if any(function is calendar for calendar in _CALENDARS):
            return partial(self._call_later, _caller(), function)
        if type(owner) is set and name == "pop" and owner:
            return partial(self._pop_another, _caller(), owner)
        if any(function is other for other in _ITERATORS) or (isinstance(owner, str) and name == "join"):
            return partial(self._call_with_other_order, _caller(), function)
        if isinstance(owner, random.Random) or inspect.getmodule(function) is secrets or name == "uuid4":
            self.suspects.setdefault(CHANCE, _caller())
        return function

    def _call_later(self, place: str, calendar: Callable[..., Any], /, *args: Any) -> Any:
        if len(args) != _CALENDARS[calendar]:
            return calendar(*args)
        self.suspects.setdefault(CLOCK, place)
        later = time.time() + LATER.total_seconds()
        return calendar(*args, time.localtime(later) if calendar in (time.asctime, time.strftime) else later)

    def _pop_another(self, place: str, items: set[Any]) -> Any:
        reordered = self._reordered(place, items)
        if reordered is items:
            return items.pop()
        items.remove(reordered[0])
        return reordered[0]

    def _call_with_other_order(
        self, place: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        return function(*(self._reordered(place, value) for value in args), **kwargs)

    def _reordered(self, place: str, value: Any) -> Any:
        if type(value) not in (set, frozenset) or all(map(_has_lasting_hash, value)):
            return value
        self.suspects.setdefault(SET_ORDER, place)
        return list(value)[::-1]
