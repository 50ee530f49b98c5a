"""The built-in commands use only what docs/plugins.md documents."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/plugins.md").read_text("utf-8")
PLUGINS = sorted((ROOT / "plugins/unbraid_plugins").rglob("*.py"))


def names_in(text):
    return set(re.findall(r"`(?:\w+\.)?(\w+)[`(]", text))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.name, "*") for alias in node.names)


@pytest.mark.parametrize("path", PLUGINS, ids=lambda path: path.name)
def test_a_built_in_command_uses_only_documented_names(path):
    rows = re.findall(r"^\| `(unbraid[\w.]*)` \|(.*)", MANUAL, re.MULTILINE)
    documented = {(module, name) for module, row in rows for name in names_in(row)}
    ours = {(module, name) for module, name in imports(path) if module.split(".")[0] == "unbraid"}
    assert ours <= documented
    member = r"\bctx\.(?:(?:reader|bot|asker|corrections|own_lines)\.)?(\w+)"
    assert set(re.findall(member, path.read_text("utf-8"))) <= names_in(MANUAL)
