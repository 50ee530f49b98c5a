"""`sp_lf`: as `sp_nn`, with each cosine times the chance that the two lines are neighbours.

That chance is the mean of two, each given the earlier line's last sentence and the later line's
first: one by their types, and one by the persons of their subjects.
"""

from unbraid import models
from unbraid.errors import UnbraidError
from unbraid.tagging.single_pass import Earlier, SinglePass, Threshold, WindowSize
from unbraid.text.utterance import Utterance


class SpLf(SinglePass):
    def __init__(self, m: WindowSize = 40, t: Threshold = 0.012, model: str | None = None) -> None:
        super().__init__(m, t)
        arrays = models.load("sp_lf", model)
        if arrays.keys() != {"by_type", "by_person"}:
            raise UnbraidError(f"{model} is not an sp_lf model")
        self._by_type: list[list[float]] = arrays["by_type"].tolist()
        self._by_person: list[list[float]] = arrays["by_person"].tolist()

    def _scores(self, utterance: Utterance, cosines: dict[Earlier, float]) -> dict[Earlier, float]:
        by_type = self._by_type[utterance.first.type]
        by_person = self._by_person[utterance.first.person]
        return {
            earlier: cosine * (by_type[earlier.last.type] + by_person[earlier.last.person]) / 2
            for earlier, cosine in cosines.items()
        }
