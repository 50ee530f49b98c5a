"""Words' vectors, from the company that they keep in logs. They need no labels."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from unbraid.tagging.ranking.pair_features import Array
from unbraid.tagging.ranking.window import PADDING, UNKNOWN
from unbraid.text.utterance import Utterance
from unbraid.text.weights import idf, rarest
from unbraid.text.words import is_word

Logs = Sequence[Sequence[Utterance]]

USAGE, SUBJECTS = 64, 32
"""The widths of the two kinds of vector."""
_FEWEST_LOGS = 8
_FOREIGN_EXCESS = 0.22
_NEARBY = 30
_DULL_IDF = 3
"""Words this common say nothing of a line's subject."""


def choose_vocabulary(logs: Logs) -> dict[str, int]:
    """The words of many logs, commonest first.

    A word needs more logs if somebody has it for a nick, or if the shipped word table lacks it.
    """
    nicks = {utterance.speaker for log in logs for utterance in log}
    found_in = Counter(word for log in logs for word in {w for u in log for w in u.words})
    fewest = min(_FEWEST_LOGS, len(logs) // 10)

    def is_kept(word: str) -> bool:
        if idf(word) < rarest() or not is_word(word):
            return found_in[word] >= fewest * (8 if word in nicks else 1)
        return word not in nicks and found_in[word] >= 2 * _FEWEST_LOGS

    kept = set(filter(is_kept, found_in))
    # In an English channel the few Spanish lines answer each other. A model that knew their
    # words would take all of a Spanish channel for one thread.
    words = sorted(kept - _foreign_words(logs, kept), key=lambda word: (-found_in[word], word))
    return {"<padding>": PADDING, "<unknown>": UNKNOWN} | {w: n for n, w in enumerate(words, 2)}


def _foreign_words(logs: Logs, vocabulary: Container[str]) -> set[str]:
    """The words whose lines have far more unknown words than most lines do."""
    shares: dict[str, list[float]] = defaultdict(list)
    for log in logs:
        for terms in (utterance.terms for utterance in log if len(utterance.terms) > 2):
            known = [term for term in terms if term in vocabulary]
            for word in known:
                shares[word].append((len(terms) - len(known)) / (len(terms) - 1))
    usual = sum(map(sum, shares.values())) / max(1, sum(map(len, shares.values())))
    return {word for word, each in shares.items() if fmean(each) > usual + _FOREIGN_EXCESS}


def fit_vectors(logs: Logs, vocabulary: dict[str, int], seed: int) -> tuple[Array, Array]:
    """How each word is used, and what subjects it comes up in."""
    size = len(vocabulary)
    lines = [[vocabulary.get(w, UNKNOWN) for w in u.words] + [PADDING] for log in logs for u in log]
    words = np.concatenate(lines)
    ones = np.ones(len(words), np.float32)
    next_word = sparse.csr_array((ones[1:], (words[:-1], words[1:])), (size, size))
    line_of = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    bags = sparse.csr_array((ones, (line_of, words)), (len(lines), size)).minimum(1)
    same_line = bags.T @ bags
    later, earlier = np.array(list(_likely_replies(logs)), int).reshape(-1, 2).T
    in_reply = bags[later].T @ bags[earlier]

    usage = _factorise([next_word, next_word.T, same_line, in_reply, in_reply.T], USAGE, seed)
    subjects = _factorise([same_line + in_reply + in_reply.T], SUBJECTS, seed)
    weights = np.array([max(0, idf(w) - _DULL_IDF) * is_word(w) for w in vocabulary], np.float32)
    return usage / 2, subjects * weights[:, None]


def _likely_replies(logs: Logs) -> Iterator[tuple[int, int]]:
    """Each line's number with that of its speaker's last line, and of its addressee's."""
    number = 0
    for log in logs:
        last: dict[str, int] = {}
        for utterance in log:
            for person in (utterance.speaker, *utterance.addressees[:1]):
                if person in last and number - last[person] < _NEARBY:
                    yield number, last[person]
            last[utterance.speaker] = number
            number += 1


def _factorise(counts: Sequence[Any], width: int, seed: int) -> Array:
    """Vectors of unit variance, by SVD of how far the counts exceed chance."""
    table = sparse.hstack([_surprise(each.tocoo()) for each in counts], format="csr")
    directions, strengths, _ = randomized_svd(table, width, random_state=seed)
    vectors = directions * np.sqrt(strengths)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    vectors -= vectors.mean(0)
    vectors /= vectors.std() or 1
    vectors[[PADDING, UNKNOWN]] = 0
    # A tiny vocabulary has fewer directions than were asked for.
    return np.pad(vectors, ((0, 0), (0, width - vectors.shape[1]))).astype(np.float32)


def _surprise(counts: Any) -> Any:
    """Positive pointwise mutual information, trusted less where the count is small."""
    words, contexts = counts.sum(1), counts.sum(0) ** 0.75
    ratio = counts.data * contexts.sum() / words[counts.row] / contexts[counts.col]
    values = np.log(ratio).clip(0) * (np.log1p(counts.data) / 3).clip(max=1)
    return sparse.coo_array((values, counts.coords), counts.shape)
