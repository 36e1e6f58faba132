"""The command to run before a deploy."""

import click

from sagadsl.cli.output import json_option, progress, say, say_json
from sagadsl.cli.target import Target, with_target
from sagadsl.core.status import UNFINISHED
from sagadsl.engine.configuration import settings
from sagadsl.engine.recovery.check import check_unfinished
from sagadsl.ops.wording import count


@click.command()
@click.option("--saga", metavar="NAME", help="Only this saga, by its name with or without its module.")
@json_option
@with_target
def check(target: Target, saga: str | None, as_json: bool) -> None:
    """Find the unfinished transactions that this code would strand. Run it before a deploy.

    Needs --app. It replays flows, but runs no step and writes nothing. Exits with 1 if it finds one.
    """
    target.require_app()
    store = target.open()
    checked, stranded = 0, []
    with progress("Checking", None if saga else sum(store.counts(UNFINISHED).values())) as advance:
        for header, why in check_unfinished(settings.active(), store, saga and saga.strip()):
            checked += 1
            if why is not None:
                stranded.append({"id": header.id, "saga": header.saga, "status": header.status, "why": why})
            advance(1)
    if as_json:
        say_json({"checked": checked, "stranded": stranded})
    else:
        for one in stranded:
            say(f"{one['id']} ({one['status']}): {one['why']}")
        verdict = f"{len(stranded):,}" if stranded else "none"
        say(f"Checked {count(checked, 'unfinished transaction')}: {verdict} would be stranded.")
    if stranded:
        raise SystemExit(1)
