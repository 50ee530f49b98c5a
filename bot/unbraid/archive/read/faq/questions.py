"""Reading a channel's questions for the FAQ."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import desc, select, union_all

from unbraid.archive.read.meaning import is_english
from unbraid.archive.read.postings import Ids, columns, common
from unbraid.archive.read.query import words_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines, threads
from unbraid.archive.sql import among
from unbraid.model import Status
from unbraid.text.fillers import FILLERS
from unbraid.text.spans import Span

MOST_QUESTIONS = 20_000
_ASKING = (Status.OPEN, Status.ANSWERED, Status.SOLVED)
_LEAST_WORDS = 2
_VAGUE = FILLERS | {"above", "below", "code", "error", "fix", "following", "resolve", "solve"}
_LINK = re.compile(r"https?://\S+")
_ADDRESSEE = re.compile(r"\S+[:,] ")


@dataclass(frozen=True)
class Questions:
    """The latest questions that a reader may see, in order of id."""

    ids: Ids
    refined: Ids
    closed: Ids
    since: int | None
    """The position from which they are all there, unless that is the beginning."""

    @classmethod
    def read(cls, view: Visibility, span: Span) -> Self:
        those = (view.shown(threads), view.within(threads, span), threads.c.question.is_not(None))
        ours = (threads.c.channel == view.channel, threads.c.last_at >= view.bounds(span)[0])
        chosen = select(threads.c.question, threads.c.refined, threads.c.closed, threads.c.last_at)
        # The index is in time order for each status, so each is read alone and then merged.
        parts = (chosen.where(*ours, *those, threads.c.status == status) for status in _ASKING)
        latest = union_all(*parts).order_by(desc("last_at")).limit(MOST_QUESTIONS + 1)
        ids, is_refined, is_closed, last_at = columns(view, select(latest.subquery()))
        kept = np.argsort(-last_at)[:MOST_QUESTIONS]
        since = int(last_at[kept[-1]]) if len(kept) < len(ids) else None
        kept = kept[np.argsort(ids[kept])]
        refined, closed = (ids[kept[flags[kept] > 0]] for flags in (is_refined, is_closed))
        return cls(ids[kept], refined, closed, since)

    def larger_side(self) -> "Questions":
        """The open ones, or the closed if they are more."""
        ids = max(self.ids[~np.isin(self.ids, self.closed)], self.closed, key=len)
        return Questions(ids, common(ids, self.refined), common(ids, self.closed), self.since)

    @property
    def are_mostly_refined(self) -> bool:
        return 2 * len(self.refined) >= len(self.ids)


class Wording(NamedTuple):
    telling_words: list[str]
    is_english: bool


def wordings(view: Visibility, ids: Ids) -> dict[int, Wording]:
    """By id, without those that say too little, like "can anyone help me?"."""
    chosen = select(lines.c.id, lines.c.text).where(among(lines.c.id, ids.tolist()))
    may_count = view.shown(lines) | ~lines.c.closed  # A fix holds from beyond the horizon.
    found = {}
    for line, text in view.run(chosen.where(may_count)).all():
        addressee = _ADDRESSEE.match(text)
        words = words_of(_LINK.sub(" ", text[addressee.end() :] if addressee else text))
        telling = [w for w in words if w not in _VAGUE and (len(w) > 1 or not w.isascii())]
        if len(set(telling)) >= _LEAST_WORDS:
            found[line] = Wording(telling, is_english(words))
    return found
