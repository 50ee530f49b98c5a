"""Tiny training runs, on an invented channel with one simple habit."""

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
from unbraid.training import sp_rank as trainer

WORDS = ["printer", "disk", "sound", "kernel", "driver", "network", "screen", "mouse"]


def channel(size, seed):
    """A question starts a thread, and any other line answers the one before it."""
    rng = random.Random(seed)
    lines, links = [], set()
    for number in range(1, size + 1):
        answers = number > 1 and rng.random() < 0.6
        text = ("the {} is {}" if answers else "where is my {} {}?").format(*rng.sample(WORDS, 2))
        lines.append(Line(number, 10.0 * number, f"zorblat{rng.randrange(5)}", text))
        links.add((number - answers, number))
    return LabelledLog("invented", lines, frozenset(links))


def link_f1(arrays, path):
    np.savez(path, **arrays)
    unseen = channel(200, seed=99)
    tags = SpRank(str(path)).feed(Listener().hear(unseen.lines))
    return score_threads([(unseen, tags)]).link_f1


def test_it_learns_from_nothing(tmp_path):
    unlabelled = LabelledLog("unlabelled", channel(100, seed=5).lines)
    arrays = trainer.train([channel(300, seed) for seed in range(3)] + [unlabelled], seed=0)
    assert link_f1(arrays, tmp_path / "new.npz") > 80
    assert "printer" in arrays["vocabulary"]
    assert not any("zorblat" in word for word in arrays["vocabulary"])


def test_fine_tuning_helps_and_is_seeded(tmp_path):
    shipped = models.load("sp_rank")
    tuned, again = (trainer.train([channel(1500, seed=0)], seed=1, start=shipped) for _ in range(2))
    assert all(np.array_equal(tuned[name], again[name]) for name in shipped)
    assert link_f1(tuned, tmp_path / "tuned.npz") > link_f1(shipped, tmp_path / "old.npz")


def test_too_few_labels_are_refused():
    with pytest.raises(UnbraidError, match="needs 50 labelled lines, and found 20"):
        trainer.train([channel(20, seed=0)], seed=0)
