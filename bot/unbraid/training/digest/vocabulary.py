"""Chooses the model's phrases, and gives each a first meaning from the company that it keeps."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from unbraid.digest.phrases import EDGE, RARE, Phrases
from unbraid.digest.places import Tokens
from unbraid.text.marks import NOT_WORDS
from unbraid.text.weights import commonest
from unbraid.training.digest.cues import CUES

_WORDS = 3000
_PAIRS = 4500


def choose_phrases(logs: Sequence[Sequence[Tokens]]) -> Phrases:
    """Common words, which the shipped word table has cleared of nicks, and their common pairs."""
    cues = set(chain.from_iterable(CUES.values()))
    known = {RARE, EDGE, *NOT_WORDS, *commonest(_WORDS), *chain.from_iterable(cues)}
    logs_with: Counter[tuple[str, ...]] = Counter()
    for lines in logs:
        tokens = chain([EDGE], *((*line, EDGE) for line in lines))
        logs_with.update(set(pairwise(token if token in known else RARE for token in tokens)))
    # Ties go by spelling, as a set's order changes from run to run.
    pairs = set(sorted(logs_with, key=lambda pair: (-logs_with[pair], pair))[:_PAIRS])
    pairs |= {cue for cue in cues if len(cue) == 2}
    paired = set(chain.from_iterable(pairs))
    words = sorted(paired) + sorted(known - paired)
    numbers = {word: number for number, word in enumerate(words)}
    return Phrases(words, np.array(sorted((numbers[a], numbers[b]) for a, b in pairs), np.int16))


def last_words(phrases: Phrases) -> NDArray[np.intp]:
    """The word that each phrase ends with."""
    return np.concatenate([np.arange(len(phrases.words)), phrases.pairs[:, 1]])


def cue_table(phrases: Phrases) -> NDArray[np.bool_]:
    """[phrase, cue]. A pair that is no cue has those of its last word."""
    words = phrases.words
    spelled = [(word,) for word in words] + [(words[a], words[b]) for a, b in phrases.pairs]
    table = np.array([[phrase in cue for cue in CUES.values()] for phrase in spelled])
    return np.where(table.any(axis=1, keepdims=True), table, table[last_words(phrases)])


def first_meanings(
    phrases: Phrases, lines: Sequence[Tokens], width: int, seed: int
) -> NDArray[np.float32]:
    """[phrase, width]: a low-rank form of the mutual information of phrases that share a line."""
    found, starts = phrases.find(lines)
    words = last_words(phrases)
    bounds = np.append(starts, len(found))
    ones = np.ones(len(found), np.float32)
    with_phrase = csr_array((ones, found, bounds), (len(lines), len(words)))
    with_word = csr_array((ones, words[found], bounds), with_phrase.shape)
    together = (with_phrase.maximum(with_word).T @ with_word).tocoo()
    company = together.sum(axis=0) ** 0.75
    expected = together.sum(axis=1)[together.row] * company[together.col] / company.sum()
    together.data = np.maximum(np.log(together.data / expected), 0)
    vectors, strengths, _ = randomized_svd(together.tocsr(), width + 1, random_state=seed)
    # The first direction only tells common from rare.
    meanings: NDArray[np.float32] = normalize((vectors * np.sqrt(strengths))[:, 1:]) / 2
    return meanings
