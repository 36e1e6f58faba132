"""Text that is safe to store and to show."""

import json
import unicodedata

from sagadsl.core.concurrency.signals import pass_on

MAX_TEXT = 2000
# What may surround an address or a key that was copied from an environment file or a chat window.
QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_JOINERS_AND_MARKS = "\u00ad\u061c\u200b\u200c\u200d\u200e\u200f\u2060"
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _is_harmless(character: str) -> bool:
    """Python calls many characters unprintable that are part of ordinary writing."""
    is_part_of_a_flag = "\U000e0020" <= character <= "\U000e007f"
    # These are the spaces, the private characters, and whatever is newer than this Python's tables.
    is_ordinary = unicodedata.category(character) in ("Zs", "Co", "Cn")
    return character.isprintable() or is_ordinary or is_part_of_a_flag or character in _JOINERS_AND_MARKS


def printable(text: str) -> str:
    """One line, with whatever could drive a terminal or upset a database spelled out as Python would."""
    if text.isprintable():
        return text
    return "".join(c if _is_harmless(c) else c.encode("unicode_escape").decode() for c in text)


def as_typed(text: str) -> str:
    """Like `printable`, but it keeps line breaks and tabs."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)


def bounded(text: str) -> str:
    kept = as_typed(text[: MAX_TEXT + 1])
    return kept if max(len(text), len(kept)) <= MAX_TEXT else kept[:MAX_TEXT] + "..."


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
