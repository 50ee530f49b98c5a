"""One log: where it is from, its lines, and an account of every row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, timedelta, tzinfo

from unbraid.errors import UnbraidError
from unbraid.logs.clock import Clock, is_day_first, runs_backwards
from unbraid.logs.grammar import UNTIMED_CHAT, Parsed, recognise, sample_of
from unbraid.logs.paths import channel_in, date_in, network_in, zone_in
from unbraid.logs.rules import Format
from unbraid.logs.source import LogFile
from unbraid.logs.stamps import STAMP, Stamp, header_date, time_of_day
from unbraid.logs.tally import Tally
from unbraid.model import Kind, Line
from unbraid.text.decoding import mended
from unbraid.text.modes import closing_change
from unbraid.text.pseudo_users import is_pseudo_user, is_server_notice

_ANY_DAY = date(2000, 1, 1)
"""Where times start if no date is needed. It is in a leap year, so that every `Feb 29` fits."""

_ORDER_ROWS = 100
"""How many rows show whether the oldest or the newest comes first."""

_ISO_2022 = "\x1b$"
_UNDECODED = re.compile("[\udc80-\udcff]|\x1b\\$[B@(]")
_ANOTHER_SCRIPT = re.compile(
    "\x1b\\$[B@(]|[\udc80-\udcff]{4}"
    "|(?<![\\w\udc80-\udcff])(?![\udce0-\udcf4][\udc80-\udcbf]+$)[\udc80-\udcff]{2,3}(?!\\w)"
)
"""A whole word of undecoded bytes, which Windows-1252 would garble. A cut character is none."""


class Log:
    """A client's or a bot's log of one channel."""

    def __init__(
        self,
        source: LogFile,
        *,
        zone: tzinfo | None = None,
        day: date | None = None,
        need_date: bool = True,
    ) -> None:
        """`zone` and `day` settle only what the content and the path leave open."""
        self._source = source
        self.tally = Tally()
        sample = sample_of(source.head)
        format, self._grammar, opening = recognise(sample, source.name)
        self._reordered: list[tuple[int, str]] = []
        if runs_backwards(stamp for stamp, _, _ in opening[:_ORDER_ROWS] if stamp):
            self._reordered = _oldest_first(source.rows())
            opening = self._parsed(sample_of(self._preview()))
            self.tally.warnings["order"] = (
                "its newest line comes first, so it was read from the end"
            )
        first = next((stamp for stamp, _, _ in opening if stamp), None)
        channels = Counter(filter(None, (match["channel"] for _, _, match in opening)))

        self.format = format.name if sample else "empty"
        self.network = network_in(source.path)
        self.channel = (
            mended(channels.most_common(1)[0][0]) if channels else channel_in(source.path)
        )
        zone = zone or zone_in(source.path) or UTC
        self.zone = None if first and any(first.group("offset", "epoch")) else zone
        """The zone that is assumed; None if the stamps carry their own."""

        day = self._stated_day(format, opening) or date_in(source.path) or day
        day_first = self._is_day_first(opening, day)
        self.dated = bool(day or not first or _has_year(first))
        """If not, its times are right only as times of day."""
        if need_date and not self.dated:
            raise UnbraidError(f"{source.name} does not say on what day it starts; give --date")
        self._clock = Clock(zone, day or _ANY_DAY, self._stamps_and_days(), day_first)
        if first and not (opening[0][0] or opening[0][1].gives_date):
            with suppress(ValueError):
                self._clock.read(first)  # For the untimed lines above it.

    def lines(self) -> Iterator[Line]:
        """Read the log, once. A line's id is its row's number, from 1."""
        parse, clock, tally = self._grammar.parse, self._clock, self.tally
        in_heading, previous = True, 0.0
        for number, row in self._reordered or enumerate(self._source.rows(), 1):
            if (not row.isascii() or _ISO_2022 in row) and _UNDECODED.search(row):
                self._warn_of_encoding(number)
                if self._source.encoding or _ANOTHER_SCRIPT.search(row):
                    tally.count_unread(number, row)
                    continue
                row = mended(row)
            if not (parsed := parse(row)):
                is_heading = in_heading and not (STAMP.match(row) or UNTIMED_CHAT.match(row))
                if is_heading or not row.strip():
                    tally.skipped += 1
                else:
                    tally.count_unread(number, row)
                continue
            stamp, rule, match = parsed
            try:
                if rule.gives_date:
                    clock.start_day(*header_date(match))
                at = clock.read(stamp) if stamp else clock.now
            except ValueError:
                tally.count_unread(number, row)
                continue
            in_heading = False
            nick, text, target = match.group("nick", "text", "target")
            nick = nick.replace(" ", "") if nick else ""
            if rule.kind is None or is_server_notice(rule.kind, nick):
                tally.skipped += 1
                continue
            if at < previous:
                self._warn_of_step_back(number, previous - at)
            previous = at
            tally.read += 1
            yield Line(number, at, nick, rule.modes + (text or ""), rule.kind, target)

    def may_close_or_open(self) -> bool:
        """False if no row can set or remove a closing mode. It takes a third as long as `lines`."""
        for row in self._preview():
            if parsed := self._grammar.parse(row if row.isascii() else mended(row)):
                _, rule, match = parsed
                if rule.kind is Kind.MODE and closing_change(rule.modes + (match["text"] or "")):
                    return True
                if is_pseudo_user((match["nick"] or "").replace(" ", "")):  # They retell modes.
                    return True
        return False

    def _warn_of_encoding(self, number: int) -> None:
        self.tally.warnings.setdefault(
            "encoding",
            f"the file is not {self._source.encoding or 'UTF-8'}, as line {number} shows; "
            "name its encoding with --encoding",
        )

    def _warn_of_step_back(self, number: int, seconds: float) -> None:
        advice = "; if summer time ended there, give --tz" if self.zone and seconds <= 3600 else ""
        self.tally.warnings.setdefault(
            "time",
            f"time goes back by {seconds / 60:.0f} min at line {number}, "
            f"and the stamps were believed{advice}",
        )

    def _parsed(self, rows: Iterable[str]) -> list[Parsed]:
        return list(filter(None, map(self._grammar.parse, rows)))

    def _preview(self) -> Iterator[str]:
        return (row for _, row in self._reordered) if self._reordered else self._source.preview()

    def _stamps_and_days(self) -> Iterator[Stamp | None]:
        """The stamps ahead, with None for each header that names a day."""
        for row in self._preview():
            if stamp := STAMP.match(row):
                yield stamp
            elif (parsed := self._grammar.parse(row)) and parsed[1].gives_date:
                yield None

    def _is_day_first(self, opening: Sequence[Parsed], day: date | None) -> bool | None:
        slashed = [stamp["slashed"] for stamp, _, _ in opening if stamp and stamp["slashed"]]
        if not slashed and self.format != "Pidgin":  # It adds the date once midnight has passed.
            return None
        day_first = is_day_first(filter(None, self._stamps_and_days()), day)
        if slashed and day_first is None:
            raise UnbraidError(
                f"{self._source.name} has dates like {slashed[0]}, which may put the day or the "
                "month first; give its first day with --date"
            )
        return day_first

    def _stated_day(self, format: Format, opening: Sequence[Parsed]) -> date | None:
        """The day of the first timed row, if a header above it or a mark at midnight says."""
        if any(rule.gives_date for rule_set in format.stamped for rule in rule_set.rules):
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
        for stamp, rule, match in filter(None, map(self._grammar.parse, self._preview())):
            if stamp and stamp["hour"]:
                time = time_of_day(*stamp.group("hour", "minute", "second"))
                start = time if start is None else start
                if rule.gives_date:
                    with suppress(ValueError):
                        return header_date(match)[0] - timedelta(days=start > time)
        return None


def _has_year(stamp: Stamp) -> bool:
    return any(stamp.group("date", "slashed", "epoch")) or (stamp["worded"] or "")[-4:].isdecimal()


def _oldest_first(rows: Iterable[str]) -> list[tuple[int, str]]:
    """The rows with their numbers, reversed but for a heading."""
    numbered = list(enumerate(rows, 1))
    start = next((n for n, (_, row) in enumerate(numbered) if STAMP.match(row)), 0)
    return numbered[:start] + numbered[start:][::-1]
