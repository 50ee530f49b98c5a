"""How well found threads match labelled ones, after Shen et al. and Kummerfeld et al."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import log

from msgspec import Struct
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import Tag


class ThreadScores(Struct, frozen=True):
    """Scores in percent, pooled over the logs. Higher is better."""

    shen_f: float
    link_f1: float
    vi: float
    """One minus the variation of information, scaled by its greatest possible value."""
    ari: float
    one_to_one: float
    exact_f1: float
    """Of threads with two lines or more."""


class Overlap:
    """How many labelled lines of one log each true thread shares with each found thread."""

    def __init__(self, true_threads: Mapping[int, int], tags: Iterable[Tag]) -> None:
        found_threads = {tag.line: tag.thread for tag in tags}
        self.true = list(true_threads.values())
        # A line that was not tagged, such as a join, stands alone.
        self.found = [found_threads.get(line, -line) for line in true_threads]
        self._shared = Counter(zip(self.true, self.found, strict=True))
        self._true_sizes = Counter(self.true)
        self._found_sizes = Counter(self.found)

    def shen_f_total(self) -> float:
        """Each true thread's F with the found thread that suits it best, summed over its lines."""
        best: dict[int, float] = {}
        for (true, found), shared in self._shared.items():
            f = 2 * shared / (self._true_sizes[true] + self._found_sizes[found])
            best[true] = max(f, best.get(true, 0))
        return sum(f * self._true_sizes[true] for true, f in best.items())

    def one_to_one_total(self) -> int:
        """The lines shared under the best pairing of true threads with found ones."""
        table = contingency_matrix(self.true, self.found)
        return int(table[linear_sum_assignment(table, maximize=True)].sum())

    def exact_matches(self) -> int:
        return sum(
            1 < shared == self._true_sizes[true] == self._found_sizes[found]
            for (true, found), shared in self._shared.items()
        )

    def conversations(self) -> int:
        """True and found threads of two lines or more."""
        return sum(size > 1 for size in (*self._true_sizes.values(), *self._found_sizes.values()))


def score_threads(results: Iterable[tuple[LabelledLog, Iterable[Tag]]]) -> ThreadScores:
    """Score each log's tags against its links."""
    overlaps = []
    right_links = all_links = 0
    for labelled, tags in results:
        if not labelled.links:
            continue
        tags = list(tags)
        threads = labelled.threads()
        parents = {tag.line: tag.parent for tag in tags}
        found_links = {(parents.get(line) or line, line) for line in threads}
        right_links += len(found_links & labelled.links)
        all_links += len(found_links) + len(labelled.links)
        overlaps.append(Overlap(threads, tags))

    true = _pooled(overlap.true for overlap in overlaps)
    found = _pooled(overlap.found for overlap in overlaps)
    variation = (
        mutual_info_score(true, true)
        + mutual_info_score(found, found)
        - 2 * mutual_info_score(true, found)
    )
    conversations = sum(overlap.conversations() for overlap in overlaps)
    return ThreadScores(
        shen_f=100 * sum(overlap.shen_f_total() for overlap in overlaps) / len(true),
        link_f1=200 * right_links / all_links,
        vi=100 * (1 - float(variation) / log(max(2, len(true)))),
        ari=100 * float(adjusted_rand_score(true, found)),
        one_to_one=100 * sum(overlap.one_to_one_total() for overlap in overlaps) / len(true),
        exact_f1=200 * sum(overlap.exact_matches() for overlap in overlaps) / max(1, conversations),
    )


def _pooled(logs: Iterable[list[int]]) -> list[int]:
    """The logs' threads in one list, renumbered so that no two logs share one."""
    numbers: dict[tuple[int, int], int] = {}
    return [
        numbers.setdefault((index, thread), len(numbers))
        for index, threads in enumerate(logs)
        for thread in threads
    ]
