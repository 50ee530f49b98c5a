import pytest

from unbraid.text import fillers
from unbraid.text.nicks import mentions, same_nick


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ana[m]", "ana{m}"),
        ("a\\b~", "A|B^"),
        ("Émile", "e\u0301mile"),
        ("ΟΔΟΣ", "οδος"),
        ("a\u200bna", "ana"),
    ],
)
def test_forms_of_one_nick(one, other):
    assert same_nick(one, other)
    assert not same_nick(one, f"{other}_")


@pytest.mark.parametrize(
    "text", ["zed: hi", "ask @Zed.", "(zed)", "zed++", "zed's idea", "\x02zed\x02,look", "zed:try"]
)
def test_a_mention(text):
    assert mentions(text, "zed")


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/zed/repo",
        "example.org/?user=zed",
        "/home/zed",
        "zed/repo#12",
        "~zed",
        "C:\\zed",
        "zed.example.org",
        "zed@example",
        "zedd zed_ zed-x",
    ],
)
def test_no_mention(text):
    assert not mentions(text, "zed")


def test_a_nick_may_look_like_a_path():
    assert mentions("zed/discord: hi", "Zed/Discord")


def test_no_filler_is_listed_twice():
    groups = fillers.GRAMMAR, fillers.ASKING, fillers.CHATTER
    assert sum(map(len, groups)) == len(fillers.FILLERS)
