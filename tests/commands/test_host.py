import logging
from importlib.metadata import EntryPoint, EntryPoints, entry_points

import pytest
from msgspec.structs import replace

from tests.commands.talk import LOCKED, count, echo, entries, play
from unbraid.commands import Refusal, command, host, loading
from unbraid.errors import UnbraidError


@pytest.mark.parametrize(
    "text",
    ["!echo hi", "!ECHO  hi ", "unbraid: echo hi", "Unbraid, !echo hi", "\x02!echo\x02 hi",
     "!e\u200bcho h\u200bi", "!echo #test hi"],
)  # fmt: skip
def test_ways_to_ask_in_a_channel(sandbox, text):
    assert sandbox(echo).ask("ana", text) == "hi"


@pytest.mark.parametrize("text", ["echo hi", "!echo hi", "echo #TEST hi", "echo hi #test"])
def test_ways_to_ask_in_private(sandbox, text):
    bot = sandbox(echo)
    bot.join("ana")
    assert bot.whisper("ana", text) == "hi"


def test_chat_and_other_bots_commands_get_no_reply_and_stay_in_threads(bot):
    chat = ["!paste", "!", "! threads", "!!threads", "threads", "unbraid: hello", "unbraid help"]
    assert [bot.say("ana", text) for text in chat] == [[]] * len(chat)
    assert bot.whisper("ana", "Welcome to your bouncer") == ""
    bot.say("ana", "!threads")
    assert [entry.tag is not None for entry in entries(bot)] == [True] * len(chat) + [False]


def test_the_prefix_is_a_setting(sandbox):
    bot = sandbox(prefix="u.")
    assert bot.ask("ana", "!help") == ""
    assert "u.help COMMAND" in bot.ask("ana", "u.help")


def test_a_disabled_command_is_another_bots(sandbox):
    bot = sandbox(disabled=["help", "search"])
    assert bot.ask("ana", "!help") == bot.ask("ana", "!search x") == ""
    assert all(entry.tag for entry in entries(bot))
    assert "turned off" in bot.whisper("ana", "search x")
    listed = bot.whisper("ana", "help")
    assert "/msg unbraid help" in listed
    assert "search" not in listed


def test_disabling_an_unknown_command_is_an_error(sandbox):
    with pytest.raises(UnbraidError, match=r"unknown command 'serach'; choose from .*search"):
        sandbox(disabled=["serach"])


def test_private_only(sandbox):
    replies = sandbox(replies="private").say("ana", "!threads")
    assert [message.private for message in replies] == [True]


def test_a_silent_bot_says_nothing_but_heeds_an_opt_out(sandbox):
    bot = sandbox(replies="none")
    play(bot, LOCKED)
    assert [bot.ask("quill", f"!{name}") for name in ("threads", "help", "optout")] == [""] * 3
    assert "turned off" in bot.whisper("quill", "threads")
    bot.say("quill", "not for the log")
    assert entries(bot)[-1].line.text == "!optout"


def test_with_several_channels_it_asks_which_and_then_remembers(sandbox):
    bot = sandbox(channels=["#a", "#b"])
    name = play(bot, LOCKED, "#b")
    bot.join("ana", "#a")
    bot.join("ana", "#b")
    assert bot.whisper("ana", "threads").startswith("Which channel?")
    bot.say("ana", "!catchup", "#b")
    assert "journal_mode" in bot.whisper("ana", f"show {name}")
    assert bot.whisper("ana", "search #123") == "In #b: No thread matches that."


def test_two_lines_in_the_channel_and_the_rest_behind_more(sandbox):
    bot = sandbox(count)
    assert bot.ask("ana", "!count 15") == "line 1\nline 2 (!more)"
    assert bot.ask("bo", "!more") == "There is no more."
    assert bot.ask("ana", "!more") == "line 3\nline 4 (!more)"
    assert bot.whisper("ana", "more").splitlines()[::9] == ["line 5", "line 14 (!more)"]
    assert [(m.text, m.private) for m in bot.say("ana", "!more")] == [("line 15", True)]
    assert bot.ask("ana", "!more") == "There is no more."


def test_more_expires(sandbox):
    bot = sandbox(count)
    bot.say("ana", "!count 5")
    bot.now += 601
    assert bot.ask("ana", "!more") == "There is no more."


def test_a_bad_argument_gets_one_line_of_usage(bot):
    play(bot, LOCKED)
    for call in ("threads soon", "summary ? ?", "show x", "search", "more 2", "merge t1", "help z"):
        (reply,) = bot.say("quill", f"!{call}")
        assert reply.text.startswith(f"Usage: !{call.split()[0]}")


@pytest.mark.parametrize("error", [ValueError("/secret/path"), SystemExit(1)])
def test_a_plugins_exception_stays_its_own(sandbox, caplog, error):
    @command("crash")
    def crash(ctx, args):
        yield "so far so good"
        raise error

    bot = sandbox(crash, echo)
    assert bot.ask("ana", "!crash").startswith("That command failed.")
    assert "the command crash failed" in caplog.text
    assert bot.ask("ana", "!echo fine") == "fine"


def test_a_plugin_can_refuse_say_nothing_or_never_stop(sandbox):
    @command("no")
    def no(ctx, args):
        raise Refusal("Not today.")

    @command("forever")
    def forever(ctx, args):
        while True:
            yield "again"

    bot = sandbox(no, forever, echo)
    assert bot.ask("ana", "!no") == "Not today."
    assert bot.say("ana", "!echo") == []
    assert bot.ask("ana", "!forever") == "again\nagain (!more)"


def test_a_plugin_that_fails_to_load_is_left_out(sandbox, monkeypatch, caplog):
    strangers = {"gone": "no_such_module:gone", "bare": "os:getcwd", "help": "os:getcwd"}
    points = [EntryPoint(name, value, loading.GROUP) for name, value in strangers.items()]
    points += entry_points(group=loading.GROUP)
    monkeypatch.setattr(loading, "entry_points", lambda group: EntryPoints(points))
    with caplog.at_level(logging.WARNING):
        bot = sandbox(disabled=["gone"])
    assert len(caplog.records) == 3
    assert bot.ask("ana", "!bare") == ""
    assert "threads" in bot.ask("ana", "!help")


def test_a_flood_gets_one_warning_and_then_silence(sandbox):
    bot = sandbox(echo)
    bot.join("ana")
    request = bot.request("ana", "!echo hi", "#test")
    replies = [bot.send(replace(request, at=request.at + n / 1000)) for n in range(100)]
    sent = [message for reply in replies for message in reply]
    assert [message.text for message in sent[:-1]] == ["hi"] * host.BURST
    assert sent[-1].private
    assert sent[-1].text.startswith("Too many")
    assert bot.ask("bo", "!echo hi") == "hi"
    bot.rename("ana", "ana2")
    assert bot.send(replace(bot.request("ana2", "!echo hi", "#test"), at=request.at + 1)) == []
    assert bot.ask("ana2", "!echo hi") == "hi"


def test_a_crowd_cannot_flood_the_channel(sandbox):
    bot = sandbox(echo)
    crowd = [f"user{n}" for n in range(40)]
    for nick in crowd:
        bot.join(nick)
    sent = [m for nick in crowd for m in bot.send(bot.request(nick, "!echo hi", "#test"))]
    assert len(sent) == len(crowd)
    assert sum(not message.private for message in sent) == host.CHANNEL_BURST


def test_a_relayed_asker_can_read_but_has_no_rights(bot):
    name = play(bot, LOCKED)
    bot.join("bridge")

    def relayed(text):
        request = bot.request("bridge", text, "#test")
        asker = replace(request.asker, nick="quill", nick_periods=())
        (reply,) = bot.send(replace(request, asker=asker, relayed=True))
        assert not reply.private
        return reply.text

    assert "journal_mode" in relayed(f"!summary {name}")
    assert relayed(f"!solved {name}").startswith("Only")
    assert all("relay" in relayed(text) for text in ("!optout", "!forgetme", f"!show {name}"))
