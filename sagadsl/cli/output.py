"""Writing to the terminal. Everything passes through here, so stored text cannot drive it."""

import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from functools import wraps
from typing import Any

import click

from sagadsl.core.text import printable

WIDEST_COLUMN = 48  # A longer cell is never cut, but does not push the other rows apart.


def json_option(command: Callable[..., None]) -> Callable[..., None]:
    """Under `--json`, stdout is for `say_json` alone: what the application prints goes to stderr."""

    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @wraps(command)
    def guarded(as_json: bool, **options: Any) -> None:
        click.get_current_context().meta["stdout"] = sys.stdout
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            command(as_json=as_json, **options)

    return guarded


def say(line: str = "", *, err: bool = False, bold: bool = False) -> None:
    line = printable(line)
    click.echo(click.style(line, bold=True) if bold else line, err=err)


def say_json(value: object) -> None:
    """An iterator is printed as an array, an item at a time, so that a long one takes no memory."""
    stdout = click.get_current_context().meta["stdout"]
    encode = json.JSONEncoder(indent=2 if stdout.isatty() else None, default=datetime.isoformat).encode
    if isinstance(value, Iterator):
        stdout.write("[")
        stdout.writelines(f"{',' if number else ''}\n{encode(item)}" for number, item in enumerate(value))
    click.echo("]" if isinstance(value, Iterator) else encode(value), stdout)


class Lines(str):
    """The last cell of a row, if its line breaks are to be shown. Further lines are set in below it."""


def table(rows: Iterable[Sequence[object]], heading: Sequence[str] = (), indent: str = "") -> None:
    """A row that is plain text runs across the columns."""
    lines = list(itertools.chain([heading] * bool(heading), rows))
    cells = [row if isinstance(row, str) else list(map(_first_line, row)) for row in lines]
    columns = zip(*(row for row in cells if isinstance(row, list)), strict=True)
    widths = [min(WIDEST_COLUMN, max(map(len, column))) for column in columns]
    for number, (row, given) in enumerate(zip(cells, lines, strict=True)):
        line = row if isinstance(row, str) else "  ".join(map(str.ljust, row, widths)).rstrip()
        say(indent + line, bold=bool(heading) and number == 0)
        for further in given[-1].expandtabs().split("\n")[1:] if isinstance(given[-1], Lines) else ():
            say(f"{indent}    | {further}")


def _first_line(cell: object) -> str:
    return printable(cell.expandtabs().partition("\n")[0] if isinstance(cell, Lines) else str(cell))


@contextmanager
def progress(label: str, length: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar on stderr, if that is a terminal. Yields the function that advances it."""
    hidden = not sys.stderr.isatty() or (length is not None and length < 2)
    endless = itertools.count() if length is None else None
    with click.progressbar(endless, length, label, hidden=hidden, show_pos=True, file=sys.stderr) as bar:
        yield bar.update
