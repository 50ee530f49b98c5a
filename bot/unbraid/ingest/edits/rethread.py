"""The one way in which stored lines change threads. Corrections, the models and erasure use it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.values import Correction, Placement
from unbraid.config import Algorithms
from unbraid.encoder import WIDTH, Vectors
from unbraid.ingest.channel_pipeline import have_same_audience, lines_and_tags
from unbraid.ingest.edits.topics import follow_threads
from unbraid.model import Digest, Source, Status, Tag
from unbraid.whole_log import digest_threads

RETITLE, SETTLE = "retitle", "settle"
ANSWER = "answer"
"""Settles a thread as solved, by the one line that its `before` places."""

Members = tuple[Entry, ...]
"""A thread's lines, in order."""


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
    digests: Mapping[Members, Digest] | None = None,
) -> None:
    """Give lines new parents, and bring their threads, digests, topics and the revision in step.

    Replies follow their parents. A link from a weaker source than the stored one is passed over,
    unless a person is `undoing`. `threads` are digested again even if no line of theirs moves.

    The refiner brings `digests` that it made of a `preview`. Live pipelines then only follow the
    new threads, where after any other change they replay their history.
    """
    old, new, outdated = _work_out(channel, links, threads, undoing)
    pairs = [(was.tag, tag_of(now)) for was, now in zip(old, new, strict=True)]
    channel.lines.set_tags(now for was, now in pairs if was != now)
    remade = _members(new, outdated)
    vectors = channel.refining.vectors(entry.line.id for each in remade for entry in each)
    known = dict(digests or {})
    known.update(digest_members([x for x in remade if x not in known], vectors, algorithms))
    made = [known[each] for each in remade]
    channel.threads.drop(outdated)
    channel.threads.save(made, new)
    refined = [each for each in remade if _is_refined(each, vectors, algorithms)]
    channel.threads.mark_refined([each[0].line.id for each in refined])
    _reapply_decisions(channel, outdated, pairs)
    follow_threads(channel, outdated, [entry for each in refined for entry in each])
    channel.revise(rewrite=digests is None)


def preview(
    channel: ChannelStore, links: Mapping[int, Link], threads: Collection[int]
) -> dict[Members, Digest | None]:
    """The threads that `rethread` would digest, each with its stored digest if that still holds.

    It writes nothing.
    """
    old, new, outdated = _work_out(channel, links, threads, undoing=False)
    pairs = zip(old, new, strict=True)
    stale = by_thread(entry for pair in pairs if not _stays_refined(*pair) for entry in pair)
    holding = channel.threads.whole_digests(outdated - stale.keys())
    return {members: holding.get(members[0].line.id) for members in _members(new, outdated)}


def digest_members(
    threads: Sequence[Members], vectors: Mapping[int, bytes], algorithms: Algorithms
) -> Iterator[tuple[Members, Digest]]:
    def rows(members: Members) -> Vectors | None:
        is_refined = _is_refined(members, vectors, algorithms)
        return as_array([vectors[entry.line.id] for entry in members]) if is_refined else None

    digestible = [(*lines_and_tags(members), rows(members)) for members in threads]
    return zip(threads, digest_threads(digestible, algorithms), strict=True)


def as_array(vectors: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(vectors), np.int8).reshape(-1, WIDTH)


def apply_decision(channel: ChannelStore, thread: int, correction: Correction) -> None:
    """Set the title, the status or the answer that the correction gives, if it gives one."""
    if correction.action == RETITLE:
        channel.threads.retitle(thread, correction.value)
    elif correction.action == SETTLE:
        channel.threads.settle(thread, Status(correction.value))
    elif correction.action == ANSWER:
        channel.threads.settle(thread, Status.SOLVED)
        channel.threads.name_answer(thread, correction.before[0].line)


def by_thread(entries: Iterable[Entry]) -> dict[int, list[Entry]]:
    members = defaultdict(list)
    for entry in entries:
        if entry.tag:
            members[entry.tag.thread].append(entry)
    return members


def tag_of(entry: Entry) -> Tag:
    assert entry.tag is not None
    return entry.tag


def _work_out(
    channel: ChannelStore, links: Mapping[int, Link], threads: Collection[int], undoing: bool
) -> tuple[list[Entry], list[Entry], set[int]]:
    """The lines concerned as they are and as they will be, and the threads that change."""
    named = channel.lines.threads_of({*links, *(x.parent for x in links.values() if x.parent)})
    stored = channel.lines.in_threads({*threads, *named})
    untagged = channel.lines.by_id(links.keys() - {entry.line.id for entry in stored})
    old = sorted(stored + untagged, key=lambda entry: entry.position)
    new = _relinked(channel, old, links, undoing)
    changed = (e for was, now in zip(old, new, strict=True) if was != now for e in (was, now))
    return old, new, {*threads, *by_thread(changed)}


def _stays_refined(was: Entry, now: Entry) -> bool:
    """If so, its thread was last digested with the line in this very place."""
    old, new = was.tag, tag_of(now)
    if old is None or old.source is not Source.REFINED:
        return False
    return (old.parent, old.thread) == (new.parent, new.thread)


def _members(entries: Sequence[Entry], threads: Collection[int]) -> list[Members]:
    return [tuple(each) for thread, each in by_thread(entries).items() if thread in threads]


def _is_refined(members: Members, vectors: Mapping[int, bytes], algorithms: Algorithms) -> bool:
    return algorithms.refines and all(entry.line.id in vectors for entry in members)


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
    period, current = 1, channel.modes.period() if closed else None
    for previous, entry in zip([*closed[:1], *closed], closed, strict=False):
        period += bool(several and not have_same_audience(channel, previous, entry))
        audiences[entry.line.id] = -period if current and current.holds(entry) else period
    return audiences


def _reapply_decisions(
    channel: ChannelStore, threads: Collection[int], pairs: Sequence[tuple[Tag | None, Tag]]
) -> None:
    """A title or a status stays with the line that it was given at.

    `pairs` holds each line's old tag and its new one.
    """
    statuses: dict[int, Correction] = {}
    for correction in channel.corrections.standing_in(threads):
        if correction.action not in (RETITLE, SETTLE, ANSWER):
            continue
        before, after = next(pair for pair in pairs if pair[1].line == correction.line)
        if correction.action != RETITLE:
            statuses[after.thread] = correction
            continue
        apply_decision(channel, after.thread, correction)
        if before:
            # The title may quote a line that leaves, and must still go if that line is erased.
            left = [
                Placement(was.line, was.parent, pinned=False)
                for was, now in pairs
                if was and was.thread == before.thread and now.thread != after.thread
            ]
            channel.corrections.update(replace(correction, before=correction.before + left))
    # Only the last counts: an earlier "open" would take the answer away.
    for thread, correction in statuses.items():
        apply_decision(channel, thread, correction)
