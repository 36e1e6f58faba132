"""The commands that concern a store's tables."""

import click

from sagadsl.cli.output import json_option, say_json
from sagadsl.cli.target import Target, with_target
from sagadsl.engine import settings
from sagadsl.store.location import shared_store
from sagadsl.store.postgres.schema import USUAL, postgres_schema


@click.command()
@json_option
@with_target
def schema(target: Target, as_json: bool) -> None:
    """Print the SQL that creates a PostgreSQL store."""
    target.load()
    location = settings.active().named_store()
    # Nothing connects here. Without a PostgreSQL URL, the SQL is that of the usual store.
    sql = postgres_schema(getattr(location and shared_store(location), "schema", USUAL))
    if as_json:
        say_json({"sql": sql})
    else:
        click.echo(sql, nl=False)


COMMANDS = [schema]
