"""The template environment. Every value is escaped, and what could mislead the eye is spelled out."""

import json
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from sagadsl.core.text import as_typed, printable
from sagadsl.dashboard import labels
from sagadsl.ops import advice, timeline, wording

MAX_VALUE = 20_000
MAX_LINE = 240


def _visible(value: object) -> object:
    """A right-to-left override in an id or an error must not rearrange what the operator reads."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def lines(text: object) -> Markup:
    """An error or a reason, with its line breaks."""
    return escape(as_typed(str(text)))


def first_line(text: str) -> str:
    line = text.strip().partition("\n")[0][:MAX_LINE]
    return line if line == text.strip() else f"{line} …"


def relative(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    return "just now" if seconds < 5 else f"{wording.duration(seconds)} ago"


def utc(moment: datetime) -> str:
    return f"{moment.isoformat(' ')[:19]} UTC"


def indented(value: object) -> Markup:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    if len(text) > MAX_VALUE:
        text = f"{text[:MAX_VALUE]}\n… and {len(text) - MAX_VALUE:,} more characters: sagadsl show --values"
    return lines(text)


templates = Environment(
    loader=PackageLoader("sagadsl.dashboard"),
    autoescape=True,
    auto_reload=False,
    finalize=_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(labels=labels, wording=wording, timeline=timeline, advice=advice)
templates.filters.update(
    lines=lines,
    first_line=first_line,
    relative=relative,
    utc=utc,
    indented=indented,
    duration=wording.duration,
    count=wording.count,
    number="{:,}".format,
)
