"""The window's bookkeeping against plain loops."""

import numpy as np
import pytest

from tests.algorithms.chat import chatter, heard
from unbraid.model import HISTORY
from unbraid.tagging.ranking import features
from unbraid.tagging.ranking.relations import NEAREST, WINDOW, Relation
from unbraid.tagging.ranking.window import Window
from unbraid.text.listener import Listener
from unbraid.text.roster import MEMORY

RELATIONS = {
    Relation.OWN: lambda new, old: old.speaker == new.speaker,
    Relation.BY_ADDRESSEE: lambda new, old: old.speaker in new.addressees[:1],
    Relation.TO_SPEAKER: lambda new, old: new.speaker in old.addressees[:2],
}


def test_a_restart_replays_all_that_the_features_rest_on():
    assert 2 * WINDOW + MEMORY < HISTORY


@pytest.mark.parametrize("relation", RELATIONS)
def test_related_lines_are_found_counted_and_made_candidates(relation):
    utterances = Listener().hear(chatter(1100))
    window, index = Window(), 0
    nearest = [NEAREST.index((relation, rank)) for rank in range(3)]
    for batch in window.take_in(utterances):
        for column, candidates in enumerate(batch.candidates.T.tolist()):
            ages = [
                age
                for age in range(1, min(index, WINDOW) + 1)
                if RELATIONS[relation](utterances[index], utterances[index - age])
            ]
            assert batch.ages[nearest, column].tolist() == [*ages, *[WINDOW] * 3][:3]
            assert batch.counts[relation, column] == len(ages)
            assert {0, 1, *ages[:3]} - {WINDOW} <= set(candidates)
            assert candidates == sorted(set(candidates))
            index += 1
    assert index == len(utterances)


def test_a_pairs_features_hold_the_papers_cosine():
    old, new = heard("the printer is out of paper", "which paper does the printer take")
    cosine = sum(weight * old.terms.get(term, 0) for term, weight in new.terms.items())
    window = Window()
    [batch] = window.take_in([old, new])
    pair = features.describe(window, batch)[1][1, 1]
    assert 0.3 < cosine < 0.9
    assert np.isclose(pair**2, cosine, atol=0.01).any()
