"""`sp_wnn`: as `sp_nn`, with each cosine divided by the distance in lines."""

from unbraid.tagging.single_pass import Earlier, SinglePass, Threshold, WindowSize
from unbraid.text.utterance import Utterance


class SpWnn(SinglePass):
    def __init__(self, m: WindowSize = 30, t: Threshold = 0.02) -> None:
        super().__init__(m, t)

    def _scores(self, utterance: Utterance, cosines: dict[Earlier, float]) -> dict[Earlier, float]:
        return {
            earlier: cosine / (self._position - earlier.position)
            for earlier, cosine in cosines.items()
        }
