"""Stretches of time as people type them: `2h`, `yesterday`, `2026-03-01`. Days are UTC."""

import re
from datetime import UTC, datetime

from msgspec import Struct

_DAY = 86_400
_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), _DAY),
    **dict.fromkeys(("w", "week"), 7 * _DAY),
    **dict.fromkeys(("mo", "month"), 30 * _DAY),
    **dict.fromkeys(("y", "year"), 365 * _DAY),
}
_AMOUNT = rf"(\d{{1,6}}(?:\.\d+)?) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})s? ?"
_YEAR_OR_MONTH = re.compile(r"([12]\d{3})(?:[-/.](0?[1-9]|1[0-2]))?")
_DATE = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Span(Struct, frozen=True):
    """From `start` up to but not including `end`, in seconds since the epoch. None is unbounded."""

    start: float | None = None
    end: float | None = None


ALL_TIME = Span()


def parse_span(text: str, now: float) -> Span | None:
    """A length counts back from `now`; a day is that whole day. None if `text` is neither."""
    text = text.strip().lower().removesuffix(" ago")
    if re.fullmatch(f"(?:{_AMOUNT})+", text):
        length = sum(float(count) * _UNITS[unit] for count, unit in re.findall(_AMOUNT, text))
        return Span(max(0, now - length))
    weekday = datetime.fromtimestamp(now, UTC).weekday()
    days_back = {name: (weekday - number) % 7 for number, name in enumerate(_WEEKDAYS)}
    days_back |= {"today": 0, "yesterday": 1}
    if text in days_back:
        start = (now // _DAY - days_back[text]) * _DAY
        return Span(start, start + _DAY)
    text = _DATE.sub(lambda date: f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}", text)
    try:
        moment = datetime.fromisoformat(text.upper())
        start = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
    return Span(start, None if ":" in text else start + _DAY)


def parse_period(text: str, now: float) -> Span | None:
    """As `parse_span`, or a whole year or month."""
    if not (found := _YEAR_OR_MONTH.fullmatch(text.strip())):
        return parse_span(text, now)
    first = int(found[1]) * 12 + int(found[2] or 1) - 1
    months = (first, first + (1 if found[2] else 12))
    return Span(*(datetime(n // 12, n % 12 + 1, 1, tzinfo=UTC).timestamp() for n in months))
