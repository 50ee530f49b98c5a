import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.chat.server_features import ServerFeatures
from unbraid.chat.wire import Event, one_line, parse
from unbraid.ingest.masks import Masks


@pytest.mark.parametrize(
    ("line", "event"),
    [
        ("", Event("", [], "", {})),
        ("PING", Event("PING", [], "", {})),
        (":a!b@c privmsg #c ::) x :y ", Event("PRIVMSG", ["#c", ":) x :y "], "a!b@c", {})),
        (":a  TOPIC  #c :", Event("TOPIC", ["#c", ""], "a", {})),
        (":a PRIVMSG #c\xa0d :hi", Event("PRIVMSG", ["#c\xa0d", "hi"], "a", {})),
        (r"@a=x\sy\:;b;c= :s 001 me", Event("001", ["me"], "s", {"a": "x y;", "b": "", "c": ""})),
    ],
)
def test_parse(line, event):
    assert parse(line) == event


@given(st.text(st.characters()), st.integers(0, 40))
def test_any_text_becomes_one_line_within_its_limit(text, limit):
    line = one_line(text, limit)
    assert len(line.encode()) <= limit
    assert not set(line) & set("\r\n\0")


def test_a_long_line_is_cut_between_characters():
    assert one_line("日本語", 8) == "日本"


@pytest.mark.parametrize(
    ("mapping", "folded"),
    [("ascii", "a[^É"), ("rfc1459", "a{~É"), ("strict-rfc1459", "a{^É"), ("rfc8265", "a[^é")],
)
def test_case_mappings(mapping, folded):
    features = ServerFeatures()
    features.learn([f"CASEMAPPING={mapping}"])
    assert features.fold("A[^É") == folded


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("Ana[m]", True),
        ("ana{m}", True),
        ("ana*", True),
        ("*!*@*.example", True),
        ("u@a.example", True),
        ("ana[m]!u", True),
        ("ana", False),
        ("anam", False),
        ("*@example", False),
    ],
)
def test_masks(pattern, matches):
    assert Masks([pattern]).match("ana[m]!u@a.example") is matches
