"""Watches: who gets a note, how often, and how watches end. All chat is invented."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.commands.talk import entries, line_of
from unbraid.archive import Archive, ChannelName
from unbraid.cli import main
from unbraid.commands.host import CommandHost
from unbraid.config import Algorithms
from unbraid.ingest.edits.corrections import Editor
from unbraid.model import Line
from unbraid.testing.sandbox import NETWORK, Sandbox

TEST = ChannelName(NETWORK, "#test")
ASKED = "why does wayland keep crashing on resume?"


class PlainThreads(Sandbox):
    """Overrules the tagger: a line for quill or marla joins the one before, and no other does."""

    def _tell_watchers(self, channel):
        *earlier, last = entries(self)
        if last.tag:
            editor = Editor(self.archive, TEST, Algorithms(), "")
            if last.tag.parent:
                editor.split(last.line.id)
            before = [entry.line for entry in earlier if entry.tag][-1:]
            if before and all(
                x.text.startswith(("quill:", "marla:")) for x in (last.line, *before)
            ):
                editor.move(last.line.id, before[0].id)
        super()._tell_watchers(channel)


@pytest.fixture
def bot():
    with PlainThreads(channels=["#test", "#other"]) as bot:
        yield bot


def ask_anew(bot, text=ASKED, nick=None):
    """Says it as a stranger after a long silence, so that it starts a thread. Returns the notes."""
    bot.now += 7200
    bot.notes.clear()
    bot.say(nick or f"guest{bot.now:.0f}", text)
    return bot.notes


def discuss(bot, *texts):
    """Says lines that follow one another in a thread."""
    for nick, other, text in zip(
        ["quill", "marla"] * 9, ["marla", "quill"] * 9, texts, strict=False
    ):
        bot.say(nick, f"{other}: {text}")


def stored(archive):
    with archive.reading() as store:
        return [(watch.account, watch.words) for watch in store.channel(TEST).watches.all()]


def unbraid(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def watched(bot):
    bot.join("pim", account="pim-account")
    bot.whisper("pim", "watch wayland")
    return bot


def test_a_note_names_the_thread_and_quotes_the_line(watched):
    [(nick, note)] = ask_anew(watched, nick="quill")
    name = f"t{line_of(watched, ASKED)}"
    assert nick == "pim"
    assert note.startswith(f"In #test, {name} ")
    assert note.endswith(f' is about wayland. quill: "{ASKED}" See !show {name}')


def test_listing_and_unwatching_are_private(bot):
    assert all(message.private for message in bot.say("pim", "!watch wayland"))
    bot.say("pim", "!watch Wayland")
    bot.say("pim", "!watch c++ modules")
    bot.say("ines", "!watch docs")
    assert bot.ask("pim", "!watch") == "In #test you watch: Wayland · c++ modules"
    assert bot.ask("pim", "!unwatch docs").startswith("You do not watch")
    assert bot.ask("pim", "!unwatch modules C++") == "In #test you no longer watch: c++ modules"
    assert bot.ask("pim", "!unwatch") == "In #test you no longer watch: Wayland"
    assert ask_anew(bot) == []
    assert bot.ask("ines", "!watch") == "In #test you watch: docs"


@pytest.mark.parametrize(
    ("words", "said", "matches"),
    [
        ("run", "is the daemon running for anyone?", True),
        ("c++", "which c compiler do you use?", False),
        ("c++", "which C++ compiler do you use?", True),
        ("the wayland crash", ASKED, True),
        ("wayland nvidia", ASKED, False),
        ('"keep crashing"', ASKED, True),
        ('"crashing keep"', ASKED, False),
        ("数据库", "我的数据库被锁了", True),
        ("wayland", "[off] wayland again", False),
        ("wayland", "!search wayland", False),
    ],
)
def test_words_match_as_in_a_search(bot, words, said, matches):
    assert bot.ask("pim", f"!watch {words}").startswith("I will")
    assert bool(ask_anew(bot, said)) is matches


def test_the_words_may_come_in_different_lines(bot):
    bot.say("pim", "!watch wayland nvidia")
    discuss(bot, ASKED, "is that with the nvidia driver?", "yes, wayland on nvidia")
    [(_, note)] = bot.notes
    assert "nvidia driver" in note


def test_one_note_for_a_thread_across_watches_merges_and_a_restart(watched):
    bot = watched
    bot.whisper("pim", "watch nvidia")
    bot.say("ines", "the docs build is green again")
    bot.now += 900
    discuss(bot, ASKED, "is wayland on by default?")
    editor = Editor(bot.archive, TEST, Algorithms(), "")
    editor.merge(line_of(bot, "the docs build is green again"), line_of(bot, f"marla: {ASKED}"))
    bot.host = CommandHost(bot.archive, bot.writer, bot.settings)
    discuss(bot, "yes, wayland it is", "and nvidia?")
    assert len(bot.notes) == 1
    assert len(ask_anew(bot, "does nvidia ship a new driver?")) == 1


def test_no_second_note_once_the_matching_line_has_left_its_thread(watched):
    discuss(watched, "why is my screen black?", "is it wayland?")
    editor = Editor(watched.archive, TEST, Algorithms(), "")
    first = line_of(watched, "marla: why is my screen black?")
    editor.split(line_of(watched, "quill: is it wayland?"))
    watched.now += 5
    watched.writer.hear(
        NETWORK, "#test", Line(0, watched.now, "ines", "a black screen is typical of wayland")
    )
    if entries(watched)[-1].tag.thread != first:
        editor.move(line_of(watched, "a black screen is typical of wayland"), first)
    [match] = watched.host.watchlist.look(NETWORK, "#test", watched.now, [], watched.now)
    assert watched.host.watch_note(watched.request("pim", "", "#test"), match) is None


def test_a_second_look_finds_only_what_refining_has_made_new(watched):
    bot, since, editor = watched, watched.now, Editor(watched.archive, TEST, Algorithms(), "")

    def look_again():
        matches = bot.host.watchlist.look(NETWORK, "#test", since, [], bot.now)
        notes = (bot.host.watch_note(bot.request("pim", "", "#test"), each) for each in matches)
        return [note.quoting for note in notes if note]

    discuss(bot, "why is my screen black?", "is it wayland?", "no. Who packages wayland?")
    assert (len(bot.notes), look_again()) == (1, [])
    editor.split(line_of(bot, "quill: is it wayland?"))
    assert look_again() == []
    editor.split(line_of(bot, "marla: no. Who packages wayland?"))
    assert ["Who packages" in note for note in look_again()] == [True]


def test_no_note_of_an_earlier_thread_or_of_ones_own(bot):
    discuss(bot, ASKED, "which wayland compositor?")
    bot.whisper("pim", "watch wayland")
    assert stored(bot.archive) == []  # An outsider cannot watch.
    bot.join("pim")
    bot.whisper("pim", "watch wayland")
    discuss(bot, "the default wayland one")
    assert bot.notes == []
    assert ask_anew(bot, nick="pim") == []


def test_only_someone_who_could_search_gets_a_note(bot):
    bot.join("pim", account="pim-account")
    bot.whisper("pim", "watch wayland")
    bot.join("pim", "#other")
    bot.part("pim")
    assert ask_anew(bot) == []
    bot.part("pim", "#other")
    bot.join("pim")  # The nick, but not the account.
    assert ask_anew(bot) == []
    bot.join("pim|work", account="pim-account")
    assert [nick for nick, _ in ask_anew(bot)] == ["pim|work"]


def test_no_note_of_a_closed_line_once_the_channel_is_open(watched):
    watched.closed.add("#test")
    watched.part("pim")
    assert ask_anew(watched) == []
    [match] = watched.host.watchlist.look(NETWORK, "#test", watched.now, [], watched.now)
    watched.join("pim", account="pim-account")
    watched.closed.clear()
    assert watched.host.watch_note(watched.request("pim", "", "#test"), match) is None
    watched.closed.add("#test")
    assert watched.host.watch_note(watched.request("pim", "", "#test"), match)


def test_without_an_account_it_follows_the_person_and_ends_when_they_leave(bot):
    assert "not logged in" in bot.ask("pim", "!watch wayland")
    bot.rename("pim", "pim_")
    bot.join("pim")
    assert [nick for nick, _ in ask_anew(bot)] == ["pim_"]
    bot.part("pim_")
    bot.join("pim_")
    assert ask_anew(bot) == []
    assert stored(bot.archive) == []
    assert not bot.host.watchlist.is_watched(NETWORK, "#test")


@pytest.mark.parametrize("words", ["the", "+++", "a from:ana", "x since:2d", "a b c d e f g h i j"])
def test_words_that_cannot_be_watched(bot, words):
    assert not bot.ask("pim", f"!watch {words}").startswith(("I will", "That command failed"))
    assert stored(bot.archive) == []


def test_watches_are_few_and_so_are_notes(bot):
    words = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"]
    replies = [bot.ask("pim", f"!watch {word}") for word in words]
    assert [reply.startswith("I will") for reply in replies] == [True] * 5 + [False]
    for number in range(8):
        bot.say(f"guest{number}", f"how do I install {words[number % 5]}?")
    assert len(bot.notes) == 5
    assert len(ask_anew(bot, "is alpha out yet?")) == 1


def test_a_channel_that_nobody_watches_is_never_looked_at(bot):
    bot.say("pim", "!watch wayland", "#other")
    assert [bot.host.watchlist.is_watched(NETWORK, name) for name in bot.channels] == [False, True]
    bot.say("pim", "!unwatch", "#other")
    assert not bot.host.watchlist.is_watched(NETWORK, "#other")


def test_where_searching_is_off_so_is_watching(sandbox):
    assert "turned off" in sandbox(disabled=["search"]).ask("pim", "!watch wayland")


@pytest.mark.parametrize("account", ["pim-account", None])
def test_forgetme_erases_watches_even_of_someone_with_no_lines(bot, account):
    bot.say("ines", "!watch docs")
    bot.whisper("pim", "optout")
    bot.join("pim", account=account)
    bot.whisper("pim", "watch zanzibar")
    assert "1 watch" in bot.whisper("pim", "forgetme")
    assert bot.whisper("pim", "forgetme confirm").startswith("Erased")
    assert stored(bot.archive) == [(None, "docs")]
    assert bot.writer.scrub(30)
    files = filter(Path.is_file, bot.archive.path.parent.iterdir())
    assert not any(b"zanzibar" in file.read_bytes() for file in files)


@pytest.mark.parametrize("who", [["PIM"], ["--account", "pim-account"]])
def test_watches_are_exported_restored_and_forgotten_for_good(watched, tmp_path, who):
    watched.say("ines", "!watch docs")
    watched.settle()
    dump, copy = tmp_path / "all.jsonl", tmp_path / "copy.db"
    dump.write_text(unbraid("export", "--archive", watched.archive.path))
    records = [json.loads(row) for row in dump.read_text().splitlines()]
    assert [r["words"] for r in records if r["type"] == "watch"] == ["wayland", "docs"]
    assert "wayland" not in unbraid("export", "--archive", watched.archive.path, "--shareable")
    for _ in range(2):
        unbraid("import", dump, "--archive", copy)
        with Archive.open(copy) as archive:
            assert stored(archive) == [("pim-account", "wayland")]
    unbraid("forget", *who, "--archive", copy, "--yes")
    unbraid("import", dump, "--archive", copy)
    with Archive.open(copy) as archive:
        assert stored(archive) == []
