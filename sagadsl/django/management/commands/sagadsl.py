"""`manage.py sagadsl COMMAND`: the `sagadsl` command, with the project's store and sagas."""

import argparse
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from sagadsl.cli import main
from sagadsl.cli.target import Target
from sagadsl.django.options import has_usual_store
from sagadsl.engine.configuration import settings
from sagadsl.store.base import Store
from sagadsl.system import shell_word


class _Project(Target):
    def open(self) -> Store:
        # Nobody has typed this store's name, so if it is missing, the project has only not used it yet.
        if self.store is None and not self.apps and has_usual_store():
            settings.active().open_store().open()
        return super().open()


def _run(arguments: list[str], script: str, django_options: Sequence[str] = ()) -> None:
    """This always ends in SystemExit."""
    start = ["python", script] if script.endswith("manage.py") else ["django-admin"]
    program = " ".join(map(shell_word, [*start, "sagadsl", *django_options]))
    main(arguments, prog_name=program, obj=_Project(program=program, has_code=True))


class Command(BaseCommand):
    help = "See, recover and repair saga transactions, or run a worker."
    requires_system_checks = ()

    def run_from_argv(self, argv: list[str]) -> None:
        # Django has acted on these two already.
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--settings")
        parser.add_argument("--pythonpath")
        taken, arguments = parser.parse_known_args(argv[2:])
        _run(arguments, argv[0], [f"--{name}={value}" for name, value in vars(taken).items() if value])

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
