"""Conditions that find a piece of text in a column, in any letter case.

Neither database folds the case of letters beyond ASCII in these columns, and a folded copy would cost every
transaction a write. So the pattern lists the cases of each letter. A cheaper test rules out most rows before
that pattern is tried: whether the column has anything beyond ASCII if the text does, and otherwise a LIKE.
"""

import re
import unicodedata
from collections.abc import Callable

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


def _is_beyond_ascii(text: str) -> bool:
    """Whether some letter of it is, in every case."""
    return not all(any(map(str.isascii, _cases(character))) for character in text)


def _like(text: str) -> str:
    """This matches all that the text does, and perhaps more."""

    def piece(character: str) -> str:
        if not "".join(_cases(character)).isascii():
            return "%"
        return f"!{character}" if character in "%_!" else character

    return f"%{''.join(map(piece, text))}%"


def _condition(
    text: str, beyond_ascii: str, like: str, exact: str, pattern: Callable[[str], str]
) -> list[str]:
    alternatives, values = [], []
    for spelling in _spellings(text):
        if _is_beyond_ascii(spelling):
            # Given AND, PostgreSQL would take the pattern for the cheaper of the two.
            alternatives.append(f"CASE WHEN {beyond_ascii} THEN {exact} ? ELSE 1 = 0 END")
        else:
            alternatives.append(f"{like} ? ESCAPE '!' AND {exact} ?")
            values.append(_like(spelling))
        values.append(pattern(spelling))
    return [f"({' OR '.join(alternatives)})", *values]


def is_in(whole: str, text: str) -> bool:
    """The same test for what is in no database, such as the id of a workflow on Temporal."""

    def pattern(spelling: str) -> str:
        return "".join(f"[{re.escape(''.join(_cases(character)))}]" for character in spelling)

    return any(re.search(pattern(spelling), whole) for spelling in _spellings(text))


def in_sqlite(column: str, text: str) -> list[str]:
    def piece(character: str) -> str:
        cases = "".join(_cases(character))
        return f"[{cases}]" if len(cases) > 1 or character in "*?[" else character

    def pattern(spelling: str) -> str:
        return f"*{''.join(map(piece, spelling))}*"

    beyond_ascii = f"length({column}) < length(CAST({column} AS BLOB))"
    return _condition(text, beyond_ascii, f"{column} LIKE", f"{column} GLOB", pattern)


def in_postgres(column: str, text: str) -> list[str]:
    """What was not typed is written as escapes, which are no error in a database whose encoding lacks it."""

    def piece(character: str) -> str:
        cases = _cases(character)
        # A database with the encoding SQL_ASCII takes each byte for a character.
        forms = dict.fromkeys([*cases, *(case.encode().decode("latin-1") for case in cases)])
        escapes = ["".join(f"\\U{ord(one):08x}" for one in form) for form in forms]
        typed = [character] if character in text and not character.isascii() else []
        return f"(?:{'|'.join([*typed, *escapes])})"

    def pattern(spelling: str) -> str:
        return "".join(map(piece, spelling))

    beyond_ascii = f"(length({column}) < octet_length({column}) OR (SELECT getdatabaseencoding() <> 'UTF8'))"
    return _condition(text, beyond_ascii, f"{column} ILIKE", f"{column} ~", pattern)
