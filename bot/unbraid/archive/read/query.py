"""A search as people type it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Self

from msgspec import Struct

from unbraid.archive.fulltext import PLUS_PLUS, SHARP, UNSPACED, indexed
from unbraid.errors import UnbraidError
from unbraid.text.fillers import GRAMMAR
from unbraid.text.spans import Span, parse_period

MOST_TERMS = 24
_QUOTED = r'["“„](?P<{}>[^"“”]*)["”“]'
_PIECE = re.compile(
    # Before a path or a link it is no filter, but part of a pasted message.
    r"(?P<key>from|since|until):(?!:|\s+(?:/|\w+://))\s*"
    rf"(?:{_QUOTED.format('quoted')}|(?P<value>\S*))"
    rf"|{_QUOTED.format('phrase')}|(?P<word>\S+)",
    re.IGNORECASE,
)
_FOREIGN_FILTER = re.compile(r"(before|after|during|on|date):(.+)", re.IGNORECASE)
_NICK = re.compile(r"[@+%~&<]*(.*?)[>,:]*")
_WORD = re.compile(rf"[\w{PLUS_PLUS}{SHARP}]+")
_RUN = f"[{UNSPACED}]+"
_LONGEST_WORD = 3
"""A longer run of characters is most often several words."""
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ied|ies|ed|es|er|ly|[sey])$")


class QueryError(UnbraidError):
    """A search that cannot be read."""


class Term(Struct, frozen=True, dict=True):
    """Words that must stand together, in any of their forms."""

    words: tuple[str, ...]
    required: bool = False

    @property
    def expression(self) -> str:
        """For FTS5. The words hold only letters and digits, so they cannot break out."""
        return f'"{" ".join(self.words)}"'

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds the term in `folded` text, near enough to the index to mark it on a page."""
        start = "" if _is_unspaced(self.words[0]) else "(?<![a-z0-9])"
        return re.compile(start + r"[\W_]*?".join(_forms(folded(word)) for word in self.words))

    @property
    def is_filler(self) -> bool:
        """Whether it is a word like "the" or "it's"."""
        first, *rest = self.words
        return not self.required and first in GRAMMAR and rest in ([], ["s"], ["m"], ["t"], ["ve"])


class Query(Struct, frozen=True, dict=True):
    terms: tuple[Term, ...] = ()
    nick: str | None = None
    span: Span = Span()
    text: str = ""
    """The words as they were typed, for the encoder."""

    @classmethod
    def parse(cls, text: str, now: float) -> Self:
        """Words, "quoted phrases", `from:NICK`, `since:WHEN` and `until:WHEN`."""
        terms: list[Term] = []
        filters: dict[str, str] = {}
        typed = []
        for piece in _PIECE.finditer(text):
            if key := (piece["key"] or "").casefold():
                value = piece["quoted"] or piece["value"] or ""
                if filters.setdefault(key, value) != value:
                    raise QueryError(f"a search takes only one {key}:")
            elif piece["word"]:
                _refuse_foreign_filter(piece["word"], now)
                terms += _loose_terms(piece["word"])
                typed.append(piece["word"])
            else:
                terms += _terms(piece["phrase"], required=True)
                typed.append(piece["phrase"])
        if typed and not terms:
            raise QueryError("a search needs a letter or a digit, as signs alone are not indexed")
        return cls(_distinct(terms), _nick(filters), _span(filters, now), " ".join(typed))

    @classmethod
    def like(cls, text: str) -> Self:
        """Every word of `text`, with no filter or phrase read into it."""
        return cls(_distinct(t for word in text.split() for t in _loose_terms(word)), text=text)

    @cached_property
    def telling_terms(self) -> list[Term]:
        """Those that are searched for: all but the fillers, unless there is nothing else."""
        telling = [term for term in self.terms if not term.is_filler] or self.terms
        return sorted(telling, key=lambda term: not term.required)[:MOST_TERMS]

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where the terms stand in `text`, in order and without overlap."""
        plain = folded(text)
        found = (each.span() for t in self.telling_terms for each in t.pattern.finditer(plain))
        spans: list[tuple[int, int]] = []
        for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
            if not spans or start >= spans[-1][1]:
                spans.append((start, end))
        return spans


def words_of(text: str) -> list[str]:
    """The text's words as the index divides them."""
    return _WORD.findall(indexed(text).lower().replace("_", " "))


def folded(text: str) -> str:
    """In plain lower-case letters with no accents, one character for each of the text's."""
    if text.isascii():
        return text.lower()
    plain = (unicodedata.normalize("NFKD", character)[0] for character in text)
    return "".join(
        (new if new.isascii() else old).lower()[0] for old, new in zip(text, plain, strict=True)
    )


def _refuse_foreign_filter(word: str, now: float) -> None:
    """Other programs' names for `since:` and `until:` would else be searched for as words."""
    if (found := _FOREIGN_FILTER.fullmatch(word)) and parse_period(found[2], now):
        raise QueryError(f"there is no {found[1]}: filter, but there are since: and until:")


def _nick(filters: Mapping[str, str]) -> str | None:
    if "from" not in filters:
        return None
    if (bare := _NICK.fullmatch(filters["from"].strip())) and bare[1]:
        return bare[1]
    raise QueryError("from: needs a nick, as in from:ana")


def _span(filters: Mapping[str, str], now: float) -> Span:
    def period(key: str) -> Span:
        if found := parse_period(filters[key], now) if key in filters else Span():
            return found
        raise QueryError(
            f"{key}: needs a time like 2w, yesterday, 2021, 2021-03 or 2021-03-01, "
            f'and to find the word itself, write "{key}"'
        )

    start, until = period("since").start, period("until")
    end = until.end or until.start
    if start is not None and end is not None and start >= end:
        raise QueryError("since: must be earlier than until:")
    return Span(start, end)


def _distinct(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(terms))


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(re.match(_RUN, word))


def _forms(word: str) -> str:
    """A pattern for the word with any ending."""
    if PLUS_PLUS in word or SHARP in word or _is_unspaced(word):
        return word.replace(PLUS_PLUS, r"\+\+").replace(SHARP, "#")
    if len(word) == 1:
        return rf"{word}(?![a-z0-9#]|\+\+)"
    return _ENDING.sub("", word) + ("[a-z]{0,6}" if len(word) > 3 else "s?") + "(?![a-z0-9])"


def _terms(text: str, required: bool = False) -> list[Term]:
    words = tuple(words_of(text))
    return [Term(words, required)] if words else []


def _loose_terms(word: str) -> list[Term]:
    """A sentence with no spaces in it is searched for by its pairs of characters."""
    if word.isascii():
        return _terms(word)
    word = unicodedata.normalize("NFC", word)
    parts = re.split(_RUN, word)
    for run in re.findall(_RUN, word):
        pairs = [run[at : at + 2] for at in range(len(run) - 1)]
        parts += pairs if len(run) > _LONGEST_WORD else [run]
    return [term for part in parts for term in _terms(part)]
