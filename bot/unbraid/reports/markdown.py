"""A report as Markdown, in which nothing that was said is markup."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from unbraid.archive.read.minutes import Meeting, Note
from unbraid.model import thread_name
from unbraid.permalinks import meeting_url, thread_url
from unbraid.reports.bullets import Bullet, Quote
from unbraid.reports.report import Report
from unbraid.text.formatting import harmless
from unbraid.text.wording import short_date

_LINKABLE = re.compile(
    r"""[@#$] | // | \w\.[^\W\d]{2} | \d\.\d+\.\d+\.\d  # a mention, a reference, maths, an address
    | :[\w+-]+: | (?i:mailto|xmpp):                    # an emoji's picture, another address
    | [!%&~^]\w | (?:[A-Z]|gh)-\d                      # a forge's or a tracker's references
    | (?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7}               # a commit""",
    re.VERBOSE,
)
"""Forges and forums link these even after a backslash, but never inside a code span."""
_MARKUP = re.compile(r"[\\`*\[\]<>|~{}]|(?<![^\W_])_|_(?![^\W_])")
_SENTENCE_AROUND = re.compile(r"""(["'“]*)(.+?)(["'”,.:;!?]*)""")


def as_markdown(report: Report, base_url: str | None) -> str:
    """With a `base_url`, each thread and meeting links to its page. Nothing else is a link."""
    rows = [f"# {as_text(report.channel)}, {report.period}", "", report.overview]
    for section in report.sections:
        if section.bullets:
            rows += ["", f"## {section.heading}", ""]
            listed = [row for bullet in section.bullets for row in _rows(bullet, base_url)]
            on_one_line = "- " + ", ".join(row.removeprefix("- ") for row in listed)
            rows += [on_one_line] if section.on_one_line else listed
    rows += [row for meeting in report.meetings for row in _minutes(meeting, base_url)]
    if report.totals["lines"]:
        rows += ["", "*A program chose these lines, and makes mistakes. Times are UTC.*"]
    return "\n".join(rows) + "\n"


def as_text(said: str) -> str:
    """Markdown that shows these words and does nothing else. It must not start a line."""
    return " ".join(map(_word, harmless(said).split()))


def _rows(bullet: Bullet, base_url: str | None) -> Iterator[str]:
    facts = as_text(bullet.unquoted_facts())
    bullet = bullet.in_turns()
    if bullet.thread and not base_url:
        facts = "; ".join(filter(None, (facts, thread_name(bullet.thread))))

    def stressed(words: str) -> str:
        url = bullet.thread and base_url and thread_url(bullet.thread, base_url)
        linked = _link(words or "untitled", url) if url else words or "untitled"
        return f"**{linked}**" if bullet.is_stressed else linked

    if bullet.headline:
        (first, *parts), quotes = bullet.headline, bullet.best()[1:]
        before, subject, after = map(as_text, parts)
        head = " ".join(filter(None, (_speaker(first), before, stressed(subject), after)))
    else:
        head, quotes = stressed(as_text(bullet.title)), bullet.best()
    yield f"- {head}" + f" ({facts})" * bool(facts)
    for quote in quotes:
        yield f"  - {_speaker(quote)} {as_text(quote.text)}"


def _speaker(quote: Quote) -> str:
    return f"*{as_text(quote.line.nick) or '?'}*{quote.caption}"


def _minutes(meeting: Meeting, base_url: str | None) -> Iterator[str]:
    start, end = (datetime.fromtimestamp(at, UTC) for at in (meeting.at, meeting.last_at))
    when = f"{short_date(start)}, {start:%H:%M} to {end:%H:%M}"
    if base_url:
        when = _link(when, meeting_url(meeting.id, base_url))
    people = (as_text(nick) + " (chair)" * meeting.is_chair(nick) for nick in meeting.attendees)
    yield from ("", f"## Minutes: {as_text(meeting.title) or 'meeting'}", "")
    yield f"{when}{'' if meeting.ended else ', not ended'}. Attendees: {', '.join(people)}."
    for heading, notes in (("Decisions", meeting.decisions), ("Actions", meeting.actions)):
        if notes:
            yield from ("", f"### {heading}", "", *map(_noted, notes))
    if meeting.items:
        yield from ("", "### Items", "")
    for topic, notes in meeting.items:
        if topic:
            yield f"- **{as_text(topic.text) or 'untitled'}**"
        yield from ("  " * bool(topic) + _noted(note) for note in notes)


def _noted(note: Note) -> str:
    return f"- {note.verb.capitalize()}: {as_text(note.text)} (*{as_text(note.line.nick) or '?'}*)"


def _link(text: str, url: str) -> str:
    return f"[{text}]({url.replace('(', '%28').replace(')', '%29')})"


def _word(word: str) -> str:
    if not _LINKABLE.search(word) or not (parts := _SENTENCE_AROUND.fullmatch(word)):
        return _MARKUP.sub(r"\\\g<0>", word)
    before, inside, after = parts.groups()
    fence = "`" * (1 + max(map(len, re.findall("`*", inside))))
    padding = " " * ("`" in inside)
    return f"{before}{fence}{padding}{inside}{padding}{fence}{after}"
