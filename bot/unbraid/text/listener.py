"""Turning one channel's lines into utterances."""

from collections.abc import Sequence

from msgspec import Struct

from unbraid.model import SPOKEN, Kind, Line
from unbraid.text.addressing import find_addressees
from unbraid.text.bots import Feed, feed_of, is_bot
from unbraid.text.formatting import strip_formatting
from unbraid.text.nicks import fold
from unbraid.text.relays import Form, Relayed, is_named_as_relay, readings
from unbraid.text.roster import MEMORY, Roster
from unbraid.text.sentences import first_and_last
from unbraid.text.utterance import Utterance
from unbraid.text.weights import unit_vector
from unbraid.text.words import is_correction, split, tokenise

_QUOTING = 20
"""Who spoke in their own name this few lines ago is quoting, and no bridge."""
_FEED_LINES = 30
"""For this many lines, a feed can go on with an announcement."""


class _Announcement(Struct, frozen=True):
    feed: Feed
    nick: str
    first_word: str
    when: int


class Listener:
    """Follows one channel. What it makes of a line depends on the last `roster.MEMORY` only."""

    def __init__(self) -> None:
        self._roster = Roster()
        self._last_feed: _Announcement | None = None

    def hear(self, lines: Sequence[Line]) -> list[Utterance]:
        """One utterance for each spoken line. Pass the other lines too: they say who is around."""
        # Each step is done for all the lines in turn, which keeps its tables in the CPU's cache.
        spoken = [line for line in lines if line.kind in SPOKEN]
        texts = [strip_formatting(line.text) for line in spoken]
        chunks = [split(text) for text in texts]
        tokens = [tokenise(each) for each in chunks]
        feeds = [feed_of(text, line.kind) for text, line in zip(texts, spoken, strict=True)]
        read = zip(texts, chunks, tokens, feeds, strict=True)
        utterances = []
        for line in lines:
            if line.kind in SPOKEN:
                utterances.append(self._utterance(line, *next(read)))
            elif line.kind is Kind.NICK:
                self._roster.rename(line)
            elif line.kind is Kind.JOIN:
                self._roster.see(fold(line.nick))
        return utterances

    def _utterance(
        self, line: Line, text: str, chunks: list[str], tokens: tuple[str, ...], feed: Feed | None
    ) -> Utterance:
        roster = self._roster
        roster.advance()
        nick, folded, words = line.nick, fold(line.nick), tokens
        if line.relay or not text.startswith(("<", "[", "(")):
            roster.hear(folded)
        elif relayed := self._relayed(folded, text, feed):
            nick, folded, text = relayed.nick, fold(relayed.nick), relayed.text
            chunks, feed = split(text), feed_of(text)
            words = tokenise(chunks)
        if chunks:
            feed = self._follow_feed(feed, nick, chunks[0])
        speaker = roster.speaker(folded)
        # A commit's `project:` addresses nobody, and its author is not being spoken to.
        is_announcement = feed and feed not in (Feed.LOOKUP, Feed.NOTICE)
        named, words = ([], words) if is_announcement else find_addressees(chunks, words, roster)
        first, last = first_and_last(words)
        return Utterance(
            line=line,
            speaker=speaker,
            addressees=roster.meant_by(named, speaker) if named else (),
            words=words,
            terms=unit_vector(words),
            first=first,
            last=last,
            from_bot=feed is not None or is_bot(nick),
            is_correction=is_correction(chunks),
            tokens=tokens,
            nick=nick,
            text=text,
            feed=feed,
        )

    def _relayed(self, sender: str, text: str, feed: Feed | None) -> Relayed | None:
        """Whose line this is, if a bridge that no setting names passed it on. Notes the nicks."""
        roster = self._roster
        found = readings(text)
        if not found or found[0].form is Form.BARE or (feed and found[0].form is not Form.ANGLED):
            roster.hear(sender)
            return None
        relayed, author = found[0], fold(found[0].nick)
        roster.see(sender)
        roster.see(author)
        has_several_authors = roster.note_relayed(sender, author)
        if is_named_as_relay(sender) and not roster.spoke_within(sender, _QUOTING):
            return relayed
        # People quote and paste in the same forms. A bridge's authors never speak for
        # themselves, and it seldom does.
        if roster.spoke_within(author, MEMORY) or "=" in author:
            return None
        if relayed.form is Form.ANGLED:
            return None if roster.spoke_within(sender, _QUOTING) else relayed
        return relayed if has_several_authors and not roster.spoke_within(sender, MEMORY) else None

    def _follow_feed(self, feed: Feed | None, nick: str, first_word: str) -> Feed | None:
        """The line's feed. A commit's message has no shape, but starts as its heading did."""
        now, last = self._roster.now, self._last_feed
        if feed:
            self._last_feed = _Announcement(feed, nick, first_word, now)
        elif last and last.nick == nick and last.first_word == first_word:
            return last.feed if now - last.when <= _FEED_LINES else None
        return feed
