"""Keeps each thread's digest current as its lines arrive."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf

from unbraid.digest.findings import Calibration, Findings
from unbraid.digest.network import SUBJECT, DigestNetwork, load_model
from unbraid.digest.places import Cast, Place, Tokens
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.tally import ThreadTally
from unbraid.digest.titles import title_of
from unbraid.model import HISTORY, Digest, Line, Tag
from unbraid.text.bots import Feed, feed_of
from unbraid.text.nicks import fold
from unbraid.text.utterance import Utterance
from unbraid.text.words import split, tokenise

Recall = Callable[[int], tuple[Sequence[Line], Sequence[Tag]]]
"""Gives a thread's lines from before the current batch, and their tags."""
_Heard = tuple[Line, Tokens, bool]
"""A line as its speaker said it, its tokens, and whether it is known to be a person's."""

_KEPT_WITH_RECALL = 24
_BATCH = 1000
_NAMES_LITTLE = 4
"""Taken from the logit of a line whose one telling word, if any, may be only a nick."""


@dataclass(slots=True)
class _LiveThread:
    id: int
    size: int = 0
    cast: Cast = field(default_factory=Cast)
    tally: ThreadTally = field(default_factory=ThreadTally)
    subject: str = ""
    """The text of the line that best says what the thread is about."""
    subject_score: float = -inf
    title: str | None = None
    """None until it has been cut from `subject`, and again when somebody named there joins in."""

    def add(self, line: Line, parent: int | None, place: Place, signs: Sequence[float]) -> None:
        if place.opens and self.size:
            self.tally, self.subject_score = ThreadTally(), -inf
        if self.title and not place.earlier_by_self and name_of(line.nick) in fold(self.subject):
            self.title = None
        self.size += 1
        self.tally.add(line.id, parent, place, signs)
        # A bot names only its own announcement, or a link that somebody shared.
        may_name = not place.by_bot or place.in_feed or feed_of(line.text) is Feed.LOOKUP
        score = signs[SUBJECT] - (0 if place.telling_words > 1 else _NAMES_LITTLE)
        if score > self.subject_score and may_name:
            self.subject, self.subject_score, self.title = line.text, score, None

    def findings(self) -> Findings:
        return self.tally.findings(self.size, len(self.cast.lines_by), self.cast.feed is not None)

    def digest(self, calibration: Calibration) -> Digest:
        if self.title is None:
            self.title = title_of(self.subject, self.cast.lines_by)
        return calibration.digest(self.id, self.title, self.findings())


class Digester:
    """Follows one channel. A digest depends only on its thread's own lines and their parents."""

    def __init__(self, recall: Recall | None = None, model: str | None = None) -> None:
        self._recall = recall
        self._network, self._calibration = load_model(model)
        # No tagger reaches further back than HISTORY lines, and so than as many threads.
        self._capacity = _KEPT_WITH_RECALL if recall else HISTORY
        self._threads: OrderedDict[int, _LiveThread] = OrderedDict()
        self._touched: dict[int, _LiveThread] = {}

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[Digest]:
        """The current digest of each thread that these lines belong to."""
        self.add(utterances, tags)
        return self.end_batch()

    def add(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        """Take a part of a batch."""
        if threads := [self._thread_of(tag) for tag in tags]:
            _add(self._network, threads, [_reuse(utterance) for utterance in utterances], tags)
            self._touched |= {thread.id: thread for thread in threads}

    def end_batch(self) -> list[Digest]:
        """The current digest of each thread that the batch has added to."""
        # Not sooner, as `recall` does not know this batch's lines.
        while len(self._threads) > self._capacity:
            self._threads.popitem(last=False)
        touched, self._touched = self._touched, {}
        return [thread.digest(self._calibration) for thread in touched.values()]

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        """Take the recent past after a restart. `recall` knows more, so it is used if given."""
        if not self._recall:
            self.feed(utterances, tags)

    def _thread_of(self, tag: Tag) -> _LiveThread:
        if thread := self._threads.get(tag.thread):
            self._threads.move_to_end(tag.thread)
            return thread
        if self._recall and tag.thread != tag.line:
            thread = _replayed(self._network, tag.thread, *self._recall(tag.thread))
        else:
            thread = _LiveThread(tag.thread)
        self._threads[tag.thread] = thread
        return thread


def digest_of(lines: Sequence[Line], tags: Sequence[Tag], model: str | None = None) -> Digest:
    """The live digest of a thread, given all its lines. It has at least one."""
    network, calibration = load_model(model)
    return _replayed(network, tags[0].thread, lines, tags).digest(calibration)


def findings_of(network: DigestNetwork, lines: Sequence[Line], tags: Sequence[Tag]) -> Findings:
    """What the live model finds in a thread, before any threshold."""
    return _replayed(network, tags[0].thread, lines, tags).findings()


def _replayed(
    network: DigestNetwork, name: int, lines: Sequence[Line], tags: Sequence[Tag]
) -> _LiveThread:
    thread = _LiveThread(name)
    for start in range(0, len(lines), _BATCH):
        batch = [_read(line) for line in lines[start : start + _BATCH]]
        _add(network, [thread] * len(batch), batch, tags[start : start + _BATCH])
    return thread


def _add(
    network: DigestNetwork,
    threads: Sequence[_LiveThread],
    heard: Sequence[_Heard],
    tags: Sequence[Tag],
) -> None:
    """Add each line to the thread beside it."""
    rows = list(zip(threads, heard, tags, strict=True))
    places = [
        thread.cast.place(line, tag.parent, tokens, by_person)
        for thread, (line, tokens, by_person), tag in rows
    ]
    readings = network.read([tokens for _, tokens, _ in heard], places)
    for (thread, (line, _, _), tag), place, signs in zip(rows, places, readings, strict=True):
        thread.add(line, tag.parent, place, signs)


def _read(line: Line) -> _Heard:
    line = as_said(line)
    return line, tokenise(split(line.text)), False


def _reuse(utterance: Utterance) -> _Heard:
    """What `_read` gives, from what the listener has worked out already."""
    line = utterance.line
    if utterance.from_bot or as_said(line) is not line or utterance.nick != line.nick:
        return _read(line)
    return line, utterance.tokens, True
