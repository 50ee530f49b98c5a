"""Fits `lsa`'s latent semantic space to passages of chat."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import SPOKEN
from unbraid.models import Arrays
from unbraid.text.bots import is_bot
from unbraid.text.weights import STOP_LIST_SIZE
from unbraid.text.words import split, tokenise
from unbraid.training import words

_VOCABULARY = 6000
_DIMENSIONS = 100
_LINES_A_PASSAGE = 15


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    """Each word's vector, weighted by its idf and scaled to fit in bytes."""
    vocabulary = words.train(logs, seed)["words"][STOP_LIST_SIZE:][:_VOCABULARY]
    passages = [passage for log in logs for passage in _passages(log)]
    if min(len(vocabulary), len(passages)) <= _DIMENSIONS:
        raise UnbraidError(
            f"lsa needs over {_DIMENSIONS * _LINES_A_PASSAGE} lines,"
            f" and over {STOP_LIST_SIZE + _DIMENSIONS} words that recur in them"
        )
    weigher = TfidfVectorizer(analyzer=list, vocabulary=vocabulary.tolist(), sublinear_tf=True)
    space = TruncatedSVD(_DIMENSIONS, random_state=seed).fit(weigher.fit_transform(passages))
    vectors = space.components_.T * weigher.idf_[:, None]
    scaled = np.rint(127 * vectors / np.abs(vectors).max())
    return {"words": vocabulary, "vectors": scaled.astype(np.int8)}


def _passages(log: LabelledLog) -> Iterator[tuple[str, ...]]:
    said = [line.text for line in log.lines if line.kind in SPOKEN and not is_bot(line.nick)]
    for start in range(0, len(said), _LINES_A_PASSAGE):
        yield tokenise(
            chunk for text in said[start : start + _LINES_A_PASSAGE] for chunk in split(text)
        )
