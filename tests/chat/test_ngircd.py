"""The bot on a plain server with no IRCv3, from its users' side."""

import signal

import pytest

from tests.chat.bots import NICK, ask, network
from unbraid.testing.server import HOST, wait_until

TALK = [
    ("quill", "why does the importer say database is locked since I upgraded?"),
    ("tobiah", "how do I make nginx accept large uploads? I get a 413 error"),
    ("marla", "quill: is the database on a network share?"),
    ("ines", "tobiah: add client_max_body_size to the nginx server block"),
    ("quill", "marla: yes, the database is on NFS"),
    ("tobiah", "ines: thanks, uploads work now"),
]
SECRET = "the zebra password is in the drawer"


def flags(bot, port):
    return ["--server", HOST, "--port", port, "--no-tls", "--nick", NICK, "--channel", "#C",
            "--archive", bot.archive]  # fmt: skip


def everything_from_the_bot(client, last_word):
    """What the bot has told a client, up to its answer to a last, harmless request."""
    client.say(NICK, f"help {last_word}")
    heard = [client.message_from(NICK).params[-1]]
    while last_word not in heard[-1]:
        heard.append(client.message_from(NICK).params[-1])
    return " ".join(heard)


def test_people_talk_over_each_other_and_the_bot_follows_across_a_restart(ngircd, bot, person):
    people = {nick: person(ngircd, nick, "#c") for nick in dict(TALK)}
    process = bot.spawn(*flags(bot, ngircd))
    bot.await_joins()
    for nick, text in TALK:
        people[nick].say("#c", text)
    threads = ask(people["marla"], "#c", "!threads")

    query = "SELECT nick, text, thread FROM channel_lines WHERE kind = 'message'"
    *rows, command = bot.sql(query)
    assert [row[:2] for row in rows] == TALK
    database, nginx = rows[0][2], rows[1][2]
    assert database != nginx
    assert [row[2] for row in rows] == [database, nginx] * 3
    assert command == ("marla", "!threads", None)
    assert database in threads and nginx in threads
    summary = ask(people["marla"], "#c", f"!summary {nginx}")
    assert "413" in summary and "locked" not in summary

    process.terminate()
    assert process.wait(30) == 0
    bot.spawn(*flags(bot, ngircd))
    bot.await_joins(2)
    people["marla"].say("#c", "quill: then move the database off NFS")
    bot.await_text("quill: then move the database off NFS")
    assert bot.sql(query)[-1][2] == database
    assert bot.sql("SELECT DISTINCT network, channel FROM channel_lines") == [(HOST, "#C")]

    second = bot.spawn(*flags(bot, ngircd))
    assert second.wait(30) == 1
    assert "another bot is already recording" in bot.log
    assert "Traceback" not in bot.log


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_in_a_burst_loses_nothing(server, bot, number):
    process = bot.configure(network(server.port)).spawn()
    bot.await_joins()
    texts = [f"line {number}" for number in range(3000)]
    server.play([("ana", "JOIN #c"), *(("ana", f"PRIVMSG #c :{text}") for text in texts)])
    process.send_signal(number)
    assert process.wait(60) == 0
    assert bot.texts() == texts


def test_after_kill_9_the_archive_is_sound_and_admits_the_gap(ngircd, bot, person):
    ana = person(ngircd, "ana", "#c")
    process = bot.configure(network(ngircd)).spawn()
    bot.await_joins()
    texts = [f"line {number}" for number in range(600)]
    ana.do(*(f"PRIVMSG #c :{text}" for text in texts[:300]))
    bot.await_text(texts[299])
    ana.do(*(f"PRIVMSG #c :{text}" for text in texts[300:]))
    process.kill()
    process.wait()  # Its socket can close before its lock is released.
    ana.expect(lambda event: event.command == "QUIT")
    bot.start().await_joins(2)
    stored = bot.texts()
    assert len(stored) >= 300
    assert stored == texts[: len(stored)]
    assert bot.sql("PRAGMA integrity_check") == [("ok",)]
    assert bot.sql("SELECT channel FROM channel_gaps") == [("#c",)]


def test_events_are_stored_without_hosts_or_keys(ngircd, bot, person):
    ana = person(ngircd, "ana", "#c")
    ana.do("MODE #c +k sesame")
    bot.configure(network(ngircd, {"name": "#c", "key": "sesame"})).start().await_joins()
    bob = person(ngircd, "bob", "#c sesame")
    bob.do(b"PRIVMSG #c :\x01ACTION caf\xe9\x01", "NICK rob", "PART #c", "JOIN #c sesame")
    ana.do("TOPIC #c :news", "MODE #c +b *!*@10.1.2.3", "MODE #c +k sesame2", "KICK #c rob :out")
    ana.send("QUIT")
    wait_until(lambda: bot.sql("SELECT 1 FROM channel_lines WHERE kind = 'quit'"))
    kinds = " ".join(kind for (kind,) in bot.sql("SELECT kind FROM channel_lines"))
    assert kinds == "join join action nick part join topic mode mode kick quit"
    stored = repr(bot.sql("SELECT * FROM channel_lines"))
    assert "café" in stored
    assert not any(word in stored for word in ("sesame", "10.1.2.3", HOST))


def test_the_bot_says_what_it_is_and_ignores_invitations(ngircd, bot, person):
    ana = person(ngircd, "ana", "#c", "#other")
    bot.configure(network(ngircd)).start().await_joins()
    ana.do(f"INVITE {NICK} #other")
    ask(ana, "#c", "!status")
    ana.send(f"WHOIS {NICK}")
    assert "log" in ana.expect(lambda event: event.command == "311").params[-1]
    assert ana.expect(lambda event: event.command == "319").params[-1].split() == ["#c"]
    assert "Bot" in ana.expect(lambda event: event.command == "335").params[-1]


def test_what_was_said_while_invite_only_is_hidden_once_open(ngircd, bot, person):
    ana = person(ngircd, "ana", "#c")
    bot.configure(network(ngircd)).start().await_joins()
    ana.do("MODE #c +i", f"PRIVMSG #c :{SECRET}")
    assert "zebra" in ask(ana, NICK, "search drawer")
    ana.do("MODE #c -i")
    bob = person(ngircd, "bob", "#c")
    bob.say(NICK, "search drawer")
    assert "zebra" not in everything_from_the_bot(bob, "unanswered")


def test_only_members_are_told_and_private_messages_are_not_stored(ngircd, bot, person):
    ana, eve = person(ngircd, "ana", "#c"), person(ngircd, "eve")
    bot.configure(network(ngircd)).start().await_joins()
    ana.say("#c", SECRET)
    assert "zebra" in ask(ana, NICK, "search #c drawer")
    ana.do("PART #c")
    for outsider in (ana, eve):
        outsider.say(NICK, "search #c drawer")
        assert "zebra" not in everything_from_the_bot(outsider, "unanswered")
    assert bot.texts() == [SECRET]


def test_taking_a_nick_does_not_let_anyone_erase_its_lines(ngircd, bot, person):
    ana, eve = person(ngircd, "ana", "#c"), person(ngircd, "eve", "#c")
    bot.configure(network(ngircd)).start().await_joins()
    ana.do(f"PRIVMSG #c :{SECRET}", "NICK away")
    eve.do("NICK ana", "PRIVMSG #c :said by the taker")
    bot.await_text("said by the taker")
    ask(eve, NICK, "forgetme")
    assert "Erased" in ask(eve, NICK, "forgetme confirm")
    assert bot.texts() == [SECRET]
    ask(ana, NICK, "forgetme")
    ask(ana, NICK, "forgetme confirm")
    assert bot.texts() == []


def test_a_newcomer_is_told_once_where_the_operator_asks_for_it(ngircd, bot, person):
    bot.configure(network(ngircd, {"name": "#c", "greet": True})).start().await_joins()
    ana = person(ngircd, "ana", "#c")
    notice = ana.message_from(NICK)
    assert (notice.command, notice.params[0]) == ("NOTICE", "ana")
    assert "log #c" in notice.params[1]
    ana.do("PART #c", "JOIN #c")
    assert "unanswered" in ask(ana, NICK, "help unanswered")


def test_an_opt_out_follows_a_change_of_nick(ngircd, bot, person):
    ana, bo = (person(ngircd, nick, "#c") for nick in ("ana", "bo"))
    bot.configure(network(ngircd)).start().await_joins()
    ask(ana, NICK, "optout")
    ana.do("NICK ana2", "PRIVMSG #c :at once")
    ask(ana, NICK, "help")
    ana.say("#c", "later")
    bo.say("#c", "the end")
    bot.await_text("the end")
    assert bot.texts() == ["the end"]
