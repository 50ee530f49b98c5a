"""`sp_wc`: as `sp_b`, with the i-th of a thread's n lines weighted i/n in its centroid."""

from collections.abc import Sequence

from unbraid.tagging.single_pass import Threshold, WindowSize
from unbraid.tagging.sp_b import SpB


class SpWc(SpB):
    def __init__(self, m: WindowSize = 400, t: Threshold = 0.14) -> None:
        super().__init__(m, t)

    def _weights(self, size: int) -> Sequence[float]:
        return [place / size for place in range(1, size + 1)]
