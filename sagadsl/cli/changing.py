"""The operator's actions."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

import click

from sagadsl import ops
from sagadsl.cli import records
from sagadsl.cli.output import json_option, progress, say, say_json
from sagadsl.cli.reading import filters
from sagadsl.cli.running import HELD_ADVICE, log_actions, run_recovery
from sagadsl.cli.target import Target, with_target
from sagadsl.core import events
from sagadsl.core.errors import UsageError
from sagadsl.core.operators.spelling import sagas_meant
from sagadsl.core.standing import Answer, Standing
from sagadsl.core.status import ACTIVE, FAILED, SUBMITTED, Status
from sagadsl.core.times import seconds
from sagadsl.ops.actions import retry_among_many
from sagadsl.ops.forgetting import forget_without_scrubbing
from sagadsl.ops.parsing import parse_statuses, parse_value
from sagadsl.ops.scrubbing import scrub
from sagadsl.ops.wording import count
from sagadsl.store.base import Store

_LATER = "A worker carries on from here, as does `sagadsl recover --app MODULE`."
_BY_OWNER = (
    "The undo is asked for. Its owner rolls it back once the step in flight has ended, and a worker does if "
    "the owner has died. Follow it with `sagadsl show`."
)
_IN_DOUBT = "A step in doubt needs attention until you look it up and run `sagadsl resolve --step --outcome`."
_step_help = "Its name, or NAME#INDEX if it was called more than once."


def _action(command: Callable[..., None]) -> Callable[..., None]:
    reason = click.option("--reason", required=True, help="Why, for the audit trail.")
    revision = click.option("--revision", help="Refuse unless it is still at this revision, from --json.")
    return reason(revision(json_option(with_target(command))))


def _one_step(argument: str | None, option: str | None) -> str | None:
    if argument is not None and option is not None:
        raise click.UsageError("Name one step. If that was part of the reason, put the reason in quotes.")
    return option if argument is None else argument


def _may_be_due(record: ops.Record) -> bool:
    """Whether a recovery may have work to do on it.

    One that was held or is to be undone still names its owner, and only recovery can tell if that is dead.
    """
    if record.held:
        return False
    if record.status is Status.PAUSED:
        return record.due_at is not None and record.due_at <= datetime.now(UTC)
    if record.status not in ACTIVE | SUBMITTED:
        return False
    if record.owner is None or record.undo_pending:
        return True
    return any(entry.kind == events.HOLD_LIFTED for entry in record.history)


def _carry_on(target: Target, store: Store, changed: list[ops.Record]) -> tuple[list[ops.Record], bool]:
    """With `--app`, do now what the next recovery would. Return how they stand, and whether all went well."""
    due = {record.id for record in changed if _may_be_due(record)}
    if not (due and (target.apps or target.has_code)):
        if due and not any(record.undo_pending for record in changed):
            say(_LATER, err=True)
        return changed, True
    report = run_recovery(store, only=due)
    for id, cause in report.skipped.items():
        say(f"The action on {id} is recorded, but not carried out: {cause}", err=True)
    changed = [ops.get(record.id, store=store) for record in changed]
    failed = [record for record in changed if record.id in due and record.status in FAILED]
    for record in failed:
        error = (record.failed_step and record.failed_step.error) or record.trigger
        say(f"{record.id} {records.trouble(record)}: {error}", err=True)
    return changed, not (failed or report.skipped)


def _act(
    target: Target, as_json: bool, action: Callable[..., ops.Record], *args: Any, **options: Any
) -> None:
    store = target.open()  # An application that cannot be imported stops the command before any change.
    _report(target, store, as_json, action(*args, **options, store=store), {})


def _report(target: Target, store: Store, as_json: bool, changed: ops.Record, more: dict[str, Any]) -> None:
    [record], well = _carry_on(target, store, [changed])
    if as_json:
        say_json(records.as_dict(record) | more)
    else:
        say(records.outcome(record))
    if record.undo_pending:
        say(_BY_OWNER, err=True)
    if record.status in (Status.COMPENSATED, Status.RESOLVED):
        for line in records.left_behind(record):
            say(line, err=True)
    if record.in_doubt:
        say(_IN_DOUBT, err=True)
    if record.unreceived:
        say("An unreceived message needs attention until you run `sagadsl resolve --message`.", err=True)
    if not well:
        raise SystemExit(1)


def _act_on_all(
    target: Target,
    as_json: bool,
    action: Callable[..., ops.Record],
    wanted: dict[str, Any],
    doing: str,
    done: str,
    afterwards: Callable[[Store], None] | None = None,
) -> None:
    """`doing` labels the progress bar, and `done` the summary."""
    store = target.open()
    if len(meant := sagas_meant((wanted["saga"] or "").strip(), store.sagas())) > 1:
        raise UsageError(f"--saga could mean any of {', '.join(meant)}. Give the full name of one.")
    # Each is acted on only as it is now, not after a rival has retried it and it has failed again.
    revisions = {record.id: record.revision for record in ops.scan(**wanted, store=store)}
    changed, refusals = [], []
    with progress(doing, len(revisions)) as advance:
        for id, revision in revisions.items():
            try:
                changed.append(action(id, revision=revision, store=store))
            except ops.ActionRefused as refusal:
                refusals.append(str(refusal))
            advance(1)
    for message in refusals:
        say(message, err=True)
    if afterwards is not None:
        afterwards(store)
    changed, well = _carry_on(target, store, changed)
    if as_json:
        say_json(map(records.as_dict, changed))
    else:
        for record in changed:
            say(records.outcome(record))
        say(f"{done} {count(len(changed))}" + (f"; {len(refusals):,} refused." if refusals else "."))
    if refusals or not well:
        raise SystemExit(1)


def _require_one_or_all(id: str | None, every: bool, revision: str | None, wanted: dict[str, Any]) -> None:
    if every == (id is not None):
        raise click.UsageError("Give either one ID or --all.")
    is_filtered = any(value not in (None, ()) for value in wanted.values())
    if (every and revision is not None) or (is_filtered and not every):
        raise click.UsageError("Filters go with --all, and --revision with one ID.")


@click.command()
@click.argument("id", required=False)
@click.option("--all", "every", is_flag=True, help="Every failed transaction that matches the filters.")
@filters(limit="all")
@click.option(
    "--new-key", is_flag=True, help="Use a new idempotency key. Be sure that the old one did nothing."
)
@_action
def retry(
    target: Target,
    id: str | None,
    every: bool,
    new_key: bool,
    reason: str,
    revision: str | None,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Give a failed transaction a fresh budget of attempts. With --app, run it at once."""
    _require_one_or_all(id, every, revision, wanted)
    if not every:
        _act(target, as_json, ops.retry, id, new_key=new_key, reason=reason, revision=revision)
        return
    wanted["status"] = parse_statuses(wanted["status"]) or FAILED
    if not wanted["status"] <= FAILED:
        raise click.UsageError(f"Only these can be retried: {', '.join(sorted(FAILED))}.")
    action = partial(retry_among_many, new_key=new_key, reason=reason)
    _act_on_all(target, as_json, action, wanted, "Retrying", "Retried")


@click.command()
@click.argument("id")
@click.argument("named", metavar="[STEP]", required=False)
@click.option("--step", help=f"The step that failed, or keeps failing. {_step_help}")
@_action
def skip(target: Target, id: str, named: str | None, step: str | None, as_json: bool, **options: Any) -> None:
    """Go on past a failed or failing step, which you have dealt with by hand. With --app, at once."""
    _act(target, as_json, ops.skip, id, _one_step(named, step), **options)


@click.command()
@click.argument("id")
@click.argument("named", metavar="[STEP]", required=False)
@click.option("--step", help=f"The step in doubt. {_step_help}")
@click.option(
    "--outcome",
    metavar="|".join(Answer),
    help="What became of the step (by default it is undone, by hand), or with --force of all that is left.",
)
@click.option("--message", help="The unreceived message. Its number, name or key.")
@click.option("--force", is_flag=True, help="Close it although steps stand, or may. Nothing will undo them.")
@_action
def resolve(
    target: Target, id: str, named: str | None, step: str | None, as_json: bool, **options: Any
) -> None:
    """Close a step's doubt or an unreceived message, or close a failed or failing transaction for good."""
    step, store = _one_step(named, step), target.open()
    record = ops.resolve(id, step, **options, store=store)
    if options["outcome"] is None:
        _say_what_was_assumed(record)
    _report(target, store, as_json, record, {})


def _say_what_was_assumed(record: ops.Record) -> None:
    """Whoever found that the step went through, and gave no outcome, has just said that it is undone."""
    deed = [entry for entry in record.history if entry.actor][-1:]
    closed = [entry.step_index for entry in deed if entry.kind == events.DOUBT_CLOSED]
    for step in record.steps:
        if step.index in closed and step.standing is Standing.BY_HAND:
            say(
                f"With no --outcome, {step.title} is recorded as undone by hand. Nothing undoes it.", err=True
            )


@click.command()
@click.argument("id")
@_action
def undo(target: Target, id: str, as_json: bool, **options: Any) -> None:
    """Compensate a completed or unfinished transaction. With --app, at once.

    One that is running is rolled back by its owner, and this command does not wait for that.
    """
    _act(target, as_json, ops.undo, id, **options)


@click.command()
@click.argument("id")
@click.argument("name")
@click.argument("value", required=False)
@click.option("--text", help="The value as plain text, in place of VALUE.")
@click.option("--key", help="If the transaction has had a message with this key, nothing is sent.")
@_action
def send(
    target: Target, id: str, name: str, value: str | None, text: str | None, as_json: bool, **options: Any
) -> None:
    """Give a flow the message NAME. VALUE is JSON, and null if left out. With --app, run the flow at once."""
    if value is not None and text is not None:
        raise click.UsageError("Give either VALUE or --text.")
    parsed, store = parse_value(value or "") if text is None else text, target.open()
    is_new = ops.send(id, name, parsed, **options, store=store)
    record = ops.get(id, store=store)
    is_pending = any(message.name == name and message.state == "pending" for message in record.messages)
    if not is_new:
        say("It has had a message with that key, so nothing was sent.", err=True)
    elif is_pending and record.wait and name not in record.wait.names:
        say(f"It is not waiting for {name!r} now. The message is kept until the flow asks for it.", err=True)
    _report(target, store, as_json, record, {"sent": is_new})


@click.command()
@click.option("--reason", required=True, help="Why. It is shown with each transaction.")
@json_option
@with_target
def hold(target: Target, reason: str, as_json: bool) -> None:
    """Keep recovery from every unfinished transaction.

    Run this after restoring a snapshot, before any worker starts: they may have finished since it was taken.
    """
    store = target.open()
    log_actions()
    held = ops.hold(reason=reason, store=store)
    if as_json:
        say_json({"held": held})
    else:
        say(f"Held {count(held)}." + (f" {HELD_ADVICE}" if held else ""))


@click.command()
@click.argument("id", required=False)
@click.option("--all", "every", is_flag=True, help="Every held transaction that matches the filters.")
@filters(limit="all")
@_action
def release(
    target: Target,
    id: str | None,
    every: bool,
    reason: str,
    revision: str | None,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Let recovery have a held transaction, which it may undo. With --app, at once.

    If it has finished in the original store, close it with `resolve --force` instead.
    """
    _require_one_or_all(id, every, revision, wanted)
    action = partial(ops.release, reason=reason)
    if every:
        _act_on_all(target, as_json, action, wanted | {"held": True}, "Releasing", "Released")
    else:
        _act(target, as_json, action, id, revision=revision)


@click.command()
@click.argument("id", required=False)
@click.option(
    "--all", "every", is_flag=True, help="Every transaction with the --label, and any other filter."
)
@filters(limit="all")
@_action
def forget(
    target: Target,
    id: str | None,
    every: bool,
    reason: str,
    revision: str | None,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Erase a finished transaction's values, messages, error text and labels, for good.

    Its id, steps, times and audit trail stay. It can no longer be undone.
    """
    _require_one_or_all(id, every, revision, wanted)
    if every and not wanted["labels"]:
        raise click.UsageError("Nothing that is forgotten comes back, so --all needs a --label.")
    target.load()
    log_actions()  # After a restore, the log is the only record of what was forgotten.
    if every:
        action = partial(forget_without_scrubbing, reason=reason)
        afterwards = partial(scrub, done="They are forgotten")
        _act_on_all(target, as_json, action, wanted, "Forgetting", "Forgot", afterwards)
    else:
        _act(target, as_json, ops.forget, id, reason=reason, revision=revision)


@click.command()
@click.option("--older-than", metavar="TIME", required=True, help="Since their last change: 30d, 12h ...")
@click.option("--reason", default="retention", show_default=True, help="Why, for the log.")
@json_option
@with_target
def prune(target: Target, older_than: str, reason: str, as_json: bool) -> None:
    """Delete finished transactions that need no attention, with their audit trails."""
    age = seconds(older_than, "--older-than", zero=True)
    store = target.open()
    log_actions()  # The log is the only record of who pruned.
    with progress("Pruning") as advance:
        deleted = ops.prune(age, reason=reason, progress=advance, store=store)
    if as_json:
        say_json({"deleted": deleted})
    else:
        say(f"Deleted {count(deleted)}.")


COMMANDS = [retry, skip, resolve, undo, send, hold, release, forget, prune]
