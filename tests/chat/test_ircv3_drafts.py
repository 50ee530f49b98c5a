"""History, redaction, renaming and RELAYMSG, on a server scripted from their drafts."""

import sqlite3
import time
from contextlib import closing

import pytest

from tests.chat.bots import NICK, ask, network
from tests.chat.harness import Scene
from tests.chat.scripted import Modern, Soju
from unbraid.chat import joiner
from unbraid.testing.server import wait_until


@pytest.fixture
def ircd(server, monkeypatch):
    monkeypatch.setattr(joiner, "FIRST_RETRY", 0.05)
    server.ircd = Modern()
    server.play([("ana", "JOIN #c")])
    return server.ircd


@pytest.fixture
def say(server):
    def say(*texts):
        for text in texts:
            server.play([("ana", text if text[:4].isupper() else f"PRIVMSG #c :{text}")])
            time.sleep(0.002)

    return say


@pytest.fixture
def away(ircd, server, bot, say):
    """The bot has heard one line, and has been stopped."""
    bot.configure(network(server.port)).start().await_joins()
    say("yes")
    bot.await_text("yes")
    bot.close()
    time.sleep(0.01)


def gaps(bot):
    return bot.sql("SELECT at, until FROM channel_gaps")


def said(bot):
    return bot.sql("SELECT text, closed FROM channel_lines WHERE kind = 'message' ORDER BY at")


def return_and_fill(bot, visit=2):
    filled = "SELECT count(*) FROM stays WHERE nick = ''"
    before = bot.sql(filled)
    bot.start().await_joins(visit)
    wait_until(lambda: bot.sql(filled) > before)


@pytest.mark.parametrize("references", ["timestamp", "timestamp,msgid"])
def test_a_gap_is_filled_page_by_page_and_closes(ircd, server, bot, say, away, references):
    ircd.references = references
    missed = ["yes", "!status", *(f"line {number}" for number in range(20)), "yes", "yes"]
    say(*missed[:-3])
    now = time.time()
    ircd.clock = lambda: now
    say(*missed[-3:])
    ircd.clock = time.time
    return_and_fill(bot)
    say("live")
    bot.await_text("live")
    assert [text for text, _ in said(bot)] == ["yes", *missed, "live"]
    assert gaps(bot) == []
    assert {limit for _, _, limit in ircd.requests} == {ircd.limit}
    assert ircd.requests[-1][1] == references.split(",")[-1]
    assert not [line for line in ircd.history["#c"] if f":{NICK}!" in line and "PRIVMSG" in line]


def test_words_said_again_in_a_gap_are_not_taken_for_the_stored_ones(ircd, server, bot, say):
    ircd.clock = lambda: time.time() - 40
    bot.configure(network(server.port)).start().await_joins()
    say("did the nightly build pass?")
    ircd.clock = lambda: time.time() - 20
    say("anyone?")
    bot.await_text("anyone?")
    bot.close()
    del ircd.history["#c"][-1]  # So that nothing else tells the two apart.
    ircd.clock = time.time
    say("did the nightly build pass?")
    return_and_fill(bot)
    assert len(said(bot)) == 3


def test_an_interrupted_filling_is_finished_next_time_with_no_line_twice(
    ircd, bot, say, away, caplog
):
    missed = [f"line {number}" for number in range(20)]
    say(*missed)
    ircd.pages_left = 2
    bot.start().await_joins(2)
    wait_until(lambda: "stays open" in caplog.text)
    bot.close()
    assert len(gaps(bot)) == 1 < len(said(bot)) < len(missed)
    ircd.pages_left = 99
    bot.start().await_joins(3)
    wait_until(lambda: not gaps(bot))
    assert [text for text, _ in said(bot)] == ["yes", *missed]


def test_a_gap_closes_only_as_far_back_as_the_history_goes(ircd, bot, say, away):
    say("expired", "kept")
    del ircd.history["#c"][:-1]
    return_and_fill(bot)
    [(_, until)] = gaps(bot)
    [(kept_at,)] = bot.sql("SELECT at FROM channel_lines WHERE text = 'kept'")
    assert until[:23] == kept_at[:23]


def test_history_keeps_its_closed_period_and_loses_what_was_taken_back(ircd, bot, say, away):
    say("MODE #c +i", "secret", "MODE #c -i", "oops", "[off] aside", "open")
    say(*(f"REDACT #c {ircd.msgid_of(text)}" for text in ("oops", "yes")))
    return_and_fill(bot)
    assert said(bot) == [("secret", 1), ("open", 0)]


def test_what_was_said_while_the_bot_was_kicked_is_left_out(ircd, server, bot, say, monkeypatch):
    monkeypatch.setattr(joiner, "AFTER_KICK", 0.3)
    bot.configure(network(server.port)).start().await_joins()
    time.sleep(0.01)
    say(f"KICK #c {NICK} :private talk", "between us")
    bot.await_joins(2)
    bot.close()
    return_and_fill(bot, 3)
    assert (said(bot), len(gaps(bot))) == ([], 1)


def test_the_time_for_which_soju_had_lost_its_network_stays_a_gap(server, bot, say, caplog):
    caplog.set_level("INFO")
    server.ircd = Soju()
    say("JOIN #c")
    bot.configure(network(server.port)).start().await_joins()
    say("before", f"OUTAGE {NICK} #c", "after")
    bot.await_text("after")
    [outage] = gaps(bot)
    wait_until(lambda: "does not reach" in caplog.text)
    bot.close()
    say("while only the bot was away")
    bot.start().await_text("while only the bot was away")
    wait_until(lambda: caplog.text.count("does not reach") == 2)
    bot.close()
    assert gaps(bot) == [outage]


def test_a_redacted_message_leaves_the_file(ircd, server, bot, say):
    bot.configure(network(server.port)).start().await_joins()
    say("my password is heliotrope", "and this stays")
    bot.await_text("and this stays")
    say("REDACT #c unknown", f"REDACT #c {ircd.msgid_of('my password is heliotrope')}")
    wait_until(lambda: bot.texts() == ["and this stays"])
    files = list(bot.archive.parent.glob("archive.db*"))
    wait_until(lambda: not any(f.is_file() and b"heliotrope" in f.read_bytes() for f in files))


def test_a_message_redacted_while_it_waits_for_the_modes_is_never_passed_on():
    scene = Scene().enter(modes=None)
    scene.feed("@msgid=1 :ana!u@h PRIVMSG #c :oops", ":ana!u@h REDACT #c 1", "324 bot #c +n")
    assert [line.kind for line in scene.lines] == ["join"]


def test_a_message_redacted_before_history_brings_it_is_never_passed_on():
    scene = Scene().enter().feed(":ana!u@h REDACT #c 1")
    for msgid, text in enumerate(["kept", "oops"]):
        scene.feed(f"@time=2020-05-01T12:00:00Z;msgid={msgid} :ana!u@h PRIVMSG #c :{text}")
    assert [line.text for line in scene.lines] == ["kept"]


def test_a_renamed_channel_carries_on_even_after_a_restart(ircd, server, bot, say, person):
    bot.configure(network(server.port)).start().await_joins()
    bob = person(server.port, "bob", "#c")
    say("RENAME #c #new", "PRIVMSG #new :the heliotrope is out")
    assert "heliotrope" in ask(bob, NICK, "search #new heliotrope")
    bot.close()
    bot.start().await_joins(2)
    bob.say("#new", "!help")
    assert bob.message_from(NICK).params[0] == "#new"
    assert bot.sql("SELECT DISTINCT channel FROM channel_lines") == [("#c",)]
    assert "#c" not in ircd.channels


def test_a_channel_renamed_while_the_bot_was_away_is_followed(ircd, server, bot):
    ircd.redirects["#c"] = "#new"
    bot.configure(network(server.port)).start().await_joins()
    assert server.is_in(NICK, "#new")


@pytest.mark.parametrize("command", ["!help", "!catchup"])
def test_someone_who_speaks_through_relaymsg_is_answered_in_the_channel(
    ircd, server, bot, say, person, command
):
    bot.configure(network(server.port)).start().await_joins()
    bob = person(server.port, "bob", "#c")
    say(f"RELAYMSG #c zed/matrix :{command}")
    assert bob.message_from(NICK).params[0] == "#c"
    bot.await_text(command)
    assert bot.sql("SELECT nick, relay FROM lines WHERE relay NOT NULL") == [("zed/matrix", "ana")]


def test_without_the_tag_a_nick_with_a_slash_is_relayed_unless_it_is_a_members():
    scene = Scene().enter(names="ana/net")
    scene.feed(":ana/net!u@h PRIVMSG #c :hi", ":zed/matrix!u@h PRIVMSG #c :hi")
    assert [bool(line.relay) for line in scene.lines] == [False, True]


def test_a_kill_before_the_first_commit_leaves_a_gap(server, bot, person):
    ana = person(server.port, "ana", "#c")
    bot.configure(network(server.port, "#other")).start().await_joins()
    bot.close()
    asked = []
    tell = server.ircd._on_mode
    server.ircd._on_mode = lambda *words: asked.append(words)  # So that nothing is committed.
    process = bot.configure(network(server.port)).spawn()
    wait_until(lambda: asked, 60)
    with closing(sqlite3.connect(bot.archive)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        ana.say("#c", "lost")
        said_at = time.time()
        process.kill()
        process.wait()
    server.ircd._on_mode = tell
    server.drop(NICK)
    bot.start().await_joins(2)
    query = "SELECT julianday(at), julianday(until) FROM channel_gaps WHERE channel = '#c'"
    [(start, end)] = bot.sql(query)
    assert start - 1e-7 < said_at / 86_400 + 2440587.5 < end
    bot.close()
    assert not list(bot.archive.parent.glob("*/*.joined"))
