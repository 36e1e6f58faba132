"""The commands that concern keys."""

import click

from sagadsl import ops
from sagadsl.cli.output import json_option, progress, say, say_json
from sagadsl.cli.target import Target, with_target
from sagadsl.core.operators.spelling import MOST_NAMED
from sagadsl.ops.wording import count
from sagadsl.values.encryption import new_key


@click.command()
@json_option
def keygen(as_json: bool) -> None:
    """Print a new key for SAGADSL_KEYS. What is encrypted under a key is lost with it."""
    if as_json:
        say_json({"key": new_key()})
    else:
        say(new_key())


@click.command()
@json_option
@with_target
def rekey(target: Target, as_json: bool) -> None:
    """Encrypt the whole store under the first key, clear values included.

    It runs beside the application, and is safe to interrupt. Once it exits with 0, the store needs no other
    key. The keys are the app's, or those of SAGADSL_KEYS.
    """
    store = target.open()
    with progress("Rekeying") as advance:
        report = ops.rekey(progress=advance, store=store)
    if as_json:
        say_json(vars(report))
    else:
        say(f"Rewrote {count(report.rewritten)} under the key with the id {report.key_id}.")
    for id, why in list(report.unreadable.items())[:MOST_NAMED]:
        say(f"{id} was left as it is: {why}", err=True)
    if len(report.unreadable) > MOST_NAMED:
        say(f"So were {len(report.unreadable) - MOST_NAMED:,} more, which --json lists.", err=True)
    for owner, key_id in report.writers.items():
        how = "with no key" if key_id is None else f"under the key with the id {key_id}"
        say(f"The process {owner} still writes {how}.", err=True)
    if report.writers:
        advice = "Restart each with the new key first, and run this again. Until then, keep every key."
        if store.is_remote:
            advice += " A process that was killed counts until its lease has run out."
        say(advice, err=True)
    if not report.is_complete:
        raise SystemExit(1)


COMMANDS = [keygen, rekey]
