"""Threading lines again, a window at a time."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from unbraid import models
from unbraid.encoder import Vectors
from unbraid.errors import UnbraidError
from unbraid.model import Line, Source, Tag
from unbraid.refining.chances import likely_threads, link_table, thread_tables
from unbraid.refining.decoding import choose_parents
from unbraid.refining.features import describe
from unbraid.refining.network import RefiningNetwork
from unbraid.refining.window import Array, WindowTables
from unbraid.text.agenda import Agenda
from unbraid.text.announcements import announcement_links
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance

STRETCH = 312
"""How many spoken lines are decided at a time..."""
CONTEXT = 64
"""...with so many before them in view..."""
HINDSIGHT = 24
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
        fixed = announcement_links(utterances)
        for place, line in enumerate(ids):
            if line in settled:
                fixed[place] = index.get(settled[line].parent or line, place)
        for place, parent in fixed.items():
            links[place] = 0
            links[place, parent] = parent < place
        together = thread_tables(np, links)[1]
        parents, places = choose_parents(links, together, fixed), np.arange(len(ids))
        chances = np.where(parents == places, 1 - links.sum(1), together[places, parents])
        tags = []
        for line, parent, chance in zip(
            ids, parents.tolist(), chances.clip(0, 1).tolist(), strict=True
        ):
            above = None if ids[parent] == line else ids[parent]
            tags.append(settled.get(line, Tag(line, above, line, round(chance, 2), Source.REFINED)))
        return _with_threads(tags)


class Ensemble:
    """A few networks that vote, with the words and the features that they were trained on."""

    def __init__(self, arrays: models.Arrays) -> None:
        self._vocabulary = {
            word: number for number, word in enumerate(arrays["vocabulary"].tolist())
        }
        self._features = tuple(arrays["features"].tolist())
        stacked = {n: a.astype(np.float32) for n, a in arrays.items() if a.dtype.kind == "f"}
        self._networks = [
            RefiningNetwork(np, dict(zip(stacked, weights, strict=True)))
            for weights in zip(*stacked.values(), strict=True)
        ]

    def link_chances(self, utterances: Sequence[Utterance], vectors: Vectors) -> Array:
        """By [line, earlier line], the chance that the one replies to the other."""
        window = WindowTables(utterances, vectors)
        description, stale, index = describe(window, self._vocabulary), _stale(window), window.index
        del window  # The networks' work is the peak of the bot's memory.
        if description.names != self._features:
            raise UnbraidError("the refiner's model was trained on other features: train it again")
        candidates = description.arrays["candidates"]
        logits = np.log(self._vote(description.arrays).clip(_LEAST_CHANCE))
        Agenda().weigh(utterances, index[:, None] - np.column_stack([index, candidates]), logits)
        odds = np.exp(logits)
        links: Array = link_table(np, candidates, odds / odds.sum(1, keepdims=True)) * ~stale
        return links

    def _vote(self, arrays: dict[str, Array]) -> Array:
        """The mean chances of the second round, in which all start from the same likely threads."""
        firsts = {network: network.first_round(arrays) for network in self._networks}
        del arrays["pairs"]  # This, and each first round once used, is let go to save memory.
        threads = likely_threads(np, arrays, _mean([first.chances for first in firsts.values()]))
        return _mean([n.second_round(arrays, firsts.pop(n), threads).chances for n in [*firsts]])


@cache
def _load(path: str | None) -> Ensemble:
    arrays = models.load("refiner", path)
    if not {"vocabulary", "features", "words"} <= arrays.keys():
        raise UnbraidError(f"{path} is not a model of the refiner")
    return Ensemble(arrays)


def _mean(log_chances: Sequence[Array]) -> Array:
    mean: Array = np.exp(log_chances).mean(0)
    return mean


def _stale(window: WindowTables) -> Array:
    """Links to rule out: a question to the channel is no reply to what others said long ago.

    The labelled logs have few questions that come back, so the network would join them.
    """
    asks = ["?" in u.words and not u.addressees and not u.from_bot for u in window.utterances]
    long_ago = window.seconds_apart > _LONG_AGO
    stale: Array = np.array(asks)[:, None] & long_ago & ~window.same_speaker
    return stale


def _with_threads(tags: Sequence[Tag]) -> list[Tag]:
    """The tags, each in its parent's thread if that is among them."""
    threads: dict[int | None, int] = {}
    for tag in tags:
        threads[tag.line] = threads.get(tag.parent, tag.thread)
    return [Tag(t.line, t.parent, threads[t.line], t.confidence, t.source) for t in tags]
