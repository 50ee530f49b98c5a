"""The words that people watch for in one channel."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import delete, insert, select, update

from unbraid.archive.schema import channels, watches
from unbraid.archive.sql import by_name
from unbraid.archive.store.part import StorePart


class Watch(Struct, frozen=True):
    """One person's wish to hear of threads about some words. It has an account or a visit."""

    words: str
    at: float
    nick: str
    """What they were called then, so that forgetting the nick finds it."""
    account: str | None = None
    visit: str | None = None
    """Names one stay of theirs within the bot's sight."""


class Watches(StorePart):
    """Stores the channel's watches."""

    def all(self) -> list[Watch]:
        """The oldest first."""
        ours = select(watches).where(watches.c.channel == self._channel).order_by(watches.c.at)
        return [by_name(Watch, row) for row in self._run(ours)]

    def add(self, watch: Watch) -> None:
        self._run(insert(watches).values(channel=self._channel, **asdict(watch)))

    def remove(self, removed: Iterable[Watch]) -> None:
        for watch in removed:
            same = (
                watches.c[name] == getattr(watch, name) for name in ("words", "account", "visit")
            )
            self._run(delete(watches).where(watches.c.channel == self._channel, *same))

    def erase(self, erased: Iterable[Watch]) -> None:
        """Remove them, and have the next scrub clear their words from the file."""
        if erased := list(erased):
            self.remove(erased)
            due = update(channels).values(unscrubbed=True, revision=channels.c.revision + 1)
            self._run(due.where(channels.c.id == self._channel))
