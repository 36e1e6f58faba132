"""Which folder a piece of code belongs to, and so where its default store is."""

import os
import sys
import sysconfig
from pathlib import Path

from sagadsl import system
from sagadsl.core.naming import Source, script_name

IN_FOLDER = Path(".sagadsl", "store.db")
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


def store_of(source: Source) -> Path | None:
    """The default store of a module or a script, or None if the code has no file of its own."""
    if source.file is None:
        return None
    folder, name = _imported_from(Path(source.file), source.imported_as)
    if folder.is_file():  # The code is in a zip file, as is that of each program that pip makes on Windows.
        folder = folder.parent
    if _is_installed(folder):
        return system.state_folder() / "sagadsl" / _package(folder, name) / IN_FOLDER.name
    if folder == Path(sysconfig.get_path("stdlib")).resolve():  # A REPL gives its own file as `__file__`.
        return None
    return (folder.parent if folder.name == "src" else folder) / IN_FOLDER


def installed_in(source: Source) -> Path | None:
    """The `site-packages` folder that holds the code, if one does."""
    folders = Path(source.file).parents if source.file else ()
    return next((folder.resolve() for folder in folders if folder.name in _PACKAGE_FOLDERS), None)


def nearest_store(start: Path) -> Path | None:
    """The default store that exists in this folder or in the closest one above it."""
    stores = (folder / IN_FOLDER for folder in (start, *start.parents))
    return next(filter(os.path.exists, stores), None)


def _imported_from(file: Path, name: str | None) -> tuple[Path, str]:
    """The folder that holds a file's top-level package, and the file's dotted name from there."""
    if name is None:
        file = file.resolve()  # Python, too, follows a link to a script.
        name = script_name(str(file))
    folder = file.parent.parent if file.stem == "__init__" else file.parent
    for package in reversed(name.split(".")[:-1]):
        if folder.name == package:
            folder = folder.parent
    return folder.resolve(), name


def _is_installed(folder: Path) -> bool:
    """Such a folder is shared by many applications, and an upgrade may replace it."""
    return (
        not _PACKAGE_FOLDERS.isdisjoint(folder.parts)
        or folder == Path(sysconfig.get_path("scripts")).resolve()
        or hasattr(sys, "frozen")
    )


def _package(folder: Path, name: str) -> str:
    """The top-level package. A namespace is shared between applications, so it is the one below that."""
    parts = name.split(".")
    for depth in range(1, len(parts)):
        if folder.joinpath(*parts[:depth], "__init__.py").exists():
            return ".".join(parts[:depth])
    return ".".join(parts[:2])
