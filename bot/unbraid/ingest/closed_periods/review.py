"""Closing and opening stored lines, when more becomes known of the channel's modes."""

from collections.abc import Collection, Sequence
from itertools import groupby

from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.values import ModeMark
from unbraid.config import Algorithms
from unbraid.ingest.closed_periods.timeline import Timeline, is_foreseen
from unbraid.ingest.edits.erase import drop_titles
from unbraid.ingest.edits.rethread import by_thread, rethread
from unbraid.ingest.edits.topics import retitle_topics
from unbraid.model import Topic

PAGE = 2000


def add_marks(channel: ChannelStore, marks: Collection[ModeMark]) -> None:
    """Store the marks, and put the times that they change under review."""
    if marks:
        known = [mark for mark in channel.modes.marks() if not is_foreseen(mark)]
        channel.modes.add(marks)
        _review_differences(channel, known, [*known, *marks])


def drop_marks(channel: ChannelStore, marks: Collection[ModeMark]) -> None:
    """Remove the marks, and put the times that they decided under review."""
    known = channel.modes.marks()
    for mark in marks:
        channel.modes.drop(mark)
    _review_differences(channel, known, channel.modes.marks())


def _review_differences(channel: ChannelStore, old: list[ModeMark], new: list[ModeMark]) -> None:
    if changed := Timeline(old).differences(Timeline(new)):
        request_review(channel, *changed)


def request_review(channel: ChannelStore, start: int, end: int) -> None:
    waiting = channel.modes.under_review() or (start, end)
    channel.modes.set_review(min(start, waiting[0]), max(end, waiting[1]))


def review(channel: ChannelStore, algorithms: Algorithms) -> bool:
    """Bring a page of the lines under review in step with the marks. Returns whether more wait.

    Those that have yet to be closed are hidden meanwhile, so it is safe to stop at any page.
    """
    waiting = channel.modes.under_review()
    if waiting is None:
        return False
    timeline, room = Timeline(channel.modes.marks()), PAGE
    for start, end, closed in timeline.parts(*waiting):
        page = channel.lines.inferred_as(not closed, start, end, room)
        # Threads go whole, or they would be cut at the end of each page.
        whole = sorted({*page, *channel.lines.in_threads(by_thread(page))}, key=_position)
        wrong = [e for e in whole if e.inferred and start <= e.position < end]
        reclassify(channel, wrong, closed, algorithms)
        if not (room := room - len(page)):
            channel.modes.set_review(page[-1].position, waiting[1])
            put_off_review(channel)
            return True
    channel.modes.set_review(None, None)
    channel.modes.hide_up_to(None)
    return False


def put_off_review(channel: ChannelStore) -> None:
    """Hide the lines that the review has yet to close, until it is taken up again."""
    if waiting := channel.modes.under_review():
        parts = Timeline(channel.modes.marks()).parts(*waiting)
        ends = [end for _, end, closed in parts if closed]
        channel.modes.hide_up_to(min(ends[-1], channel.state().last_position) if ends else None)


def reclassify(
    channel: ChannelStore, entries: Sequence[Entry], closed: bool, algorithms: Algorithms
) -> None:
    """Mark stored lines, given in order, and cut the threads and topics that span the edge."""
    entries = [entry for entry in entries if entry.line.closed != closed]
    if not entries:
        return
    channel.lines.rewrite(entries, [replace(entry.line, closed=closed) for entry in entries])
    first, last = entries[0].position, entries[-1].position
    # Opening lines can cut a closed period in two, and so a thread that holds none of them.
    threads = {*by_thread(entries), *channel.threads.closed_across(first, last)}
    retitled = _drop_open_titles(channel, channel.lines.by_id(e.line.id for e in entries))
    rethread(channel, algorithms, {}, threads={*threads, *by_thread(retitled)})
    around = [
        *channel.lines.before(first, 1),
        *channel.lines.after(first - 1, None, last + 1),
        *channel.lines.after(last, 1),
    ]
    edges = [next(run).line for _, run in groupby(around, lambda entry: entry.line.closed)][1:]
    channel.topics.save(Topic(line.id, line.at, "") for line in edges)
    retitle_topics(channel, around)


def _drop_open_titles(channel: ChannelStore, changed: Sequence[Entry]) -> list[Entry]:
    """Drop the titles that people gave to open lines in a thread with closed ones.

    Such a title may quote a line that is now closed. Returns the lines at which they were given.
    """
    members = channel.lines.in_threads(by_thread(changed))
    closed = [entry for entry in (*changed, *members) if entry.line.closed]
    threads = by_thread(closed)
    beside = {entry.line.id for entry in members if entry.tag and entry.tag.thread in threads}
    return drop_titles(channel, closed, beside, unless_closed=True)


def _position(entry: Entry) -> int:
    return entry.position
