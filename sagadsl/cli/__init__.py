"""The `sagadsl` command."""

import io
import os
import sys
from typing import Any

import click

from sagadsl import system
from sagadsl.cli import changing, checking, diagram, keys, migrating, reading, running, serving
from sagadsl.cli.target import describe_failure, target_options
from sagadsl.core.errors import SagaError, UsageError
from sagadsl.core.text import printable
from sagadsl.engine.configuration.default_store import never_migrating


class _Commands(click.Group):
    """Turns every error into a line on stderr: exit 2 if the command was mistyped, else 1."""

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, Click would expand wildcards and variables in every word, an id or a reason included.
        return super().main(*args, **{"windows_expand_args": False, **options})

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with never_migrating():
                return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except UsageError as error:
            raise click.UsageError(printable(str(error))) from None
        except (SagaError, OSError) as error:
            if system.is_closed_pipe(error):  # The reader has seen enough, as `head` does.
                # Python flushes the output once more as it exits, and would complain of that too.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                raise SystemExit(1) from None
            raise click.ClickException(printable(str(error))) from None
        except Exception as error:
            raise click.ClickException(describe_failure(error)) from None


@click.group(
    "sagadsl",
    cls=_Commands,
    commands=[
        *reading.COMMANDS,
        *changing.COMMANDS,
        *running.COMMANDS,
        *migrating.COMMANDS,
        *keys.COMMANDS,
        checking.check,
        diagram.diagram,
        serving.dashboard,
    ],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "color": None if system.HAS_TEXT_STYLES else False,
    },
)
@click.version_option(package_name="sagadsl")
@target_options
def main() -> None:
    """See, recover and repair saga transactions.

    Start with `sagadsl list --attention`, then `sagadsl show ID`, which says what to run next.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            system.encode_output(stream)
