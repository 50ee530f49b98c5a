"""What each line adds to its thread's live digest, as a small network sees it."""

from collections.abc import Mapping, Sequence
from functools import cache
from types import ModuleType

import numpy as np

from unbraid import models
from unbraid.digest.findings import Calibration
from unbraid.digest.places import PLACE_FIELDS, Place, Tokens
from unbraid.digest.vocabulary import Array, Vocabulary, line_inputs, table_of
from unbraid.errors import UnbraidError

ODDS = ("asks", "offers", "decides", "matters", "major")
LOGITS = ("rambles", "verdict", "question", "answer", "credit", "key", "outcome", "subject")
SIGNS = ODDS + LOGITS
"""The network's outputs, in order. `ThreadTally.add` shows what each one means."""
SUBJECT = SIGNS.index("subject")
"""How well the line would do as the source of the title."""

_LAYERS = ("hidden", "offset", "output", "bias")
_SUREST = 12


def signs(
    xp: ModuleType, weights: Mapping[str, Array], meanings: Array, cues: Array, places: Array
) -> Array:
    """[line, sign], given the sums of each line's phrases' meanings and cues."""
    inputs = line_inputs(xp, meanings, cues, places)
    hidden = xp.maximum(inputs @ weights["hidden"] + weights["offset"], 0)
    outputs = hidden @ weights["output"] + weights["bias"]
    odds = xp.exp(xp.minimum(outputs[:, : len(ODDS)], _SUREST))
    return xp.concatenate([odds, outputs[:, len(ODDS) :]], axis=1)


class DigestNetwork:
    """A trained model, ready to read lines. Channels share it."""

    def __init__(self, arrays: models.Arrays) -> None:
        if tuple(arrays["features"]) != PLACE_FIELDS + SIGNS:
            raise KeyError("features")
        self._vocabulary = Vocabulary(arrays)
        self._weights = {name: arrays[name].astype(np.float64) for name in _LAYERS}

    def read(self, lines: Sequence[Tokens], places: Sequence[Place]) -> list[list[float]]:
        """Each line's `SIGNS`."""
        found = signs(np, self._weights, *self._vocabulary.sums(lines), table_of(places))
        # A product's last bits depend on the batch's size, and must not decide a tie.
        rounded: list[list[float]] = found.astype(np.float32).tolist()
        return rounded


@cache
def load_model(path: str | None) -> tuple[DigestNetwork, Calibration]:
    arrays = models.load("digest", path)
    try:
        return DigestNetwork(arrays), Calibration(arrays)
    except KeyError:
        raise UnbraidError(
            f"{path} is not a digest model for this version: train it again"
        ) from None
