"""Raising from a signal handler at the nth point where CPython could run one.

Those points are the start of a function, the return of a call into C, and a jump backwards.
A profiler and a tracer see all three, and like a handler they are given the frame that they interrupt.
"""

import dis
import gc
import os
import sys
from contextlib import contextmanager

import sagadsl

LIBRARY = os.path.dirname(sagadsl.__file__)
TESTS = os.path.dirname(os.path.dirname(__file__))
FIRST_RESUME = bytes([dis.opmap["RESUME"], 0])
LOOP_CALLBACKS = {"_resolve"}  # The event loop logs what these raise, as it does for its own.


class TimeLimit(TimeoutError):
    """As an OSError, it looks like many of the errors that the library catches."""


def _is_in_the_library(frame):
    """Whether the nearest code that is not Python's own is the library's. The event loop is left alone."""
    while frame is not None and not frame.f_code.co_filename.startswith((LIBRARY, TESTS)):
        if frame.f_globals.get("__name__", "").startswith(
            ("asyncio", "importlib", "_weakrefset", "hypothesis")
        ):
            return False
        frame = frame.f_back
    if frame is None or frame.f_code.co_qualname in LOOP_CALLBACKS:
        return False
    return frame.f_code.co_filename.startswith(LIBRARY)


@contextmanager
def no_collections():
    """A collection runs the finalizers of anybody's garbage, and Python swallows what is raised in those."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Alarm:
    def __init__(self, point, kind):
        self.left, self.error, self.place = point, kind("time is up"), None

    def _pass(self, frame):
        if self.place is None and _is_in_the_library(frame):
            self.left -= 1
            if self.left == 0:
                self.place = f"{frame.f_code.co_qualname}, line {frame.f_lineno}"
                raise self.error

    def _profile(self, frame, event, argument):
        # No handler runs where a coroutine goes on after an await, or where a generator is closed.
        is_start = event == "call" and frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2] == FIRST_RESUME
        if is_start or event == "c_return":
            self._pass(frame)

    def _trace(self, frame, event, argument):
        last = -1

        def lines(frame, event, argument):
            nonlocal last
            if event == "line":
                has_jumped_back, last = frame.f_lasti <= last, frame.f_lasti
                if has_jumped_back:
                    self._pass(frame)
            return lines

        return lines if frame.f_code.co_filename.startswith(LIBRARY) else None

    @contextmanager
    def armed(self):
        earlier = sys.gettrace()
        with no_collections():
            sys.settrace(self._trace)
            sys.setprofile(self._profile)
            try:
                yield
            finally:
                sys.setprofile(None)
                sys.settrace(earlier)
