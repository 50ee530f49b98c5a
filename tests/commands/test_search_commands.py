"""`!search`'s counts and pages, `!about`, `!links`, and who counts as a helper."""

import re

import pytest

from tests.archive.invented import conversation, store
from tests.commands.talk import LOCKED, play
from unbraid.archive import ChannelName, Subject
from unbraid.model import Status
from unbraid.testing.sandbox import NETWORK
from unbraid_plugins import search

TEST = ChannelName(NETWORK, "#test")
DAY = 86_400


def history(bot, *talks, days_ago=0, **options):
    """Each a thread, on days of their own before now."""
    for n, rows in enumerate(talks):
        start = bot.now - (days_ago + len(talks) - n) * DAY
        store(bot.archive, conversation(f"{start}-", *rows, start=start), TEST, **options)


def whole(bot, call):
    bot.join("ana")
    return bot.whisper("ana", call)


def test_search_counts_its_matches_and_leads_to_the_next_page(bot, monkeypatch):
    monkeypatch.setattr(search, "_ON_A_PAGE", 3)
    names = [play(bot, [(f"user{n}", f"the allocator fails with code {n}")]) for n in range(5)]
    first, second = whole(bot, "search allocator"), whole(bot, "search allocator page:2")
    assert first.startswith("5 threads: ")
    assert first.endswith("Next: !search allocator page:2")
    assert "Next" not in second
    assert sorted(re.findall(r"\bt\d+", f"{first} {second}")) == sorted(names)
    assert "since: needs a time" in whole(bot, "search allocator since:soon")


@pytest.mark.parametrize(
    ("subject", "named", "not_named"),
    [
        (
            "#4103",
            ["see #4103.", "PR4103", "Bug 4103", "orbit#4103", "https://x.org/o/pull/4103/files"],
            ["#41030", "port 4103", "&#4103;", "https://x.org/paste/4103", "issue 4103.2"],
        ),
        (
            "https://x.org/o/orbit/issues/4103#top",
            ["(#4103)", "o/orbit#4103", "http://x.org/o/orbit/issues/4103"],
            ["other#4103", "https://x.org/o/other/issues/4103"],
        ),
        (
            "orb-17",
            ["ORB-17: fix", "https://x.org/browse/ORB-17"],
            ["ORB-171", "orb 17", "XORB-17"],
        ),
        (
            "https://www.x.org/wiki/Locks/",
            ["at x.org/wiki/Locks.", "<http://x.org/wiki/Locks#nfs>"],
            ["x.org/wiki/Locks/nfs", "x.org/wiki/Locksmith", "old.x.org/wiki/Locks"],
        ),
    ],
)
def test_a_subject_is_known_in_each_spelling(bot, subject, named, not_named):
    history(bot, [f"bo {text}" for text in (*named, *not_named)])
    with bot.archive.reader(NETWORK, "#test") as reader:
        assert [entry.line.text for entry in reader.about(Subject.parse(subject))] == named


def test_about_tells_the_feed_and_the_talk_in_order(bot):
    history(bot, ["op #4103 leaks the vault key"], days_ago=9, closed=True)
    history(
        bot,
        ["hub [orbit] ana opened issue #4103: Importer locks up"] * 2,
        ["bo is anybody looking at #4103?", "cy bo: I can reproduce #4103 on NFS"],
        ["cy port 4103 is open"],
        ["hub [orbit] cy closed issue #4103: Importer locks up"],
        closed=False,
    )
    opened, talk, closed = whole(bot, "about #4103").split("\n")
    assert "opened issue" in opened
    assert re.match(r"\d{4}-\d\d-\d\d t\d+ .*is anybody looking at #4103", talk)
    assert "closed issue" in closed
    assert whole(bot, "about #7").startswith("Nobody")
    assert whole(bot, "about the weather").startswith("Usage")


def test_links_lists_what_people_shared_once_and_why(bot):
    history(bot, ["op the key is at https://x.org/vault"], days_ago=99, closed=True)
    history(bot, ["bo this explains locking on NFS https://x.org/locks"], days_ago=30, closed=False)
    history(
        bot,
        ["cy why are my thumbnails sideways?", "bo cy: https://x.org/exif."],
        ["buildbot see https://x.org/build/7"],
        ["cy again, read https://x.org/exif"],
    )
    exif, locks = whole(bot, "links").split("\n")
    assert exif.startswith("https://x.org/exif — cy")
    assert re.match(r'https://x.org/locks — bo, .*"this explains locking on NFS"', locks)
    assert whole(bot, "links 1w") == exif
    assert whole(bot, "links 1h").startswith("Nobody")
    assert whole(bot, "links 2001").startswith("Nobody")
    assert whole(bot, "links since 2001-03") == f"{exif}\n{locks}"
    assert whole(bot, "summary 2001") == "There is no thread t2001 here."


def test_bots_are_never_helpers(bot):
    history(bot, [f"camelia [orbit] ana opened issue #{n}: Slow" for n in range(9)])
    for helper in ("factbot", "camelia", "marla"):
        thread = play(
            bot,
            [
                ("quill", "why does the importer say database is locked?"),
                (helper, "quill: set journal_mode=delete in larkspur.ini and restart the importer"),
                ("quill", f"{helper}: that fixed it, thanks!"),
            ],
        )
        bot.say("quill", f"!solved {thread}")
    with bot.archive.reader(NETWORK, "#test") as reader:
        answers = [thread.answer for thread in reader.threads(statuses=[Status.SOLVED])]
        assert "camelia" in [answer.nick for answer in answers if answer]
        assert reader.statistics().top_helpers == {"marla": 1}
    assert whole(bot, "experts database locked") == f"marla (here) solved {thread}"


FACTOIDS = [
    "rumour has it lunch is at noon",
    "Message for cy stored.",
    "cy was last seen on #test 2 hours ago, saying: bye",
    "bo: huh?",
    "tea is hot",
]
PASTES = [f'"cy" at 192.0.2.7 pasted "trace" ({n} lines) at https://x.org/{n}' for n in (7, 8, 9)]
MEMOS = [f"bo, I'll pass your message to {nick}" for nick in ("cy", "di", "ed")]
HEARSAY = ["okay, bo.", "hmmm... that is odd", "i heard lunch was late"] * 3 + FACTOIDS[:2]


@pytest.mark.parametrize(
    ("earlier", "helpers"), [(FACTOIDS, {}), (PASTES, {}), (MEMOS, {}), (HEARSAY, {"pearl": 1})]
)
def test_a_bot_that_nobody_calls_is_known_by_its_set_phrases(bot, earlier, helpers):
    history(bot, [f"pearl {text}" for text in earlier])
    thread = play(
        bot,
        [
            ("quill", "why does the importer say database is locked?"),
            ("pearl", "quill: set journal_mode=delete in larkspur.ini and restart the importer"),
            ("quill", "pearl: that fixed it, thanks!"),
        ],
    )
    bot.say("quill", f"!solved {thread}")
    with bot.archive.reader(NETWORK, "#test") as reader:
        assert reader.statistics().top_helpers == helpers


def test_only_an_operator_fixes_the_faq(bot):
    assert whole(bot, "faq").startswith("No question")
    thread = play(bot, LOCKED)
    play(bot, [("odo", LOCKED[0][1])])
    assert re.match(rf'2× {thread} Q: "why does.* A \(marla\): "set journal', whole(bot, "faq"))
    assert bot.ask("odo", f"!fixfaq {thread} hide").startswith("Only a channel operator")
    bot.join("op", operator=True)
    assert bot.ask("op", f"!fixfaq {thread} 999").startswith("There is no")
    bot.say("op", f"!fixfaq {thread} hide")
    assert whole(bot, "faq database").startswith("No question about that")
