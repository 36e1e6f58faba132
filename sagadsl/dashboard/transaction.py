"""One transaction's page."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar
from urllib.parse import quote

from starlette.responses import Response

from sagadsl import ops
from sagadsl.core.errors import ActionRefused, UnknownTransaction, UnstorableValue, UsageError
from sagadsl.dashboard import actions
from sagadsl.dashboard.axis import Axis
from sagadsl.dashboard.context import RequestContext
from sagadsl.ops import advice, folding, timeline

T = TypeVar("T")
# Repeats are left out of a list that is longer than this, and out of any list of a flow, which often polls.
MOST_UNFOLDED = 120


def show(context: RequestContext) -> Response:
    id, error, code = context.query.get("id", ""), None, 200
    try:
        if context.posted:
            try:
                return context.redirect(context.url("/transaction", id=id), actions.act(context, id))
            except (ActionRefused, UnstorableValue, UsageError) as refusal:
                error, code = str(refusal), 409 if isinstance(refusal, ActionRefused) else 400
        record = ops.get(id, store=context.store)
    except UnknownTransaction:
        return context.page("missing.html", 404, id=id, stats=ops.stats(store=context.store))
    whole, trace_url = "whole" in context.query, context.site.trace_url

    def shortened(items: list[T], likeness: Callable[[T], Hashable]) -> Sequence[T | int]:
        is_long = record.is_flow or len(items) > MOST_UNFOLDED
        return folding.folded(items, likeness) if is_long and not whole else items

    return context.page(
        "transaction.html",
        code,
        record=record,
        stats=ops.stats(store=context.store),
        look_ups=advice.look_ups(record),
        offers=actions.offers(record),
        # A refused form comes back filled in only if it still means the same, or one click would send it
        # against something that its sender has not read.
        refill=context.form.get("revision") == record.revision,
        axis=Axis(record.history),
        rows=shortened(timeline.rows(record) + timeline.still_to_undo(record), timeline.likeness),
        steps=shortened(record.steps, folding.step_likeness),
        messages=shortened(record.messages, folding.message_likeness),
        trail=shortened(record.history, folding.entry_likeness),
        values=record.values if "values" in context.query else None,
        whole=whole,
        trace_link=trace_url and trace_url.replace("{trace_id}", quote(record.trace_id or "")),
        error=error,
    )
