"""How a report names a thread of which it can quote nothing that came of it."""

from msgspec.structs import replace

from unbraid.digest.titles import subject_of
from unbraid.reports.bullets import Bullet, Quote
from unbraid.reports.cues import names_a_matter
from unbraid.text.bots import is_automatic

_DISCUSSED = 8
"""The fewest lines of a thread that is only named, unless a person wrote its title."""
_TITLE_WORDS, _RECURRING_WORDS, _RECURS = 3, 2, 3
"""A title names a thread if it has so many telling words, of which so many are in so many lines."""


def only_named(bullet: Bullet) -> Bullet | None:
    """By its heading, by its subject, or by the line that its title is from.

    The title alone could mislead, as "the patch fixes it" may be cut from a question.
    """
    if bullet.is_heading:
        return bullet.only(0)
    if bullet.counts["line"] < _DISCUSSED:
        return None
    subject = bullet.gist[0] if bullet.gist else _source_of_title(bullet)
    if not subject or not names_a_matter(subject.text):
        return None
    rest = (quote for quote in bullet.quotes if quote.continues(subject))
    return replace(bullet, quotes=(subject, *rest))


def _source_of_title(bullet: Bullet) -> Quote | None:
    """Only if people keep using the title's words. If they do not, it is from an aside."""
    words, texts = subject_of(bullet.title), [line.text.lower() for line in bullet.talk]
    recurring = [word for word in words if sum(word in text for text in texts) >= _RECURS]
    if len(words) < _TITLE_WORDS or len(recurring) < _RECURRING_WORDS:
        return None
    source = (x for x in bullet.talk if words <= subject_of(x.text) and not is_automatic(x))
    return next((Quote.of(line, people=bullet.people) for line in source), None)
