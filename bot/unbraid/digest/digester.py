"""Keeps each thread's digest current as its lines arrive."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf

from unbraid.digest.findings import Findings
from unbraid.digest.network import SUBJECT, Network, load_network
from unbraid.digest.places import Cast, Place, Tokens
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.tally import Tally
from unbraid.digest.titles import title_of
from unbraid.model import HISTORY, Digest, Line, Tag
from unbraid.text.bots import Feed, feed_of
from unbraid.text.nicks import fold
from unbraid.text.utterance import Utterance
from unbraid.text.words import split, tokenise

Recall = Callable[[int], tuple[Sequence[Line], Sequence[Tag]]]
"""Gives a thread's lines from before the current batch, and their tags."""

_KEPT_WITH_RECALL = 24
_BATCH = 1000


@dataclass(slots=True)
class _Thread:
    id: int
    size: int = 0
    cast: Cast = field(default_factory=Cast)
    tally: Tally = field(default_factory=Tally)
    subject: str = ""
    """The text of the line that best says what the thread is about."""
    subject_score: float = -inf
    title: str | None = None
    """None until it has been cut from `subject`, and again when somebody named there joins in."""

    def add(self, line: Line, parent: int | None, place: Place, signs: Sequence[float]) -> None:
        if place.opens and self.size:
            self.tally, self.subject_score = Tally(), -inf
        if not place.earlier_by_self and name_of(line.nick) in fold(self.subject):
            self.title = None
        self.size += 1
        self.tally.add(line.id, parent, place, signs)
        # A bot names only its own announcement, or a link that somebody shared.
        may_name = not place.by_bot or place.in_feed or feed_of(line.text) is Feed.LOOKUP
        if signs[SUBJECT] > self.subject_score and may_name:
            self.subject, self.subject_score, self.title = line.text, signs[SUBJECT], None

    def findings(self) -> Findings:
        return self.tally.findings(feed=self.cast.feed is not None)

    def digest(self, network: Network) -> Digest:
        if self.title is None:
            self.title = title_of(self.subject, self.cast.lines_by)
        return network.thresholds.digest(self.id, self.size, self.title, self.findings())


class Digester:
    """Follows one channel. A digest depends only on its thread's own lines and their parents."""

    def __init__(self, recall: Recall | None = None, model: str | None = None) -> None:
        self._recall = recall
        self._network = load_network(model)
        # No tagger reaches further back than HISTORY lines, and so than as many threads.
        self._capacity = _KEPT_WITH_RECALL if recall else HISTORY
        self._threads: OrderedDict[int, _Thread] = OrderedDict()

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[Digest]:
        """The current digest of each thread that these lines belong to."""
        if not tags:
            return []
        threads = [self._thread_of(tag) for tag in tags]
        lines = [utterance.line for utterance in utterances]
        _add(self._network, threads, lines, tags, [utterance.tokens for utterance in utterances])
        # Not sooner, as `recall` does not know this batch's lines.
        while len(self._threads) > self._capacity:
            self._threads.popitem(last=False)
        touched = {thread.id: thread for thread in threads}
        return [thread.digest(self._network) for thread in touched.values()]

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        """Take the recent past after a restart. `recall` knows more, so it is used if given."""
        if not self._recall:
            self.feed(utterances, tags)

    def _thread_of(self, tag: Tag) -> _Thread:
        if thread := self._threads.get(tag.thread):
            self._threads.move_to_end(tag.thread)
            return thread
        if self._recall and tag.thread != tag.line:
            thread = _replayed(self._network, tag.thread, *self._recall(tag.thread))
        else:
            thread = _Thread(tag.thread)
        self._threads[tag.thread] = thread
        return thread


def digest_of(lines: Sequence[Line], tags: Sequence[Tag], model: str | None = None) -> Digest:
    """The live digest of a thread, given all its lines. It has at least one."""
    network = load_network(model)
    return _replayed(network, tags[0].thread, lines, tags).digest(network)


def findings_of(network: Network, lines: Sequence[Line], tags: Sequence[Tag]) -> Findings:
    """What the live model finds in a thread, before any threshold."""
    return _replayed(network, tags[0].thread, lines, tags).findings()


def _replayed(network: Network, name: int, lines: Sequence[Line], tags: Sequence[Tag]) -> _Thread:
    thread = _Thread(name)
    for start in range(0, len(lines), _BATCH):
        batch = lines[start : start + _BATCH]
        tokens = [tokenise(split(line.text)) for line in batch]
        _add(network, [thread] * len(batch), batch, tags[start : start + _BATCH], tokens)
    return thread


def _add(
    network: Network,
    threads: Sequence[_Thread],
    lines: Sequence[Line],
    tags: Sequence[Tag],
    tokens: Sequence[Tokens],
) -> None:
    """Add each line to the thread beside it."""
    said = [as_said(line) for line in lines]
    tokens = [
        words if own is line else tokenise(split(own.text))
        for own, line, words in zip(said, lines, tokens, strict=True)
    ]
    rows = list(zip(threads, said, tags, tokens, strict=True))
    places = [thread.cast.place(line, tag.parent, words) for thread, line, tag, words in rows]
    readings = network.read(tokens, places)
    for (thread, line, tag, _), place, signs in zip(rows, places, readings, strict=True):
        thread.add(line, tag.parent, place, signs)
