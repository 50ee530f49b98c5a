"""The week's page, a day's main items, and the Atom feeds as a real parser reads them."""

import time
from types import SimpleNamespace

import feedparser
import pytest

from tests.reports.test_report import WEEK, report, run
from tests.reports.week import DAY, discuss, hostile
from tests.web.site import HOME, NINE, OPERATOR, Page, Script, visit
from unbraid.model import Status

DAYS, QUESTIONS, PAGE = f"{HOME}/feed.atom", f"{HOME}/questions.atom", f"{HOME}/week/2024-W10"
BASE = {"base_url": "https://logs.example"}


def feed(archive, address, headers=None, **settings):
    response = visit(archive, **settings).get(address, headers=headers)
    assert response.mimetype == "application/atom+xml"
    parsed = feedparser.parse(response.data, sanitize_html=False)
    assert (parsed.version, parsed.bozo) == ("atom10", False)
    assert all([parsed.feed.id, parsed.feed.title, parsed.feed.updated_parsed, parsed.feed.author])
    return parsed


def content(entry):
    return Page(SimpleNamespace(text=entry.content[0].value))


def test_a_week_has_the_terminals_report_and_leads_to_its_neighbours(archive, threads):
    with Script(archive, first=100, at=NINE + 30 * DAY) as chat:
        chat.say("pim", "anybody home")
    client = visit(archive, web=BASE)
    assert client.get(f"{PAGE}?format=json").json == report(archive, *WEEK)
    page = Page(client.get(PAGE))
    assert "4 to 10 March 2024" in page.text
    assert "odalys decided: good, we agreed" in page.text
    assert {"/t1", f"{HOME}/2024-03-06", f"{HOME}/week/2024-W14"} <= set(page.values("href"))
    assert client.get(f"{HOME}/week").location == f"{HOME}/week/2024-W14"
    for week in ("2024-W54", "soon", "9999-W52"):
        assert client.get(f"{HOME}/week/{week}").status_code == 404
    assert "Nothing public was recorded" in client.get(f"{HOME}/week/0001-W01").text


def test_a_day_opens_with_its_main_items(archive, threads):
    client = visit(archive)
    opening = Page(client.get(f"{HOME}/2024-03-05")).text.partition("The week’s report")[0]
    assert opening.index("release 2.5 on the 20th") < opening.index("journal_mode")
    assert "coffee" not in opening
    main = client.get(f"{HOME}/2024-03-05?format=json").json["main"]
    assert [each["thread"] for each in main] == [f"t{threads[n]}" for n in ("release", "locked")]


def test_each_finished_day_is_an_entry_whose_id_lasts(archive, threads):
    with Script(archive, first=100, at=time.time(), step=0.001) as chat:
        chat.say("pim", "today is not over")
    wednesday, tuesday = feed(archive, DAYS, web=BASE).entries
    assert tuesday.title == "#larkspur, Tuesday 5 March 2024"
    assert tuesday.link == f"https://logs.example{HOME}/2024-03-05"
    assert tuesday.updated == "2024-03-06T00:00:00.000Z"
    assert "https://logs.example/t1" in content(tuesday).values("href")
    assert "2 pushes" in content(wednesday).text
    assert "2 pushes" not in content(tuesday).text
    run(archive, "retitle", "t1", "When to ship")
    moved = feed(archive, DAYS).entries
    assert [entry.id for entry in moved] == [wednesday.id, tuesday.id]
    assert wednesday.id != tuesday.id
    assert "When to ship" in content(moved[1]).text


def test_a_question_is_in_its_feed_from_a_quarter_of_an_hour_until_it_is_answered(archive, threads):
    before = feed(archive, QUESTIONS).entries
    assert [entry.title for entry in before] == ["slow search", "sideways thumbnails"]
    assert "why are HEIC thumbnails sideways?" in content(before[1]).text
    with Script(archive, first=100, at=time.time() - 60) as chat:
        chat.settle(chat.say("ana", "is anyone awake?"), Status.OPEN)
    run(archive, "settle", f"t{threads['regular']}", "answered")
    assert [entry.id for entry in feed(archive, QUESTIONS).entries] == [before[1].id]


@pytest.mark.parametrize("address", [DAYS, QUESTIONS, PAGE])
def test_access_is_as_for_pages_but_no_closed_or_erased_line_is_shown(archive, threads, address):
    private = visit(archive, public=False)
    assert private.get(address).status_code == 404
    before = private.get(address, headers=OPERATOR).text
    with Script(archive, first=100, at=NINE + 2 * DAY, closed=True) as chat:
        chat.settle(discuss(chat, "secret", 2, "ana is the secret safe?"), Status.OPEN)
    assert private.get(address, headers=OPERATOR).text == before
    assert "HEIC" in before
    assert "HEIC" not in visit(archive, defaults={"lookback_days": 7}).get(address).text
    run(archive, "forget", "wren", "--yes")
    assert "HEIC" not in visit(archive).get(address).text


def test_nothing_said_adds_markup_to_a_feed_or_a_week(archive):
    hostile(archive)
    entries = [*feed(archive, DAYS).entries, *feed(archive, QUESTIONS).entries]
    assert len(entries) == 7
    for page in map(content, entries):
        assert {tag for tag, _ in page.tags} <= {
            "p",
            "h2",
            "ul",
            "li",
            "a",
            "b",
            "i",
            "bdi",
            "small",
        }
        assert all(link.startswith("http://localhost/t") for link in page.values("href"))
    page = Page(visit(archive).get(PAGE))
    assert "<img src=x" in page.text
    assert not [link for link in page.values("href") + page.values("src") if "evil" in link]
