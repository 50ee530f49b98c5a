"""Keeps each thread's digest current as its lines arrive."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from unbraid.model import HISTORY, Digest, Line, Status, Tag
from unbraid.text.utterance import Utterance

Recall = Callable[[int], tuple[Sequence[Line], Sequence[Tag]]]


class Digester:
    def __init__(self, recall: Recall | None = None, model: str | None = None) -> None:
        self._recall = recall
        self._threads: OrderedDict[int, Digest] = OrderedDict()

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[Digest]:
        touched = {}
        for utterance, tag in zip(utterances, tags, strict=True):
            digest = self._threads.pop(tag.thread, None)
            if digest is None and tag.parent is not None and self._recall:
                lines, known = self._recall(tag.thread)
                digest = digest_of(lines, known) if lines else None
            self._threads[tag.thread] = touched[tag.thread] = _with(digest, utterance.line, tag)
        while len(self._threads) > HISTORY:
            self._threads.popitem(last=False)
        return list(touched.values())

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        if not self._recall:
            self.feed(utterances, tags)


def digest_of(lines: Sequence[Line], tags: Sequence[Tag], model: str | None = None) -> Digest:
    digest = _with(None, lines[0], tags[0])
    for line, tag in zip(lines[1:], tags[1:], strict=True):
        digest = _with(digest, line, tag)
    return digest


def _with(digest: Digest | None, line: Line, tag: Tag) -> Digest:
    if digest is None:
        if "?" in line.text:
            return Digest(tag.thread, Status.OPEN, line.text[:50], 1, line.id)
        return Digest(tag.thread, Status.CHAT, line.text[:50], 1)
    if digest.status is Status.OPEN:
        digest = replace(digest, status=Status.ANSWERED, answer=line.id, first_answer=line.id)
    return replace(digest, size=digest.size + 1)
