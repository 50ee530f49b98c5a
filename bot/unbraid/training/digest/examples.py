"""Labelled threads to learn from: the true ones, and those that the tagger finds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from unbraid.evaluation.corpus import LabelledLog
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


def true_tags(log: LabelledLog) -> list[Tag]:
    spoken = {line.id for line in log.lines if line.kind in SPOKEN}
    # Of a line's two parents, the later counts.
    parents = {reply: parent for parent, reply in sorted(log.links or ()) if parent != reply}
    threads = log.threads().items()
    return [Tag(line, parents.get(line), thread) for line, thread in threads if line in spoken]


def found_tags(log: LabelledLog) -> list[Tag]:
    return SpRank().feed(Listener().hear(log.lines))


def examples_of(log: LabelledLog, tags: Iterable[Tag]) -> Iterator[Example]:
    """Each label, with the thread that holds its question."""
    lines = {line.id: line for line in log.lines}
    threads: dict[int, list[Turn]] = defaultdict(list)
    holder: dict[int, list[Turn]] = {}
    for tag in tags:
        holder[tag.line] = threads[tag.thread]
        holder[tag.line].append(Turn(lines[tag.line], tag.parent))
    for label in log.digests or ():
        turns = holder.get(label.question[0] if label.question else label.thread)
        # Where the tagger has joined this thread to an earlier one, that one's label is right.
        if turns and turns[0].line.id >= label.thread:
            yield Example(turns, label.status, label.question, label.answer)
