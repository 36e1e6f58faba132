"""Recognising a programmer's slip while it is still on its way out of a flow.

A step in a `finally` clause would otherwise run for it. That would undo a savepoint that the slip has failed,
and leave a call in the history that the mended code does not make there.

Whether an error will be caught cannot be known before it is. So this goes by names: code that means to catch
a `KeyError` says `KeyError`, `LookupError` or `Exception` somewhere. No catch-all is meant for a `NameError`.
"""

import sys
from collections.abc import Iterator
from types import FrameType

_SLIPS = (NameError, AttributeError, TypeError, LookupError, ArithmeticError, ImportError, AssertionError)


def slip_in_flight(bottom: int) -> BaseException | None:
    """The error that is being handled, if it is a slip that the code above a frame with this id() ignores."""
    error = sys.exception()
    if not isinstance(error, _SLIPS) or type(error).__module__ != "builtins" or error.__traceback__ is None:
        return None
    frames = list(_users_frames(bottom))
    if error.__traceback__.tb_frame not in frames:  # It is being handled outside the flow.
        return None
    classes = set(type(error).__mro__) - {BaseException, object}
    if isinstance(error, NameError):
        classes.remove(Exception)
    names = {cls.__name__ for cls in classes}
    return error if all(names.isdisjoint(frame.f_code.co_names) for frame in frames) else None


def _users_frames(bottom: int) -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None and id(frame) != bottom:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != "sagadsl" and package not in sys.stdlib_module_names:
            yield frame
        frame = frame.f_back
