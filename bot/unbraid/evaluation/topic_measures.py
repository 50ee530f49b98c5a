"""How well found topic boundaries match true ones, or another detector's."""

from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from msgspec import Struct

from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import SPOKEN

PAPER_TOLERANCE = 10


class TopicScores(Struct, frozen=True):
    """A count, and scores in percent. Lower is better for `pk` and `window_diff`."""

    boundaries: int
    precision: float
    recall: float
    f1: float
    f1_3: float
    """F1 within three lines, whatever the tolerance."""
    pk: float
    window_diff: float


def score_topics(
    results: Iterable[tuple[LabelledLog, Iterable[int]]], tolerance: int = PAPER_TOLERANCE
) -> TopicScores:
    """Score the lines found to start topics in each log. Its first topic counts for nothing."""
    logs = [
        (log.lines[-1].id, log.topics, boundaries(log, starts))
        for log, starts in results
        if log.topics is not None and log.lines
    ]
    true = sum(len(gold) for _, gold, _ in logs)
    claimed = sum(len(found) for _, _, found in logs)
    hits, close_hits = (
        sum(matches(gold, found, within) for _, gold, found in logs) for within in (tolerance, 3)
    )
    errors = [window_errors(*log) for log in logs] or [(0, 0)]
    return TopicScores(
        boundaries=claimed,
        precision=100 * hits / max(1, claimed),
        recall=100 * hits / max(1, true),
        f1=200 * hits / max(1, true + claimed),
        f1_3=200 * close_hits / max(1, true + claimed),
        pk=100 * fmean(pk for pk, _ in errors),
        window_diff=100 * fmean(window_diff for _, window_diff in errors),
    )


def boundaries(log: LabelledLog, starts: Iterable[int]) -> list[int]:
    """The starts of topics in order, without the one that merely opens the log."""
    opening = next((line.id for line in log.lines if line.kind in SPOKEN), 0)
    return sorted({start for start in starts if start > opening})


def matches(true: Sequence[int], found: Sequence[int], tolerance: int) -> int:
    """How many of two sorted lists' boundaries pair off, one to one, within the tolerance."""
    hits = next_found = 0
    for boundary in true:
        while next_found < len(found) and found[next_found] < boundary - tolerance:
            next_found += 1
        if next_found < len(found) and found[next_found] <= boundary + tolerance:
            hits += 1
            next_found += 1
    return hits


def window_errors(size: int, true: Sequence[int], found: Sequence[int]) -> tuple[float, float]:
    """Pk and WindowDiff for a log of `size` lines, with a window of half a mean true topic."""
    width = max(1, round(size / (len(true) + 1) / 2))
    if size <= width:
        return 0, 0
    topic_of = [
        np.searchsorted(starts, np.arange(1, size + 1), "right") for starts in (true, found)
    ]
    true_cuts, found_cuts = (topic[width:] - topic[:-width] for topic in topic_of)
    pk = np.mean((true_cuts > 0) != (found_cuts > 0))
    return float(pk), float(np.mean(true_cuts != found_cuts))


def agreement(
    these: Sequence[Sequence[int]], those: Sequence[Sequence[int]], tolerance: int
) -> float:
    """The percentage of one detector's boundaries, log by log, that another's are near.

    As in the paper's tables 2 and 3, this is the first's precision and the second's recall.
    """
    hits = sum(matches(one, other, tolerance) for one, other in zip(these, those, strict=True))
    return 100 * hits / max(1, sum(map(len, these)))
