import pytest

from unbraid.model import Line
from unbraid.text.keywords import headline, keywords
from unbraid.text.listener import Listener


def heard(*texts, nicks=("ana", "ben")):
    return Listener().hear([Line(n, n, nicks[n % 2], text) for n, text in enumerate(texts)])


def test_a_word_that_is_taken_up_beats_a_rarer_one_that_is_not():
    said = heard("the printer makes a xylophonic noise", "which printer?", "thanks, maybe later")
    assert keywords(said, 2) == ["printer", "xylophonic"]


def test_forms_of_one_word_count_once():
    assert keywords(heard("printer", "printers", "printer printers toner"), 5)[1:] == ["toner"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is PostgreSQL replication for \x02macOS\x02?", "PostgreSQL replication, macOS"),
        ("数据库坏", "数据库坏"),
        ("Принтер не работает", "Принтер не работает"),
        ("İİ is the printer", "printer"),
        ("hello everyone, thanks a lot :)", ""),
    ],
)
def test_a_headline_reads_as_it_was_typed(text, expected):
    assert headline(heard(text)).endswith(expected)
    assert bool(headline(heard(text))) == bool(expected)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/toner",
        "paste.example.com/12345",
        "zorblat: hello",
        "zorblat, hello",
        "well quillon is here",
        "d41d8cd98f00b204e9800998ecf8427e",
        "12.04 2000 x",
    ],
)
def test_nicks_links_and_numbers_are_no_keywords(text):
    assert keywords(heard(text, "the printer", nicks=("ana", "Quillon_")), 5) == ["printer"]


def test_bots_count_only_where_nobody_else_speaks():
    said = heard("the printer", "pipeline succeeded", nicks=("ana", "buildbot"))
    assert keywords(said, 5) == ["printer"]
    assert set(keywords(said[1:], 5)) == {"pipeline", "succeeded"}
