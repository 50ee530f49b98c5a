"""The same digests however the lines arrive, in bounded memory."""

import pickle
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.digest.chats import thread
from unbraid import models
from unbraid.digest.digester import Digester, digest_of
from unbraid.digest.whole import digest_whole
from unbraid.errors import UnbraidError
from unbraid.model import HISTORY, Line, Status, Tag
from unbraid.text.listener import Listener

TEXTS = [
    "hi all",
    "how do I rotate the logs?",
    "my backup fails with error 28, any ideas?",
    "ana: try logrotate with a weekly rule",
    "bo, which version?",
    "@cy rotation fails, tell bo about it",
    "that worked, thanks",
    "still broken",
    "请问怎么备份？",
    "\x0304,01",
    "",
]
rows = st.tuples(st.sampled_from(["ana", "bo", "cy", "ana_", "logbot"]), st.sampled_from(TEXTS))
scripts = st.lists(st.tuples(rows, st.integers(0, 4)), min_size=1, max_size=30)


def channel(script):
    """Each line replies to the one so far back, or starts a thread. Ids fall, as they may."""
    lines, tags = [], []
    for number, ((nick, text), back) in enumerate(script):
        line = Line(1000 - number, number, nick, text)
        parent = tags[-back] if 0 < back <= number else None
        lines.append(line)
        tags.append(
            Tag(line.id, parent.line, parent.thread) if parent else Tag(line.id, None, line.id)
        )
    return lines, tags


class Past:
    def __init__(self):
        self.threads = defaultdict(lambda: ([], []))
        self.recalled = 0

    def store(self, lines, tags):
        for line, tag in zip(lines, tags, strict=True):
            self.threads[tag.thread][0].append(line)
            self.threads[tag.thread][1].append(tag)

    def recall(self, name):
        self.recalled += 1
        return self.threads[name]


def feed(digester, lines, tags):
    return {found.thread: found for found in digester.feed(Listener().hear(lines), tags)}


def lone_lines(count, first=10_000):
    lines = [Line(number, 0, "dee", "hello") for number in range(first, first + count)]
    return lines, [Tag(line.id, None, line.id) for line in lines]


@given(scripts, st.integers(1, 7))
def test_any_batching_gives_the_digests_of_the_whole_threads(script, size):
    lines, tags = channel(script)
    digester, past, latest = Digester(), Past(), {}
    for at in range(0, len(lines), size):
        latest |= feed(digester, lines[at : at + size], tags[at : at + size])
    past.store(lines, tags)
    assert latest == {name: digest_of(*members) for name, members in past.threads.items()}


@given(scripts, st.integers(0, 30), st.booleans())
def test_a_restart_changes_nothing(script, cut, with_recall):
    lines, tags = channel(script)
    past = Past()
    past.store(lines[:cut], tags[:cut])
    steady, restarted = Digester(), Digester(past.recall if with_recall else None)
    feed(steady, lines[:cut], tags[:cut])
    restarted.restore(Listener().hear(lines[:cut]), tags[:cut])
    assert feed(restarted, lines[cut:], tags[cut:]) == feed(steady, lines[cut:], tags[cut:])


@given(scripts)
def test_a_digest_quotes_its_own_lines_as_its_status_requires(script):
    lines, tags = channel(script)
    for name, found in feed(Digester(), lines, tags).items():
        own = {tag.line for tag in tags if tag.thread == name}
        assert found.size == len(own)
        check_quotes(found, [line for line in lines if line.id in own])


@given(scripts)
def test_so_does_the_digest_of_a_whole_thread(script):
    past = Past()
    past.store(*channel(script))
    for lines, tags in past.threads.values():
        vectors = np.random.default_rng(0).integers(-127, 128, (len(lines), 384), np.int8)
        check_quotes(digest_whole(lines, tags, vectors), lines)


def check_quotes(found, lines):
    rows = {line.id: row for row, line in enumerate(lines)}
    assert {found.question, found.answer, found.first_answer, found.outcome} <= {*rows, None}
    assert set(found.key) <= rows.keys()
    assert 0 <= found.worth <= 2
    assert (found.question is None) == (found.status is Status.CHAT)
    for answer in filter(None, (found.answer, found.first_answer)):
        assert found.status in (Status.ANSWERED, Status.SOLVED)
        assert rows[answer] > rows[found.question]
        assert lines[rows[answer]].nick != "logbot"


def test_a_forgotten_thread_is_recalled_once():
    lines, tags = thread("<ana> how do I rotate the logs?", "<bo> use logrotate", "<ana> it works!")
    past = Past()
    digester = Digester(past.recall)
    feed(digester, lines[:1], tags[:1])
    past.store(lines[:1], tags[:1])
    feed(digester, *lone_lines(200))
    feed(digester, lines[1:2], tags[1:2])
    assert feed(digester, lines[2:], tags[2:]) == {1: digest_of(lines, tags)}
    assert past.recalled == 1


def test_without_recall_a_thread_lasts_as_long_as_a_tagger_can_reach_it():
    lines, tags = thread("<ana> how do I rotate the logs?", "<bo> use logrotate", "<bo> weekly")
    digester = Digester()
    feed(digester, lines[:1], tags[:1])
    feed(digester, *lone_lines(HISTORY - 1))
    assert feed(digester, lines[1:2], tags[1:2])[1].size == 2
    feed(digester, *lone_lines(HISTORY, first=20_000))
    assert feed(digester, lines[2:], tags[2:])[1].size == 1


def test_an_endless_thread_of_strangers_takes_no_more_room():
    lines, tags = thread(*(f"<n{number}> try option {number}" for number in range(300, 3000)))
    digester = Digester()
    sizes = []
    for part in (slice(300), slice(300, None)):
        feed(digester, lines[part], tags[part])
        sizes.append(len(pickle.dumps(digester._threads)))
    assert sizes[1] < sizes[0] + 100
    assert feed(Digester(), lines, tags) == {1: digest_of(lines, tags)}


def test_parents_may_be_missing():
    lines, tags = thread("<ana> how do I rotate the logs?", "<bo> ana: use logrotate")
    found = digest_of(lines, [replace(tag, parent=99) for tag in tags])
    assert (found.status, found.question, found.answer) == (Status.ANSWERED, 1, 2)


def test_another_kind_of_model_is_refused(tmp_path):
    np.savez(tmp_path / "other.npz", weights=np.zeros(3))
    with pytest.raises(UnbraidError, match="not a digest model"):
        Digester(model=str(tmp_path / "other.npz"))
    with pytest.raises(UnbraidError, match="not a whole-thread digest model"):
        digest_whole(*thread("<ana> hi"), np.zeros((1, 384), np.int8), str(tmp_path / "other.npz"))


def test_a_model_for_other_features_is_refused(tmp_path):
    arrays = models.load("digest")
    np.savez(tmp_path / "old.npz", **arrays | {"features": arrays["features"][::-1]})
    with pytest.raises(UnbraidError, match="train it again"):
        Digester(model=str(tmp_path / "old.npz"))
