"""A spoken line as the algorithms see it, worked out once for all of them."""

from enum import IntEnum

from msgspec import Struct

from unbraid.model import Line
from unbraid.text.bots import Feed


class SentenceType(IntEnum):
    DECLARATIVE = 0
    INTERROGATIVE = 1
    IMPERATIVE = 2
    CONDITIONAL = 3


class Person(IntEnum):
    """The grammatical person of a sentence's subject."""

    FIRST = 0
    SECOND = 1
    THIRD = 2


class SentenceForm(Struct, frozen=True, gc=False):
    type: SentenceType
    person: Person


class Utterance(Struct, frozen=True, gc=False):
    line: Line
    speaker: str
    """Who spoke. Compare it with other speakers and addressees; show `nick` instead."""
    addressees: tuple[str, ...]
    """The speakers whom it names, in order."""
    words: tuple[str, ...]
    """Normalised tokens in order, with marks such as `?` and placeholders for nicks and links."""
    terms: dict[str, float]
    """Its unit TF-IDF vector: words proper only, with no marks or placeholders."""
    first: SentenceForm
    last: SentenceForm
    from_bot: bool
    """Whether its speaker is named as a bot, or it is a feed's line."""
    is_correction: bool
    """Whether it mends the speaker's last line, as `word*` and `s/a/b/` do."""
    tokens: tuple[str, ...] = ()
    """The tokens of `line.text` with its nicks left in, which no earlier line can change."""
    nick: str = ""
    """The nick to show: `line.nick`, or that of the person whose line a bridge passed on."""
    text: str = ""
    """What was said, without formatting codes or a bridge's prefix."""
    feed: Feed | None = None
    """What it reports, if it is a feed's line or continues one."""
