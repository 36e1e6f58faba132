"""What is kept of some libraries' errors beyond their attributes, since `except` clauses commonly need it."""

import sys
from dataclasses import dataclass
from typing import Any, NoReturn


@dataclass(frozen=True)
class RecordedResponse:
    """Stands in for the `response` of an error of requests or httpx."""

    status_code: int
    is_true: bool  # One of requests is false if it has failed.

    def __bool__(self) -> bool:
        return self.is_true

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"Of an error's response, only status_code is recorded. Read {name} in the step."
        )


def outline_of_response(response: Any) -> tuple[int, bool] | None:
    """Return None if it is no response of those libraries."""
    library = type(response).__module__.partition(".")[0]
    is_known = library in ("requests", "httpx") and type(response).__name__ == "Response"
    return (response.status_code, bool(response)) if is_known else None


def complaints(error: Any) -> list[Any] | None:
    """The title of pydantic's `ValidationError`, and each complaint's type, message and place."""
    core = sys.modules.get("pydantic_core")
    if core is None or not isinstance(error, core.ValidationError):
        return None
    return [error.title, [[each["type"], each["msg"], each["loc"]] for each in error.errors()]]


def validation_error(stored: list[Any] | None) -> Exception | None:
    """Only pydantic can make one. If this process has not imported that, no code here names the class."""
    core = sys.modules.get("pydantic_core")
    if core is None or stored is None:
        return None
    title, listed = stored
    details = [
        {"type": core.PydanticCustomError(kind, message), "loc": place, "input": None}
        for kind, message, place in listed
    ]
    error: Exception = core.ValidationError.from_exception_data(title, details, hide_input=True)
    return error
