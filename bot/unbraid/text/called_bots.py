"""Recognising a bot that is named like a person, by what it answers, and when."""

import re
from collections import Counter
from collections.abc import Sequence

from unbraid.model import Line
from unbraid.text.bots import is_automatic
from unbraid.text.nicks import fold

PROMPTLY = 180
"""A bot's lines come within this many seconds of the call. Some logs give only the minute."""
FEWEST_LINES = 3

_ADDRESS = re.compile(r"([^\s:,]{1,30})[:,] ")
_COMMAND = re.compile(r"[.!@~][a-z]")
_REFERENCE = re.compile(r"(?=[a-z]*\d)[0-9a-f]{7}|(?<=#)\d{2,}")
"""How a commit's hash begins, or a ticket's number."""
_STOCK_WORDS = 3
_FEWEST_REPEATS = 10
_ALIAS = 2
# Not infobot's `okay, ana.`, `i heard` or `hmmm...`, which people say too.
_SET_PHRASE = re.compile(
    r"(?:it has been said that|rumour has it) .{1,60}? (?:is|are) "
    r"|I didn't have anything matching |i already had it that way"
    r"|\S+ has (?:neutral karma|karma of -?\d)"
    r"|\S+ was last seen (?:(?:on|in) #|\d)|Sorry, I've never seen \S+ before\.$"
    r"|Message for \S+ stored\.$|I'll pass your message to \S+$"
    r'|\S+ at \S+ pasted ".*" \(\d+ lines?\) at http'
)


def may_be_a_reply(line: Line) -> bool:
    """Whether a bot could have said it. Most of what people say fails this cheap test."""
    return "://" in line.text or bool(_ADDRESS.match(line.text)) or is_automatic(line)


def reads_as_stock(lines: Sequence[Line]) -> bool:
    """Whether most of one nick's lines are links, a program's output, or worded alike."""
    openings = list(map(_opening, lines))
    uses = Counter(words for words in openings if len(words) == _STOCK_WORDS)
    stock = sum(
        "://" in line.text or uses[words] > 1 or is_automatic(line)
        for line, words in zip(lines, openings, strict=True)
    )
    return len(lines) >= FEWEST_LINES and 2 * stock > len(lines)


def repeats_itself(lines: Sequence[Line]) -> bool:
    """Whether a nick keeps saying the same to nobody in particular, as a bot on a timer does."""
    to_all = (_opening(line) for line in lines if not _ADDRESS.match(line.text))
    uses = Counter(words for words in to_all if len(words) == _STOCK_WORDS)
    return max(uses.values(), default=0) >= max(_FEWEST_REPEATS, len(lines) / 2)


def uses_set_phrases(lines: Sequence[Line]) -> bool:
    """Whether several of one nick's lines are worded as factoid, memo or paste bots word theirs.

    These speak up uncalled, and a factoid is somebody's own words, so little else gives them away.
    """
    phrases = (_SET_PHRASE.match(_without_address(line.text)) for line in lines)
    return sum(map(bool, phrases)) >= FEWEST_LINES


def calls(earlier: Line, line: Line) -> bool:
    """Whether the earlier line is a command, names the speaker, or cites what `line` spells out."""
    if fold(earlier.nick) == fold(line.nick):
        return False
    address = _ADDRESS.match(earlier.text)
    name = fold(address[1]) if address else ""
    # Such bots answer to the start of their names too, and to an alias such as `c:`.
    if _COMMAND.match(earlier.text) or (
        name and (len(name) <= _ALIAS or fold(line.nick).startswith(name))
    ):
        return True
    return "://" in line.text and any(
        cited in line.text for cited in _REFERENCE.findall(earlier.text)
    )


def _opening(line: Line) -> tuple[str, ...]:
    return tuple(_without_address(line.text).split()[:_STOCK_WORDS])


def _without_address(text: str) -> str:
    address = _ADDRESS.match(text)
    return text[address.end() :] if address else text
