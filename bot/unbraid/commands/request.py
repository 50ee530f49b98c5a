"""What the chat side knows about someone who asks the bot, frozen at that moment."""

from collections.abc import Mapping

from msgspec import Struct

from unbraid.model import Line


class NickPeriod(Struct, frozen=True):
    """A time throughout which the bot saw one person hold one nick."""

    nick: str
    start: float
    end: float = float("inf")


class Asker(Struct, frozen=True):
    """The person who made a request."""

    key: int
    """Follows this person through nick changes. Whoever takes the nick next gets another."""
    nick: str
    mask: str
    """nick!user@host, for the ignore list alone."""
    account: str | None = None
    nick_periods: tuple[NickPeriod, ...] = ()
    found_here: bool = False
    """Whether they were there when the bot came, and so may never have left since it knew them."""

    def wrote(self, line: Line) -> bool:
        """Whether the line is provably theirs. A matching nick alone proves nothing.

        Names must be the very ones that the server gave, as it may tell similar ones apart.
        """
        if line.relay:
            return False
        if line.account and self.account:
            return line.account == self.account
        return any(
            held.nick == line.nick and held.start <= line.at <= held.end
            for held in self.nick_periods
        )


class SharedChannel(Struct, frozen=True):
    """A channel that the asker and the bot are both in now."""

    is_operator: bool
    closed: bool
    """Whether it is invite-only or has a key."""
    members: frozenset[str]
    last_open: float | None = None
    """The last time at which it was open, or may have been as the bot was away."""


class Request(Struct, frozen=True):
    """Something said to the bot, with all that is known of who said it."""

    network: str
    channel: str | None
    """Where it was said, spelled as in the settings; None in private."""
    text: str
    at: float
    asker: Asker
    shared_channels: Mapping[str, SharedChannel]
    """By channel name, spelled as in the settings."""
    bot_nick: str
    budget: int
    """How many bytes of text fit in one message to this channel or to the asker."""
    relayed: bool = False
    """Whether a relay bot passed it on. `asker` then has no rights and cannot be messaged."""


class Message(Struct, frozen=True):
    """One line for the bot to send: to the asker if `private`, else to the channel."""

    text: str
    private: bool
