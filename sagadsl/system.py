"""What differs between Windows and POSIX systems, apart from the file locks in `store/sqlite/locks/`.

No other module asks which system it is on. CI type-checks the library for both, which finds a call that
only one of them has.
"""

import errno
import io
import os
import re
import select
import shlex
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

if sys.platform == "win32":
    import ctypes

    STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGBREAK)
    # A console shows the codes for bold text as they are, unless its program has changed its mode.
    HAS_TEXT_STYLES = False
    _CLOSED_PIPE_ERRORS = (errno.EPIPE, errno.EINVAL)
    READABLE, WRITABLE = 1, 4
    _STATE_VARIABLE, _STATE_IN_HOME = "LOCALAPPDATA", "AppData/Local"

    _read_clock = ctypes.WinDLL("kernel32").GetSystemTimePreciseAsFileTime
    _read_clock.restype = None
    _TICKS_BEFORE_1970 = 116_444_736 * 10**9  # Windows counts ticks of 100 ns from the year 1601.

    def time_ns() -> int:
        """Before Python 3.13, `time.time_ns` stands still for 16 ms, and so cannot tell what came first."""
        ticks = ctypes.c_uint64()
        _read_clock(ctypes.byref(ticks))
        return (ticks.value - _TICKS_BEFORE_1970) * 100

    def register_at_fork(**hooks: Callable[[], object]) -> None:
        """Windows has no fork."""

    def unnamed_user() -> str:
        return "an unnamed user"

    def encode_output(stream: io.TextIOWrapper) -> None:
        """A pipe or a file would get the local code page, which lacks most of the world's letters."""
        stream.reconfigure(
            encoding=None if os.environ.get("PYTHONIOENCODING") else "utf-8", errors="backslashreplace"
        )

    def shell_word(word: str) -> str:
        """One word for PowerShell. Unless it has odd characters it suits cmd too, where it runs nothing."""
        if re.fullmatch(r"[\w+=:./\\-]+", word, re.ASCII):
            return word
        escaped = re.sub("[$`\u201c-\u201e]", r"`\g<0>", word).replace('"', '""')
        spelled = (c if c.isprintable() else f"$([char]::ConvertFromUtf32({ord(c)}))" for c in escaped)
        return f'"{"".join(spelled)}"'

    class _Poller:
        """As much of `select.poll`, which Windows lacks, as one socket needs."""

        def register(self, socket: int, events: int) -> None:
            self._socket, self._events = socket, events

        modify = register

        def poll(self, milliseconds: float) -> bool:
            watched = [self._socket]
            writing = watched if self._events & WRITABLE else []
            return any(select.select(watched, writing, watched, milliseconds / 1000))

    def poller() -> _Poller:
        return _Poller()

else:
    STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
    HAS_TEXT_STYLES = True
    _CLOSED_PIPE_ERRORS = (errno.EPIPE,)
    READABLE, WRITABLE = select.POLLIN, select.POLLOUT
    _STATE_VARIABLE, _STATE_IN_HOME = "XDG_STATE_HOME", ".local/state"

    time_ns = time.time_ns
    register_at_fork = os.register_at_fork

    def unnamed_user() -> str:
        return f"uid {os.getuid()}"

    def encode_output(stream: io.TextIOWrapper) -> None:
        """An id may hold what the terminal's encoding lacks."""
        stream.reconfigure(errors="backslashreplace")

    def shell_word(word: str) -> str:
        """One word for a shell, with nothing in it that a terminal would act on."""
        if word.isprintable():
            return shlex.quote(word)
        raw = word.encode(errors="surrogateescape")
        spelled = (chr(b) if 32 <= b < 127 and chr(b) not in "'\\!" else f"\\x{b:02x}" for b in raw)
        return f"$'{''.join(spelled)}'"

    def poller() -> "select.poll":
        return select.poll()  # It is looked up now, because gevent may have replaced it since the import.


def is_closed_pipe(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in _CLOSED_PIPE_ERRORS and error.filename is None


def state_folder() -> Path:
    """Where this user's programs keep what must outlive them."""
    given = Path(os.environ.get(_STATE_VARIABLE, ""))
    return (given if given.is_absolute() else Path.home() / _STATE_IN_HOME).resolve()
