"""A ticket or a link, and the ways in which people and feeds write it."""

import re
from functools import cached_property
from typing import Self

from msgspec import Struct

from unbraid.archive.read.query import Term, words_of
from unbraid.text.formatting import strip_formatting

_KINDS = ("bug", "issue", "ticket", "pr", "mr", "gh", "lp", "rt")
_KIND = rf"(?:{'|'.join(_KINDS)}|(?:pull|merge) request)"
_MARKS = (*"#!/=", *_KINDS, "request")
"""Each way of writing a ticket has one of these just before its number."""
_NUMBER = re.compile(rf"(?:{_KIND}[ :-]*|(?P<project>[\w./-]+)(?=[#!]))?[#!]?(?P<number>[0-9]+)")
_KEY = re.compile(r"[a-z][a-z0-9]*(?:-[0-9]+)+")
_LINK = re.compile(
    r"(?:https?://)?(?:www\.)?(?P<address>[\w-]+(?:\.[\w-]+)+(?:[:/?][^\s#]*)?)(?:#\S*)?"
)
_BEFORE_NUMBER = r"(?:/(?:issues?|pulls?|merge_requests|\+?bugs?|tickets?)/|\.(?:cgi|html)\?id=)"
_TRACKER_LINK = re.compile(rf"(?P<page>.*{_BEFORE_NUMBER}(?P<number>[0-9]+))(?:[/?&].*)?")
_KEY_LINK = re.compile(rf".*/browse/({_KEY.pattern})(?:\?.*)?")


class Subject(Struct, frozen=True, dict=True):
    """What `!about` asks after. The index finds candidates, and the pattern decides."""

    terms: tuple[Term, ...]
    pattern: str
    number: str = ""
    """A ticket's."""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """`#4103`, `bug 4103`, `orbit#4103`, `ORB-17` or a link. None for anything else."""
        text = text.strip().lower()
        if found := _NUMBER.fullmatch(text):
            number, project = found["number"], (found["project"] or "").rpartition("/")[2]
            page = rf"/{re.escape(project)}(?:/-)?" * bool(project) + _BEFORE_NUMBER + number
            return cls._of_ticket(number, page, project)
        if _KEY.fullmatch(text):
            return cls((_term(text),), rf"(?<![\w-]){text}(?!\w|-[0-9])")
        if not (link := _LINK.fullmatch(text.rstrip(".,"))):
            return None
        address = link["address"].rstrip("/")
        if found := _KEY_LINK.fullmatch(address):
            return cls.parse(found[1])
        if found := _TRACKER_LINK.fullmatch(address):
            project = re.sub(f"(?:/-)?{_BEFORE_NUMBER}.*", "", address).rpartition("/")[2]
            return cls._of_ticket(found["number"], re.escape(found["page"]), project)
        pattern = rf"(?<![\w.-])(?:www\.)?{re.escape(address)}/?(?![\w/%=~-]|\.\w)"
        return cls((_term(address),), pattern)

    @classmethod
    def _of_ticket(cls, number: str, page: str, project: str) -> Self:
        """With a project, the same number in another project's link or name does not count."""
        sign = rf"(?:(?<![\w&])|\b{re.escape(project)})#" if project else "(?<!&)#"
        written = rf"(?:{sign}|(?<!\w)!|\b{_KIND}[ :-]*#?){number}"
        terms = tuple(_term(kind + number) for kind in ("", *_KINDS))
        return cls(terms, rf"(?:{written}|{page})(?!\w|\.[0-9])", number)

    @property
    def expression(self) -> str:
        return " OR ".join(term.expression for term in self.terms)

    def is_named_in(self, text: str) -> bool:
        return self.place_in(text) is not None

    def place_in(self, text: str) -> int | None:
        """Where the text first names it, once its formatting is stripped."""
        text = strip_formatting(text)
        if self.number and not self._marked_backwards.search(text.lower()[::-1]):
            return None
        found = self._compiled.search(text)
        return found.start() if found else None

    @cached_property
    def _marked_backwards(self) -> re.Pattern[str]:
        """Rules out most lines with a small number. A pattern that starts with it is quick."""
        number, marks = self.number[::-1], "|".join(mark[::-1] for mark in _MARKS)
        return re.compile(rf"{number}(?<!\w{number})[ :-]*(?:{marks})")

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)


def _term(text: str) -> Term:
    return Term(tuple(words_of(text)))
