"""An opt-out holds from the moment that it is said, and so does what keeps a relayed line out."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.archive.invented import said, sql
from tests.commands.talk import entries, texts
from unbraid.archive import Archive, ChannelName
from unbraid.ingest.edits.privacy import Privacy
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.model import Kind, Line
from unbraid.testing.sandbox import BOT, NETWORK


def test_it_holds_past_the_throttle(bot):
    bot.say("ana", "before")
    while bot.host.admit(bot.request("ana", "!status", "#test")):
        pass
    bot.now -= 5  # Each step takes that long, which would refill the throttle.
    assert bot.say("ana", "!optout") == []
    bot.say("ana", "after")
    assert texts(bot) == ["before", "!optout"]


def test_it_holds_in_every_channel_while_the_archive_is_locked(sandbox):
    bot = sandbox(channels=["#a", "#b"])
    bot.join("ana", "#a")
    bot.settle()
    with closing(sqlite3.connect(bot.archive.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        bot.say("bo", "kept", "#b")
        bot.host.note_command(bot.request("ana", "optout", None))
        bot.say("ana", "secret", "#b")
        bot.rename("ana", "ann")
        bot.say("ann", "secret", "#a")
    while not bot.writer.drain(1):
        pass
    assert [entry.line.kind for entry in entries(bot, "#a")] == [Kind.JOIN]
    assert texts(bot, "#b") == ["kept"]


def test_it_holds_though_the_bot_is_killed_while_the_archive_is_locked(bot, tmp_path):
    bot.join("ana")
    bot.settle()
    copy = tmp_path / "killed" / bot.archive.path.name
    with closing(sqlite3.connect(bot.archive.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        bot.host.note_command(bot.request("ana", "optout", None))
        bot.rename("ana", "ann")
        shutil.copytree(
            bot.archive.path.parent, copy.parent, ignore=lambda *_: [f"{copy.name}-shm"]
        )
    with Archive.open(copy) as archive:
        writer = WriterThread(archive, bot.settings)
        writer.claim(NETWORK, "#test")
        for line in said("ana secret", "ann secret", "bo kept", start=bot.now + 60):
            writer.hear(NETWORK, "#test", line)
        writer.start()
        writer.close()
    assert sql(copy, "SELECT text FROM channel_lines WHERE kind = 'message'") == [("kept",)]
    assert not list(copy.parent.glob("*-locks/opt-out*"))


def test_an_opt_in_that_is_answered_late_lifts_no_later_opt_out(bot):
    bot.say("ana", "!optout")
    opt_in = bot.request("ana", "optin", None)
    bot.whisper("ana", "optout")
    bot.send(opt_in)
    bot.say("ana", "secret")
    assert "secret" not in texts(bot)


def test_advice_to_opt_out_is_no_opt_out(bot):
    bot.say("ana", "!optout is what you want")
    bot.say("ana", "kept")
    assert "kept" in texts(bot)


@pytest.mark.parametrize("missed", [True, False])
def test_one_from_history_holds_unless_the_bot_has_been_there_since(bot, missed):
    said_at = bot.now + (20 if missed else 5)
    bot.writer.absent(NETWORK, "#test", bot.now + 10)
    bot.now += 60
    bot.writer.present(NETWORK, "#test", BOT, bot.now)
    for line in (Line(0, said_at, "ana", "!optout"), Line(0, said_at + 1, "ana", "ann", Kind.NICK)):
        bot.host.note_replayed(ChannelName(NETWORK, "#test"), line, BOT)
    bot.say("ann", "hello")
    assert texts(bot) == ([] if missed else ["hello"])


@pytest.mark.parametrize("network", ["", "[matrix] ", "[somewhere] "])
def test_a_relayed_line_stays_out_in_every_form(sandbox, network):
    bot = sandbox(relays=["bridge"], ignore=["troll"])
    bot.settle()
    Privacy(bot.archive, bot.settings, NETWORK).opt_out("Émile", None)
    for form in ("<{}> {}", "<{}>: {}", "[{}] {}", "({}) {}", "{}: {}"):
        for nick, text in (("zed", "[nolog] secret"), ("émile", "secret"), ("troll", "secret")):
            bot.say("bridge", network + form.format(nick, text))
        bot.say("bridge", network + form.format("zed", "identify secret"))
    bot.say("bridge", "<zed> émile: are you there?")
    assert len(texts(bot)) == 6
    assert "secret" not in "".join(texts(bot))


def test_the_sandbox_credits_and_answers_a_relayed_speaker(sandbox):
    bot = sandbox(relays=["bridge"])
    assert "relay" in bot.ask("bridge", "<zed> !forgetme")
    with bot.archive.reader(NETWORK, "#test") as reader:
        assert [(e.line.nick, e.line.relay) for e in reader.entries()] == [("zed", "bridge")]


def test_off_the_record_holds_through_a_bridge_that_the_settings_lack(bot):
    bot.say("bridge", "<zed> [off] secret")
    bot.say("ana", "zed: [off] is how to keep a line out")
    assert texts(bot) == ["zed: [off] is how to keep a line out"]
