"""Titling stored topics again, after their lines or their threads have changed."""

from bisect import bisect_right
from collections.abc import Collection, Sequence

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.encoding import LATEST
from unbraid.boundaries.topics import TITLE_LINES, UNTITLED, announcement, title_of
from unbraid.digest.titles import SMALL_TALK
from unbraid.model import Topic


def retitle_topics(channel: ChannelStore, changed: Sequence[Entry]) -> None:
    """Title again, from what it now holds, each topic that these lines are or were in."""
    nicks = {entry.line.nick for entry in changed}  # or others' mentions of them become a title
    for start, end in _topics_holding(channel, [entry.position for entry in changed]):
        channel.topics.drop(start, start)
        if left := _opening(channel, start, end, TITLE_LINES):
            first, lines = left[0], [entry.line for entry in left]
            channel.topics.save([Topic(first.line.id, first.line.at, title_of(lines, nicks))])
            _title_after_main_thread(channel, first.position, end)


def untitle_topics(
    channel: ChannelStore, entries: Sequence[Entry], threads: Collection[int]
) -> None:
    """Take the title from each topic that holds one of the lines, or has one of the threads'."""
    for start, _ in _topics_holding(channel, [entry.position for entry in entries]):
        channel.topics.retitle(start, UNTITLED, None)
    for thread in threads:
        for start in channel.topics.titled_after([thread]):
            channel.topics.retitle(start, UNTITLED, thread)


def follow_threads(
    channel: ChannelStore, changed: Collection[int], refined: Sequence[Entry]
) -> None:
    """Keep topics titled after their main threads, once these have `changed` or been `refined`."""
    outdated = set(channel.topics.titled_after(changed))
    for start, end in _topics_holding(channel, [*outdated, *(e.position for e in refined)]):
        if not _title_after_main_thread(channel, start, end) and start in outdated:
            lines = [entry.line for entry in _opening(channel, start, end, TITLE_LINES)]
            channel.topics.retitle(start, title_of(lines), None)


def _title_after_main_thread(channel: ChannelStore, start: int, end: int) -> bool:
    """Give a topic its main thread's title. False if none has a subject, or one was announced."""
    if not any(announcement(entry.line) for entry in _opening(channel, start, end, 1)):
        for thread, title in channel.threads.main_titles(start, end).items():
            if title != SMALL_TALK:
                channel.topics.retitle(start, title, thread)
                return True
    return False


def _topics_holding(channel: ChannelStore, positions: Sequence[int]) -> list[tuple[int, int]]:
    """Where each starts and ends."""
    if not positions:
        return []
    starts = [*channel.topics.starts(min(positions), max(positions)).values(), LATEST]
    holding = {bisect_right(starts, position) - 1 for position in positions} - {-1}
    return [(starts[index], starts[index + 1]) for index in sorted(holding)]


def _opening(channel: ChannelStore, start: int, end: int, most: int) -> list[Entry]:
    """A topic's first lines, less any of another audience that were filled in late."""
    entries, audience = channel.lines.after(start - 1, most, end), channel.modes.period().audience
    return [e for e in entries if not e.command and audience(e) == audience(entries[0])]
