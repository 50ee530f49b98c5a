"""The links that a feed's format settles, and that need no model."""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from unbraid.text.bots import is_detail, is_headline
from unbraid.text.links import link_spans
from unbraid.text.marks import URL
from unbraid.text.utterance import Utterance

_LONGEST_PAUSE = 120
"""Seconds between the lines of one announcement."""
_MEMORY = 100
_FEWEST_LINKS = 3
"""Who posts so many lines with links, and no others, is a feed whatever its format."""


class _PastLine(Struct, frozen=True, gc=False):
    speaker: str
    at: float
    text: str
    from_bot: bool
    is_announcement: bool


class Announcements:
    """Follows one channel. A headline starts a thread, and its details follow it."""

    def __init__(self) -> None:
        self._newest_first: deque[_PastLine] = deque(maxlen=_MEMORY)

    def parent_age(self, utterance: Utterance) -> int | None:
        """Take the next line. How many lines back its parent is, 0 for a headline, or None."""
        age = self._by_format(utterance) if utterance.feed else self._by_link(utterance)
        self._newest_first.appendleft(
            _PastLine(
                speaker=utterance.speaker,
                at=utterance.line.at,
                text=utterance.text,
                from_bot=utterance.from_bot,
                is_announcement=age is not None,
            )
        )
        return age

    def _by_format(self, new: Utterance) -> int | None:
        opens = is_headline(new.text)
        if not opens and not is_detail(new.text):
            return None
        own = self._lines_of(new.speaker)
        # Somebody who mostly chats is pasting the line, and is left to the model.
        if 2 * sum(heard.from_bot for heard in own.values()) < len(own):
            return None
        if opens:
            return 0
        if own and own[age := min(own)].is_announcement and _follows(new, own[age]):
            return age
        return None

    def _by_link(self, new: Utterance) -> int | None:
        """For a feed of unknown format, each link is a thread. A prompt line may be an answer."""
        recent = self._newest_first
        if URL not in new.words or new.addressees or not recent:
            return None
        if _follows(new, recent[0]):
            return None
        links = {age: _link(heard.text) for age, heard in self._lines_of(new.speaker).items()}
        if len(links) < _FEWEST_LINKS or not all(links.values()):
            return None
        return next((age for age, link in links.items() if link == _link(new.text)), 0)

    def _lines_of(self, speaker: str) -> dict[int, _PastLine]:
        """By how many lines back they are, newest first."""
        recent = enumerate(self._newest_first, 1)
        return {age: heard for age, heard in recent if heard.speaker == speaker}


def announcement_links(utterances: Sequence[Utterance]) -> dict[int, int]:
    """The parents that `Announcements` settles, by index. A headline is its own parent."""
    ages = map(Announcements().parent_age, utterances)
    return {place: place - age for place, age in enumerate(ages) if age is not None}


def _follows(new: Utterance, old: _PastLine) -> bool:
    return new.line.at - old.at <= _LONGEST_PAUSE


def _link(text: str) -> str | None:
    return next((text[start:end] for start, end in link_spans(text)), None)
