"""Digests a refined thread as a whole, with hindsight and the encoder's vectors."""

from collections.abc import Sequence
from functools import cache
from heapq import nlargest

import numpy as np

from unbraid import models
from unbraid.digest.findings import MOST_KEY_LINES, Calibration, Findings, Quote
from unbraid.digest.network import SIGNS, DigestNetwork
from unbraid.digest.places import PLACE_FIELDS
from unbraid.digest.tally import ThreadTally
from unbraid.digest.vocabulary import Array, Vocabulary, line_inputs, table_of
from unbraid.digest.whole.features import DescribedThread, Hindsight, Neighbours, describe
from unbraid.digest.whole.network import PARENT, Logits, logits, sigmoid
from unbraid.digest.whole.title import Chances, WordFeatures, WordWeigher, title_of_whole
from unbraid.encoder import Vectors, unit_vectors
from unbraid.errors import UnbraidError
from unbraid.model import Digest, Line, Tag

FEATURES = PLACE_FIELDS + Hindsight._fields + Neighbours._fields + WordFeatures._fields
"""A model keeps this list, so that one made for other features is refused."""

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

    def read(self, thread: DescribedThread, vectors: Vectors) -> tuple[Findings, Chances]:
        signs = self._live.read(thread.tokens, thread.places)
        tally = _tally(thread, signs)
        found = _with_live(self._logits(thread, vectors), thread, signs, tally)
        chances = Chances(
            question=_shares(found.question),
            answer=_shares(found.answer),
            key=sigmoid(found.key).tolist(),
            outcome=sigmoid(found.outcome).tolist(),
            subject=_shares(found.subject),
        )
        return _findings(thread, found, chances, tally.first_answer), chances

    def _logits(self, thread: DescribedThread, vectors: Vectors) -> Logits:
        meanings, cues = self._vocabulary.sums(thread.tokens)
        places = table_of(thread.places)
        # Each network has its own columns of the meanings.
        by_network = np.split(meanings, len(self._weights["words"]), axis=1)
        found = logits(
            np,
            self._weights,
            np.stack([line_inputs(np, own, cues, places) for own in by_network]),
            thread.hindsight,
            unit_vectors(vectors),
            thread.neighbours,
            total=lambda values: values.sum(-2, keepdims=True),
        )
        return Logits(*(by_network.sum(0) / len(by_network) for by_network in found))


def digest_whole(
    lines: Sequence[Line], tags: Sequence[Tag], vectors: Vectors, model: str | None = None
) -> Digest:
    """The digest of a thread, given all its lines in order, and a tag and a vector for each."""
    reader, calibration, weigher = _load(model)
    thread = describe(lines, tags)
    findings, chances = reader.read(thread, vectors)
    title = title_of_whole(thread, chances, weigher)
    return calibration.digest(tags[0].thread, title, findings)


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
