"""One transaction's page, and the actions on it."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar
from urllib.parse import quote

from starlette.responses import Response

from sagadsl import ops
from sagadsl.core.errors import ActionRefused, UnknownTransaction, UsageError
from sagadsl.core.status import Status
from sagadsl.dashboard import labels, timeline
from sagadsl.dashboard.context import RequestContext
from sagadsl.dashboard.forms import signature
from sagadsl.ops import folding

T = TypeVar("T")
KEPT_AT_EACH_END = 60


def search(context: RequestContext) -> Response:
    """A pasted id often brings spaces or quotes along. These are legal in an id, so it is tried as is too."""
    typed = context.query.get("id", "")
    for id in dict.fromkeys([typed, typed.strip(), typed.strip().strip("'\"`")]):
        try:
            return context.redirect(context.url("/transaction", id=ops.get(id, store=context.store).id))
        except (UnknownTransaction, UsageError):
            continue
    return _missing(context, typed.strip()) if typed.strip() else context.redirect(context.url(status="all"))


def _missing(context: RequestContext, id: str) -> Response:
    return context.page("missing.html", 404, id=id[:300], stats=ops.stats(store=context.store))


def show(context: RequestContext) -> Response:
    id, error, code = context.query.get("id", ""), None, 200
    if context.posted:
        try:
            return context.redirect(context.url("/transaction", id=id), _act(context, id))
        except (ActionRefused, UsageError) as refusal:
            error, code = str(refusal), 409 if isinstance(refusal, ActionRefused) else 400
    try:
        record = ops.get(id, store=context.store)
    except UnknownTransaction:
        return _missing(context, id)
    whole, trace_url = "whole" in context.query, context.site.trace_url

    def shortened(
        items: list[T], likeness: Callable[[T], Hashable], matters: Callable[[T], bool]
    ) -> Sequence[T | int]:
        if whole:
            return items
        return folding.folded(items, likeness) if record.is_flow else _abridged(items, matters)

    return context.page(
        "transaction.html",
        code,
        record=record,
        stats=ops.stats(store=context.store),
        offers=offers(record),
        rows=shortened(timeline.rows(record), timeline.likeness, lambda row: row.by_operator),
        steps=shortened(record.steps, folding.step_likeness, _is_troubled),
        messages=record.messages if whole else folding.folded(record.messages, folding.message_likeness),
        trail=shortened(record.history, folding.entry_likeness, labels.is_deed),
        values="values" in context.query,
        whole=whole,
        trace_link=trace_url and trace_url.replace("{trace_id}", quote(record.trace_id or "")),
        error=error,
    )


def _is_troubled(step: ops.StepRecord) -> bool:
    return labels.state(step).tone in ("bad", "doubt")


def _abridged(items: list[T], matters: Callable[[T], bool]) -> list[T | int]:
    """Both ends and whatever matters, with the number of items left out in place of each gap."""
    kept: list[T | int] = []
    for position, item in enumerate(items):
        if min(position, len(items) - 1 - position) < KEPT_AT_EACH_END or matters(item):
            kept.append(item)
        elif isinstance(kept[-1], int):
            kept[-1] += 1
        else:
            kept.append(1)
    return kept


def offers(record: ops.Record) -> list[str]:
    """The forms to show. `ops.resolve` has three meanings, and each gets a form of its own."""
    found = [action for action in record.actions if action != "resolve"]
    if "resolve" in record.actions:
        if record.doubts:
            found.insert(len(found) - ("undo" in found), "close_doubt")
        if record.closable_messages:
            found.insert(len(found) - ("undo" in found), "close_message")
        if record.closable:
            found.append("resolve")
    return found


def _act(context: RequestContext, id: str) -> str:
    form, signed = context.form, signature(context)
    # A form without a revision matches no state, so it is refused like a stale one.
    action, step, revision = form.get("action"), form.get("step") or None, form.get("revision", "")
    if action == "retry":
        ops.retry(id, "new_key" in form, revision=revision, **signed)
    elif action == "skip":
        ops.skip(id, step, revision=revision, **signed)
    elif action == "undo":
        undone = ops.undo(id, revision=revision, **signed)
        if undone.owner or undone.status is Status.COMPENSATED:
            return f"Undo recorded. {labels.BY_OWNER}"
    elif action == "release":
        ops.release(id, revision=revision, **signed)
    elif action == "resolve":
        ops.resolve(id, force="force" in form, revision=revision, **signed)
        return "Resolved. Nothing more will run for this transaction."
    elif action == "close_doubt" and step is not None:
        ops.resolve(id, step, revision=revision, **signed)
        return "The doubt is closed."
    elif action == "close_message" and form.get("message"):
        ops.resolve(id, message=form["message"], revision=revision, **signed)
        return "The message is closed."
    else:
        raise UsageError(
            "Choose one of the actions on this page, and its step or message if it asks for one."
        )
    return f"{action.capitalize()} recorded. {labels.BY_RECOVERY}"
