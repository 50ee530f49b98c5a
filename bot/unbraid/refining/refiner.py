"""Threading lines again, a window at a time."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from unbraid import models
from unbraid.encoder import Vectors
from unbraid.errors import UnbraidError
from unbraid.model import Line, Source, Tag
from unbraid.refining.chances import link_table, thread_tables
from unbraid.refining.decoding import choose_parents
from unbraid.refining.features import describe
from unbraid.refining.network import Network
from unbraid.refining.window import Array, Window
from unbraid.text.agenda import Agenda
from unbraid.text.announcements import announcement_links
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance

STRETCH = 272
"""How many spoken lines are decided at a time..."""
CONTEXT = 96
"""...with so many before them in view..."""
HINDSIGHT = 32
"""...and so many after."""
_LEAST_CHANCE = 1e-12
_LONG_AGO = 12 * 3600


class Refiner:
    """Keeps no state: the same lines get the same tags, and threads may share one.

    `model` is the path of a file from `unbraid train`.
    """

    def __init__(self, model: str | None = None) -> None:
        self._model = _load(model)

    def links(
        self, lines: Sequence[Line], vectors: Vectors, settled: Mapping[int, Tag] | None = None
    ) -> list[Tag]:
        """A tag for each spoken line of one window: a stretch with its context and hindsight.

        `vectors` has a row for each spoken line. `settled` holds the tags that must stay, by line.
        """
        utterances = Listener().hear(lines)
        if not utterances:
            return []
        settled = settled or {}
        ids = [utterance.line.id for utterance in utterances]
        index = {line: place for place, line in enumerate(ids)}
        links = self._model.link_chances(utterances, vectors)
        _drop_stale_links(utterances, links)
        fixed = announcement_links(utterances)
        for place, line in enumerate(ids):
            if line in settled:
                fixed[place] = index.get(settled[line].parent or line, place)
        for place, parent in fixed.items():
            links[place] = 0
            links[place, parent] = parent < place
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

    def link_chances(self, utterances: Sequence[Utterance], vectors: Vectors) -> Array:
        """By [line, earlier line], the chance that the one replies to the other."""
        description = describe(Window(utterances, vectors), self._vocabulary)
        if description.names != self._features:
            raise UnbraidError("the refiner's model was trained on other features: train it again")
        votes = [np.exp(each.rounds(description.arrays)[-1].chances) for each in self._networks]
        candidates = description.arrays["candidates"]
        index = np.arange(len(utterances))
        ages = index[:, None] - np.column_stack([index, candidates])
        logits = np.log(np.mean(votes, 0).clip(_LEAST_CHANCE))
        Agenda().weigh(utterances, ages, logits)
        odds = np.exp(logits)
        links: Array = link_table(np, candidates, odds / odds.sum(1, keepdims=True))
        return links


@cache
def _load(path: str | None) -> Model:
    arrays = models.load("refiner", path)
    if not {"vocabulary", "features", "words"} <= arrays.keys():
        raise UnbraidError(f"{path} is not a model of the refiner")
    return Model(arrays)


def _drop_stale_links(utterances: Sequence[Utterance], links: Array) -> None:
    """A question to the channel is no reply to what others said long ago, however like it is.

    The labelled logs have few questions that come back, so the network would join them.
    """
    times = np.array([utterance.line.at for utterance in utterances])
    speakers = np.array([utterance.speaker for utterance in utterances])
    for row, new in zip(links, utterances, strict=True):
        if "?" in new.words and not new.addressees and not new.from_bot:
            row[(times < new.line.at - _LONG_AGO) & (speakers != new.speaker)] = 0


def _with_threads(tags: Sequence[Tag]) -> list[Tag]:
    """The tags, each in its parent's thread if that is among them."""
    threads: dict[int | None, int] = {}
    for tag in tags:
        threads[tag.line] = threads.get(tag.parent, tag.thread)
    return [Tag(t.line, t.parent, threads[t.line], t.confidence, t.source) for t in tags]
