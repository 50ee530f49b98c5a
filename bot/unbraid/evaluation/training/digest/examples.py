"""Labelled threads to learn from: the true ones, and those that the tagger finds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.model import SPOKEN, Line, Status, Tag
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.listener import Listener


class Turn(Struct, frozen=True, gc=False):
    line: Line
    parent: int | None


class Example(Struct, frozen=True):
    turns: Sequence[Turn]
    status: Status
    question: tuple[int, ...] = ()
    answer: tuple[int, ...] = ()


def true_examples(log: LabelledLog) -> list[Example]:
    # Of a line's two parents, the later counts.
    parents = {reply: parent for parent, reply in sorted(log.links or ()) if parent != reply}
    tags = [Tag(line, parents.get(line), thread) for line, thread in log.threads().items()]
    return list(_examples(log, tags))


def found_examples(log: LabelledLog) -> list[Example]:
    return list(_examples(log, SpRank().feed(Listener().hear(log.lines))))


def _examples(log: LabelledLog, tags: Iterable[Tag]) -> Iterator[Example]:
    """Each label, with the thread that holds its question, as the measures pair them."""
    spoken = {line.id: line for line in log.lines if line.kind in SPOKEN}
    threads: dict[int, list[Turn]] = defaultdict(list)
    holder: dict[int, list[Turn]] = {}
    for tag in tags:
        if tag.line in spoken:
            holder[tag.line] = threads[tag.thread]
            holder[tag.line].append(Turn(spoken[tag.line], tag.parent))
    for label in log.digests or ():
        if turns := holder.get(label.question[0] if label.question else label.thread):
            yield _example(turns, label)


def _example(turns: Sequence[Turn], label: LabelledDigest) -> Example:
    # Where the tagger has joined this thread to an earlier one, the earlier one's quotes are right.
    if turns[0].line.id < label.thread:
        return Example(turns, label.status)
    return Example(turns, label.status, label.question, label.answer)
