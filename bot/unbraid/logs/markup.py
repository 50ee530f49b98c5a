"""Turning a log in HTML or XML back into rows of text, as a client would have written them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html.parser import HTMLParser

_START = re.compile(r"\s*<(?:!doctype html|\?xml |html[\s>]|table[\s>]|log )", re.IGNORECASE)
_ANCHOR = re.compile(r"t(.*\d:\d\d)(?:-\d+)?")
"""irclog2html's `id` for a row: its whole stamp, and a number if rows share that."""


def starts_as_markup(pieces: Sequence[str]) -> bool:
    return bool(_START.match("".join(pieces[:5])))


def rows_of_markup(pieces: Iterable[str]) -> Iterator[str]:
    """The page's rows. A line of the file with none gives a blank, so that numbers mostly agree."""
    parser = _Rows()
    for piece in pieces:
        parser.feed(piece)
        if piece.endswith("\n"):
            parser.end_line()
        yield from parser.take() or [""]
    parser.close()
    parser.end_line()
    yield from parser.take()


class _Rows(HTMLParser):
    """Knows irclog2html's rows and Colloquy's transcripts. Of other pages it keeps the text."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[str] = []
        self._parts: list[str] = []
        self._row_tag: str | None = None
        """The tag whose end will end the row. Without one, the end of the file's line does."""
        self._hidden_tag: str | None = None
        self._sender = ""
        self._line_ended = False

    def take(self) -> list[str]:
        rows, self._rows = self._rows, []
        return rows

    def end_line(self) -> None:
        if not self._row_tag:
            self._end_row()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        css_class = given.get("class")
        if self._hidden_tag:
            return
        if tag in ("style", "script", "h1", "who", "by", "old") or (
            css_class in ("navigation", "generatedby", "searchbox")
            or (css_class == "time" and self._row_tag and self._parts[:1] != [""])
        ):
            self._hidden_tag = tag
        elif tag == "tr" or (tag == "p" and _ANCHOR.fullmatch(given.get("id", ""))):
            anchor = _ANCHOR.fullmatch(given.get("id", ""))
            self._start_row(tag, f"[{anchor[1]}] " if anchor else "")
        elif tag == "th" and css_class == "nick":
            self._parts.append("<")
        elif tag == "sender":
            self._start_row(tag, "")
        elif tag == "message" and "received" in given:
            speaker = f"• {self._sender}" if given.get("action") == "yes" else f"{self._sender}:"
            self._start_row(tag, f"[{given['received']}] {speaker} ")
        elif tag == "event" and "occurred" in given:
            self._start_row(tag, f"[{given['occurred']}] ")
        elif tag == "reason":
            self._parts.append(" (")
        elif tag == "br":
            self.end_line()

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_tag:
            self._hidden_tag = None if tag == self._hidden_tag else self._hidden_tag
        elif tag == "th" and "<" in self._parts:
            self._parts.append("> ")
        elif tag == "reason":
            self._parts.append(")")
        elif tag == "sender":
            self._sender, self._parts, self._row_tag = "".join(self._parts), [], None
        elif tag == self._row_tag or (tag in ("title", "h3") and not self._row_tag):
            self._end_row()

    def handle_data(self, data: str) -> None:
        between_tags = data.isspace() and ("\n" in data or self._line_ended or not self._parts)
        self._line_ended = data.endswith("\n")
        if not (self._hidden_tag or between_tags):
            self._parts.append(data.strip("\r\n"))

    def _start_row(self, tag: str, start: str) -> None:
        self._end_row()
        self._row_tag, self._parts = tag, [start]

    def _end_row(self) -> None:
        # Pages write a run of spaces as spaces that do not break.
        if row := "".join(self._parts).replace("\xa0", " ").replace("\n", " "):
            self._rows.append(row)
        self._parts, self._row_tag = [], None
