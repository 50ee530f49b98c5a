"""`unbraid report`."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.reports.week import DAY, HOSTILE, discuss, hostile
from tests.web.site import NINE, Script
from unbraid.cli import main
from unbraid.model import Status
from unbraid.reports.markdown import as_text
from unbraid.text.formatting import harmless

WEEK = ("--since", "2024-03-04", "--until", "2024-03-10")
GITHUB = MarkdownIt("gfm-like")
LINKED_BY_FORGES = re.compile(r"@\w|#\d|\bGH-\d|!\d|:\w+:|\$|\b[\da-f]{7}1\b|www\.|://|mailto:")


def run(archive, *arguments, settings='[web]\nbase_url = "https://logs.example"', status=0):
    path = archive.path.with_name("unbraid.toml")
    path.write_text(settings)
    result = CliRunner().invoke(main, [*arguments, f"--archive={archive.path}", f"--config={path}"])
    assert result.exit_code == status, result.output
    return result


def report(archive, *arguments):
    return json.loads(run(archive, "report", "--json", *arguments).stdout)


def sections_of(archive):
    found = report(archive, *WEEK)
    names = "news", "discussions", "solved", "answered", "links", "others"
    return [name for name in names if found[name]]


@pytest.mark.parametrize(("nick", "role"), [("bo", "answer"), ("ana", "said")])
def test_nobody_is_said_to_answer_their_own_question(archive, nick, role):
    with Script(archive) as chat:
        rows = "ana any news on the exporter?", f"{nick} the exporter patch is waiting for Monday"
        chat.settle(discuss(chat, "exporter", 2, *rows), Status.SOLVED, 2)
    [told] = report(archive, *WEEK)["answered"]
    assert [quote["role"] for quote in told["quotes"]] == ["question", role]


@pytest.mark.parametrize(
    ("answer", "sections"),
    [
        ("probably the stale lock file", []),
        ("#tapes is a better place for that", []),
        ("you could ask in ##storage", []),
        ("that was fixed in #4711", ["solved"]),
        ("#define _GNU_SOURCE before the first include", ["solved"]),
        ("set the exporter's colour to #fff", ["solved"]),
    ],
)
def test_a_guess_or_another_channel_is_not_told_as_an_answer(archive, answer, sections):
    with Script(archive) as chat:
        rows = "quill why does the exporter hang?", f"marla {answer}"
        chat.settle(discuss(chat, "exporter", 2, *rows, gist=(0, 1)), Status.SOLVED, 2)
    assert sections_of(archive) == sections


@pytest.mark.parametrize(
    ("later", "section"),
    [
        ("quill I have six shares in a row", None),
        ("quill found the cause, a stale lock", "discussions"),
        ("marla the lease on the share expires", "discussions"),
    ],
)
def test_an_askers_further_details_are_not_what_came_of_it(archive, later, section):
    with Script(archive) as chat:
        rows = "quill why does the tape exporter hang?", later, "pim hm"
        chat.settle(discuss(chat, "exporter", 2, *rows, gist=(0, 1)), Status.ANSWERED, 3)
    assert sections_of(archive) == [section] * bool(section)


def test_a_line_is_quoted_without_the_memo_or_the_variant_of_a_nick_that_leads_it(archive):
    with Script(archive) as chat:
        rows = "ana msg bo the tape importer hangs", "bo ana_: msg queue is full", "cy thanks all"
        discuss(chat, "importer", 2, *rows, gist=(0, 1, 2))
    markdown = run(archive, "report", *WEEK, settings="").stdout
    assert re.findall(r"(?m)^ *- .*", markdown) == [
        "- *ana*: **the tape importer hangs** (3 lines; Tue 5 Mar; t1)",
        "  - *bo*: msg queue is full",
    ]


def tokens(markdown):
    return [each for block in GITHUB.parse(markdown) for each in (block, *(block.children or ()))]


def test_a_long_solved_thread_is_a_discussion_and_no_line_is_called_its_answer(archive):
    with Script(archive) as chat:
        rows = "quill why is the photo database locked?", "marla set journal_mode=delete"
        thread = discuss(chat, "locked", 2, *rows, *["pim and so on"] * 30, gist=(0, 1))
        chat.settle(thread, Status.SOLVED, 2)
    [item] = report(archive, *WEEK)["discussions"]
    assert [quote["role"] for quote in item["quotes"]] == ["question", "said"]


def test_an_answer_that_a_person_names_takes_the_place_of_the_gists_ending(archive):
    with Script(archive) as chat:
        rows = "quill why is the database locked?", "pim reboot the host", "marla stop the backup"
        chat.settle(discuss(chat, "locked", 2, *rows, gist=(0, 1)), Status.SOLVED, 2)
    with archive.writing() as store:
        store.channel(chat.name).threads.name_answer(1, 3)
    [item] = report(archive, *WEEK)["solved"]
    assert [quote["id"] for quote in item["quotes"]] == [1, 3]


@pytest.mark.parametrize(
    ("question", "section"),
    [
        ("why does the exporter hang?", "solved"),
        ("could somebody sponsor my exporter upload?", None),
        ("could you take a look at https://example.org/odo/orbit/pull/30?", None),
        ("any other comments on the exporter?", "discussions"),
        ("why does the exporter not keep any comments?", "solved"),
        ("any news on the exporter?", "answered"),
        ("where do I report an exporter hang?", "answered"),
        ("why can't I open the review page?", "answered"),
    ],
)
def test_a_favour_or_a_call_for_news_is_no_problem_solved(archive, question, section):
    with Script(archive) as chat:
        rows = f"quill {question}", "marla the exporter patch landed in trunk on Monday"
        chat.settle(discuss(chat, "exporter", 2, *rows), Status.SOLVED, 2)
    assert sections_of(archive) == [section] * bool(section)


def test_the_manuals_example_is_what_the_report_says(archive, threads):
    manual = (Path(__file__).parents[2] / "docs/reports.md").read_text("utf-8")
    assert f"```markdown\n{run(archive, 'report', *WEEK).stdout}```" in manual


def test_json_has_each_section(archive, threads):
    found = report(archive, *WEEK)
    named = {f"t{thread}": name for name, thread in threads.items()}
    sections = "discussions", "commitments", "solved", "open", "links"
    listed = [[named[x["thread"]] for x in found[key]] for key in sections]
    assert listed == [["cache"], ["release"], ["locked"], ["new", "regular"], ["guide"]]
    assert [q["role"] for q in found["commitments"][0]["quotes"]] == ["said", "promise", "decision"]
    assert found["commitments"][0]["url"] == "https://logs.example/t1"
    assert found["feeds"][0]["counts"] == {"push": 2, "release": 1, "failed build": 1}
    assert [(x["title"], x["counts"]) for x in found["helpers"]] == [("marla", {"answer": 1})]
    assert found["totals"] == {"lines": 29, "asked": 3, "answered": 1, "solved": 1}


def test_only_the_time_asked_about_is_quoted_and_counted(archive):
    with Script(archive, step=3600) as chat:
        nicks = ["ana", "cy", "cy", *["ana"] * 12, *["bo"] * 5]
        rows = [f"{nick} the parser needs a{n}, b{n} and c{n}" for n, nick in enumerate(nicks)]
        discuss(chat, "the parser", 2, *rows, gist=(0, 19, 1, 16), outcome=True)
    [item] = report(archive, "--since", "2024-03-06", "--until", "2024-03-06")["discussions"]
    assert (item["people"], item["counts"]) == (["bo"], {"line": 5})
    assert [quote["id"] for quote in item["quotes"]] == [17, 20]
    [item] = report(archive, "--since", "2024-03-05", "--until", "2024-03-05")["discussions"]
    assert [quote["id"] for quote in item["quotes"]] == [1, 2]


def test_a_thread_is_headed_by_its_own_line_until_somebody_gives_it_a_title(archive, threads):
    before = run(archive, "report", *WEEK, settings="").stdout
    assert "- *wren* asked: **why are HEIC thumbnails sideways?** (" in before
    for name in "new", "cache":
        run(archive, "retitle", f"t{threads[name]}", f"Title of {name}")
    after = run(archive, "report", *WEEK, settings="").stdout
    assert re.search(r"- \*\*Title of new\*\* .*\n  - \*wren\* asked: why are HEIC", after)
    assert re.search(r"- \*\*Title of cache\*\* .*\n  - \*tobiah\*: the thumbnail cache", after)


def test_what_cannot_be_told_is_left_out_until_somebody_gives_it_a_title(archive):
    with Script(archive) as chat:
        discuss(chat, "needs a fix", 2, "ana I think it needs a fix", "bo yes, that too", gist=())
        chat.settle(discuss(chat, "screwed", 1, "cy does that mean it is screwed?"), Status.OPEN)
    assert "##" not in run(archive, "report", *WEEK).stdout
    run(archive, "retitle", "t1", "The tape importer")
    assert [x["title"] for x in report(archive, *WEEK)["discussions"]] == ["The tape importer"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("the 2.5 tarball is available for packaging", True),
        ("the 2.5 tarball is not available yet", False),
        ("is the 2.5 tarball available?", False),
        ("the nightly tarball build failed", False),
        ("the 2.5 tarball is released, please upgrade your servers", True),
        ("I think the tarball patch has landed", False),
        ("reminder: tarballs are due on Friday", True),
        ("reminder: the tarball meeting starts in ten minutes", False),
    ],
)
def test_a_line_with_no_sequel_is_news_only_if_it_announces_something(archive, text, told):
    with Script(archive) as chat:
        discuss(chat, text, 1.2, f"ana {text}", *["bo hm"] * 30, gist=(0,))
    assert sections_of(archive) == ["news" if told else "others"]


def test_a_thread_about_a_ticket_is_headed_by_the_tickets_whole_title(archive):
    ticket = "Import hangs on shares when the laptop has been asleep for an hour or more"
    lookup = f'bugbot bug 4711 in orbit "{ticket}" [New] https://example.org/4711'
    with Script(archive) as chat:
        rows = "ana seen 4711?", lookup, "bo the import waits on a stale lock", "cy lunch is here"
        discuss(chat, "Import hangs on shares", 2, *rows, gist=(1, 2))
    [item] = report(archive, *WEEK)["discussions"]
    assert (item["title"], [quote["id"] for quote in item["quotes"]]) == (ticket, [3])


def test_without_a_web_archive_threads_are_named_and_nothing_is_a_link(archive, threads):
    markdown = run(archive, "report", *WEEK, settings="").stdout
    assert "; t1)" in markdown
    assert "link_open" not in {token.type for token in tokens(markdown)}


def test_lines_past_retention_reach_no_report_before_they_are_erased(archive, threads):
    settings = "[defaults]\nretention_days = 30"
    assert run(archive, "report", *WEEK).stdout
    assert not run(archive, "report", *WEEK, settings=settings).stdout


def test_closed_and_erased_lines_reach_no_report(archive, threads):
    before = run(archive, "report", *WEEK).stdout
    for channel, first in ("#larkspur", 100), ("#secret", 200):
        with Script(archive, channel, first=first, at=NINE + 2 * DAY, closed=True) as chat:
            discuss(chat, "secret plan", 2, "ana the secret plan", "bo I'll ship the secret plan")
    assert run(archive, "report", *WEEK).stdout == before
    run(archive, "forget", "odalys", "--yes")
    assert not re.search(r"\*odalys|20th|settle", run(archive, "report", *WEEK).stdout)


def test_a_thread_settled_as_open_shows_no_answer(archive, threads):
    run(archive, "settle", f"t{threads['locked']}", "open")
    for command in ("report", *WEEK), ("threads",), ("unanswered",), ("search", "importer"):
        for form in (), ("--json",):
            shown = run(archive, *command, *form).stdout
            assert "database" in shown
            assert "journal_mode" not in shown


def test_an_empty_week_says_when_there_was_talk_and_a_backward_one_is_refused(archive, threads):
    result = run(archive, "report", "--since", "7d")
    assert result.stdout.endswith("\n\nNothing was said.\n")
    assert "2024-03-06" in result.stderr
    assert "before" in run(archive, "report", "--since=1d", "--until=2d", status=1).stderr


@pytest.mark.parametrize(("channel", "retitled"), [("#larkspur", True), ("#[a](b)@c", False)])
def test_nothing_said_adds_a_link_an_image_a_heading_or_a_mention(archive, channel, retitled):
    hostile(archive, channel)
    for number, text in enumerate(HOSTILE * retitled):
        run(archive, "retitle", f"t{1000 + 6 * number}", text)
    found = tokens(run(archive, "report", *WEEK).stdout)
    links = [token.attrs["href"] for token in found if token.type == "link_open"]
    assert links
    assert all(re.fullmatch(r"https://logs\.example/t\d+", link) for link in links)
    kinds = [token.type for token in found]
    assert not {"image", "html_inline", "html_block", "fence", "blockquote_open"} & set(kinds)
    assert kinds.count("heading_open") == 6
    shown = " ".join(token.content for token in found if token.type in ("text", "code_inline"))
    assert all(part in shown for part in ("[click]", "<img src=x", "@everyone", "**bold**"))
    assert not [t.content for t in found if t.type == "text" and LINKED_BY_FORGES.search(t.content)]


PIECES = [*"\\`*_[]()<>&#@!~|$:/.\"'- \n", "a", "1", "com", "www", "amp;", "http"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.sampled_from(HOSTILE) | st.text())
@example("`@a`")
def test_any_text_is_shown_as_it_was_said(text):
    found = GITHUB.parseInline(f"said {as_text(text)}")[0].children
    assert {token.type for token in found} <= {"text", "code_inline"}
    assert "".join(token.content for token in found).split() == f"said {harmless(text)}".split()
    assert not [t for t in found if t.type == "text" and LINKED_BY_FORGES.search(t.content)]


def test_a_solved_thread_whose_ending_is_not_its_answer_is_a_discussion(archive):
    rows = "ana why do the file sizes vary?", "bo ask odalys", "cy file sizes follow the hash order"
    with Script(archive) as chat:
        chat.settle(discuss(chat, "sizes", 2, *rows, gist=(0, 2)), Status.SOLVED, 2)
    found = report(archive, *WEEK)
    assert found["solved"] == []
    assert [quote["id"] for quote in found["discussions"][0]["quotes"]] == [1, 3]
