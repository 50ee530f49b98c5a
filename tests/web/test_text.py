from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.web.site import Page
from unbraid.archive import Query
from unbraid.text.formatting import harmless
from unbraid.web.templating import chat, duration

PIECES = [
    "http://",
    "HTTPS://",
    "a.example/",
    "javascript:",
    "<b>",
    '"',
    "'",
    "&amp;",
    " ",
    "(",
    ")",
]


def parsed(markup):
    return Page(SimpleNamespace(text=str(markup)))


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("see https://a.example/x?y=1&z=2.", ["https://a.example/x?y=1&z=2"]),
        ("(https://a.example/x), <http://b.example>", ["https://a.example/x", "http://b.example"]),
        ("请看https://a.example/x。", ["https://a.example/x"]),
        ("xhttps://a.example", []),
        ("https://a.example/wiki/Lane_(road)!", ["https://a.example/wiki/Lane_(road)"]),
        ("\x02https://a.example\x02 is \x034bold", ["https://a.example"]),
        ('https://a.example/"onclick="x', ["https://a.example/"]),
        ("https://a.example/\u202egpj.exe", ["https://a.example/"]),
        ("javascript:alert(1) data:text/html,x //a.example ftp://a.example", []),
    ],
)
def test_only_web_addresses_become_links(text, links):
    assert parsed(chat(text)).values("href") == links


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_reads_as_it_was_written(text):
    page = parsed(chat(text, Query.like("example b amp http")))
    assert page.text == " ".join(harmless(text).split())
    assert {tag for tag, _ in page.tags} <= {"a", "mark"}
    assert all(link.lower().startswith(("http://", "https://")) for link in page.values("href"))


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(20, "under a minute"), (3599, "1 h"), (4200, "1 h 10 min"), (3 * 86_400, "3 days")],
)
def test_durations(seconds, text):
    assert duration(seconds) == text
