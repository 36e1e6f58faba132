"""Stands in for a travel agency. Each booking is a file in the folder BOOKINGS, named after its key."""

import os
from pathlib import Path

FULL = {"hotel in Venice"}


class SoldOut(Exception): ...


def _folder() -> Path:
    return Path(os.environ["BOOKINGS"])


def book(what: str, customer: str, key: str) -> None:
    if what in FULL:
        raise SoldOut(what)
    (_folder() / key).write_text(f"{what} for {customer}")


def cancel_if_exists(key: str) -> None:
    (_folder() / key).unlink(missing_ok=True)


def bookings() -> list[str]:
    return sorted(path.read_text() for path in _folder().iterdir())
