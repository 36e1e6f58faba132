"""What every action's form has in common."""

from typing import TypedDict

from sagadsl.core.errors import UsageError
from sagadsl.core.options import label
from sagadsl.dashboard.visit import Visit
from sagadsl.store.location import Location


class Signature(TypedDict):
    reason: str
    actor: str
    store: Location | None


def signature(visit: Visit) -> Signature:
    """Who acts and why. The server's own user is never assumed: it says nothing about who clicked."""
    known = visit.known_actor
    actor, reason = known or visit.form.get("actor", "").strip(), visit.form.get("reason", "").strip()
    if not (actor and reason):
        raise UsageError(f"Give {'your name' if reason else 'a reason'}: it goes into the audit trail.")
    label(actor, "Your name")
    if not known:
        visit.remember("actor", actor)
    return Signature(reason=reason, actor=actor, store=visit.store)
