"""Who asks in a thread, and where each line stands in it."""

from dataclasses import dataclass, field

from msgspec import Struct

from unbraid.digest.answers import corrects, stands_alone
from unbraid.digest.filler import DULL
from unbraid.digest.speakers import name_of
from unbraid.model import Line
from unbraid.text.bots import Feed, feed_of, is_bot
from unbraid.text.marks import COMMAND

Tokens = tuple[str, ...]

_SMALL_TALK = 5
"""The most tokens in a line such as "good morning, all"."""
_MOST_PEOPLE = 12
_ASKER_LINES = 4
_FOR_ONESELF = frozenset({"i", "my", "anyone", "someone"})
_FOR_ANOTHER = frozenset({"you", "your"})
_AFTER_A_NICK = ((":",), (",",))


class Place(Struct, frozen=True, gc=False):
    """Where a line stands, given only the lines before it. The models read every field."""

    opens: bool
    """Whether it is the asker's first line. All before that is a preamble."""
    by_asker: bool
    by_bot: bool
    stands_alone: bool
    may_answer: bool
    """Whether it stands alone and comes from a helper, who may have called up a bot's text."""
    corrects_previous: bool
    names_asker: bool
    addressed: bool
    follows_asker: bool
    follows_self: bool
    replies_to_asker: bool
    replies_to_opening: bool
    replies_to_previous: bool
    in_feed: bool
    earlier_lines: int
    earlier_by_asker: int
    earlier_by_others: int
    earlier_by_self: int
    telling_words: int
    length: int


PLACE_FIELDS = Place.__struct_fields__


@dataclass(slots=True)
class Cast:
    """A thread's people. The asker is whoever opens it, unless that is only with small talk."""

    asker: str = ""
    account: str | None = None
    has_asked: bool = False
    has_subject: bool = False
    """Whether the asker's small talk names anything, as "wifi is down" does."""
    feed: str | None = None
    """The name of the bot that opened the thread, if one did."""
    opening: int = 0
    lines: int = 0
    asker_lines: tuple[int, ...] = ()
    lines_by: dict[str, int] = field(default_factory=dict)
    previous_line: int = 0
    previous_speaker: str = ""
    helper_called_bot: bool = False
    """Whether the previous line was a helper's `!command`."""

    def place(
        self, line: Line, parent: int | None, tokens: Tokens, by_person: bool = False
    ) -> Place:
        """Take the thread's next line. `by_person` saves time where it is known to be no bot's."""
        speaker = name_of(line.nick)
        telling = len({token for token in tokens if token not in DULL})
        report = None if by_person else feed_of(line.text, line.kind)
        # Only the first line of an announcement may look like one.
        by_bot = report is not None or speaker == self.feed or is_bot(line.nick)
        if by_bot and not self.lines:
            self.feed = speaker
        if line.account and line.account == self.account:
            speaker = self.asker
        if not self.has_asked:
            self._choose_asker(speaker, by_bot, line, tokens)

        asker, lines, lines_by = self.asker, self.lines, self.lines_by
        by_asker, by_self = lines_by.get(asker, 0), lines_by.get(speaker, 0)
        follows_self, follows = self.previous_speaker == speaker, parent == self.previous_line
        alone = stands_alone(line.text, tokens, telling, lines_by)
        called_up = self.helper_called_bot and report in (None, Feed.LOOKUP, Feed.NOTICE)
        place = Place(
            opens=not lines,
            by_asker=speaker == asker,
            by_bot=by_bot,
            stands_alone=alone,
            may_answer=alone and speaker != asker and (called_up or not by_bot),
            corrects_previous=(follows_self or (follows and speaker != asker))
            and corrects(line.text, own_line=follows_self),
            names_asker=asker in line.text.lower(),
            addressed=tokens[1:2] in _AFTER_A_NICK,
            follows_asker=self.previous_speaker == asker,
            follows_self=follows_self,
            replies_to_asker=parent in self.asker_lines,
            replies_to_opening=parent == self.opening,
            replies_to_previous=follows,
            in_feed=self.feed is not None,
            earlier_lines=lines,
            earlier_by_asker=by_asker,
            earlier_by_others=lines - by_asker,
            earlier_by_self=by_self,
            telling_words=telling,
            length=len(tokens),
        )
        if speaker == asker:
            self.asker_lines = (*self.asker_lines[1 - _ASKER_LINES :], line.id)
        if by_self or len(lines_by) < _MOST_PEOPLE:
            lines_by[speaker] = by_self + 1
        self.lines, self.previous_line, self.previous_speaker = lines + 1, line.id, speaker
        self.helper_called_bot = speaker != asker and tokens[:1] == (COMMAND,)
        return place

    def _choose_asker(self, speaker: str, by_bot: bool, line: Line, tokens: Tokens) -> None:
        if not self.lines or (speaker != self.asker and not by_bot and self._takes_over(tokens)):
            self.asker, self.account, self.opening = speaker, line.account, line.id
            self.lines, self.asker_lines, self.lines_by = 0, (), {}
            self.previous_line, self.previous_speaker = 0, ""
        if speaker == self.asker and not by_bot:
            self.has_asked = len(tokens) > _SMALL_TALK
            self.has_subject |= not DULL.issuperset(tokens)

    def _takes_over(self, tokens: Tokens) -> bool:
        """Whether a reply asks for something, and not about what the opener wants."""
        if len(tokens) <= _SMALL_TALK or "?" not in tokens or not _FOR_ANOTHER.isdisjoint(tokens):
            return False
        if self.has_subject:
            return not _FOR_ONESELF.isdisjoint(tokens)
        # One uncommon word may be the opener's nick.
        return len(set(tokens) - DULL) > 1
