"""Each command, from the asker's side."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.commands.talk import LOCKED, SIDEWAYS, UPLOADS, line_of, play, visible
from unbraid.model import Kind, Line
from unbraid.testing import Sandbox
from unbraid.testing.sandbox import BOT, NETWORK


def ask(bot, text, nick="ana"):
    return visible(bot.ask(nick, text))


def test_every_reading_command_has_an_answer_in_an_empty_channel(bot):
    calls = ["threads", "summary", "topics", "unanswered", "search x", "experts x", "catchup"]
    for call in calls:
        assert re.search(r"^No|nothing", ask(bot, f"!{call}"))


def test_threads_lists_the_active_ones_in_one_line(bot):
    old = play(bot, LOCKED)
    bot.now += 3600
    earlier, later = play(bot, UPLOADS), play(bot, SIDEWAYS)
    (line,) = ask(bot, "!threads").splitlines()
    assert re.fullmatch(rf"{later} .*\(1 line, 5s\) · {earlier} .*nginx.* \(2 lines, 15m\)", line)
    assert old in ask(bot, "!threads 3h")


def test_threads_and_summary_fall_back_on_the_latest_however_old(bot):
    thread = play(bot, LOCKED)
    bot.now += 3 * 365 * 86_400
    assert re.match(rf"Nothing is active. Most recent: {thread} .*3y", ask(bot, "!threads"))
    assert "journal_mode" in ask(bot, "!summary")
    assert "3y ago" in ask(bot, "!summary 2h")


def test_summary_quotes_the_question_and_its_answer(bot):
    thread = play(bot, LOCKED)
    bot.say("quill", "!solved")
    assert ask(bot, f"!summary {thread}") == (
        f'{thread} [solved] Q (quill): "{LOCKED[0][1]}" · A (marla): '
        '"set journal_mode=delete in larkspur.ini and restart the importer" · 3 lines, just now'
    )


def test_summary_of_ones_own_thread_a_nick_a_span_and_a_topic(bot):
    first, second = play(bot, LOCKED), play(bot, UPLOADS)
    assert ask(bot, "!summary", "marla").startswith(first)
    assert ask(bot, "!summary").startswith(second)
    assert ask(bot, "!summary MARLA").startswith(first)
    assert set(re.findall(r"\bt\d+", ask(bot, "!summary 2h"))) == {first, second}
    assert set(re.findall(r"\bt\d+", ask(bot, "!summary 10m"))) == {second}
    topic = re.findall(r"\bs\d+", ask(bot, "!topics"))[-1]
    assert re.match(rf"{topic} .*quill.*{first} ", ask(bot, f"!summary {topic}"), re.DOTALL)


def test_a_nick_that_looks_like_a_thread_is_found(bot):
    thread = play(bot, [("t800", SIDEWAYS[0][1])])
    assert ask(bot, "!summary t800").startswith(thread)
    assert ask(bot, "!summary t801") == "There is no thread t801 here."


def test_a_summary_of_the_longest_lines_needs_no_more(bot):
    thread = play(bot, [(nick, f"{text} {'très long ' * 40}?") for nick, text in LOCKED[:2]])
    reply = bot.ask("ana", f"!summary {thread}")
    assert reply.count("…") == 2
    assert "!more" not in reply


def test_unanswered_says_who_is_still_here(bot):
    stayed = play(bot, SIDEWAYS)
    play(bot, LOCKED)
    left = play(bot, UPLOADS[:1])
    bot.part("tobiah")
    bot.rename("wren", "wren_afk")
    found = re.findall(r"(t\d+) \((\w+), (\w+), (\w+)\)", ask(bot, "!unanswered"))
    assert found == [(stayed, "wren_afk", "here", "30m"), (left, "tobiah", "gone", "15s")]


def test_search_finds_threads_with_filters_and_phrases(bot):
    locked, uploads = play(bot, LOCKED), play(bot, UPLOADS)
    japanese = play(bot, [("ren", "データベースがロックされるのはなぜですか？")])

    def found(query):
        return re.findall(r"\bt\d+", ask(bot, f"!search {query}"))

    assert found("locking databases") == [locked]
    assert found("restart reload from:ines") == [uploads]
    assert found("restart reload since:20m") == [uploads]
    assert found('"server block"') == [uploads]
    assert found('"block server"') == []
    assert found("ロック") == [japanese]
    assert ask(bot, "!search nginx importer").startswith("Partial matches:")


def test_search_puts_a_solved_thread_ahead_and_similar_finds_it(bot):
    solved = play(bot, LOCKED)
    bot.say("quill", "!solved")
    bot.now += 7200
    again = play(bot, [("pim", "the importer tells me database is locked, why is that?")])
    assert re.findall(r"\bt\d+", ask(bot, "!search database locked")) == [solved, again]
    assert re.match(rf"{solved} .*journal_mode", ask(bot, "!similar", "pim"))
    wordy = "hello, my nightly backup script on the NAS keeps dying with a database is locked error"
    assert f"{solved} [solved]" in ask(bot, f"!similar {play(bot, [('ren', wordy)])}")
    vague = play(bot, [("odo", "what should I restart if I have a problem?")])
    assert ask(bot, f"!similar {vague}").startswith("No earlier")
    assert ask(bot, f"!similar {solved}").startswith("No earlier")


def test_no_argument_makes_a_command_fail():
    with Sandbox() as bot:
        play(bot, LOCKED)
        bot.join("op", operator=True)
        names = sorted(bot.host.commands.keys() - {"forgetme", "optout"})
        words = ["t1", "s1", "2", "²", "9" * 30, "999999y", "0001-01-01", "9999-12-31", '"', "*"]
        words += ["from:", "since:", "until:1h", "NEAR(", "#test", "since", "İ", "\\"]

        @given(st.lists(st.sampled_from(words) | st.text(max_size=9), max_size=3))
        def check(args):
            for name in names:
                assert "command failed" not in bot.whisper("op", f"{name} {' '.join(args)}")

        check()


def test_experts_follows_nick_changes_and_shows_its_evidence(bot):
    thread = play(bot, LOCKED)
    bot.say("quill", "!solved")
    play(bot, UPLOADS)
    bot.rename("marla", "marla_b")
    assert ask(bot, "!experts locked database") == f"marla_b (here) solved {thread}"
    assert ask(bot, "!experts thumbnails").startswith("Nobody")


def test_show_sends_the_thread_alone_in_private_pages(bot):
    thread = play(bot, LOCKED)
    play(bot, UPLOADS)
    replies = bot.say("ana", f"!show {thread}")
    assert all(message.private for message in replies)
    assert [m.text[6:] for m in replies[1:]] == [f"<{nick}> {text}" for nick, text in LOCKED]


def test_show_reaches_the_end_of_a_long_thread(bot, monkeypatch):
    monkeypatch.setattr("unbraid_plugins.show._MOST", 2)
    thread = play(bot, LOCKED)
    onward = bot.ask("ana", f"!show {thread}").rpartition(": ")[2]
    assert bot.ask("ana", onward).splitlines()[1].endswith(LOCKED[2][1])


@pytest.mark.parametrize("leaves", [True, False])
def test_catchup_covers_the_absence_with_lines_for_me_first(bot, leaves):
    before = play(bot, LOCKED)
    if leaves:
        bot.part("marla")
    missed = play(bot, UPLOADS)
    play(bot, [("pim", rumour := "I heard that marla wrote the importer")])
    bot.say("pim", "!summary marla")
    bot.join("marla")
    bot.say("marla", "morning all")
    replies = bot.say("marla", "!catchup")
    assert all(message.private for message in replies)
    heading, *lines = (message.text for message in replies)
    assert f"since you {'left' if leaves else 'last spoke'} 30m ago" in heading
    for_me = [text for line in lines for text in re.findall(r'For you [^"]*"(.*?)"', line)]
    assert for_me == ["that fixed it, thanks!"] * (not leaves) + [rumour]
    listed = [line.split()[0] for line in lines if not line.startswith("For you")]
    assert missed in listed
    assert before not in listed  # Its one line in that time has just been quoted.


def test_catchup_and_status_admit_a_gap(bot):
    play(bot, LOCKED)
    assert "away" not in ask(bot, "!status") + ask(bot, "!catchup")
    bot.writer.absent(NETWORK, "#test", bot.now)
    bot.now += 600
    bot.writer.present(NETWORK, "#test", BOT, bot.now)
    assert "away for 10m" in ask(bot, "!status")
    assert "away for 10m" in ask(bot, "!catchup", "quill")


def test_status_admits_that_the_archive_is_refusing_lines(bot):
    bot.join("ana")
    bot.settle()
    bot.writer.trouble = "/srv/archive.db: database or disk is full"
    reply = bot.whisper("ana", "status")
    assert "cannot write" in reply
    assert "/srv" not in reply


def test_only_the_asker_or_an_operator_settles_a_thread(bot):
    thread = play(bot, UPLOADS)
    assert ask(bot, f"!solved {thread}", "ines").startswith("Only")
    bot.rename("tobiah", "toby")
    assert ask(bot, f"!solved {thread}", "tobiah").startswith("Only")
    assert f"{thread} [solved]" in ask(bot, "!solved", "toby")
    bot.join("op", operator=True)
    assert f"{thread} [open]" in ask(bot, f"!unsolved {thread}", "op")


def test_operators_correct_threads_and_others_cannot(bot):
    first, second = play(bot, LOCKED), play(bot, UPLOADS)
    thanks = line_of(bot, LOCKED[2][1])
    bot.join("op", operator=True)
    assert f"[{thanks}]" in ask(bot, f"!show {first}", "op")
    steps = {
        f"!merge {second} {first}": rf"Merged: {first} .*\(5 lines\)",
        "!undo": rf"Undid the merge of {first}\.",
        f"!split {thanks}": rf"Split off: t{thanks} .*\(1 line\)",
        f"!move {thanks} {first}": rf"Moved to {first} .*\(3 lines\)",
        f"!retitle {second} Big uploads": rf"Retitled: {second} .*Big uploads \(2 lines\)",
        f"!merge {first} {first}": "Not done: those are one thread already.",
    }
    for call, expected in steps.items():
        assert ask(bot, call, "quill") == "Only a channel operator can do that."
        assert re.fullmatch(expected, ask(bot, call, "op"))


def test_a_topic_in_which_nobody_has_spoken_is_not_listed(bot):
    play(bot, LOCKED)
    bot.writer.hear(NETWORK, "#test", Line(0, bot.now + 1, "op", "Release day", Kind.TOPIC))
    bot.say("ana", "!status")
    empty = f"s{line_of(bot, 'Release day')}"
    assert re.findall(r"\bs\d+", bot.ask("ana", "!topics")) == ["s1"]
    assert bot.ask("ana", f"!summary {empty}") == f"Nothing has been said in {empty}."
