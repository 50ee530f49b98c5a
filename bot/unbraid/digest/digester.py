"""Keeps each thread's digest current as its lines arrive."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from unbraid.digest.network import Network, load_network
from unbraid.digest.places import BY_ASKER, OPENS, Cast, Tokens
from unbraid.digest.tally import Tally
from unbraid.digest.titles import Titler
from unbraid.model import HISTORY, Digest, Line, Status, Tag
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
    titler: Titler = field(default_factory=Titler)

    def digest(self) -> Digest:
        tally = self.tally
        status = tally.status()
        if status is Status.CHAT or tally.question is None:
            return Digest(self.id, Status.CHAT, self.titler.title(None), self.size)
        title, question = self.titler.title(tally.question), tally.question.id
        if status is Status.OPEN:
            return Digest(self.id, status, title, self.size, question)
        answer = tally.answer(status)
        return Digest(self.id, status, title, self.size, question, answer, tally.first_answer)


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
        return [thread.digest() for thread in {thread.id: thread for thread in threads}.values()]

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
    """The digest of one whole thread, which has at least one line."""
    return _replayed(load_network(model), tags[0].thread, lines, tags).digest()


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
    rows = list(zip(threads, lines, tags, tokens, strict=True))
    places = [thread.cast.place(line, tag.parent, words) for thread, line, tag, words in rows]
    readings = network.read(tokens, places)
    for (thread, line, tag, words), place, signs in zip(rows, places, readings, strict=True):
        if place[OPENS] and thread.size:
            thread.tally = Tally()
        thread.size += 1
        thread.tally.add(line, tag.parent, place[BY_ASKER], signs)
        thread.titler.add(line, words)
