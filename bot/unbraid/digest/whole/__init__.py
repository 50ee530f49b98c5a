"""Digests a refined thread as a whole, with hindsight and the encoder's vectors."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import accumulate, islice, pairwise, starmap

import numpy as np
from msgspec.structs import replace

from unbraid import models
from unbraid.digest.findings import MOST_KEY_LINES, Calibration, Findings, Quote
from unbraid.digest.network import SIGNS, DigestNetwork
from unbraid.digest.places import PLACE_FIELDS, Place, Tokens
from unbraid.digest.tally import ThreadTally
from unbraid.digest.vocabulary import Array, Vocabulary, line_inputs, table_of
from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import DescribedThread, Hindsight, Neighbours, describe
from unbraid.digest.whole.gist import gist_of_whole
from unbraid.digest.whole.network import (
    HIGHEST_POST,
    PARENT,
    GistLogits,
    Logits,
    logits,
    named,
    sigmoid,
)
from unbraid.digest.whole.title import WordFeatures, WordWeigher, title_of_whole
from unbraid.encoder import Vectors, unit_vectors
from unbraid.errors import UnbraidError
from unbraid.model import Digest, Line, Tag

FEATURES = (
    PLACE_FIELDS + Hindsight.__struct_fields__ + Neighbours._fields + WordFeatures.__struct_fields__
)
"""A model keeps this list, so that one made for other features is refused."""

_AT_ONCE = 16
_HIGHEST_WORTH = 2.0
_KEPT_IF_UNPOSTED = 0.8
"""A real question that nobody would post is still no small talk, and keeps this share."""
_ANSWER = SIGNS.index("answer")
# The live network's share in a logit.
_HEED_LIVE = 1 / 3
_HEED_LIVE_ON_REPLIES = 1 / 2
_LIVE_QUESTION = 1.5
"""Added to the logit of the line that the live network takes for the question."""
_SUREST = 4
"""The live network's totals count up to this logit, as they grow with a thread's length."""
_RIVAL_ANSWER = 0.25
"""A line with this share of the best answer's chance is an answer too."""


class WholeReader:
    """A few networks that see a whole thread, and one that follows it as the live digest does.

    The two kinds err differently, so their logits are averaged. The live one is the better at
    telling which word on an answer came last.
    """

    def __init__(self, arrays: models.Arrays) -> None:
        if tuple(arrays["features"]) != FEATURES:
            raise KeyError("features")
        self._vocabulary = Vocabulary(arrays)
        self._weights = {n: w.astype(np.float32) for n, w in _named(arrays, "network_").items()}
        self._live = DigestNetwork(_named(arrays, "live_"))

    def read(
        self, threads: Sequence[DescribedThread], vectors: Sequence[Vectors]
    ) -> Iterator[tuple[Findings, Chances]]:
        """The networks read all these threads end to end, as most are too short for NumPy."""
        tokens = [line for thread in threads for line in thread.tokens]
        places = [line for thread in threads for line in thread.places]
        bounds = [0, *accumulate(len(thread.lines) for thread in threads)]
        signs = self._live.read(tokens, places)
        found, gist = self._logits(threads, tokens, places, np.concatenate(vectors), bounds)
        table, (post, states, ends, adds) = np.array(found), sigmoid(np.array(gist)).tolist()
        for thread, rows in zip(threads, starmap(slice, pairwise(bounds)), strict=True):
            tally = _tally(thread, signs[rows])
            own = _with_live(Logits(*table[:, rows]), thread, signs[rows], tally)
            chances = Chances(
                question=_shares(own.question),
                answer=_shares(own.answer),
                key=sigmoid(own.key).tolist(),
                outcome=sigmoid(own.outcome).tolist(),
                subject=_shares(own.subject),
                states=states[rows],
                ends=ends[rows],
                adds=adds[rows],
                post=HIGHEST_POST * post[rows.start],
            )
            yield _findings(thread, own, chances, tally.first_answer), chances

    def _logits(
        self,
        threads: Sequence[DescribedThread],
        tokens: Sequence[Tokens],
        places: Sequence[Place],
        vectors: Vectors,
        bounds: Sequence[int],
    ) -> tuple[Logits, GistLogits]:
        meanings, cues = self._vocabulary.sums(tokens)
        # Each network has its own columns of the meanings.
        by_network, table = np.split(meanings, len(self._weights["words"]), 1), table_of(places)
        starts, sizes = bounds[:-1], np.diff(bounds)
        found = logits(
            np,
            self._weights,
            np.stack([line_inputs(np, own, cues, table) for own in by_network]),
            np.concatenate([thread.hindsight for thread in threads]),
            unit_vectors(vectors),
            np.concatenate(
                [x.neighbours + start for x, start in zip(threads, starts, strict=True)]
            ),
            total=lambda values: np.add.reduceat(values, starts, -2).repeat(sizes, -2),
        )
        return named(*(part.mean(0) for part in found))


def digest_whole(
    lines: Sequence[Line], tags: Sequence[Tag], vectors: Vectors, model: str | None = None
) -> Digest:
    """The digest of a thread, given all its lines in order, and a tag and a vector for each."""
    return next(digests_whole([(lines, tags, vectors)], model))


def digests_whole(
    threads: Iterable[tuple[Sequence[Line], Sequence[Tag], Vectors]], model: str | None = None
) -> Iterator[Digest]:
    """`digest_whole` of each, in less time. A worth's last digit may depend on the company."""
    coming = iter(threads)
    while some := list(islice(coming, _AT_ONCE)):
        reader, calibration, weigher = _load(model)
        described = [describe(lines, tags) for lines, tags, _ in some]
        readings = reader.read(described, [vectors for *_, vectors in some])
        for (_, tags, vectors), thread, reading in zip(some, described, readings, strict=True):
            findings, chances = reading
            title = title_of_whole(thread, chances, weigher)
            digest = calibration.digest(tags[0].thread, title, findings)
            worth = _worth(digest.worth, chances.post)
            yield replace(digest, worth=worth, gist=gist_of_whole(thread, chances, vectors, worth))


def _worth(to_a_regular: float, post: float) -> float:
    """The mean of the two, whose scales are alike up to 2."""
    least = _KEPT_IF_UNPOSTED * min(to_a_regular, 1)
    return round(min(max((to_a_regular + post) / 2, least), _HIGHEST_WORTH), 3)


@cache
def _load(path: str | None) -> tuple[WholeReader, Calibration, WordWeigher]:
    arrays = models.load("whole_digest", path)
    try:
        return WholeReader(arrays), Calibration(arrays), WordWeigher(arrays)
    except KeyError:
        raise UnbraidError(
            f"{path} is not a whole-thread digest model for this version: train it again"
        ) from None


def _tally(thread: DescribedThread, signs: Sequence[Sequence[float]]) -> ThreadTally:
    tally, parents = ThreadTally(), thread.neighbours[:, PARENT].tolist()
    for line, parent, place, own in zip(thread.lines, parents, thread.places, signs, strict=True):
        if place.opens:
            tally = ThreadTally()
        tally.add(line.id, thread.lines[parent].id, place, own)
    return tally


def _with_live(
    found: Logits, thread: DescribedThread, signs: Sequence[Sequence[float]], tally: ThreadTally
) -> Logits:
    """The logits, moved toward the live network's."""

    def toward(own: Array, live: Array, share: float) -> Array:
        return own + share * (live - own)

    live_question = np.array([line.id == tally.question for line in thread.lines])
    return found._replace(
        asked=toward(found.asked, min(max(tally.asked, -_SUREST), _SUREST), _HEED_LIVE),
        offered=toward(found.offered, max(tally.offered, -_SUREST), _HEED_LIVE_ON_REPLIES),
        solved=toward(found.solved, tally.verdict, _HEED_LIVE_ON_REPLIES),
        question=found.question + _LIVE_QUESTION * live_question,
        answer=toward(found.answer, np.array([own[_ANSWER] for own in signs]), _HEED_LIVE),
    )


def _findings(
    thread: DescribedThread, found: Logits, chances: Chances, first_offer: int | None
) -> Findings:
    lines, places = thread.lines, thread.places

    def best(rows: Sequence[int], among: Sequence[float]) -> Quote | None:
        row = max(rows, key=among.__getitem__, default=None)
        return None if row is None else (among[row], lines[row].id)

    # A line that is said again is quoted only once.
    first_rows = {line.text: row for row, line in reversed(list(enumerate(lines)))}
    quotable = [row for row in sorted(first_rows.values()) if places[row].stands_alone]
    by_people = [row for row, place in enumerate(places) if not place.by_bot]
    asking = max(by_people, key=chances.question.__getitem__, default=None)
    offers, own = ([], []) if asking is None else _possible_answers(thread, asking)
    corrected = {row - 1 for row, place in enumerate(places) if place.corrects_previous}
    standing = [row for row in offers if row not in corrected]
    enough = _RIVAL_ANSWER * max((chances.answer[row] for row in offers), default=0)
    answers = (r for r in offers if chances.answer[r] >= enough or lines[r].id == first_offer)
    return Findings(
        asked=float(found.asked[0]),
        offered=float(found.offered[0]),
        solved=float(found.solved[0]),
        matters=float(found.matters[0]),
        major=float(found.major[0]),
        size=len(lines),
        people=len(set(thread.speakers)),
        telling_words=sum(place.telling_words for place in places),
        question=None if asking is None else lines[asking].id,
        first_answer=next((lines[row].id for row in answers), None),
        answer=best(standing, chances.answer),
        solution=best(standing + [row for row in own if row not in corrected], chances.answer),
        key=[
            (chances.key[row], lines[row].id)
            for row in nlargest(MOST_KEY_LINES, quotable, key=chances.key.__getitem__)
        ],
        # A thread's first words may be its news, but they are not how it ended.
        outcome=best(quotable[1:], chances.outcome),
        feed=thread.feed,
    )


def _possible_answers(thread: DescribedThread, asking: int) -> tuple[list[int], list[int]]:
    """The rows after the question that stand alone: the others', and the asker's own."""
    offers: list[int] = []
    own: list[int] = []
    question, asker = thread.lines[asking].text, thread.speakers[asking]
    for row in range(asking + 1, len(thread.lines)):
        place = thread.places[row]
        may_be_quoted = place.may_answer or (place.stands_alone and not place.by_bot)
        if may_be_quoted and thread.lines[row].text != question:
            is_own = thread.speakers[row] == asker or (
                place.by_asker and thread.places[asking].by_asker
            )
            (own if is_own else offers).append(row)
    return offers, own


def _named(arrays: models.Arrays, prefix: str) -> models.Arrays:
    return {name[len(prefix) :]: own for name, own in arrays.items() if name.startswith(prefix)}


def _shares(scores: Array) -> list[float]:
    odds = np.exp(scores - scores.max())
    shares: list[float] = (odds / odds.sum()).tolist()
    return shares
