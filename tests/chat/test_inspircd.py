"""The bot on a modern network: TLS, services and IRCv3."""

import hashlib
import json
import ssl

import pytest
import trustme
from click.testing import CliRunner

from tests.chat import servers
from tests.chat.bots import NICK, ask, network
from unbraid.cli import main
from unbraid.testing.client import Client
from unbraid.testing.server import wait_until

PASSWORD = "correct-horse"


def tell_nickserv(client, request, answer):
    client.say("NickServ", request)
    client.expect(lambda event: event.nick == "NickServ" and answer in event.params[-1])


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    """A network on which the bot's account has a password and a certificate."""
    with servers.inspircd() as net:
        certificate = net.authority.issue_cert("bot.test")
        net.certificate = str(tmp_path_factory.mktemp("tls") / "bot.pem")
        certificate.private_key_and_cert_chain_pem.write_to_path(net.certificate)
        context = ssl.create_default_context(cafile=net.ca_file)
        context.load_cert_chain(net.certificate)
        with Client(net.tls_port, "keeper", context) as keeper:
            tell_nickserv(keeper, f"REGISTER {PASSWORD} keeper@services.test", "registered")
            tell_nickserv(keeper, "CERT ADD", "Added")
        yield net


def secure(net, *channels, **settings):
    return network(net.tls_port, *channels, tls=True, **settings)


def doctor(bot, settings):
    """The doctor's exit status, and its finding on the network."""
    arguments = ["doctor", "--json", "--config", str(bot.configure(settings).settings)]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    return result.exit_code, [each["text"] for each in findings if each["subject"] == "net"][-1]


def test_tls_is_verified_by_an_authority_or_a_fingerprint(net, bot, tmp_path):
    fingerprint = hashlib.sha256(net.der).digest().hex(":").upper()
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    for trust in ({"ca_file": net.ca_file}, {"fingerprint": fingerprint}):
        assert doctor(bot, secure(net, **trust)) == (0, "connected with TLS")
    for trust in ({}, {"ca_file": "other.pem"}, {"fingerprint": "00" * 32}):
        status, text = doctor(bot, secure(net, **trust))
        assert (status, text.startswith("cannot trust")) == (1, True)


def test_a_certificate_for_another_host_is_refused(net, bot):
    _, text = doctor(bot, secure(net, ca_file=net.ca_file, server="localhost"))
    assert "mismatch" in text


def test_sasl_external(net, bot):
    settings = {"certificate": net.certificate, "sasl": {"mechanism": "external"}}
    outcome = doctor(bot, secure(net, ca_file=net.ca_file, **settings))
    assert outcome == (0, "connected with TLS, logged in as keeper")


def test_sasl_plain_finishes_before_joining_a_channel_for_accounts_only(
    net, bot, person, monkeypatch
):
    monkeypatch.setenv("BOT_PASSWORD", PASSWORD)
    ana = person(net.port, "ana1", "#plain")
    ana.do("MODE #plain +R")
    sasl = {"account": "keeper", "password": {"env": "BOT_PASSWORD"}}
    process = bot.configure(secure(net, "#plain", ca_file=net.ca_file, sasl=sasl)).spawn()
    bot.await_joins()
    ana.send(f"WHOIS {NICK}")
    assert ana.expect(lambda event: event.command == "330").params[2] == "keeper"
    assert "bot" in ana.expect(lambda event: event.command == "335").params[-1]
    process.terminate()
    assert process.wait(30) == 0
    assert "logged in as keeper" in bot.log
    assert PASSWORD not in bot.log


@pytest.mark.parametrize("trusted", [True, False])
def test_a_failed_login_or_an_untrusted_server_stops_it_with_one_line(net, bot, trusted):
    sasl = {"account": "keeper", "password": "wrong-horse"}
    trust = {"ca_file": net.ca_file} if trusted else {}
    assert bot.configure(secure(net, sasl=sasl, **trust)).spawn().wait(60) == 1
    expected = "the SASL login failed" if trusted else "cannot trust"
    assert bot.log.splitlines()[-1].startswith(f"Error: net: {expected}")
    assert "horse" not in bot.log
    assert bot.sql("SELECT * FROM channel_lines") == []


def test_history_is_stored_once_and_its_commands_never_run(net, bot, person):
    ana = person(net.port, "ana2", "#history")
    ana.do("MODE #history +H 50:1d")
    expected = []
    for visit in (1, 2):
        ana.do(f"PRIVMSG #history :missed {visit}", "PRIVMSG #history :!help search")
        bot.configure(network(net.port, "#history")).start().await_joins(visit)
        assert "unanswered" in ask(ana, "#history", "!help unanswered")
        expected += [f"missed {visit}", "!help search", "!help unanswered"]
        bot.close()
        assert bot.texts() == expected
    assert not [event for event in ana.take_all() if event.command == "PRIVMSG"]


def test_accounts_and_reply_tags_are_kept_and_status_messages_are_not(net, bot, person):
    ana, bob = person(net.port, "ana3", "#tags"), person(net.port, "bob3", "#tags")
    tell_nickserv(ana, "REGISTER some-password ana@services.test", "registered")
    bob.do("CAP REQ :message-tags")
    bot.configure(network(net.port, "#tags")).start().await_joins()
    ana.do(f"MODE #tags +o {NICK}", "PRIVMSG #tags :which editor do you use?")
    msgid = bob.message_from("ana3").tags["msgid"]
    ana.do("PRIVMSG @#tags :for operators", "PRIVMSG +#tags :for the voiced")
    ana.say("#tags", "unrelated: my printer is on fire")
    bob.do(f"@+draft/reply={msgid} PRIVMSG #tags :a printer on fire, wow")
    query = "SELECT id, parent, account, text FROM channel_lines WHERE kind = 'message'"
    wait_until(lambda: len(bot.sql(query)) >= 3)
    question, _, reply = bot.sql(query)
    assert question[2:] == ("ana3", "which editor do you use?")
    assert reply[1:3] == (question[0], None)
