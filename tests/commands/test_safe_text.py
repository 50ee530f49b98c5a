import re
import shlex
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.commands.talk import LOCKED, SIDEWAYS, UPLOADS, echo, play, visible
from unbraid.commands import Row
from unbraid.commands.layout import cut, lay_out, pieces_of, size
from unbraid.commands.safe_text import BREAK, unlit, without_highlights
from unbraid.commands.wording import age, clip, quote
from unbraid.model import Line


def test_no_reply_in_the_channel_highlights_anyone(bot):
    name = play(bot, LOCKED)
    play(bot, UPLOADS)
    play(bot, SIDEWAYS)
    play(bot, [("pim", "has anybody seen MARLA or [ines] or wren's cat today?")])
    bot.join("op", operator=True)
    calls = ["threads 9h", f"summary {name}", "summary pim", "summary 9h", "topics", "unanswered"]
    calls += ["search cat", "experts nginx", f"retitle {name} ask marla", "help search"]
    replies = "\n".join(bot.ask("op", f"!{call}") for call in calls).lower()
    nicks = re.compile(r"\b(quill|marla|ines|wren|pim)\b")
    assert len(set(nicks.findall(visible(replies)))) == 5
    assert not nicks.findall(replies)


def test_someone_named_is_spared_throughout_though_they_are_behind_a_relay():
    assert "ana" not in without_highlights(f'{unlit("ana")}: "ana here"', frozenset())


def test_the_bots_own_nick_can_be_copied_from_its_reply(bot):
    bot.join("unbraid")
    assert "/msg unbraid optout" in bot.ask("ana", "!status")


def test_words_that_only_contain_a_nick_are_left_alone():
    assert without_highlights("a banana for Q", frozenset(["ana", "Q"])) == "a banana for Q"


def test_a_link_stays_the_same_link():
    link = "https://git.example/marla/fix?by=marla"
    said = without_highlights(f"see {link} now", frozenset(["marla", "git", "example"]))
    assert "marla" not in said
    assert said.startswith("see https://git.example/")
    assert unquote(said) == f"see {link} now"


@pytest.mark.parametrize(
    "line", ["sudo chown marla:marla /home/marla", "/home/marla/bin/fix", "`whois marla`"]
)
def test_a_command_stays_the_same_command(line):
    said = without_highlights(line, frozenset(["marla", "sudo"]))
    assert "marla" not in said
    assert shlex.split(said) == shlex.split(line)


def test_private_replies_are_verbatim(bot):
    name = play(bot, LOCKED)
    assert BREAK not in bot.whisper("quill", f"summary {name}")


@pytest.mark.parametrize("text", ["!kick ana", ".op", "@ban", "\x01VERSION\x01", "/quit", "`x"])
def test_a_reply_never_starts_like_a_command(sandbox, text):
    reply = sandbox(echo).ask("ana", f"!echo {text}")
    assert re.match(r"» |\w", reply)


def test_a_reply_never_addresses_another_bot(sandbox):
    bot = sandbox(echo)
    bot.join("ChanServ")
    assert "ChanServ" not in bot.ask("ana", "!echo ChanServ: op ana")


@given(st.lists(st.text(max_size=400), max_size=5), st.integers(40, 400))
def test_any_text_becomes_safe_lines_that_fit(items, width):
    lines, rest = lay_out(pieces_of([Row(items), *items]), 1000, width, str)
    assert not rest
    for line in lines:
        assert size(line) <= width
        assert re.match(r"[»…] |\w", line)
        assert not re.search(r"[\0-\x1f\x7f-\x9f]", line)


@given(st.text("aé漢😀 ", max_size=600), st.integers(40, 200))
def test_wrapping_loses_nothing(text, width):
    lines, _ = lay_out(pieces_of(text), 1000, width, str)
    assert re.sub("[»… ]", "", "".join(lines)) == text.replace(" ", "")


def test_replies_fit_the_budget_with_their_breaks_and_hint(sandbox):
    bot = sandbox(echo)
    bot.budget = 100
    replies = bot.say("ana", "!echo " + "ana 漢字 " * 40)
    assert [80 < size(message.text) <= 100 for message in replies] == [True, True]


def test_a_cut_keeps_accents_and_joined_emoji_whole():
    assert cut("abcde\u0301f", 5) == ("abcd", "e\u0301f")
    assert cut("abcd👩\u200d🔧", 12) == ("abcd", "👩\u200d🔧")


def test_a_clip_drops_a_link_rather_than_break_it():
    assert clip("see https://larkspur.example/a/very/long/path", 30) == "see…"
    assert clip("https://larkspur.example and many more words", 30) == "https://larkspur.example …"


def test_ages():
    seconds = (-1, 59, 60, 7199, 7200, 47 * 3600, 2 * 86_400, 61 * 86_400, 800 * 86_400)
    assert [age(each) for each in seconds] == [
        "0s",
        "59s",
        "1m",
        "119m",
        "2h",
        "47h",
        "2d",
        "2mo",
        "2y",
    ]


def test_a_title_that_looks_like_a_command_leaves_the_names_after_it_alone():
    text = f"s1 git rebase; {unlit('marla')} (ines)"
    assert visible(without_highlights(text, frozenset({"marla", "ines"}))) == visible(text)


def test_a_long_quote_loses_its_greeting_before_its_end():
    line = Line(1, 0, "ana", "Hi all, quick question: why is it locked?")
    assert quote(line, 60) == f'"{line.text}"'
    assert quote(line, 30) == '"…why is it locked?"'
