"""The `unbraid` command as a whole."""

import os
import stat
import subprocess
import sys
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from tests.archive.invented import NOON, said, store
from unbraid import config
from unbraid.archive import Archive
from unbraid.cli import main

HEAVY = {"numpy", "sqlalchemy", "sklearn", "scipy", "flask", "rich", "irc", "alembic", "jax"}


def run_and_list_imports(*words):
    command = [sys.executable, "-X", "importtime", "-m", "unbraid", *words]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    return ran.stdout, {row.split("|")[-1].strip() for row in ran.stderr.splitlines()}


def test_help_imports_nothing_heavy_and_lists_every_command():
    shown, imported = run_and_list_imports("--help")
    assert "click" in imported
    assert not imported & HEAVY
    assert all(f"\n  {name} " in shown for name in main.list_commands(None))


def test_version():
    assert version("unbraid") in CliRunner().invoke(main, ["--version"]).stdout


@pytest.mark.parametrize(
    "words",
    ["threads", "unanswered", "stats", "show t2", "report --since 2000", "search fix", "faq"],
)
def test_a_query_imports_nothing_heavy(tmp_path, words):
    with Archive.open(tmp_path / "a.db", create=True) as archive:
        asking = "how do I fix my disk? it fails with an error"
        store(archive, said("ana hi", f"bo {asking}"))
        store(archive, said(f"cy {asking}", start=NOON + 86_400))
    shown, imported = run_and_list_imports(*words.split(), "--archive", archive.path)
    assert "disk" in shown or words.startswith(("stats", "report"))
    ranks_lines = words.startswith(("search", "faq"))  # They combine the index's lists as arrays.
    assert imported & HEAVY == ({"sqlalchemy", "numpy"} if ranks_lines else {"sqlalchemy"})


def test_shell_completion():
    asked = {"_UNBRAID_COMPLETE": "bash_complete", "COMP_WORDS": "unbraid imp", "COMP_CWORD": "1"}
    assert CliRunner().invoke(main, env=asked, prog_name="unbraid").stdout == "plain,import\n"


def test_init_writes_private_settings_that_load_and_replaces_none(tmp_path):
    path = tmp_path / "new/unbraid.toml"
    assert CliRunner().invoke(main, ["init", str(path)]).exit_code == 0
    assert config.load(path).networks[0].tls
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("# mine")
    assert "exists" in CliRunner().invoke(main, ["init", str(path)]).stderr
    assert path.read_text() == "# mine"


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_listed_command_is_in_the_module_named_for_it(name):
    shown = CliRunner().invoke(main, [name, "--help"], prog_name="unbraid")
    assert shown.stdout.startswith(f"Usage: unbraid {name} [OPTIONS]")
    assert shown.stdout.count("\n  -") > 1 or name == "init"
