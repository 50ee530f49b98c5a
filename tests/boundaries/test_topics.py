"""The tracker, on invented chat, with detectors whose answers are known."""

import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.algorithms.chat import chatter
from unbraid.boundaries.blend import Blend
from unbraid.boundaries.pause import Pause
from unbraid.boundaries.texttiling import TextTiling
from unbraid.boundaries.topics import TITLE_LINES, UNTITLED, TopicTracker, title_of
from unbraid.model import SPOKEN, Kind, Line, Tag
from unbraid.text.listener import Listener


class Late:
    """Finds the given lines, each `delay` lines late."""

    def __init__(self, *lines, delay=0):
        self.lines, self.delay, self.waiting = lines, delay, []

    def feed(self, utterances, tags):
        self.waiting += [tag.line for tag in tags]
        due = max(0, len(self.waiting) - self.delay)
        decided, self.waiting = self.waiting[:due], self.waiting[due:]
        return [line for line in decided if line in self.lines]

    def flush(self):
        return [line for line in self.waiting if line in self.lines]

    def restore(self, utterances, tags, starts):
        self.feed(utterances, tags)


def channel(*rows):
    """Lines numbered from 1. A row is a text, or a text and a kind."""
    rows = [(row, Kind.MESSAGE) if isinstance(row, str) else row for row in rows]
    return [Line(n, n, ("ana", "ben")[n % 2], *row) for n, row in enumerate(rows, 1)]


def heard(listener, lines):
    utterances = listener.hear(lines)
    return lines, utterances, [Tag(u.line.id, None, u.line.id) for u in utterances]


def track(lines, make_detectors, cuts=(), restart=False):
    """Each topic's last title, by its first line."""
    listener, tracker, titles = Listener(), TopicTracker(make_detectors()), {}
    for start, end in pairwise([0, *sorted(cuts), len(lines)]):
        if restart:
            listener, tracker = Listener(), TopicTracker(make_detectors())
            tracker.restore(*heard(listener, lines[:start]), set(titles))
        titles |= {t.first_line: t.title for t in tracker.feed(*heard(listener, lines[start:end]))}
    return titles | {topic.first_line: topic.title for topic in tracker.flush()}


def every_way(lines, make_detectors=lambda: [Late()]):
    whole = track(lines, make_detectors)
    assert track(lines, make_detectors, range(len(lines))) == whole
    assert track(lines, make_detectors, range(len(lines)), restart=True) == whole
    return whole


def test_the_first_line_starts_a_topic_whatever_its_kind():
    assert every_way(channel(("", Kind.JOIN), "is the printer jammed?")) == {1: "printer jammed"}


def test_a_late_boundary_takes_its_words_out_of_the_earlier_title():
    lines = channel(*["the printer"] * 3, *["my sourdough"] * 9)
    assert every_way(lines, lambda: [Late(4, delay=6)]) == {1: "printer", 4: "sourdough"}


def test_flushing_decides_the_last_boundary():
    lines = channel("the printer", "the printer", "my sourdough")
    assert every_way(lines, lambda: [Late(3, delay=6)]) == {1: "printer", 3: "sourdough"}


def test_a_topic_is_reported_again_only_when_its_title_changes():
    listener, tracker = Listener(), TopicTracker([Late()])
    lines = channel("hi", "the printer", "the printer", "ok")
    reports = [[t.title for t in tracker.feed(*heard(listener, [line]))] for line in lines]
    assert reports == [[UNTITLED], ["printer"], [], []]


def test_a_title_rests_on_the_first_lines_only():
    lines = channel(*["the printer"] * TITLE_LINES, *["my sourdough"] * 100)
    assert track(lines, lambda: [Late()]) == {1: "printer"}
    assert title_of(lines) == "printer"


@pytest.mark.parametrize(
    "row",
    ["#topic Release plans", "#TOPIC  \x02Release\x02 plans ", ("Release plans", Kind.TOPIC)],
)
def test_an_announcement_starts_a_topic_at_that_line_and_titles_it(row):
    lines = channel("the printer", row, "my sourdough", "my sourdough")
    assert every_way(lines) == {1: "printer", 2: "Release plans"}
    assert title_of(lines[1:]) == "Release plans"


@pytest.mark.parametrize(
    "row",
    ["#topic", "#topical jokes", "type #topic lunch", ("", Kind.TOPIC), ("#topic x", Kind.QUIT)],
)
def test_these_announce_nothing(row):
    assert every_way(channel("the printer", row, "the printer")).keys() == {1}


def test_a_meeting_bot_that_copies_an_announcement_adds_no_topic():
    echo = ("Lunch (Meeting topic: weekly)", Kind.TOPIC)
    lines = channel("hi", "#topic Lunch", echo, "#topic Dinner", ("Closed today", Kind.TOPIC))
    assert every_way(lines) == {1: UNTITLED, 2: "Lunch", 4: "Dinner", 5: "Closed today"}


def test_a_long_announcement_is_cut_between_words():
    assert title_of(channel("#topic " + "seventeen " * 50)) == " ".join(["seventeen"] * 8) + "…"


@pytest.mark.parametrize(("found", "starts"), [(8, {1, 10}), (13, {1, 10}), (14, {1, 10, 14})])
def test_a_boundary_beside_an_announcement_is_the_same_one(found, starts):
    lines = channel(*["ok"] * 9, "#topic Lunch", *["ok"] * 20)
    assert every_way(lines, lambda: [Late(found, delay=12)]).keys() == starts


def test_detectors_add_up_and_the_first_of_near_twins_stands():
    lines = channel(*["ok"] * 50)
    topics = every_way(lines, lambda: [Late(10, 30, delay=8), Late(12, 20, delay=1)])
    assert topics.keys() == {1, 12, 20, 30}


def test_the_delay_is_the_slowest_detectors():
    assert TopicTracker([Late(delay=3), Late(delay=9)]).delay == 9
    assert TopicTracker([Late(delay=3), Late(delay=None)]).delay is None


def test_a_channel_where_only_the_topic_changes_takes_no_more_memory():
    listener, tracker = Listener(), TopicTracker([Late()])
    sizes = []
    for line in channel(*[(f"Build {number} passed", Kind.TOPIC) for number in range(100, 200)]):
        assert [topic.title for topic in tracker.feed(*heard(listener, [line]))] == [line.text]
        sizes.append(len(pickle.dumps(tracker)))
    assert sizes[-1] == sizes[10]


def announced_chatter():
    lines = chatter(700, seed=3)
    for index in range(40, len(lines), 97):
        old, kind = lines[index], (Kind.MESSAGE, Kind.TOPIC)[index % 2]
        lines[index] = Line(old.id, old.at, old.nick, f"#topic Item {index}", kind)
    return lines


@pytest.mark.parametrize(
    "make_detectors", [lambda: [Blend(long_topic=30)], lambda: [Pause(), TextTiling()]]
)
@settings(max_examples=5)
@given(cuts=st.lists(st.integers(0, 700), max_size=5), restart=st.booleans())
def test_real_detectors_and_announcements_survive_batching_and_restarts(
    make_detectors, cuts, restart
):
    lines = announced_chatter()
    assert track(lines, make_detectors, cuts, restart) == track(lines, make_detectors)


def test_title_of_agrees_with_the_tracker():
    lines = [line for line in announced_chatter() if line.kind in SPOKEN]
    titles = track(lines, lambda: [Blend()])
    starts = [index for index, line in enumerate(lines) if line.id in titles]
    nicks = {line.nick for line in lines}
    assert len(starts) > 5
    for start, end in pairwise([*starts, len(lines)]):
        assert title_of(lines[start:end], nicks) == titles[lines[start].id]


def test_title_of_leaves_out_the_people_that_it_is_told_of():
    lines = channel("ask zorblat about the printer", "is zorblat near the printer")
    assert "zorblat" in title_of(lines)
    assert "zorblat" not in title_of(lines, nicks=["Zorblat"])
