"""`manage.py sagadsl COMMAND`: the `sagadsl` command, with the project's store and sagas."""

import argparse
import os
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from sagadsl.cli import main
from sagadsl.cli.target import Target


class _Project(Target):
    def require_app(self) -> None:
        """Django has imported the sagas."""


def _run(arguments: list[str], program: str) -> None:
    """This always ends in SystemExit."""
    main(arguments, prog_name=f"{os.path.basename(program)} sagadsl", obj=_Project())


class Command(BaseCommand):
    help = "See, recover and repair saga transactions, or run a worker."
    requires_system_checks = ()

    def run_from_argv(self, argv: list[str]) -> None:
        # Django has acted on these two already.
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--settings")
        parser.add_argument("--pythonpath")
        _run(parser.parse_known_args(argv[2:])[1], argv[0])

    def print_help(self, prog_name: str, subcommand: str) -> None:
        _run(["--help"], prog_name)

    # The rest is for call_command().

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("args", nargs=argparse.REMAINDER)

    def handle(self, *args: str, **options: Any) -> None:
        try:
            with redirect_stdout(self.stdout._out), redirect_stderr(self.stderr._out):
                _run(list(args), "manage.py")
        except SystemExit as ending:
            if ending.code:
                raise CommandError(f"sagadsl exited with {ending.code}.", returncode=ending.code) from None
