"""Telling a log's format from its first rows, and taking its rows apart."""

import re
from collections.abc import Sequence
from itertools import islice

from unbraid.logs.formats import COMMON, FORMATS, PLAIN, STARLESS_ACTION
from unbraid.logs.rules import Format, Rule
from unbraid.logs.stamps import STAMP, Stamp
from unbraid.model import Kind
from unbraid.text.formatting import strip_formatting

Parsed = tuple[Stamp | None, Rule, re.Match[str]]

MAX_ROW = 16_384
"""The most characters in a row."""

_DEBRIS = re.compile(r"\x1b\[[\d;]*m|^[\ufeff\0]+")
"""A terminal's colours; the byte-order marks in joined files; the zeros that a crash leaves."""
_SAMPLE_ROWS = 300
_HEADING_ROWS = 5
"""How many rows may be something else, beyond one for each row that is understood."""


class Grammar:
    def __init__(self, stamped: Sequence[Rule], unstamped: Sequence[Rule]) -> None:
        self._stamped = stamped
        self._unstamped = unstamped

    def parse(self, row: str, *, retrying: bool = False) -> Parsed | None:
        """A row that fits no rule gets a second try without its colours and debris."""
        if len(row) > MAX_ROW:
            return None
        if stamp := STAMP.match(row):
            rules, start = self._stamped, stamp.end()
        else:
            rules, start = self._unstamped, 0
        for rule in rules:
            if match := rule.pattern.fullmatch(row, start):
                return stamp, rule, match
        bare = _DEBRIS.sub("", strip_formatting(row)).replace("\N{NO-BREAK SPACE}", " ")
        return self.parse(bare, retrying=True) if bare != row and not retrying else None


def grammar_for(format: Format) -> Grammar:
    """The format's rules, then everyone's: the first rows may not show which client it was."""
    others = [rule for other in FORMATS if other is not format for rule in other.stamped]
    # A starred row is surely an action only where events are known to be marked otherwise.
    unsure = format is PLAIN or format.marks_like_an_action
    rest = others + COMMON if unsure else COMMON + others
    return Grammar(
        [format.message, *format.stamped, *format.private, *rest, STARLESS_ACTION],
        [rule for each in FORMATS for rule in each.unstamped],
    )


def sample_of(rows: Sequence[str]) -> list[str]:
    return list(islice(filter(str.strip, rows), _SAMPLE_ROWS))


def recognise(sample: Sequence[str]) -> Format | None:
    """The format that explains most of the rows, if they are a log at all."""
    plain = Grammar([PLAIN.message], [])
    telling = [row for row in sample if not plain.parse(row)]
    readings = {format: _read(format, telling) for format in FORMATS}
    best = max(FORMATS, key=lambda format: _evidence(readings[format]))
    talk = len(sample) - len(telling)
    understood = talk + len(readings[best])
    # `=== Title` is a row of one format, but no log has such rows alone.
    timed = talk or any(stamp or rule.gives_date for stamp, rule, _ in readings[best])
    return best if (timed or not sample) and len(sample) <= 2 * understood + _HEADING_ROWS else None


def _read(format: Format, rows: Sequence[str]) -> list[Parsed]:
    grammar = Grammar([format.message, *format.stamped, *COMMON], format.unstamped)
    return [parsed for parsed in map(grammar.parse, rows) if parsed]


def _evidence(reading: Sequence[Parsed]) -> tuple[int, int]:
    """How many rows are explained, and then how many as more than an action."""
    return len(reading), sum(rule.kind is not Kind.ACTION for _, rule, _ in reading)
