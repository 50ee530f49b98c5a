"""Cutting a reply into lines that fit the server's limit in bytes."""

import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

from msgspec import Struct

from unbraid.commands.reply import Reply, Row
from unbraid.commands.safe_text import harmless_start, plain

MOST_ITEMS = 300
"""A reply's strings and row items beyond this many are dropped."""
LONGEST_ITEM = 2000
SEPARATOR = " · "
_CONTINUED = "… "
_JOINERS = "\u200d\ufe0f"


class Piece(Struct, frozen=True):
    """One string or row item of a reply."""

    text: str
    inline: bool
    """Whether it may share a line with the piece before it."""


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def cut(text: str, limit: int) -> tuple[str, str]:
    """As much as fits in `limit` bytes, and the rest: between words, or else between characters."""
    if size(text) <= limit:
        return text, ""
    end = len(text.encode(errors="replace")[:limit].decode(errors="ignore"))
    space = text.rfind(" ", 0, end + 1)
    if space > end // 2 or (space > len(_CONTINUED) and "://" in text[space : end + 1]):
        return text[:space], text[space + 1 :]
    whole = (at for at in range(end, len(_CONTINUED), -1) if not _clings(text[at - 1], text[at]))
    end = next(whole, end)
    return text[:end], text[end:]


def pieces_of(reply: Reply) -> list[Piece]:
    pieces = islice(_pieces(reply), MOST_ITEMS)
    return [piece for piece in pieces if piece.text]


def rows_of(pieces: list[Piece]) -> list[Row]:
    """The reply that `pieces_of` would turn into these."""
    rows: list[list[str]] = []
    for piece in pieces:
        if not (piece.inline and rows):
            rows.append([])
        rows[-1].append(piece.text)
    return [Row(items) for items in rows]


def lay_out(
    pieces: list[Piece], height: int, width: int, finish: Callable[[str], str]
) -> tuple[list[str], list[Piece]]:
    """Up to `height` lines of up to `width` bytes, and the pieces that are left.

    `finish` gives a piece its final form, which may be longer.
    """
    waiting = deque(pieces)
    lines: list[str] = []
    while waiting and len(lines) < height:
        line, rest = cut(harmless_start(finish(waiting.popleft().text)), width)
        if rest:
            waiting.appendleft(Piece(_CONTINUED + rest, inline=False))
        while waiting and waiting[0].inline:
            longer = line + SEPARATOR + finish(waiting[0].text)
            if size(longer) > width:
                break
            line = longer
            waiting.popleft()
        lines.append(line)
    return lines, list(waiting)


def _pieces(reply: Reply) -> Iterator[Piece]:
    for part in [reply] if isinstance(reply, str | Row) else reply:
        row = part if isinstance(part, Row) else Row([part])
        for index, item in enumerate(row.items):
            text = item if index else f"{row.heading} {item}"
            yield Piece(plain(text[:LONGEST_ITEM]), inline=index > 0)


def _clings(before: str, after: str) -> bool:
    """Whether the two are parts of one character as people see it."""
    return before == "\u200d" or after in _JOINERS or unicodedata.category(after) in ("Mn", "Mc")
