"""The bot behind a real ZNC."""

import pytest

from tests.chat import servers
from tests.chat.bots import NICK, ask, network
from unbraid.chat import client
from unbraid.chat.handler import SessionHandler
from unbraid.testing.client import Client
from unbraid.testing.server import wait_until

LOGIN = "keeper/net:secret"


@pytest.fixture
def znc(ngircd):
    with servers.znc(ngircd) as port:
        yield port


def test_when_znc_loses_the_network_there_is_a_gap_and_nobody_is_who_they_were(
    ngircd, znc, bot, person
):
    ana, eve, bob = (person(ngircd, nick, "#c") for nick in ("ana", "eve", "bob"))
    bot.configure(network(znc, password=LOGIN)).start().await_joins()
    bob.say("#c", "the vault code is heliotrope")
    assert "heliotrope" in ask(eve, NICK, "search vault")
    with Client(znc, NICK, password=LOGIN) as keeper:
        keeper.say("*status", "disconnect")
        ana.expect(lambda event: event.command == "QUIT" and event.nick == NICK)
        ana.do("MODE #c +b eve!*@*", "KICK #c eve :out")
        bob.do("PART #c", "NICK robert")
        impostor = person(ngircd, "bob", "#c")
        keeper.say("*status", "connect")
        bot.await_joins(2)
    assert "both in" in ask(eve, NICK, "search #c vault")
    assert "no line" in ask(impostor, NICK, "forgetme")
    assert bot.sql("SELECT channel FROM channel_gaps") == [("#c",)]


def test_zncs_own_pong_does_not_prove_that_the_bot_is_in_the_channel(znc, bot, monkeypatch):
    monkeypatch.setattr(client, "HEARTBEAT", 0.2)
    confirm, witnesses = SessionHandler.confirm, []

    def watched(handler, at, witness=""):
        confirm(handler, at, witness)
        witnesses.append(witness)

    monkeypatch.setattr(SessionHandler, "confirm", watched)
    bot.configure(network(znc, password=LOGIN)).start().await_joins()
    wait_until(lambda: len(witnesses) >= 4)
    assert not bot.sql("SELECT 1 FROM stays WHERE until > start + 300000")


def test_a_buffer_brings_its_closed_period_and_none_of_zncs_own_lines(ngircd, znc, bot, person):
    ana = person(ngircd, "ana", "#c")
    bot.configure(network(znc, password=LOGIN)).start().await_joins()
    bot.close()
    for line in ("before", "+k sesame", "behind closed doors", "-k sesame", "!status"):
        ana.do(f"MODE #c {line}" if line[0] in "+-" else f"PRIVMSG #c :{line}")
    person(ngircd, "eve", "#c")
    bot.start().await_text("!status")
    wait_until(lambda: len(bot.texts()) == 3)
    said = bot.sql("SELECT text, closed FROM channel_lines WHERE kind = 'message' ORDER BY at")
    assert said == [("before", 0), ("behind closed doors", 1), ("!status", 0)]
    everything = repr(bot.sql("SELECT nick, text FROM channel_lines"))
    assert not any(word in everything for word in ("buffextras", "sesame", "127.0.0.1"))
