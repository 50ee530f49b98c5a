"""Which lines of a thread a report shows, and how. The chat is invented."""

import re

import pytest

from tests.reports.test_report import WEEK, report, run, sections_of
from tests.reports.week import discuss
from tests.web.site import Script
from unbraid.model import Status

OPENING = "ana the tape importer hangs on network shares"
FILLER = ["cy hm"] * 9


def rows_of(archive):
    """The report's list items, without their facts."""
    markdown = run(archive, "report", *WEEK, settings="").stdout
    return [re.sub(r" \([^()]*t\d+\)$", "", row) for row in re.findall(r"(?m)^ *- .*", markdown)]


@pytest.mark.parametrize(
    ("worth", "filler", "sections"),
    [(1.3, 7, ["discussions"]), (1.1, 7, ["others"]), (1.0, 7, []), (2, 6, [])],
)
def test_a_weighty_discussion_is_named_though_nothing_came_of_it(archive, worth, filler, sections):
    with Script(archive) as chat:
        discuss(chat, "tape importer", worth, OPENING, *FILLER[:filler], gist=(0,))
    assert sections_of(archive) == sections


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        ("why can't the review page show tape importer patches?", True),
        ("can someone review the tape importer patch?", False),
        ("any questions on the tape importer patch?", False),
        ("patches: https://example.org/tape/importer/patch", False),
    ],
)
def test_a_routine_request_or_a_bare_link_names_nothing(archive, text, is_named):
    with Script(archive) as chat:
        discuss(chat, "tape importer", 2, f"ana {text}", *FILLER, gist=(0,))
    assert sections_of(archive) == ["discussions"] * is_named


@pytest.mark.parametrize(("talk", "is_named"), [("the retry patch", True), ("lunch", False)])
def test_a_title_is_shown_only_in_its_line_and_if_the_talk_bears_it_out(archive, talk, is_named):
    asked = "have you checked that the retry patch fixes uploads?"
    with Script(archive) as chat:
        rows = "bo morning", f"ana bo: {asked}", *[f"bo back to {talk}"] * 8
        discuss(chat, "retry patch fixes uploads", 2, *rows, gist=())
    assert rows_of(archive) == [f"- *ana*: **{asked}**"] * is_named


def test_the_discussions_that_do_not_fit_come_first_among_the_others(archive):
    with Script(archive) as chat:
        for number in range(16):
            rows = f"ana alpha{number} beta{number} gamma{number}", *FILLER
            discuss(chat, str(number), 2 - number / 20, *rows, gist=(0,))
    found = report(archive, *WEEK)
    assert [int(each["title"]) for each in found["discussions"]] == [*range(8)]
    assert [int(each["title"]) for each in found["others"]] == [*range(8, 14)]
    assert "## Also discussed" in run(archive, "report", *WEEK).stdout


def test_with_no_main_discussion_the_others_are_not_headed_as_more(archive):
    with Script(archive) as chat:
        discuss(chat, "tape importer", 1.1, OPENING, *FILLER, gist=(0,))
    assert "\n## Discussed\n" in run(archive, "report", *WEEK).stdout


def test_lines_in_a_row_are_one_quote_and_a_far_one_is_marked_as_later(archive):
    rows = (
        OPENING,
        "ana since 2.4",
        "bo a lease expires",
        "bo after an hour",
        *FILLER,
        "di same",
    )
    with Script(archive) as chat:
        discuss(chat, "tape importer", 2, *rows, gist=(0, 1, 2, 3, 13))
    assert rows_of(archive) == [
        "- *ana*: **the tape importer hangs on network shares … since 2.4**",
        "  - *bo*: a lease expires … after an hour",
        "  - *di*, later: same",
    ]
    [item] = report(archive, *WEEK)["discussions"]
    assert [quote["id"] for quote in item["quotes"]] == [1, 2, 3, 4, 14]


@pytest.mark.parametrize(
    ("rows", "step"),
    [
        (("bo a lease expires", "cy and the old exporter?", "bo no, that corrupts data"), 20),
        (("cy hm", "bo a lease expires", "bo it works today"), 301),
        (("cy hm", "bo I'll fix the lease renewal", "bo the exporter is gone"), 20),
    ],
)
def test_lines_are_not_joined_across_another_a_pause_or_a_promise(archive, rows, step):
    own = [row for row, said in enumerate(rows, 1) if said.startswith("bo")]
    with Script(archive, step=step) as chat:
        discuss(chat, "tape importer", 2, OPENING, *rows, gist=(0, *own))
    assert [row[:8] for row in rows_of(archive)[1:]] == ["  - *bo*"] * 2


def test_an_answer_comes_with_only_what_its_helper_adds(archive):
    rows = (
        "ana why does the tape importer hang?",
        "bo a lock file is stale",
        "cy mine hangs on Tuesdays",
        "bo delete tape.lock to clear it",
    )
    with Script(archive) as chat:
        chat.settle(discuss(chat, "importer", 2, *rows, gist=(0, 1, 2, 3)), Status.SOLVED, 2)
    [item] = report(archive, *WEEK)["solved"]
    assert [quote["id"] for quote in item["quotes"]] == [1, 2, 4]


@pytest.mark.parametrize(
    ("lead", "kept"),
    [
        ("Hi there. ", ""),
        ("hey guys ", ""),
        ("good morning, all! ", ""),
        (".ask bo  ", ""),
        ("hello world on ", "hello world on "),
        ("Hello, world on ", "Hello, world on "),
        ("Morning, noon and night ", "Morning, noon and night "),
        ("high load, ", "high load, "),
    ],
)
def test_a_quote_loses_its_greeting_and_nothing_else(archive, lead, kept):
    with Script(archive) as chat:
        discuss(chat, "tape", 2, f"ana {lead}tape import hangs", "bo a lease expires", gist=(0, 1))
    assert rows_of(archive)[0] == f"- *ana*: **{kept}tape import hangs**"


def test_a_line_as_long_as_irc_allows_keeps_its_last_words(archive):
    reply = "the lease was never meant to work like that. " * 9 + "Having said that, my vote is -1"
    with Script(archive) as chat:
        discuss(chat, "tape importer", 2, OPENING, f"bo {reply}", gist=(0, 1))
    assert rows_of(archive)[1] == f"  - *bo*: {reply}"


def test_conduct_is_judged_by_what_would_be_shown(archive):
    with Script(archive) as chat:
        rows = "ana zed keeps harassing newcomers", *["bo zed and the newcomers"] * 8
        discuss(chat, "zed keeps harassing newcomers", 2, *rows, gist=())
        chat.settle(discuss(chat, "ban", 1, "cy why is zed harassing newcomers?"), Status.OPEN)
        rows = OPENING, "bo a lease expires", "cy the tarball needs the code of conduct too"
        discuss(chat, "tape importer", 2, *rows, gist=(0, 1))
    assert rows_of(archive) == [f"- *ana*: **{OPENING[4:]}**", "  - *bo*: a lease expires"]


@pytest.mark.parametrize(
    ("text", "is_told"),
    [
        ("I got reports of racist language in the tape module", False),
        ("he wrote b*st*d in the tape module", False),
        ("the tape module computes a*b*c wrongly", True),
        ("the tape module has a race on exit", True),
    ],
)
def test_a_quarrel_about_conduct_is_told_only_if_somebody_gives_it_a_title(archive, text, is_told):
    with Script(archive) as chat:
        discuss(chat, "tape module", 2, f"ana {text}", "bo that was last year", gist=(0, 1))
    assert sections_of(archive) == ["discussions"] * is_told
    run(archive, "retitle", "t1", "Our code of conduct")
    assert sections_of(archive) == ["discussions"]


def test_an_item_is_dated_by_its_first_quote(archive):
    with Script(archive, step=4 * 3600) as chat:
        discuss(chat, "tape importer", 2, OPENING, "bo a lease expires", *FILLER, gist=(0, 1))
    [item] = report(archive, *WEEK)["discussions"]
    assert (item["note"], item["at"][:10]) == ("Tue 5 Mar", "2024-03-07")
