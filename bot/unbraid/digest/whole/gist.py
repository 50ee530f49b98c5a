"""A refined thread's gist: the few lines that tell it to someone who reads no others."""

from collections.abc import Sequence

from unbraid.digest.feeds import ticket_in
from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import DescribedThread
from unbraid.digest.whole.network import PARENT
from unbraid.encoder import Vectors, unit_vectors

# The least chances. Higher ones give fewer and surer lines.
_STATES = 0.75
_STATES_AMONG_FEW = 0.65
_STATES_AS_A_TICKET = 0.4
_ADDS = 0.7
_ADDS_MORE = 0.76
"""For a line that is not the first to follow."""
_ENDS = 0.3

_FEW = 4
"""A thread of no more lines has little else that it could be about."""
_HEED_LIKENESS = 0.5
"""How much a line's chance gains with its cosine to the subject, as a line on another subject
misleads more than one that adds little."""
_USUAL_LIKENESS, _MOST_LIKENESS = 0.35, 0.6
_LEAST_LIKENESS = 0.18
"""Below this, only a reply to the subject line itself may follow it."""
_ITS_TICKET = 0.55
"""The cosine from which a ticket's title is taken to be on the subject."""
_LINES_FOR_EACH = 8
"""A thread gets room for one line after its subject for so many of its own."""
_FEWEST_FOLLOWING, _MOST_FOLLOWING = 2, 4
_REPEATS = 0.75
"""A line says nothing new if another has this share of its telling words."""


def gist_of_whole(thread: DescribedThread, chances: Chances, vectors: Vectors) -> tuple[int, ...]:
    """The line that states the subject, those that follow it, and last its ticket if it has one."""
    lines, subject = thread.lines, chances.stating
    tickets = [row for row, x in enumerate(thread.places) if x.by_bot and ticket_in(lines[row])]
    least = _STATES if len(lines) > _FEW else _STATES_AMONG_FEW
    if chances.states[subject] < (_STATES_AS_A_TICKET if subject in tickets else least):
        return ()
    meanings = unit_vectors(vectors)
    likeness = (meanings @ meanings[subject]).tolist()
    room = min(max(len(lines) // _LINES_FOR_EACH, _FEWEST_FOLLOWING), _MOST_FOLLOWING)
    following = [row for row in _following(thread, chances, likeness) if row not in tickets]
    its_own = [row for row in tickets if row == subject + 1 or likeness[row] >= _ITS_TICKET]
    rows = [subject, *following[:room], *(() if subject in tickets else its_own[:1])]
    return tuple(lines[row].id for row in rows)


def _following(thread: DescribedThread, chances: Chances, likeness: Sequence[float]) -> list[int]:
    """The rows that make sense after the subject: the ending, and then the best of the rest."""
    subject, ends = chances.stating, chances.ends
    merits = [
        adds + _HEED_LIKENESS * (min(cosine, _MOST_LIKENESS) - _USUAL_LIKENESS)
        for adds, cosine in zip(chances.adds, likeness, strict=True)
    ]
    taken_back = {row - 1 for row, place in enumerate(thread.places) if place.corrects_previous}
    fit = [
        row
        for row in range(subject + 1, len(merits))
        if merits[row] >= _ADDS and row not in taken_back and thread.lines[row].text[-1:] != "?"
        if likeness[row] >= _LEAST_LIKENESS or thread.neighbours[row, PARENT] == subject
    ]
    endings = sorted((row for row in fit if ends[row] >= _ENDS), key=lambda row: -ends[row])
    chosen = [subject]
    for row in endings[:1] + sorted(fit, key=lambda row: -merits[row]):
        words = thread.stems[row]
        is_new = all(len(words & thread.stems[shown]) < _REPEATS * len(words) for shown in chosen)
        if is_new and (chosen == [subject] or merits[row] >= _ADDS_MORE):
            chosen.append(row)
    return chosen[1:]
