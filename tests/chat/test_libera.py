"""Keeping to the limits of solanum, which Libera.Chat runs."""

import time

import pytest

from tests.chat import harness
from tests.chat.bots import NICK, ask, network
from tests.chat.harness import Scene
from tests.chat.scripted import Solanum
from unbraid.chat import joiner, outbox
from unbraid.chat.pace import BURST
from unbraid.commands.disclosure import real_name
from unbraid.testing.server import wait_until


@pytest.fixture
def solanum(server, monkeypatch):
    monkeypatch.setattr(outbox, "RETRY", 0.05)
    monkeypatch.setattr(joiner, "FIRST_RETRY", 0.05)
    server.ircd = Solanum()
    return server.ircd


def test_the_default_pace_is_one_line_in_two_seconds():
    assert harness.network().send_interval == 2


def test_all_that_is_sent_counts_towards_the_pace(server, solanum, bot, person):
    people = [person(server.port, nick, "#c") for nick in ("ana", "bob", "cy")]
    bot.configure(network(server.port, send_interval=0.1)).start().await_joins()
    for client in people:
        client.send(*[f"PRIVMSG {NICK} :help"] * 4)
    wait_until(lambda: len(solanum.sent_by(NICK, "PRIVMSG")) == 12)
    times = [at for at, nick, _ in solanum.received if nick == NICK]
    assert times[-1] - times[0] > (len(times) - BURST - 1) * 0.1


def test_newcomers_beyond_the_limit_of_targets_are_greeted_later_and_after_answers(
    server, solanum, bot, person
):
    solanum.free_targets = 2
    ana = person(server.port, "ana", "#c")
    bot.configure(network(server.port, {"name": "#c", "greet": True})).start().await_joins()
    newcomers = [person(server.port, f"new{number}", "#c") for number in range(5)]
    wait_until(lambda: len(solanum.sent_by(NICK, "NOTICE")) >= 5)
    ana.say("#c", "!help")
    wait_until(lambda: solanum.sent_by(NICK, "PRIVMSG"))
    solanum.free_targets = 1
    assert "threads" in ana.message_from(NICK).params[-1]
    solanum.free_targets = 10
    for client in newcomers:
        assert "I log #c" in client.expect(lambda event: event.command == "NOTICE").params[-1]
    assert not any(e.command == "NOTICE" for client in newcomers for e in client.take_all())


def test_a_newcomer_whom_no_greeting_reached_is_greeted_at_their_next_join(
    server, solanum, bot, person
):
    solanum.free_targets = 0
    bot.configure(network(server.port, {"name": "#c", "greet": True})).start().await_joins()
    ana = person(server.port, "ana", "#c")
    wait_until(lambda: solanum.sent_by(NICK, "NOTICE"))
    ana.do("PART #c")
    time.sleep(0.2)
    bot.close()
    solanum.free_targets = 10
    bot.start().await_joins(2)
    ana.do("JOIN #c")
    assert "I log #c" in ana.message_from(NICK).params[-1]
    wait_until(lambda: not bot.sql("SELECT * FROM ungreeted"))


def test_the_operator_is_named_within_the_fifty_bytes_that_are_kept():
    operator = "ada, ada.lovelace@projects.example.org"
    assert operator in real_name(harness.network("#c").channels, operator)[:50]


def test_after_a_forward_it_stays_out_until_it_is_invited(server, solanum, bot, person):
    solanum.forwards["#c"] = "#elsewhere"
    bot.configure(network(server.port, "#c", "#d")).start().await_joins()
    wait_until(lambda: solanum.sent_by(NICK, "PART"))
    server.drop(NICK)
    bot.await_joins(2)
    time.sleep(0.3)
    assert solanum.sent_by(NICK, "JOIN").count(["#c"]) == 1
    assert [NICK, "+Q"] in solanum.sent_by(NICK, "MODE")
    solanum.forwards.clear()
    server.inject(NICK, f":ana!u@h INVITE {NICK} #c\r\n".encode())
    bot.await_joins(3)
    assert server.is_in(NICK, "#c")


@pytest.mark.parametrize(
    ("software", "rank", "modes", "kept"),
    [
        ("solanum-1.0", "@", "+nz", ["bob"]),
        ("unknown", "@", "+mz", ["bob"]),
        ("solanum-1.0", "+", "+nz", ["ana", "bob"]),
        ("solanum-1.0", "@", "+n", ["ana", "bob"]),
        ("InspIRCd-3", "@", "+nz", ["ana", "bob"]),
    ],
)
def test_a_line_that_may_have_reached_only_operators_is_not_kept(software, rank, modes, kept):
    scene = Scene().feed(f"004 bot irc.test {software} i z")
    scene.enter(names=f"{rank}bot ana +bob", modes=None)
    scene.feed(":ana!u@h PRIVMSG #c :held", f"324 bot #c {modes}", ":bob!u@h PRIVMSG #c :live")
    assert [line.nick for line in scene.lines if line.text] == kept


def test_someone_who_may_be_muted_is_answered_in_private(server, solanum, bot, person):
    bot.configure(network(server.port)).start().await_joins()
    ana = person(server.port, "ana", "#c")
    ana.do("MODE #c +z", "PRIVMSG #c :spam spam", "PRIVMSG #c :!help")
    assert ana.message_from(NICK).params[0] == "ana"
    ana.do("MODE #c -z")
    assert "No thread" in ask(ana, "#c", "!search spam")
