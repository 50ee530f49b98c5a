"""How well the lines that a report would quote, and its choice of threads, match labelled ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.evaluation.digest_measures import percent
from unbraid.model import Digest

_LOGS_IN_A_WEEK = 4
_TOP = 10
_GOOD, _TOP_MATTER = 2, 3


class GistScores(Struct, frozen=True):
    """Scores in percent."""

    subject: float
    """The share of the subject lines that the labels accept, in threads that may be posted."""
    following: float
    """The same for the lines that follow them."""
    told: float
    """The share of the threads of `post` 2 or 3 that have an accepted subject line shown."""
    ended: float
    """Of those that have an ending, the share that have one shown."""
    top_matters: float
    """The share of the threads of `post` 3 that are among the ten worthiest of their week."""
    good_in_top: float
    """The share of those ten that are of `post` 2 or 3."""


class _Gist(NamedTuple):
    log: str
    worth: float
    lines: tuple[int, ...]
    label: LabelledDigest
    """That of the true thread which has its subject line."""


def score_gists(results: Iterable[tuple[LabelledLog, Sequence[Digest]]]) -> GistScores:
    """Only logs with such labels count. Four of a channel's logs stand for a week."""
    by_channel = defaultdict(list)
    gists: list[_Gist] = []
    labels: list[tuple[str, LabelledDigest]] = []
    for log, digests in results:
        if any(label.post is not None for label in log.digests or ()):
            by_channel[log.channel].append(own := list(_gists(log, digests)))
            gists += own
            labels += [(log.name, label) for label in log.digests or ()]
    top = [gist for logs in by_channel.values() for gist in _worthiest(logs)]
    in_top = {(gist.log, gist.label) for gist in top}
    fit = [gist for gist in gists if gist.label.post]
    shown = {(gist.log, line) for gist in fit for line in gist.lines}
    good = [(log, label) for log, label in labels if (label.post or 0) >= _GOOD]
    return GistScores(
        subject=percent(gist.lines[0] in (gist.label.subject or ()) for gist in fit),
        following=percent(
            line in (*(label.subject or ()), *label.ending, *label.good)
            for *_, lines, label in fit
            for line in lines[1:]
        ),
        told=percent(any((log, x) in shown for x in own.subject or ()) for log, own in good),
        ended=percent(
            any((log, x) in shown for x in own.ending) for log, own in good if own.ending
        ),
        top_matters=percent((log, own) in in_top for log, own in good if own.post == _TOP_MATTER),
        good_in_top=percent((gist.label.post or 0) >= _GOOD for gist in top),
    )


def _gists(log: LabelledLog, digests: Sequence[Digest]) -> Iterator[_Gist]:
    labels, threads = {label.thread: label for label in log.digests or ()}, log.threads()
    for digest in digests:
        if digest.gist and (label := labels.get(threads.get(digest.gist[0], 0))):
            yield _Gist(log.name, digest.worth, digest.gist, label)


def _worthiest(logs: Sequence[Sequence[_Gist]]) -> Iterator[_Gist]:
    for start in range(0, len(logs), _LOGS_IN_A_WEEK):
        week = logs[start : start + _LOGS_IN_A_WEEK]
        ranked = sorted((gist for own in week for gist in own), key=lambda gist: -gist.worth)
        yield from ranked[: _TOP * len(week) // _LOGS_IN_A_WEEK]
