"""The SQL of a migration, put together from its files. This needs no database and no driver."""

import re
import sqlite3
from collections.abc import Iterator
from importlib import resources

from sagadsl.store.postgres.schema import USUAL, identifier, postgres_schema

STILL_AT_WORK = (
    "a process that runs sagadsl 0.1.0 still has transactions in progress in it. Stop every such process, "
    "and try again. The store was not changed"
)
# `copy.sql` is written for PostgreSQL, and SQLite has other names for three of its functions.
_IN_SQLITE = {"chr(": "char(", "string_agg(": "group_concat(", "to_json(": "json_quote("}


def _read(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def postgres_migration(name: str = USUAL) -> str:
    """The SQL that migrates the store in the schema of this name."""
    # The first statement creates the schema, which exists, and needs a right that its owner may lack.
    schema = postgres_schema(name).partition(";")[2].strip()

    def created(kind: str) -> str:
        return "{" + ",".join(re.findall(rf"CREATE {kind} \w+\.(\w+)", postgres_schema())) + "}"

    return _read("postgres.sql").format(
        name=identifier(name),
        still_at_work=STILL_AT_WORK,
        schema=schema,
        copy=_read("copy.sql").strip(),
        tables=created("TABLE"),
        functions=created("FUNCTION"),
    )


def sqlite_statements(schema: str) -> Iterator[str]:
    """They are run one at a time, because `executescript` would commit the transaction first."""
    copy = _read("copy.sql")
    for in_postgres, in_sqlite in _IN_SQLITE.items():
        copy = copy.replace(in_postgres, in_sqlite)
    statement = ""
    for line in _read("sqlite.sql").format(schema=schema, copy=copy).splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
