"""Trains the refiner from `.links` labels and the encoder's vectors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from unbraid.encoder import Vectors, load_encoder
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.text.listener import Listener
from unbraid.training.ranking.stretches import from_labels
from unbraid.training.refiner.examples import LabelledWindow, examples_of
from unbraid.training.refiner.fitting import fit

Encode = Callable[[Sequence[str]], Vectors]

_NETWORKS = 2
_VOCABULARY = 1500
_FEWEST_CHANNELS = 8
"""A word must be in so many channels, or in all, which keeps nicks and jargon out."""


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    return model_of(*prepare(logs, load_encoder().encode), seed)


def prepare(logs: Sequence[LabelledLog], encode: Encode) -> tuple[list[LabelledWindow], list[str]]:
    """The examples and their vocabulary. Cross-validation fits several models to parts of them."""
    labelled = [
        (log, stretch)
        for log in logs
        if log.links and (stretch := from_labels(log, Listener().hear(log.lines)))
    ]
    if not labelled:
        raise UnbraidError("the links name no spoken line")
    by_channel: dict[str, set[str]] = defaultdict(set)
    counts: Counter[str] = Counter()
    for log, stretch in labelled:
        words = {word for utterance in stretch.utterances for word in utterance.words}
        by_channel[log.channel] |= words
        counts.update(sorted(words))
    channels = Counter(word for words in by_channel.values() for word in words)
    fewest = min(_FEWEST_CHANNELS, len(by_channel))
    common = [word for word, _ in counts.most_common() if channels[word] >= fewest]
    vocabulary = ["<padding>", "<unknown>", *common[:_VOCABULARY]]
    numbers = {word: number for number, word in enumerate(vocabulary)}
    examples = [x for log, stretch in labelled for x in examples_of(log, stretch, numbers, encode)]
    return examples, vocabulary


def model_of(examples: Sequence[LabelledWindow], vocabulary: Sequence[str], seed: int) -> Arrays:
    rng = np.random.default_rng(seed)
    networks = [fit(examples, len(vocabulary), rng) for _ in range(_NETWORKS)]
    return {
        "vocabulary": np.array(vocabulary),
        "features": np.array(examples[0].features),
        **{name: np.stack([n[name] for n in networks]).astype(np.float16) for name in networks[0]},
    }
