"""Bots and feeds. The lines are invented, in the forms that common services use."""

import pytest

from unbraid.model import Kind, Line
from unbraid.text.bots import bots_among, feed_of, is_automatic, is_bot

LINES = {
    "commit": [
        "[\x0313loom\x0f] ana pushed 2 new commits to main: https://example.org/c",
        "[loom] ana pushed 1 commit to main [+0/-0/±1] https://example.org/c",
        "loom/main 0a1b2c3 Ana Ash: Mend the parser",
        "[ash/loom] ana 0a1b2c3 - Mend the parser",
        "loom: ana * r1234 /trunk/parser.c: Mend it",
        "loom: 0a1b2c3 | ana++ | src/parser.c:",
    ],
    "build": [
        "ash/loom#12 (main - 0a1b2c3 : Ana): The build passed.",
        "Project loom build #12: SUCCESS in 3 min: https://example.org/12",
    ],
    "failure": [
        "ash/loom#12 (main - 0a1b2c3 : Ana): The build is still failing.",
        "Build #12 of linux is complete: Failure [failed test]",
    ],
    "release": ["[loom] ana tagged v1.2 at main: https://example.org/t"],
    "issue": ["[loom] ana opened pull request #7: Mend the parser", "New bug: #7 in loom"],
    "wiki": ['Ana edited parsing "tidy up" (+12) https://example.org/w'],
    "lookup": ["Title: Looms of the world", "[ Looms of the world ] - example.org"],
    None: [
        "I pushed 2 commits to my fork, have a look",
        "ana: the build failed again",
        "ana: build failed on 3 machines",
        "ana: I opened issue 12 for that",
        "I closed bug #12, see https://example.org/12",
        "ana: 0a1b2c3 broke it",
        "the build failed. Why?",
        "[12.5] usb 1-1: new device",
        "",
    ],
}


@pytest.mark.parametrize(("feed", "text"), [(f, text) for f in LINES for text in LINES[f]])
def test_shapes(feed, text):
    assert feed_of(text) == feed


def test_names():
    bots = "ubottu QuoteBot buildbot_ FloodBot2 ChanServ GitHub123 travis-ci Not-4f2a CIA-7 ubot-it"
    assert all(map(is_bot, bots.split()))
    assert not any(map(is_bot, ["abbot", "bottle", "coldboot", "marla", "ana_gitlab", "BotoX"]))


def test_a_notice_is_automatic():
    assert is_automatic(Line(1, 0, "zog", "deployed", Kind.NOTICE))
    assert not is_automatic(Line(1, 0, "zog", "deployed"))


def test_a_bot_with_a_persons_name_is_known_by_its_lines():
    feed = [Line(1, 0, "Zog", text) for text in [*LINES["commit"], "loom: and more"]]
    quoting = [Line(1, 0, "ana", text) for text in [LINES["commit"][0], "why?"]]
    assert bots_among([*feed, *quoting, Line(1, 0, "quotebot", "hi")]) == {"zog", "quotebot"}
