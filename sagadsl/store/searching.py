"""Conditions that find a piece of text in a column, in any letter case.

Neither database folds the case of letters beyond ASCII in these columns, and a folded copy would cost every
transaction a write. So the pattern lists the cases of each letter. A cheap LIKE, with a wildcard for each
letter that it cannot judge, rules out most rows before that pattern is tried.
"""

import unicodedata
from collections.abc import Callable
from itertools import chain

# No call of upper() or lower() leads from these letters to their other forms.
_FURTHER_CASES = {"i": "\u0130\u0131", "\u03c3": "\u03c2", "\u00df": "\u1e9e"}
# From a column and a text to a condition, followed by its parameters.
Matcher = Callable[[str, str], list[str]]


def _spellings(text: str) -> list[str]:
    """A letter with an accent may be one character or two, and the capital of "ß" is "SS"."""
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD")]
    forms += [forms[0].casefold(), forms[0].casefold().replace("ss", "\u00df")]
    return list({form.lower(): form for form in [*forms, text]}.values())


def _cases(character: str) -> list[str]:
    small = character.upper().lower()[0] if len(character.upper()) == 1 else character
    found = [character, small, small.upper(), small.title(), *_FURTHER_CASES.get(small, "")]
    return [one for one in dict.fromkeys(found) if len(one) == 1]


def _like(text: str, is_plain: Callable[[str], bool], wildcard: str) -> str:
    """This matches all that the text does, and perhaps more."""
    pieces = (wildcard if not is_plain(one) else f"!{one}" if one in "%_!" else one for one in text)
    return f"%{''.join(pieces)}%"


def _is_ascii_in_any_case(character: str) -> bool:
    return "".join(_cases(character)).isascii()


def _any_of(condition: str, patterns: list[tuple[str, str]]) -> list[str]:
    return [f"({' OR '.join([condition] * len(patterns))})", *chain.from_iterable(patterns)]


def in_sqlite(column: str, text: str) -> list[str]:
    def is_plain(character: str) -> bool:
        return len(_cases(character)) == 1 or _is_ascii_in_any_case(character)

    def piece(character: str) -> str:
        cases = "".join(_cases(character))
        return f"[{cases}]" if len(cases) > 1 or character in "*?[" else character

    patterns = [(_like(one, is_plain, "_"), f"*{''.join(map(piece, one))}*") for one in _spellings(text)]
    return _any_of(f"{column} LIKE ? ESCAPE '!' AND {column} GLOB ?", patterns)


def in_postgres(column: str, text: str) -> list[str]:
    """What was not typed is written as escapes, which are no error in a database whose encoding lacks it."""

    def piece(character: str) -> str:
        cases = _cases(character)
        # A database with the encoding SQL_ASCII takes each byte for a character.
        forms = dict.fromkeys([*cases, *(case.encode().decode("latin-1") for case in cases)])
        escapes = ["".join(f"\\U{ord(one):08x}" for one in form) for form in forms]
        typed = [character] if character in text and not character.isascii() else []
        return f"(?:{'|'.join([*typed, *escapes])})"

    patterns = [
        (_like(one, _is_ascii_in_any_case, "%"), "".join(map(piece, one))) for one in _spellings(text)
    ]
    return _any_of(f"{column} ILIKE ? ESCAPE '!' AND {column} ~ ?", patterns)
