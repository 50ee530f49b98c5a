"""The features against plain loops."""

import numpy as np
import pytest

from tests.algorithms.chat import chatter, heard
from unbraid.model import HISTORY
from unbraid.tagging.ranking.history import CANDIDATES, HABIT_LINES, WINDOW, History
from unbraid.tagging.ranking.ranker import Ranker, load
from unbraid.tagging.ranking.window import Window, feature_names
from unbraid.text.listener import Listener
from unbraid.text.roster import MEMORY

UTTERANCES = Listener().hear(chatter(900))
RELATIONS = {
    "own": lambda new, old: old.speaker == new.speaker,
    "by_addressee": lambda new, old: old.speaker in new.addressees[:1],
    "to_speaker": lambda new, old: new.speaker in old.addressees[:2],
}


def pair_feature(batch, name):
    return batch.pairs[..., feature_names().index(name) - batch.lines.shape[1]]


def test_a_restart_replays_all_that_the_features_rest_on():
    assert 2 * WINDOW + HABIT_LINES + MEMORY < HISTORY


def test_each_feature_has_a_name_of_its_own():
    [batch] = Window().take_in(UTTERANCES[:3])
    assert len(set(feature_names())) == batch.lines.shape[1] + batch.pairs.shape[2]


@pytest.mark.parametrize("relation", RELATIONS)
def test_related_lines_are_found_and_made_candidates(relation):
    history = History()
    for index, new in enumerate(UTTERANCES):
        earlier = range(max(0, index - WINDOW), index)
        expected = [number for number in earlier if RELATIONS[relation](new, UTTERANCES[number])]
        facts, related = history.look_up(new)
        candidates = history.candidates(related)
        assert list(getattr(related, relation)) == expected
        assert (candidates[0], len(candidates)) == (index, CANDIDATES)
        assert {*earlier[-2:], *expected[-2:]} <= set(candidates)
        assert len(set(candidates)) == min(CANDIDATES, index + 1)
        history.add(new, facts)


def test_a_pairs_features_say_what_their_names_do():
    for batch in Window().take_in(UTTERANCES):
        same = pair_feature(batch, "same speaker")
        again = pair_feature(batch, "how soon its speaker spoke again") > 0
        for line, place in np.ndindex(same.shape):
            new, old = batch.candidates[line, [0, place]]
            speaker = UTTERANCES[old].speaker
            assert same[line, place] == (UTTERANCES[new].speaker == speaker)
            assert again[line, place] == any(
                u.speaker == speaker for u in UTTERANCES[old + 1 : new]
            )


def test_a_pairs_features_hold_the_papers_cosine():
    old, new = heard("the printer is out of paper", "which paper does the printer take")
    cosine = sum(weight * old.terms.get(term, 0) for term, weight in new.terms.items())
    [batch] = Window().take_in([old, new])
    assert 0.3 < cosine < 0.9
    assert pair_feature(batch, "root of the cosine")[1, 1] ** 2 == pytest.approx(cosine)


def test_a_term_with_an_empty_stem_does_not_match_what_fills_a_row():
    [batch] = Window().take_in(heard("printer", "s"))
    assert pair_feature(batch, "share of the new line's terms")[1, 1] == 0


@pytest.mark.parametrize("size", [1, 7])
def test_chances_are_the_same_to_the_last_bit_in_any_batches(size):
    def chances(size):
        ranker = Ranker(load(None))
        batches = (UTTERANCES[start : start + size] for start in range(0, len(UTTERANCES), size))
        return np.concatenate([each for batch in batches for _, each in ranker.rank(batch)])

    assert np.array_equal(chances(size), chances(len(UTTERANCES)))
