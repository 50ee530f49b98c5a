"""`run`'s options, `doctor` and `demo`."""

import re
import urllib.request
from http.cookiejar import CookieJar

import pytest
from click.testing import CliRunner

from tests.chat import servers
from tests.chat.bots import UNBRAID, ask, network
from unbraid.cli import main
from unbraid.cli.networks import NetworkChoice
from unbraid.testing.server import HOST, wait_until

NOTHING = dict.fromkeys(["server", "port", "no_tls", "nick", "network", "archive_path"])
SETTINGS = """
defaults = {prefix = "."}
[[networks]]
name = "one"
server = "127.0.0.1"
password = "pw"
channels = [{name = "#a", greet = true}, {name = "#b"}]
[[networks]]
name = "two"
server = "127.0.0.2"
channels = [{name = "#a"}]
"""


def chosen(tmp_path, **options):
    (tmp_path / "u.toml").write_text(SETTINGS)
    return NetworkChoice(
        **NOTHING | {"channels": ()} | options, config_path=tmp_path / "u.toml"
    ).load()[1]


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def browse(link):
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
    with urllib.request.build_opener(*handlers).open(link) as page:
        return page.read()


def test_the_settings_networks_all_run_unless_one_is_chosen(tmp_path):
    assert [each.name for each in chosen(tmp_path)] == ["one", "two"]
    assert [each.name for each in chosen(tmp_path, network="TWO")] == ["two"]


def test_options_override_a_configured_network_and_keep_its_channels_settings(tmp_path):
    [one] = chosen(tmp_path, server=HOST, nick="other", channels=("#A", "#new", "#NEW"))
    assert (one.name, one.nick, one.tls) == ("one", "other", True)
    assert [(each.prefix, each.greet) for each in one.channels] == [(".", True), (".", False)]


def test_another_server_gets_no_configured_password(tmp_path):
    [other] = chosen(tmp_path, server="127.0.0.3", channels=("#a",))
    assert other.password is None


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "give --server"),
        (["--server", HOST], "give --channel"),
        (["--server", HOST, "--channel", "python"], "'#python'"),
        (["--server", HOST, "--channel", "#a,#b"], "'#python'"),
        (["--server", HOST, "--channel", "#a", "--nick", "a b"], "--nick"),
        (["--network", "nowhere"], "no network named nowhere"),
    ],
)
def test_a_wrong_option_gets_one_line(arguments, advice):
    result = invoke("run", *arguments)
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
    assert advice in result.output


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"password": {"env": "UNBRAID_UNSET"}}, "UNBRAID_UNSET"),
        ({"sasl": {"account": "a"}}, "needs sasl.password"),
        ({"sasl": {"mechanism": "external"}}, "needs a certificate"),
        ({"certificate": "bot.pem"}, "needs tls"),
        ({"tls": True, "fingerprint": "00"}, "SHA-256"),
        ({"tls": True, "ca_file": "missing.pem"}, "missing.pem"),
        ({"tls": True, "certificate": "unbraid.toml"}, "PEM"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_anything_is_made(
    server, bot, settings, advice
):
    result = invoke("run", "--config", bot.configure(network(server.port, **settings)).settings)
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
    assert advice in result.output
    assert not bot.archive.exists()


def test_doctor_passes_a_good_setup_without_joining_and_suggests_a_topic(server, bot):
    bot.configure(network(server.port, {"name": "#c", "retention_days": 30}, password="pw"))
    bot.settings.chmod(0o644)
    result = invoke("doctor", "--config", bot.settings)
    assert result.exit_code == 0
    for expected in ("connected without TLS", "logged for 30 days", "chmod 600", "in the clear"):
        assert expected in result.output
    assert not server.ircd.channels
    assert not bot.archive.exists()


def test_tls_to_a_plain_port_says_what_to_do(server, bot):
    bot.configure(network(server.port, tls=True))
    assert "--no-tls" in invoke("doctor", "--config", bot.settings).output


def test_doctor_reports_every_problem(bot):
    bot.configure(network(servers.free_ports(1)[0], {"name": "#c", "tagger": "sp_none"}))
    bot.archive.write_text("a shopping list, long enough to be read as a database's header")
    result = invoke("doctor", "--config", bot.settings)
    assert result.exit_code == 1
    assert re.findall(r"^problem (\w+)", result.output, re.M) == ["settings", "archive", "net"]


def test_the_demo_shows_real_replies_and_stays_for_a_visitor(bot, person, tmp_path):
    with servers.process([*UNBRAID, "demo", "--stay", "--archive", bot.archive], tmp_path) as demo:
        [output] = tmp_path.glob("*.out")
        link = wait_until(lambda: re.search(r"Web +(\S+)\n", output.read_text()), 60)[1]
        replies = re.findall(r"<unbraid.*?> (.*)", output.read_text())
        assert any("database is locked" in reply for reply in replies)
        catchup = " ".join(re.findall(r"<unbraid to noor> (.*)", output.read_text()))
        for news in ("larkbot: 2 pushes", "For you", "sunniva", "odalys decided", "[solved]"):
            assert news in catchup
        port = int(re.search(r"port (\d+), no TLS", output.read_text())[1])
        assert "HEIC" in ask(person(port, "visitor", "#larkspur"), "#larkspur", "!summary wren")
        assert b"larkspur" in browse(link)
        demo.terminate()
        assert demo.wait(30) == 0
    assert len(bot.sql("SELECT * FROM channel_threads")) >= 4
    assert len(bot.sql("SELECT * FROM channel_topics")) >= 2
    assert "exists" in invoke("demo", "--archive", bot.archive).output


def test_run_can_serve_the_web_archive_too(server, bot):
    [port] = servers.free_ports(1)
    bot.configure(network(server.port, {"name": "#c", "public": True}))
    bot.settings.write_text(f"{bot.settings.read_text()}web = {{port = {port}}}\n")
    bot.spawn("--config", bot.settings, "--serve")
    bot.await_joins()
    link = wait_until(lambda: re.search(r"web archive is at (\S+)\n", bot.log))[1]
    assert b"#c" in browse(link)
