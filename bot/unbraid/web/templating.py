"""What the templates can call, and turning chat into markup that does nothing."""

import hashlib
from datetime import UTC, date, datetime
from itertools import pairwise
from pathlib import Path

from flask import Flask
from markupsafe import Markup, escape

from unbraid import permalinks
from unbraid.archive import Query, Thread
from unbraid.config import Settings
from unbraid.model import Line, Status
from unbraid.text.formatting import harmless
from unbraid.text.links import link_spans
from unbraid.text.wording import counted
from unbraid.web.addresses import address_with, channel_url, match_url, week_url
from unbraid.web.parameters import day_of

_LINK = Markup('<a href="{}" rel="nofollow noreferrer ugc">{}</a>')
_STYLESHEETS = ("site.css", "day.css")
_SNIPPET = 240
_YEAR = 365 * 86_400


def install(app: Flask, settings: Settings) -> None:
    # Whatever a template prints is disarmed, so that no template has to remember to do it.
    app.jinja_options = {"finalize": _disarmed, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        chat=chat,
        snippet=snippet,
        moment=moment,
        day_of=day_of,
        long_day=long_day,
        duration=duration,
        counted=counted,
        question=question,
        answer=answer,
    )
    app.jinja_env.globals.update(
        address_with=address_with,
        channel_url=channel_url,
        match_url=match_url,
        week_url=week_url,
        thread_url=permalinks.thread_url,
        topic_url=permalinks.topic_url,
        meeting_url=permalinks.meeting_url,
        line_url=permalinks.line_url,
        operator=settings.operator,
        stylesheets={name: _version(Path(str(app.static_folder), name)) for name in _STYLESHEETS},
    )
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = _YEAR


def chat(text: str, query: Query | None = None) -> Markup:
    """Escaped text, with its web addresses linked and the query's terms marked."""
    text = harmless(text)
    marks = query.spans_in(text) if query else []
    pieces, done = [], 0
    for start, end in link_spans(text):
        pieces.append(_marked(text, done, start, marks))
        pieces.append(_LINK.format(text[start:end], _marked(text, start, end, marks)))
        done = end
    if not pieces and not marks:
        return escape(text)
    return Markup().join([*pieces, _marked(text, done, len(text), marks)])


def snippet(text: str, query: Query | None = None) -> Markup:
    """As much of the text as fits a list, around its first match. A cut address gets no link."""
    text = harmless(text)
    marks = query.spans_in(text) if query else []
    start = max(0, min(marks[0][0] - _SNIPPET // 3, len(text) - _SNIPPET)) if marks else 0
    end = min(len(text), start + _SNIPPET)
    return "…" * (start > 0) + _marked(text, start, end, marks) + "…" * (end < len(text))


def moment(at: float, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromtimestamp(at, UTC).strftime(pattern)


def long_day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes >= 48 * 60:
        return f"{minutes // (24 * 60)} days"
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min".removesuffix(" 0 min")
    return f"{minutes} min" if minutes else "under a minute"


def question(thread: Thread) -> Line | None:
    """None if someone has settled that the thread is only chat."""
    return None if thread.status is Status.CHAT else thread.question


def answer(thread: Thread) -> Line | None:
    """None if someone has settled that the thread is still open, or only chat."""
    return thread.answer if thread.status in (Status.ANSWERED, Status.SOLVED) else None


def _disarmed(value: object) -> object:
    return harmless(value) if type(value) is str and not value.isprintable() else value


def _marked(text: str, start: int, end: int, marks: list[tuple[int, int]]) -> Markup:
    edges = [min(max(edge, start), end) for mark in marks for edge in mark]
    pieces = (text[one:other] for one, other in pairwise([start, *edges, end]))
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if index % 2 and piece else piece
        for index, piece in enumerate(pieces)
    )


def _version(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:8]
