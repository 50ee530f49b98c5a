"""`sp_nn`: a thread's score is the best cosine to one of its lines among the last `m`."""

from unbraid.tagging.single_pass import Earlier, SinglePass, Threshold, WindowSize
from unbraid.text.utterance import Utterance


class SpNn(SinglePass):
    def __init__(self, m: WindowSize = 40, t: Threshold = 0.18) -> None:
        super().__init__(m, t)

    def _scores(self, utterance: Utterance, cosines: dict[Earlier, float]) -> dict[Earlier, float]:
        return cosines
