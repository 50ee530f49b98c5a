"""A refined thread's gist: the few lines that tell it to someone who reads no others."""

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

from unbraid.digest.feeds import ticket_in
from unbraid.digest.findings import chance_of
from unbraid.digest.quotes import prose_length
from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import DescribedThread
from unbraid.digest.whole.network import PARENT
from unbraid.encoder import Vectors, unit_vectors


class _Least(NamedTuple):
    """The least chances of a gist's lines. Higher ones give fewer and surer lines."""

    subject: float
    first: float
    """For the first line after the subject."""
    further: float


_FOR_MOST = _Least(0.75, 0.6, 0.65)
_FOR_THE_WEIGHTY = _Least(0.45, 0.46, 0.55)
"""To leave out a main matter is worse than to tell it by a second-best line."""
_WORTHS = (1.1, 1.4)
"""Between these, the least chances go from the one to the other."""
_STATES_AMONG_FEW = 0.65
_STATES_AS_A_TICKET = 0.4
_ENDS = 0.3

# The logit that a line reads well after the subject. These were fitted to labels, and rounded.
_BASE = -2.5
_ADDS, _KEY = 0.5, 0.2
_LIKENESS, _MOST_LIKENESS = 0.85, 0.6
_LOG_LENGTH = 0.52
_LOG_DISTANCE, _SHARE_OF_THREAD = -0.3, 0.35
_SUREST = 0.9999

_FEW = 4
"""A thread of no more lines has little else that it could be about."""
_LEAST_LIKENESS = 0.18
_NEAR = 8
_ITS_TICKET = 0.55
"""The cosine from which a ticket's title is taken to be on the subject."""
_LINES_FOR_EACH = 8
"""A thread gets room for one line after its subject for so many of its own."""
_FEWEST_FOLLOWING, _MOST_FOLLOWING = 2, 4
_REPEATS = 0.75
"""A line says nothing new if another has this share of its telling words."""
_QUOTED = 40
"""A line quotes another if it has so many of its first characters."""


def gist_of_whole(
    thread: DescribedThread, chances: Chances, vectors: Vectors, worth: float
) -> tuple[int, ...]:
    """The line that states the subject, those that follow it, and last its ticket if it has one."""
    lines, subject = thread.lines, chances.stating
    tickets = [row for row, x in enumerate(thread.places) if x.by_bot and ticket_in(lines[row])]
    least = _least_for(worth)
    enough = least.subject if len(lines) > _FEW else min(least.subject, _STATES_AMONG_FEW)
    if chances.states[subject] < (_STATES_AS_A_TICKET if subject in tickets else enough):
        return ()
    meanings = unit_vectors(vectors)
    likeness = (meanings @ meanings[subject]).tolist()
    room = min(max(len(lines) // _LINES_FOR_EACH, _FEWEST_FOLLOWING), _MOST_FOLLOWING)
    following = [row for row in _following(thread, chances, likeness, least) if row not in tickets]
    its_own = [row for row in tickets if row == subject + 1 or likeness[row] >= _ITS_TICKET]
    rows = [subject, *following[:room], *(() if subject in tickets else its_own[:1])]
    return tuple(lines[row].id for row in rows)


def _least_for(worth: float) -> _Least:
    low, high = _WORTHS
    share = min(max((worth - low) / (high - low), 0), 1)
    pairs = zip(_FOR_MOST, _FOR_THE_WEIGHTY, strict=True)
    return _Least(*(usual + share * (weighty - usual) for usual, weighty in pairs))


def _following(
    thread: DescribedThread, chances: Chances, likeness: Sequence[float], least: _Least
) -> list[int]:
    """The rows that make sense after the subject: the ending, and then the best of the rest."""
    subject, ends = chances.stating, chances.ends
    taken_back = {row - 1 for row, place in enumerate(thread.places) if place.corrects_previous}
    merits = {
        row: _reads_well(thread, chances, row, row - subject, likeness[row])
        for row in range(subject + 1, len(thread.lines))
        if row not in taken_back and thread.lines[row].text[-1:] != "?"
        if _keeps_to(thread, subject, row, likeness[row])
    }
    fit = [row for row in merits if merits[row] >= least.first]
    endings = sorted((row for row in fit if ends[row] >= _ENDS), key=lambda row: -ends[row])
    chosen = [subject]
    for row in endings[:1] + sorted(fit, key=lambda row: -merits[row]):
        is_new = not any(_repeats(thread, row, shown) for shown in chosen)
        if is_new and (chosen == [subject] or merits[row] >= least.further):
            chosen.append(row)
    return chosen[1:]


def _keeps_to(thread: DescribedThread, subject: int, row: int, likeness: float) -> bool:
    """Whether a line is still on the subject. One that is not misleads more than any other."""
    if thread.neighbours[row, PARENT] == subject:
        return True
    is_tied = row - subject <= _NEAR or not thread.stems[row].isdisjoint(thread.stems[subject])
    return is_tied and likeness >= _LEAST_LIKENESS


def _repeats(thread: DescribedThread, row: int, shown: int) -> bool:
    """Whether a line says nothing more than the one that is shown, or quotes it."""
    words, opening = thread.stems[row], thread.lines[shown].text[:_QUOTED]
    quotes = len(opening) == _QUOTED and opening in thread.lines[row].text
    return quotes or len(words & thread.stems[shown]) >= _REPEATS * len(words)


def _reads_well(
    thread: DescribedThread, chances: Chances, row: int, distance: int, likeness: float
) -> float:
    """The chance that a labeller would quote this line, which comes so far after the subject."""
    return chance_of(
        _BASE
        + _ADDS * _logit(chances.adds[row])
        + _KEY * _logit(chances.key[row])
        + _LIKENESS * min(likeness, _MOST_LIKENESS)
        + _LOG_LENGTH * log1p(prose_length(thread.lines[row].text))
        + _LOG_DISTANCE * log(distance)
        + _SHARE_OF_THREAD * distance / len(thread.lines)
    )


def _logit(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return log(chance / (1 - chance))
