"""Reading a request's parameters. A bad one is refused with a sentence that says why."""

import re
from datetime import UTC, date, datetime, time
from math import ceil

from flask import abort, render_template, request
from msgspec import Struct

from unbraid.archive import Query, QueryError
from unbraid.model import Status
from unbraid.text.spans import Span

PAGE_LINES = 500
"""At most 512: day.css tells a page's threads apart by nine bits."""
LONGEST_QUERY = 500
LARGEST_ID = 2**63 - 1
ID = f"int(max={LARGEST_ID})"
"""The converter for a line's id in a route."""


class Paging(Struct, frozen=True):
    page: int
    pages: int

    @property
    def skip(self) -> int:
        return (self.page - 1) * PAGE_LINES


def paging(lines: int) -> Paging:
    pages = max(1, ceil(lines / PAGE_LINES))
    return Paging(number("page", 1, pages) or 1, pages)


def open_page() -> int:
    """The page of a list whose length is not known yet."""
    return number("page", 1, 10**6) or 1


def page_of(lines_before: int) -> int | None:
    """None for the first page, which needs no parameter."""
    return lines_before // PAGE_LINES + 1 if lines_before >= PAGE_LINES else None


def number(name: str, least: int, most: int) -> int | None:
    text = request.args.get(name)
    if text is None:
        return None
    if not re.fullmatch(r"[0-9]{1,19}", text) or not least <= int(text) <= most:
        abort(400, f"The {name} must be a number from {least} to {most}.")
    return int(text)


def words() -> str:
    """What is being searched for."""
    text = request.args.get("q", "").strip()
    if len(text) > LONGEST_QUERY:
        abort(400, f"A search may have {LONGEST_QUERY} characters at most.")
    return text


def refused(error: QueryError, template: str, **form: object) -> tuple[str, int]:
    """The page's form again, with why its search cannot be read."""
    refusal = f"That search cannot be read: {error}."
    if wants_json():
        abort(400, refusal)
    return render_template(template, **form, refusal=refusal), 400


def marked() -> Query | None:
    """The search whose words are to be marked on a day's or a thread's page."""
    try:
        return Query.parse(words(), datetime.now(UTC).timestamp()) if words() else None
    except QueryError:
        return None  # The page is still worth showing.


def statuses() -> list[Status]:
    """The one asked for, or else all."""
    chosen = [status for status in Status if request.args.get("status", "") in ("", status)]
    return chosen or abort(400, f"The status must be one of {', '.join(Status)}.")


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        abort(404)


def day_of(at: float) -> date:
    return datetime.fromtimestamp(at, UTC).date()


def span_of(first: date, last: date) -> Span:
    """These UTC days and those between them."""
    start, end = (datetime.combine(each, time(), UTC).timestamp() for each in (first, last))
    return Span(start, end + 86_400)


def check_format() -> None:
    if request.args.get("format", "html") not in ("html", "json"):
        abort(400, "The format must be html or json.")


def wants_json() -> bool:
    return request.args.get("format") == "json"
