"""The frozen values that every layer shares."""

from enum import IntEnum, StrEnum

from msgspec import Struct

HISTORY = 1200
"""How many spoken lines a restart replays. No algorithm's state may reach further back."""


class Kind(StrEnum):
    MESSAGE = "message"
    ACTION = "action"
    NOTICE = "notice"
    JOIN = "join"
    PART = "part"
    QUIT = "quit"
    NICK = "nick"
    KICK = "kick"
    TOPIC = "topic"
    MODE = "mode"


SPOKEN = frozenset({Kind.MESSAGE, Kind.ACTION, Kind.NOTICE})
"""The kinds of line that belong to threads."""


class Line(Struct, frozen=True, gc=False):
    """One thing that happened in a channel.

    Ids are unique but need not rise: an import can fill in the past.
    """

    id: int
    """Its id in the archive, or its number in a file; 0 until it has either."""
    at: float
    """Seconds since the epoch."""
    nick: str
    text: str = ""
    """What was said; or the reason, the new nick, the new topic, or the modes."""
    kind: Kind = Kind.MESSAGE
    target: str | None = None
    """Who was kicked."""
    account: str | None = None
    """The services account that the server vouched for."""
    relay: str | None = None
    """The relay bot that passed the line on for `nick`."""
    msgid: str | None = None
    reply_to: str | None = None
    """The `msgid` of the line that the sender marked this as a reply to."""
    closed: bool = False
    """Whether the channel was invite-only or had a key."""
    relayed_as: str | None = None
    """The relay bot's own text, which can be read in several ways. Never stored, so it is last."""


class Source(IntEnum):
    """Who decided a tag. A lower source never overwrites a higher one."""

    LIVE = 0
    REFINED = 1
    REPLY_TAG = 2
    """The sender's client marked the line as a reply."""
    PERSON = 3


class Tag(Struct, frozen=True, gc=False):
    """Where a spoken line belongs. A thread is known by the id of its first line."""

    line: int
    parent: int | None
    thread: int
    confidence: float = 1.0
    source: Source = Source.LIVE


class Status(StrEnum):
    CHAT = "chat"
    OPEN = "open"
    ANSWERED = "answered"
    SOLVED = "solved"


class Digest(Struct, frozen=True, gc=False):
    """What a thread has come to so far. Its lines are given by id."""

    thread: int
    status: Status
    title: str
    size: int
    question: int | None = None
    answer: int | None = None
    """The best answer."""
    first_answer: int | None = None
    worth: float = 0.0
    """How sorry a regular would be to miss it, from 0 to 2."""
    key: tuple[int, ...] = ()
    """The lines that tell most of it, the best first."""
    outcome: int | None = None
    """The line that says how it ended."""
    feed: bool = False
    """Whether a bot's announcement opened it."""
    gist: tuple[int, ...] | None = None
    """The line that states its subject, then those that make sense after it, the best first.

    A bot's line that gives its ticket's title may come last.
    It is empty if no line states the subject, and None unless the thread was digested whole.
    """


class Topic(Struct, frozen=True, gc=False):
    """A stretch of the channel, from its first line up to the next topic's."""

    first_line: int
    at: float
    title: str


def thread_name(thread: int) -> str:
    return f"t{thread}"


def meeting_name(meeting: int) -> str:
    return f"m{meeting}"


def topic_name(topic: int) -> str:
    return f"s{topic}"
