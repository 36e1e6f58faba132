"""A web dashboard over `sagadsl.ops`: what needs attention, what happened, and the actions that fit."""

from sagadsl.dashboard.app import create_app
from sagadsl.dashboard.server import serve

__all__ = ["create_app", "serve"]
