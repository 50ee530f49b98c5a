"""Reading a channel's questions for the FAQ, and remembering how they were grouped."""

import hashlib
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import select

from unbraid.archive.encoding import DAY
from unbraid.archive.read.meaning import Meaning, UnitVectors, is_english
from unbraid.archive.read.postings import Ids, columns
from unbraid.archive.read.query import words_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines, threads
from unbraid.archive.sql import among
from unbraid.model import Status
from unbraid.text.fillers import FILLERS
from unbraid.text.spans import Span

MOST_QUESTIONS = 20_000
_LEAST_WORDS = 2
_MOST_ENCODED = 300
_REMEMBERED = 8
_VAGUE = FILLERS | {"above", "below", "code", "error", "fix", "following", "resolve", "solve"}
_ADDRESS = re.compile(r"https?://\S+|^\S+[:,] ")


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
    is_refined: Ids
    since: int | None
    """The position from which they are all there, unless that is the beginning."""

    @classmethod
    def read(cls, view: Visibility, span: Span) -> "Questions":
        those = (view.shown(threads), view.within(threads, span), threads.c.question.is_not(None))
        ours = (threads.c.channel == view.channel, threads.c.last_at >= view.bounds(span)[0])
        chosen = select(threads.c.question, threads.c.refined, threads.c.last_at)
        latest = chosen.where(*ours, *those).order_by(threads.c.last_at.desc())
        # The index is in time order for each status, so each is read alone.
        parts = (
            latest.where(threads.c.status == status).limit(MOST_QUESTIONS + 1).subquery()
            for status in (Status.OPEN, Status.ANSWERED, Status.SOLVED)
        )
        ids, is_refined, last_at = np.hstack([columns(view, select(part)) for part in parts])
        kept = np.argsort(-last_at)[:MOST_QUESTIONS]
        since = int(last_at[kept[-1]]) if len(kept) < len(ids) else None
        kept = kept[np.argsort(ids[kept])]
        return cls(ids[kept], is_refined[kept], since)

    def grouped(self, view: Visibility, meaning: Meaning, anchors: Sequence[int]) -> list[Group]:
        """Those groups that several people asked in, the most asked first."""
        uncounted = np.setdiff1d(np.array(anchors, np.int64), self.ids)
        inputs = (self.ids, self.is_refined, np.array(sorted(anchors)), np.array(meaning.is_on))
        key = tuple(hashlib.sha256(each.tobytes()).digest() for each in inputs)
        with _grouping:
            known = _remembered.setdefault(view.archive, {})
            groups = known.pop(key, None)
            if groups is None:
                groups = _group(view, meaning, self.ids, uncounted, frozenset(anchors))
            known[key] = groups
            if len(known) > _REMEMBERED:
                del known[next(iter(known))]
        return groups


def _group(
    view: Visibility, meaning: Meaning, counted: Ids, uncounted: Ids, anchors: frozenset[int]
) -> list[Group]:
    chosen = select(lines.c.id, lines.c.at, lines.c.nick_key, lines.c.text)
    visible = among(lines.c.id, counted.tolist()) & view.shown(lines)
    parts = (visible, among(lines.c.id, uncounted.tolist()))
    rows = [row for part in parts for row in view.run(chosen.where(part)).all()]
    words = {row.id: _telling_words(row.text) for row in rows}
    rows = sorted(
        (r for r in rows if len(set(words[r.id])) >= _LEAST_WORDS), key=lambda row: row.at
    )
    if len(rows) < 2:
        return []
    # scikit-learn takes a second to import.
    from unbraid.archive.read.faq.grouping import groups_of

    telling = [words[row.id] for row in rows]
    vectors = _vectors(meaning, {row.id: row.text for row in rows}, telling)
    groups, left_out = [], set(uncounted.tolist())
    for numbers, cosines in groups_of(vectors, telling):
        members = {rows[n].id: (rows[n], c) for n, c in zip(numbers, cosines.tolist(), strict=True)}
        asked = {line: member for line, member in members.items() if line not in left_out}
        occasions = {(row.nick_key, row.at // DAY) for row, _ in asked.values()}
        if len({nick for nick, _ in occasions}) > 1:
            typicality = tuple(cosine for _, cosine in asked.values())
            last = max(row.at for row, _ in asked.values())
            groups.append(
                Group(tuple(asked), typicality, anchors & set(members), len(occasions), last)
            )
    return sorted(groups, key=lambda group: (-group.times, -group.last_position))


def _vectors(
    meaning: Meaning, texts: Mapping[int, str], words: Sequence[Sequence[str]]
) -> UnitVectors:
    """Of the questions' meaning; of their words if most are unrefined, and for other languages."""
    from unbraid.archive.read.faq.grouping import centred, vectors_of_words

    vectors, said = meaning.of_lines(np.array(list(texts))), list(texts.values())
    if len(unrefined := np.flatnonzero(~vectors.any(axis=1))) <= _MOST_ENCODED:
        for row in unrefined:
            vectors[row] = meaning.of_text(said[row])
    if vectors.any(axis=1).mean() < 0.5:
        return vectors_of_words(words)
    foreign = [row for row, text in enumerate(said) if not is_english(text)]
    vectors[foreign] = 0
    vectors = centred(vectors)
    if foreign:
        vectors[foreign] = vectors_of_words([words[row] for row in foreign])
    return vectors


def _telling_words(text: str) -> list[str]:
    words = words_of(_ADDRESS.sub(" ", text))
    return [w for w in words if w not in _VAGUE and (len(w) > 1 or not w.isascii())]
