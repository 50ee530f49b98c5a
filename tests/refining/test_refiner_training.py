"""Training the refiner on invented chat."""

import numpy as np

from unbraid import training
from unbraid.encoder import WIDTH
from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import Line
from unbraid.refining import Refiner
from unbraid.training.refiner import model_of, prepare


def no_meaning(texts):
    return np.ones((len(texts), WIDTH), np.int8)


def test_it_learns_a_rule_that_no_real_channel_has(tmp_path):
    """Here "pear" starts a thread, and every other line follows the one before it."""
    rng = np.random.default_rng(0)

    def log(name, size):
        words = ["pear", *rng.choice(["pear", "plum", "plum", "lime"], size - 1).tolist()]
        lines = [Line(n, 10.0 * n, "ana", word) for n, word in enumerate(words, 1)]
        links = frozenset((x.id - (x.text != "pear"), x.id) for x in lines)
        return LabelledLog(name, lines, links)

    examples, vocabulary = prepare([log("orchard.1", 1300), log("orchard.2", 50)], no_meaning)
    assert sum((example.arrays["weight"] > 0).sum() for example in examples) == 1350
    training.save(model_of(examples, vocabulary, seed=0), tmp_path / "refiner.npz")
    unseen = log("orchard.3", 100)
    tags = Refiner(str(tmp_path / "refiner.npz")).links(unseen.lines, no_meaning(unseen.lines))
    assert len({(tag.parent or tag.line, tag.line) for tag in tags} & unseen.links) >= 90
