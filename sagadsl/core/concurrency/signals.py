"""Recognising signal handlers, which Python can run between any two instructions of the main thread.

Task queues raise their time limits from one. Such an exception can be of any class and come out of any line,
so code that catches `Exception` must let it through: see `pass_on`.
"""

import os
import sys
import threading
from collections.abc import Iterator
from itertools import pairwise
from traceback import walk_tb
from types import FrameType

from sagadsl import system
from sagadsl.core.errors import UsageError

_LIBRARY = os.path.dirname(system.__file__) + os.sep
_WAYS_IN = (_LIBRARY + "cli", _LIBRARY + "__main__")  # These hold no lock while they wait for a signal.
# These call no step, so whatever they call (a driver, a tracer, a model's serializer) does our work.
_CALL_NO_STEP = (_LIBRARY + "store", _LIBRARY + "telemetry", _LIBRARY + "values")


def _is_handler(frame: FrameType, interrupted: FrameType) -> bool:
    """Python passes a handler the frame that it interrupts, which no ordinary call does."""
    code = frame.f_code
    if not code.co_argcount and not code.co_varnames:
        return False
    values = frame.f_locals
    arguments = [values.get(name) for name in code.co_varnames[: code.co_argcount + 1]]
    if arguments and type(arguments[-1]) is tuple:  # as in `def handler(*args)`
        arguments += arguments[-1][:3]
    if any(argument is interrupted for argument in arguments):
        return True
    # A handler may delete its arguments, to show that it has no use for them.
    return code.co_argcount >= 2 and not any(
        name in values for name in code.co_varnames[: code.co_argcount][-2:]
    )


def _is_ours(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith(_LIBRARY) and not file.startswith(_WAYS_IN)


def _is_standard(frame: FrameType) -> bool:
    """Python's own code, which includes what it generates for our named tuples and data classes."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    is_generated = package.startswith("namedtuple_") or (package == "sagadsl" and not _is_ours(frame))
    return is_generated or package in sys.stdlib_module_names


def _frames_above_handler(error: BaseException) -> list[FrameType] | None:
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    for position, (caller, frame) in enumerate(pairwise(frames), 1):
        if not _is_ours(frame) and _is_handler(frame, caller):
            return frames[:position]
    return None


def is_from_a_handler(error: BaseException) -> bool:
    return _frames_above_handler(error) is not None


def pass_on(error: BaseException) -> None:
    """Raise a caught error again if it came from a signal handler, and so says nothing about the call."""
    if is_from_a_handler(error):
        raise error


def interrupted_the_library(error: BaseException) -> bool:
    """Whether a handler raised the error in our code. In the user's, it may be that step's own timeout."""
    frames = [frame for frame in _frames_above_handler(error) or () if not _is_standard(frame)]
    if any(frame.f_code.co_filename.startswith(_CALL_NO_STEP) for frame in frames):
        return True
    return bool(frames) and _is_ours(frames[-1])


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(2)
    while frame is not None:
        yield frame
        frame = frame.f_back


def has_interrupted_a_store() -> bool:
    """Whether this runs on top of a store's code, as a finalizer may. A store calls no code of the user's."""
    return any(frame.f_code.co_filename.startswith(_LIBRARY + "store") for frame in _callers())


def in_handler_above(bottom: int) -> bool:
    """Whether this runs in a handler that has interrupted the frame with this id(), or what it called."""
    for frame, caller in pairwise(_callers()):
        if id(frame) == bottom:
            break
        if not _is_ours(frame) and _is_handler(frame, caller):
            return True
    return False


def refuse_handler_above_the_library(what: str) -> None:
    """Our code that the handler has interrupted may hold a lock, or be in the middle of a write."""
    if threading.current_thread() is not threading.main_thread():
        return
    foreign: list[FrameType] = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if not frame.f_code.co_filename.startswith(_LIBRARY):
            foreign.append(frame)
        elif foreign and _is_ours(frame):
            if any(_is_handler(*pair) for pair in pairwise([*foreign, frame])):
                raise UsageError(
                    f"{what} cannot start in a signal handler that has interrupted another transaction's "
                    "work. Have the handler set a flag or start a thread."
                )
            foreign.clear()
        frame = frame.f_back
