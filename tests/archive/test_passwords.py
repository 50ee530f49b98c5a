"""The password filter hides logins, and leaves chat alone. The chat is invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.ingest.filters import censored
from unbraid.model import Kind, Line


def stored(text, kind=Kind.MESSAGE):
    return censored(Line(0, 0, "ana", text, kind)).text


@pytest.mark.parametrize(
    "text",
    [
        "newuser: login as root and run fsck",
        "nurses: register early",
        "identify photo.png",
        "identify -verbose photo",
        "identify how?",
        "identify scan.heic",
        "identify ~/scans/first",
        "cs id is 4",
        "nickserv: idea for you",
        "NickServ login is broken today",
        "you can use nickserv ghost to get it back",
        "type /msg nickserv identify <your password> first",
    ],
)
def test_talk_of_logging_in_is_kept_whole(text):
    assert stored(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "identify hunter2",
        "identify ana hunter2",
        "/ns id hunter2",
        "nikserv: indentify hunter2",
        "nickserv login ana hunter2",
        "oops /msg nickserv identify <hunter2>",
        "oops /msg nickserv identify a hunter2",
        "/msg nickserv identify the hunter2",
        "/msg Q@CServe.quakenet.org auth ana hunter2",
    ],
)
def test_a_password_is_hidden(text):
    assert "hunter2" not in stored(text)


@pytest.mark.parametrize("words", ["bottlenecks", "slow queries"])
def test_plain_words_may_be_a_password_too(words):
    assert stored(f"identify {words}") == "identify [hidden]"


WORDS = [
    "oops",
    "/msg",
    "nickserv",
    "identify",
    "ghost",
    "hunter2",
    "the",
    "[hidden]",
    "\x02",
    "a@b",
    "192.0.2.7",
    "+k",
]


@given(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join), st.sampled_from(Kind))
def test_a_second_pass_changes_nothing(text, kind):
    assert stored(stored(text, kind), kind) == stored(text, kind)
