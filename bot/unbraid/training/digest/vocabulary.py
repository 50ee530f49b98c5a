"""Chooses the models' phrases, and gives each a first meaning from the company that it keeps."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from unbraid.digest.places import Tokens
from unbraid.digest.vocabulary import longest_phrases
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.text.marks import NOT_WORDS
from unbraid.text.phrases import Phrases
from unbraid.text.weights import commonest
from unbraid.text.words import split, tokenise
from unbraid.training.digest.cues import CUES
from unbraid.training.digest.examples import labelled_lines

RARE = "<rare>"
"""Stands for any word that is not in the vocabulary."""
_EDGE = "<edge>"
_UNLISTED = [RARE, _EDGE]
"""`Phrases` gives these the first two numbers."""

_WIDTH = 24
_WORDS = 2500
_FEWEST_COMMUNITIES = 4
_PAIRS = 4500


class Lexicon(Struct, frozen=True):
    """The phrases that a model starts from. Each array has a row for each phrase."""

    words: list[str]
    pairs: NDArray[np.intp]
    phrases: Phrases
    last_words: NDArray[np.intp]
    """The word that each phrase ends with."""
    cues: NDArray[np.bool_]
    meanings: NDArray[np.float32]

    def arrays(self, meanings: NDArray[np.float32]) -> Arrays:
        """What a `Vocabulary` is made from, given the trained meanings."""
        return {
            "words": np.array(self.words),
            "pairs": self.pairs.astype(np.int16),
            "cues": self.cues,
            "meanings": meanings.astype(np.float16),
        }


def lexicon_of(logs: Sequence[LabelledLog], seed: int) -> Lexicon:
    tokens = [[tokenise(split(line.text)) for line in labelled_lines(log)] for log in logs]
    words, pairs = _choose_phrases(tokens, _widespread(logs, tokens))
    phrases = Phrases(words[len(_UNLISTED) :], pairs)
    last_words = np.concatenate([np.arange(len(words)), pairs[:, 1]])
    spelled = [(word,) for word in words] + [(words[a], words[b]) for a, b in pairs]
    cues = np.array([[phrase in cue for cue in CUES.values()] for phrase in spelled])
    # A pair that is no cue has those of its last word.
    cues = np.where(cues.any(axis=1, keepdims=True), cues, cues[last_words])
    meanings = _first_meanings(phrases, last_words, list(chain(*tokens)), seed)
    return Lexicon(words[len(_UNLISTED) :], pairs, phrases, last_words, cues, meanings)


def _widespread(logs: Sequence[LabelledLog], tokens: Sequence[Sequence[Tokens]]) -> set[str]:
    """The words that several communities use, which leaves out nicks and projects' own terms."""
    uses = {
        (word, log.community)
        for log, lines in zip(logs, tokens, strict=True)
        for word in set(chain(*lines))
    }
    communities = Counter(word for word, _ in uses)
    return {word for word, count in communities.items() if count >= _FEWEST_COMMUNITIES}


def _choose_phrases(
    logs: Sequence[Sequence[Tokens]], widespread: set[str]
) -> tuple[list[str], NDArray[np.intp]]:
    """Common words, which the shipped word table has cleared of nicks, and their common pairs."""
    cues = set(chain.from_iterable(CUES.values()))
    known = {*NOT_WORDS, *commonest(_WORDS), *widespread, *chain.from_iterable(cues)}
    logs_with: Counter[tuple[str, ...]] = Counter()
    for lines in logs:
        said = ((*(token if token in known else RARE for token in line), _EDGE) for line in lines)
        logs_with.update(set(pairwise(chain([_EDGE], *said))))
    # Ties go by spelling, as a set's order changes from run to run.
    pairs = set(sorted(logs_with, key=lambda pair: (-logs_with[pair], pair))[:_PAIRS])
    pairs |= {cue for cue in cues if len(cue) == 2}
    # The words that pair come first, which keeps the table of pairs small.
    paired = set(chain.from_iterable(pairs)) & known
    words = [*_UNLISTED, *sorted(paired), *sorted(known - paired)]
    numbers = {word: number for number, word in enumerate(words)}
    return words, np.array(sorted((numbers[a], numbers[b]) for a, b in pairs))


def _first_meanings(
    phrases: Phrases, words: NDArray[np.intp], lines: Sequence[Tokens], seed: int
) -> NDArray[np.float32]:
    """[phrase, width]: a low-rank form of the mutual information of phrases that share a line."""
    found, starts = longest_phrases(phrases, lines)
    bounds = np.append(starts, len(found))
    ones = np.ones(len(found), np.float32)
    with_phrase = csr_array((ones, found, bounds), (len(lines), len(words)))
    with_word = csr_array((ones, words[found], bounds), with_phrase.shape)
    together = (with_phrase.maximum(with_word).T @ with_word).tocoo()
    company = together.sum(axis=0) ** 0.75
    expected = together.sum(axis=1)[together.row] * company[together.col] / company.sum()
    together.data = np.maximum(np.log(together.data / expected), 0)
    vectors, strengths, _ = randomized_svd(together.tocsr(), _WIDTH + 1, random_state=seed)
    # The first direction only tells common from rare.
    meanings: NDArray[np.float32] = normalize((vectors * np.sqrt(strengths))[:, 1:]) / 2
    return meanings
