"""The second paper's detectors on small cases."""

import random
from collections import Counter
from itertools import combinations, pairwise
from math import exp, log

import numpy as np
import pytest

from tests.algorithms.chat import SUBJECTS, heard
from unbraid import registry
from unbraid.boundaries.texttiling import depth_score, smooth
from unbraid.errors import UnbraidError
from unbraid.model import Line, Tag
from unbraid.text.listener import Listener
from unbraid.text.weights import rarest


def starts(name, utterances, **options):
    detector = registry.create("detector", name, options)
    tags = [Tag(each.line.id, None, each.line.id) for each in utterances]
    return detector.feed(utterances, tags) + detector.flush()


def similarities(name, texts, **options):
    gaps = registry.create("detector", name, options).curve(heard(*texts))
    return {gap.line: gap.similarity for gap in gaps}


def three_subjects():
    rng = random.Random(0)
    return [" ".join(rng.sample(words.split(), 5)) for words in SUBJECTS[:3] for _ in range(60)]


def test_a_pause_must_be_longer_than_the_setting():
    lines = [Line(n, at, "marla", "hm") for n, at in enumerate([500, 560, 621, 622], 1)]
    assert starts("pause", Listener().hear(lines), seconds=60) == [3]


@pytest.mark.parametrize(
    ("name", "options"),
    [("texttiling", {"depth": 0.3}), ("lsa", {"window": 100, "step": 100}), ("optimal", {})],
)
def test_plain_changes_of_subject_are_found(name, options):
    assert starts(name, heard(*three_subjects()), **options) == pytest.approx([61, 121], abs=3)


@pytest.mark.parametrize("name", ["texttiling", "lsa", "optimal"])
def test_one_subject_has_no_boundary(name):
    assert starts(name, heard(*["printer driver paper"] * 300)) == []


@pytest.mark.parametrize("name", ["texttiling", "lsa"])
def test_where_the_log_begins_does_not_matter(name):
    whole = starts(name, heard(*three_subjects()))
    shifted = starts(name, heard("zqa", *three_subjects()))
    assert (
        [line for line in whole if line > 50] == [line - 1 for line in shifted if line > 51] != []
    )


def test_smoothing_is_a_triangle_and_then_a_median():
    # Weights 1 2 1 give 0 1 2 1 0 around the spike, and the median of three cuts off the 2.
    assert smooth([0, 0, 0, 4, 0, 0, 0], k=2) == [0, 0, 1, 1, 1, 0, 0]
    # At the ends, the weights that are left: (2·3 + 0) / 3.
    assert smooth([3, 0, 0, 0], k=2) == [2, 0.75, 0, 0]


def test_depth_is_the_rise_to_the_nearest_peak_on_each_side():
    curve = [9, 2, 5, 3, 1, 1, 4, 8, 7]
    assert depth_score(curve, 4, within=9) == (5 - 1) + (8 - 1)
    assert depth_score(curve, 4, within=2) == (5 - 1) + (4 - 1)
    assert depth_score(curve, 6, within=9) == 0


def test_texttiling_compares_full_blocks_without_stop_words_or_marks():
    texts = ["zqa zqa the zqb", "zqa, zqc is zqc", "zqc zqc zqc!"]
    # With k = 1 the triangle is flat. (2, 1, 0)·(1, 0, 2) / 5, then (1, 0, 2)·(0, 0, 3) / 3√5.
    assert similarities("texttiling", texts, w=3, k=1) == pytest.approx({2: 0.4, 3: 2 / 5**0.5})


def test_a_bots_lines_are_noise():
    lines = [Line(n, n, "quotebot", text) for n, text in enumerate(three_subjects(), 1)]
    assert starts("texttiling", Listener().hear(lines)) == []


def test_lsa_compares_overlapping_windows_of_whole_lines(tmp_path):
    vectors = np.array([[1, 0], [2, 0], [0, 1]], np.int8)
    np.savez(tmp_path / "m.npz", words=["zqa", "zqb", "zqc"], vectors=vectors)
    options = {"window": 3, "step": 3, "model": str(tmp_path / "m.npz")}
    # No word is shared, but the space knows that zqa and zqb go together.
    found = similarities("lsa", ["zqa zqa zqa", "zqb zqb zqb", "zqc zqc zqc"], **options)
    assert found == {2: 1, 3: 0}
    # Words 1-4 and 3-6 are (2, 2) and (4, 2).
    options |= {"window": 4, "step": 2}
    found = similarities("lsa", ["zqa zqa", "zqc", "zqc", "zqb zqb"], **options)
    assert found == pytest.approx({3: 3 / 10**0.5})


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [("texttiling", {"w": 100, "k": 6}, "the most is 600"), ("lsa", {"step": 400}, "longer than")],
)
def test_settings_that_cannot_work_are_refused(name, options, complaint):
    with pytest.raises(UnbraidError, match=complaint):
        registry.create("detector", name, options)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("longest", [3, 100])
def test_optimal_is_the_best_of_all_divisions(seed, longest):
    rng = random.Random(seed)
    lines = [
        [f"zq{n + rng.randrange(2)}", f"zx{rng.randrange(9)}"] for n in range(3) for _ in "abc"
    ]
    penalty, prior = 0.7, 2

    def log_likelihood(topic):
        expected, uses, total = prior * exp(-rarest()) / 5, Counter(), 0
        for seen, word in enumerate(word for line in topic for word in line):
            total += log((uses[word] + expected) / (seen + prior))
            uses[word] += 1
        return total

    def score(cuts):
        topics = [lines[start:end] for start, end in pairwise([0, *cuts, len(lines)])]
        if max(map(len, topics)) > longest:
            return -float("inf")
        return sum(map(log_likelihood, topics)) - penalty * len(cuts)

    every = [cuts for count in range(9) for cuts in combinations(range(1, 9), count)]
    utterances = heard(*map(" ".join, lines))
    found = starts("optimal", utterances, penalty=penalty, prior=prior, longest=longest)
    assert score([line - 1 for line in found]) == pytest.approx(max(map(score, every)))
