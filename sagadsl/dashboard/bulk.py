"""Retrying or releasing all of a list.

The form names each transaction and revision that its page showed, and only those are acted on.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from urllib.parse import quote, unquote

from starlette.responses import Response

from sagadsl import ops
from sagadsl.core.errors import ActionRefused, UnknownTransaction, UsageError
from sagadsl.dashboard.context import RequestContext
from sagadsl.dashboard.forms import signature
from sagadsl.dashboard.listing import Filters, Selection
from sagadsl.ops import wording
from sagadsl.ops.actions import retry_among_many

BATCH = 1000
Group = tuple[str, str | None]  # a saga, and where its transactions have stopped


def retry_all(context: RequestContext) -> Response:
    retry = partial(retry_among_many, new_key="new_key" in context.form)
    return _page(context, "retry", Selection.failed, retry)


def release_all(context: RequestContext) -> Response:
    return _page(context, "release", Selection.held, ops.release)


def _where(record: ops.Record) -> str | None:
    """Where it has stopped."""
    if record.held:
        return record.status
    return wording.function(step, record.failed_direction) if (step := record.failed_step) else None


def _may_need_new_key(record: ops.Record) -> bool:
    return record.needs_new_key or record._situation.why_retry_alone(new_key=False) is not None


def _page(
    context: RequestContext,
    verb: str,
    candidates: Callable[[Selection], Iterable[ops.Record]],
    action: Callable[..., object],
) -> Response:
    filters, error = Filters.of(context), None
    selection = Selection(context, filters)
    if context.posted:
        try:
            return context.redirect(context.url("/", **filters.query), _act_on_shown(context, verb, action))
        except UsageError as mistake:
            error = str(mistake)
    targets: list[str] = []
    ids: defaultdict[Group, list[str]] = defaultdict(list)
    examples: dict[Group, ops.Record] = {}
    unfit, more = 0, False
    for record in candidates(selection):
        if record.obstacle(verb) or (verb == "retry" and _may_need_new_key(record)):
            unfit += 1
        elif more := len(targets) == BATCH:
            break
        else:
            targets.append(f"{record.revision} {quote(record.id, safe='')}")
            ids[group := (record.saga, _where(record))].append(record.id)
            examples.setdefault(group, record)
    # A refused form comes back filled in only if it is aimed at the same list.
    refill = set(targets) == set(context.form.getlist("target"))
    if error and not refill:
        error += " The list has also changed since you looked, so read it again."
    largest_first = sorted(ids, key=lambda group: -len(ids[group]))
    return context.page(
        "bulk.html",
        400 if error else 200,
        verb=verb,
        stats=selection.stats(),
        filters=filters,
        since=selection.since,
        targets=targets,
        groups=[(*group, ids[group], examples[group]) for group in largest_first],
        refill=refill,
        unfit=unfit,
        more=more,
        error=error,
    )


def _act_on_shown(context: RequestContext, verb: str, action: Callable[..., object]) -> str:
    signed, targets, done = signature(context), context.form.getlist("target"), 0
    if len(targets) > BATCH:
        raise UsageError(f"One form can {verb} at most {BATCH:,} transactions.")
    if verb == "release" and "checked" not in context.form:
        raise UsageError("Say that you have checked them: recovery may undo what is released.")
    for target in targets:
        revision, _, id = target.partition(" ")
        try:
            action(unquote(id), revision=revision, **signed)
        except (ActionRefused, UnknownTransaction):
            continue
        done += 1
    notice = f"{verb.capitalize()} recorded for {wording.count(done, 'transaction')}." if done else ""
    if refused := len(targets) - done:
        why = "changed after you looked"
        if "new_key" in context.form:
            why += ", or whose failed step is in doubt and may act twice under a new key"
        notice += f" Left alone: {wording.count(refused, 'transaction')} that {why}."
    return notice.strip()
