import gzip
from urllib.parse import urljoin, urlsplit

import pytest

from tests.archive.invented import NOON, conversation, store
from tests.web.site import DAY, HOME, NINE, OPERATOR, Page, Script, visit
from unbraid import permalinks
from unbraid.archive import ChannelName
from unbraid.archive.as_json import entry_json, thread_json
from unbraid.archive.connections import ArchiveError
from unbraid.config import Algorithms, Settings
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.privacy import Privacy
from unbraid.model import Kind, Status
from unbraid.web.parameters import PAGE_LINES


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_a_day_shows_headings_lines_events_and_gaps_in_order(archive):
    text = Page(visit(archive).get(DAY)).text
    assert in_order(
        text,
        "Tuesday 5 March 2024",
        "database, nginx",
        "quill why is the database locked",
        "wren joined",
        "pim quit: Ping timeout",
        "marla kicked spam: flooding",
        "The bot was away from 09:09 to 10:59 (1 h 50 min)",
        "release date",
        "wren is the database locked",
    )


def test_a_day_spent_away_says_so_and_leads_to_its_neighbours(archive):
    with Script(archive, first=100, at=NINE + 3 * 86_400) as chat:
        chat.attend(chat.at, chat.at + 60)
        chat.say("wren", "welcome back")
    page = Page(visit(archive).get(f"{HOME}/2024-03-06"))
    assert "away from 2024-03-05 11:10 to 2024-03-08 09:00" in page.text
    assert "Nothing public was recorded" in page.text
    assert {DAY, f"{HOME}/2024-03-08"} <= set(page.values("href"))


def test_a_long_day_is_paged_and_its_links_land_on_the_right_page(empty):
    with Script(empty, step=10) as chat:
        for number in range(1, 2 * PAGE_LINES + 2):
            chat.say("pim", f"line {number}", topic="late" if number == PAGE_LINES + 1 else None)
        chat.attend(NINE, NINE + PAGE_LINES * 10 - 5)
        chat.attend(NINE + PAGE_LINES * 10 - 1, chat.at)
    client = visit(empty)
    pages = [client.get(f"{DAY}?page={page}&format=json").json for page in (1, 2, 3)]
    assert [line["id"] for page in pages for line in page["lines"]] == list(range(1, chat.next))
    assert [len(page["gaps"]) for page in pages] == [1, 0, 0]
    for line, page in (PAGE_LINES, ""), (PAGE_LINES + 1, "?page=2"), (chat.next - 1, "?page=3"):
        place = client.get(permalinks.line_url(line)).location
        assert place == f"{DAY}{page}#l{line}"
        assert f"l{line}" in Page(client.get(place)).values("id")
    assert client.get(f"/s{PAGE_LINES + 7}").location == f"{DAY}?page=2#s{PAGE_LINES + 1}"
    assert client.get(f"{DAY}?hour=11").location == f"{DAY}?page=2#l721"
    assert client.get(f"{DAY}?hour=23").location == f"{DAY}?page=3#l{chat.next - 1}"


def test_a_thread_has_its_question_and_answer_on_top_and_only_its_own_lines(archive):
    page = Page(visit(archive).get(permalinks.thread_url(1)))
    assert in_order(page.text, "Question quill", "What solved it marla", "The conversation")
    assert page.values("id", "li") == ["l1", "l4", "l7", "l8"]
    assert f"{DAY}?chosen=1#l1" in page.values("href")


def test_a_threads_last_line_has_no_next_one(archive):
    client = visit(archive)
    assert client.get("/l7/next").location == client.get("/l8/next").location
    assert client.get("/l1/previous").location == f"{DAY}?chosen=1#l1"


def test_a_thread_leads_to_earlier_solved_ones_like_it(archive):
    page = Page(visit(archive).get("/t10"))
    assert in_order(page.text, "Similar, and answered", "journal_mode=delete")
    assert "/t1" in page.values("href")


def test_a_discussion_is_summarised_by_its_lines_and_links(archive):
    page = Page(visit(archive).get("/t11"))
    assert "excerpt highlight" in page.values("class", "figure")
    assert "Links https://larkspur.example/release" in page.text


def test_links_survive_a_merge_and_an_erasure(archive):
    client = visit(archive)
    assert client.get("/t5").location == "/t2"
    assert client.get("/t3").location == f"{DAY}#l3"  # A join is in no thread.
    Editor(archive, ChannelName("net", "#larkspur"), Algorithms(), "marla").merge(1, 2)
    assert client.get("/t2").location == "/t1"
    Privacy(archive, Settings(), "net").redact("#larkspur", [1])
    for link in ("/t1", "/l1", "/s1"):
        response = client.get(link, follow_redirects=True)
        assert "client_max_body_size" in response.text
        assert "why is the database locked" not in response.text
    assert client.get("/l1?format=json", follow_redirects=True).json["thread"] == "t2"


def test_a_channel_has_a_calendar_a_chart_and_its_open_questions(archive):
    page = Page(visit(archive).get(HOME))
    assert "Tuesday 5 March 2024: 13 messages" in page.values("aria-label")
    assert "3 asked 2 answered (67%) 1 solved (33%)" in page.text
    waiting = page.text.partition("Open questions")[2]
    assert "is the database locked for you" in waiting
    assert "nginx" not in waiting


def test_the_calendar_links_to_the_days_on_which_something_was_said(archive):
    with Script(archive, first=100, at=NINE + 86_400, step=86_400) as chat:
        chat.say("builds", "the build passed", kind=Kind.NOTICE)
        chat.say("wren", "", kind=Kind.JOIN)
        chat.step = 60
        spoken = chat.say("zed", "anybody here?")
        chat.say("wren", "", kind=Kind.PART)
    client = visit(archive)

    def linked():
        addresses = Page(client.get(HOME)).values("href")
        return [day for day in range(5, 10) if f"{HOME}/2024-03-{day:02}" in addresses]

    assert linked() == [5, 6, 8]
    assert client.get(f"{HOME}/2024-03-07").status_code == 200
    Privacy(archive, Settings(), "net").redact("#larkspur", [spoken])
    assert linked() == [5, 6]


def test_the_calendar_shows_twelve_months_or_a_year(archive):
    with Script(archive, first=100, at=NINE - 400 * 86_400, step=10 * 86_400) as chat:
        for _ in range(40):
            chat.say("pim", "hello")
    client = visit(archive)

    def months(query):
        return sorted({day["day"][:7] for day in client.get(f"{HOME}?{query}").json["days"]})

    assert months("format=json") == [f"2023-{m:02}" for m in range(4, 13)] + [
        f"2024-{m:02}" for m in range(1, 4)
    ]
    assert months("format=json&year=2023") == [f"2023-{m:02}" for m in range(1, 13)]
    assert "Questions by week" in client.get(HOME).text
    assert "Nothing was recorded in 1999" in client.get(f"{HOME}?year=1999", headers=OPERATOR).text


@pytest.mark.parametrize(
    ("query", "threads"),
    [
        ("q=database+locked", ["t1", "t10"]),
        ("q=database+from:wren", ["t10"]),
        ("q=database&status=open", ["t10"]),
        ('q="locked+after"', ["t1"]),
        ("q=database+since:2024-03-06", []),
        ("q=database+until:2024-03-05T10:00", ["t1"]),
        ("q=", ["t11", "t10", "t1", "t2"]),
        ("q=%22%00(+NEAR/*+from:%00", []),
    ],
)
def test_search_has_the_commands_filters(archive, query, threads):
    client = visit(archive)
    hits = client.get(f"{HOME}/search?{query}&format=json").json["hits"]
    assert [hit["thread"] for hit in hits] == threads
    shown = Page(client.get(f"{HOME}/search?{query}")).values("href")
    assert [urlsplit(link).path[1:] for link in shown if link.startswith("/t")] == threads


def test_a_snippet_marks_a_match_far_into_a_long_line(empty):
    with Script(empty) as chat:
        chat.say("pim", "well " * 80 + "<b>Zebras</b> ahead")
    html = visit(empty).get(f"{HOME}/search?q=zebra").text
    assert "well &lt;b&gt;<mark>Zebras</mark>&lt;/b&gt; ahead" in html


def test_a_title_is_escaped_once_wherever_it_stands(empty):
    with Script(empty) as chat:
        chat.settle(chat.say("pim", "it's <b> & me?", topic="it's <i>"), Status.OPEN)
    for address in (HOME, DAY, "/t1", f"{HOME}/search?q=me"):
        text = Page(visit(empty).get(address)).text
        assert text.count("it's <b> & me?") == text.count("me?") > 1


def test_json_has_the_terminals_shapes(archive):
    client = visit(archive)
    with archive.reader("net", "#larkspur") as reader:
        thread, entries = thread_json(reader.thread(1)), list(map(entry_json, reader.lines_of(1)))
    shown = client.get("/t4?format=json", follow_redirects=True).json
    assert shown == thread | {"page": 1, "pages": 1, "lines": entries, "similar": []}
    assert client.get("/l4?format=json").json == entries[1]
    assert client.get("/s12?format=json").json["title"] == "release date"
    day = client.get(f"{DAY}?format=json").json
    assert thread in day["threads"]
    assert [topic["topic"] for topic in day["topics"]] == ["s1", "s10"]
    assert "error" in client.get("/t999?format=json").json


def test_each_odd_name_has_an_address_of_its_own(empty):
    names = ["#c", "##c", "&c", "#&c", "#a/b", "#a~2Fb", "#a%2Fb", "#..", "#", "#c++", "#a?b#c"]
    names += ["#日本語", "#Ärger", "#ärger", "#हिन्दी", "#🐍", '#<i>"']
    for number, name in enumerate(names, 1):
        with Script(empty, name, first=number) as chat:
            chat.say("pim", f"greetings {number}!")
    client = visit(empty)
    addresses = {
        each["channel"]: each["url"] for each in client.get("/?format=json").json["channels"]
    }
    assert addresses["##c"] == "/c/net/~23~23c"
    for number, name in enumerate(names, 1):
        assert client.get(f"{addresses[name]}?format=json").json["channel"] == name
        assert f"greetings {number}!" in client.get(f"/l{number}", follow_redirects=True).text
    assert client.get("/c/NET/C/?format=json").json["channel"] == "#c"


@pytest.mark.parametrize(
    ("address", "status"),
    [
        *(
            (f"{DAY}?page={page}", 400)
            for page in ("0", "2", "-1", "x", "", "1.5", "²", "9" * 5000)
        ),
        (f"{DAY}?hour=24", 400),
        (f"{DAY}?chosen=t1", 400),
        (f"{DAY}?q={'a' * 501}", 400),
        (f"{DAY}?chosen=999&q=%00%22", 200),
        (f"{HOME}/threads?status=happy", 400),
        (f"{HOME}/threads?page=0", 400),
        (f"{HOME}/threads?page=100000&year=9999", 200),
        ("/l3/next", 404),
        ("/l1/sideways", 404),
        (f"{HOME}?year=0", 400),
        (f"{HOME}?year=10000", 400),
        (f"{HOME}/search?status=happy", 400),
        (f"{HOME}/search?q={'a' * 501}", 400),
        ("/t1?page=2", 400),
        ("/t1?format=xml", 400),
        (f"{HOME}/2024-02-30", 404),
        (f"{HOME}/yesterday", 404),
        (f"{HOME}/2024-03-07?hour=3", 404),
        ("/c/net/%ff%00", 404),
        ("/static/../app.py", 404),
        ("/static/%00", 404),
        *((f"/{kind}{n}", 404) for kind in "tls" for n in (0, 999, 2**63 - 1, 2**63, "9" * 5000)),
        (f"{HOME}/0001-01-01", 200),
        (f"{HOME}/9999-12-31", 200),
        (f"{HOME}?year=9999", 200),
        (f"{HOME}/search?q=a+since:999999y+until:9999-12-31", 200),
    ],
    ids=lambda value: str(value)[:50],
)
def test_no_parameter_causes_a_fault(shared_archive, address, status):
    assert visit(shared_archive).get(address).status_code == status


def test_every_link_leads_somewhere(archive):
    with Script(archive, "#quiet") as chat:
        chat.attend(NINE, NINE + 1)
    client, waiting, seen = visit(archive), {"/"}, set()
    while waiting - seen:
        seen.add(address := (waiting - seen).pop())
        with client.get(address, headers=OPERATOR, follow_redirects=True) as response:
            assert response.status_code == 200, address
            links = Page(response).values("href") if response.mimetype == "text/html" else []
        inside = (urljoin(response.request.path, link) for link in links if "//" not in link)
        waiting |= {link.partition("#")[0] for link in inside}
    assert {"/t1", "/l4", "/s10", DAY, "/c/net/quiet"} <= seen


def test_a_busy_archive_is_a_503_that_names_no_file(archive, monkeypatch):
    def refuse():
        raise ArchiveError("/home/bot/archive.db: database is locked")

    monkeypatch.setattr(archive, "channels", refuse)
    response = visit(archive).get("/")
    assert response.status_code == 503
    assert "archive.db" not in response.text


def test_pages_are_compressed_for_those_who_ask(archive):
    client = visit(archive)
    packed = client.get(DAY, headers={"Accept-Encoding": "gzip"})
    assert packed.content_encoding == "gzip"
    assert gzip.decompress(packed.data) == client.get(DAY).data


def test_a_thread_settled_as_solved_needs_no_answer(empty):
    with Script(empty) as chat:
        chat.settle(chat.say("pim", "why?"), Status.SOLVED)
    client = visit(empty)
    assert all("solved" in Page(client.get(page)).text for page in ("/t1", DAY, HOME))


def test_search_leads_through_every_match_and_quotes_the_person_asked_for(empty):
    for n in range(45):
        rows = (f"a{n}a why is the allocator slow?", "bo no idea", f"cy allocator bug {n}")
        store(empty, conversation(f"c{n}-", *rows, start=NOON + n * 86_400))
    client = visit(empty)
    first, second = (client.get(f"/c/net/c/search?q=allocator&page={n}").text for n in (1, 2))
    assert in_order(first, "45 threads", 'rel="next" href="?q=allocator&amp;page=2"')
    assert second.count("<h3>") == 5
    assert 'rel="next"' not in second
    for query in ("allocator+from:cy", "from:cy"):
        pages = [client.get(f"/c/net/c/search?q={query}&page={n}&format=json").json for n in (1, 2)]
        matches = [hit["match"]["text"] for page in pages for hit in page["hits"]]
        assert sorted(matches) == sorted(f"allocator bug {n}" for n in range(45))
        assert "bug 44" in client.get(f"/c/net/c/search?q={query}").text
    for page in ("search", "faq"):
        refused = client.get(f"/c/net/c/{page}?q=allocator+since:soon")
        assert refused.status_code == 400
        assert in_order(refused.text, 'value="allocator since:soon"', "needs a time")
