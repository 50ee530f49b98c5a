"""What the archive hands out. Times are seconds since the epoch."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Self

from msgspec import Struct

from unbraid.archive.encoding import KINDS, seconds_of
from unbraid.model import SPOKEN, Line, Status, Tag, thread_name, topic_name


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
    pinned: bool = False
    """Whether people settled its tag, which no model may then change."""

    @property
    def threadable(self) -> bool:
        return self.line.kind in SPOKEN and not self.command

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Self:
        """Read a whole row of `lines`."""
        line_id, _, at, nick, text, kind, *extras, closed, command, parent, thread, sure, pin = row
        return cls(
            Line(line_id, seconds_of(at), nick, text, KINDS[kind], *extras, closed == 1),  # type: ignore[call-arg]
            at,
            None if thread is None else Tag(line_id, parent, thread, sure / 100),
            command == 1,
            pin == 1,
        )


class Thread(Struct, frozen=True):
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

    @property
    def name(self) -> str:
        return thread_name(self.id)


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
    thread: Thread
    line: Line
    """The thread's line that matches best."""
    score: float
    coverage: float
    """The share of the query that the thread matches, rare words counting most: 0 to 1."""


class Day(Struct, frozen=True):
    """A UTC day's totals. `answered` includes `solved`, and `asked` includes both."""

    day: date
    lines: int
    asked: int
    answered: int
    solved: int


class Correction(Struct, frozen=True):
    id: int
    at: float
    author: str
    action: str
    line: int
    value: str
    """The new title or status, or the other thread's name."""
    before: list[tuple[int, int | None, bool]]
    """For undoing it: each affected line's id, parent and whether it was pinned."""
    undone_by: str | None = None


class Stay(Struct, frozen=True):
    """A time during which the bot is known to have been in a channel."""

    nick: str
    start: float
    until: float
