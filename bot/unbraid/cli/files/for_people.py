"""Threads, topics and digests as a terminal shows them."""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from itertools import count

from rich.segment import Segment, Segments
from rich.style import Style

from unbraid.cli.files.replay import WholeTopic
from unbraid.cli.terminal import console, harmless, said
from unbraid.digest import links
from unbraid.digest.recap import Recap
from unbraid.model import Status, thread_name, topic_name
from unbraid.reports.bullets import Bullet, Quote, feed_bullets, thread_bullet
from unbraid.text.wording import counted
from unbraid.whole_log import Tagged, WholeThread

# Each of these can be read on both black and white.
_THREAD_STYLES = [
    Style(color=f"color({number})")
    for number in (33, 166, 34, 170, 136, 37, 197, 99, 70, 131, 67, 129)
]
_STATUS_STYLES = {
    Status.CHAT: Style(dim=True),
    Status.OPEN: Style(color="red"),
    Status.ANSWERED: Style(color="yellow"),
    Status.SOLVED: Style(color="green"),
}
_BOLD, _DIM = Style(bold=True), Style(dim=True)
_LISTED = 6


class Printer:
    """Prints bare segments: laying out text would cost more than tagging it."""

    def __init__(self, zone: tzinfo, dated: bool) -> None:
        self._console = console()
        self._zone = zone
        self._day_format = "%Y-%m-%d " if dated else ""

    def tags(self, batches: Iterable[Tagged]) -> None:
        styles = _ThreadStyles()
        for batch in batches:
            self._print(
                segment
                for line, tag in batch
                for segment in (
                    Segment(f"{self._time(line.at)} ", _DIM),
                    Segment(f"{thread_name(tag.thread):<6} {said(line)}", styles[tag.thread]),
                    Segment.line(),
                )
            )

    def topics(self, topics: Iterable[WholeTopic]) -> None:
        for whole in topics:
            self._print(self._topic(whole))

    def digests(self, threads: Iterable[WholeThread]) -> None:
        for whole in threads:
            self._print(self._digest(whole))

    def recap(self, found: Recap) -> None:
        for item in found.items:
            bullet = thread_bullet(item)
            self._print(_bullet(bullet, bullet.best(len(item.quotes))))
        for bullet in feed_bullets(found.feeds):
            self._print(_bullet(bullet, bullet.quotes))

    def _topic(self, whole: WholeTopic) -> Iterator[Segment]:
        first = whole.topic.first_line
        threads = Counter({thread_name(thread): size for thread, size in whole.threads.items()})
        yield Segment(f"{topic_name(first)} {harmless(whole.topic.title)}", _BOLD)
        yield from _detail("span", self._span(whole.topic.at, whole.last_at))
        yield Segment(f", lines {first} to {whole.last_line}")
        if whole.people:
            yield from _detail("people", _busiest(whole.people))
            yield from _detail("threads", _busiest(threads))
        yield Segment("\n\n")

    def _digest(self, whole: WholeThread) -> Iterator[Segment]:
        digest, lines = whole.digest, whole.lines
        yield from _label(digest.thread, digest.status)
        yield Segment(harmless(digest.title), _BOLD)
        yield from _detail("span", self._span(lines[0].at, lines[-1].at))
        yield Segment(f", {counted(len(lines), 'line')}")
        roles = {digest.outcome: "outcome", digest.question: "question", digest.answer: "answer"}
        shown = {*roles, *(line.id for line in whole.highlights if digest.question is None)}
        quoted = [line for line in lines if line.id in shown]
        for line in quoted:
            yield from _detail(roles.get(line.id, "said"), said(line))
        for link in links(lines)[:_LISTED]:
            if not any(link in line.text for line in quoted):
                yield from _detail("link", harmless(link))
        yield Segment("\n\n")

    def _time(self, at: float) -> str:
        return datetime.fromtimestamp(at, self._zone).strftime(f"{self._day_format}%H:%M")

    def _span(self, start: float, end: float) -> str:
        first, last = self._time(start), self._time(end)
        day = first[: -len("00:00")]
        return first if first == last else f"{first} to {last.removeprefix(day)}"

    def _print(self, segments: Iterable[Segment]) -> None:
        self._console.print(Segments(segments), crop=False)


class _ThreadStyles:
    """Gives a new thread the colour that has been out of sight for longest."""

    def __init__(self) -> None:
        self._styles = OrderedDict(zip(count(-1, -1), _THREAD_STYLES, strict=False))

    def __getitem__(self, thread: int) -> Style:
        style = self._styles.pop(thread, None) or self._styles.popitem(last=False)[1]
        self._styles[thread] = style
        return style


def _label(thread: int, status: Status) -> Iterator[Segment]:
    yield Segment(f"{thread_name(thread)} ", _BOLD)
    yield Segment(f"[{status}] ", _STATUS_STYLES[status])


def _bullet(bullet: Bullet, quotes: Iterable[Quote]) -> Iterator[Segment]:
    if bullet.thread is not None:
        yield from _label(bullet.thread, bullet.status)
    yield Segment(harmless(bullet.title), _BOLD)
    yield Segment(f" ({harmless(bullet.facts())})", _DIM)
    for quote in quotes:
        yield from _detail(quote.role, said(quote.line))
    yield Segment("\n\n")


def _detail(label: str, text: str) -> list[Segment]:
    return [Segment.line(), Segment(f"  {label:<8} ", _DIM), Segment(text)]


def _busiest(sizes: Counter[str]) -> str:
    names = ", ".join(f"{harmless(name)} ({size})" for name, size in sizes.most_common(_LISTED))
    return f"{names} and {len(sizes) - _LISTED} more" if len(sizes) > _LISTED else names
