"""Strict transport security, and what else a login leaves behind."""

import hashlib
import socket
from threading import Thread

import pytest

from tests.chat import servers
from tests.chat.bots import NICK, network
from tests.chat.test_inspircd import doctor
from unbraid.chat import reconnect
from unbraid.chat.server_notes import ServerNotes
from unbraid.chat.tls import sts_numbers
from unbraid.errors import UnbraidError
from unbraid.testing.server import HOST, wait_until


@pytest.fixture(scope="module")
def net():
    with servers.inspircd(sts=True) as net:
        yield net


def plain(net, port=None):
    fingerprint = hashlib.sha256(net.der).hexdigest()
    return network(port or net.port, server="localhost", fingerprint=fingerprint)


def test_a_plain_connection_is_upgraded_and_the_policy_outlasts_a_restart(net, bot):
    assert doctor(bot, plain(net)) == (0, "connected with TLS")
    [dead] = servers.free_ports(1)
    bot.configure(plain(net, dead)).start().await_joins()


def test_an_upgrade_to_an_untrusted_certificate_does_not_fall_back(net, bot):
    status, text = doctor(bot, network(net.port, server="localhost"))
    assert (status, text.startswith("cannot trust"), "STS" in text) == (1, True, True)


def test_a_fingerprint_without_tls_or_sts_is_refused(server, bot):
    _, text = doctor(bot, network(server.port, fingerprint="00" * 32))
    assert text.startswith("fingerprint needs tls = true")


def test_a_policy_expires_and_a_damaged_file_is_named(tmp_path):
    notes = ServerNotes(tmp_path / "a.db")
    notes.require_tls("IRC.example.net", 6697, 60)
    assert (notes.tls_port("irc.example.net"), notes.tls_port("other")) == (6697, None)
    notes.require_tls("irc.example.net", 6697, 0)
    assert notes.tls_port("irc.example.net") is None
    (tmp_path / "a.db-servers.json").write_text("{")
    with pytest.raises(UnbraidError, match=r"a\.db-servers\.json"):
        notes.tls_port("irc.example.net")


def test_senseless_parts_of_a_policy_are_ignored():
    assert sts_numbers("preload,port=x,duration=10,port=,duration=-1") == {"duration": 10}


def test_it_quits_before_it_hangs_up_on_a_failed_login(bot):
    heard = []

    def serve(listener):
        with listener.accept()[0] as client, client.makefile() as lines:
            client.sendall(b"CAP * LS :sasl=EXTERNAL\r\nCAP * ACK :sasl\r\n")
            heard.extend(line.split()[0] for line in lines)

    with socket.create_server((HOST, 0)) as listener:
        thread = Thread(target=serve, args=[listener])
        thread.start()
        _, text = doctor(bot, network(listener.getsockname()[1], sasl={"password": "pw"}))
        thread.join()
    assert "offers only EXTERNAL" in text
    assert heard[-1] == "QUIT" and "AUTHENTICATE" not in heard


def test_a_refusal_after_a_good_login_is_tried_again(server, bot, monkeypatch, caplog):
    monkeypatch.setattr(reconnect, "FIRST_RETRY", 0.05)
    ircd, verdicts = server.ircd, iter(["903", "904", "903"])

    def on_cap(user, subcommand, *_):
        user.negotiating = subcommand != "END"
        if user.negotiating:
            ircd._reply(user, "CAP", f"{'LS' if subcommand == 'LS' else 'ACK'} :sasl")

    def handle(user, event, handle=ircd.handle):
        if event.command != "AUTHENTICATE":
            handle(user, event)
        elif event.params == ["PLAIN"]:
            user.write(b"AUTHENTICATE +\r\n")
        else:
            ircd._reply(user, next(verdicts), ":SASL")

    ircd._on_cap, ircd.handle = on_cap, handle
    bot.configure(network(server.port, sasl={"password": "pw"})).start().await_joins()
    server.drop(NICK)
    wait_until(lambda: "SASL login failed" in caplog.text)
    bot.await_joins(2)
