"""The `sagadsl` command."""

import io
import sys
from typing import Any

import click

from sagadsl.cli import changing, checking, diagram, migrating, reading, running
from sagadsl.cli.target import describe_failure, target_options
from sagadsl.core.errors import SagaError, UsageError
from sagadsl.core.text import printable
from sagadsl.engine.default_store import never_migrating


class _Commands(click.Group):
    """Turns every error into a line on stderr: exit 2 if the command was mistyped, else 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with never_migrating():
                return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except UsageError as error:
            raise click.UsageError(printable(str(error))) from None
        except (SagaError, OSError) as error:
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
        checking.check,
        diagram.diagram,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="sagadsl")
@target_options
def main() -> None:
    """See, recover and repair saga transactions.

    Start with `sagadsl list --attention`, then `sagadsl show ID`, which says what to run next.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id may hold what the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
