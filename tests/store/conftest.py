from tests.stores.conftest import connect, database
from tests.support.scripts import scripts

__all__ = ["connect", "database", "scripts"]
