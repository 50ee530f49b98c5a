"""How well titles, key lines, outcomes and recaps match labelled ones."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from unbraid.digest.findings import HIGHLIGHTS
from unbraid.digest.recap import recap
from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.evaluation.digest_measures import NOT_FOUND, percent
from unbraid.model import Digest, Line

Digested = tuple[Digest, Sequence[Line]]
"""A found thread's digest and its lines."""

_RECAP_LINES = 12
_STEM = 5
_SMALL_WORDS = re.compile(r"an?|and|are|at|by|for|from|how|i[nst]?|o[fnr]|the|to|what|why|with")


class RecapScores(Struct, frozen=True):
    """Scores in percent, over the labelled threads that are worth reading."""

    title: float
    """The F1 of the titles' words."""
    key: float
    """The share of the first three key lines that the labels accept."""
    useful: float
    """The share of a log's twelve recap lines that the labels accept."""
    major: float
    """The share of the threads of worth 2 that have such a line in the recap."""
    ending: float
    """The share of those threads that have one from the later half of their key lines."""
    outcome_precision: float
    outcome_recall: float


def score_recaps(results: Iterable[tuple[LabelledLog, Sequence[Digested]]]) -> RecapScores:
    """Score the digests, and each log's recap for someone who missed all of it."""
    pairs: list[tuple[LabelledDigest, Digest]] = []
    useful: list[float] = []
    major: list[tuple[LabelledDigest, set[int]]] = []
    for log, threads in results:
        worthy = [label for label in log.digests or () if label.worth and label.key]
        holder = {line.id: digest for digest, lines in threads for line in lines}
        pairs += [(x, holder.get((x.question or x.key)[0], NOT_FOUND)) for x in worthy]
        quoted = _quoted(threads)
        useful.append(sum(len(quoted & _accepted(label)) for label in worthy) / _RECAP_LINES)
        major += [(label, quoted & _accepted(label)) for label in worthy if label.worth == 2]
    outcomes = [(x.outcome, found.outcome) for x, found in pairs if x.outcome is not None]
    return RecapScores(
        title=percent(_title_f1(label.title, found.title) for label, found in pairs),
        key=percent(_key_share(label, found) for label, found in pairs),
        useful=percent(useful),
        major=percent(bool(lines) for _, lines in major),
        ending=percent(
            max(lines, default=0) >= sorted(x.key)[len(x.key) // 2] for x, lines in major
        ),
        outcome_precision=percent(found in true for true, found in outcomes if found),
        outcome_recall=percent(found in true for true, found in outcomes if true),
    )


def _quoted(threads: Sequence[Digested]) -> set[int]:
    lines = {digest.thread: own for digest, own in threads}
    items = recap([digest for digest, _ in threads], lambda _: lines, _RECAP_LINES).items
    return {line.id for item in items for line in item.quotes}


def _accepted(label: LabelledDigest) -> set[int]:
    return {*label.key, *label.question, *label.answer}


def _key_share(label: LabelledDigest, found: Digest) -> float:
    shown = found.key[:HIGHLIGHTS]
    places = max(len(shown), min(HIGHLIGHTS, len(label.key)))
    return len(_accepted(label).intersection(shown)) / places


def _title_f1(true: str, found: str) -> float:
    first, second = (
        {w[:_STEM] for w in re.findall(r"\w+", title.lower()) if not _SMALL_WORDS.fullmatch(w)}
        for title in (true, found)
    )
    return 2 * len(first & second) / max(1, len(first) + len(second))
