"""Estimates `sp_lf`'s chances that two lines are neighbours in a thread."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.text.listener import Listener
from unbraid.text.utterance import Person, SentenceType

# Pairs are counted up to this far apart, the paper's window.
_FARTHEST = 12


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    """Tables of chances, by the later line's first sentence and then the earlier line's last."""
    by_type = np.zeros((2, len(SentenceType), len(SentenceType)))
    by_person = np.zeros((2, len(Person), len(Person)))
    for log in logs:
        if not log.links:
            continue
        labelled = {reply for _, reply in log.links}
        utterances = Listener().hear(log.lines)
        for index, later in enumerate(utterances):
            if later.line.id not in labelled:
                continue
            for earlier in utterances[max(0, index - _FARTHEST) : index]:
                linked = int((earlier.line.id, later.line.id) in log.links)
                by_type[linked, later.first.type, earlier.last.type] += 1
                by_person[linked, later.first.person, earlier.last.person] += 1
    if not by_type[1].any():
        raise UnbraidError("sp_lf learns from replies, and the links label none")
    return {"by_type": _chances(*by_type), "by_person": _chances(*by_person)}


def _chances(unlinked: NDArray[np.float64], linked: NDArray[np.float64]) -> NDArray[np.float64]:
    """Bayes' rule on counts, which comes to the share of each kind of pair that is linked."""
    pairs = unlinked + linked
    prior = linked.sum() / pairs.sum()
    return np.where(pairs > 0, linked / np.maximum(pairs, 1), prior)
