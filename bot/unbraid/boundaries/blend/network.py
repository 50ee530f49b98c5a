"""The fitted parts of `blend`, as read from a model's arrays."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from unbraid import models
from unbraid.boundaries.blend.cues import score_cues
from unbraid.boundaries.blend.evidence import FEATURES
from unbraid.errors import UnbraidError
from unbraid.text.phrases import Phrases
from unbraid.text.utterance import Utterance

_WEIGHTS = ("cues", "cue_bias", "hidden", "hidden_bias", "output", "output_bias")


class BlendNetwork:
    """Works in double precision, so that the size of a batch cannot tip a decision."""

    def __init__(self, arrays: models.Arrays) -> None:
        if "features" not in arrays or arrays["features"].tolist() != FEATURES:
            raise UnbraidError("that is not a blend model of this version; run `unbraid train`")
        self._phrases = Phrases(arrays["words"].tolist(), arrays["pairs"])
        weights = {name: arrays[name].astype(np.float64) for name in _WEIGHTS}
        self._cues, self._cue_bias = weights["cues"], weights["cue_bias"]
        self._hidden, self._hidden_bias = weights["hidden"], weights["hidden_bias"]
        self._output, self._output_bias = weights["output"], weights["output_bias"]

    def cues(self, utterances: Sequence[Utterance]) -> NDArray[np.float64]:
        return score_cues(utterances, self._phrases, self._cues) + self._cue_bias

    def probabilities(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """How likely a topic is to start at exactly each gap."""
        hidden = features @ self._hidden
        hidden += self._hidden_bias
        log_odds = np.maximum(hidden, 0, out=hidden) @ self._output + self._output_bias
        probabilities: NDArray[np.float64] = 1 / (1 + np.exp(-log_odds))
        return probabilities


@cache
def load(path: str | None) -> BlendNetwork:
    """One network serves every channel."""
    return BlendNetwork(models.load("blend", path))
