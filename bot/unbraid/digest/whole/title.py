"""A whole thread's title: the best phrase of its most telling lines, by learned word weights."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from unbraid.digest.sentences import CONTENT, DETERMINER, PREPOSITION, Sentence, sentences
from unbraid.digest.titles import best_phrase, best_title
from unbraid.digest.whole.features import WholeThread, stem
from unbraid.digest.whole.network import sigmoid
from unbraid.models import Arrays
from unbraid.text.weights import idf

_LINES_TRIED = 4
_BY_A_BOT = 0.6
"""People name their own thread best, unless they only share a link whose title a bot gives."""
_HEED_LINE = 0.12
"""The power of a line's chance of naming the subject, by which its phrases' scores are scaled."""


class Chances(Struct, frozen=True):
    """For each line of a thread, the chance that it is the one of its kind."""

    question: list[float]
    answer: list[float]
    key: list[float]
    outcome: list[float]
    subject: list[float]


class WordFeatures(NamedTuple):
    """What is known of one use of a word. A `..._lines` is a sum over the lines that have it."""

    rarity: float
    dull: float
    is_content: float
    is_person: float
    is_identifier: float
    has_digit: float
    capitalised: float
    length: float
    after_determiner: float
    after_preposition: float
    ends_phrase: float
    place_in_sentence: float
    sentence_length: float
    sentence_asks: float
    own_line: float
    thread_size: float
    lines: float
    speakers: float
    subject_lines: float
    question_lines: float
    answer_lines: float
    key_lines: float


class Source(Struct, frozen=True):
    """A sentence that a title may be cut from."""

    sentence: Sentence
    chance: float
    by_bot: bool
    features: list[WordFeatures]


class WordWeigher:
    """Gives the chance that a word would be in a title written for its thread."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._numbers = {word: number for number, word in enumerate(arrays["title_words"].tolist())}

    def inputs(self, sources: Sequence[Source]) -> NDArray[np.float32]:
        """[word, input]: its features, and its meaning. An unknown word's is the last row."""
        known = [self._numbers.get(w.token, -1) for s in sources for w in s.sentence.words]
        features = np.array([row for source in sources for row in source.features], np.float32)
        return np.hstack([features, self._arrays["title_meanings"][known]])

    def chances(self, sources: Sequence[Source]) -> list[float]:
        arrays = self._arrays
        hidden = self.inputs(sources) @ arrays["title_hidden"] + arrays["title_offset"]
        scores = np.maximum(hidden, 0) @ arrays["title_output"] + arrays["title_bias"]
        found: list[float] = sigmoid(scores[:, 0]).tolist()
        return found


def title_of_whole(thread: WholeThread, chances: Chances, weigher: WordWeigher) -> str:
    sources, people, candidates = sources_of(thread, chances), set(thread.speakers), []
    weights = iter(weigher.chances(sources) if sources else ())
    for source in sources:
        used: set[str] = set()
        own = []
        for word, weight in zip(source.sentence.words, weights, strict=False):
            own.append(0.0 if word.token in used else weight)
            used.add(word.token)
        if best := best_phrase(source.sentence, own, people):
            merit = _BY_A_BOT if source.by_bot and not thread.feed else 1
            candidates.append((best[0] * merit * source.chance**_HEED_LINE, best[1]))
    return best_title(candidates, thread.lines[int(np.argmax(chances.subject))].text)


def sources_of(thread: WholeThread, chances: Chances) -> list[Source]:
    """The sentences of the lines that are likeliest to name the subject."""
    rows_with: dict[str, list[int]] = defaultdict(list)
    for row, stems in enumerate(thread.stems):
        for word in stems:
            rows_with[word].append(row)
    best = Counter(dict(enumerate(chances.subject))).most_common(_LINES_TRIED)
    people = set(thread.speakers)
    return [
        Source(
            sentence,
            chance,
            thread.places[row].by_bot,
            _features(sentence, chance, thread, chances, rows_with),
        )
        for row, chance in best
        for sentence in sentences(thread.lines[row].text, people)
    ]


def _features(
    sentence: Sentence,
    chance: float,
    thread: WholeThread,
    chances: Chances,
    rows_with: dict[str, list[int]],
) -> list[WordFeatures]:
    words, people, found = sentence.words, set(thread.speakers), []
    parts = [None, *(word.part for word in words), None]
    for index, word in enumerate(words):
        rows, bare = rows_with.get(stem(word.token), ()), word.text.strip("@,.:;!?")
        found.append(
            WordFeatures(
                rarity=idf(word.token) / 10,
                dull=word.dull,
                is_content=word.part == CONTENT,
                is_person=word.name in people,
                is_identifier=not bare.replace("'", "").isalpha() or not bare[1:].islower(),
                has_digit=any(map(str.isdigit, bare)),
                capitalised=index > 0 and bare[:1].isupper(),
                length=log1p(len(bare)) / 2,
                after_determiner=parts[index] == DETERMINER,
                after_preposition=parts[index] == PREPOSITION,
                ends_phrase=word.ends_clause or parts[index + 2] != CONTENT,
                place_in_sentence=log1p(index) / 2,
                sentence_length=log1p(len(words)) / 2,
                sentence_asks=sentence.asks,
                own_line=chance,
                thread_size=log1p(len(thread.lines)) / 2,
                lines=log1p(len(rows)),
                speakers=log1p(len({thread.speakers[row] for row in rows})),
                subject_lines=sum([chances.subject[row] for row in rows]),
                question_lines=sum([chances.question[row] for row in rows]),
                answer_lines=sum([chances.answer[row] for row in rows]),
                key_lines=log1p(sum([chances.key[row] for row in rows])),
            )
        )
    return found
