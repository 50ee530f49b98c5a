"""The lines in which something is decided, promised or ended, found by their English wording."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from unbraid.digest.filler import DULL
from unbraid.digest.speakers import as_said
from unbraid.model import Digest, Line
from unbraid.text.bots import is_automatic
from unbraid.text.words import split, tokenise


class Pledge(StrEnum):
    DECISION = "decision"
    PROMISE = "promise"


class Commitment(Struct, frozen=True):
    kind: Pledge
    thread: int
    line: Line


_PROJECT_WORK = r"""(?:fix|merge|release|review|upload|push|file|commit|tag|submit|publish|draft
    |document|implement|land|backport|revert|ship|deploy|sponsor|rebase|bump|postpone|freeze
    |work[ ]on|take[ ](?:care|over)|follow[ ]up|look[ ]into)\b"""
_ANY_WORK = r"""(?:write|send|e?mail|update|create|open|post|prepare|remove|rename|port|handle
    |switch|close(?![ ]up\b)|set[ ]up|put[ ](?:together|up)|add(?![ ]that[ ](?:i|we)\b)
    |(?:drop|move)(?![ ](?:on|out|off|by|in|along|you)\b))\b"""
"""Verbs that fit somebody's own affairs as well as the project's."""
_PROJECT_THING = re.compile(
    r"""\b(?:bug|issue|ticket|patch|pr|mr|request|branch|release|note|doc|documentation|wiki|test
    |changelog|package|list|agenda|proposal|spec|support|feature|api|report|announcement|blog
    |e?mail|summary|fix|milestone|readme|website|repo|repository|upstream|trunk|master)(?:e?s)?\b""",
    re.VERBOSE,
)
_SOON = r"(?:(?:just|also|then|now|definitely|go[ ]ahead[ ]and)[ ])*"
_WORDING = re.compile(
    rf"""\b(?: (?P<decision>
          we(?:'ve|[ ]have)?[ ](?:all[ ])?(?:agreed|decided)[ ](?:to|that|on)\b
        | (?:decision|consensus)[ ]is[ ](?:to|that)\b
        | (?:it's|that's)[ ](?:decided|settled)(?![ ](?:by|at|in|on|when)\b)
        | (?:let'?s|we'll|we[ ]will|we're[ ]going[ ]to)[ ]{_SOON}
          (?:{_PROJECT_WORK}|{_ANY_WORK}|go[ ]with|stick[ ](?:to|with)|keep[ ](?!\w+ing\b|in\b)) )
      | (?P<promise> (?:i'll|i[ ]will|i'?m[ ](?:going[ ]to|gonna))[ ]{_SOON}
          (?:{_PROJECT_WORK}(?![ ]my\b)|(?P<any_work>{_PROJECT_WORK}|{_ANY_WORK})) ) )""",
    re.VERBOSE,
)
_MAY_HAVE_WORDING = re.compile(r"'ll |will |let'?s |going to|gonna|agreed|deci|consensus|settled")
_SENTENCE_END = re.compile(r"(?<=[.!?;]) ")
_QUOTATION = re.compile(r'"[^"]*"')
_DOUBT = re.compile(r"\b(?:if|unless|maybe|perhaps|probably|whether|hope\w*|doubt|not|don't)\b")
_MUSING = re.compile(r"\b(?:think|guess|suppose|might)\b")
_FEWEST_TELLING_WORDS = 2
"""With fewer, as in "I'll fix it", a line means nothing away from its thread."""
_DONE = r"""(?:fixed|merged|released|uploaded|pushed|committed|landed|reverted|filed|solved|resolved
    |done|tagged|published|submitted|approved|sorted|reviewed|settled|agreed|decided)\b"""
_ENDING = re.compile(
    rf"""(?: ^ | [.,!;:-][ ] | \b(?:i|we)(?:'ve|[ ]have)?[ ]
           | \b(?:is|are|was|been|it's|that's|got)[ ] )
      (?:(?:just|now|already|finally|also|all)[ ])* {_DONE}
    | \b(?: (?:works|working|builds|passes)[ ](?:now|again) | tests?[ ]pass
          | (?:it|that|this)[ ](?:worked|fixe[ds]|solved|did[ ](?:it|the[ ]trick))
          | got[ ]it[ ](?:to[ ]work|working|running) | figured[ ]it[ ]out | turn(?:s|ed)[ ]out
          | found[ ]the[ ](?:issue|problem|bug|cause) | (?:releasing|merging|uploading)\b
          | still[ ](?:broken|fail) )""",
    re.VERBOSE,
)


def commitments(digest: Digest, lines: Sequence[Line]) -> Iterator[Commitment]:
    """The decisions and promises among these lines of a thread.

    Only its telling lines count, as most others that are worded so are asides.
    """
    telling = {*digest.key, *(digest.gist or ()), digest.answer, digest.outcome}
    for line in (line for line in lines if line.id in telling):
        text = _plain(line.text)
        if _MAY_HAVE_WORDING.search(text) and not is_automatic(as_said(line)):
            kinds = filter(None, map(_pledge_in, _SENTENCE_END.split(text)))
            if kind := next(kinds, None):
                yield Commitment(kind, digest.thread, line)


def tells_of_an_ending(text: str) -> bool:
    """Whether a line says that something is fixed, merged, working again or still broken."""
    sentences = _SENTENCE_END.split(_QUOTATION.sub("", _plain(text)))
    return any(_stated(_ENDING, sentence) for sentence in sentences)


def settles(text: str) -> bool:
    """Whether a line decides or promises something, or tells of an ending."""
    return tells_of_an_ending(text) or any(map(_pledge_in, _SENTENCE_END.split(_plain(text))))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _stated(wording: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    """Where the sentence has that wording, unless it asks or doubts."""
    match = wording.search(sentence)
    if not match or "?" in sentence[-2:] or _DOUBT.search(sentence, 0, match.start()):
        return None
    return match


def _pledge_in(sentence: str) -> Pledge | None:
    if not (match := _stated(_WORDING, sentence)):
        return None
    is_private = match["any_work"] and not _PROJECT_THING.search(sentence, match.end())
    if is_private or _MUSING.search(sentence, 0, match.start()):
        return None
    telling = set(tokenise(split(sentence[match.start() :]))) - DULL
    return Pledge(str(match.lastgroup)) if len(telling) >= _FEWEST_TELLING_WORDS else None
