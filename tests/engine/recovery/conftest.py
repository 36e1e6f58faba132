import json

import pytest

from tests.support.scripts import scripts

__all__ = ["scripts"]


@pytest.fixture
def recovery(scripts):
    """Recover in a new process that has run `setup`, and return the report as a dict."""

    def recover(setup="import app", *, on_loop=False):
        call = "asyncio.run(recover_async())" if on_loop else "recover()"
        return json.loads(scripts.run(setup, f"print(json.dumps(vars({call})))").splitlines()[-1])

    return recover
