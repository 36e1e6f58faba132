"""No two files of the library import each other, directly or in a ring, even for types or in a function."""

import ast
from graphlib import CycleError, TopologicalSorter

import pytest

from tests.support.servers import ROOT


def imports(root):
    """For each module of the package in this folder, those of the package that it names."""
    files = {
        ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in root.rglob("*.py")
    }

    def named(path):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                for alias in node.names:
                    yield inner if (inner := f"{node.module}.{alias.name}") in files else node.module

    return {module: set(named(path)) & files.keys() for module, path in files.items()}


def test_no_files_import_each_other():
    TopologicalSorter(imports(ROOT / "sagadsl")).prepare()


def test_a_ring_is_found_although_one_import_is_only_for_types(tmp_path):
    (package := tmp_path / "shop").mkdir()
    (package / "a.py").write_text("from shop import b")
    (package / "b.py").write_text("if TYPE_CHECKING:\n    from shop.a import Order")
    with pytest.raises(CycleError):
        TopologicalSorter(imports(package)).prepare()
