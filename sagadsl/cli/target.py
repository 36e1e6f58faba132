"""What a command works on: `--store` and `--app`, which may come before or after its name."""

import importlib
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import click

from sagadsl.core.errors import UsageError
from sagadsl.core.naming import script_name
from sagadsl.core.text import describe, printable
from sagadsl.engine.configuration import settings
from sagadsl.engine.configuration.homes import nearest_store
from sagadsl.store.base import Store
from sagadsl.store.location import pinned

F = TypeVar("F", bound=Callable[..., Any])


def describe_failure(error: BaseException) -> str:
    """An exception and where it was raised, in place of a traceback."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[0] != "<"]
    if isinstance(error, SyntaxError) or not frames:
        return describe(error)
    return printable(f"{describe(error)} ({frames[-1].filename}, line {frames[-1].lineno})")


def import_app(given: str) -> ModuleType:
    """Import `shop.sagas`, `shop/sagas.py` or `shop.sagas:app`, looking in the working directory first."""
    drive, rest = os.path.splitdrive(given.strip())
    name, folders = drive + rest.partition(":")[0], [os.getcwd()]
    if name.endswith(".py") and os.path.isfile(name):
        file = Path(name).absolute()
        name = script_name(str(file))  # This is the name under which the store knows a script.
        folders.insert(0, str(file.parents[name.count(".")]))
    else:
        name = os.path.normpath(name.removesuffix(".py")).replace(os.sep, ".")
    missing = UsageError(f"There is no module {given!r} in {os.getcwd()} or among the installed packages.")
    if not all(name.split(".")):
        raise missing
    sys.path[:0] = folders
    if store := nearest_store(Path.cwd()):
        # The application's folder comes last, so that it hides no module that would be found without it.
        sys.path += [str(store.parents[1]), str(store.parents[1] / "src")]
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise missing from None
        raise click.ClickException(f"Importing {printable(name)} failed: {describe_failure(error)}") from None


@dataclass
class Target:
    store: str | None = None
    apps: list[str] = field(default_factory=list)
    program: str = "sagadsl"  # how a suggested command begins
    has_code: bool = False  # whether the program has imported the application, so that --app is not needed

    def require_app(self) -> None:
        if not (self.apps or self.has_code):
            raise click.UsageError("Missing option '--app': the module that defines your sagas.")

    def load(self) -> None:
        """Import the application. `--store` beats the store that it configures, which beats SAGADSL_STORE."""
        location = None if self.store is None else pinned(self.store)
        if location is not None:  # The application may use the store as it is imported.
            settings.configure(store=location)
        for app in self.apps:
            import_app(app)
        if location is not None:
            settings.configure(store=location)

    def open(self) -> Store:
        """The store, which must exist: a mistyped path must not look like a store with no trouble in it."""
        self.load()
        return settings.active().existing_store()


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    target = context.find_root().ensure_object(Target)
    if option.name == "app":
        target.apps += value
    elif value is not None:
        target.store = value


def target_options(command: F) -> F:
    store = click.option(
        "--store",
        metavar="STORE",
        callback=_remember,
        expose_value=False,
        help="A path or a URL.  [default: the app's, else SAGADSL_STORE, else .sagadsl/store.db in the "
        "app's folder, or in or above this one]",
    )
    app = click.option(
        "--app",
        metavar="MODULE",
        multiple=True,
        callback=_remember,
        expose_value=False,
        help="The module that defines your sagas, found from the working directory. May be repeated.",
    )
    return store(app(command))


def with_target(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--store` and `--app`, and pass it the Target."""
    return target_options(click.pass_obj(command))
