"""What every action's form has in common."""

from typing import TypedDict

from sagadsl.core.errors import UsageError
from sagadsl.core.options import checked_name
from sagadsl.dashboard.context import RequestContext
from sagadsl.store.location import Location


class Signature(TypedDict):
    reason: str
    actor: str
    store: Location | None


def signature(context: RequestContext) -> Signature:
    """Who acts and why. The server's own user is never assumed: it says nothing about who clicked."""
    actor, reason = context.actor, context.form.get("reason", "").strip()
    if not actor and callable(context.site.actor):
        raise UsageError("Sign in to the application first: the audit trail needs your name.")
    if not (actor and reason):
        raise UsageError(f"Give {'your name' if reason else 'a reason'}: it goes into the audit trail.")
    context.remember("actor", checked_name(actor, "Your name"))
    return Signature(reason=reason, actor=actor, store=context.store)
