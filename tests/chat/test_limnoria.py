"""The plugin in a real Limnoria."""

import sys
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tests.chat import servers
from tests.chat.bots import NICK, ask, network
from unbraid.config import Settings
from unbraid.service.guest import Guest
from unbraid.testing.server import HOST

LIMNORIA = Path(sys.executable).with_name("limnoria")
REGISTRY = """
supybot.nick: {nick}
supybot.networks: net
supybot.networks.net.servers: {host}:{port}
supybot.networks.net.ssl: False
supybot.networks.net.channels: #c #other
supybot.reply.whenAddressedBy.chars: !
supybot.abuse.flood.command: False
supybot.drivers.poll: 0.05
supybot.protocols.irc.throttleTime: 0.0
supybot.plugins: Unbraid Utilities
supybot.plugins.Unbraid: {loaded}
supybot.plugins.Unbraid.settings: {settings}
supybot.plugins.Utilities: True
"""
OWNER = """user 1
  name boss
  hashed False
  password secret
  capability owner
  hostmask ana!*@127.0.0.1

"""


@pytest.mark.skipif(not LIMNORIA.exists(), reason="Limnoria is not installed")
@pytest.mark.parametrize("loaded", [True, False], ids=["at start", "loaded later"])
def test_limnoria_records_and_answers_with_the_same_privacy(ngircd, bot, person, tmp_path, loaded):
    ana, eve = person(ngircd, "ana", "#c"), person(ngircd, "eve", "#other")
    values = {"nick": NICK, "host": HOST, "port": ngircd, "loaded": loaded}
    registry = REGISTRY.format(settings=bot.configure(network(ngircd)).settings, **values)
    (tmp_path / "bot.conf").write_text(registry)
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/users.conf").write_text(OWNER)
    with servers.process([LIMNORIA, "--allow-root", "bot.conf"], tmp_path) as limnoria:
        for client in (ana, eve):
            client.expect(lambda event: event.command == "JOIN" and event.nick == NICK)
        if not loaded:
            assert "succeeded" in ask(ana, NICK, "load Unbraid")
        bot.await_joins()
        eve.say("#other", "not a configured channel")
        ana.do("PRIVMSG #c :why is my zebra printer jammed?", "PRIVMSG #c :[off] a secret")
        assert "zebra" in ask(ana, "#c", "!summary")
        assert "succeeded" in ask(ana, NICK, "reload Unbraid")
        bot.await_joins(2)
        assert "zebra" in ask(ana, NICK, "!search printer")
        assert "zebra" not in ask(eve, NICK, "!search #c printer")
        assert ask(ana, "#c", "!echo still Limnoria") == "still Limnoria"
        limnoria.terminate()
        limnoria.wait(30)
    assert bot.texts() == ["why is my zebra printer jammed?", "!summary", "!echo still Limnoria"]


def test_a_guest_keeps_numpy_to_one_thread_while_it_runs(tmp_path):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        guest = Guest(Settings(archive=tmp_path / "a.db"))
        during = threads()
        guest.close()
        assert (during, max(threads())) == ({1}, 2)
