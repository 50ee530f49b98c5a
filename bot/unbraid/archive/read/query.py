"""A search as people type it. Any text is a valid one."""

import re
from typing import Self

from msgspec import Struct

from unbraid.archive.fulltext import UNSPACED, indexed
from unbraid.text.spans import Span, parse_span

MOST_TERMS = 24
_PIECE = re.compile(r'["“„]([^"“”]*)["”“]|(\S+)')
_WORD = re.compile(r"[^\W_]+")
_RUN = f"[{UNSPACED}]+"
_LONGEST_WORD = 3
"""A longer run of characters is most often several words."""
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ied|ies|ed|es|er|ly|[sey])$")


class Term(Struct, frozen=True):
    """Words that must stand together, in any of their forms."""

    words: tuple[str, ...]
    required: bool = False

    @property
    def expression(self) -> str:
        """For FTS5. The words hold only letters and digits, so they cannot break out."""
        return f'"{" ".join(self.words)}"'

    @property
    def pattern(self) -> re.Pattern[str]:
        """Finds the term in lower-case text, near enough to the index to rank and highlight."""
        stems = [
            word if _is_unspaced(word) else _ENDING.sub("", word) + _tail(word)
            for word in self.words
        ]
        first = stems[0][0]
        # Looking behind only after the first letter lets the engine skip ahead to that letter.
        start = first if _is_unspaced(first) else f"{first}(?<![a-z0-9]{first})"
        return re.compile(start + r"[\W_]*".join(stems)[1:])


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(re.match(_RUN, word))


def _tail(word: str) -> str:
    return "[a-z]{0,6}(?![a-z0-9])" if len(word) > 3 else "s?(?![a-z0-9])"


class Query(Struct, frozen=True):
    terms: tuple[Term, ...] = ()
    nick: str | None = None
    span: Span = Span()

    @classmethod
    def parse(cls, text: str, now: float) -> Self:
        """Words, "quoted phrases", `from:NICK`, `since:WHEN` and `until:WHEN`."""
        terms: list[Term] = []
        nick, start, end = None, None, None
        for phrase, word in _PIECE.findall(text):
            key, _, value = word.lower().partition(":")
            span = parse_span(value, now) if key in ("since", "until") else None
            if key == "from" and value:
                nick = word.partition(":")[2]
            elif span and key == "since":
                start = span.start
            elif span:
                end = span.end or span.start
            else:
                terms += _terms(phrase, required=True) if phrase else _loose_terms(word)
        return cls(tuple(dict.fromkeys(terms))[:MOST_TERMS], nick, Span(start, end))

    @classmethod
    def like(cls, text: str) -> Self:
        """Every word of `text`, with no filter or phrase read into it."""
        terms = (term for word in text.split() for term in _loose_terms(word))
        return cls(tuple(dict.fromkeys(terms))[:MOST_TERMS])

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where the terms stand in `text`, in order and without overlap."""
        lowered = text.replace("İ", "I").lower()  # the one letter that grows when lowered
        found = (each.span() for term in self.terms for each in term.pattern.finditer(lowered))
        spans: list[tuple[int, int]] = []
        for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
            if not spans or start >= spans[-1][1]:
                spans.append((start, end))
        return spans


def _terms(text: str, required: bool = False) -> list[Term]:
    words = tuple(_WORD.findall(indexed(text).lower()))
    return [Term(words, required)] if words else []


def _loose_terms(word: str) -> list[Term]:
    """A sentence with no spaces in it is searched for by its pairs of characters."""
    if word.isascii():
        return _terms(word)
    parts = re.split(_RUN, word)
    for run in re.findall(_RUN, word):
        pairs = [run[at : at + 2] for at in range(len(run) - 1)]
        parts += pairs if len(run) > _LONGEST_WORD else [run]
    return [term for part in parts for term in _terms(part)]
