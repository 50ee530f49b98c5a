"""Reading changes of channel modes, and those that close a channel: invite-only, and a key."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

CLOSING_MODES = frozenset("ik")


class ModeChange(NamedTuple):
    adding: bool
    letter: str
    argument: str | None


def is_mode_word(word: str) -> bool:
    return re.fullmatch(r"[+-][\w+-]*", word) is not None


def mode_changes(
    words: Iterable[str], with_argument: str = "qaohvbeIk", with_argument_if_set: str = "lfj"
) -> Iterator[ModeChange]:
    """Each change in `+ok ana sesame`, or in `+o ana +k sesame`, which means the same.

    A server says which of its modes take an argument. A log does not, so it gets the usual ones.
    """
    words = iter(words)
    for word in filter(is_mode_word, words):
        for sign, letters in re.findall(r"([+-])(\w+)", word):
            adding = sign == "+"
            for letter in letters:
                takes_one = letter in with_argument or (adding and letter in with_argument_if_set)
                yield ModeChange(adding, letter, next(words, None) if takes_one else None)


def closing_change(modes: str) -> str:
    """What a change does to the closing modes, in order: `+nk-i sesame` gives `+k-i`."""
    changes = (each for each in mode_changes(modes.split()) if each.letter in CLOSING_MODES)
    return "".join(("+" if each.adding else "-") + each.letter for each in changes)
