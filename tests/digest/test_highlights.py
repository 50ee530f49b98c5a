"""The telling lines and the links of invented discussions."""

from tests.digest.chats import thread
from unbraid.digest import highlights, links


def chosen(*said, count):
    return [line.id for line in highlights(thread(*said)[0], count)]


def test_highlights_cover_what_is_discussed_once_each_and_in_order():
    said = [
        "<ana> morning all",
        "<bo> we should move the wiki to the new server on friday",
        "<ana> bo: lol ok",
        "<bo> we should move the wiki to the new server on friday",
        "<cy> friday? the wiki?",
        "<cy> the mailing list archive needs a fresh certificate first",
        "<ana> which certificate?",
        "<bo> xyzzy",
    ]
    assert chosen(*said, count=2) == [2, 6]


def test_empty_remarks_do_not_fill_the_count():
    assert chosen("<ana> hi", "<bo> tulips are out", "<ana> lol", count=3) == [2]


def test_any_discussion_has_a_highlight():
    assert chosen("<ana> hi", "<bo> hello", count=3) == [1]
    assert highlights([]) == []


def test_people_are_quoted_before_bots():
    said = ["<newsbot> orbit release adds faster sync and themes", "<ana> faster sync at last"]
    assert chosen(*said, count=1) == [2]


def test_links_come_once_each_without_the_punctuation_around_them():
    lines, _ = thread(
        "<ana> see https://example.org/a, or (https://example.org/b_(c)).",
        "<bo> \x0312https://example.org/a\x0f and <http://example.org/?q=1>",
    )
    assert links(lines) == [
        "https://example.org/a",
        "https://example.org/b_(c)",
        "http://example.org/?q=1",
    ]
