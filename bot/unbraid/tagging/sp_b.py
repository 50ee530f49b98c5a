"""`sp_b`: a thread's score is the cosine to its centroid.

The paper keeps every thread for ever. Here a centroid is made of the thread's lines among the last
`m`, and a thread with none is retired. The default is longer than the paper's longest stream.
"""

from collections.abc import Sequence
from math import hypot

from unbraid.tagging.single_pass import Earlier, SinglePass, Threshold, WindowSize
from unbraid.text.utterance import Utterance


class SpB(SinglePass):
    def __init__(self, m: WindowSize = 400, t: Threshold = 0.23) -> None:
        super().__init__(m, t)
        self._threads: dict[int, list[Earlier]] = {}
        self._shares: dict[int, dict[Earlier, float]] = {}

    def _weights(self, size: int) -> Sequence[float]:
        """How much each line of a thread counts towards its centroid, oldest first."""
        return [1] * size

    def _scores(self, utterance: Utterance, cosines: dict[Earlier, float]) -> dict[Earlier, float]:
        # A centroid is a weighted sum of lines, so the cosine to it is that sum of their cosines.
        totals: dict[int, float] = {}
        nearest: dict[int, Earlier] = {}
        for earlier, cosine in cosines.items():
            thread = earlier.tag.thread
            if thread not in self._shares:
                self._shares[thread] = self._centroid_shares(self._threads[thread])
            totals[thread] = totals.get(thread, 0) + cosine * self._shares[thread][earlier]
            if thread not in nearest or cosine >= cosines[nearest[thread]]:
                nearest[thread] = earlier
        return {nearest[thread]: total for thread, total in totals.items()}

    def _centroid_shares(self, lines: list[Earlier]) -> dict[Earlier, float]:
        """The multiple of each line's vector that the thread's unit centroid holds."""
        weights = dict(zip(lines, self._weights(len(lines)), strict=True))
        centroid: dict[str, float] = {}
        for line, weight in weights.items():
            for word, value in line.terms.items():
                centroid[word] = centroid.get(word, 0) + weight * value
        length = hypot(*centroid.values())
        return {line: weight / length for line, weight in weights.items()}

    def _admit(self, newest: Earlier) -> None:
        super()._admit(newest)
        self._threads.setdefault(newest.tag.thread, []).append(newest)
        self._shares.pop(newest.tag.thread, None)

    def _retire(self, oldest: Earlier) -> None:
        super()._retire(oldest)
        thread = oldest.tag.thread
        del self._threads[thread][0]
        if not self._threads[thread]:
            del self._threads[thread]
        self._shares.pop(thread, None)
