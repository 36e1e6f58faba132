"""Damage to a SQLite store, such as a bad disk or a careless script could do."""

import sqlite3
from contextlib import closing

FIELDS = ("kind", "step", "direction", "facts", "value")


def damage(path, kinds=None, **changes):
    """Overwrite fields of every event of these kinds, or of all kinds."""

    def rewrite(line):
        event = dict(zip(FIELDS, line.split("\t"), strict=True))
        return "\t".join((event | changes).values()) if kinds is None or event["kind"] in kinds else line

    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("rewrite", 1, lambda text: "\n".join(map(rewrite, text.split("\n"))))
        database.execute("UPDATE saga_log SET events = rewrite(events)")
