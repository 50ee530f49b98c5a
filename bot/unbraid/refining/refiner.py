"""Threading lines again, a window at a time."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from unbraid import models
from unbraid.encoder import Vectors
from unbraid.errors import UnbraidError
from unbraid.model import SPOKEN, Line, Source, Tag
from unbraid.refining.decoding import choose_parents
from unbraid.refining.features import describe
from unbraid.refining.network import Network, link_table, thread_tables
from unbraid.refining.window import Array, Window
from unbraid.text.listener import Listener

STRETCH = 320
"""How many spoken lines are decided at a time..."""
CONTEXT = 128
"""...with so many before them in view..."""
HINDSIGHT = 48
"""...and so many after."""


class Refiner:
    """Keeps no state: the same lines get the same tags, and threads may share one.

    `model` is the path of a file from `unbraid train`. In both methods, `vectors` has a row for
    each spoken line, and `settled` holds the tags that must stay, by line id.
    """

    def __init__(self, model: str | None = None) -> None:
        self._model = _load(model)

    def tags(
        self, lines: Sequence[Line], vectors: Vectors, settled: Mapping[int, Tag] | None = None
    ) -> list[Tag]:
        """A tag for each spoken line of a log of any length."""
        places = [place for place, line in enumerate(lines) if line.kind in SPOKEN]
        tags: list[Tag] = []
        while (done := len(tags)) < len(places):
            start = max(0, done - CONTEXT)
            end = min(len(places), start + CONTEXT + STRETCH + HINDSIGHT)
            window = lines[places[start] : places[end - 1] + 1]
            found = self.links(window, vectors[start:end], settled)
            tags += found[done - start : None if end == len(places) else -HINDSIGHT]
        return _with_threads(tags)

    def links(
        self, lines: Sequence[Line], vectors: Vectors, settled: Mapping[int, Tag] | None = None
    ) -> list[Tag]:
        """A tag for each spoken line of one window: a stretch with its context and hindsight."""
        utterances = Listener().hear(lines)
        if not utterances:
            return []
        settled = settled or {}
        ids = [utterance.line.id for utterance in utterances]
        index = {line: place for place, line in enumerate(ids)}
        links = self._model.link_chances(Window(utterances, vectors))
        fixed = [place for place, line in enumerate(ids) if line in settled]
        for place in fixed:
            links[place] = 0
            if (parent := index.get(settled[ids[place]].parent or 0, place)) < place:
                links[place, parent] = 1
        together = thread_tables(np, links)[1]
        tags = []
        for place, parent in enumerate(choose_parents(links, together, fixed).tolist()):
            starts = parent == place
            chance = 1 - links[place].sum() if starts else together[place, parent]
            line, confidence = ids[place], round(float(chance.clip(0, 1)), 2)
            refined = Tag(line, None if starts else ids[parent], line, confidence, Source.REFINED)
            tags.append(settled.get(line, refined))
        return _with_threads(tags)


class Model:
    """A few networks that vote, with the words and the features that they were trained on."""

    def __init__(self, arrays: models.Arrays) -> None:
        self._vocabulary = {
            word: number for number, word in enumerate(arrays["vocabulary"].tolist())
        }
        self._features = tuple(arrays["features"].tolist())
        stacked = {n: a.astype(np.float32) for n, a in arrays.items() if a.dtype.kind == "f"}
        self._networks = [
            Network(np, dict(zip(stacked, weights, strict=True)))
            for weights in zip(*stacked.values(), strict=True)
        ]

    def link_chances(self, window: Window) -> Array:
        """By [line, earlier line], the chance that the one replies to the other."""
        description = describe(window, self._vocabulary)
        if description.names != self._features:
            raise UnbraidError("the refiner's model was trained on other features: train it again")
        votes = [np.exp(network.rounds(description.arrays)[-1]) for network in self._networks]
        links: Array = link_table(np, description.arrays["candidates"], np.mean(votes, 0))
        return links


@cache
def _load(path: str | None) -> Model:
    arrays = models.load("refiner", path)
    if not {"vocabulary", "features", "words"} <= arrays.keys():
        raise UnbraidError(f"{path} is not a model of the refiner")
    return Model(arrays)


def _with_threads(tags: Sequence[Tag]) -> list[Tag]:
    """The tags, each in its parent's thread if that is among them."""
    threads: dict[int | None, int] = {}
    for tag in tags:
        threads[tag.line] = threads.get(tag.parent, tag.thread)
    return [Tag(t.line, t.parent, threads[t.line], t.confidence, t.source) for t in tags]
