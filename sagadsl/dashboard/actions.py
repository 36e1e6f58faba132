"""The forms on a transaction's page: which to offer, and what each does when it is sent."""

from dataclasses import dataclass, field

from sagadsl import ops
from sagadsl.core.errors import UsageError
from sagadsl.core.text import printable
from sagadsl.dashboard.context import RequestContext
from sagadsl.dashboard.forms import signature
from sagadsl.ops.advice import Advice, advice
from sagadsl.ops.parsing import parse_value

MOST_DOUBTS = 20  # Each has a form. The others get theirs as these are closed.


@dataclass
class Offer:
    """One form. Its choices are the pieces of advice that it can follow."""

    action: str
    step: ops.StepRecord | None = None
    choices: list[Advice] = field(default_factory=list)


def _form_for(piece: Advice) -> str:
    """`ops.resolve` has three meanings, and each gets a form of its own."""
    if piece.verb != "resolve" or piece.force:
        return piece.verb
    return "close_message" if piece.message else "close_doubt"


def offers(record: ops.Record) -> list[Offer]:
    found: dict[tuple[str, int | None], Offer] = {}
    later_doubts = set(list(record.doubts)[MOST_DOUBTS:])
    for piece in advice(record):
        action, index = _form_for(piece), piece.step.index if piece.step else None
        if action not in ("show", "recover") and not (action == "close_doubt" and index in later_doubts):
            found.setdefault((action, index), Offer(action, piece.step)).choices.append(piece)
    if record.can_receive and not record.undo_pending:  # A message may also come before its wait.
        found.setdefault(("send", None), Offer("send"))
    if record.obstacle("forget") is None and not record.forgotten:
        found["forget", None] = Offer("forget")
    # What gives a transaction up for good is never the first thing under the pointer.
    return sorted(found.values(), key=lambda offer: offer.action in ("resolve", "forget"))


def _outcome(context: RequestContext) -> str | None:
    """No answer is assumed. A choice that needs no outcome sends an empty one."""
    if "outcome" not in context.form:
        raise UsageError("Choose one of the form's answers.")
    return context.form["outcome"] or None


def _message_name(context: RequestContext, id: str) -> str:
    """The form offers each awaited name with its control characters spelt out."""
    typed, wait = context.form.get("name", ""), ops.get(id, store=context.store).wait
    offered = {printable(name): name for name in (wait and wait.names) or ()}
    return offered.get(typed, typed.strip())


def act(context: RequestContext, id: str) -> str:
    """Do what the form asks, and return a notice of it."""
    form, signed = context.form, signature(context)
    # A form without a revision matches no state, so it is refused like a stale one.
    action, step, revision = form.get("action"), form.get("step") or None, form.get("revision", "")
    if action == "retry":
        ops.retry(id, "new_key" in form, revision=revision, **signed)
    elif action == "skip":
        ops.skip(id, step, revision=revision, **signed)
    elif action == "undo":
        ops.undo(id, revision=revision, **signed)
    elif action == "release":
        ops.release(id, revision=revision, **signed)
    elif action == "resolve":
        ops.resolve(id, force=True, outcome=_outcome(context), revision=revision, **signed)
        return "Resolved. Nothing more will run for this transaction."
    elif action == "close_doubt" and step is not None:
        ops.resolve(id, step, outcome=_outcome(context), revision=revision, **signed)
        return "The doubt is closed."
    elif action == "close_message" and form.get("message"):
        ops.resolve(id, message=form["message"], revision=revision, **signed)
        return "The message is closed."
    elif action == "send":
        name, value = _message_name(context, id), parse_value(form.get("value", ""))
        if ops.send(id, name, value, key=form.get("key", "").strip() or None, revision=revision, **signed):
            return "The message is accepted."
        return "Nothing was sent: the transaction has had a message with that key."
    elif action == "forget" and "sure" in form:
        ops.forget(id, revision=revision, **signed)
        return "Its values are erased."
    else:
        raise UsageError("Choose one of the actions on this page, and answer all that its form asks.")
    return f"{action.capitalize()} recorded."
