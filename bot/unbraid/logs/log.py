"""One log: where it is from, its lines, and an account of every row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, timedelta, tzinfo

from unbraid.errors import UnbraidError
from unbraid.logs.clock import Clock
from unbraid.logs.grammar import Parsed, grammar_for, recognise, sample_of
from unbraid.logs.paths import channel_in, date_in, network_in
from unbraid.logs.rules import Format
from unbraid.logs.source import Source
from unbraid.logs.stamps import STAMP, header_date, time_of_day
from unbraid.model import Line

_ANY_DAY = date(2000, 1, 1)
"""Where times start if no date is needed. It is in a leap year, so that every `Feb 29` fits."""


class NotALog(UnbraidError):  # noqa: N818
    """The file is in none of the formats."""


@dataclass(slots=True)
class Tally:
    """What became of the rows so far. Each is counted once."""

    read: int = 0
    skipped: int = 0
    """Blank rows, a heading, and the client's own remarks."""
    unread: int = 0
    first_unread: tuple[int, str] | None = None
    """Its number and its text."""

    def count_unread(self, number: int, row: str) -> None:
        self.unread += 1
        self.first_unread = self.first_unread or (number, row)


class Log:
    def __init__(
        self,
        source: Source,
        *,
        zone: tzinfo | None = None,
        day: date | None = None,
        need_date: bool = True,
    ) -> None:
        """`zone` and `day` settle only what the content and the path leave open."""
        sample = sample_of(source.head)
        if not (format := recognise(sample)):
            raise NotALog(f"{source.name} is not an IRC log in any known format")
        self._source = source
        self._grammar = grammar_for(format)
        opening = list(filter(None, map(self._grammar.parse, sample)))
        first = next((stamp for stamp, _, _ in opening if stamp), None)
        channels = Counter(filter(None, (match["channel"] for _, _, match in opening)))

        self.format = format.name if sample else "empty"
        self.network = network_in(source.path)
        self.channel = channels.most_common(1)[0][0] if channels else channel_in(source.path)
        self.zone = None if first and any(first.group("offset", "epoch")) else zone or UTC
        """The zone that is assumed; None if the stamps carry their own."""
        self.tally = Tally()

        day = self._stated_day(format, opening) or date_in(source.path) or day
        self.dated = bool(day or not first or any(first.group("date", "epoch")))
        """If not, its times are right only as times of day."""
        if need_date and not self.dated:
            raise UnbraidError(f"{source.name} does not say on what day it starts; give --date")
        stamps = filter(None, map(STAMP.match, source.preview()))
        self._clock = Clock(zone or UTC, day or _ANY_DAY, stamps)
        if first:
            with suppress(ValueError):
                self._clock.read(first)  # For the untimed lines above it.

    @property
    def size(self) -> int | None:
        """In bytes on disk; None for a pipe."""
        return self._source.size

    @property
    def position(self) -> int:
        return self._source.position

    def lines(self) -> Iterator[Line]:
        """Read the log, once. A line's id is its row's number, from 1."""
        parse, clock, tally = self._grammar.parse, self._clock, self.tally
        in_heading = True
        for number, row in enumerate(self._source.rows(), 1):
            if not (parsed := parse(row)):
                if not row.strip() or (in_heading and not STAMP.match(row)):
                    tally.skipped += 1
                else:
                    tally.count_unread(number, row)
                continue
            in_heading = False
            stamp, rule, match = parsed
            try:
                if rule.gives_date:
                    clock.start_day(*header_date(match))
                at = clock.read(stamp) if stamp else clock.now
            except ValueError:
                tally.count_unread(number, row)
                continue
            if rule.kind is None:
                tally.skipped += 1
                continue
            tally.read += 1
            nick, text, target = match.group("nick", "text", "target")
            nick = nick.replace(" ", "") if nick else ""
            yield Line(number, at, nick, rule.modes + (text or ""), rule.kind, target)

    def _stated_day(self, format: Format, opening: Sequence[Parsed]) -> date | None:
        """The day of the first timed row, if a header above it or a mark at midnight says."""
        if any(rule.gives_date for rule in format.stamped):
            return self._day_before_mark()
        for stamp, rule, match in opening:
            if stamp:
                break
            if rule.gives_date:
                with suppress(ValueError):
                    return header_date(match)[0]
        return None

    def _day_before_mark(self) -> date | None:
        """Eggdrop names each day as it begins, and so also the day before."""
        start = None
        for stamp, rule, match in filter(None, map(self._grammar.parse, self._source.preview())):
            if stamp and stamp["hour"]:
                time = time_of_day(*stamp.group("hour", "minute", "second"))
                start = time if start is None else start
                if rule.gives_date:
                    with suppress(ValueError):
                        return header_date(match)[0] - timedelta(days=start > time)
        return None
