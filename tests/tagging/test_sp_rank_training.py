"""Tiny training runs, on an invented channel with a habit that no real one has."""

import random

import numpy as np
import pytest

from unbraid import models
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.evaluation.thread_measures import score_threads
from unbraid.model import Line
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.listener import Listener

pytest.importorskip("jax", reason="training needs the `train` extra")
from unbraid.evaluation.training.sp_rank import train

WORDS = ["printer", "disk", "sound", "kernel", "driver", "network", "screen", "mouse"]


def channel(size, seed):
    """A line that starts with "yes" answers the one two before it, and any other starts anew."""
    rng = random.Random(seed)
    lines, links = [], set()
    for number in range(1, size + 1):
        answers = number > 2 and rng.random() < 0.6
        text = " ".join(["yes" if answers else "hello", *rng.sample(WORDS, 2)])
        lines.append(Line(number, 10.0 * number, f"zorblat{rng.randrange(5)}", text))
        links.add((number - 2 * answers, number))
    return LabelledLog("invented", lines, frozenset(links))


def link_f1(arrays, path):
    np.savez(path, **arrays)
    unseen = channel(200, seed=99)
    tags = SpRank(str(path)).feed(Listener().hear(unseen.lines))
    return score_threads([(unseen, tags)]).link_f1


def test_it_learns_from_nothing(tmp_path):
    unlabelled = LabelledLog("unlabelled", channel(100, seed=5).lines)
    arrays = train([channel(300, seed) for seed in range(3)] + [unlabelled], seed=0)
    assert link_f1(arrays, tmp_path / "new.npz") > 80
    assert "printer" in arrays["vocabulary"]
    assert not any("zorblat" in word for word in arrays["vocabulary"])


def test_fine_tuning_helps_and_is_seeded(tmp_path):
    shipped = models.load("sp_rank")
    tuned, again = (train([channel(900, seed=0)], seed=1, start=shipped) for _ in range(2))
    assert all(np.array_equal(tuned[name], again[name]) for name in shipped)
    assert link_f1(tuned, tmp_path / "tuned.npz") > link_f1(shipped, tmp_path / "old.npz") + 10


def test_too_few_labels_are_refused():
    with pytest.raises(UnbraidError, match="needs 50 labelled lines, and found 20"):
        train([channel(20, seed=0)], seed=0)
