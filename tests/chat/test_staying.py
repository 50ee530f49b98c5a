"""Staying connected, and staying out when told to."""

import re
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.chat import harness, servers
from tests.chat.bots import NICK, ask, network
from unbraid.chat import client as bot_client
from unbraid.chat import handler, joiner, reconnect
from unbraid.errors import UnbraidError
from unbraid.ingest.live import writer_thread
from unbraid.testing.server import wait_until

pytestmark = pytest.mark.usefixtures("short_waits")


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(handler, "MODES_DUE", 0.05)
    monkeypatch.setattr(reconnect, "FIRST_RETRY", 0.05)
    monkeypatch.setattr(joiner, "FIRST_RETRY", 0.05)


def test_backoff_doubles_up_to_a_limit_with_jitter():
    for failures, longest in [(0, 2), (3, 16), (10_000, 300)]:
        waits = {joiner.backoff(failures, 2, 300) for _ in range(20)}
        assert len(waits) > 1
        assert all(longest / 2 <= wait <= longest for wait in waits)


def test_it_comes_back_when_the_server_does_and_records_the_gap(bot, person):
    [port] = servers.free_ports(1)
    bot.configure(network(port)).start()
    for visits in (1, 2):
        with servers.ngircd(port):
            bot.await_joins(visits)
            person(port, "ana", "#c").say("#c", f"visit {visits}")
            bot.await_text(f"visit {visits}")
    assert bot.sql("SELECT channel FROM channel_gaps") == [("#c",)]


def test_a_silent_link_is_given_up(server, bot, monkeypatch, caplog):
    monkeypatch.setattr(bot_client, "HEARTBEAT", 0.3)
    bot.configure(network(server.port)).start().await_joins()
    server.ircd.users[NICK].write = None
    bot.await_joins(2)
    assert "no answer from the server" in caplog.text


def test_a_quiet_channel_is_not_taken_for_a_gap(server, bot, monkeypatch):
    monkeypatch.setattr(bot_client, "HEARTBEAT", 0.3)
    bot.configure(network(server.port)).start().await_joins()
    wait_until(lambda: bot.sql("SELECT 1 FROM stays WHERE until > start + 200000"))


def test_it_takes_its_nick_back(ngircd, bot, person):
    squatter, ana = person(ngircd, NICK, "#c"), person(ngircd, "ana", "#c")
    bot.configure(network(ngircd)).start().await_joins()
    squatter.send("QUIT")
    change = ana.expect(lambda event: event.command == "NICK")
    assert (change.nick, change.params) == (f"{NICK}_", [NICK])
    assert ask(ana, "#c", f"{NICK}: status")


def test_a_refused_join_is_tried_again_and_reported_once(ngircd, bot, person, caplog):
    ana = person(ngircd, "ana", "#c")
    ana.do("MODE #c +i")
    bot.configure(network(ngircd, "#c", "#d")).start().await_joins()
    time.sleep(0.3)
    ana.do("MODE #c -i")
    bot.await_joins(2)
    assert caplog.text.count("cannot join #c") == 1


def test_after_a_kick_neither_an_invitation_nor_a_reconnect_brings_it_back(server, bot, person):
    ana = person(server.port, "ana", "#c")
    bot.configure(network(server.port, "#c", "#d")).start().await_joins(2)
    ana.do(f"KICK #c {NICK} :no bots")
    server.inject(NICK, f":ana!u@h INVITE {NICK} #c\r\n".encode())
    wait_until(lambda: bot.sql("SELECT 1 FROM channel_lines WHERE kind = 'kick'"))
    server.drop(NICK)
    bot.await_joins(3)
    assert not server.is_in(NICK, "#c")


def test_it_returns_a_good_while_after_a_kick(server, bot, person, monkeypatch):
    monkeypatch.setattr(joiner, "AFTER_KICK", 0.3)
    ana = person(server.port, "ana", "#c")
    bot.configure(network(server.port)).start().await_joins()
    ana.do(f"KICK #c {NICK} :oops")
    bot.await_joins(2)
    assert bot.sql("SELECT channel FROM channel_gaps") == [("#c",)]


def test_one_networks_trouble_leaves_the_others_alone(server, bot, person, caplog):
    [nobody] = servers.free_ports(1)
    no_sasl = network(server.port, name="strict", nick="other", sasl={"password": "pw"})
    bot.configure(network(nobody, name="down"), no_sasl, network(server.port)).start().await_joins()
    wait_until(lambda: "strict: the server does not offer SASL; giving up" in caplog.text)
    assert ask(person(server.port, "ana", "#c"), "#c", "!status")
    assert not server.is_in("other", "#c")


def test_a_wrong_server_password_stops_the_bot(bot):
    with servers.ngircd(password="right") as port:
        assert bot.configure(network(port, password="wrong")).start().done.wait(30)
        with pytest.raises(UnbraidError, match="refused the password"):
            bot.close()
        bot.configure(network(port, password="right")).start().await_joins()


def test_a_full_queue_pauses_reading_and_is_not_taken_for_a_dead_link(
    server, bot, monkeypatch, caplog
):
    monkeypatch.setattr(bot_client, "HEARTBEAT", 0.4)
    monkeypatch.setattr(writer_thread, "BACKLOG", 50)
    monkeypatch.setattr(writer_thread, "HELD", 50)
    pongs = []
    monkeypatch.setattr(server.ircd, "_on_pong", lambda *words: pongs.append(words))
    bot.configure(network(server.port)).start().await_joins()
    texts = [f"line {number}" for number in range(600)]
    with closing(sqlite3.connect(bot.archive)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        server.play([("ana", "JOIN #c"), *(("ana", f"PRIVMSG #c :{text}") for text in texts)])
        wait_until(lambda: len(pongs) >= 3)
    bot.await_text(texts[-1])
    assert bot.texts() == texts
    assert "disconnected" not in caplog.text


def test_stopping_reads_what_the_server_had_still_to_send(server, bot, monkeypatch):
    bot.configure(network(server.port)).start().await_joins()
    monkeypatch.setattr(writer_thread.WriterThread, "full", True)
    server.play([("ana", "JOIN #c")])
    wait_until(lambda: bot.sql("SELECT 1 FROM channel_lines WHERE nick = 'ana'"))
    texts = [f"line {number}" for number in range(300)]
    server.play(("ana", f"PRIVMSG #c :{text}") for text in texts)
    time.sleep(0.3)
    assert bot.texts() == []
    bot.close()
    assert bot.texts() == texts


def test_a_server_that_never_tells_the_modes_costs_no_line(server, bot, monkeypatch):
    monkeypatch.setattr(server.ircd, "_on_mode", lambda *_: None)
    bot.configure(network(server.port)).start().await_joins()
    assert bot.sql("SELECT closed FROM channel_lines") == [(1,)]


def test_a_server_that_is_slow_to_tell_the_modes_is_waited_for(server, bot, monkeypatch):
    tell = server.ircd._on_mode
    monkeypatch.setattr(server.ircd, "_on_mode", lambda *words: (time.sleep(0.3), tell(*words)))
    bot.configure(network(server.port)).start().await_joins()
    assert bot.sql("SELECT closed FROM channel_lines") == [(0,)]


def test_it_leaves_a_channel_that_it_was_forwarded_to(server, bot, person):
    ana = person(server.port, "ana", "#overflow")
    bot.configure(network(server.port)).start().await_joins()
    server.play([(NICK, "JOIN #overflow")])
    server.inject(NICK, f":irc.test 470 {NICK} #c #overflow :Forwarding\r\n".encode())
    assert ana.expect(lambda event: event.command == "PART").nick == NICK


def test_once_dropped_for_flooding_it_paces_its_joins(server, bot):
    bot.configure(network(server.port, "#a", "#b", send_interval=0.2)).start().await_joins(2)
    server.inject(NICK, b"ERROR :Closing link (Excess Flood)\r\n:ana!u@h PRIVMSG #a :last\r\n")
    bot.await_text("last")
    server.drop(NICK)
    bot.await_joins(4)
    *_, first, second = bot.sql("SELECT start FROM stays ORDER BY start")
    assert second[0] - first[0] > 300_000


def test_it_asks_for_accounts_where_lines_do_not_carry_them(server, bot, monkeypatch):
    asked = []
    monkeypatch.setattr(server.ircd, "_on_who", lambda _, *words: asked.append(words[:2]))
    bot.configure(network(server.port)).start().await_joins()
    offer = b"CAP * ACK :account-notify\r\n005 u WHOX :are supported\r\n"
    server.inject(NICK, offer + f":{NICK}!u@h PART #c\r\n:{NICK}!u@h JOIN #c\r\n".encode())
    assert wait_until(lambda: asked) == [("#c", "%tna,642")]


def test_kicks_are_forgotten_after_a_day_without_one(monkeypatch, caplog):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(joiner, "time", clock)
    monkeypatch.setattr(joiner, "AFTER_KICK", 900)
    joining = joiner.Joiner(harness.network("#c"))
    for hours in (0, 1, 2, 30):
        now = hours * 3600
        joining.kicked("#c")
    assert re.findall(r"for (\d+) minutes", caplog.text) == ["15", "30", "60", "15"]
