from tests.cli.conftest import cli, spawn  # noqa: F401
from tests.ops.conftest import world  # noqa: F401
