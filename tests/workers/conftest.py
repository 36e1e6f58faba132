from tests.stores.conftest import connect, database, proxy  # noqa: F401
from tests.support.scripts import scripts  # noqa: F401
from tests.workers.shop import world  # noqa: F401
