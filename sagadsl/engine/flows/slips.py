"""Recognising a programmer's slip while it is still on its way out of a flow.

A step in a `finally` clause would otherwise run for it. That would undo a savepoint that the slip has failed,
and leave a call in the history that the mended code does not make there.

Whether an error will be caught cannot be known before it is. So this goes by what the running functions name:
one that means to catch a `KeyError` names that, a base of it, or a tuple with either, or has a bare `except`.
No catch-all is meant for a `NameError`.
"""

import builtins
import dis
import sys
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, FrameType

_SLIPS = (NameError, AttributeError, TypeError, LookupError, ArithmeticError, ImportError, AssertionError)
_CALLER_OF_FLOWS = "sagadsl.engine.flows.driver"


def slip_in_flight() -> BaseException | None:
    """The error that is being handled, if it is a slip that none of the flow's running functions expects."""
    error = sys.exception()
    if not isinstance(error, _SLIPS) or type(error).__module__ != "builtins" or error.__traceback__ is None:
        return None
    frames = list(_frames_of_the_flow())
    if error.__traceback__.tb_frame not in frames:  # It is being handled outside the flow.
        return None
    return None if any(_may_catch(frame, error) for frame in frames) else error


def _frames_of_the_flow() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None and (module := str(frame.f_globals.get("__name__"))) != _CALLER_OF_FLOWS:
        package = module.partition(".")[0]
        if package != "sagadsl" and package not in sys.stdlib_module_names:
            yield frame
        frame = frame.f_back


def _may_catch(frame: FrameType, error: BaseException) -> bool:
    named: list[object] = []
    for name in frame.f_code.co_names:
        value = frame.f_globals.get(name, vars(builtins).get(name))
        named += value if type(value) is tuple else [value]
    classes = [cls for cls in type(error).__mro__ if any(each is cls for each in named)]
    if any(cls not in (Exception, BaseException, object) for cls in classes):
        return True
    has_a_catch_all = Exception in classes or _has_a_bare_except(frame.f_code)
    return has_a_catch_all and not isinstance(error, NameError)


def _has_a_bare_except(code: CodeType) -> bool:
    """Only such a clause begins by dropping the error."""
    names = (instruction.opname for instruction in dis.get_instructions(code))
    return ("PUSH_EXC_INFO", "POP_TOP") in pairwise(names)
