"""The times at which a channel was closed, worked out from its mode marks."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import accumulate, product

from unbraid.archive.encoding import LATEST
from unbraid.archive.values import ModeMark

_Modes = frozenset[str]
"""The closing modes that are set."""
_SOME = frozenset("?")
"""One is set, but nothing shows which."""
FORESEEN = "foreseen "
"""Goes before the sign of a mark that an import has yet to reach. Such a mark opens nothing."""
HEARSAY = "hearsay "
"""Goes before the sign of a change that anybody could have made up. Nor does that open anything."""


class Sighting(StrEnum):
    """The marks that are not changes."""

    OPEN = "open"
    CLOSED = "closed"
    """The bot saw it so."""
    FOUND_CLOSED = "found closed"
    """A log's next line lists the modes on joining, which were therefore set before."""
    UNCHANGED = "unchanged"
    """A log that showed a change ran on to here."""


class Timeline:
    """A time is closed if the marks before it say so, or if those after it do."""

    def __init__(self, marks: Iterable[ModeMark]) -> None:
        ordered = sorted(set(marks), key=_order)
        doubts = [each for each in (FORESEEN, HEARSAY) if any(each in m.sign for m in ordered)]
        readings = [
            _closed_between([_believed(mark.sign, prefixes) for mark in ordered])
            for prefixes in product(*(("", doubt) for doubt in doubts))
        ]
        self._starts = [-LATEST, *(mark.position for mark in ordered)]
        self._closed = [any(verdicts) for verdicts in zip(*readings, strict=True)]

    def is_closed(self, position: int) -> bool:
        return self._closed[bisect_right(self._starts, position) - 1]

    def parts(self, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
        """The open and closed parts of a range in turn: from, up to, and whether it is closed."""
        for edge in (*(each for each in self._starts if start < each < end), end):
            if edge == end or self.is_closed(edge) != self.is_closed(start):
                yield start, edge, self.is_closed(start)
                start = edge

    def differences(self, other: "Timeline") -> tuple[int, int] | None:
        """The position from which the two disagree anywhere, and that up to which."""
        edges = sorted({*self._starts, *other._starts, LATEST})
        found = [n for n, at in enumerate(edges[:-1]) if self.is_closed(at) != other.is_closed(at)]
        return (edges[found[0]], edges[found[-1] + 1]) if found else None


def is_foreseen(mark: ModeMark) -> bool:
    return mark.sign.startswith(FORESEEN)


def _believed(sign: str, prefixes: Iterable[str]) -> str:
    """The sign without these prefixes. With any other left on it, it has no effect."""
    for prefix in prefixes:
        sign = sign.removeprefix(prefix)
    return sign


def _order(mark: ModeMark) -> tuple[int, bool, str]:
    """A mark's sort key. At one position `-` leads, closing both sides; sightings come last."""
    sign = _believed(mark.sign, (FORESEEN, HEARSAY))
    return mark.position, not sign.startswith("-"), sign


def _closed_between(signs: Sequence[str]) -> list[bool]:
    """Whether the channel was closed before the first mark, and after each."""
    since = accumulate(signs, _after, initial=_Modes())
    ahead = reversed(list(accumulate(reversed(signs), _before, initial=_Modes())))
    return [bool(one | other) for one, other in zip(since, ahead, strict=True)]


def _after(modes: _Modes, sign: str) -> _Modes:
    """The modes after a mark, given those before it."""
    if sign == Sighting.OPEN:
        return _Modes()
    if sign == Sighting.CLOSED:
        return modes or _SOME
    for direction, letter in _steps(sign):
        if direction == "+":
            modes |= {letter}
        else:
            modes -= {letter} if letter in modes else _SOME
    return modes


def _before(modes: _Modes, sign: str) -> _Modes:
    """The modes before a mark, given those after it. To remove a mode proves that it was set."""
    if sign == Sighting.OPEN:
        return _Modes()
    if sign in (Sighting.CLOSED, Sighting.FOUND_CLOSED):
        return modes | _SOME
    if sign == Sighting.UNCHANGED:
        return modes - _SOME
    for direction, letter in reversed(_steps(sign)):
        modes = modes - {letter} - _SOME if direction == "+" else modes | {letter}
    return modes


def _steps(sign: str) -> list[tuple[str, str]]:
    return list(zip(sign[::2], sign[1::2], strict=False)) if sign.startswith(("+", "-")) else []
