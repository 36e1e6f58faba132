"""The barrier's table, for a project whose everyday role may not make tables. It may exist already."""

from typing import Any

from django.db import migrations

from sagadsl.barrier.table import DIALECTS, SCHEMA, UPGRADE

TABLE = "sagadsl_barrier"


def make_table(apps: Any, editor: Any) -> None:
    connection = editor.connection
    if connection.vendor not in DIALECTS:
        return
    if TABLE not in connection.introspection.table_names():
        editor.execute(SCHEMA)
        return
    with connection.cursor() as cursor:
        columns = [column.name for column in connection.introspection.get_table_description(cursor, TABLE)]
    if "result" not in columns:
        editor.execute(UPGRADE)


class Migration(migrations.Migration):
    # Going back keeps the table: without its rows, steps could no longer be undone.
    operations = (migrations.RunPython(make_table, migrations.RunPython.noop),)
