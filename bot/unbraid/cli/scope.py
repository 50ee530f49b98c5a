"""Choosing the archive, and the channels and time in it, for the commands that work on it."""

import functools
import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from unbraid import config
from unbraid.archive import Archive, ChannelName, ChannelReader, upkeep
from unbraid.archive.connections import explained
from unbraid.cli.options import archive_option, config_option
from unbraid.config import Settings, same_name
from unbraid.errors import UnbraidError
from unbraid.text.spans import ALL_TIME, Span, parse_period

Command = Callable[..., None]


@dataclass(frozen=True)
class Scope:
    """The open archive, and the `--network` and `--channel` that narrow it."""

    archive: Archive
    settings: Settings
    network: str | None
    channel: str | None

    def channels(self) -> list[ChannelName]:
        known = self.archive.channels()
        chosen = [
            name
            for name in known
            if same_name(name.network, self.network or name.network)
            and same_name(name.channel, self.channel or name.channel)
        ]
        if not chosen and (self.network or self.channel):
            wanted = " on ".join(filter(None, (self.channel, self.network)))
            listed = ", ".join(f"{name.channel} on {name.network}" for name in known)
            raise UnbraidError(f"the archive has no {wanted}; it has {listed or 'no channel'}")
        return chosen

    def only_network(self) -> str:
        networks = sorted({name.network for name in self.channels()})
        if len(networks) != 1:
            raise UnbraidError(f"give --network: the archive has {', '.join(networks) or 'none'}")
        return networks[0]

    def channel_of(self, line: int) -> ChannelName:
        name = self.archive.channel_of(line)
        if name is None or name not in self.channels():
            raise UnbraidError(f"there is no line or thread {line} here")
        return name

    def reader(self, name: ChannelName) -> AbstractContextManager[ChannelReader]:
        """The channel as the operator sees it: whole, and with no deadline."""
        return self.archive.reader(
            name.network, name.channel, closed="all", seconds=None, settings=self.settings
        )

    def readers(self) -> Iterator[ChannelReader]:
        for name in self.channels():
            with self.reader(name) as reader:
                yield reader


def with_archive(command: Command) -> Command:
    """Adds the options that choose the archive, and passes a `Scope` first."""

    @config_option
    @archive_option
    @functools.wraps(command)
    def scoped(
        config_path: Path | None,
        archive_path: Path | None,
        network: str | None = None,
        channel: str | None = None,
        **rest: Any,
    ) -> None:
        settings = config.load(config_path)
        with Archive.open(archive_path or settings.archive) as archive, blaming_damage(archive):
            command(Scope(archive, settings, network, channel), **rest)

    return scoped


@contextmanager
def blaming_damage(archive: Archive) -> Iterator[None]:
    """Report damage to the archive, if it has any, in place of an error that nobody expected.

    A damaged page can give a row of nonsense, which fails far from SQLite and in any way.
    """
    try:
        # An error in a loop over `Scope.readers` never passes through the reader's own `with`.
        with explained(archive.path):
            yield
    except (UnbraidError, click.ClickException, click.Abort, OSError):
        raise
    except Exception:
        if faults := upkeep.damage(archive):
            raise UnbraidError(f"the archive is damaged: {faults[0]}") from None
        raise


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Take a request to terminate as Ctrl-C is taken, so that a partial file is removed."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def with_network(command: Command) -> Command:
    """As `with_archive`, with `--network`."""
    option = click.option("--network", metavar="NAME", help="Only this network.")
    return option(with_archive(command))


def with_scope(command: Command) -> Command:
    """As `with_network`, with `--channel`."""
    option = click.option("--channel", metavar="'#NAME'", help="Only this channel.")
    return option(with_network(command))


def with_span(command: Command) -> Command:
    """Adds `--since` and `--until`, and passes them as `span`."""

    @click.option("--since", metavar="WHEN", help="Like 2h, yesterday, 2026 or 2026-03-01 (UTC).")
    @click.option("--until", metavar="WHEN", help="The same; a day is included whole.")
    @functools.wraps(command)
    def spanned(*scope: Scope, since: str | None, until: str | None, **rest: Any) -> None:
        first, last = _span("--since", since), _span("--until", until)
        command(*scope, span=Span(first.start, last.end or last.start), **rest)

    return spanned


def _span(option: str, text: str | None) -> Span:
    if span := ALL_TIME if text is None else parse_period(text, time.time()):
        return span
    raise UnbraidError(f"{option} {text!r} is not a time like 2h, yesterday or 2026-03-01")


class LineId(click.ParamType[int]):
    """A line's number, or a thread's name, which holds the number of a line in it."""

    name = "line"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if found := re.fullmatch(r"[tT]?([0-9]{1,15})", str(value)):
            return int(found[1])
        raise click.BadParameter(f"{value!r} is not a thread like t41 or a line's number")
