"""The trainers of the word table and the papers' models."""

import numpy as np
import pytest

from unbraid import models
from unbraid.evaluation.corpus import LabelledLog, load
from unbraid.model import Line
from unbraid.training import lsa, sp_lf, words


def log_of(*said, links=None):
    return LabelledLog("log", [Line(n, n, *each) for n, each in enumerate(said, 1)], links)


def test_words_are_counted_by_line_without_nicks_bots_or_one_offs():
    said = [("marla", "disk disk full?"), ("quill", "marla: disk"), ("quotebot", "full moon")]
    table = words.train([log_of(*said * 5, ("quill", "hunter2"))], seed=0)
    assert table["words"].tolist() == ["disk", "full"]
    assert (table["lines_with_word"].tolist(), table["lines"]) == ([10, 5], 11)


def test_sp_lf_estimates_the_share_of_each_kind_of_pair_that_is_linked():
    said = [("quill", "is it down?"), ("marla", "it is up"), ("ines", "the sun is out")]
    model = sp_lf.train([log_of(*said, links=frozenset({(1, 1), (1, 2), (3, 3)}))], seed=0)
    # Of the three pairs, two are a statement after a question, and one of those is linked.
    assert model["by_type"][0, :2].tolist() == [0, 1 / 2]
    assert model["by_person"][2, 2] == 1 / 3
    assert model["by_type"][3, 3] == 1 / 3, "an unseen kind has the overall share"


def test_lsa_puts_words_that_are_used_together_close():
    filler = " ".join(f"common{n}" for n in range(100))
    said = [
        ("marla", f"{filler} left{subject} right{subject}" if line < 2 else f"left{subject}")
        for subject in list(range(101)) * 3
        for line in range(15)
    ]
    model = lsa.train([log_of(*said)], seed=0)
    vectors = dict(zip(model["words"], model["vectors"].astype(float), strict=True))

    def cosine(one, other):
        return one @ other / np.linalg.norm(one) / np.linalg.norm(other)

    assert cosine(vectors["left7"], vectors["right7"]) > 0.9
    assert abs(cosine(vectors["left7"], vectors["right8"])) < 0.3


def test_the_shipped_sp_lf_model_is_what_training_gives(corpus):
    trained = sp_lf.train(load([corpus / "ubuntu-train"]), seed=0)
    for name, table in models.load("sp_lf").items():
        assert table == pytest.approx(trained[name], abs=0.002)
