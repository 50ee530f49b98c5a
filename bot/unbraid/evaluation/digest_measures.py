"""How well digests match labelled ones."""

from collections.abc import Iterable
from statistics import fmean

from msgspec import Struct

from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.model import Digest, Status, Tag

NOT_FOUND = Digest(0, Status.CHAT, "", 0)


class DigestScores(Struct, frozen=True):
    """Scores in percent. `question` and `answer` are the shares of quotes that are accepted."""

    status: float
    question: float
    answer: float
    open_precision: float
    open_recall: float
    solved_precision: float
    solved_recall: float


def score_digests(
    results: Iterable[tuple[LabelledLog, Iterable[Tag], Iterable[Digest]]],
) -> DigestScores:
    """Compare each labelled thread with the last digest of the thread that holds its question."""
    pairs: list[tuple[LabelledDigest, Digest]] = []
    for log, tags, digests in results:
        latest = {digest.thread: digest for digest in digests}
        holder = {tag.line: latest.get(tag.thread, NOT_FOUND) for tag in tags}
        for label in log.digests or ():
            opening = label.question[0] if label.question else label.thread
            pairs.append((label, holder.get(opening, NOT_FOUND)))

    def precision(status: Status) -> float:
        return percent(label.status == status for label, found in pairs if found.status == status)

    def recall(status: Status) -> float:
        return percent(found.status == status for label, found in pairs if label.status == status)

    return DigestScores(
        status=percent(label.status == found.status for label, found in pairs),
        question=percent(
            found.question in label.question for label, found in pairs if label.question
        ),
        answer=percent(found.answer in label.answer for label, found in pairs if label.answer),
        open_precision=precision(Status.OPEN),
        open_recall=recall(Status.OPEN),
        solved_precision=precision(Status.SOLVED),
        solved_recall=recall(Status.SOLVED),
    )


def percent(values: Iterable[float]) -> float:
    """The mean, or 0 if there is nothing to score."""
    return 100 * fmean(list(values) or [0])
