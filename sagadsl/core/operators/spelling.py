"""The ways in which an operator may name a call, a message or a saga."""

from collections import Counter
from collections.abc import Collection, Mapping

from sagadsl.core import events
from sagadsl.core.events import NO_FACTS
from sagadsl.core.history import History

MOST_NAMED = 20  # in one message


def name_for(index: int, name: str, history: History) -> str:
    """What to type for a call: with its index if the name alone could mean another, or be a repeat."""
    is_alone = sum(call.name == name for call in history.calls) == 1
    return name if is_alone and not was_skipped(name, history) else f"{name}#{index}"


def was_skipped(name: str, history: History) -> bool:
    return any(
        kind == events.SKIPPED and index is not None and history.calls[index].name == name
        for kind, index, *_ in history.events
    )


def listed(candidates: Mapping[int, str]) -> str:
    return ", ".join([f"{name}#{number}" for number, name in candidates.items()][:MOST_NAMED]) or "none"


def _spellings(index: int, name: str, history: History) -> set[str]:
    intent = history.calls[index].intent if index < len(history.calls) else NO_FACTS
    handlers = [intent[role] for role in ("compensation", "confirm") if intent.get(role)]
    # A name that is also a step's means that step.
    taken = {call.name.lower() for call in history.calls if call.name != name}
    words = {word.lower() for word in (name, *handlers)}
    return {str(index), *words, *(f"{word}#{index}" for word in words)} - taken


def calls_meant(text: str, candidates: Mapping[int, str], history: History) -> list[int]:
    """A call is given as its index, or by its own name or a handler's, with or without "#index"."""
    found = [i for i, name in candidates.items() if text in (name, f"{name}#{i}", f"#{i}")]
    return found or [i for i, name in candidates.items() if text.lower() in _spellings(i, name, history)]


def messages_meant(text: str, unreceived: Mapping[int, str], keys: Mapping[int, str | None]) -> list[int]:
    """A message is given as its number, its name, "name#number" or its key."""
    # A number is looked for among them all, so that a command that is run twice cannot land on another.
    return [number for number in keys if text in (str(number), f"#{number}")] or [
        number
        for number, name in unreceived.items()
        if text.lower() in (name.lower(), f"{name.lower()}#{number}") or text == keys.get(number)
    ]


def _endings(saga: str) -> list[str]:
    """A saga's name with ever more of its module, shortest first. A name like "checkout v1.2" has none."""
    parts = saga.split(".")
    is_a_path = parts[-1].isidentifier() and len(saga.split()) == 1
    return [".".join(parts[start:]) for start in reversed(range(len(parts)))] if is_a_path else [saga]


def sagas_meant(text: str, stored: Collection[str]) -> list[str]:
    """A full name is exact. Otherwise some or all of the module may be left out, in any letter case."""
    if text in stored:
        return [text]
    typed = {text.casefold(), text.replace(":", ".").casefold()}
    whole = [saga for saga in stored if saga.casefold() in typed]
    return whole or [saga for saga in stored if not typed.isdisjoint(map(str.casefold, _endings(saga)))]


def short_saga_names(stored: Collection[str]) -> dict[str, str]:
    """For each, the shortest name that means no other."""
    uses = Counter(ending.casefold() for saga in stored for ending in _endings(saga))
    return {saga: next((one for one in _endings(saga) if uses[one.casefold()] == 1), saga) for saga in stored}
