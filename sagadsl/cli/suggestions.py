"""The advice of `ops.advice` as commands that can be pasted."""

from collections.abc import Iterator, Sequence

import click

from sagadsl.cli.target import Target
from sagadsl.ops import Record
from sagadsl.ops.advice import Advice, advice
from sagadsl.system import shell_word

MOST_AT_ONCE = 10  # doubts, and messages


def _target() -> Target:
    context = click.get_current_context(silent=True)
    return (context and context.find_object(Target)) or Target()


def _words(record: Record, item: Advice) -> Iterator[str]:
    if item.verb == "send" and record.wait:
        yield from (record.wait.names[0] if len(record.wait.names) == 1 else "NAME", "VALUE")
        yield from ("--key", "KEY")
    if item.step:
        yield from ("--step", record.name_for(item.step.index, item.step.name))
    if item.message:
        yield from ("--message", str(item.message.number))
    if item.force:
        yield "--force"
    if item.outcome:
        yield from ("--outcome", item.outcome)
    if item.new_key:
        yield "--new-key"


def _command(record: Record, item: Advice, where: Sequence[str]) -> list[str]:
    if item.verb == "recover":
        return [*(() if "--app" in where or _target().has_code else ("--app", "MODULE")), *where]
    if item.verb == "show" and record.blocked_by:
        id, words = record.blocked_by.id, []
    else:
        id, words = record.id, [*_words(record, item), "--reason", "WHY"]
    given = 2 if item.verb == "send" else 0
    arguments, options = [id, *words[:given]], [*words[given:], *where]
    looks_like_an_option = any(word.startswith("-") for word in arguments)
    return [*options, "--", *arguments] if looks_like_an_option else [*arguments, *options]


def next_commands(record: Record, where: Sequence[str]) -> list[tuple[str, str]]:
    """When to run what. `where` are the options that lead to the same store."""
    later_doubts, later_messages = (
        set(list(record.doubts)[MOST_AT_ONCE:]),
        list(record.unreceived)[MOST_AT_ONCE:],
    )
    return [
        (item.when, " ".join([_target().program, item.verb, *map(shell_word, _command(record, item, where))]))
        for item in advice(record)
        if not (item.verb == "resolve" and item.step and item.step.index in later_doubts)
        if not (item.message and item.message.number in later_messages)
    ]
