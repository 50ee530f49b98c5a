"""What a report says of people and of its dates. The chat is invented."""

import pytest

from tests.reports.test_report import WEEK, report, run
from tests.reports.week import DAY, discuss
from tests.web.site import NINE, Script
from unbraid.model import Status

CALLS = [
    "ana the sorter drops rows since last week",
    "ana prober: old=1.0 sort rows",
    "prober ana, Trying each revision now",
    "ana p: old=2.0 sort rows",
    "prober ana, Trying each revision now",
    "prober ana, https://example.org/log/2",
    "bo the sorter drops rows since the comparison became locale aware",
]


def test_a_bot_that_is_named_like_a_person_is_neither_listed_nor_quoted(archive):
    with Script(archive, step=20) as chat:
        chat.settle(discuss(chat, "sorter", 2, *CALLS, gist=(0, 2, 6)), Status.ANSWERED, 6)
    [item] = report(archive, *WEEK)["discussions"]
    assert item["people"] == ["ana", "bo"]
    assert [quote["id"] for quote in item["quotes"]] == [1, 7]


@pytest.mark.parametrize(("reminders", "links"), [(9, True), (10, False)])
def test_a_reminder_that_comes_on_a_timer_is_no_shared_link(archive, reminders, links):
    with Script(archive, step=3600) as chat:
        for left in range(reminders):
            text = f"cutter Next release in {left} hours, see https://larkspur.example/changes"
            discuss(chat, "next release", 1.5, text, gist=(0,))
    assert bool(report(archive, *WEEK)["links"]) is links


def test_a_helper_who_tells_many_people_the_same_is_a_person(archive):
    with Script(archive, step=600) as chat:
        for number in range(12):
            discuss(chat, "faq", 0.1, f"marla u{number}: please have a look at https://example.org")
        rows = "ana why is the database locked?", "marla ana: a backup holds the lock"
        asked = discuss(chat, "locked", 2, *rows)
        chat.settle(asked, Status.SOLVED, asked + 1)
    [item] = report(archive, *WEEK)["solved"]
    assert item["people"] == ["ana", "marla"]


def test_a_request_for_a_review_is_not_posted_as_an_open_question(archive):
    with Script(archive) as chat:
        for row in "ana can someone review the tape patch?", "bo why is the tape patch slow?":
            chat.settle(discuss(chat, row[:3].strip(), 0.9, row), Status.OPEN)
    assert [each["title"] for each in report(archive, *WEEK)["open"]] == ["bo"]


@pytest.mark.parametrize(("since", "is_said"), [("2024-03-04", True), ("2024-03-05", False)])
def test_a_report_says_if_the_log_begins_after_its_first_day(archive, threads, since, is_said):
    markdown = run(archive, "report", f"--since={since}", "--until=2024-03-10").stdout
    assert ("The log begins on Tue 5 Mar." in markdown) is is_said


def test_someone_who_takes_their_time_or_their_own_words_is_a_person(archive):
    with Script(archive, step=600) as chat:
        discuss(chat, "slow", 2, *CALLS, gist=(0, 6))
    replies = "which version is that?", "clear the cache first", "then it is a bug"
    with Script(archive, first=100, at=NINE + DAY, step=20) as chat:
        rows = [row for text in replies for row in ("ana marla: and now?", f"marla ana: {text}")]
        discuss(chat, "export", 1.5, "ana the playlist export is broken", *rows, gist=(0, 4))
    slow, prompt = report(archive, *WEEK)["discussions"]
    assert "prober" in slow["people"]
    assert "marla" in prompt["people"]


@pytest.mark.parametrize(("days", "new"), [(27, set()), (28, {"wren"})])
def test_a_newcomer_is_named_only_where_the_archive_can_tell(archive, days, new):
    with Script(archive, at=NINE - 34 * DAY, step=DAY) as chat:
        discuss(chat, "weather", 0.1, *["pim rain again"] * days)
    with Script(archive, first=100) as chat:
        for nick in "wren", "pim", "quill", "marla":
            chat.settle(discuss(chat, nick, 0.8, f"{nick} is search slow?"), Status.OPEN)
        discuss(chat, "coffee", 0.1, *["quill more coffee"] * 50)
        locked = discuss(chat, "locked", 1, "ana why is it locked?", "marla a backup is running")
        chat.settle(locked, Status.ANSWERED, locked + 1)
    questions = report(archive, *WEEK)["open"]
    assert len(questions) == 4
    assert {each["title"] for each in questions if "newcomer" in each["note"]} == new
    assert questions[0]["title"] == ("wren" if new else "marla")


def test_a_remark_or_a_word_to_one_person_is_not_posted_as_an_open_question(archive):
    with Script(archive) as chat:
        for title, worth, row in (
            ("musing", 0.3, "pim but can I ever catch up?"),
            ("aside", 0.9, "ana marla: do you see my branch?"),
            ("request", 0.9, "wren question: why is search slow?"),
        ):
            chat.settle(discuss(chat, title, worth, row), Status.OPEN)
    assert [each["title"] for each in report(archive, *WEEK)["open"]] == ["request"]


def test_a_statement_or_a_question_that_got_a_reply_elsewhere_is_not_posted_as_open(archive):
    with Script(archive) as chat:
        discuss(chat, "hello", 0.1, "marla good morning")
        for title, row in (
            ("statement", "pim the power dropped in the server room"),
            ("by name", "ana marla, why is the nightly export empty?"),
            ("replied to", "quill why is the importer so slow?"),
            ("request", "wren hello, why is search slow?"),
        ):
            chat.settle(discuss(chat, title, 0.9, row), Status.OPEN)
        discuss(chat, "reply", 0.1, "bo quill: a backup is running")
    assert [each["title"] for each in report(archive, *WEEK)["open"]] == ["request"]


def test_a_ticket_is_told_by_its_latest_news_in_the_place_of_its_weightiest_thread(archive):
    found = 'ubottu bug 41 in larkspur "Import hangs on shares" [High,New] https://bugs.example/41'
    with Script(archive) as chat:
        discuss(chat, "41", 1.8, "ana seen 41?", found, "bo it waits on a lock", gist=(1, 2))
        discuss(chat, "release", 1.5, "odalys larkspur 2.5 is released")
        rows = "ana hi", "bo hey", "ana bisected bug 41, reverted the lease commit", found
        fixed = discuss(chat, "lease commit", 0.9, *rows, gist=(2, 3))
        discuss(chat, "41", 0.9, "cy any news of bug 41?", found, gist=(0, 1))
        rival = "odalys the thumbnail cache keeps growing", "bo it could evict by age"
        discuss(chat, "cache", 1.5, *rival, gist=(0, 1))
    made = report(archive, *WEEK)
    first, _ = made["discussions"] + made["others"]
    assert (first["title"], first["thread"]) == ("Import hangs on shares", f"t{fixed}")
    assert [quote["id"] for quote in first["quotes"]] == [7]


def test_a_commit_that_people_discuss_is_told_with_what_they_said(archive):
    rows = (
        "hookbot larkspur: 4fe21aa | ines++ | src/cache.c:",
        "hookbot larkspur: Free the thumbnail index.",
        "ines the first eighteen tests now leak under one kilobyte",
    )
    with Script(archive) as chat:
        discuss(chat, "Free the thumbnail index", 1.3, *rows, gist=(1, 2), feed=True)
    [item] = report(archive, *WEEK)["discussions"]
    assert [quote["id"] for quote in item["quotes"]] == [2, 3]


@pytest.mark.parametrize(("releases", "is_told"), [(5, True), (6, False)])
def test_only_a_thin_report_takes_in_a_slighter_thread(archive, releases, is_told):
    with Script(archive) as chat:
        rows = "ana a heap viewer could run in the browser", "bo we have a web server already"
        discuss(chat, "heap", 0.9, *rows, gist=(0, 1))
        for number in range(releases):
            discuss(chat, "release", 1.5, f"odalys larkspur 2.{number} is released")
    assert ("heap" in [x["title"] for x in report(archive, *WEEK)["discussions"]]) is is_told


def test_someone_who_only_waves_is_not_named(archive):
    rows = "ana the nightly tarball is available", "bo o/", "cy my laptop had the same trouble"
    with Script(archive) as chat:
        discuss(chat, "nightly tarball", 1.5, *rows)
    assert "(with cy; 3 lines" in run(archive, "report", *WEEK).stdout


def test_a_statement_is_not_marked_as_asked(archive):
    with Script(archive) as chat:
        rows = "ana the tape importer hangs on shares", "bo delete the stale lock file"
        chat.settle(discuss(chat, "tape importer", 1.5, *rows), Status.ANSWERED, 2)
    assert "- *ana*: **[the tape importer" in run(archive, "report", *WEEK).stdout


@pytest.mark.parametrize("variant", ["marla_", "marla1"])
def test_a_helper_under_two_nicks_is_credited_once(archive, variant):
    with Script(archive) as chat:
        for nick in variant, "marla":
            thread = discuss(chat, "locked", 1, "ana why is it locked?", f"{nick} a backup runs")
            chat.settle(thread, Status.ANSWERED, thread + 1)
            chat.digests[thread]["first_answer"] = thread + 1
    [helper] = report(archive, *WEEK)["helpers"]
    assert (helper["title"], helper["counts"]) == ("marla", {"answer": 2})


@pytest.mark.parametrize(
    ("again", "told"),
    [
        ("the tape importer still hangs on network shares", [3]),
        ("we are stuck on bug 4711", [3]),
        ("the tape exporter drops network packets", [1, 3]),
    ],
)
def test_threads_on_one_matter_are_told_once(archive, again, told):
    with Script(archive) as chat:
        for worth, text in (1.8, "bug 4711: the tape importer hangs on shares"), (1.3, again):
            discuss(chat, "tape", worth, f"ana {text}", "bo the lease expires", gist=(0, 1))
    assert [x["quotes"][0]["id"] for x in report(archive, *WEEK)["discussions"]] == told


def test_an_open_question_is_posted_only_if_it_states_its_subject(archive):
    with Script(archive) as chat:
        for nick, gist in ("ana", ()), ("bo", (0,)):
            asked = discuss(chat, nick, 0.9, f"{nick} why is search slow?", gist=gist)
            chat.settle(asked, Status.OPEN)
    assert [each["title"] for each in report(archive, *WEEK)["open"]] == ["bo"]


def test_a_line_that_only_repeats_its_title_is_shown_once(archive):
    with Script(archive) as chat:
        discuss(chat, "larkspur 2.5 is out", 2, "odalys oh, larkspur 2.5 is out")
    assert run(archive, "report", *WEEK).stdout.count("2.5 is out") == 1


@pytest.mark.parametrize(
    ("arguments", "period"),
    [
        (["--since=2024-03-04"], "4 to 6 March 2024"),
        (["--since=2020", "--until=2024-03-10"], "5 to 10 March 2024"),
        (WEEK, "4 to 10 March 2024"),
    ],
)
def test_the_heading_leaves_out_a_long_silence(archive, threads, arguments, period):
    assert run(archive, "report", *arguments).stdout.startswith(f"# `#larkspur`, {period}\n")
