"""The migration of a PostgreSQL store: one script, which an administrator can also run by hand."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from sagadsl.core.errors import StoreUnavailable
from sagadsl.core.text import printable
from sagadsl.store.migration.scripts import postgres_migration
from sagadsl.store.postgres.schema import schema_name
from sagadsl.store.postgres.url import display_name


@contextmanager
def _connected(parameters: dict[str, str]) -> Iterator[psycopg.Connection[Any]]:
    """Unlike a store's connections, this one has no deadline, and Ctrl-C cancels its statement."""
    conninfo = psycopg.conninfo.make_conninfo(**{k: v for k, v in parameters.items() if k != "schema"})
    try:
        with psycopg.connect(conninfo, autocommit=True, prepare_threshold=None) as connection:
            yield connection
        return
    except psycopg.Error as error:
        cause = " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            cause += ". `sagadsl schema` prints the SQL for an administrator"
        elif isinstance(error, psycopg.errors.DependentObjectsStillExist):
            cause += f" ({' '.join((error.diag.message_detail or '').split())}). Drop those, and try again"
        elif isinstance(error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected):
            cause += ". Another session, such as a backup, is using its tables. Try again"
    # This is outside the clause, so that the error with the password in it is not chained.
    if password := parameters.get("password"):
        cause = cause.replace(password, "***")
    raise StoreUnavailable(printable(f"The store {display_name(parameters)} cannot be migrated: {cause}."))


def migrate(parameters: dict[str, str]) -> int | None:
    notices: list[str] = []
    with _connected(parameters) as connection:
        connection.add_notice_handler(lambda notice: notices.append(notice.message_primary or ""))
        # It is one message with its COMMIT, so a client that freezes halfway holds no lock.
        connection.execute(postgres_migration(schema_name(parameters.get("schema"))).encode())
    converted = re.search(r"Converted (\d+) transactions", " ".join(notices))
    return int(converted[1]) if converted else None
