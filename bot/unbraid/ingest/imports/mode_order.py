"""Keeping a log's closed lines closed where its stamps go back."""

import math
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from unbraid.ingest.closed_periods.sources import change_in
from unbraid.ingest.imports.zones import ZONES_APART
from unbraid.model import Kind, Line
from unbraid.text.pseudo_users import may_be_impostor

REMINDER = "*reminder"
"""The nick on a mode that the log lacks. As a pseudo-user's, it is noted and not stored."""


def in_mode_order(lines: Iterable[Line]) -> Iterator[Line]:
    """A log's lines, changed so that those between `+i` or `+k` and its removal stay closed.

    The archive orders lines by time, so a line stamped outside its period would become public.
    Each such mode is therefore dated after the one before, and a removal after all that it held.
    A line that is stamped before its period began gets a reminder of the mode ahead of it.
    """
    modes: set[str] = set()
    dates: dict[tuple[float, str, str], float] = {}  # A file may hold the same log twice.
    latest = last_change = closed_at = -math.inf
    for line in lines:
        if (change := change_in(line)) and not may_be_impostor(line.nick):
            follows = latest if "-" in change else last_change
            at = follows + 1 if _is_shortly_before(line.at, follows) else line.at
            last_change = dates.setdefault((line.at, line.nick, line.text), at)
            line = replace(line, at=last_change)
            if "+" in change and not (modes and closed_at <= line.at):
                latest = closed_at = line.at
            for sign, letter in zip(change[::2], change[1::2], strict=True):
                (modes.add if sign == "+" else modes.discard)(letter)
        elif modes and _is_shortly_before(line.at, closed_at):
            yield Line(0, line.at, REMINDER, f"+{min(modes)}", Kind.MODE)
        if not _is_shortly_before(line.at, latest):
            latest = line.at
        yield line


def _is_shortly_before(time: float, other: float) -> bool:
    """Whether it is earlier, but not by so much that it is from another log in the same file."""
    return 0 < other - time <= ZONES_APART
