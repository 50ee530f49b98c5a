"""Which of a thread's lines a recap quotes, and in what order of merit."""

import re
from collections.abc import Collection, Sequence
from math import inf, log1p

from unbraid.digest.commitments import tells_of_an_ending
from unbraid.digest.findings import MOST_KEY_LINES
from unbraid.digest.highlights import highlights
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.titles import subject_of
from unbraid.model import Digest, Line, Status
from unbraid.text.bots import is_automatic
from unbraid.text.links import link_spans

CALL = re.compile(r"[a-z]{1,2}: ")
"""How a line begins that gives a bot some code to run."""

# A line's merit is a sum of these. They were fitted to labelled lines, and rounded.
_LOG_RANK = -0.8
_LOG_LENGTH = 0.7
_ANSWER_OR_OUTCOME = 0.3
_PLEDGE = 0.7
_BY_A_BOT = -1.2
_TO_A_BOT = -0.6
# This counts only toward being the point, for a line that has all the title's words.
_NAMES_SUBJECT = 0.6
# These count only toward telling what came of it.
_LATENESS = 2.2
_ENDS_IT = 0.2
_WORDED_AS_AN_ENDING = 0.7
_ASKS = -0.7
# This counts toward any further quote, for a line that is far from all those before it.
_APART = 1.0

_LONGEST_HEEDED = 200
_LEAST_MERIT = 4.1
"""After the point, a line with less is not worth a place that another thread could have."""
_FOR_WORTH = 2.0
"""It needs this much less for each unit by which its thread's worth is above 1."""
_HIGHLIGHTS = 2
SHORT = 12
"""A thread of no more lines is about its question, and its answer is what came of it."""


def ranked_lines(
    digest: Digest, lines: Sequence[Line], pledges: Collection[int]
) -> tuple[tuple[Line, ...], int]:
    """The point, what came of it, and then the rest; and how many are worth a place.

    `pledges` has the ids of the lines in which something is decided or promised.
    """
    if digest.status is Status.OPEN:
        # Whatever others said is no answer, and must not pass for one.
        askers = {name_of(as_said(line).nick) for line in lines if line.id == digest.question}
        lines = [line for line in lines if name_of(as_said(line).nick) in askers] or lines
    # "Thanks, that worked" says less than the answer that worked.
    has_answer = len(lines) <= SHORT and any(line.id == digest.answer for line in lines)
    solved = digest.status is Status.SOLVED and has_answer
    endings = (digest.answer,) if solved else (digest.answer, digest.outcome)
    telling = {digest.question, *digest.key, *endings, *(digest.gist or ())}
    merits = {
        row: _merit(digest, line, line.id in endings, line.id in pledges)
        for row, line in enumerate(lines)
        if line.id in telling
    }
    if not merits:
        found = tuple(highlights(lines, _HIGHLIGHTS))
        return found, len(found)

    subject = subject_of(digest.title)
    # A long thread may have left its question behind.
    stays = digest.status is Status.OPEN or len(lines) <= SHORT or digest.question in digest.key

    def tells_point(row: int) -> float:
        if stays and lines[row].id == digest.question:
            return inf
        named = len(subject & subject_of(lines[row].text)) / max(1, len(subject))
        return merits[row] + _NAMES_SUBJECT * named

    def tells_result(row: int) -> float:
        line = lines[row]
        if solved and line.id == digest.answer:
            return inf
        return (
            merits[row]
            + _LATENESS * (row + 0.5) / len(lines)
            + _ENDS_IT * (line.id in endings)
            + _WORDED_AS_AN_ENDING * tells_of_an_ending(as_said(line).text)
            + _ASKS * ("?" in line.text[-3:])
        )

    def tells_more(row: int) -> float:
        return merits[row] + _APART * min(abs(row - other) for other in chosen) / len(lines)

    chosen: list[int] = []
    for tells in [tells_point, tells_result, *[tells_more] * len(merits)][: len(merits)]:
        chosen.append(max((row for row in merits if row not in chosen), key=tells))
    least = _LEAST_MERIT - _FOR_WORTH * (digest.worth - 1)
    strong = sum(tells_result(row) >= least for row in chosen[1:])
    return tuple(lines[row] for row in chosen), 1 + strong


def prose_length(text: str) -> int:
    """How many characters a line has besides its links, which say nothing until they are opened."""
    return len(text) - sum(end - start for start, end in link_spans(text))


def _merit(digest: Digest, line: Line, is_ending: bool, is_pledge: bool) -> float:
    said = as_said(line)
    rank = digest.key.index(line.id) if line.id in digest.key else MOST_KEY_LINES
    return (
        _LOG_RANK * log1p(rank)
        + _LOG_LENGTH * log1p(min(prose_length(said.text), _LONGEST_HEEDED))
        + _ANSWER_OR_OUTCOME * is_ending
        + _PLEDGE * is_pledge
        + _BY_A_BOT * is_automatic(said)
        + _TO_A_BOT * bool(CALL.match(said.text))
    )
