"""Titling stored topics again after their lines have changed."""

from bisect import bisect_right
from collections.abc import Sequence

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.encoding import LATEST
from unbraid.boundaries.topics import TITLE_LINES, title_of
from unbraid.model import Topic


def retitle_topics(channel: ChannelStore, changed: Sequence[Entry]) -> None:
    """Title again, from what it now holds, each topic that these lines are or were in."""
    nicks = {entry.line.nick for entry in changed}  # or others' mentions of them become a title
    starts = [*channel.topics.starts(changed[0].position, changed[-1].position).values(), LATEST]
    for index in sorted({bisect_right(starts, entry.position) - 1 for entry in changed} - {-1}):
        start, end = starts[index], starts[index + 1]
        channel.topics.drop(start, start)
        left = [e.line for e in channel.lines.after(start - 1, TITLE_LINES, end) if not e.command]
        if left:
            channel.topics.save([Topic(left[0].id, left[0].at, title_of(left, nicks))])
