"""How well digests match labelled ones."""

from collections.abc import Iterable

from msgspec import Struct

from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.model import Digest, Status, Tag

_NOT_FOUND = Digest(0, Status.CHAT, "", 0)


class DigestScores(Struct, frozen=True):
    """In percent. `question` and `answer` are the shares of quotes that the labels accept."""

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
        holder = {tag.line: latest.get(tag.thread, _NOT_FOUND) for tag in tags}
        for label in log.digests or ():
            opening = label.question[0] if label.question else label.thread
            pairs.append((label, holder.get(opening, _NOT_FOUND)))

    def precision(status: Status) -> float:
        return _share(label.status == status for label, found in pairs if found.status == status)

    def recall(status: Status) -> float:
        return _share(found.status == status for label, found in pairs if label.status == status)

    return DigestScores(
        status=_share(label.status == found.status for label, found in pairs),
        question=_share(
            found.question in label.question for label, found in pairs if label.question
        ),
        answer=_share(found.answer in label.answer for label, found in pairs if label.answer),
        open_precision=precision(Status.OPEN),
        open_recall=recall(Status.OPEN),
        solved_precision=precision(Status.SOLVED),
        solved_recall=recall(Status.SOLVED),
    )


def _share(outcomes: Iterable[bool]) -> float:
    listed = list(outcomes)
    return 100 * sum(listed) / max(1, len(listed))
