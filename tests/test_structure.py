"""The rules of docs/architecture.md that import-linter does not hold."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def modules():
    """By each module's name, all the nodes of its source."""
    return {
        ".".join(path.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(".__init__"): [
            *ast.walk(ast.parse(path.read_text("utf-8")))
        ]
        for folder in ("bot", "plugins")
        for path in (ROOT / folder).rglob("*.py")
    }


def imported(nodes, modules):
    """The modules that these nodes import, at the top or inside a function."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def test_no_modules_import_each_other(modules):
    graph = {name: set(imported(nodes, modules)) - {name} for name, nodes in modules.items()}
    assert len(list(TopologicalSorter(graph).static_order())) > len(graph) > 300


def test_only_the_archive_speaks_sql(modules):
    speakers = {
        name.split(".")[1]
        for name, nodes in modules.items()
        if any(each.startswith(("sqlalchemy", "sqlite3")) for each in imported(nodes, modules))
    }
    assert speakers == {"archive"}


def test_no_two_classes_have_one_name(modules):
    classes = (x for nodes in modules.values() for x in nodes if isinstance(x, ast.ClassDef))
    counts = Counter(each.name.lstrip("_") for each in classes)
    assert [name for name, count in counts.items() if count > 1] == []
