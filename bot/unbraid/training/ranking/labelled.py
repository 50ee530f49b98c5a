"""Lines with reply links, to learn from."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import Kind
from unbraid.tagging.ranking.relations import WINDOW
from unbraid.text.utterance import Utterance


class Lesson(Struct, frozen=True):
    """A stretch of a channel. Lines are known by id, and not all of them need have labels."""

    utterances: Sequence[Utterance]
    parents: dict[int, dict[int, float]]
    """The weight of each parent of a labelled line. It is its own where it starts a thread."""
    threads: dict[int, int]

    def __len__(self) -> int:
        """How many of the lines have labels."""
        return sum(utterance.line.id in self.parents for utterance in self.utterances)


def from_labels(log: LabelledLog, utterances: Sequence[Utterance]) -> Lesson | None:
    """The labelled part of a log, with enough before it. None if there is no such part."""
    threads = log.threads()
    parents: dict[int, dict[int, float]] = defaultdict(dict)
    actions = {line.id for line in log.lines if line.kind is Kind.ACTION}
    for parent, reply in sorted(log.links or ()):
        threads.setdefault(parent, threads[reply])
        # Old logs write actions as they do joins, and the public corpus leaves most unlinked.
        if parent != reply or reply not in actions:
            parents[reply][parent] = 1
    labelled = [index for index, u in enumerate(utterances) if u.line.id in parents]
    if not labelled:
        return None
    start = max(0, labelled[0] - WINDOW)
    return Lesson(utterances[start : labelled[-1] + 1], dict(parents), threads)
