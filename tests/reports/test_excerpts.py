"""Which part of a long line is quoted. The lines are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.model import Line
from unbraid.reports.bullets import Quote, Role
from unbraid.reports.excerpts import around_subject, excerpt

RAMBLE = "Well, it has been a long day and I really should have gone home by now."


@pytest.mark.parametrize(
    ("sentence", "title", "is_question"),
    [
        ("I have merged the new parser into the main branch.", "", False),
        ("We agreed to release 2.5 on the twentieth of March.", "", False),
        ("The thumbnail cache fills the whole second disk.", "thumbnail cache", False),
        ("Is there any way to restore a deleted playlist?", "", True),
    ],
)
def test_the_sentence_that_tells_most_is_kept_and_the_cuts_are_marked(sentence, title, is_question):
    assert excerpt(f"{RAMBLE} {sentence} {RAMBLE}", 80, title, is_question) == f"…{sentence} …"


def test_a_link_gives_way_to_words_unless_it_is_the_answer():
    text = f"why does https://builds.example/{'log/' * 20} fail on arm only? Any help?"
    line = Line(1, 0, "ana", text)
    asked = Quote.of(line, Role.QUESTION)
    assert asked.within(200, "").text == text
    assert asked.within(60, "").text == "why does [link] fail on arm only? Any help?"
    assert "https://" in Quote.of(line, Role.ANSWER).within(60, "").text


def test_a_line_that_fits_is_whole():
    assert excerpt(RAMBLE, len(RAMBLE)) == RAMBLE


pieces = st.sampled_from(
    ["merged", "cache", ". ", "? ", " -- ", "...", ", but ", "http://a.b", " "]
)


@given(st.lists(pieces, max_size=40).map("".join), st.integers(-5, 80))
def test_an_excerpt_is_an_unbroken_part_of_the_line(text, longest):
    assert excerpt(text, longest, "cache").removeprefix("…").removesuffix(" …") in text


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Morning. The tape importer hangs. Any ideas?", "The tape importer hangs."),
        ("ana, bo: the tape importer hangs", "the tape importer hangs"),
        ("new tape importer docs https://example.org/docs", "new tape importer docs"),
        ("tape vs. disk importer? No idea", "tape vs. disk importer?"),
        ("hm - after a while, the importer hangs", "hm - after a while, the importer hangs"),
        ('tape says "Stop. Now" and hangs. Why?', 'tape says "Stop. Now" and hangs.'),
        ("ana: ok", "ok"),
    ],
)
def test_the_sentence_that_names_the_subject_is_marked_and_nothing_is_lost(text, subject):
    parts = around_subject(text, "tape importer")
    assert (parts[1], "".join(parts)) == (subject, text)
