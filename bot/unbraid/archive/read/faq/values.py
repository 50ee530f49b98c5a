"""The FAQ as readers get it, and the names under which operators' fixes are recorded."""

from typing import Literal

from msgspec import Struct

from unbraid.archive.values import Thread
from unbraid.model import Line

FIX_FAQ = "fixfaq"
"""The action of a correction. Its line is the question, and its `before` holds any answer."""
Fix = Literal["answer", "hide", "unhide"]


class FaqEntry(Struct, frozen=True):
    """One question that several people have asked."""

    thread: Thread
    """The thread that is quoted, whose name also stands for the entry."""
    question: Line
    answer: Line | None
    times: int
    """How often it was asked. A person counts once a day."""
    last_at: float
    threads: tuple[int, ...]
    """All that ask it, the most typical first."""
    is_fixed: bool
    """Whether an operator chose the answer."""


class Faq(Struct, frozen=True):
    """Some of the entries, the most asked first."""

    entries: list[FaqEntry]
    total: int
    """How many entries there are on all pages."""
    since: float | None
    """If only the latest questions were grouped, when the first of them was asked."""
