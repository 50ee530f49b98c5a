"""Fits `blend`: first its cue phrases, then the network that weighs all the evidence."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neural_network import MLPClassifier

from unbraid.boundaries.blend.cues import score_cues
from unbraid.boundaries.blend.evidence import FEATURES, GapEvidence
from unbraid.boundaries.blend.pace import PauseMeter
from unbraid.boundaries.blend.ties import LOOKAHEAD
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.tagging import Tagger
from unbraid.tagging.sp_nn import SpNn
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.phrases import Phrases
from unbraid.training.blend.examples import TopicExample, labelled, made_channels
from unbraid.training.blend.phrases import FOLDS, fit_cues

_MADE_WEIGHT = 0.4
"""What a made channel's line counts for, beside a labelled one."""
_DULL_GAPS_KEPT = 0.3
_NETWORKS = 3
_UNITS = 32
_EPOCHS = 24
_PENALTY = 0.7


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    examples = [labelled(log) for log in logs if log.topics is not None]
    examples = [example for example in examples if example.starts[3:-3].any()]
    if len(examples) < FOLDS:
        raise UnbraidError(f"blend needs {FOLDS} logs or more in which the topic changes")
    series = find_series(examples)
    # A team that meets every week must not drown out the others.
    weights = 1 / np.cbrt(np.bincount(series)[series], dtype=np.float64)
    weights /= weights.mean()
    arrays, cues = fit_cues(examples, series, weights, seed)

    random = Random(seed)
    made = list(made_channels(logs, examples, random))
    phrases = Phrases(arrays["words"].tolist(), arrays["pairs"])
    cues += [score_cues(e.utterances, phrases, arrays["cues"]) + arrays["cue_bias"] for e in made]
    examples += made
    # Operators choose their tagger, so some logs get a poor one.
    features = [
        _features(example, own_cues, SpNn() if random.random() < 0.15 else SpRank())
        for example, own_cues in zip(examples, cues, strict=True)
    ]
    starts = [example.starts[1:] for example in examples]
    gap_weights = np.repeat([*weights, *[_MADE_WEIGHT] * len(made)], list(map(len, starts)))
    network = _fit_network(np.vstack(features), np.concatenate(starts), gap_weights, seed)
    return {"features": np.array(FEATURES), **arrays, **network}


def find_series(examples: Sequence[TopicExample]) -> NDArray[np.intp]:
    """Numbers the logs so that those with much the same people, such as one team's, are alike."""
    people = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(
        [utterance.speaker for utterance in example.utterances] for example in examples
    )
    clustering = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=0.85
    )
    series: NDArray[np.intp] = clustering.fit_predict(people.toarray())
    return series


def _features(
    example: TopicExample, cues: NDArray[np.float64], tagger: Tagger
) -> NDArray[np.float32]:
    """A row for the gap before each line but the first."""
    utterances = example.utterances
    _, pauses = PauseMeter().measure(utterances)
    evidence = GapEvidence()
    rows = [evidence.feed(utterances, tagger.feed(utterances), pauses, cues), evidence.flush()]
    return np.vstack(rows, dtype=np.float32)[LOOKAHEAD:]


def _fit_network(
    features: NDArray[np.float32],
    starts: NDArray[np.bool_],
    weights: NDArray[np.float64],
    seed: int,
) -> Arrays:
    """Several small networks, side by side as one that averages their log-odds."""
    mean, scale = features.mean(axis=0), features.std(axis=0) + np.float32(0.05)
    random = np.random.RandomState(seed)
    # Most gaps are far from any boundary. A sample of those, weighted up, teaches as much.
    chance = np.where(binary_dilation(starts, iterations=2), 1, _DULL_GAPS_KEPT)
    networks = []
    for _ in range(_NETWORKS):
        kept = random.random(len(starts)) < chance
        sample = (features[kept] - mean) / scale, starts[kept], (weights / chance)[kept]
        networks.append(_fit_one(*sample, random))
    hidden, output, hidden_bias, output_bias = zip(*networks, strict=True)
    unscaled = np.hstack(hidden) / scale[:, None]
    return {
        "hidden": unscaled,
        "hidden_bias": np.concatenate(hidden_bias) - mean @ unscaled,
        "output": np.vstack(output)[:, 0] / _NETWORKS,
        "output_bias": np.array(np.mean(output_bias)),
    }


def _fit_one(
    features: NDArray[np.float32],
    starts: NDArray[np.bool_],
    weights: NDArray[np.float64],
    random: np.random.RandomState,
) -> list[NDArray[np.float32]]:
    """The layers' weights, then their biases, averaged over the later epochs to calm them."""
    network = MLPClassifier(
        (_UNITS,),
        alpha=_PENALTY,
        batch_size=min(512, len(starts)),
        learning_rate_init=0.01,
        random_state=random,
    )
    epochs = []
    for _ in range(_EPOCHS):
        network.partial_fit(features, starts, sample_weight=weights, classes=[False, True])
        epochs.append([array.copy() for array in network.coefs_ + network.intercepts_])
    return [np.mean(arrays, axis=0) for arrays in zip(*epochs[_EPOCHS // 2 :], strict=True)]
