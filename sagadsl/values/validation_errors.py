"""pydantic's `ValidationError`, which only pydantic can make. A flow must be able to catch it as that.

Each complaint keeps its type, its place and its message. The input is left out, as it may not be storable.
"""

import sys
from typing import Any


def dump(error: Any) -> list[Any] | None:
    """Return None for any other error."""
    core = sys.modules.get("pydantic_core")
    if core is None or not isinstance(error, core.ValidationError):
        return None
    return [error.title, [[each["type"], each["msg"], each["loc"]] for each in error.errors()]]


def load(dumped: list[Any]) -> Exception | None:
    """Return None if this process has not imported pydantic, and so has no code that names the class."""
    if (core := sys.modules.get("pydantic_core")) is None:
        return None
    title, complaints = dumped
    details = [
        {"type": core.PydanticCustomError(kind, message), "loc": place, "input": None}
        for kind, message, place in complaints
    ]
    error: Exception = core.ValidationError.from_exception_data(title, details, hide_input=True)
    return error
