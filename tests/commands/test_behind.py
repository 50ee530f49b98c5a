"""Commands that are answered while the lines before them still wait to be stored."""

import sqlite3
from contextlib import closing

from msgspec.structs import replace

from tests.archive.invented import chatter
from tests.commands.talk import texts
from unbraid.testing.sandbox import NETWORK
from unbraid.testing.server import wait_until


def flood(bot):
    bot.settle()
    for line in chatter(6000):
        bot.writer.hear(NETWORK, "#test", replace(line, at=bot.now))


def ask_at_once(bot, nick, text, channel="#test", **seat):
    """`Sandbox.ask` would wait for the lines."""
    bot.now += 1
    request = bot.request(nick, text, channel)
    shared_channels = {
        name: replace(each, **seat) for name, each in request.shared_channels.items()
    }
    return bot.host.answer(replace(request, shared_channels=shared_channels))[0].text


def test_forgetme_reaches_a_waiting_line(bot):
    bot.say("quill", "!forgetme")
    flood(bot)
    bot.say("quill", "my secret")
    assert ask_at_once(bot, "quill", "!forgetme confirm").startswith("Erased")
    assert "my secret" not in texts(bot)


def test_forgetme_counts_the_waiting_lines_of_every_channel(sandbox):
    bot = sandbox(channels=["#test", "#two"])
    flood(bot)
    for channel in bot.channels:
        bot.say("quill", "my secret", channel)
    assert "2 lines" in ask_at_once(bot, "quill", "forgetme", None)


def test_opting_in_lets_in_no_waiting_line(bot):
    bot.say("quill", "!optout")
    flood(bot)
    bot.say("quill", "my secret")
    ask_at_once(bot, "quill", "!optin")
    bot.say("quill", "on the record")
    assert {"my secret", "on the record"} & set(texts(bot)) == {"on the record"}


def test_an_erasure_is_refused_while_the_archive_is(bot):
    bot.say("quill", "!forgetme")
    with closing(sqlite3.connect(bot.archive.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        bot.say("quill", "my secret")
        assert "changed nothing" in ask_at_once(bot, "quill", "!forgetme confirm")
    wait_until(lambda: not bot.writer.trouble)
    assert bot.ask("quill", "!forgetme confirm").startswith("Erased")


def test_solved_does_not_guess_at_a_thread(bot):
    bot.say("ana", "how do I mount an nfs share at boot?")
    flood(bot)
    bot.say("ana", "why does grub not see my windows partition?")
    assert "I am behind" in ask_at_once(bot, "ana", "!solved")


def test_an_earlier_closed_period_is_hidden_before_its_end_is_stored(bot):
    bot.closed.add("#test")
    bot.say("ana", "the zebrakey is under the mat")
    bot.join("eve")
    bot.settle()
    assert "zebrakey" in ask_at_once(bot, "eve", "!search zebrakey")
    assert "zebrakey" not in ask_at_once(bot, "eve", "!search zebrakey", last_open=bot.now)
