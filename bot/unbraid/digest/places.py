"""Who asks in a thread, and where each line stands in it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from unbraid.digest.filler import dull_words
from unbraid.model import Line
from unbraid.text.bots import is_bot
from unbraid.text.formatting import strip_formatting
from unbraid.text.nicks import fold

Tokens = tuple[str, ...]
Place = tuple[int, ...]

FEATURES = (
    "opens",
    "by_asker",
    "by_bot",
    "names_asker",
    "addressed",
    "follows_asker",
    "follows_self",
    "replies_to_asker",
    "replies_to_opening",
    "replies_to_previous",
    "earlier_lines",
    "earlier_by_asker",
    "earlier_by_others",
    "earlier_by_self",
    "length",
)
"""What a `Place` holds, in order. It is a plain tuple because every line needs one."""
OPENS, BY_ASKER = FEATURES.index("opens"), FEATURES.index("by_asker")

_SMALL_TALK = 5
"""The most tokens in a line such as "good morning, all"."""
_MOST_PEOPLE = 12
_ASKER_LINES = 4
_FOR_ONESELF = frozenset({"i", "my", "anyone", "someone"})
_FOR_ANOTHER = frozenset({"you", "your"})
_AFTER_A_NICK = ((":",), (",",))
_NICK_ENDING = re.compile(r"(?<=\w)(?:\|.*|\[.*\]|[_-](?:away|afk|work|home))?[_`^]*$")
_RELAYED = re.compile(r"<[^<>]{1,40}>(?= )")


@dataclass(slots=True)
class Cast:
    """A thread's people. The asker is whoever opens it, unless that is only with small talk."""

    asker: str = ""
    account: str | None = None
    has_asked: bool = False
    has_subject: bool = False
    """Whether the asker's small talk names anything, as "wifi is down" does."""
    opening: int = 0
    lines: int = 0
    asker_lines: tuple[int, ...] = ()
    lines_by: dict[str, int] = field(default_factory=dict)
    previous_line: int = 0
    previous_speaker: str = ""

    def place(self, line: Line, parent: int | None, tokens: Tokens) -> Place:
        """Take the thread's next line. One that `opens` makes all before it a preamble."""
        speaker, by_bot = _speaker(line.nick)
        if "<" in line.text[:4] and (author := _RELAYED.match(strip_formatting(line.text))):
            speaker, by_bot = author[0], False
        if line.account and line.account == self.account:
            speaker = self.asker
        if not self.has_asked:
            self._choose_asker(speaker, by_bot, line, tokens)

        asker, lines, lines_by = self.asker, self.lines, self.lines_by
        by_asker, by_self = lines_by.get(asker, 0), lines_by.get(speaker, 0)
        place = (
            not lines,
            speaker == asker,
            by_bot,
            asker in line.text.lower(),
            tokens[1:2] in _AFTER_A_NICK,
            self.previous_speaker == asker,
            self.previous_speaker == speaker,
            parent in self.asker_lines,
            parent == self.opening,
            parent == self.previous_line,
            lines,
            by_asker,
            lines - by_asker,
            by_self,
            len(tokens),
        )
        if speaker == asker:
            self.asker_lines = (*self.asker_lines[1 - _ASKER_LINES :], line.id)
        if by_self or len(lines_by) < _MOST_PEOPLE:
            lines_by[speaker] = by_self + 1
        self.lines, self.previous_line, self.previous_speaker = lines + 1, line.id, speaker
        return place

    def _choose_asker(self, speaker: str, by_bot: bool, line: Line, tokens: Tokens) -> None:
        if not self.lines or (speaker != self.asker and not by_bot and self._takes_over(tokens)):
            self.asker, self.account, self.opening = speaker, line.account, line.id
            self.lines, self.asker_lines, self.lines_by = 0, (), {}
            self.previous_line, self.previous_speaker = 0, ""
        if speaker == self.asker and not by_bot:
            self.has_asked = len(tokens) > _SMALL_TALK
            self.has_subject |= not dull_words().issuperset(tokens)

    def _takes_over(self, tokens: Tokens) -> bool:
        """Whether a reply asks for something, and not about what the opener wants."""
        if len(tokens) <= _SMALL_TALK or "?" not in tokens or not _FOR_ANOTHER.isdisjoint(tokens):
            return False
        if self.has_subject:
            return not _FOR_ONESELF.isdisjoint(tokens)
        # One uncommon word may be the opener's nick.
        return len(set(tokens) - dull_words()) > 1


@lru_cache(maxsize=1024)
def _speaker(nick: str) -> tuple[str, bool]:
    """The name that `ana`, `Ana_` and `ana|away` share, and whether it is a bot's."""
    return _NICK_ENDING.sub("", fold(nick), count=1), is_bot(nick)
