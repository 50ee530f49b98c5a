"""Reading a channel's questions for the FAQ, and remembering how they were grouped."""

import hashlib
import threading
from collections.abc import Sequence, Set
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import desc, select, union_all

from unbraid.archive.encoding import DAY
from unbraid.archive.read.faq.repeats import Repeats, repeats
from unbraid.archive.read.meaning import Meaning
from unbraid.archive.read.postings import Ids, columns
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import threads
from unbraid.model import Status
from unbraid.text.spans import Span

MOST_QUESTIONS = 20_000
_REMEMBERED = 8
_ASKING = (Status.OPEN, Status.ANSWERED, Status.SOLVED)


@dataclass(frozen=True)
class Group:
    """Questions that ask the same thing, by their lines' ids, the most typical first."""

    questions: tuple[int, ...]
    typicality: tuple[float, ...]
    anchors: frozenset[int]
    """The questions at which fixes were made that belong here, be they counted or not."""
    times: int
    last_position: int


_remembered: WeakKeyDictionary[object, dict[tuple[bytes, ...], list[Group]]] = WeakKeyDictionary()
"""For each open archive, the last groupings by the very lines that went into them. No text."""
_grouping = threading.Lock()


@dataclass(frozen=True)
class Questions:
    """The latest questions that a reader may see, in order of id."""

    ids: Ids
    threads: Ids
    is_refined: Ids
    since: int | None
    """The position from which they are all there, unless that is the beginning."""

    @classmethod
    def read(cls, view: Visibility, span: Span) -> "Questions":
        those = (view.shown(threads), view.within(threads, span), threads.c.question.is_not(None))
        ours = (threads.c.channel == view.channel, threads.c.last_at >= view.bounds(span)[0])
        chosen = select(threads.c.question, threads.c.id, threads.c.refined, threads.c.last_at)
        # The index is in time order for each status, so each is read alone and then merged.
        parts = (chosen.where(*ours, *those, threads.c.status == status) for status in _ASKING)
        latest = union_all(*parts).order_by(desc("last_at")).limit(MOST_QUESTIONS + 1)
        ids, thread_ids, is_refined, last_at = columns(view, select(latest.subquery()))
        kept = np.argsort(-last_at)[:MOST_QUESTIONS]
        since = int(last_at[kept[-1]]) if len(kept) < len(ids) else None
        kept = kept[np.argsort(ids[kept])]
        return cls(ids[kept], thread_ids[kept], is_refined[kept], since)

    def grouped(self, view: Visibility, meaning: Meaning, anchors: Sequence[int]) -> list[Group]:
        """Those groups that several people asked in, the most asked first."""
        inputs = (self.ids, self.is_refined, np.array(sorted(anchors)), np.array(meaning.is_on))
        key = tuple(hashlib.sha256(each.tobytes()).digest() for each in inputs)
        with _grouping:
            known = _remembered.setdefault(view.archive, {})
            groups = known.pop(key, None)
            if groups is None:
                groups = self._group(view, meaning, set(anchors))
            known[key] = groups
            if len(known) > _REMEMBERED:
                del known[next(iter(known))]
        return groups

    def _group(self, view: Visibility, meaning: Meaning, anchors: Set[int]) -> list[Group]:
        uncounted = anchors - set(self.ids.tolist())
        asked = np.concatenate([self.ids, np.array([*uncounted], np.int64)])
        found = repeats(view, meaning, asked, self.threads)
        groups = filter(None, (_counted(each, uncounted, anchors) for each in found))
        return sorted(groups, key=lambda group: (-group.times, -group.last_position))


def _counted(found: Repeats, uncounted: Set[int], anchors: Set[int]) -> Group | None:
    """None unless several people asked it."""
    asked = [(question, cosine) for question, cosine in found if question.line not in uncounted]
    occasions = {(question.nick_key, question.position // DAY) for question, _ in asked}
    if len({nick for nick, _ in occasions}) < 2:
        return None
    return Group(
        questions=tuple(question.line for question, _ in asked),
        typicality=tuple(cosine for _, cosine in asked),
        anchors=frozenset(question.line for question, _ in found if question.line in anchors),
        times=len(occasions),
        last_position=max(question.position for question, _ in asked),
    )
