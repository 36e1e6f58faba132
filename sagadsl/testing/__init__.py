"""Test helpers for sagas: `verify` proves the compensations; the others serve everyday tests."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sagadsl.testing.injection import inject
    from sagadsl.testing.sandbox import isolated
    from sagadsl.testing.solo import alone
    from sagadsl.testing.verification import Report, verify

__all__ = ["Report", "alone", "inject", "isolated", "verify"]
_HOMES = {
    "Report": "verification",
    "alone": "solo",  # A module named `alone` would hide the function once it was imported.
    "inject": "injection",
    "isolated": "sandbox",
    "verify": "verification",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Every pytest run imports this package for its plugin, so the rest loads on first use."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
