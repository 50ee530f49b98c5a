"""Finding the nicks that a line names."""

import re
from functools import cache

from unbraid.text.roster import Roster, fold
from unbraid.text.weights import commonest
from unbraid.text.words import NICK, tokenise

_MARKS = "@:,.;!?<>()\"'*+~，：、"
_CALL = re.compile(r"[@<]?([^\s@:,;<>»，：、]+)(?:[:,;>»，：、]+(?!/)|$)")
"""A line's first chunk as a form of address: `ana:`, `@ana`, `<ana>`, `ana,try`."""
_NICK_SHAPE = re.compile(r"[^\W\d][\w\[\]\\`^{|}-]{2,29}")
_WORDS_BEFORE_NICKS = 3000
"""A nick that is also one of this many commonest words counts only at either end of a line..."""
_WORDS_AT_ENDS = 600
"""...and one of this many only with a mark of address."""
_RECENT_NICKS = 40


def find_addressees(chunks: list[str], roster: Roster) -> tuple[list[str], list[str]]:
    """The folded nicks that the chunks name, in order, and the chunks with `NICK` for each."""
    if not chunks:
        return [], chunks
    names = [chunk.strip(_MARKS) for chunk in fold(" ".join(chunks)).split(" ")]
    named, masked = [], chunks.copy()
    # Most lines open with a plain word.
    if chunks[0] not in _common_words()[1] and (call := _called(chunks[0], roster)):
        nick, masked[0] = call
        named.append(nick)
        names[0] = ""
    if not roster.nicks.keys().isdisjoint(names):
        for index, name in enumerate(names):
            if name in roster.nicks and _stands_as_nick(name, chunks, index):
                named.append(name)
                masked[index] = _mask(chunks[index])
    # As in "thanks tibor". At the end of a longer line, a stray word is seldom a nick.
    if not named and 1 < len(chunks) < 5 and (meant := _nearest(names[-1], roster)):
        named.append(meant)
        masked[-1] = _mask(chunks[-1])
    return named, masked


def _called(chunk: str, roster: Roster) -> tuple[str, str] | None:
    """The nick that a line opens with, and what is left of its first chunk."""
    if not (match := _CALL.match(chunk)):
        return None
    name = fold(match[1])
    marked = match[0] != match[1]
    if name in roster.nicks:
        nick = name if marked or name not in _common_words()[1] else None
    else:
        nick = _nearest(name, roster, marked=marked)
        # Somebody who has been quiet for long, or was here before us.
        if not nick and (chunk[0] == "@" or chunk[-1] == ":") and _could_be_nick(name):
            nick = name
    return (nick, f"{NICK}{':' * marked} {chunk[match.end() :]}".rstrip()) if nick else None


def _stands_as_nick(name: str, chunks: list[str], index: int) -> bool:
    common, commonest_of_all = _common_words()
    if chunks[index][0] == "@" or (name not in common and len(name) > 2):
        return True
    return index in (0, len(chunks) - 1) and name not in commonest_of_all


def _nearest(name: str, roster: Roster, *, marked: bool = False) -> str | None:
    """The latest nick that the name is short for, or a slip away from."""
    if len(name) < 3 or name in _common_words()[marked] or not _NICK_SHAPE.fullmatch(name):
        return None
    # Shorthand is a common word too: "dont" is not `dont_panic`, nor "yeah," `yeahbuddy`.
    if (spelled := tokenise([name])) and spelled[0] in _common_words()[1] and name.isalpha():
        return None
    initial = name[0]
    for nick in roster.latest(_RECENT_NICKS):
        if initial in nick[:3] and _resembles(name, nick.lstrip("_[]`^{|}"), marked):
            return nick
    return None


def _resembles(name: str, nick: str, marked: bool) -> bool:
    if nick.startswith(name):
        return marked or len(name) > 3 or not nick[3:4].isalpha()
    if len(nick) < 4 or abs(len(nick) - len(name)) > 1 or len(name) < 5 - marked:
        return False
    return not _with_a_letter_dropped(name).isdisjoint(_with_a_letter_dropped(nick))


def _with_a_letter_dropped(word: str) -> set[str]:
    return {word[:index] + word[index + 1 :] for index in range(len(word) + 1)}


def _could_be_nick(name: str) -> bool:
    return name not in _common_words()[0] and bool(_NICK_SHAPE.fullmatch(name))


def _mask(chunk: str) -> str:
    return NICK + chunk[len(chunk.rstrip(".,:?!")) :]


@cache
def _common_words() -> tuple[frozenset[str], frozenset[str]]:
    return commonest(_WORDS_BEFORE_NICKS), commonest(_WORDS_AT_ENDS)
