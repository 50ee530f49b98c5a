"""`!catchup`, `!summary` and `!unanswered`, on invented threads whose digests are given."""

import re

import pytest

from tests.commands.talk import LOCKED, play, visible
from tests.reports.week import DAY, discuss
from tests.web.site import Script
from unbraid.archive import ChannelName
from unbraid.model import Status
from unbraid.testing.sandbox import NETWORK

HOUR = 3600
PLAN = (
    "odalys we should settle the date of the 2.5 release today",
    "marla odalys: the translations are only half done",
    "odalys that is settled, the 20th",
)


@pytest.fixture
def chat(bot):
    """Starts five hours ago, with a line a minute."""
    script = Script(bot.archive, at=bot.now - 5 * HOUR)
    script.name = ChannelName(NETWORK, "#test")
    return script


def ask(bot, text, nick="ana"):
    return visible(bot.ask(nick, text))


def test_only_the_time_asked_about_is_ranked_and_quoted(bot, chat):
    with chat:
        old = discuss(chat, "the parser", 2, *(f"ren the old parser, part {n}" for n in range(60)))
        chat.at = bot.now - HOUR
        chat.say("yu", "the lexer has the same trouble", old)
        discuss(chat, "coffee", 0.1, *["pim more coffee"] * 20)
        new = discuss(chat, "release date", 1.5, *PLAN, outcome=True)
    for call in ("!catchup 2h", "!summary 2h"):
        reply = ask(bot, call)
        assert re.findall(r"\bt(\d+)", reply) == [str(new), str(old)]
        assert f"t{new} release date (odalys, marla" in reply
        assert 'odalys: "that is settled, the 20th"' in reply
        assert f"t{old} the parser (yu" in reply
        assert not re.search("old parser|ren|coffee", reply)


def test_feeds_are_counted_and_keep_their_releases_and_failures(bot, chat):
    with chat:
        pushes = [f"[larkspur] ines pushed 1 commit to main: Step {n}" for n in range(30)]
        for text in (*pushes, "[larkspur] ines tagged v2.5", "Project mac build #4: FAILURE"):
            discuss(chat, text, 0.5, f"hookbot {text}", feed=True)
    for call in ("!catchup 8h", "!summary 8h"):
        (line,) = ask(bot, call).splitlines()
        assert "hookbot: 30 pushes, 1 release, 1 failed build" in line
        assert re.search("still failing.*mac build.*release.*v2.5", line)
        assert "Step" not in line


def test_the_first_page_is_full_and_lines_for_me_leave_room_for_the_news(bot, chat):
    with chat:
        for n in range(12):
            rows = (f"u{m} {'a long and telling remark ' * 9}{n}" for m in range(6))
            discuss(chat, f"subject {n}", 1.9 - n / 10, *rows)
        chat.say("ren", "ana: could you review the new importer before Friday?")
        for n in range(12):
            chat.say("pim", f"ana: ping {n} {'!' * 200}"[: 20 * n + 12].replace("ana:", "hi ana"))
    lines = ask(bot, "!catchup 8h").splitlines()
    assert len(lines) == 10
    assert "13 lines for you" in lines[0]
    assert 1 <= sum(line.startswith("For you") for line in lines) <= 3
    assert re.findall(r"subject (\d+)", "\n".join(lines))[:6] == list("012345")
    assert all(len(line.encode()) > 300 for line in lines[4:-1])
    assert lines[-1].startswith("Also: t")
    rest = ask(bot, "!more") + ask(bot, "!more")
    assert ("\n".join(lines) + rest).count("For you") == 13
    assert "subject 11" in rest


def test_a_long_thread_gets_a_second_line_and_the_last_line_names_the_rest(bot, chat):
    with chat:
        rows = [f"u{n} step {n} {'of the plan ' * 12}" for n in range(6)]
        discuss(chat, "the parser", 1.4, *rows, *["pim hm"] * 30, key=(1, 2, 3, 4, 5, 6))
        for n in range(10):
            news = f"ren we have heard of {'a thing and ' * 12}number {n}"
            discuss(chat, f"news {n}", 1.1 - n / 100, news)
    lines = ask(bot, "!catchup 8h").splitlines()
    assert "step" in lines[1] and "step" in lines[2]
    assert re.findall(r"news (\d)", lines[-1]) == list("6789")
    assert "number 6" in ask(bot, "!more")


def test_two_short_items_share_a_line(bot, chat):
    with chat:
        for n in range(12):
            discuss(chat, f"mirror {n} is back", 1.1, f"ren mirror {n} is back")
    _, *lines = ask(bot, "!catchup 8h").splitlines()
    assert [line.count("is back") for line in lines] == [2] * 6


def test_a_long_thread_has_no_one_answer_but_in_its_own_summary(bot, chat):
    with chat:
        rows = "quill why is it locked?", "marla you could restart the importer", *["pim hm"] * 30
        chat.settle(discuss(chat, "locked", 2, *rows, key=(1, 2)), Status.SOLVED, 2)
    assert 'marla: "you could restart' in ask(bot, "!catchup 8h")
    assert re.match('t1 .solved. locked Q.*A .marla.: "you could restart', ask(bot, "!summary t1"))


def test_a_ticket_that_a_bot_looks_up_names_the_subject(bot, chat):
    found = 'ubottu bug 41 in larkspur "Import hangs on shares" [High,New] https://bugs.example/41'
    with chat:
        discuss(chat, "cannot reproduce", 1, "ren I cannot reproduce bug 41", found, key=(1,))
        cited = discuss(chat, "slow", 1, "pim why is it slow?", "ren perhaps bug 41", found)
        chat.settle(cited, Status.ANSWERED, cited + 1)
    reply = ask(bot, "!catchup 8h")
    assert "t1 Import hangs on shares (ren; 2 lines)" in reply
    assert reply.count("Import hangs on shares") == 1


@pytest.mark.parametrize(("between", "marked"), [(2, True), (12, False)])
def test_a_line_long_after_the_question_is_not_called_its_answer(bot, chat, between, marked):
    with chat:
        rows = (
            "quill why is it locked?",
            *["pim hm"] * between,
            "marla you could restart the importer",
        )
        thread = discuss(chat, "locked", 2, *rows, key=(1, between + 2))
        chat.settle(thread, Status.ANSWERED, between + 2)
    reply = ask(bot, "!catchup 8h")
    assert "restart the importer" in reply
    assert ("A (marla)" in reply) is marked


def test_news_with_no_title_is_not_called_small_talk(bot, chat):
    with chat:
        discuss(chat, "small talk", 1, "ren we should have the keyboard on Friday")
    assert "t1 we should have the keyboard on Friday (ren" in ask(bot, "!catchup 8h")


def test_a_short_absence_tells_more_of_each_thread(bot, chat):
    with chat:
        rows = [f"u{n} step {n} {'of the plan ' * 8}" for n in range(6)]
        discuss(chat, "the parser", 2, *rows, *["pim hm"] * 20, key=(1, 2, 3, 4, 5, 6))
    assert re.findall(r"step (\d)", ask(bot, "!catchup 8h")) == list("012345")


def test_small_talk_is_told_when_there_is_nothing_else(bot, chat):
    with chat:
        discuss(chat, "coffee", 0.1, "pim the machine is out of coffee", "ren there is tea")
    assert "there is tea" in ask(bot, "!catchup 8h")


def test_a_nick_in_a_link_or_a_path_is_no_mention(bot, chat):
    with chat:
        chat.say("pim", "see https://code.example/ana/larkspur and /home/ana/notes")
        chat.say("pim", "I think that ana knows")
    assert re.findall(r'For you [^"]*"(.*?)"', ask(bot, "!catchup 8h")) == [
        "I think that ana knows"
    ]


def test_a_discussions_summary_has_its_key_lines_and_its_outcome(bot, chat):
    with chat:
        rows = [PLAN[0], *["pim hmm, well, perhaps"] * 500, *PLAN[1:]]
        chat.step = 1
        discuss(chat, "release date", 0.2, *rows, key=(1, 502), outcome=True)
    reply = ask(bot, "!summary t1")
    assert reply.startswith("t1 release date (pim, odalys, marla) ")
    assert re.search(
        'settle the date.*"the translations.*odalys: "that is settled, the 20th"', reply
    )
    assert "perhaps" not in reply
    assert "503 lines" in reply


def test_a_topics_summary_quotes_its_own_lines(bot, chat):
    with chat:
        thread = chat.say("ren", "the parser is slow on large files", topic="speed")
        first = chat.say("yu", "the lexer allocates too much", thread, topic="memory")
        last = chat.say("pim", "an arena would mend that", thread)
        later = chat.say("ren", "the docs are out of date too", thread, topic="docs")
        chat.digests[thread] |= {"title": "rework", "worth": 2, "key": (1, later, first, last)}
    reply = ask(bot, f"!summary s{first}")
    assert re.search("lexer allocates.*an arena", reply)
    assert not re.search("slow|docs|ren", reply.replace("arena", ""))


def test_unanswered_lists_newcomers_first_and_no_bots(bot, chat):
    past = Script(bot.archive, first=100, at=chat.at - 34 * DAY, step=DAY)
    past.name = chat.name
    with past:
        discuss(past, "weather", 0.1, *["ines rain again"] * 28)
    with chat:
        discuss(chat, "coffee", 0.1, *["pim more coffee"] * 10)
        asked = [chat.say(nick, "is search slow today?") for nick in ("wren", "pim", "hookbot")]
        for thread in asked:
            chat.settle(thread, Status.OPEN)
    bot.join("pim")
    found = re.findall(r"t\d+ \((.*?), \d+h\)", ask(bot, "!unanswered"))
    assert found == ["wren, new, gone", "pim, here"]
    assert ask(bot, "!unanswered 1h") == "No question is waiting."


def test_no_reply_shows_an_answer_after_unsolved(bot, chat):
    with chat:
        rows = "quill why is the database locked?", "marla quill: set journal_mode=delete"
        chat.settle(discuss(chat, "locked", 2, *rows, outcome=True), Status.SOLVED, 2)
    calls = ["summary t1", "summary 8h", "summary quill", "catchup 8h", "search database"]
    assert all("journal_mode" in ask(bot, f"!{call}") for call in calls[:4])
    bot.join("op", operator=True)
    bot.say("op", "!unsolved t1")
    for call in calls:
        reply = ask(bot, f"!{call}")
        assert "t1 [open]" in reply
        assert "journal_mode" not in reply


@pytest.mark.parametrize("words", ["ines", "@ines:", "t1 ines", "t1 4", "4"])
def test_solved_can_name_the_line_or_the_person_that_helped(bot, words):
    play(bot, [*LOCKED[:2], ("ines", "hm"), ("ines", "quill: move the database to a local disk")])
    assert "[4]" in ask(bot, "!show t1", "quill")
    assert "[4]" not in ask(bot, "!show t1", "ines")
    assert ask(bot, "!solved t1 4", "ines").startswith("Only")
    assert ask(bot, "!solved pim", "quill") == "I see no reply from pim in t1."
    answer = 'A (ines): "move the database to a local disk"'
    assert ask(bot, f"!solved {words}", "quill").endswith(answer)
    assert answer in ask(bot, "!summary t1")
