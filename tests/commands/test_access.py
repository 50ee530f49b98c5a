"""A channel's words stay with its members."""

import pytest
from msgspec.structs import replace

from tests.commands.talk import (
    LOCKED,
    SIDEWAYS,
    UPLOADS,
    count,
    dump,
    line_of,
    play,
    texts,
    visible,
)
from unbraid.commands.access import OUTSIDER
from unbraid.ingest.edits.privacy import Privacy
from unbraid.testing.sandbox import NETWORK

SECRET_TALK = [
    ("zelda", "why is the database locked when we launch project nightjar?"),
    ("yorick", "zelda: the nightjar database needs the passphrase swordfish"),
]
SECRETS = ("#secret", "nightjar", "swordfish", "zelda", "yorick")


def every_call(bot, thread):
    for name, command in bot.host.commands.items():
        examples = {example.partition(" ")[2] for example in command.examples}
        for args in sorted({"", thread, f"{thread} {thread}", "database", "1h", *examples}):
            yield name, args


@pytest.mark.parametrize("home", [None, "#lobby"])
def test_no_command_tells_an_outsider_anything(sandbox, home):
    bot = sandbox(dump, channels=["#secret", "#lobby"])
    thread = play(bot, SECRET_TALK)
    if home:
        bot.join("eve", home, operator=True)
    before = texts(bot)
    for name, args in every_call(bot, thread):
        known = bot.whisper("eve", f"{name} #secret {args}")
        assert known == bot.whisper("eve", f"{name} #unknown {args}") == OUTSIDER
        replies = bot.whisper("eve", f"{name} {args}")
        if home:
            replies += bot.ask("eve", f"!{name} {args}", home)
            replies += bot.ask("eve", f"!{name} #secret {args}", home)
        if name in ("actions", "watch", "unwatch"):  # They repeat the asker's own words.
            replies = visible(replies).replace("#secret", "")
        assert not [word for word in SECRETS if word in visible(replies)], (name, replies)
    assert texts(bot) == before


def test_another_channels_thread_does_not_exist_even_for_a_member_of_both(sandbox):
    bot = sandbox(channels=["#secret", "#lobby"])
    thread = play(bot, LOCKED)
    bot.join("quill", "#lobby", operator=True)
    for call in ("summary", "show", "similar", "solved", "split"):
        assert (
            bot.ask("quill", f"!{call} {thread}", "#lobby") == f"There is no thread {thread} here."
        )
    assert bot.ask("quill", "!search #secret locked", "#lobby") == "No thread matches that."


def test_speaking_into_a_channel_from_outside_shows_nothing(sandbox):
    bot = sandbox(dump)
    play(bot, LOCKED)
    for text in ("!threads", "!dump"):
        replies = bot.send(bot.request("eve", text, "#test"))
        assert [(message.text, message.private) for message in replies] == [(OUTSIDER, True)]


def test_a_channel_of_the_same_name_on_another_network_is_another_channel(sandbox):
    bot = sandbox(dump)
    play(bot, LOCKED)
    assert bot.send(replace(bot.request("quill", "!dump", "#test"), network="other")) == []


def test_whoever_leaves_is_an_outsider(sandbox):
    bot = sandbox(count, channels=["#test", "#lobby"])
    bot.join("ana", "#lobby")
    bot.say("ana", "!count 9")
    bot.part("ana")
    assert bot.whisper("ana", "more") == bot.ask("ana", "!more", "#lobby") == "There is no more."
    assert bot.whisper("ana", "more #test") == OUTSIDER


def test_more_follows_the_person_and_not_the_nick(sandbox):
    bot = sandbox(count)
    bot.say("ana", "!count 3")
    bot.rename("ana", "ana_away")
    assert bot.ask("ana", "!more") == "There is no more."
    assert bot.ask("ana_away", "!more") == "line 3"


def test_a_closed_time_is_hidden_once_the_channel_opens(sandbox):
    bot = sandbox(dump)
    play(bot, SIDEWAYS)
    bot.closed.add("#test")
    thread = play(bot, LOCKED)
    assert "locked" in bot.ask("quill", "!dump")
    bot.closed.clear()
    assert "changed" in bot.ask("quill", "!more")
    assert bot.ask("quill", "!dump") == SIDEWAYS[0][1]
    assert bot.ask("quill", f"!summary {thread}") == f"There is no thread {thread} here."


@pytest.mark.parametrize(
    "limits", [{"lookback_days": 1, "retention_days": 9}, {"lookback_days": 9, "retention_days": 1}]
)
def test_members_look_back_no_further_than_the_nearer_limit(sandbox, limits):
    bot = sandbox(dump, **limits)
    play(bot, UPLOADS)
    assert "nginx" in bot.ask("ana", "!dump")
    bot.now += 2 * 86_400
    play(bot, SIDEWAYS)
    assert bot.ask("ana", "!dump") == SIDEWAYS[0][1]


def test_more_does_not_outlive_the_operators_erasure(sandbox):
    bot = sandbox(dump)
    play(bot, LOCKED)
    bot.say("ana", "!dump")
    Privacy(bot.archive, bot.settings, NETWORK).redact("#test", [line_of(bot, LOCKED[2][1])])
    assert bot.ask("ana", "!more") == "The log has changed since. Please ask again."


@pytest.mark.parametrize(
    ("public", "closed", "linked"),
    [(True, False, True), (False, False, True), (True, True, False)],
)
def test_links_are_given_unless_the_channel_is_closed(sandbox, public, closed, linked):
    bot = sandbox(public=public, settings={"web": {"base_url": "https://logs.example/"}})
    bot.closed = {"#test"} if closed else set()
    thread = play(bot, LOCKED)
    for call in (f"summary {thread}", "search locked", f"show {thread}", "catchup 1h"):
        assert (f"https://logs.example/{thread}" in bot.ask("ana", f"!{call}")) is linked


def test_a_title_said_in_a_closed_channel_is_not_put_on_an_open_thread(bot):
    bot.say("ana", "why does my printer jam?")
    bot.join("boss", operator=True)
    bot.closed.add("#test")
    assert "in private" in bot.ask("boss", "!retitle t1 the xylophone deal")
    assert "xylophone" not in bot.ask("ana", "!summary t1")
    assert "Retitled" in bot.whisper("boss", "retitle t1 paper jams")


def test_a_title_goes_with_the_line_that_gave_it(bot):
    bot.say("ana", "why does my printer jam?")
    bot.join("boss", operator=True)
    assert "Retitled" in bot.ask("boss", "!retitle t1 the  \x02xylophone\x02 deal")
    bot.ask("boss", "!forgetme")
    bot.ask("boss", "!forgetme confirm")
    assert "xylophone" not in bot.ask("ana", "!summary t1")
