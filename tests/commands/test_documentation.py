"""Help examples and the manual's examples run, and the manual lacks no command."""

import re
import subprocess
import sys
import tomllib
from configparser import ConfigParser
from pathlib import Path

import pytest

from tests.commands.talk import LOCKED, SIDEWAYS, UPLOADS, entries, play
from unbraid.commands.loading import load_commands
from unbraid.config import Settings

DOCS = Path(__file__).parents[2] / "docs"
COMMANDS = load_commands(Settings())
REFUSALS = re.compile(r"Usage:|No\b|Nobody|Nothing|Not done|Only|There is no t|That command failed")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_examples_work(bot, name):
    """They speak of a channel whose t1 is solved, and whose t41 asks the same again."""
    play(bot, LOCKED)
    bot.say("quill", "!solved")
    play(bot, UPLOADS)
    play(bot, SIDEWAYS)
    for _ in range(40 - len(entries(bot))):
        bot.join("pim", operator=True)
    again = [
        ("pim", "the importer tells me database is locked, why is that?"),
        ("marla", "pim: is it on a network share? See #4103, ORB-17 and https://example.org/nfs"),
        ("pim", "marla: it is, yes"),
    ]
    assert play(bot, again) == "t41"
    play(bot, [("odo", LOCKED[0][1])])
    bot.say("pim", "!retitle t41 Locked again")
    for said in ("#agreed we release on Friday", "#action marla to tag it", "!watch uploads"):
        bot.say("pim", said)
    assert COMMANDS[name].examples
    for example in COMMANDS[name].examples:
        reply = bot.ask("pim", f"!{example}")
        assert example.split()[0] == name
        assert reply
        assert not REFUSALS.match(reply)
    assert len(bot.say("pim", f"!help {name}")) == 1


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented_with_its_arguments(name):
    manual = (DOCS / "commands.md").read_text("utf-8").replace("\\|", "|")
    assert f"| `{f'!{name} {COMMANDS[name].usage}'.strip()}` |" in manual
    assert COMMANDS[name].description


def test_the_manuals_plugin_installs_and_passes_its_own_tests(tmp_path):
    page = (DOCS / "plugins.md").read_text("utf-8")
    files = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    project = tomllib.loads(files["pyproject.toml"])["project"]
    info = tmp_path / "example-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    points = ConfigParser()
    points.read_dict(project["entry-points"])
    with (info / "entry_points.txt").open("w") as file:
        points.write(file)
    run = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    result = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in result.stdout, result.stdout
