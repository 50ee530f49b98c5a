"""Small phrases that replies, reports and pages all use."""

import re
from collections.abc import Collection, Sequence
from datetime import date

from unbraid.text.formatting import strip_formatting
from unbraid.text.nicks import fold

_ADDRESS = re.compile(r"@?([^\s:,]+)(?: ?[:,]+| --?)\s+(?=\S)")
_MEMO = re.compile(r"(?:msg|[.!@](?:tell|ask)) (\S+) +(?:- )?(?=\S)")
"""How a line begins that asks a bot to pass it on."""


def counted(count: float, noun: str) -> str:
    plural = "es" if noun.endswith("sh") else "s"
    return f"{count:,.10g} {noun}{'' if count == 1 else plural}"


def short_date(day: date) -> str:
    """`Tue 5 Mar`."""
    return f"{day:%a} {day.day} {day:%b}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """`quill, marla, odo +4`."""
    return ", ".join(names[:most]) + (f" +{len(names) - most}" if len(names) > most else "")


def without_address(text: str, people: Collection[str]) -> str:
    """The text without formatting, or a leading `nick:` or `.tell nick` for these people."""
    text = strip_formatting(text).strip()
    while (lead := _MEMO.match(text) or _ADDRESS.match(text)) and _is_among(lead[1], people):
        text = text[lead.end() :]
    return text


def _is_among(nick: str, people: Collection[str]) -> bool:
    """`ana_` counts as `ana`."""
    wanted = fold(nick.rstrip("_`"))
    return any(fold(each.rstrip("_`")) == wanted for each in people)
