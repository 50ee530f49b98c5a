"""Reading the log files that IRC clients and bots write."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, tzinfo
from pathlib import Path

from msgspec.structs import replace

from unbraid.logs.export import Export, is_export
from unbraid.logs.grammar import NotALog
from unbraid.logs.log import Log
from unbraid.logs.paths import find_logs
from unbraid.logs.source import STDIN, open_source
from unbraid.logs.tally import Tally
from unbraid.model import Line

__all__ = ["STDIN", "Log", "NotALog", "Tally", "find_logs", "in_order", "open_log", "read_lines"]


@contextmanager
def open_log(
    path: Path,
    *,
    zone: tzinfo | None = None,
    day: date | None = None,
    encoding: str | None = None,
    need_date: bool = True,
) -> Iterator[Log | Export]:
    """Open a file, gzipped or not, or `STDIN`."""
    with open_source(path, encoding) as source:
        if is_export(source.head):
            yield Export(source)
        else:
            yield Log(source, zone=zone, day=day, need_date=need_date)


def read_lines(path: Path) -> Iterator[Line]:
    """The lines of a log, numbered from 1. It needs no date, and time never goes backwards."""
    with open_log(path, need_date=False) as log:
        yield from in_order(log.lines())


def in_order(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines, with time never going back. One late stamp gives way to those after it."""
    lines = iter(lines)
    latest = 0.0
    line = next(lines, None)
    while line:
        following = next(lines, None)
        if following and latest <= following.at < line.at:
            line = replace(line, at=following.at)
        elif line.at < latest:
            line = replace(line, at=latest)
        latest = line.at
        yield line
        line = following
