"""Threads that are on one matter, which a report tells once."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from unbraid.digest.titles import subject_of
from unbraid.reports.bullets import Bullet
from unbraid.reports.sequels import is_statement, sequel

_SAME_WORDS = 4
"""Two subjects are one if they share this many telling words, and most of the shorter one's."""
_TICKET_NUMBER = re.compile(r"\b[A-Z]{2,10}-\d{2,}\b|(?:(?<=#)|(?<=[Bb]ug[ /]))\d{3,}\b")


def once_each(threads: Iterable[Bullet]) -> Iterator[Bullet]:
    """A matter's threads are told by its latest news, in the place of the weightiest."""
    matters: list[tuple[_Matter, list[Bullet]]] = []
    for bullet in threads:
        own = _Matter.of(bullet)
        if same := next((group for matter, group in matters if matter.is_same(own)), None):
            same.append(bullet)
        else:
            matters.append((own, [bullet]))
    for _, (weightiest, *others) in matters:
        told = next((bullet for bullet in (weightiest, *others) if sequel(bullet)), weightiest)
        news = (bullet for bullet in others if sequel(bullet) and is_statement(bullet.gist[0]))
        latest = max((told, *news), key=lambda bullet: bullet.at or 0)
        yield replace(latest, weight=weightiest.weight)


class _Matter(NamedTuple):
    """What a thread is about. One that a person gave a title is like no other."""

    tickets: set[str]
    """Their titles and numbers."""
    words: set[str]

    @classmethod
    def of(cls, bullet: Bullet) -> "_Matter":
        if bullet.retitled:
            return cls(set(), set())
        heading = bullet.title * bullet.is_heading
        subject = " ".join([heading, *(quote.text for quote in bullet.gist[:1])])
        return cls({*_TICKET_NUMBER.findall(subject), heading} - {""}, subject_of(subject))

    def is_same(self, other: "_Matter") -> bool:
        shared, fewer = len(self.words & other.words), min(len(self.words), len(other.words))
        return bool(self.tickets & other.tickets) or (shared >= _SAME_WORDS and 2 * shared > fewer)
