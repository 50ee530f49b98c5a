"""Sorting out what a bouncer or a server played back into a client's log."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import pairwise

from msgspec.structs import replace

from unbraid.logs.stamps import DAY, time_of_day
from unbraid.logs.tally import Tally
from unbraid.model import SPOKEN, Kind, Line
from unbraid.text.formatting import strip_formatting
from unbraid.text.pseudo_users import (
    PLAYBACK_END,
    PLAYBACK_NICK,
    PLAYBACK_START,
    is_pseudo_user,
    without_pseudo_users,
)

_STAMPED = re.compile(r"\[([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?\] (.*)", re.DOTALL)
_LONGEST_PLAYBACK = 120
"""Seconds. A buffer comes in one burst, so after this its closing line has been lost."""
_CLOCKS_APART = 120
_REMEMBERED = 5000


def without_playback(lines: Iterable[Line], zone: tzinfo, tally: Tally) -> Iterator[Line]:
    """The lines that people said, each once and at its own time. The rest count as skipped."""
    recent: deque[Line] = deque(maxlen=_REMEMBERED)
    buffer: list[Line] | None = None
    deadline = 0.0

    def kept(found: Sequence[Line], rows: int) -> Sequence[Line]:
        tally.read -= rows - len(found)
        tally.skipped += rows - len(found)
        recent.extend(found)
        return found

    for line in lines:
        is_mark = line.nick == PLAYBACK_NICK
        if buffer is not None and (line.at > deadline or (is_mark and PLAYBACK_END in line.text)):
            yield from kept(_missed(buffer, recent, zone), len(buffer))
            buffer = None
        if is_mark and PLAYBACK_START in line.text and buffer is None:
            buffer, deadline = [], line.at + _LONGEST_PLAYBACK
        if buffer is not None:
            buffer.append(line)
        elif is_pseudo_user(line.nick):
            yield from kept(list(without_pseudo_users([line])), 1)
        else:
            recent.append(line)
            yield line
    yield from kept(_missed(buffer or [], recent, zone), len(buffer or []))


def _missed(buffer: Sequence[Line], recent: Sequence[Line], zone: tzinfo) -> list[Line]:
    """The lines of a played-back buffer that the log does not hold already."""
    played = list(without_pseudo_users(_restamped(buffer, zone)))
    if not played:
        return []
    logged_at = defaultdict(list)
    for line in recent:
        logged_at[_key(line)].append(line.at)
    heard = _heard_before(played, [line for line in recent if line.kind in SPOKEN][-2:])
    return [
        line
        for index, line in enumerate(played)
        if not any(
            index < heard or abs(at - line.at) <= _CLOCKS_APART for at in logged_at[_key(line)]
        )
    ]


def _heard_before(played: Sequence[Line], last_said: Sequence[Line]) -> int:
    """How far the buffer goes until it repeats the log's last two lines, whatever its zone."""
    said = [index for index, line in enumerate(played) if line.kind in SPOKEN]
    wanted = list(map(_key, last_said))
    pairs = pairwise(said)
    return next((b + 1 for a, b in pairs if [_key(played[a]), _key(played[b])] == wanted), 0)


def _restamped(buffer: Sequence[Line], zone: tzinfo) -> list[Line]:
    """The lines at the times that ZNC put before their texts, which are at most a day apart."""
    lines: list[Line] = []
    latest = buffer[-1].at if buffer else 0.0
    for line in reversed(buffer):
        if found := _STAMPED.fullmatch(line.text):
            limit = latest + _CLOCKS_APART
            wall = datetime.fromtimestamp(limit, zone)
            clock = wall.hour * 3600 + wall.minute * 60 + wall.second
            latest = int(limit) - (clock - time_of_day(found[1], found[2], found[3])) % DAY
            line = replace(line, at=latest, text=found[4])
        lines.append(line)
    return lines[::-1]


def _key(line: Line) -> tuple[Kind, str, str]:
    return line.kind, line.nick, strip_formatting(line.text).strip()
