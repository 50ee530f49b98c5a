"""A thread's gist: the few lines that make sense to someone who reads no others.

The whole-thread model chooses it. Until then, a plain one follows from the live digest.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise

from unbraid.digest.commitments import settles
from unbraid.digest.feeds import ticket_in
from unbraid.digest.filler import DULL
from unbraid.digest.quotes import SHORT
from unbraid.digest.speakers import as_said, name_of
from unbraid.model import Digest, Line, Status
from unbraid.text.words import split, tokenise

_FIRST_FEW = 3
_TELLING_WORDS = 2
_POINTERS = frozenset({"it", "that", "this", "these", "those", "they", "them", "he", "she"})


def gist_of(digest: Digest, lines: Sequence[Line], pledges: Collection[int]) -> list[Line]:
    """Those of these lines that are in it, in the order of `Digest.gist`.

    `pledges` has the ids of the lines that decide or promise something.
    """
    by_id = {line.id: line for line in lines}
    ids = _plain(digest, lines, pledges) if digest.gist is None else digest.gist
    found = [by_id[line] for line in dict.fromkeys(ids) if line in by_id]
    if digest.status is not Status.OPEN:
        return found
    # Whatever others said is no answer, and must not pass for one.
    askers = {name_of(as_said(line).nick) for line in lines if line.id == digest.question}
    return [
        x for x in found if x.id == ids[0] or name_of(as_said(x).nick) in askers or ticket_in(x)
    ]


def names_something(line: Line) -> bool:
    """Whether, after any address, it has a few telling words and no "it" or "that" before them."""
    tokens = tokenise(split(as_said(line).text))
    said = tokens[2:] if tokens[1:2] in ((":",), (",",)) else tokens
    telling = [token for token in said if token not in DULL or token in _POINTERS]
    return len(set(telling) - _POINTERS) >= _TELLING_WORDS and telling[0] not in _POINTERS


def _plain(digest: Digest, lines: Sequence[Line], pledges: Collection[int]) -> list[int]:
    """An early ticket, the question or the first key line, and then what came of it."""
    # One that a helper cites is only a guess.
    cited = (line for before, line in pairwise(lines[:_FIRST_FEW]) if before.nick == lines[0].nick)
    tickets = filter(ticket_in, cited)
    openings = (digest.question,) if digest.question else digest.key[:_FIRST_FEW]
    opened = (line for line in lines if line.id in openings and names_something(line))
    subject = next(tickets, None) or next(opened, None)
    if subject is None:
        return []
    later = lines[lines.index(subject) + 1 :]
    # A long thread's answer is too often a guess, and an outcome just a late remark.
    outcome = (line.id for line in later if line.id == digest.outcome and settles(line.text))
    endings = [digest.answer if digest.size <= SHORT else None, *outcome, *sorted(pledges)]
    fit = (line for line in later if line.id in endings and not line.text.endswith("?"))
    telling = [line.id for line in fit if "://" in line.text or names_something(line)]
    return [subject.id, *sorted(telling, key=endings.index)]
