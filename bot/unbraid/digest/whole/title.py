"""A whole thread's title: the best phrase of its most telling lines, by learned word weights."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from math import log, log1p

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from unbraid.digest.feeds import ticket_in
from unbraid.digest.quotes import CALL, prose_length
from unbraid.digest.sentences import CONTENT, DETERMINER, PREPOSITION, Sentence, sentences
from unbraid.digest.titles import (
    LONGEST,
    Candidate,
    best_phrase,
    best_title,
    stem,
    title_of,
)
from unbraid.digest.vocabulary import table_of
from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import DescribedThread
from unbraid.digest.whole.network import sigmoid
from unbraid.digest.whole.standalone import standalone_phrases
from unbraid.models import Arrays
from unbraid.text.weights import idf

_LINES_TRIED = 2
_RIVAL = 0.4
"""A line is tried only if it has this share of the best one's chance."""
_SLIGHT = 0.4
"""Below this `Chances.post`, a better title is not worth the time that a second line takes."""
_HEED_RECURRENCE = 0.15
"""What the word that a thread uses most adds to its chance of being in the title."""
_STATES = 1.6
"""What the phrases of the line that states the subject are scaled by."""
_HEED_QUESTION = 0.3
_HEED_ANSWER = 0.2
_TERSE = 40
_A_TICKETS_LINK = 0.27
_A_TICKET = 0.5
"""The score of a ticket's own title, which is about that of a good phrase."""
_BY_A_BOT = 0.6
"""People name their own thread best, unless they only share a link whose title a bot gives."""
_MOST_REPEATS = 2
_CODE_TO_RUN = 0.2
_TICKET_LINK = re.compile(r"(?<=/)[\w.-]{1,40}/(?:pull|issues|merge_requests)/\d{1,7}\b")
_QUESTION = re.compile(
    r"""(?:(?:who|what|where|why|how(?:[ ]\w+)?)(?:['’]?s\b|[ ]not\b|[ ]come\b)|
    (?:(?:who|what|where|why|how)[ ](?:\w+[ ])??)?
    (?:is|are|was|do|does|did|has|have|can|could|should|would|will)(?:n?['’]?t)?\b)""",
    re.IGNORECASE | re.VERBOSE,
)
"""How a direct question begins. One such as "why the mirror is down" is a phrase already."""
_HEED_LINE = 0.12
"""The power of a line's chance of naming the subject, by which its phrases' scores are scaled."""


class WordFeatures(Struct, frozen=True, gc=False):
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


class TitleSource(Struct, frozen=True):
    """A sentence that a title may be cut from."""

    sentence: Sentence
    row: int
    features: list[WordFeatures]


class WordWeigher:
    """Gives the chance that a word would be in a title written for its thread."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = {name: own for name, own in arrays.items() if name.startswith("title_")}
        self._numbers = {word: number for number, word in enumerate(arrays["title_words"].tolist())}

    def inputs(self, sources: Sequence[TitleSource]) -> NDArray[np.float32]:
        """[word, input]: its features, and its meaning. An unknown word's is the last row."""
        known = [self._numbers.get(w.token, -1) for s in sources for w in s.sentence.words]
        features = table_of([row for source in sources for row in source.features])
        return np.hstack([features, self._arrays["title_meanings"][known]])

    def chances(self, sources: Sequence[TitleSource]) -> list[float]:
        arrays = self._arrays
        hidden = self.inputs(sources) @ arrays["title_hidden"] + arrays["title_offset"]
        scores = np.maximum(hidden, 0) @ arrays["title_output"] + arrays["title_bias"]
        found: list[float] = sigmoid(scores[:, 0]).tolist()
        return found


def title_of_whole(thread: DescribedThread, chances: Chances, weigher: WordWeigher) -> str:
    sources, people = sources_of(thread, chances), set(thread.speakers)
    weights = _word_weights(thread, sources, weigher)
    stating = chances.stating
    candidates = list(_tickets(thread, chances))
    for source, own in zip(sources, weights, strict=True):
        choices = standalone_phrases(source.sentence, people, LONGEST)
        if best := best_phrase(source.sentence, own, people, choices):
            merit = _merit(thread, chances, source.row) * (_STATES if source.row == stating else 1)
            candidates.append((best[0] * merit, _with_mark(best[1], source.sentence)))
    return best_title(candidates, thread.lines[int(np.argmax(chances.subject))].text)


def _word_weights(
    thread: DescribedThread, sources: Sequence[TitleSource], weigher: WordWeigher
) -> list[list[float]]:
    """For each source, what each word would bring to a title. A repeat brings nothing."""
    chances, recurrence = iter(weigher.chances(sources) if sources else ()), _recurrence(thread)
    weights: list[list[float]] = []
    for source in sources:
        used: set[str] = set()
        weights.append([])
        for word, chance in zip(source.sentence.words, chances, strict=False):
            recurs = 0 if word.dull else _HEED_RECURRENCE * recurrence.get(stem(word.token), 0)
            weights[-1].append(0.0 if word.token in used else chance + recurs)
            used.add(word.token)
    return weights


def _with_mark(phrase: str, sentence: Sentence) -> str:
    """Without its question mark, "is the mirror down" reads as a fragment."""
    is_question = sentence.asks and _QUESTION.match(phrase) and not phrase.endswith("…")
    return f"{phrase}?" if is_question and len(phrase) < LONGEST else phrase


def _merit(thread: DescribedThread, chances: Chances, row: int) -> float:
    """How fit a line is to name its thread: a question more than a reply."""
    text = thread.lines[row].text
    if CALL.match(text) and any(place.by_bot for place in thread.places[row + 1 : row + 2]):
        return _CODE_TO_RUN
    # A bot that is named like a person says the same again.
    is_stock = sum(line.text == text for line in thread.lines) > _MOST_REPEATS
    merit = _BY_A_BOT if (thread.places[row].by_bot or is_stock) and not thread.feed else 1
    role = 1 + _HEED_QUESTION * chances.question[row] - _HEED_ANSWER * chances.answer[row]
    return float(merit * role * chances.subject[row] ** _HEED_LINE)


def _recurrence(thread: DescribedThread) -> dict[str, float]:
    """For the stems that people keep using, how much so, up to 1. Rare words count for more."""
    rows = {line.text: row for row, line in enumerate(thread.lines)}.values()
    prose = [r for r in rows if not thread.places[r].by_bot and "://" not in thread.lines[r].text]
    lines_with = Counter(chain(*(thread.stems[row] for row in prose)))
    names = set(map(stem, thread.speakers))
    recurring = {word for word, count in lines_with.items() if count > 1} - names
    tokens = chain(*(thread.tokens[row] for row in prose)) if recurring else ()
    spelled = {word: token for token in tokens if (word := stem(token)) in recurring}
    uses = {word: log(lines_with[word]) * idf(token) for word, token in spelled.items()}
    most = max(uses.values(), default=0)
    return {word: use / most for word, use in uses.items() if use}


def _tickets(thread: DescribedThread, chances: Chances) -> Iterator[Candidate]:
    """The ticket that the opening line cites, as that line may say no more than "see this"."""
    link = _TICKET_LINK.search(thread.lines[0].text)
    if link and not thread.feed and prose_length(thread.lines[0].text) < _TERSE:
        yield _A_TICKETS_LINK * chances.question[0] ** _HEED_LINE, link[0]
    for line, chance in zip(thread.lines[1:2], chances.subject[1:], strict=False):
        if ticket := ticket_in(line):
            yield _A_TICKET * chance**_HEED_LINE, title_of(ticket)


def sources_of(thread: DescribedThread, chances: Chances) -> list[TitleSource]:
    """The sentences of the lines that are likeliest to name the subject."""
    rows_with: dict[str, list[int]] = defaultdict(list)
    for row, stems in enumerate(thread.stems):
        for word in stems:
            rows_with[word].append(row)
    tried = 1 if chances.post < _SLIGHT else _LINES_TRIED
    likeliest = Counter(dict(enumerate(chances.subject))).most_common(tried)
    people = set(thread.speakers)
    return [
        TitleSource(sentence, row, _features(sentence, chance, thread, chances, rows_with))
        for row, chance in likeliest
        if chance >= _RIVAL * likeliest[0][1]
        for sentence in sentences(thread.lines[row].text, people)
        if not all(word.dull for word in sentence.words)
    ]


def _features(
    sentence: Sentence,
    chance: float,
    thread: DescribedThread,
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
