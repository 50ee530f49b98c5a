"""Scoring several algorithms on the same logs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct, structs

from unbraid.config import Algorithms
from unbraid.evaluation.corpus import LabelledLog
from unbraid.evaluation.digest_measures import score_digests
from unbraid.evaluation.replay import replay
from unbraid.evaluation.thread_measures import score_threads
from unbraid.evaluation.topic_measures import agreement, boundaries, score_topics

Track = Callable[[Sequence[LabelledLog], str], Iterable[LabelledLog]]
"""Wraps the logs of one run, given its description, to show progress."""


class Scores(Struct, frozen=True):
    """One algorithm's row in one table."""

    table: str
    """`threads`, `digests`, `topics` or `agreement`."""
    algorithm: str
    scores: dict[str, float]


def compare_taggers(
    logs: Sequence[LabelledLog], entrants: Mapping[str, Algorithms], track: Track
) -> Iterator[Scores]:
    """Score each entrant's threads and digests, as far as the labels allow."""
    logs = [log for log in logs if log.links or log.digests]
    for name, algorithms in entrants.items():
        runs = [(log, replay(log.lines, algorithms)) for log in track(logs, name)]
        if any(log.links for log in logs):
            threads = score_threads((log, run.tags) for log, run in runs)
            yield Scores("threads", name, structs.asdict(threads))
        if any(log.digests for log in logs):
            digests = score_digests((log, run.tags, run.digests) for log, run in runs)
            yield Scores("digests", name, structs.asdict(digests))


def compare_detectors(
    logs: Sequence[LabelledLog], entrants: Mapping[str, Algorithms], tolerance: int, track: Track
) -> Iterator[Scores]:
    """Score each entrant's boundaries against any labels, and against each other entrant's."""
    found = {
        name: [boundaries(log, replay(log.lines, algorithms).starts) for log in track(logs, name)]
        for name, algorithms in entrants.items()
    }
    for name, starts in found.items():
        if any(log.topics is not None for log in logs):
            topics = score_topics(zip(logs, starts, strict=True), tolerance)
            yield Scores("topics", name, structs.asdict(topics))
        if len(found) > 1:
            shares = {other: agreement(starts, found[other], tolerance) for other in found}
            yield Scores("agreement", name, {"boundaries": sum(map(len, starts)), **shares})
