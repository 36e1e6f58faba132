"""The commands that concern a store's tables."""

import click

from sagadsl.cli.output import json_option, say, say_json
from sagadsl.cli.target import Target, with_target
from sagadsl.core.errors import OldFormat, StoreUnavailable
from sagadsl.engine.configuration import settings
from sagadsl.ops.wording import count
from sagadsl.store import migration
from sagadsl.store.base import Store
from sagadsl.store.location import shared_store
from sagadsl.store.migration.scripts import postgres_migration
from sagadsl.store.postgres.schema import USUAL, postgres_schema
from sagadsl.store.records import FORMAT


@click.command()
@json_option
@with_target
def migrate(target: Target, as_json: bool) -> None:
    """Convert a store that sagadsl 0.1.0 wrote. Stop the processes of that release first.

    It converts everything or nothing, and is safe to interrupt and to run again. There is no way back but a
    backup.
    """
    converted = None
    try:
        store = target.open()
    except OldFormat:
        location = settings.active().existing_location()
        converted = migration.migrate(location.name if isinstance(location, Store) else location)
        store = settings.active().existing_store()
    if as_json:
        say_json({"store": store.name, "format": FORMAT, "converted": converted})
    elif converted is None:
        say(f"{store.name} has format {FORMAT} already.")
    else:
        say(f"Converted {count(converted)} in {store.name} to format {FORMAT}.")


@click.command()
@click.option(
    "--migrate/--create",
    "migrating",
    default=None,
    help="Print that script without connecting.  [default: the one that the store needs]",
)
@json_option
@with_target
def schema(target: Target, migrating: bool | None, as_json: bool) -> None:
    """Print the SQL that creates a PostgreSQL store, or that migrates one of format 1."""
    target.load()
    location = settings.active().named_store()
    store = shared_store(location) if location else None
    # Without a PostgreSQL URL, the SQL is that of the usual store.
    name = getattr(store, "schema", None)
    if migrating is None and store and name:
        migrating = _has_old_format(store)
    sql = (postgres_migration if migrating else postgres_schema)(name or USUAL)
    if as_json:
        say_json({"sql": sql})
    else:
        click.echo(sql, nl=False)


def _has_old_format(store: Store) -> bool:
    try:
        store.open(create=False)
    except OldFormat:
        return True
    except StoreUnavailable as error:
        say(f"{error} This is the SQL for a new store. For one of format 1, give --migrate.", err=True)
    return False


COMMANDS = [migrate, schema]
