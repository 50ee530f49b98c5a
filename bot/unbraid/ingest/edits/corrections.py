"""People's corrections to a channel's threads: recorded, undoable, and safe from the models."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from unbraid.archive import Archive, ChannelName, ChannelStore, Entry
from unbraid.archive.read.faq.values import FIX_FAQ, Fix
from unbraid.archive.values import Correction, Placement
from unbraid.config import Algorithms
from unbraid.errors import UnbraidError
from unbraid.ingest.channel_pipeline import have_same_audience
from unbraid.ingest.consent import tidied
from unbraid.ingest.edits.rethread import (
    ANSWER,
    RETITLE,
    SETTLE,
    Link,
    apply_decision,
    by_thread,
    rethread,
    tag_of,
)
from unbraid.ingest.edits.topics import follow_threads
from unbraid.ingest.filters import censored
from unbraid.model import Line, Source, Status, thread_name

LONGEST_TITLE = 120
REGROUPINGS = ("merge", "split", "move")
_PATIENCE = 10.0


class Editor:
    """Makes one author's corrections. Each is one transaction, and returns the resulting thread.

    A line id stands for the thread that holds it. Whoever calls has checked the author's rights.
    """

    def __init__(
        self, archive: Archive, name: ChannelName, algorithms: Algorithms, author: str
    ) -> None:
        self._archive, self._name = archive, name
        self._algorithms, self._author = algorithms, author

    def merge(self, one: int, other: int) -> int:
        with self._editing() as channel:
            earlier, later = _in_order(channel, _members(channel, one), _members(channel, other))
            if earlier == later:
                raise UnbraidError("those are one thread already")
            parents = {later[0].line.id: _line_before(later[0], earlier)}
            correction = self._correction("merge", earlier[0].line.id, _name_of(later))
            return self._regroup(channel, correction, earlier + later, parents)

    def split(self, line: int) -> int:
        """Make the line, with the replies that descend from it, a thread of its own."""
        with self._editing() as channel:
            thread = _members(channel, line)
            if thread[0].line.id == line:
                raise UnbraidError(f"line {line} starts its thread already")
            correction = self._correction("split", line, _name_of(thread))
            return self._regroup(channel, correction, thread, {line: None})

    def move(self, line: int, to: int) -> int:
        """Move this one line. Its replies stay where they are."""
        with self._editing() as channel:
            source, target = _members(channel, line), _members(channel, to)
            if source == target:
                raise UnbraidError(f"line {line} is in that thread already")
            _in_order(channel, source, target)
            moving = next(entry for entry in source if entry.line.id == line)
            staying = [entry for entry in source if entry is not moving]
            replies = (entry for entry in staying if tag_of(entry).parent == line)
            parents = {entry.line.id: _line_before(entry, staying) for entry in replies}
            parents[line] = _line_before(moving, target)
            if parents[line] is None:
                parents[target[0].line.id] = line
            correction = self._correction("move", line, _name_of(source))
            return self._regroup(channel, correction, source + target, parents)

    def retitle(self, line: int, title: str) -> int:
        title = censored(Line(0, 0, self._author, tidied(title))).text
        if not 0 < len(title) <= LONGEST_TITLE:
            raise UnbraidError(f"a title has 1 to {LONGEST_TITLE} characters")
        return self._decide(RETITLE, line, title)

    def settle(self, line: int, status: Status) -> int:
        return self._decide(SETTLE, line, status.value)

    def solve(self, line: int, answer: int) -> int:
        """Settle the thread as solved by one of its lines, which then stays with its question."""
        with self._editing() as channel:
            thread = _thread_of(channel, line)
            question = channel.threads.question_of(thread) or thread
            asked, *later = channel.lines.by_id([question, answer])
            if not later or asked.line.id != question or _thread_of(channel, answer) != thread:
                where = thread_name(thread)
                raise UnbraidError(f"line {answer} does not follow the question in {where}")
            was = Placement(answer, tag_of(later[0]).parent, later[0].pinned)
            channel.corrections.add(self._correction(ANSWER, question, Status.SOLVED.value, was))
            links = {answer: Link(question, Source.PERSON)}
            rethread(channel, self._algorithms, links, threads=[thread])
            return thread

    def answer_faq(self, line: int, answer: int) -> int:
        """Give the FAQ's entry for this thread's question another answer: any spoken line."""
        return self._fix_faq(line, "answer", [Placement(answer, None, pinned=False)])

    def hide_faq(self, line: int, hidden: bool) -> int:
        return self._fix_faq(line, "hide" if hidden else "unhide", [])

    def undo(self, visible: Callable[[int], bool] = lambda _: True) -> Correction:
        """Take back the latest standing correction, of those whose line is `visible`."""
        with self._editing() as channel:
            standing = (c for c in reversed(channel.corrections.all()) if c.undone_by is None)
            correction = next((c for c in standing if visible(c.line)), None)
            if correction is None:
                raise UnbraidError("there is no correction to undo")
            channel.corrections.update(replace(correction, undone_by=self._author))
            links = {
                was.line: Link(was.parent, Source.PERSON if was.pinned else Source.LIVE)
                for was in correction.before
                if correction.action in (*REGROUPINGS, ANSWER)
            }
            threads = by_thread(channel.lines.by_id([correction.line]))
            rethread(channel, self._algorithms, links, threads=threads, undoing=True)
            if freed := channel.lines.by_id([correction.line, *links]):
                channel.refining.request(freed[0].position, freed[-1].position + 1)
            return correction

    def _decide(self, action: str, line: int, value: str) -> int:
        """Give a title or a status. It stays with the question if the thread comes apart."""
        with self._editing() as channel:
            thread = _thread_of(channel, line)
            question = channel.threads.question_of(thread) or thread
            correction = self._correction(action, question, value)
            earlier = {each.action for each in channel.corrections.standing_in([thread])}
            channel.corrections.add(correction)
            if action == SETTLE and earlier & {SETTLE, ANSWER}:
                # The model's answer comes back, which an earlier word took away or replaced.
                rethread(channel, self._algorithms, {}, threads=[thread])
            else:
                apply_decision(channel, thread, correction)
                follow_threads(channel, [thread], [])
                channel.revise(rewrite=False)
            return thread

    def _fix_faq(self, line: int, fix: Fix, answer: list[Placement]) -> int:
        with self._editing() as channel:
            thread = _thread_of(channel, line)
            question = channel.threads.question_of(thread)
            if question is None:
                raise UnbraidError(f"{thread_name(thread)} asks no question")
            for each in answer:
                _thread_of(channel, each.line)
            channel.corrections.add(self._correction(FIX_FAQ, question, fix, *answer))
            channel.revise(rewrite=False)
            return thread

    def _regroup(
        self,
        channel: ChannelStore,
        correction: Correction,
        entries: Sequence[Entry],
        parents: Mapping[int, int | None],
    ) -> int:
        """Every line of the threads that a person regroups counts as placed by them."""
        before = [Placement(e.line.id, tag_of(e).parent, e.pinned) for e in entries]
        channel.corrections.add(replace(correction, before=before))
        links = {was.line: Link(parents.get(was.line, was.parent), Source.PERSON) for was in before}
        rethread(channel, self._algorithms, links)
        return _thread_of(channel, correction.line)

    def _correction(self, action: str, line: int, value: str, *before: Placement) -> Correction:
        return Correction(0, time.time(), self._author, action, line, value, [*before])

    @contextmanager
    def _editing(self) -> Iterator[ChannelStore]:
        with self._archive.writing(_PATIENCE) as store:
            yield store.channel(self._name)


def _thread_of(channel: ChannelStore, line: int) -> int:
    for thread in by_thread(channel.lines.by_id([line])):
        return thread
    raise UnbraidError(f"line {line} is in none of this channel's threads")


def _members(channel: ChannelStore, line: int) -> list[Entry]:
    return channel.lines.in_threads([_thread_of(channel, line)])


def _name_of(thread: Sequence[Entry]) -> str:
    return thread_name(thread[0].line.id)


def _in_order(channel: ChannelStore, *threads: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Two threads, the earlier first. They are refused if they had different audiences."""
    earlier, later = sorted(threads, key=lambda thread: thread[0].position)
    if not have_same_audience(channel, earlier[0], later[0]):
        raise UnbraidError("lines from an invite-only or keyed period stay apart from all others")
    return earlier, later


def _line_before(entry: Entry, thread: Sequence[Entry]) -> int | None:
    return next((e.line.id for e in reversed(thread) if e.position < entry.position), None)
