"""A real SIGKILL between any two lines."""

import dis
import os
import signal
import sys
import traceback
import warnings


def killed(work, before_line, of):
    """Run `work` in a child that dies just before its nth line in the modules `of`. Say if it died."""
    files, lines = {module.__file__ for module in of}, 0

    def count(frame, event, argument):
        nonlocal lines
        # A return counts as a line: it is the moment after a step's commit and before its result is recorded.
        returns = event == "return" and "RETURN" in dis.opname[frame.f_code.co_code[frame.f_lasti]]
        if (event == "line" or returns) and (lines := lines + 1) == before_line:
            os.kill(os.getpid(), signal.SIGKILL)
        return count

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about pytest's threads
        child = os.fork()
    if child == 0:
        try:
            sys.settrace(lambda frame, *_: count if frame.f_code.co_filename in files else None)
            work()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ending in (0, -signal.SIGKILL)
    return ending != 0
