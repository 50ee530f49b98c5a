"""Windows of labelled lines, all of one size, as the refiner's network reads them."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct

from unbraid.encoder import Vectors
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.refining.features import describe
from unbraid.refining.window import Array, WindowTables
from unbraid.text.utterance import Utterance
from unbraid.training.ranking.stretches import LabelledStretch

SIZE = 400
_CONTEXT = 100
_ORDINARY_START = 1.6
"""What a thread's start weighs outside #ubuntu. Among regulars, a missed one does most harm."""
_BY_TWO_LINES = {"nearness", "meaning", "wording", "same speaker"}
"""The other arrays have lines along their first axis only."""


class LabelledWindow(Struct, frozen=True):
    log: str
    features: tuple[str, ...]
    arrays: Arrays
    """The network's inputs, with `is_parent`, `same_thread` and each line's `weight`."""


def examples_of(
    log: LabelledLog,
    stretch: LabelledStretch,
    vocabulary: Mapping[str, int],
    encode: Callable[[Sequence[str]], Vectors],
) -> Iterator[LabelledWindow]:
    """Each labelled line counts in one of the windows, and may be context in the next."""
    first = next(n for n, u in enumerate(stretch.utterances) if u.line.id in stretch.parents)
    utterances = stretch.utterances[max(0, first - _CONTEXT) :]
    vectors = encode([utterance.line.text for utterance in utterances])
    for start in range(0, max(1, len(utterances) - _CONTEXT), SIZE - _CONTEXT):
        part = slice(start, start + SIZE)
        description = describe(WindowTables(utterances[part], vectors[part]), vocabulary)
        targets = _targets(stretch, utterances[part], description.arrays)
        if log.channel != "ubuntu":
            targets["weight"][targets["is_parent"][:, 0]] *= _ORDINARY_START
        targets["weight"][: _CONTEXT if start else 0] = 0
        arrays = {name: _padded(name, a) for name, a in (description.arrays | targets).items()}
        yield LabelledWindow(log.name, description.names, arrays)


def _targets(stretch: LabelledStretch, utterances: Sequence[Utterance], inputs: Arrays) -> Arrays:
    """By [line, choice], where the first choice is a new thread."""
    ids = np.array([utterance.line.id for utterance in utterances])
    choices = np.column_stack([np.arange(len(ids)), inputs["candidates"]])
    exists = np.column_stack([np.ones(len(ids), bool), inputs["exists"]])
    parents = [stretch.parents.get(line, []) for line in ids.tolist()]
    is_parent = exists & list(map(np.isin, ids[choices], parents))
    threads = np.array([stretch.threads.get(line, -line) for line in ids.tolist()])
    same_thread = exists & (threads[choices] == threads[:, None])
    # Where no candidate is of the right thread, a new one is the best that can be done.
    same_thread[:, 0] = is_parent[:, 0] | ~same_thread[:, 1:].any(1)
    return {
        "is_parent": np.where(is_parent.any(1)[:, None], is_parent, same_thread),
        "same_thread": same_thread,
        "weight": np.array(list(map(bool, parents)), np.float32),
    }


def _padded(name: str, array: Array) -> Array:
    axes = (0, 1) if name in _BY_TWO_LINES else (0,)
    padding = [(0, SIZE - length if axis in axes else 0) for axis, length in enumerate(array.shape)]
    return np.pad(array.astype(np.float16) if array.dtype.kind == "f" else array, padding)
