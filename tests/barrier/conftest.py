import sqlite3
from contextlib import closing

import psycopg
import pytest

from tests.support.scripts import scripts  # noqa: F401


class Books:
    """The application's database, read with none of the library's or the frameworks' code."""

    def __init__(self, location):
        self.location, self.is_postgres = location, "://" in location
        number = "serial" if self.is_postgres else "integer"
        columns = f"id {number} PRIMARY KEY, owner text, what text, about integer, step_key text"
        self.sql(f"CREATE TABLE entries ({columns})")

    def sql(self, statement):
        connect = psycopg.connect if self.is_postgres else sqlite3.connect
        with closing(connect(self.location)) as connection:
            cursor = connection.execute(statement)
            rows = cursor.fetchall() if cursor.description else None
            connection.commit()
        return rows

    @property
    def entries(self):
        return [what for (what,) in self.sql("SELECT what FROM entries ORDER BY id")]


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def books(request, tmp_path):
    if request.param == "sqlite":
        return Books(str(tmp_path / "books.db"))
    postgres = request.getfixturevalue("postgres")
    return Books(postgres.url(postgres.new_database()))
