"""The template environment. Every value is escaped, and invisible characters are spelled out."""

import json
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sagadsl.core.text import printable
from sagadsl.dashboard import labels

MAX_VALUE = 20_000


def _visible(value: object) -> object:
    """A right-to-left override in an id or an error must not rearrange what the operator reads."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def relative(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    if seconds < 5:
        return "just now"
    return f"{labels.duration(seconds)} ago"


def value_lines(text: str) -> list[str]:
    """A stored value as indented JSON. It is never decoded, which would need the user's classes."""
    if len(text) > MAX_VALUE:
        return [text[:MAX_VALUE], f"… and {len(text) - MAX_VALUE:,} more characters: sagadsl show --values"]
    try:
        return json.dumps(json.loads(text), indent=2, ensure_ascii=False).split("\n")
    except (ValueError, RecursionError):
        return [text]


templates = Environment(
    loader=PackageLoader("sagadsl.dashboard"),
    autoescape=True,
    auto_reload=False,
    finalize=_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(labels=labels)
templates.filters.update(
    relative=relative,
    value_lines=value_lines,
    duration=labels.duration,
    count=labels.count,
    number="{:,}".format,
    short=lambda saga: saga.rpartition(".")[2],
)
