"""The manual covers the product, and its examples run."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.archive.invented import chatter, sql, store
from unbraid import config
from unbraid.archive import Archive
from unbraid.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
SECTIONS = [config.Settings, config.Network, config.Sasl, config.Channel, config.Web]


def page(name):
    return PAGES[ROOT / name]


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.parametrize(
    "setting", sorted({n for part in SECTIONS for n in part.__struct_fields__})
)
def test_every_setting_is_documented(setting):
    assert f"`{setting}`" in page("docs/settings.md")


@pytest.mark.parametrize("command", sorted(main.list_commands(None)))
def test_every_terminal_command_is_documented(command):
    assert any(re.search(rf"unbraid {command}\b", text) for text in PAGES.values())


def test_the_readme_lists_every_page():
    assert [
        p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in page("README.md")
    ] == []


@pytest.mark.parametrize("path", [*sorted(PAGES), ROOT / "CHANGELOG.md"], ids=lambda p: p.name)
def test_links_lead_somewhere(path):
    markdown = path.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!<?http)([^)#\s]*)#?([^)\s]*)\)", markdown):
        linked = (path.parent / target).resolve() if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_example_settings_load():
    [example] = examples("docs/settings.md", "toml")
    assert config.parse(tomllib.loads(example)).networks[0].channels[0].retention_days == 365


def test_the_library_example_runs_without_irc_or_a_database():
    [example] = examples("docs/library.md", "python")
    alone = "import sys; assert not {'irc', 'sqlalchemy', 'sklearn'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", example + alone], check=True)


def test_the_views_have_the_documented_columns_and_the_queries_run(tmp_path):
    with Archive.open(tmp_path / "a.db", create=True) as archive:
        store(archive, chatter(100))
    views = re.findall(r"\| `(channel_\w+)` \| (.*) \|", page("docs/archive.md"))
    assert len(views) == 4
    for view, columns in views:
        actual = [row[1] for row in sql(archive.path, f"PRAGMA table_info({view})")]
        assert re.findall(r"`(\w+)`", columns) == actual
    [queries] = examples("docs/archive.md", "sql")
    assert any([sql(archive.path, query) for query in queries.split(";")])  # noqa: C419
