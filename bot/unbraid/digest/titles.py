"""A thread's title: a few of its own words, without the greeting and the asking."""

import re
from dataclasses import dataclass
from itertools import dropwhile

from unbraid.digest.filler import (
    ARTICLES,
    LOOSE_ENDS,
    OPENING,
    REQUEST,
    SLOW_STARTS,
    TROUBLE,
    dull_words,
)
from unbraid.digest.places import Tokens
from unbraid.model import Line
from unbraid.text.bots import is_bot
from unbraid.text.weights import idf, rarest
from unbraid.text.words import split

LONGEST = 50

_TELLING = 3
"""How many words that are not dull make a subject."""
_SENTENCES_READ = 5
_SHORTEST_CLAUSE = 30

_ADDRESSEE = re.compile(r"<[^<>]{1,40}>:? |@\S+ |(?P<name>[^\s:,]{2,24})(?: [/&] \w+)* ?[:,] ")
_ASIDE = re.compile(
    r"""[ ](?: (?:at[ ]|see[ ]|here:[ ])?(?:https?://|www\.)\S+  # a link
    | @\w\S* | [:;=]-?[][()DPpO/|S]+(?=[ ])  # a mention or an emoticon
    | \([^()]+\)(?=[ ]) )""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(
    rf"""(?=[ ?.!;。？！])  # only to save time
    (?: (\?+|？)(?!\S*=) | [.!;]+[ ] | \.\.+ | [。！] | [ ]<?--?>?[ ] | [ ](?={REQUEST}) )""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,:] |[，、]| \(| (?:but|so|because|which|when|while|if|since) ")
_EDGES = " ,.:;!?-"


@dataclass(slots=True)
class Titler:
    """Names a thread after its question or, failing that, its first telling line."""

    _telling: str = ""
    _most_words: int = -2
    _source: str | None = None
    _title: str = ""
    _vague: bool = False

    def add(self, line: Line, tokens: Tokens) -> None:
        if self._most_words <= _TELLING:
            words = 0 if is_bot(line.nick) else len(set(tokens) - dull_words())
            # One word more may be no more than the nick that a reply starts with.
            if words > self._most_words + 1 or not self._telling.strip():
                self._telling, self._most_words = line.text, words

    def title(self, question: Line | None) -> str:
        source = question.text if question else self._telling
        if source is not self._source:
            self._source, self._title = source, title_of(source)
            # "Can anyone help?" names nothing.
            self._vague = _words(self._title) <= dull_words()
        return title_of(self._telling) if question and self._vague else self._title


def title_of(text: str) -> str:
    """At most `LONGEST` characters, and empty only if the text has nothing to show."""
    text = " ".join(split(text))
    if not text.isprintable():
        text = "".join(filter(_is_harmless, text))
    said = _without_addressees(text)
    # The split gives each sentence, and then its question mark or None.
    parts = _SENTENCE_END.split(_ASIDE.sub("", f" {said} "), _SENTENCES_READ)
    best, most = "", 0.0
    for sentence, mark in zip(parts[::2], [*parts[1::2], None], strict=True):
        subject = sentence.strip() and _subject(sentence)
        if subject and (interest := _interest(subject, asks=bool(mark))) > most:
            best, most = subject, interest
    return _shortened(best or re.sub(r"https?://(www\.)?", "", said) or text)


def _is_harmless(character: str) -> bool:
    # Joiners are unprintable, and part of Persian words and of emoji.
    return character.isprintable() or character in "\u200c\u200d"


def _without_addressees(text: str) -> str:
    """Without a leading `ana:`. A known word in that place is a subject: `grub: no such disk`."""
    while match := _ADDRESSEE.match(text):
        if match["name"] and (idf(match["name"].lower()) < rarest() or not match[0].isascii()):
            break
        text = text[match.end() :]
    return text


def _subject(sentence: str) -> str:
    sentence = sentence.lstrip(" ,:;")
    filler = OPENING.match(sentence.lower())
    return (sentence[filler.end() :] if filler else sentence).rstrip(_EDGES)


def _words(text: str) -> set[str]:
    return set(text.lower().replace(",", "").rstrip(_EDGES).split())


def _interest(subject: str, asks: bool) -> float:
    """More telling words are better, up to a point. After that, a question or a complaint wins."""
    words = _words(subject[: LONGEST + 10])
    telling = min(len(words - dull_words()), _TELLING)
    if telling < 2:
        return telling
    # "How do I undo that?" leans on another sentence for its subject.
    asks = asks and words.isdisjoint(("it", "this", "that", "those", "them"))
    return telling + max(1.25 * asks, 1.1 * (not words.isdisjoint(TROUBLE)))


def _shortened(text: str) -> str:
    if len(text) <= LONGEST:
        return text
    words = list(dropwhile(lambda word: word.lower() in SLOW_STARTS, text.split(maxsplit=LONGEST)))
    text = " ".join([word for word in words if word not in ARTICLES]) or text
    if len(text) <= LONGEST:
        return text
    if clause_end := _CLAUSE_END.search(text, _SHORTEST_CLAUSE, LONGEST + 1):
        return text[: clause_end.start()]
    words = text[:LONGEST].split()[:-1]
    while words and words[-1].lower() in LOOSE_ENDS:
        words.pop()
    cut = " ".join(words).rstrip(_EDGES)
    # Some scripts, and paths, have no spaces to cut at.
    return f"{cut if len(cut) >= _SHORTEST_CLAUSE // 2 else text[: LONGEST - 1]}…"
