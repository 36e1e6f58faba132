from tests.engine.flows.kit import fresh_world, no_waiting  # noqa: F401
from tests.support.scripts import scripts  # noqa: F401
