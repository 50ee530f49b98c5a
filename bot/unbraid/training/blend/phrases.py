"""Chooses the phrases that may be cues, and fits their weights."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from unbraid.boundaries.blend.cues import CUES, damping
from unbraid.models import Arrays
from unbraid.text.phrases import Phrases
from unbraid.training.blend.examples import TopicExample

FOLDS = 4

_WORDS = 500
_FEWEST_USES_OF_A_PAIR = 8
# Common in the public meetings, but they would teach one project's agenda.
_PROJECT_WORDS = """
    archive board bug bugs build canonical community council cycle debian desktop dev development
    images irc kernel kubuntu launchpad linux loco lp lubuntu main member members membership
    package packages packaging ppa precise qa release server sru team teams test testing tests
    ubuntu uds unity upload upstream wiki
"""


def fit_cues(
    examples: Sequence[TopicExample],
    series: NDArray[np.intp],
    weights: NDArray[np.float64],
    seed: int,
) -> tuple[Arrays, list[NDArray[np.float64]]]:
    """The model's arrays, and each example's cues by a fit that has not seen it.

    The network learns from those, and so trusts cues as far as they hold in new logs.
    """
    utterances = [utterance for example in examples for utterance in example.utterances]
    sizes = [len(example.utterances) for example in examples]
    words = _vocabulary(examples, series)
    (numbers, _), _ = Phrases(words, np.zeros((0, 2), np.intp)).find(
        each.words for each in utterances
    )
    pairs, uses = np.unique([numbers[:-1], numbers[1:]], axis=1, return_counts=True)
    pairs = pairs.T[uses >= _FEWEST_USES_OF_A_PAIR]
    phrases = Phrases(words, pairs)
    found, starts = phrases.find(each.words for each in utterances)
    bags = sparse.csr_matrix(
        (np.repeat(damping(starts), 2 * np.diff(starts)), found.T.ravel(), 2 * starts),
        (len(utterances), phrases.count),
    )
    bags.sum_duplicates()

    regression = LogisticRegression(
        C=0.7, solver="liblinear", dual=True, tol=0.1, random_state=seed
    )
    line_folds = np.repeat(np.arange(len(examples)) % FOLDS, sizes)
    line_weights = np.repeat(weights, sizes)
    unseen = np.zeros((len(utterances), len(CUES)))
    fitted = np.zeros((phrases.count + 1, len(CUES)))
    for column, cue in enumerate(CUES.values()):
        near = np.concatenate([_starts_ahead(example, cue.ahead) for example in examples])
        for fold in range(FOLDS):
            seen = line_folds != fold
            regression.fit(bags[seen], near[seen], line_weights[seen])
            unseen[~seen, column] = regression.decision_function(bags[~seen])
        regression.fit(bags, near, line_weights)
        fitted[:, column] = np.append(regression.coef_, regression.intercept_)
    arrays = {
        "words": np.array(words),
        "pairs": pairs.astype(np.int16),
        "cues": fitted[:-1].astype(np.float32),
        "cue_bias": fitted[-1],
    }
    return arrays, np.split(unseen, np.cumsum(sizes)[:-1])


def _vocabulary(examples: Sequence[TopicExample], series: NDArray[np.intp]) -> list[str]:
    """The words that the most groups of people use, less names and jargon."""
    uses: dict[int, Counter[str]] = defaultdict(Counter)
    for example, group in zip(examples, series, strict=True):
        uses[group].update(word for utterance in example.utterances for word in utterance.words)
    spread: dict[str, float] = defaultdict(float)
    for counts in uses.values():
        for word, count in counts.items():
            spread[word] += log1p(count)
    nicks = {utterance.speaker for example in examples for utterance in example.utterances}
    barred = nicks.union(_PROJECT_WORDS.split())
    words = [word for word in spread if word not in barred and not word[0].isdigit()]
    return sorted(sorted(words, key=spread.__getitem__, reverse=True)[:_WORDS])


def _starts_ahead(example: TopicExample, ahead: Sequence[int]) -> NDArray[np.bool_]:
    """For each line, whether a topic starts any of so many lines later."""
    lines = np.flatnonzero(example.starts)[:, None] - ahead
    return np.isin(np.arange(len(example.starts)), lines)
