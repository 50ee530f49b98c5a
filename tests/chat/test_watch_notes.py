"""Watches and minutes on a real server, with services and history."""

import pytest

from tests.chat import servers
from tests.chat.bots import NICK, Bot, ask, network
from tests.chat.test_inspircd import PASSWORD, tell_nickserv
from unbraid.chat import watch_notifier
from unbraid.testing.client import Client


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(watch_notifier, "PAUSE", 0.05)


def test_a_watch_outlasts_a_restart_and_ignores_the_replay(tmp_path):
    with servers.inspircd() as net, Client(net.port, "ana") as ana, Client(net.port, "pim") as pim:
        tell_nickserv(pim, f"REGISTER {PASSWORD} pim@services.test", "registered")
        ana.do("JOIN #c", "MODE #c +H 50:1h")
        pim.do("JOIN #c")
        with Bot(tmp_path).configure(network(net.port)).start() as bot:
            bot.await_joins()
            assert "there as pim" in ask(pim, NICK, "watch wayland")
            ask(pim, NICK, "watch translations")
            ask(pim, NICK, "watch mirror")
            ana.say("#c", "why does wayland crash on resume?")
            note = pim.message_from(NICK)
            assert (note.command, note.params[0]) == ("NOTICE", "pim")
            assert 'is about wayland. ana: "why does wayland crash on resume?"' in note.params[1]
        ana.say("#c", "#agreed the translations are frozen")
        with (
            Bot(tmp_path).configure(network(net.port)).start() as bot,
            Client(net.port, "odo") as odo,
        ):
            bot.await_joins(2)
            bot.await_text("#agreed the translations are frozen")
            odo.do("JOIN #c")
            # Its answer shows that the bot has had the server's list of accounts too.
            assert "the translations are frozen" in ask(odo, NICK, "decisions")
            odo.say("#c", "hello, which mirror should I download from?")
            assert "is about mirror" in pim.message_from(NICK).params[1]
            assert ask(pim, NICK, "watch").endswith("wayland · translations · mirror")
        assert [
            e
            for e in ana.take_all()
            if e.nick == NICK and e.command != "JOIN" and e.command != "QUIT"
        ] == []
