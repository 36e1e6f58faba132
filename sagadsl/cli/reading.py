"""The commands that change nothing."""

from collections.abc import Callable
from datetime import timedelta
from itertools import islice
from typing import Any

import click

from sagadsl import ops
from sagadsl.cli import records
from sagadsl.cli.output import json_option, say, say_json, table
from sagadsl.cli.suggestions import next_commands
from sagadsl.cli.target import Target, with_target
from sagadsl.core.errors import UsageError
from sagadsl.core.status import Status
from sagadsl.ops.audit import time_in_words
from sagadsl.ops.parsing import parse_labels
from sagadsl.ops.wording import waiting
from sagadsl.store.base import Store

DEFAULT_LIMIT = 500
MOST_SUGGESTED = 3


def _limit(context: click.Context, option: click.Parameter, text: str) -> int | None:
    if text.strip().lower() == "all":
        return None
    digits = text.strip().replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 19):
        raise click.BadParameter(f"give a whole number, or 'all', not {text!r}.")
    return int(digits)


def _labels(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str] | None:
    try:
        return parse_labels(typed) or None
    except UsageError as mistake:
        raise click.BadParameter(str(mistake)) from None


def filters(limit: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The options that become the arguments of `ops.find`."""
    options = [
        click.option(
            "--status", metavar="STATUS", multiple=True, help=f"One or more of: {', '.join(Status)}, failed."
        ),
        click.option("--saga", metavar="NAME", help="The saga's name, with or without its module."),
        click.option(
            "--label",
            "labels",
            metavar="NAME=VALUE",
            multiple=True,
            callback=_labels,
            help="Only those with this label. May be repeated.",
        ),
        click.option("--search", metavar="TEXT", help="Any part of an id or of a label, in any letter case."),
        click.option("--attention", is_flag=True, default=None, help="Only those that need a person."),
        click.option("--since", metavar="TIME", help="Changed since: 2h, 3d, or 2026-05-17T09:30Z."),
        click.option(
            "--limit",
            metavar="N",
            default=limit,
            show_default=True,
            callback=_limit,
            help="A number, or all.",
        ),
    ]

    def add(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _row(record: ops.Record) -> tuple[str, ...]:
    changed = time_in_words(record.updated_at)
    return record.id, record.saga, record.status, changed, records.trouble(record), waiting(record)


@click.command("list")
@filters(limit=str(DEFAULT_LIMIT))
@json_option
@with_target
def list_(target: Target, as_json: bool, limit: int | None, **wanted: Any) -> None:
    """List transactions, the last changed first."""
    found = ops.scan(
        **wanted, order="changed", limit=None if limit is None else limit + 1, store=target.open()
    )
    shown = islice(found, limit)
    if as_json:
        say_json(map(records.as_dict, shown))
    elif rows := [_row(record) for record in shown]:
        heading = ["ID", "SAGA", "STATUS", "CHANGED", "ATTENTION"]
        heading += ["WAITS"] if any(row[-1] for row in rows) else []
        table((row[: len(heading)] for row in rows), heading)
    elif limit != 0:
        say("No transactions match.", err=True)
    if next(found, None):
        say(f"There are more than these {limit:,}. Filter them, or give --limit a number or 'all'.", err=True)


def _get_or_suggest(id: str, store: Store) -> ops.Record:
    try:
        return ops.get(id, store=store)
    except ops.UnknownTransaction as unknown:
        similar = ops.find(search=id, limit=MOST_SUGGESTED + 1, store=store) if id.strip() else []
        if not similar:
            raise
        names = " or ".join(repr(record.id) for record in similar[:MOST_SUGGESTED])
        more = " `sagadsl list --search` finds more." * (len(similar) > MOST_SUGGESTED)
        raise ops.UnknownTransaction(f"{unknown} Did you mean {names}?{more}") from None


@click.command()
@click.argument("id")
@click.option("--values", is_flag=True, help="Also the stored state, arguments, results and messages.")
@click.option("--all", "whole", is_flag=True, help="Leave out none of a flow's repeated steps and events.")
@json_option
@with_target
def show(target: Target, id: str, values: bool, whole: bool, as_json: bool) -> None:
    """Show a transaction's steps and audit trail, and what to run next."""
    store = target.open()
    record = _get_or_suggest(id, store)
    # The store's name is its location less any password.
    where = [] if target.store is None else ["--store", store.name]
    where += [word for app in target.apps for word in ("--app", app)]
    if as_json:
        commands = [command for _, command in next_commands(record, where)]
        say_json(records.as_dict(record, values) | {"next": commands})
    else:
        records.show(record, values, whole, where)


@click.command()
@json_option
@with_target
def stats(target: Target, as_json: bool) -> None:
    """Count transactions by status, and those that need a person or a recovery."""
    found = ops.stats(store=target.open())
    total = sum(found.counts.values())
    if as_json:
        say_json(vars(found) | {"total": total})
        return
    say(found.store, bold=True)
    rows = [(str(status), f"{number:>9,}") for status, number in found.counts.items()]
    rows += [("total", f"{total:>9,}"), ("", "")]
    rows += [("need attention", f"{found.attention:>9,}"), ("wait for recovery", f"{found.waiting:>9,}")]
    if found.unreceived:
        rows.append(("unreceived messages", f"{found.unreceived:>9,}"))
    ages = {"oldest rollback": found.compensating_age, "oldest due in queue": found.queue_age}
    rows += [(what, f"{timedelta(seconds=round(age))!s:>9}") for what, age in ages.items() if age]
    table(rows)


COMMANDS = [list_, show, stats]
