"""Why a value cannot be stored, and what to do about it."""

import re
from enum import Enum

from sagadsl.core.text import type_name
from sagadsl.values import objects

_FOR_A_CLIENT = (
    'Wrap it in sagadsl.resource("name", ...) once, when its module is imported, or build it in a '
    "functools.cached_property."
)
_DATABASE_PACKAGES = re.compile(r"sqlalchemy|sqlmodel|django\.db|\w*sqlite|psycopg|asyncpg|\w*(?i:mysql)")
_SESSION_CLASSES = re.compile(r"(Session|Connection|Cursor|Transaction|DatabaseWrapper)$", re.IGNORECASE)
_CONTEXT_CLASSES = re.compile(r"(Context|Request|Runtime)(\[.*\])?$")


class Role(Enum):
    """What a value is to its transaction. The way out of a refusal depends on it."""

    ARGUMENT = "argument"
    RESULT = "result"
    ANSWER = "answer"  # what a flow returns, or is sent
    STATE = "state"


class Refused(Exception):
    """Raised inside the encoder, which adds where the value was found."""

    def __init__(self, what: str, fix: str) -> None:
        self.what = what
        self.fix = fix
        self.path = ""


def too_big() -> Refused:
    return Refused("more than 4 MiB", "Keep the data elsewhere and pass a reference to it.")


def _is_database_session(cls: type) -> bool:
    return any(
        _DATABASE_PACKAGES.match(base.__module__) and _SESSION_CLASSES.search(base.__name__)
        for base in cls.__mro__
    )


def refusal(value: object, role: Role) -> Refused:
    """The refusal of a value whose class cannot be stored, with the advice that fits it."""
    cls, name = type(value), type_name(value)
    if objects.is_orm_row(cls):
        return Refused(
            f"an ORM row ({name})", "An undo on a detached copy would do nothing: pass its primary key."
        )
    if objects.is_secret(cls):
        return Refused(f"a secret ({name})", _FOR_A_CLIENT)
    if _is_database_session(cls):
        return Refused(
            f"a database session or connection ({name})",
            "It would be gone, or in use by another request, when the undo runs. Open one in each step and "
            "compensation, from a factory at module level.",
        )
    what = f"a value of type {name}"
    if role is Role.RESULT:
        return Refused(
            what,
            "Keep the part that the undo needs with @step(record=...), or teach the store the class with "
            "sagadsl.register_type().",
        )
    if role is Role.ANSWER:
        return Refused(what, "Use plain data, or teach the store the class with sagadsl.register_type().")
    if _CONTEXT_CLASSES.search(cls.__name__):
        return Refused(
            what, "It ends with its request, before an undo may run. Pass the values that the step needs."
        )
    return Refused(what, f"If it is a client: {_FOR_A_CLIENT} If it is data, use sagadsl.register_type().")
