"""Reading the log files that IRC clients and bots write."""

import re
from collections.abc import Iterator
from pathlib import Path

from unbraid.model import Kind, Line
from unbraid.text.decoding import LEGACY_BYTES

_STAMP = re.compile(r"\[(\d\d):(\d\d)(?::(\d\d))?\] ")
_NICK = r"(?P<nick>\S+?(?:\] \S*)?)"
_SHAPES = [
    (kind, re.compile(pattern))
    for kind, pattern in [
        (Kind.MESSAGE, r"<(?P<nick>[^>]+)> ?(?P<text>.*)"),
        (Kind.NOTICE, r"-(?P<nick>[^\s:]+)(?::\S+)?- (?P<text>.*)"),
        (Kind.JOIN, rf"=== {_NICK} +(?:\[.*\] +has joined \S+|entered the room\.) *"),
        (Kind.PART, rf"=== {_NICK} +\[.*?\] +has left \S+ \[(?P<text>.*)\] *"),
        (Kind.PART, rf"=== {_NICK} left the room\. *"),
        (Kind.QUIT, rf"=== {_NICK} left the room \((?:quit: )?(?P<text>.*)\)\. *"),
        (Kind.NICK, rf"=== {_NICK} +is now known as (?P<text>.*)"),
        (Kind.MODE, r"=== mode/\S+ \[(?P<text>.*)\] +by (?P<nick>\S+) *"),
        (Kind.TOPIC, r"=== \.\.\[topic/[^:]+:(?P<nick>\S+)\] : (?P<text>.*)"),
        (Kind.KICK, r"=== (?P<target>\S+) was kicked off \S+ by (?P<nick>\S+) \((?P<text>.*)\)"),
        (Kind.ACTION, rf"(?:===| ?\*) {_NICK}(?: (?P<text>.*))?"),
    ]
]


def read_lines(path: Path) -> Iterator[Line]:
    """The lines of a log, numbered from 1. It needs no date, and time never goes backwards."""
    with path.open(encoding="utf-8-sig", errors=LEGACY_BYTES, newline="\n") as file:
        rows = [(_STAMP.match(row), row.rstrip("\r\n")) for row in file]
    times = [int(m[1]) * 3600 + int(m[2]) * 60 + int(m[3] or 0) for m, _ in rows if m]
    turn = 43200 if max(times, default=0) < 13 * 3600 else 86400
    at, clock = (times or [0])[0] % turn, iter(times)
    for number, (stamp, row) in enumerate(rows, 1):
        if stamp:
            at += (next(clock) - at) % turn
            row = row[stamp.end() :]
        for kind, shape in _SHAPES:
            if match := shape.fullmatch(row):
                found = match.groupdict("")
                nick = found["nick"].replace(" ", "")
                yield Line(
                    number, float(at), nick, found.get("text", ""), kind, found.get("target")
                )
                break
