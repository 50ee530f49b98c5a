"""What the whole-thread model is told of each line, with hindsight."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from math import log1p
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from unbraid.digest.feeds import ticket_in
from unbraid.digest.filler import DULL
from unbraid.digest.places import Cast, Place, Tokens
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.titles import stem
from unbraid.digest.vocabulary import table_of
from unbraid.model import Line, Tag
from unbraid.text.words import split, tokenise

_LONG_THREAD = 200
_LONG_SILENCE = 86_400


class Hindsight(Struct, frozen=True, gc=False):
    """Where a line stands, given all of its thread. Counts and times are logarithms."""

    lines: float
    people: float
    later_lines: float
    later_by_self: float
    later_by_asker: float
    progress: float
    """From 0 at the first line to nearly 1 at the last."""
    speakers_share: float
    replies: float
    replies_by_others: float
    minutes_before: float
    minutes_after: float
    words_taken_up: float
    """Its words that are not dull, and that somebody else uses too."""
    new_words_taken_up: float
    """Those of them that it is the first to use."""
    ends_with_question: float
    is_ascii: float
    is_ticket: float
    """Whether a bot gives a ticket's title in it."""


class Neighbours(NamedTuple):
    """The rows of the lines that a line is read with. Where there is none, it is its own."""

    previous: int
    following: int
    parent: int
    first_reply: int
    """By somebody else."""
    askers_next: int
    opening: int


class DescribedThread(Struct, frozen=True):
    """A thread's lines as their speakers said them, and all that follows from their text."""

    lines: list[Line]
    speakers: list[str]
    tokens: list[Tokens]
    stems: list[set[str]]
    places: list[Place]
    hindsight: NDArray[np.float32]
    """[line, field of `Hindsight`]"""
    neighbours: NDArray[np.intp]
    """[line, field of `Neighbours`]"""
    feed: bool


def describe(lines: Sequence[Line], tags: Sequence[Tag]) -> DescribedThread:
    said = [as_said(line) for line in lines]
    speakers = [name_of(line.nick) for line in said]
    tokens = [tokenise(split(line.text)) for line in said]
    stems = [{stem(token) for token in words if token not in DULL} for words in tokens]
    cast = Cast()
    places = [cast.place(*row) for row in zip(said, (t.parent for t in tags), tokens, strict=True)]
    rows: dict[int | None, int] = {line.id: row for row, line in enumerate(said)}
    parents = [rows.get(tag.parent, row) for row, tag in enumerate(tags)]
    hindsight = _hindsight(said, speakers, stems, places, parents)
    neighbours = _neighbours(speakers, places, parents)
    return DescribedThread(
        said,
        speakers,
        tokens,
        stems,
        places,
        table_of(hindsight),
        np.array(neighbours, np.intp),
        cast.feed is not None,
    )


def _hindsight(
    lines: Sequence[Line],
    speakers: Sequence[str],
    stems: Sequence[set[str]],
    places: Sequence[Place],
    parents: Sequence[int],
) -> list[Hindsight]:
    size, lines_by = len(lines), Counter(speakers)
    still_to_say, askers_left = lines_by.copy(), sum(place.by_asker for place in places)
    replies = Counter(parent for row, parent in enumerate(parents) if parent != row)
    by_others = Counter(p for row, p in enumerate(parents) if speakers[p] != speakers[row])
    uses = set(chain(*([(s, who) for s in own] for own, who in zip(stems, speakers, strict=True))))
    shared = {word for word, users in Counter(word for word, _ in uses).items() if users > 1}
    unused, found = shared.copy(), []
    for row, (line, speaker) in enumerate(zip(lines, speakers, strict=True)):
        still_to_say[speaker] -= 1
        askers_left -= places[row].by_asker
        found.append(
            Hindsight(
                lines=_count(size),
                people=_count(len(lines_by)),
                later_lines=_count(size - row - 1),
                later_by_self=_count(still_to_say[speaker]),
                later_by_asker=_count(askers_left),
                progress=row / size,
                speakers_share=lines_by[speaker] / size,
                replies=_count(replies[row]),
                replies_by_others=_count(by_others[row]),
                minutes_before=_minutes(line.at - lines[max(row - 1, 0)].at),
                minutes_after=_minutes(lines[min(row + 1, size - 1)].at - line.at),
                words_taken_up=_count(len(stems[row] & shared)),
                new_words_taken_up=_count(len(stems[row] & unused)),
                ends_with_question=line.text.rstrip().endswith(("?", "？")),
                is_ascii=line.text.isascii(),
                is_ticket=places[row].by_bot and ticket_in(line) is not None,
            )
        )
        unused -= stems[row]
    return found


def _neighbours(
    speakers: Sequence[str], places: Sequence[Place], parents: Sequence[int]
) -> list[Neighbours]:
    last = len(speakers) - 1
    opening = max(row for row, place in enumerate(places) if place.opens)
    first_replies: dict[int, int] = {}
    askers_next, found = None, []
    for row in range(last, -1, -1):
        found.append(
            Neighbours(
                previous=max(row - 1, 0),
                following=min(row + 1, last),
                parent=parents[row],
                first_reply=first_replies.get(row, row),
                askers_next=askers_next or row,
                opening=opening,
            )
        )
        if speakers[parents[row]] != speakers[row]:
            first_replies[parents[row]] = row
        if places[row].by_asker:
            askers_next = row
    return found[::-1]


@cache
def _count(count: int) -> float:
    return log1p(min(count, _LONG_THREAD)) / 2


def _minutes(seconds: float) -> float:
    return log1p(min(max(seconds, 0), _LONG_SILENCE) / 60) / 2
