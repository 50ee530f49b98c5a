"""What the archive hands out. Times are seconds since the epoch."""

from datetime import date
from typing import NamedTuple

from msgspec import Struct

from unbraid.model import SPOKEN, Digest, Line, Source, Status, Tag, thread_name, topic_name


class ChannelName(Struct, frozen=True, order=True):
    network: str
    channel: str


class Entry(Struct, frozen=True, gc=False):
    """A line with its place in the archive."""

    line: Line
    position: int
    """Orders the channel's lines, where their times are equal too."""
    tag: Tag | None = None
    command: bool = False
    """Whether it was a command to the bot."""
    inferred: bool = False
    """Whether `line.closed` follows the channel's mode marks, as nobody saw or stated it."""

    @property
    def threadable(self) -> bool:
        return self.line.kind in SPOKEN and not self.command

    @property
    def pinned(self) -> bool:
        """Whether people placed it, which no model may then change."""
        return self.tag is not None and self.tag.source is Source.PERSON


class Thread(Struct, frozen=True):
    """A thread's digest, with the lines that it quotes in place of their ids."""

    id: int
    """The id of its first line."""
    at: float
    last_at: float
    size: int
    status: Status
    title: str
    question: Line | None
    answer: Line | None
    first_answer: Line | None
    worth: float = 0.0
    key: tuple[Line, ...] = ()
    outcome: Line | None = None
    feed: bool = False
    gist: tuple[int, ...] | None = None
    """By id, as only a summary quotes these."""

    @property
    def name(self) -> str:
        return thread_name(self.id)

    @property
    def digest(self) -> Digest:
        """The same, with the ids of its lines."""
        names = set(Digest.__struct_fields__) - {"thread"}
        fields = {name: getattr(self, name) for name in names}
        fields |= {name: value.id for name, value in fields.items() if isinstance(value, Line)}
        fields["key"] = tuple(line.id for line in self.key)
        return Digest(self.id, **fields)


class Stretch(Struct, frozen=True):
    """A topic, with what was said in it."""

    id: int
    """The id of its first line."""
    at: float
    last_at: float
    size: int
    title: str
    people: tuple[str, ...]
    """Whoever said most comes first."""
    threads: tuple[int, ...]
    """The largest comes first."""

    @property
    def name(self) -> str:
        return topic_name(self.id)


class Hit(Struct, frozen=True):
    """A thread that a search found."""

    thread: Thread
    line: Line
    """The thread's line that matches best."""
    score: float
    coverage: float
    """The share of the query that the thread matches, rare words counting most: 0 to 1."""


class Results(Struct, frozen=True):
    """One page of a search."""

    hits: list[Hit]
    total: int
    """How many threads match, on all pages. It is beyond this page if there is another."""
    is_exact: bool
    """If not, there are at least so many."""


class SharedLink(Struct, frozen=True):
    """A web address, with the line and the thread in which somebody gave it."""

    url: str
    line: Line
    thread: Thread


class OpenQuestion(Struct, frozen=True):
    """What an open thread asks."""

    thread: int
    title: str
    line: Line
    by_newcomer: bool
    worth: float
    retitled: bool
    gist: tuple[int, ...] | None


class Day(Struct, frozen=True):
    """A UTC day's totals. `answered` includes `solved`, and `asked` includes both."""

    day: date
    lines: int
    asked: int
    answered: int
    solved: int


class Placement(NamedTuple):
    """Where a line stood before a correction."""

    line: int
    parent: int | None
    pinned: bool


class Correction(Struct, frozen=True):
    """One change that a person made to the threads."""

    id: int
    at: float
    author: str
    action: str
    line: int
    value: str
    """The new title or status, or the other thread's name."""
    before: list[Placement]
    """The lines that undoing it puts back. For a title: those that have left its thread since."""
    undone_by: str | None = None


class State(Struct, frozen=True):
    """What a writer needs to know of a channel, to tell whether what it remembers still holds."""

    revision: int
    """Raised by every change but an append."""
    rewrites: int
    """Raised by those changes after which a pipeline must read its history again."""
    last_position: int
    last_id: int
    """The last id that was given to a line of any channel."""


class Stay(Struct, frozen=True):
    """A time during which the bot is known to have been in a channel."""

    nick: str
    """Empty if the bot saw none of it, as when a server's history has filled a gap."""
    start: float
    until: float


class ModeMark(Struct, frozen=True):
    """What is known of whether a channel was closed at one position. It names nobody."""

    position: int
    sign: str
    """A change, such as `+k-i`, or a word of `ingest.closed_periods.timeline.Sighting`."""


class Period(Struct, frozen=True):
    """The latest closed period, from where the bot has watched it without a break."""

    start: int
    after_id: int
    """Its lines have higher ids. Times would not do alone, as a clock can jump."""

    def holds(self, entry: Entry) -> bool:
        return entry.line.closed and entry.position >= self.start and entry.line.id > self.after_id

    def audience(self, entry: Entry) -> tuple[bool, bool]:
        """Lines that differ in this are shown to different people."""
        return entry.line.closed, self.holds(entry)


class ServerIdentity(Struct, frozen=True):
    """Where a server was reached, and what it said of itself."""

    host: str
    port: int
    own_name: str = ""
    network_name: str = ""
    """Its `NETWORK` token, which small servers may lack."""
