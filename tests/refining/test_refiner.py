"""The refiner on invented chat. Where meaning does not matter, the vectors are random."""

import itertools

import numpy as np
import pytest

from tests.algorithms.chat import chatter
from unbraid import models
from unbraid.encoder import WIDTH, unit_vectors
from unbraid.errors import UnbraidError
from unbraid.model import SPOKEN, Kind, Line, Source, Tag
from unbraid.refining import Refiner
from unbraid.refining.chances import thread_tables
from unbraid.refining.decoding import choose_parents
from unbraid.refining.window import WindowTables
from unbraid.text.listener import Listener


def random_vectors(lines):
    count = sum(line.kind in SPOKEN for line in lines)
    return np.random.default_rng(0).integers(-127, 128, (count, WIDTH), np.int8)


def said(*rows):
    return [Line(n, at, nick, text) for n, (at, nick, text) in enumerate(rows, 1)]


def threads_of(lines, vectors):
    return [tag.thread for tag in Refiner().links(lines, vectors)]


@pytest.mark.parametrize("size", [0, 1, 2, 29, 70, 300])
def test_each_spoken_line_follows_an_earlier_one_or_starts_a_thread(size):
    lines = chatter(size, seed=size)
    tags = Refiner().links(lines, random_vectors(lines))
    assert [tag.line for tag in tags] == [line.id for line in lines if line.kind in SPOKEN]
    assert tags == Refiner().links(lines, random_vectors(lines))
    threads = {}
    for tag in tags:
        assert tag.thread == (tag.line if tag.parent is None else threads[tag.parent])
        assert 0 <= tag.confidence <= 1
        assert tag.source is Source.REFINED
        threads[tag.line] = tag.thread


@pytest.mark.parametrize("text", ["", "ok", "\x02\x0f", "你好", "x" * 5000])
@pytest.mark.parametrize("pause", [0, -50, 1e9])
def test_odd_lines_and_clocks_are_threaded(text, pause):
    lines = said(*((1e9 + n * pause, "ana", text) for n in range(40)))
    with np.errstate(invalid="raise", divide="raise", over="raise"):
        assert len(Refiner().links(lines, np.zeros((40, WIDTH), np.int8))) == 40


def test_lines_that_are_all_alike_to_the_encoder_are_spread_apart():
    lines = said(*((n, "ana", "ok") for n in range(300)))
    varied = random_vectors(lines)

    def mean_cosine(vectors):
        rows = WindowTables(Listener().hear(lines), vectors).vectors
        return (rows @ rows.T).mean()

    alike = varied // 2 + varied[0] // 2
    assert (unit_vectors(alike) @ unit_vectors(alike).T).mean() > 0.45
    assert 0.15 < mean_cosine(alike) < 0.25
    assert mean_cosine(varied) == pytest.approx(0, abs=0.01)


def test_settled_tags_stay_and_replies_follow_them():
    lines = said(
        (0, "ana", "how do I rotate the logs?"),
        (9000, "bruno", "is the printer driver packaged?"),
        (9010, "carla", "bruno: yes, since last week"),
    )
    moved = Tag(2, 1, 1, source=Source.PERSON)
    tags = Refiner().links(lines, random_vectors(lines), {2: moved})
    assert tags[1] == moved
    assert (tags[2].parent, tags[2].thread) == (2, 1)


def test_each_announcement_is_a_thread_and_comments_join_it(encoder):
    lines = said(
        (0, "hub", "[orbit] ana pushed 1 new commit to main: https://example.org/1"),
        (0, "hub", "orbit/main 1a2b3c4 ana: Close the socket on timeouts"),
        (5, "hub", "[orbit] bruno pushed 1 new commit to main: https://example.org/2"),
        (5, "hub", "orbit/main 5d6e7f8 bruno: Drop the old CSV exporter"),
        (40, "carla", "bruno: why did you drop the CSV exporter in that commit?"),
    )
    assert threads_of(lines, encoder.encode_lines(lines)) == [1, 1, 3, 3, 3]


def test_a_regulars_questions_are_apart_and_bare_answers_join_them(encoder):
    lines = said(
        (0, "ana", "does anyone know how to rotate the server logs every night?"),
        (40, "bruno", "logrotate"),
        (70, "ana", "thanks, that works"),
        (1500, "ana", "another question: is there a Spanish translation of the user manual?"),
        (1530, "bruno", "not yet"),
        (27000, "carla", "the new release candidate is up, please test it on Windows"),
    )
    assert threads_of(lines, encoder.encode_lines(lines)) == [1, 1, 1, 4, 4, 6]


def test_each_item_of_a_meeting_is_a_thread(encoder):
    lines = said(
        (0, "ana", "#topic the release"),
        (10, "bruno", "the release branch is green"),
        (20, "ana", "#topic the release notes"),
        (30, "bruno", "they are half done"),
    )
    assert threads_of(lines, encoder.encode_lines(lines)) == [1, 1, 3, 3]


def test_a_notice_is_threaded():
    lines = [Line(1, 0, "ci", "nightly build finished", Kind.NOTICE)]
    assert threads_of(lines, random_vectors(lines)) == [1]


def test_the_chance_of_sharing_a_thread_is_that_over_every_choice_of_parents():
    size = 5
    chances = np.tril(np.random.default_rng(1).uniform(0.2, 1, (size, size)))
    chances /= chances.sum(1, keepdims=True)
    expected = np.zeros((size, size))
    for parents in itertools.product(*(range(line + 1) for line in range(size))):
        roots = np.arange(size)
        for line, parent in enumerate(parents):
            roots[line] = roots[parent]
        expected += chances[range(size), parents].prod() * (roots[:, None] == roots)
    assert thread_tables(np, np.tril(chances, -1))[1] == pytest.approx(expected)


def chain(size, doubts):
    links = np.eye(size, k=-1, dtype=np.float32)
    for line, start in doubts.items():
        links[line] *= 1 - start
    return links, thread_tables(np, links)[1]


def test_a_thread_is_cut_where_several_links_are_doubtful():
    def starts(doubts, fixed=()):
        parents = choose_parents(*chain(150, doubts), fixed)
        return [line for line, parent in enumerate(parents) if line == parent]

    assert starts({70: 0.4}) == [0]
    assert starts({69: 0.3, 70: 0.4, 71: 0.3}) == [0, 70]
    assert starts({69: 0.3, 70: 0.4, 71: 0.3}, fixed=[69, 70, 71]) == [0]


def test_a_model_of_other_features_or_of_another_kind_is_refused(tmp_path):
    arrays = models.load("refiner")
    np.savez(tmp_path / "other.npz", **arrays | {"features": arrays["features"][::-1]})
    lines = chatter(5)
    with pytest.raises(UnbraidError, match="other features"):
        Refiner(str(tmp_path / "other.npz")).links(lines, random_vectors(lines))
    with pytest.raises(UnbraidError, match="not a model of the refiner"):
        Refiner(str(models.SHIPPED / "lsa.npz"))


def test_a_question_that_somebody_else_asks_again_next_day_starts_a_thread(encoder):
    question = "why does the importer say that the database is locked?"
    lines = said((0, "ana", question), (10, "bo", "ana: try a restart"), (86_400, "cy", question))
    assert threads_of(lines, encoder.encode_lines(lines)) == [1, 1, 3]
