"""What each line adds to its thread's digest, as a small network sees it."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import starmap
from struct import Struct
from types import ModuleType
from typing import Any

import numpy as np

from unbraid import models
from unbraid.digest.phrases import Phrases
from unbraid.digest.places import FEATURES, Place, Tokens
from unbraid.errors import UnbraidError

Array = Any
"""NumPy's when serving, JAX's when training."""

SIGNS = ("asks", "offers", "decides", "rambles", "verdict", "question", "answer", "credit")
"""The network's outputs, in order. `Tally.add` shows what each one means."""

_LONG_THREAD = 60
"""Counts stop here, as few threads in the training logs go further."""
_SUREST = 12
# Several times faster than NumPy is at reading tuples.
_pack = Struct(f"{len(FEATURES)}q").pack


def signs(
    xp: ModuleType, weights: Mapping[str, Array], meanings: Array, cues: Array, places: Array
) -> Array:
    """[line, sign], given the sums of each line's phrases' meanings and cues."""
    places = xp.minimum(places, _LONG_THREAD)
    length = places[:, FEATURES.index("length"), None]
    inputs = [meanings / xp.sqrt(length + 2), xp.minimum(cues, 1), xp.log1p(places)]
    hidden = xp.maximum(xp.concatenate(inputs, axis=1) @ weights["hidden"] + weights["offset"], 0)
    outputs = hidden @ weights["output"] + weights["bias"]
    # The first three signs are odds, and the rest are logits.
    odds = xp.exp(xp.minimum(outputs[:, :3], _SUREST))
    return xp.concatenate([odds, outputs[:, 3:]], axis=1)


class Network:
    """A trained model, ready to read lines. Channels share it."""

    def __init__(self, arrays: models.Arrays) -> None:
        self._phrases = Phrases(arrays["words"].tolist(), arrays["pairs"])
        self._width = arrays["meanings"].shape[1]
        self._table = np.hstack([arrays["meanings"], arrays["cues"]], dtype=np.float32)
        layers = ("hidden", "offset", "output", "bias")
        self._weights = {name: arrays[name].astype(np.float64) for name in layers}

    def read(self, lines: Sequence[Tokens], places: Sequence[Place]) -> list[list[float]]:
        """Each line's `SIGNS`."""
        phrases, starts = self._phrases.find(lines)
        sums = np.add.reduceat(self._table.take(phrases, axis=0), starts)
        features = np.frombuffer(b"".join(starmap(_pack, places)), np.int64).reshape(len(lines), -1)
        found = signs(np, self._weights, sums[:, : self._width], sums[:, self._width :], features)
        # A product's last bits depend on the batch's size, and must not decide a tie.
        rounded: list[list[float]] = found.astype(np.float32).tolist()
        return rounded


@cache
def load_network(path: str | None) -> Network:
    try:
        return Network(models.load("digest", path))
    except KeyError:
        raise UnbraidError(f"{path} is not a digest model") from None
