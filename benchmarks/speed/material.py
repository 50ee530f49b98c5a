"""Real chat, as much of it as is asked for."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, cycle, islice, zip_longest
from pathlib import Path

from unbraid.config import ChannelDefaults
from unbraid.ingest.admission import Admission
from unbraid.logs import read_lines
from unbraid.model import Kind, Line

PACE = 6
"""Seconds between the lines of a made-up log: a busy day of #ubuntu."""
_TURN = 1500
_MOST_LINES = 150_000


class Material:
    """The messages in some folders' logs. Each log gives `_TURN` lines, and then the next does."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.name = " and ".join(folder.name for folder in folders)
        by_folder = (sorted([*each.glob("*.log"), *each.glob("*.log.gz")]) for each in folders)
        self._logs = [log for logs in zip_longest(*by_folder) for log in logs if log]

    @cached_property
    def _lines(self) -> list[Line]:
        rounds = zip_longest(*map(_turns, self._logs), fillvalue=[])
        return list(islice((x for turns in rounds for x in chain(*turns)), _MOST_LINES))

    def lines(self, count: int, skip: int = 0) -> Iterator[Line]:
        """Over again from the start, if need be."""
        return islice(cycle(self._lines), skip, skip + count)

    def write_log(self, path: Path, count: int, end: float | None = None) -> int:
        """Write a log that ends then, or about now, and return the bytes of chat in it."""
        start, size = int(end or time.time()) - count * PACE, 0
        with path.open("w", encoding="utf-8") as log:
            for number, line in enumerate(self.lines(count)):
                stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(start + number * PACE))
                log.write(f"{stamp}  <{line.nick}> {line.text}\n")
                size += len(line.text.encode())
        return size


def _turns(log: Path) -> Iterator[list[Line]]:
    said = (line for line in read_lines(log) if line.kind is Kind.MESSAGE and line.text.strip())
    # The benchmarks wait until every line is stored, so none may be one that the bot withholds.
    admission = Admission(ChannelDefaults())
    said = (line for line in said if admission.admitted(line, live=True))
    while turn := list(islice(said, _TURN)):
        yield turn


def on_the_wire(line: Line, channel: str) -> bytes:
    return f":{line.nick}!user@host.test PRIVMSG {channel} :{line.text}\r\n".encode()
