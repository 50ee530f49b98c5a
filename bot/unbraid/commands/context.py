"""All that a command is given."""

import re
from collections.abc import Mapping
from functools import cached_property, partial

from msgspec import Struct

from unbraid.archive import ChannelReader, Entry, Stretch, Thread
from unbraid.commands.access import Access
from unbraid.commands.corrections import AskerCorrections
from unbraid.commands.delivery import CHANNEL_PAGE, PRIVATE_PAGE
from unbraid.commands.layout import lay_out, pieces_of, rows_of, size
from unbraid.commands.own_lines import OwnLines
from unbraid.commands.reply import CommandHelp, Refusal, Reply, Row, UsageError
from unbraid.commands.request import Asker, Request
from unbraid.commands.unread import Unread
from unbraid.commands.watches import OwnWatches
from unbraid.config import ChannelDefaults
from unbraid.model import topic_name
from unbraid.permalinks import thread_url, topic_url
from unbraid.text.nicks import fold
from unbraid.text.spans import Span, parse_period

_THREAD = re.compile(r"t?([0-9]{1,12})", re.IGNORECASE)
_TOPIC = re.compile(r"s([0-9]{1,12})", re.IGNORECASE)
_OWN_LINES, _OWN_NICKS = 100, 4
_ROOM_FOR_BREAKS = 12
_NARROWEST = 120


class BotInfo(Struct, frozen=True):
    """What the bot may say of itself to anyone."""

    nick: str
    operator: str
    retention: str
    """How long lines are kept on this network, as in "kept ..."."""
    commands: Mapping[str, CommandHelp]
    """Those that are on where the asker is."""
    in_trouble: bool
    """Whether the archive is refusing new lines."""
    all_public: bool
    """Whether `serve --public` is showing every channel to anyone, whatever the settings say."""


class Context:
    """One person's question about one channel that they are in now."""

    def __init__(
        self,
        request: Request,
        access: Access,
        *,
        bot: BotInfo,
        corrections: AskerCorrections,
        own_lines: OwnLines,
        watches: OwnWatches,
        unread: Unread | None,
        private: bool,
        base_url: str | None,
    ) -> None:
        self.asker: Asker = request.asker
        self.now = request.at
        self.channel = access.channel
        """None only for a command that works `anywhere`."""
        self.settings: ChannelDefaults = access.settings
        self.bot = bot
        self.corrections = corrections
        self.own_lines = own_lines
        self.watches = watches
        self._private = private
        self._request, self._access = request, access
        self._unread, self._base_url = unread, base_url

    @property
    def reader(self) -> ChannelReader:
        """This channel, as far as the asker may see it."""
        return self._access.reader

    @property
    def is_current(self) -> bool:
        """Whether `reader` has the latest lines, which in a flood it may not."""
        return self._access.is_current

    @property
    def is_operator(self) -> bool:
        return self._access.shared_channel.is_operator

    @property
    def private(self) -> bool:
        """Whether the reply goes to the asker alone."""
        return self._private

    def is_here(self, nick: str) -> bool:
        return fold(nick) in self._folded_members

    @cached_property
    def _folded_members(self) -> set[str]:
        return {fold(member) for member in self._access.shared_channel.members}

    # Reading arguments

    def line(self, word: str) -> int:
        """The number in `41` or `t41`."""
        if found := _THREAD.fullmatch(word):
            return int(found[1])
        raise UsageError

    def thread(self, word: str = "") -> Thread:
        """The thread named `t41`; with no name, the one that the asker last spoke in."""
        if word:
            return self._access.thread(self.line(word))
        if thread := self.own_thread():
            return thread
        raise UsageError

    def own_entries(self) -> list[Entry]:
        """The asker's latest lines of every kind, newest first.

        They include all under the present nick, which is enough to read by. For rights, ask
        `asker.wrote`.
        """
        asker, latest = self.asker, partial(self.reader.latest, limit=_OWN_LINES)
        found = latest(nick=asker.nick)
        for nick in {held.nick for held in asker.nick_periods[-_OWN_NICKS:]} - {asker.nick}:
            found += [entry for entry in latest(nick=nick) if asker.wrote(entry.line)]
        if asker.account:
            found += latest(account=asker.account)
        return sorted(set(found), key=lambda entry: -entry.position)

    def own_thread(self, since: float = 0) -> Thread | None:
        """The thread that the asker last spoke in."""
        spoken = (e.line.id for e in self.own_entries() if e.tag and e.line.at >= since)
        return next(map(self.reader.thread, spoken), None)

    def topic(self, word: str) -> Stretch:
        """The topic named `s41`."""
        if not (found := _TOPIC.fullmatch(word)):
            raise UsageError
        if topic := self.reader.topic(int(found[1])):
            return topic
        raise Refusal(f"There is no topic {topic_name(int(found[1]))} here.")

    def span(self, words: str) -> Span:
        """The time named `2h`, `yesterday`, `2026-03-01` or `2026`. With `since`, up to now."""
        bare = words.lower().removeprefix("since").lstrip(" :")
        if span := parse_period(bare, self.now):
            return span if bare == words.lower() else Span(span.start)
        raise UsageError

    def since(self, words: str) -> Span:
        """From the start of that span until now."""
        return Span(self.span(words).start)

    # Writing the reply

    @property
    def width(self) -> int:
        """How many bytes are sure to fit on one line of the reply."""
        taken = size(self.more_hint) + _ROOM_FOR_BREAKS
        return max(_NARROWEST, self._request.budget - taken)

    def lines_left(self, reply: Reply) -> int:
        """How many more lines the first page has room for after this much of a reply."""
        height = PRIVATE_PAGE if self._private else CHANNEL_PAGE
        return height - len(lay_out(pieces_of(reply), height, self.width, str)[0])

    @property
    def more_hint(self) -> str:
        return f" ({self.spell('more')})"

    def spell(self, call: str) -> str:
        """A command as the asker would type it: `!show t41`."""
        if call.partition(" ")[0] in self.settings.disabled:
            return f"/msg {self.bot.nick} {call}"
        return self.settings.prefix + call

    def link(self, to: Thread | Stretch | int | None) -> str:
        """Its permanent address on the web, or "" if there is none or the channel is closed."""
        if not (to and self._base_url) or self._access.shared_channel.closed:
            return ""
        if isinstance(to, Stretch):
            return topic_url(to.id, self._base_url)
        return thread_url(to.id if isinstance(to, Thread) else to, self._base_url)

    def unread(self) -> list[Row]:
        """What was left of the asker's last reply here, if they may still see it."""
        if not (self._unread and self._unread.pieces):
            return []
        if self._unread.conditions != self._access.conditions:
            raise Refusal("The log has changed since. Please ask again.")
        self._private |= self._unread.private
        return rows_of(self._unread.pieces)
