"""Labelled threads to learn from: the true ones, and those that the tagger finds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from msgspec import Struct

from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.model import SPOKEN, Line, Status, Tag
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.listener import Listener

_Thread = TypeVar("_Thread")

_CONTEXT = 200
"""How many lines the tagger hears before the labelled part of a log."""
_FEWEST_THREADS = 50
_PARTS = 6
_REQUEST_WEIGHT = 4


class Turn(Struct, frozen=True, gc=False):
    line: Line
    parent: int | None


class Example(Struct, frozen=True):
    """A thread, and as much as is known of what `LabelledDigest` holds."""

    turns: Sequence[Turn]
    status: Status
    question: tuple[int, ...] = ()
    answer: tuple[int, ...] = ()
    key: tuple[int, ...] = ()
    worth: int | None = None
    outcome: tuple[int, ...] | None = None
    title: str = ""
    post: int | None = None
    subject: tuple[int, ...] | None = None
    ending: tuple[int, ...] = ()
    good: tuple[int, ...] = ()

    @property
    def lines(self) -> list[Line]:
        return [turn.line for turn in self.turns]

    @property
    def tags(self) -> list[Tag]:
        return [Tag(turn.line.id, turn.parent, self.turns[0].line.id) for turn in self.turns]


class Part(Struct, frozen=True):
    """The examples from some of the logs. Each run of training holds one part out."""

    true: list[Example]
    found: list[Example]


def parts_of(logs: Sequence[LabelledLog]) -> list[Part]:
    parts = [Part([], []) for _ in range(_PARTS)]
    for number, log in enumerate(logs):
        parts[number % _PARTS].true.extend(examples_of(log, true_tags(log)))
        parts[number % _PARTS].found.extend(examples_of(log, found_tags(log)))
    if (usable := sum(len(log.digests or ()) for log in logs)) < _FEWEST_THREADS:
        raise UnbraidError(f"{usable} labelled threads are too few; label {_FEWEST_THREADS}")
    return [part for part in parts if part.true or part.found]


def held_out(parts: Sequence[Part], run: int) -> list[Example]:
    """The threads that a run is calibrated on. A lone part cannot be held out, and serves too."""
    part = parts[run % len(parts)]
    return part.found or part.true


def shown(by_part: Sequence[Sequence[_Thread]], run: int) -> list[_Thread]:
    """The threads that a run learns from, given those of each part."""
    kept = [own for number, own in enumerate(by_part) if number != run % len(by_part)]
    return list(chain(*kept or by_part))


def labelled_lines(log: LabelledLog, context: int = 0) -> list[Line]:
    """The spoken lines from the first labelled thread on, and so many before it."""
    first = min(label.thread for label in log.digests or ())
    last = max((reply for _, reply in log.links or ()), default=log.lines[-1].id)
    return [x for x in log.lines if first - context <= x.id <= last and x.kind in SPOKEN]


def true_tags(log: LabelledLog) -> list[Tag]:
    spoken = {line.id for line in log.lines if line.kind in SPOKEN}
    # Of a line's two parents, the later counts.
    parents = {reply: parent for parent, reply in sorted(log.links or ()) if parent != reply}
    threads = log.threads().items()
    return [Tag(line, parents.get(line), thread) for line, thread in threads if line in spoken]


def found_tags(log: LabelledLog) -> list[Tag]:
    return SpRank().feed(Listener().hear(labelled_lines(log, _CONTEXT)))


def examples_of(log: LabelledLog, tags: Iterable[Tag]) -> Iterator[Example]:
    """Each of these threads that starts in a labelled one, with the labels that suit it."""
    lines = {line.id: line for line in log.lines}
    labels = {label.thread: label for label in log.digests or ()}
    true_thread = {thread: thread for thread in labels} | log.threads()
    threads: dict[int, list[Turn]] = defaultdict(list)
    for tag in tags:
        threads[tag.thread].append(Turn(lines[tag.line], tag.parent))
    for turns in threads.values():
        sources = [true_thread.get(turn.line.id, 0) for turn in turns]
        if sources[0] in labels:
            counts = Counter(source for source in sources if source in labels)
            yield _example(turns, [(labels[thread], count) for thread, count in counts.items()])


def _example(turns: list[Turn], sources: Sequence[tuple[LabelledDigest, int]]) -> Example:
    """A thread that has so many lines from each of these true threads."""
    own = {turn.line.id for turn in turns}

    def here(lines: Iterable[int]) -> tuple[int, ...]:
        return tuple(line for line in lines if line in own)

    def worth(label: LabelledDigest) -> int:
        """A piece of a thread is worth no more than the key lines that it has."""
        kept = len(here(label.key))
        return (label.worth or 0) if 2 * kept > len(label.key) else min(label.worth or 0, kept, 1)

    # A request counts for more than the chat that it was joined to.
    main = max(
        sources, key=lambda pair: pair[1] * (_REQUEST_WEIGHT if here(pair[0].question) else 1)
    )[0]
    labels = [main, *(label for label, _ in sources if label is not main)]
    asks = bool(here(main.question))
    # A gist keeps to one subject, so it is that of only one of the true threads.
    told = max(sources, key=lambda pair: (bool(here(pair[0].subject or ())), pair[1]))[0]
    subject = None if told.subject is None else here(told.subject)
    return Example(
        turns,
        main.status if asks else Status.CHAT,
        question=here(main.question),
        answer=here(main.answer) if asks else (),
        key=here(line for label in labels for line in label.key),
        worth=None if main.worth is None else max(map(worth, labels)),
        outcome=None if main.outcome is None else here(main.outcome),
        title=main.title if main.thread in own or here(main.key) else "",
        post=None if told.post is None else min(told.post, told.post if subject else worth(told)),
        subject=subject,
        ending=here(told.ending),
        good=here(told.good),
    )
