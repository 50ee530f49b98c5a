"""How logs write times and dates. Every client lets its user choose, so any format may use any."""

import re
from contextlib import suppress
from datetime import date

HOUR = 3600
DAY = 24 * HOUR

Stamp = re.Match[str]

# An optional part is written `(?: part | )`, which `re` matches much faster than `(?: part )?`.
STAMP = re.compile(
    r"""
    (?: \x03\d{0,2} | ) [\s\[(]*                  # mIRC colours the whole row
    (?:
        (?: (?= \d\d? : )                         # no date, which is quick to tell
          | (?: (?P<date> (?:19|20)\d\d [-/.]? \d\d [-/.]? \d\d | \d\d\.\d\d\.(?:19|20)\d\d )
              | (?P<slashed> \d\d? / \d\d? / (?:19|20|) \d\d )
              | (?: [^\W\d]{2,12} [.,]* [ ]+ | )  # the day of the week
                (?P<worded>
                    (?: (?: [^\W\d]{3,10}\.? | \d\d?[月월] ) [ ]+ \d\d?
                      | \d\d?\.? [ -] [^\W\d]{3,10}\.?
                    )
                    (?: ,? [ -] (?:19|20)\d\d | )
                )
            )
            (?: [T ]+ | ,[ ] | \][ ]\[ )
        )
        (?P<hour> [01]?\d | 2[0-3] ) (?: : | (?<=T\d\d) ) (?P<minute> [0-5]\d )
        (?: :? (?P<second> [0-6]\d (?: \.\d+ | ) ) | )
        (?: [ \u202f]? (?P<half> [AaPp] ) [Mm] \b | )
        (?: [ ]? (?P<offset> [+-][01]\d:?[0-5]\d | UTC\b | (?<=\d)Z ) | [ ][A-Z]{3,4}(?=\]) | )
      | (?P<epoch> [12]?\d{9} (?: \.\d+ | ) )
    )
    (?: [\])] | (?= [\s<] | ::: | -!- | \*[ ] ) ) [ \t]*
    """,
    re.VERBOSE,
)

# Clients write dates in their user's language. These are the first letters of the months in
# English, Dutch, Finnish, French, German, Italian, Polish, Portuguese, Russian, Spanish and
# the Scandinavian languages.
_MONTHS = re.compile(
    r"(jan|jän|ene|gen|sty|tam|янв)|(feb|fév|fev|lut|hel|фев)|(mar(?!r)|mär|mrz|mrt|maa|мар)"
    r"|(apr|avr|abr|kwi|huh|апр)|(ma[yijg]|mei|tou|ма[йя])|(jun|juin|giu|cze|kes|июн)"
    r"|(jul|juil|lug|lip|hei|июл)|(aug|aoû|ago|sie|elo|авг)|(sep|set|wrz|syy|сен)"
    r"|(o[cktu]t|paź|lok|окт)|(nov|lis|marr|ноя)|(de[cz]|déc|dic|des|gru|jou|дек)",
    re.IGNORECASE,
)


def month_number(name: str) -> int:
    """From `Aug`, `août`, `8月` or `08`. Like the rest here, it raises ValueError on nonsense."""
    known = _MONTHS.match(name)
    return (known and known.lastindex) or int(name.rstrip("月월"))


def full_date(text: str) -> date:
    """From a stamp's `date`."""
    if text[2] == ".":
        return date(int(text[6:]), int(text[3:5]), int(text[:2]))
    return date.fromisoformat(text.replace("/", "-").replace(".", "-"))


def worded_date(text: str, near: date) -> date:
    """From a stamp's `worded`. With no year it is the next such day, or a recent one."""
    month, day, *year = re.split(r"[ ,.-]+", text.rstrip("."))
    if month.isdecimal():
        month, day = day, month
    if year:
        return date(int(year[0]), month_number(month), int(day))
    for guess in range(near.year - 1, near.year + 2):
        with suppress(ValueError):
            # A recent day is no mistake: bouncers replay the past.
            if ((found := date(guess, month_number(month), int(day))) - near).days > -30:
                return found
    raise ValueError(text)


def slashed_dates(text: str) -> dict[bool, date]:
    """The days that a stamp's `slashed` can mean, by whether the day comes before the month."""
    first, second, year = map(int, text.split("/"))
    if year < 100:
        year += 2000 if year < 88 else 1900
    days = {}
    for day_first, month, day in (True, second, first), (False, first, second):
        with suppress(ValueError):
            days[day_first] = date(year, month, day)
    return days


def header_date(header: re.Match[str]) -> tuple[date, float]:
    """The day that a header names, and the time of day."""
    day = date(int(header["year"]), month_number(header["month"]), int(header["day"]))
    timed = header.groupdict().get("hour")
    return day, time_of_day(*header.group("hour", "minute", "second")) if timed else 0


def time_of_day(hour: str, minute: str, second: str | None, half: str | None = None) -> float:
    """In seconds. `half` is the first letter of am or pm."""
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    return hours * HOUR + int(minute) * 60 + (float(second) if second else 0.0)


def offset_seconds(offset: str) -> int:
    """From a stamp's `offset`."""
    if offset in ("Z", "UTC"):
        return 0
    return int(offset[:3]) * HOUR + int(offset[0] + offset[-2:]) * 60
