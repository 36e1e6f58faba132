"""Text that is safe to store and to show."""

import json

from sagadsl.core.signals import pass_on

MAX_TEXT = 2000
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def printable(text: str) -> str:
    """Spell out whatever could drive a terminal or upset a database, as Python would escape it."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def bounded(text: str) -> str:
    text = printable(text[: MAX_TEXT + 1])
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "..."


def type_name(value: object) -> str:
    cls = type(value)
    return cls.__qualname__ if cls.__module__ == "builtins" else f"{cls.__module__}.{cls.__qualname__}"


def error_text(error: BaseException) -> str:
    try:
        return bounded(str(error))
    except Exception as failure:
        pass_on(failure)
        return "<its __str__ failed>"


def describe(error: BaseException) -> str:
    """Return "Type: text", the form in which an exception is stored."""
    text = error_text(error)
    return f"{type_name(error)}: {text}" if text else type_name(error)
