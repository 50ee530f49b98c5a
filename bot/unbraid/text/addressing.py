"""Finding the nicks that a line names."""

import re

from unbraid.text.marks import NICK
from unbraid.text.nicks import fold
from unbraid.text.roster import Roster
from unbraid.text.weights import commonest
from unbraid.text.words import tokenise

_MARKS = "@:,.;!?<>()\"'*+，：、"
_CALL = re.compile(r"[@<]?([^\s@:,;<>»，：、]+)(?:[:,;>»，：、]+(?!/)|$)")
"""A line's first chunk as a form of address: `ana:`, `@ana`, `<ana>`, `ana,try`."""
_NICK_SHAPE = re.compile(r"[^\W\d][\w\[\]\\`^{|}-]{2,29}")
_COMMON = 3000
"""A nick that is also one of this many commonest words counts only at either end of a line..."""
_EVERYDAY = 600
"""...and one of this many only with a mark of address."""
_RECENT_NICKS = 40
_SHORT_LINE = 4


def find_addressees(
    chunks: list[str], tokens: tuple[str, ...], roster: Roster
) -> tuple[list[str], tuple[str, ...]]:
    """The folded nicks that the chunks name, in order, and their tokens with `NICK` for each."""
    named: list[str] = []
    masked = chunks.copy()
    names = [chunk.strip(_MARKS) for chunk in fold(" ".join(chunks)).split(" ")]
    call = _CALL.match(chunks[0]) if chunks else None
    called = call and _called(call, roster)
    if called:
        names[0] = ""
    if not roster.nicks.keys().isdisjoint(names):
        for index, name in enumerate(names):
            if name and name in roster.nicks and _stands_as_nick(name, chunks, index):
                named.append(name)
                masked[index] = _mask(chunks[index])
    if call and called:
        opening = [NICK if call[0] == call[1] else f"{NICK}:", chunks[0][call.end() :]]
        rest = tokenise(masked[1:]) if named else tokens[len(tokenise(chunks[:1])) :]
        return [called, *named], tokenise(filter(None, opening)) + rest
    # As in "thanks tibor". At the end of a longer line, a stray word is seldom a nick.
    if (
        not named
        and 1 < len(chunks) <= _SHORT_LINE
        and _may_be_inexact(names[-1], marked=False)
        and (meant := _nearest(names[-1], roster, marked=False))
    ):
        named.append(meant)
        masked[-1] = _mask(chunks[-1])
    return named, tokenise(masked) if named else tokens


def _called(call: re.Match[str], roster: Roster) -> str | None:
    """Whom a line's first chunk addresses, if anybody."""
    name, marked = fold(call[1]), call[0] != call[1]
    if not marked and name in commonest(_EVERYDAY):
        return None
    if name in roster.nicks:
        return name
    if _may_be_inexact(name, marked) and (nick := _nearest(name, roster, marked)):
        return nick
    # This may be somebody who has been quiet for long, or was here before us.
    outright = call.string[0] == "@" or call.string[-1] == ":"
    is_believed = outright and name not in commonest(_COMMON) and _NICK_SHAPE.fullmatch(name)
    return name if is_believed else None


def _stands_as_nick(name: str, chunks: list[str], index: int) -> bool:
    if chunks[index][0] == "@" or (name not in commonest(_COMMON) and len(name) > 2):
        return True
    return index in (0, len(chunks) - 1) and name not in commonest(_EVERYDAY)


def _may_be_inexact(name: str, marked: bool) -> bool:
    """Whether the name could be a shortened or mistyped nick, and not just a word."""
    if name in commonest(_EVERYDAY if marked else _COMMON) or not _NICK_SHAPE.fullmatch(name):
        return False
    # Shorthand is a word too: "dont" is not `dont_panic`, nor "yeah," `yeahbuddy`.
    return not name.isalpha() or commonest(_EVERYDAY).isdisjoint(tokenise([name])[:1])


def _nearest(name: str, roster: Roster, marked: bool) -> str | None:
    """The latest nick that the name is short for, or a slip away from."""
    initial = name[0]
    for nick in roster.latest(_RECENT_NICKS):
        if initial in nick[:3] and _resembles(name, nick.lstrip("_`^{|}"), marked):
            return nick
    return None


def _resembles(name: str, nick: str, marked: bool) -> bool:
    if nick.startswith(name):
        return marked or len(name) > 3 or not nick[3:4].isalpha()
    if abs(len(nick) - len(name)) > 1 or len(nick) < 4 or len(name) < (4 if marked else 5):
        return False
    # Comparing letters first spares nearly every pair the slower test.
    if len(set(name).symmetric_difference(nick)) > 2:
        return False
    return not _less_a_letter(name).isdisjoint(_less_a_letter(nick))


def _less_a_letter(word: str) -> set[str]:
    """The word, and each way of dropping one letter from it."""
    return {word[:index] + word[index + 1 :] for index in range(len(word) + 1)}


def _mask(chunk: str) -> str:
    return NICK + chunk[len(chunk.rstrip(".,:?!")) :]
