"""Settings: what a file may say, and the one line that a wrong file gets."""

import re
import tomllib
from importlib.resources import files

import pytest

from unbraid import config
from unbraid.errors import UnbraidError

NETWORK = '[[networks]]\nname = "n"\nserver = "127.0.0.1"\n'
CHANNEL = NETWORK + '[[networks.channels]]\nname = "#c"\n'


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "unbraid.toml").write_text(text, encoding)
    return config.load(tmp_path / "unbraid.toml")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("archiv = 'x'", "unknown setting `archiv`"),
        ("[defaults]\nreplies = 'loud'", "defaults.replies"),
        ("[defaults]\nretention_days = 0", "defaults.retention_days"),
        (NETWORK + "port = '6667'", "networks[0].port"),
        (NETWORK + "nick = 'two words'", "networks[0].nick: Expected one word"),
        (NETWORK + "password = {vault = 'x'}", "networks[0].password"),
        (NETWORK + "ca_file = 7", "networks[0].ca_file"),
        (NETWORK + "[[networks.channels]]\nname = 'c'", "name: Expected a channel's name"),
        (CHANNEL + "pubic = true", "networks[0].channels[0]: unknown setting `pubic`"),
        (CHANNEL + '[[networks.channels]]\nname = "#C"', "#C is listed twice"),
        ("[[networks]]\nname = 'n'", "missing setting `server`"),
        ("[defaults.options.sp_mm]\nm = 3", "sp_mm"),
        ("[defaults.options.digest]\nfoo = 3", "foo"),
        ('archive = "a\\u0000"', "archive: Expected a path"),
        (NETWORK + "password = {env = 'A', flie = 'b'}", "networks[0].password"),
        ("archive = ", "Invalid value"),
    ],
)
def test_a_wrong_setting_gets_one_line_that_names_it(tmp_path, text, named):
    with pytest.raises(UnbraidError) as refusal:
        load(tmp_path, text)
    assert named in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_a_channel_inherits_the_defaults_that_it_does_not_set(tmp_path):
    defaults = "[defaults]\nprefix = '.'\ngreet = true\noptions.pause.seconds = 9\n"
    settings = load(
        tmp_path, defaults + CHANNEL + "greet = false\noptions.sp_nn.m = 3", "utf-8-sig"
    )
    channel = settings.channel("N", "#C")
    assert (channel.prefix, channel.greet) == (".", False)
    assert channel.options == {"pause": {"seconds": 9}, "sp_nn": {"m": 3}}
    assert settings.channel("n", "#other").greet


def test_paths_start_from_the_files_folder(tmp_path):
    settings = load(tmp_path, "archive = 'a.db'\n[defaults.options.blend]\nmodel = 'blend.npz'")
    assert settings.archive == tmp_path / "a.db"
    assert settings.defaults.options["blend"]["model"] == str(tmp_path / "blend.npz")


def test_secrets_come_from_a_file_or_the_environment_and_are_never_shown(tmp_path, monkeypatch):
    (tmp_path / "key.txt").write_text("sesame\n")
    monkeypatch.setenv("PASS", "hunter2")
    text = CHANNEL.replace("[[networks.c", "password = {env = 'PASS'}\n[[networks.c")
    network = load(tmp_path, text + "key = {file = 'key.txt'}").networks[0]
    assert (network.password.reveal(), network.channels[0].key.reveal()) == ("hunter2", "sesame")
    assert "swordfish" not in repr(load(tmp_path, NETWORK + "password = 'swordfish'"))


def test_every_commented_line_of_the_example_is_a_valid_setting():
    example = files("unbraid").joinpath("example.toml").read_text()
    settings = config.parse(tomllib.loads(re.sub(r"(?m)^# (\w+ = )", r"\1", example)))
    assert settings.networks[0].channels[0].retention_days == 365
