"""The one way in which stored lines change threads. Corrections, retagging and erasure use it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.values import Correction, Placement
from unbraid.config import Algorithms
from unbraid.digest import digest_of
from unbraid.ingest.channel_pipeline import have_same_audience, lines_and_tags
from unbraid.model import Source, Status, Tag

RETITLE, SETTLE = "retitle", "settle"


class Link(Struct, frozen=True, gc=False):
    """A line's new parent, and on whose word. With no parent, the line starts a thread."""

    parent: int | None
    source: Source
    confidence: float | None = None
    """If none is given, the line keeps its own, or has full confidence in a new parent."""

    @classmethod
    def of(cls, tag: Tag) -> "Link":
        return cls(tag.parent, tag.source, round(tag.confidence, 2))


def rethread(
    channel: ChannelStore,
    algorithms: Algorithms,
    links: Mapping[int, Link],
    *,
    threads: Collection[int] = (),
    undoing: bool = False,
) -> None:
    """Give lines new parents, and bring their threads, digests and the revision in step.

    Replies follow their parents. A link from a weaker source than the stored one is passed over,
    unless a person is `undoing`. `threads` are those whose lines were removed or rewritten.
    """
    named = channel.lines.by_id({*links, *(link.parent for link in links.values())})
    untagged = [entry for entry in named if entry.tag is None and entry.line.id in links]
    stored = channel.lines.in_threads({*threads, *by_thread(named)})
    old = sorted(stored + untagged, key=lambda entry: entry.position)
    new = _relinked(channel, old, links, undoing)
    pairs = [(was.tag, tag_of(now)) for was, now in zip(old, new, strict=True)]
    changed = [(was, now) for was, now in pairs if was != now]
    outdated = {*threads, *(tag.thread for pair in changed for tag in pair if tag)}
    channel.lines.set_tags(now for _, now in changed)
    channel.threads.drop(outdated)
    members = [each for thread, each in by_thread(new).items() if thread in outdated]
    options = algorithms.options.get("digest", {})
    channel.threads.save([digest_of(*lines_and_tags(each), **options) for each in members], new)
    _reapply_decisions(channel, outdated, pairs)
    channel.revise(rewrite=True)


def apply_decision(channel: ChannelStore, thread: int, correction: Correction) -> None:
    """Set the title or the status that the correction gives, if it gives one."""
    if correction.action == RETITLE:
        channel.threads.retitle(thread, correction.value)
    elif correction.action == SETTLE:
        channel.threads.settle(thread, Status(correction.value))


def by_thread(entries: Iterable[Entry]) -> dict[int, list[Entry]]:
    members = defaultdict(list)
    for entry in entries:
        if entry.tag:
            members[entry.tag.thread].append(entry)
    return members


def tag_of(entry: Entry) -> Tag:
    assert entry.tag is not None
    return entry.tag


def _relinked(
    channel: ChannelStore, entries: Sequence[Entry], links: Mapping[int, Link], undoing: bool
) -> list[Entry]:
    """Whole threads' lines, in order, with the tags that follow from the links.

    A line whose parent is gone, or had another audience, follows the latest line of its old thread
    that had its own. So no thread holds lines that one reader may see and another may not.
    """
    audiences = _audiences(channel, entries)
    done: dict[int, Entry] = {}
    latest: dict[tuple[int | None, int], int] = {}
    for entry in entries:
        line, old = entry.line, entry.tag
        link = links.get(line.id)
        if link is None or (old and old.source > link.source and not undoing):
            link = Link.of(tag_of(entry))
        place = (old.thread if old else line.id, audiences[line.id])
        parent = link.parent
        if parent is not None and (parent not in done or audiences[parent] != audiences[line.id]):
            parent = latest.get(place)
        thread, source = line.id, link.source
        if parent is not None:
            thread = tag_of(done[parent]).thread
            if line.reply_to and line.reply_to == done[parent].line.msgid:
                source = max(source, Source.REPLY_TAG)
        confidence = link.confidence
        if confidence is None:
            confidence = old.confidence if old and old.parent == parent else 1.0
        done[line.id] = replace(entry, tag=Tag(line.id, parent, thread, confidence, source))
        latest[place] = line.id
    return list(done.values())


def _audiences(channel: ChannelStore, entries: Sequence[Entry]) -> dict[int, int]:
    """By line: 0 in the open channel, and a number of its own for each closed period."""
    audiences = {entry.line.id: 0 for entry in entries}
    closed = [entry for entry in entries if entry.line.closed]
    several = closed and not have_same_audience(channel, closed[0], closed[-1])
    period = 1
    for previous, entry in zip([*closed[:1], *closed], closed, strict=False):
        period += bool(several and not have_same_audience(channel, previous, entry))
        audiences[entry.line.id] = period
    return audiences


def _reapply_decisions(
    channel: ChannelStore, threads: Collection[int], pairs: Sequence[tuple[Tag | None, Tag]]
) -> None:
    """A title or a status stays with the line that it was given at.

    `pairs` holds each line's old tag and its new one.
    """
    for correction in channel.corrections.standing_in(threads):
        if correction.action not in (RETITLE, SETTLE):
            continue
        before, after = next(pair for pair in pairs if pair[1].line == correction.line)
        apply_decision(channel, after.thread, correction)
        if correction.action == RETITLE and before:
            # The title may quote a line that leaves, and must still go if that line is erased.
            left = [
                Placement(was.line, was.parent, pinned=False)
                for was, now in pairs
                if was and was.thread == before.thread and now.thread != after.thread
            ]
            channel.corrections.update(replace(correction, before=correction.before + left))
