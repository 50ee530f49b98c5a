"""How values are stored: the file's format, the codes of kinds and statuses, and times.

Times are nanoseconds since the epoch. Lines with one timestamp are set a microsecond apart, so that
`lines.at` alone orders a channel and an import still finds room between any two.
"""

from collections.abc import Iterable, Sequence
from math import copysign

from unbraid.model import Kind, Status

APPLICATION_ID = 0x556E4272  # "UnBr"
REVISION = "0002"

KINDS = (
    Kind.MESSAGE,
    Kind.ACTION,
    Kind.NOTICE,
    Kind.JOIN,
    Kind.PART,
    Kind.QUIT,
    Kind.NICK,
    Kind.KICK,
    Kind.TOPIC,
    Kind.MODE,
)
STATUSES = (Status.CHAT, Status.OPEN, Status.ANSWERED, Status.SOLVED)

MICROSECOND = 1000
SECOND = 1_000_000_000
DAY = 86_400 * SECOND
LATEST = 2**63 - 1
_FURTHEST = 9e9

Spans = Sequence[tuple[int, int]]
"""The first and last position of each."""


def storable(number: int) -> int:
    """The nearest that SQLite can hold, for looking up an id that someone typed."""
    return max(-LATEST, min(number, LATEST))


def position_of(seconds: float) -> int:
    in_range = seconds if abs(seconds) < _FURTHEST else copysign(_FURTHEST, seconds)
    return round(in_range * 1e6) * MICROSECOND


def seconds_of(position: int) -> float:
    return position // MICROSECOND / 1e6


def spans_around(positions: Iterable[int], reach: int) -> Spans:
    """All that is within `reach` of one of the positions, as few spans as can be."""
    spans: list[tuple[int, int]] = []
    for position in sorted(positions):
        first = spans.pop()[0] if spans and spans[-1][1] >= position - reach else position - reach
        spans.append((first, position + reach))
    return spans
