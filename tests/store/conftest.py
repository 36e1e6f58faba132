import pytest

import sagadsl
from sagadsl.store.location import new_store
from tests.engine.workers.shop import world  # noqa: F401
from tests.store.standby import replicated  # noqa: F401
from tests.support.proxy import Proxy
from tests.support.scripts import scripts  # noqa: F401


@pytest.fixture
def connect():
    """Makes store objects, each with the connections and the identity of a separate process."""
    made = []

    def connect(location):
        made.append(new_store(location))
        return made[-1]

    yield connect
    for store in made:
        store.close()


@pytest.fixture
def database(postgres, shared_database, monkeypatch):
    """The name of a PostgreSQL database that holds no store yet, configured and in SAGADSL_STORE."""
    postgres.execute("DROP SCHEMA IF EXISTS sagadsl CASCADE", shared_database)
    monkeypatch.setenv("SAGADSL_STORE", postgres.url(shared_database))
    return shared_database


@pytest.fixture
def proxy(postgres, database):
    """The configured store is reached through this."""
    made = Proxy(postgres)
    sagadsl.configure(store=made.url(database))
    yield made
    made.close()
