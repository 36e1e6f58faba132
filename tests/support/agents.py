"""The agent frameworks, which are in a dependency group of their own and only slow tests import."""

import os
from importlib.util import find_spec

import pytest


def require_agent_frameworks():
    """Without them a test is skipped, except in CI."""
    if missing := [name for name in ("langgraph", "pydantic_ai") if find_spec(name) is None]:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{' and '.join(missing)} not installed (pip install --group agents)")
