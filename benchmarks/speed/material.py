"""Real chat, as much of it as is asked for."""

import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from unbraid.logs import read_lines
from unbraid.model import Kind, Line

PACE = 6
"""Seconds between the lines of a made-up log: a busy day of #ubuntu."""


class Material:
    def __init__(self, folders: list[Path]) -> None:
        logs = [log for folder in folders for log in sorted(folder.glob("*.log"))]
        lines = (line for log in logs for line in read_lines(log))
        self._lines = [x for x in lines if x.kind is Kind.MESSAGE and x.text.strip()]

    def lines(self, count: int, skip: int = 0) -> Iterator[Line]:
        """The logs one after another, and over again if need be."""
        return islice(cycle(self._lines), skip, skip + count)

    def write_log(self, path: Path, count: int) -> int:
        """Write a log that ends about now, and return the bytes of chat in it."""
        start, size = int(time.time()) - count * PACE, 0
        with path.open("w", encoding="utf-8") as log:
            for number, line in enumerate(self.lines(count)):
                stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(start + number * PACE))
                log.write(f"{stamp}  <{line.nick}> {line.text}\n")
                size += len(line.text.encode())
        return size


def on_the_wire(line: Line, channel: str) -> bytes:
    return f":{line.nick}!user@host.test PRIVMSG {channel} :{line.text}\r\n".encode()
