"""Lines with reply links, to learn from."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import Kind
from unbraid.tagging.ranking.history import WINDOW
from unbraid.text.utterance import Utterance

_BUSY_PACE = 30
"""The lines of a busy channel are fewer seconds apart than this, on average."""


class LabelledStretch(Struct, frozen=True):
    """A stretch of a channel. Lines are known by id, and not all of them need have labels."""

    utterances: Sequence[Utterance]
    parents: dict[int, list[int]]
    """A line is its own parent where it starts a thread."""
    threads: dict[int, int]
    is_busy: bool
    weights: dict[int, float] = {}
    """What a line counts for in training, where that is not 1."""

    def __len__(self) -> int:
        """How many of the lines have labels."""
        return sum(utterance.line.id in self.parents for utterance in self.utterances)


def from_labels(log: LabelledLog, utterances: Sequence[Utterance]) -> LabelledStretch | None:
    """The labelled part of a log, with enough before it. None if there is no such part."""
    threads = log.threads()
    parents: dict[int, list[int]] = defaultdict(list)
    actions = {line.id for line in log.lines if line.kind is Kind.ACTION}
    for parent, reply in sorted(log.links or ()):
        threads.setdefault(parent, threads[reply])
        # Old logs write actions as they do joins, and the public corpus leaves most unlinked.
        if parent != reply or reply not in actions:
            parents[reply].append(parent)
    labelled = [index for index, u in enumerate(utterances) if u.line.id in parents]
    if not labelled:
        return None
    kept = utterances[max(0, labelled[0] - WINDOW) : labelled[-1] + 1]
    is_busy = kept[-1].line.at - kept[0].line.at < _BUSY_PACE * len(kept)
    return LabelledStretch(kept, dict(parents), threads, is_busy)
